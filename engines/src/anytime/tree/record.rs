//! What is known about one place: its front, and the tests that came closest to it.

use std::cmp::Reverse;
use std::sync::Arc;

use paretree_model::{Cost, Loss, PredicateId};

use super::join::Join;
use super::subtree::{Subtree, Worth, rises};

/// The tests remembered at a place.
const RIVALS: usize = 12;
/// Below this size a test is judged well enough at its first try.
const RIVAL_SIZE: u32 = 5;

pub(super) struct Record {
    /// Subtrees by rising cost and rising weight won. The first is a leaf.
    pub front: Stairs,
    /// Whether the exact search has been here with all the depth that is left.
    pub solved: bool,
    /// Tests, each with the worths of its subtrees when it was last joined.
    rivals: Vec<(PredicateId, Vec<Worth>)>,
}

/// Subtrees for the same votes, by rising cost and rising weight won.
pub(super) type Stairs = Arc<[Arc<Subtree>]>;

/// The best subtree of at most this cost.
pub(super) fn within(stairs: &Stairs, cost: Cost) -> &Arc<Subtree> {
    &stairs[stairs.partition_point(|subtree| subtree.worth.cost <= cost) - 1]
}

fn won_within(worths: &[Worth], cost: Cost) -> Loss {
    worths[..worths.partition_point(|worth| worth.cost <= cost)].last().map_or(0, |worth| worth.won)
}

impl Record {
    pub fn new(leaf: Arc<Subtree>) -> Self {
        Self { front: Arc::new([leaf]), solved: false, rivals: Vec::new() }
    }

    /// Takes in the subtrees that start with one test. They win ties, so the search can cross plateaus.
    pub fn add(&mut self, join: &Join) {
        let is_as_good = |(_, worth): &(usize, Worth)| {
            let old = within(&self.front, worth.cost).worth;
            (worth.won, Reverse(worth.cost), Reverse(worth.size))
                >= (old.won, Reverse(old.cost), Reverse(old.size))
        };
        let mut both: Vec<_> =
            join.worths().enumerate().filter(is_as_good).map(|(step, _)| join.subtree(step)).collect();
        if !both.is_empty() {
            both.extend(self.front.iter().cloned());
            both.sort_by_key(|subtree| subtree.worth.cost);
            let mut most = None;
            both.retain(|subtree| rises(&mut most, subtree.worth.won));
            self.front = both.into();
        }
        if join.worths().any(|worth| worth.size >= RIVAL_SIZE) {
            self.rivals.retain(|rival| rival.0 != join.predicate);
            if self.rivals.len() == RIVALS {
                let top = within(&self.front, Cost::MAX).worth.cost;
                let merit = |worths: &[Worth]| {
                    u128::from(won_within(worths, top / 2)) + u128::from(won_within(worths, Cost::MAX))
                };
                self.rivals.sort_by_cached_key(|rival| Reverse(merit(&rival.1)));
                self.rivals.pop();
            }
            self.rivals.push((join.predicate, join.worths().collect()));
        }
    }

    /// The remembered test that comes at this rank, by what it wins within a cost.
    pub fn rival(&mut self, cost: Cost, rank: usize) -> Option<PredicateId> {
        self.rivals.sort_by_key(|rival| Reverse(won_within(&rival.1, cost)));
        self.rivals.get(rank).map(|rival| rival.0)
    }
}
