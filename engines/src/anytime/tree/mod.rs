//! Local search over trees of all sizes at once.
//!
//! Each place that has been visited keeps the front of the subtrees found for it. A step follows one
//! tree of the root's front down to a node, tries something new there, and joins the fronts again on
//! the way up. A gain in one corner thus reaches every size that can use it.
//!
//! Invariant: each subtree kept for a place is within the limits there, and its worth is true.

mod exact;
mod greedy;
mod place;
mod subtree;

use std::sync::Arc;

use paretree_model::{Class, Cost, Front, Graph, Model, Point, PredicateId};
use rustc_hash::FxHashMap;

use self::place::{Path, Place};
use self::subtree::{Shape, Stairs, Subtree, within};
use super::context::Context;
use super::flow::Wins;
use super::votes::Votes;

/// About what a kept subtree takes, with its share of its place.
const SUBTREE_BYTES: usize = 160;
/// More would not help, and would be slow to free when the budget ends.
const MOST_SUBTREES: usize = 200_000;
/// The exact search is asked only about subtrees up to this size.
const EXACT_SIZE: u32 = 12;

/// How much one step may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// One move, which does not depend on the clock.
    Light,
    /// Also exact solves, and light steps that give a new test a fair chance against the old.
    Full,
}

/// The fronts of all places visited.
pub(super) struct Trees {
    root: Place,
    fronts: FxHashMap<Path, Stairs>,
    kept: usize,
    capacity: usize,
}

impl Trees {
    pub fn new(votes: &Votes, memory: usize) -> Self {
        let capacity = (memory / SUBTREE_BYTES).min(MOST_SUBTREES);
        Self { root: Place::root(votes), fronts: FxHashMap::default(), kept: 0, capacity }
    }

    /// Adds the greedy tree of the largest size, and so the best ways to prune it.
    pub fn fill(&mut self, context: &Context) {
        let root = self.root.clone();
        let costs = context.problem.features().iter().map(|feature| feature.cost);
        let unequal = costs.clone().min() != costs.max();
        for thrifty in [false, true].into_iter().take(1 + usize::from(unequal)) {
            self.adopt(context.votes, &root, &greedy::grow(context, &root, root.room.size as usize, thrifty));
        }
    }

    /// Adds a tree that was found elsewhere.
    pub fn learn(&mut self, votes: &Votes, tree: &Graph) {
        self.adopt(votes, &self.root.clone(), &Subtree::of_graph(tree, tree.root));
    }

    /// Tries to improve the best tree of at most this cost.
    pub fn step(&mut self, context: &mut Context, cost: Cost, effort: Effort) {
        let root = self.root.clone();
        let stairs = self.known(context.votes, &root);
        if self.kept > self.capacity {
            self.forget(context, &stairs);
        }
        self.improve(context, &root, within(&stairs, cost), effort);
    }

    /// Offers the trees of the root's front, as trees or as diagrams.
    pub fn offer(&self, votes: &Votes, front: &mut Front) {
        let problem = votes.problem;
        for tree in self.fronts.get(&self.root.path).into_iter().flat_map(|stairs| stairs.iter()) {
            let (cost, loss) = (tree.worth.cost, votes.loss(tree.worth.won));
            if loss < front.best(cost).loss {
                let is_tree = problem.limits.class == Class::Tree;
                let model = if is_tree { Model::Tree(tree.graph()) } else { Model::Diagram(tree.graph()) };
                if is_tree || problem.allows(&model) {
                    front.offer(Point { cost, loss, model });
                }
            }
        }
    }

    /// Keeps only the places that the root's front passes through.
    fn forget(&mut self, context: &Context, stairs: &Stairs) {
        let mut old = std::mem::take(&mut self.fronts);
        let mut open: Vec<(Path, &Subtree)> = stairs.iter().map(|tree| (Vec::new(), &**tree)).collect();
        self.kept = 0;
        while let Some((path, subtree)) = open.pop().filter(|_| !context.budget.is_spent()) {
            if let Shape::Split(predicate, children) = &subtree.shape {
                let below = (0..).map(|branch| place::extended(&path, *predicate, branch));
                open.extend(below.zip(children.iter().map(|child| &**child)));
            }
            self.fronts.extend(old.remove_entry(&path));
        }
        self.fronts.insert(Vec::new(), stairs.clone());
    }

    /// The front of a place, which starts as one leaf.
    fn known(&mut self, votes: &Votes, place: &Place) -> Stairs {
        if let Some(stairs) = self.fronts.get(&place.path) {
            return stairs.clone();
        }
        let (label, won) = votes.majority(&place.reach);
        let stairs: Stairs = Arc::new([Subtree::leaf(label, won)]);
        self.kept += 1;
        self.fronts.insert(place.path.clone(), stairs.clone());
        stairs
    }

    /// Adds to a place's front the subtrees that start with a test, and returns those.
    fn join(&mut self, votes: &Votes, place: &Place, predicate: PredicateId, below: &[Place]) -> Stairs {
        let branches: Vec<_> = below.iter().map(|place| self.known(votes, place)).collect();
        let joined = subtree::join(predicate, votes.problem.predicate(predicate).cost, &branches, place.room);
        let old = self.known(votes, place);
        let new = subtree::merge(&old, &joined);
        self.kept += new.len().saturating_sub(old.len());
        self.fronts.entry(place.path.clone()).and_modify(|stairs| *stairs = new);
        joined
    }

    /// Fits a sketch to a place, as far as the limits allow, and adds it to the fronts on its way.
    fn adopt(&mut self, votes: &Votes, place: &Place, sketch: &Subtree) {
        let Shape::Split(predicate, children) = &sketch.shape else { return };
        if !place.has_room() {
            return;
        }
        if let Some(below) = place.split(votes, *predicate) {
            below.iter().zip(children).for_each(|(place, child)| self.adopt(votes, place, child));
            self.join(votes, place, *predicate, &below);
        } else {
            let branches = votes.branches(*predicate);
            let heaviest = branches
                .iter()
                .zip(children)
                .max_by_key(|(taken, _)| votes.weigh_common(&place.reach, taken));
            heaviest.inspect(|(_, child)| self.adopt(votes, place, child));
        }
    }

    /// Makes a move at one node or leaf of `guide`, each being about as likely.
    fn improve(&mut self, context: &mut Context, place: &Place, guide: &Subtree, effort: Effort) {
        if guide.worth.size > 0
            && !context.dice.one_in(guide.worth.size as usize + usize::from(place.depth > 1))
        {
            self.descend(context, place, guide, effort);
        } else if !place.has_room() {
        } else if place.depth == 1 || guide.worth.size == 0 && context.dice.one_in(2) {
            self.refit_leaf(context, place);
        } else if guide.worth.size > 0 && context.dice.one_in(3) {
            self.retest(context, place, guide);
        } else if effort == Effort::Full && guide.worth.size <= EXACT_SIZE && context.dice.one_in(tune(0, 8))
        {
            for sketch in exact::solve(context, place, guide) {
                self.adopt(context.votes, place, &sketch);
            }
        } else {
            self.challenge(context, place, guide, effort);
        }
    }

    /// Improves a child of `guide`, and returns the subtrees that start with the guide's test.
    fn descend(
        &mut self,
        context: &mut Context,
        place: &Place,
        guide: &Subtree,
        effort: Effort,
    ) -> Option<Stairs> {
        let Shape::Split(predicate, children) = &guide.shape else { return None };
        let below = place.split(context.votes, *predicate)?;
        let mut ticket = context.dice.below(guide.worth.size as usize - 1 + children.len());
        let branch = children.iter().position(|child| {
            ticket.checked_sub(child.worth.size as usize + 1).inspect(|&rest| ticket = rest).is_none()
        })?;
        self.improve(context, &below[branch], &children[branch], effort);
        Some(self.join(context.votes, place, *predicate, &below))
    }

    /// Adds the single test that wins most.
    fn refit_leaf(&mut self, context: &mut Context, place: &Place) {
        if let Some(predicate) = greedy::best_stump(context, place)
            && let Some(below) = place.split(context.votes, predicate)
        {
            self.join(context.votes, place, predicate, &below);
        }
    }

    /// Keeps the guide's children and finds the test that shares the votes out best among them.
    fn retest(&mut self, context: &mut Context, place: &Place, guide: &Subtree) -> Option<()> {
        let Shape::Split(_, children) = &guide.shape else { return None };
        let graph = guide.graph();
        let wins = Wins::new(context.votes, &graph);
        let targets = &graph.nodes[0].branches;
        let node = super::diagram::fit(context, &wins, &place.reach, targets.clone(), Vec::new())?;
        let child = |target| Some(children[targets.iter().position(|own| own == target)?].clone());
        let children = node.branches.iter().map(child).collect::<Option<_>>()?;
        self.adopt(context.votes, place, &Subtree::sketch(Shape::Split(node.predicate, children)));
        Some(())
    }

    /// Tries another test in the guide's place. Each branch starts from the guide, as it fits there,
    /// and from a greedy tree.
    fn challenge(
        &mut self,
        context: &mut Context,
        place: &Place,
        guide: &Subtree,
        effort: Effort,
    ) -> Option<()> {
        let (votes, size, thrifty) = (context.votes, guide.worth.size as usize, context.dice.one_in(2));
        let predicate = if size > 1 && context.dice.one_in(3) {
            guide.graph().nodes[1 + context.dice.below(size - 1)].predicate
        } else {
            greedy::promising_test(context, place, thrifty)?
        };
        let below = place.split(votes, predicate)?;
        for place in &below {
            let is_new = !self.fronts.contains_key(&place.path);
            self.adopt(votes, place, guide);
            if is_new && !context.budget.is_spent() {
                self.adopt(votes, place, &greedy::grow(context, place, size / 2 + 1, thrifty));
            }
        }
        let mut joined = self.join(votes, place, predicate, &below);
        let rounds =
            if effort == Effort::Full { size * context.dice.among(&[0, 1, 2, tune(1, 4)]) } else { 0 };
        for _ in (0..rounds).take_while(|_| !context.budget.is_spent()) {
            let rival = within(&joined, guide.worth.cost + guide.worth.cost / 4).clone();
            joined = self.descend(context, place, &rival, Effort::Light)?;
        }
        Some(())
    }
}

pub(crate) fn tune(index: usize, default: usize) -> usize {
    static T: std::sync::LazyLock<Vec<Option<usize>>> = std::sync::LazyLock::new(|| {
        (0..16).map(|i| std::env::var(format!("T{i}")).ok().map(|v| v.parse().unwrap())).collect()
    });
    T[index].unwrap_or(default)
}
