//! One split of a node: bound its sides, solve those that could matter, and combine their trees.

use std::sync::Arc;

use paretree_model::{Cost, Stopped, lock};
use smallvec::SmallVec;

use super::Search;
use super::cache::Path;
use super::measure::{Bounds, Measure};
use super::node::{Node, Worker};
use super::stairs::{OPEN, Stairs};
use super::subtree::{Best, Plan, Price, Rank, Solved, Subtree};
use super::tables::Counted;
use super::twigs::Twigs;
use crate::search::space::{CellSet, Lane};

/// Looking further back for a similar split rarely finds a better one.
const RECENT_REFERENCES: usize = 64;

/// A two-way split whose sides have useful bounds.
pub(super) struct Reference {
    question: usize,
    bounds: [Stairs; 2],
}

pub(super) struct Side {
    position: usize,
    pub(super) holds: bool,
    solved: Solved,
    pub(super) bound: Stairs,
}

pub(super) struct Split {
    /// The cost of its predicate.
    cost: Cost,
    price: Price,
    /// One for each branch.
    pub(super) sides: SmallVec<[Side; 2]>,
}

impl Split {
    /// The split with these sides, unless it sends all cells one way.
    #[inline]
    pub(super) fn new<M: Measure>(
        search: &Search<M>,
        node: &Node<M>,
        cost: Cost,
        sides: impl Iterator<Item = (usize, bool)> + Clone,
    ) -> Option<Self> {
        let survey = &node.survey;
        if sides
            .clone()
            .any(|(position, holds)| survey.side_weight(position, holds).presence == survey.weight.presence)
        {
            return None;
        }
        let mut split =
            Self { cost, price: search.grading.price(cost, survey.weight.presence), sides: SmallVec::new() };
        for (position, holds) in sides {
            let solved = survey.side(search, (position, holds), node.depth - 1);
            split.sides.push(Side { position, holds, bound: solved.bound(), solved });
        }
        Some(split)
    }

    /// The bounds of a two-way split.
    pub(super) fn bounds(&self) -> [Stairs; 2] {
        [0, 1].map(|side| self.sides[side].bound.clone())
    }

    /// Calls `then` with the lower bound for all sides but one, together.
    #[inline]
    fn with_others<M: Measure, T>(&self, own: usize, then: impl FnOnce(&Stairs) -> T) -> T {
        if self.sides.len() == 2 {
            return then(&self.sides[1 - own].bound);
        }
        let others = self.sides.iter().enumerate().filter(|(index, _)| *index != own);
        then(&others.fold(Stairs::flat(0), |sum, (_, side)| sum.joined(&side.bound, M::JOIN)))
    }

    #[inline]
    fn could_get_below<M: Measure>(&self, ceiling: &Stairs) -> bool {
        self.with_others::<M, _>(0, |others| {
            ceiling.admits(self.price.grade, [&self.sides[0].bound, others], M::JOIN)
        })
    }

    /// Bounds each side by the most similar side solved so far: trees lose at least what they lost
    /// there, less the weight of the cells that are gone.
    fn raise_by_similarity<M: Measure>(&mut self, search: &Search<M>, node: &Node<M>) {
        let (Bounds::Similar, Some(counted)) = (search.bounds(), node.survey.counted()) else {
            return;
        };
        let (weights, total) = (&counted.weights, node.survey.weight.weight);
        let references = &lock(&node.progress).references;
        let recent = &references[references.len().saturating_sub(RECENT_REFERENCES)..];
        for side in &mut self.sides {
            let own = weights.single(side.position, 0).to_i64();
            let mut nearest = (OPEN, 0);
            for (index, reference) in recent.iter().enumerate() {
                let both = weights.both(reference.question, side.position, 0).to_i64();
                let only_theirs = weights.single(reference.question, 0).to_i64() - both;
                let gone =
                    if side.holds { [total - own - only_theirs, only_theirs] } else { [own - both, both] };
                nearest = nearest.min((gone[0] + size_penalty(total - both - only_theirs, total), 2 * index));
                nearest = nearest.min((gone[1] + size_penalty(both + only_theirs, total), 2 * index + 1));
            }
            if let Some(reference) = recent.get(nearest.1 / 2) {
                let theirs = node.survey.side_weight(reference.question, nearest.1 % 2 == 1).weight;
                side.bound.raise(&reference.bounds[nearest.1 % 2], nearest.0 - size_penalty(theirs, total));
            }
        }
    }

    /// Offers the node every undominated way to pick one tree for each side.
    pub(super) fn combine<M: Measure>(
        &self,
        search: &Search<M>,
        node: &Node<M>,
        ceiling: &Stairs,
        rank: Rank,
    ) {
        let mut partials = vec![Subtree { price: self.price, loss: 0, plan: SmallVec::<[&Plan; 4]>::new() }];
        for side in &self.sides {
            let mut extended = Best::new();
            for (partial, tree) in itertools::iproduct!(&partials, &side.solved.trees) {
                let (price, loss) = (partial.price + tree.price, M::JOIN.of(partial.loss, tree.loss));
                if loss < ceiling.at(price.grade) {
                    extended.offer(
                        Subtree {
                            price,
                            loss,
                            plan: partial.plan.iter().copied().chain([&tree.plan]).collect(),
                        },
                        0,
                    );
                }
            }
            partials = extended.into_sorted().collect();
        }
        let question = node.survey.question(self.sides[0].position) as u32;
        for Subtree { price, loss, plan } in partials {
            // A survey may supply the same stump, so both name it alike. The root's may not be the best yet.
            let plan = if price == self.price && node.path.len() > 0 {
                Plan::Stump(self.cost)
            } else {
                Plan::Fork { question, branches: Arc::new(plan.into_iter().cloned().collect()) }
            };
            node.offer(search, Subtree { price, loss, plan }, rank);
        }
    }
}

/// A small reference has few cells to lose but says little, so it must be that much nearer.
#[inline]
fn size_penalty(weight: i64, total: i64) -> i64 {
    (total - weight) / 8
}

impl<M: Measure> Worker<'_, M> {
    /// Gives the node the split's trees below the ceiling. Sides are solved as if the ceiling were
    /// `slack` higher. Returns whether their bounds now say more than the caller knew.
    pub(super) fn try_split(
        &mut self,
        node: &Node<M>,
        split: &mut Split,
        (ceiling, slack): (Stairs, i64),
        rank: Rank,
    ) -> Result<bool, Stopped> {
        let search = self.search;
        if !split.could_get_below::<M>(&ceiling) {
            return Ok(false);
        }
        let mut is_informed = false;
        for side in split.sides.iter_mut().filter(|side| side.solved.covered.reach() < u32::MAX) {
            if let Some(solved) = search.cache.get(&side.path(node)) {
                side.learn(Solved::clone(&solved));
                is_informed = true;
            }
        }
        if split.could_get_below::<M>(&ceiling) {
            split.raise_by_similarity(search, node);
        }
        if split.could_get_below::<M>(&ceiling) {
            search.budget.check()?;
            let relaxed = (slack > 0).then(|| ceiling.relaxed(slack));
            is_informed |= self.solve_sides(node, split, relaxed.as_ref().unwrap_or(&ceiling))?;
            if split.could_get_below::<M>(&ceiling) {
                split.combine(search, node, &ceiling, rank);
            }
        }
        if is_informed && search.bounds() == Bounds::Similar && self.bench.is_some() && split.sides.len() == 2
        {
            let bounds = split.bounds();
            lock(&node.progress).references.push(Reference { question: split.sides[0].position, bounds });
        }
        Ok(is_informed)
    }

    /// Solves the sides, the heaviest first since its loss is the likeliest to rule the others out.
    /// Returns whether any needed it.
    fn solve_sides(&mut self, node: &Node<M>, split: &mut Split, ceiling: &Stairs) -> Result<bool, Stopped> {
        let grading = &self.search.grading;
        let mut order: SmallVec<[usize; 8]> = (0..split.sides.len()).collect();
        order.sort_by_key(|&index| {
            -node.survey.side_weight(split.sides[index].position, split.sides[index].holds).weight
        });
        let mut has_solved = false;
        // Twigs cost little beside a deeper side, and bound it well while its sibling is solved.
        let counted = node.survey.counted().filter(|_| grading.is_plain);
        let passes = [counted.map(Some), Some(None)].into_iter().flatten();
        for (counted, &index) in itertools::iproduct!(passes, &order) {
            let last = grading.highest(node.depth - 1);
            let room = split
                .with_others::<M, _>(index, |others| ceiling.room(split.price.grade, others, last, M::JOIN));
            let side = &mut split.sides[index];
            if !room.exceeds([&side.bound, &side.bound]) {
                break;
            }
            if !side.solved.may_lack(&room, &side.bound, grading) {
                continue;
            }
            match counted {
                Some(_) if side.solved.covered.at(2) == OPEN => continue,
                Some(counted) => side.learn(self.solve_to_depth_two(node, counted, side)?),
                None => side.learn(self.solve_side(node, side, room)?),
            }
            has_solved = true;
        }
        Ok(has_solved)
    }

    fn solve_side(&mut self, node: &Node<M>, side: &Side, ceiling: Stairs) -> Result<Solved, Stopped> {
        let cells = side.cells(self.search, node);
        let solved = self.solve(side.path(node), cells, node.depth - 1, ceiling)?;
        self.search.cache.put(side.path(node), Arc::new(solved.clone()));
        Ok(solved)
    }

    fn solve_to_depth_two(
        &mut self,
        node: &Node<M>,
        counted: &Counted<M>,
        side: &Side,
    ) -> Result<Solved, Stopped> {
        let twigs = self.twigs_of_side(node, counted, (side.position, side.holds))?;
        let mut solved = node.survey.side(self.search, (side.position, side.holds), 0);
        let leaf = solved.trees.first().map_or(OPEN, |leaf| leaf.loss);
        solved.trees.extend(twigs.trees(leaf, &self.search.grading));
        if node.depth > 3 {
            solved.covered = Stairs::open_below(3);
        }
        Ok(solved)
    }

    /// The twigs on one side of a question, in a plain problem with tables.
    pub(super) fn twigs_of_side(
        &mut self,
        node: &Node<M>,
        counted: &Counted<M>,
        side: (usize, bool),
    ) -> Result<Twigs, Stopped> {
        let path = node.path.then(side.0, side.1);
        if let Some(twigs) = self.search.twigs.get(&path) {
            return Ok(twigs);
        }
        let bench = self.bench.as_mut().expect("a node has tables only if the workers have benches");
        let weight = node.survey.side_weight(side.0, side.1).weight;
        let twigs = bench.twigs_of_side((&node.cells, &counted.stats), side, weight)?;
        self.search.twigs.put(path, twigs);
        Ok(twigs)
    }
}

impl Side {
    pub(super) fn cells<M: Measure>(&self, search: &Search<M>, node: &Node<M>) -> CellSet {
        search.side(&node.cells, node.survey.question(self.position), self.holds)
    }

    #[inline]
    pub(super) fn path<M: Measure>(&self, node: &Node<M>) -> Path {
        node.path.then(node.survey.question(self.position), self.holds)
    }

    #[inline]
    pub(super) fn learn(&mut self, solved: Solved) {
        self.bound.raise(&solved.bound(), 0);
        self.solved = solved;
    }
}
