//! Trees by information gain, improved one subtree at a time, and the diagrams that they fold into.

use itertools::Itertools;
use paretree_model::{Graph, NodeId, PredicateId, Stopped, Target};

use super::Builder;
use super::scan::Group;
use crate::smallest::Room;
use crate::smallest::excerpt::Excerpt;
use crate::smallest::subsets::subsets;
use crate::smallest::tree::Tree;

/// Each level of a tree takes a few frames of the stack.
const DEEPEST: u32 = 1_000;
/// A subtree is solved exactly only if it has no more cells, and its excerpt no more predicates.
const EXACT_CELLS: usize = 512;
const EXACT_PREDICATES: usize = 1_024;
const EXACT_MEMORY: usize = 64 << 20;

impl Builder<'_> {
    /// A tree for these cells, unless it outgrows the room.
    pub(super) fn grow(&mut self, cells: &[usize], room: Room) -> Result<Option<Tree>, Stopped> {
        if let Some(label) = self.task.accepted.common(cells) {
            return Ok(Some(Tree::Leaf(label)));
        }
        if room.size == 0 {
            return Ok(None);
        }
        let (group, chance) = (self.by_label(cells), self.chance());
        let disorder = |counts: &mut dyn Iterator<Item = u32>| {
            let term = |count: u32| self.entropy_terms[count as usize];
            let (all, terms) =
                counts.fold((0, 0.0), |(all, terms), count| (all + count, terms + term(count)));
            term(all) - terms
        };
        let before = disorder(&mut group.totals.iter().copied());
        let gain = |inside: &[u32]| {
            let mut outside = group.totals.iter().zip(inside).map(|(total, inside)| total - inside);
            (before - disorder(&mut inside.iter().copied()) - disorder(&mut outside)).max(0.0)
        };
        let Some(predicate) = self.scanner.best(&group, gain, chance, &self.budget)? else { return Ok(None) };
        let [low, high] = self.sides(cells, predicate);
        let room = Room::new(room.size, room.depth.min(DEEPEST));
        let Some(low) = self.grow(&low, room.heavy(0))? else { return Ok(None) };
        Ok(self.grow(&high, room.heavy(low.size()))?.map(|high| Tree::test(predicate, [low, high])))
    }

    /// Grows each subtree again, from the top, and solves those of at most `exact` nodes. It keeps what is
    /// no worse, so that it can wander among equals.
    pub(super) fn regrow(&mut self, tree: &Tree, cells: &[usize], exact: u32) -> Result<Tree, Stopped> {
        if tree.size() < 2 {
            return Ok(tree.clone());
        }
        if tree.size() <= exact
            && let Some(solved) = self.solved(tree, cells)?
        {
            return Ok(solved);
        }
        let room = match self.by_depth {
            true => Room::new(self.task.problem.limits.max_size, tree.depth()),
            false => Room::new(tree.size(), u32::MAX),
        };
        let is_no_worse = |new: &Tree| new.depth() < tree.depth() || new.size() <= tree.size();
        let new = self.grow(cells, room)?.filter(is_no_worse);
        match new.as_ref().unwrap_or(tree) {
            Tree::Test { predicate, sides, .. } => {
                let [low, high] = self.sides(cells, *predicate);
                let sides = [self.regrow(&sides[0], &low, exact)?, self.regrow(&sides[1], &high, exact)?];
                Ok(Tree::test(*predicate, sides))
            }
            leaf => Ok(leaf.clone()),
        }
    }

    /// The smallest tree that may take the place of this one, if that is quick to find.
    fn solved(&mut self, tree: &Tree, cells: &[usize]) -> Result<Option<Tree>, Stopped> {
        if cells.len() > EXACT_CELLS {
            return Ok(None);
        }
        let excerpt = Excerpt::new(self.task, cells, &self.budget)?;
        if excerpt.problem.predicates().len() > EXACT_PREDICATES {
            return Ok(None);
        }
        let mut search = subsets(&excerpt.problem, EXACT_MEMORY);
        let depth = if self.by_depth { tree.depth() } else { u32::MAX };
        for size in 0..tree.size() {
            if let Some(smaller) = search.tree(Room::new(size, depth), &mut Vec::new(), &self.budget)? {
                return Ok(Some(smaller.renumbered(&|id| excerpt.origin(id))));
            }
        }
        Ok(Some(tree.clone()))
    }

    /// Lets each subtree give way to a smaller one elsewhere that is right on its cells too.
    pub(super) fn fold(&self, tree: &Tree) -> Result<Graph, Stopped> {
        let mut graph = Graph { root: Target::Node(NodeId(0)), nodes: Vec::new() };
        graph.root = self.fold_into(&mut graph, tree, &self.task.cells, tree.depth())?;
        Ok(Graph::reachable(graph.root, &graph.nodes))
    }

    /// The graph has the nodes that are finished, each after those that it leads to.
    fn fold_into(
        &self,
        graph: &mut Graph,
        tree: &Tree,
        cells: &[usize],
        depth: u32,
    ) -> Result<Target, Stopped> {
        let (predicate, sides) = match tree {
            Tree::Leaf(label) => return Ok(Target::Label(*label)),
            Tree::Test { predicate, sides, .. } => (*predicate, sides),
        };
        self.budget.check()?;
        let (problem, accepted) = (self.task.problem, &self.task.accepted);
        for node in (0..graph.nodes.len()).map(NodeId::new) {
            graph.root = Target::Node(node);
            let answer = |cell| *graph.walk(|id| problem.branch(id, cell), |_, _| ());
            if cells.iter().all(|&cell| accepted.accepts(cell, answer(cell)))
                && (!self.by_depth || Graph::reachable(graph.root, &graph.nodes).depth() <= depth)
            {
                return Ok(graph.root);
            }
        }
        let parts = sides.iter().zip(self.sides(cells, predicate));
        let branches =
            parts.map(|(side, cells)| self.fold_into(graph, side, &cells, depth - 1)).try_collect()?;
        graph.nodes.push(paretree_model::Node { predicate, branches });
        Ok(Target::Node(NodeId::new(graph.nodes.len() - 1)))
    }

    fn sides(&self, cells: &[usize], predicate: PredicateId) -> [Vec<usize>; 2] {
        let (low, high) = cells.iter().partition(|&&cell| self.task.problem.branch(predicate, cell) == 0);
        [low, high]
    }

    /// A cell that accepts several labels counts for the first.
    fn by_label<'c>(&self, cells: &'c [usize]) -> Group<'c> {
        let (mut places, mut totals) = (vec![u32::MAX; self.task.accepted.labels], Vec::new());
        let kind = |&cell: &usize| {
            let place = &mut places[self.task.accepted.of(cell)[0].index()];
            if *place == u32::MAX {
                *place = totals.len() as u32;
                totals.push(0);
            }
            totals[*place as usize] += 1;
            *place
        };
        Group { cells, kinds: cells.iter().map(kind).collect(), totals }
    }
}
