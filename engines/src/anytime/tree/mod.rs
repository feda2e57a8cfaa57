//! Local search over trees of all sizes at once.
//!
//! Each place that has been visited keeps the front of the subtrees found for it. A step follows one
//! tree of the root's front down to a node, tries something new there, and joins the fronts again on
//! the way up. A gain in one corner thus reaches every size that can use it.
//!
//! Invariant: each subtree kept for a place is within the limits there, and its worth is true.

mod exact;
mod greedy;
mod join;
mod moves;
mod place;
mod record;
mod subtree;

use hashbrown::HashMap;
use paretree_model::{Class, Cost, Front, Graph, Model, Point, PredicateId};
use rustc_hash::FxBuildHasher;

use self::join::Join;
use self::place::{Path, Place};
use self::record::{Record, Stairs, within};
use self::subtree::{Shape, Subtree};
use super::context::Context;
use super::votes::Votes;

/// About what a kept subtree takes, with its share of its place.
const SUBTREE_BYTES: usize = 160;
/// More would not help, and would be slow to free when the budget ends.
const MOST_SUBTREES: usize = 200_000;

/// Whether a step may call the exact search, whose result depends on the clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Solving {
    Allowed,
    Forbidden,
}

/// The fronts of all places visited.
pub(super) struct Trees {
    root: Place,
    fronts: HashMap<Path, Record, FxBuildHasher>,
    kept: usize,
    capacity: usize,
}

impl Trees {
    pub fn new(votes: &Votes, memory: usize) -> Self {
        let capacity = (memory / SUBTREE_BYTES).min(MOST_SUBTREES);
        Self { root: Place::root(votes), fronts: HashMap::default(), kept: 0, capacity }
    }

    /// Adds the greedy tree of this size, and so the best ways to prune it.
    pub fn fill(&mut self, context: &Context, size: u32) {
        let root = self.root.clone();
        let unequal = context.problem.cheapest_test() != context.problem.dearest_test();
        for thrifty in [false, true].into_iter().take(1 + usize::from(unequal)) {
            self.adopt(context.votes, &root, &greedy::grow(context, &root, size as usize, thrifty));
        }
    }

    /// Adds a tree that was found elsewhere.
    pub fn learn(&mut self, votes: &Votes, tree: &Graph) {
        self.adopt(votes, &self.root.clone(), &Subtree::of_graph(tree, tree.root));
    }

    /// Tries to improve the best tree of at most this cost.
    pub fn step(&mut self, context: &mut Context, cost: Cost, solving: Solving) {
        let root = self.root.clone();
        let stairs = self.known(context.votes, &root).front.clone();
        if self.kept > self.capacity {
            self.forget(context, &stairs);
        }
        self.improve(context, &root, within(&stairs, cost), solving);
    }

    /// Offers the trees of the root's front, as trees or as diagrams.
    pub fn offer(&self, votes: &Votes, front: &mut Front) {
        let problem = votes.problem;
        for tree in self.fronts.get(&self.root.path).into_iter().flat_map(|record| record.front.iter()) {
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
        self.fronts.extend(old.remove_entry(&self.root.path));
        while let Some((path, subtree)) = open.pop().filter(|_| !context.budget.is_spent()) {
            if let Shape::Split(predicate, children) = &subtree.shape {
                let below = (0..).map(|branch| place::extended(&path, *predicate, branch));
                open.extend(below.zip(children.iter().map(|child| &**child)));
            }
            self.fronts.extend(old.remove_entry(&path));
        }
    }

    /// The record of a place, whose front starts as one leaf.
    fn known(&mut self, votes: &Votes, place: &Place) -> &mut Record {
        self.fronts.entry_ref(&place.path[..]).or_insert_with(|| {
            let (label, won) = votes.majority(&place.reach);
            self.kept += 1;
            Record::new(Subtree::leaf(label, won))
        })
    }

    /// Adds to a place's front the subtrees that start with a test.
    fn join(&mut self, votes: &Votes, place: &Place, predicate: PredicateId, below: &[Place]) -> Join {
        let branches = below.iter().map(|place| self.known(votes, place).front.clone()).collect();
        let join = Join::new(predicate, votes.problem.predicate(predicate).cost, branches, place.room);
        let record = self.known(votes, place);
        let before = record.front.len();
        record.add(&join);
        self.kept += record.front.len().saturating_sub(before);
        join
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
}
