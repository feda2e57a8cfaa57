//! A place in a tree: the tests above it, the votes that pass them, and the room that is left.

use paretree_model::{Branch, PredicateId};

use super::subtree::Worth;
use crate::anytime::bits::Bits;
use crate::anytime::votes::Votes;

/// The branches taken, sorted: their order changes neither the votes nor the room.
pub(super) type Path = Vec<(PredicateId, Branch)>;

/// The path that takes one more branch.
pub(super) fn extended(path: &Path, predicate: PredicateId, branch: Branch) -> Path {
    let (before, after) = path.split_at(path.partition_point(|&step| step < (predicate, branch)));
    [before, &[(predicate, branch)], after].concat()
}

#[derive(Clone)]
pub(super) struct Place {
    pub path: Path,
    pub reach: Bits,
    /// The most cost and size of a subtree here.
    pub room: Worth,
    /// The most depth of a subtree here.
    pub depth: u32,
}

impl Place {
    pub fn root(votes: &Votes) -> Self {
        let problem = votes.problem;
        let room = Worth { cost: problem.max_cost(), size: problem.max_size(), won: 0 };
        Self { path: Vec::new(), reach: votes.all.clone(), room, depth: problem.limits.depth() }
    }

    pub fn has_room(&self) -> bool {
        self.depth > 0 && self.room.size > 0 && self.room.cost > 0
    }

    /// The places below a test, unless it exceeds the room, divides nothing, or leaves a branch too
    /// few samples for a leaf.
    pub fn split(&self, votes: &Votes, predicate: PredicateId) -> Option<Vec<Self>> {
        let problem = votes.problem;
        let cost = self.room.cost.checked_sub(problem.predicate(predicate).cost)?;
        let room = Worth { cost, size: self.room.size.checked_sub(1)?, won: 0 };
        let depth = self.depth.checked_sub(1)?;
        let below = |(branch, taken)| Self {
            path: extended(&self.path, predicate, branch),
            reach: self.reach.and(taken),
            room,
            depth,
        };
        let places: Vec<_> = (0..).zip(votes.branches(predicate).iter()).map(below).collect();
        let reached = || places.iter().filter(|place| !place.reach.is_empty());
        (reached().count() > 1 && reached().all(|place| place.fills_a_leaf(votes))).then_some(places)
    }

    fn fills_a_leaf(&self, votes: &Votes) -> bool {
        let least = min_leaf(votes);
        let mut samples = 0;
        least <= 1
            || votes.cells(&self.reach).any(|cell| {
                samples += votes.problem.cells.samples(cell);
                samples >= least
            })
    }
}

/// The fewest samples in a leaf. Trees also seed diagrams, to which the limit does not apply.
pub(super) fn min_leaf(votes: &Votes) -> u64 {
    let limits = &votes.problem.limits;
    if limits.class == paretree_model::Class::Tree { limits.min_leaf } else { 1 }
}
