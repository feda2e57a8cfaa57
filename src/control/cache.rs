//! The transitions that a slow simulator has given.
//!
//! Each size of tree repeats the steps of the smaller sizes, so the first transitions are those that are
//! asked most often. A full cache therefore keeps what it has and takes no more.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Status;

const MOST_BYTES: usize = 256 << 20;

/// A transition's position in `Cache::states`, with what is not a state.
#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    position: u32,
    action: u8,
    status: Status,
}

#[derive(Default)]
pub(super) struct Cache {
    entries: HashTable<Entry>,
    /// For each transition, the state before and the state after.
    states: Vec<f64>,
}

impl Cache {
    pub fn get(&self, state: &[f64], action: usize) -> Option<(&[f64], Status)> {
        let halves = |entry: &Entry| self.states[entry.position as usize..].split_at(state.len());
        let is_meant =
            |entry: &Entry| usize::from(entry.action) == action && are_same(halves(entry).0, state);
        let entry = self.entries.find(spread(hash(state, action)), is_meant)?;
        Some((&halves(entry).1[..state.len()], entry.status))
    }

    /// Adds a transition that it does not have, if there is room.
    pub fn insert(&mut self, (state, action): (&[f64], usize), (next, status): (&[f64], Status)) {
        if size_of_val(&self.states[..]) + self.entries.allocation_size() < MOST_BYTES {
            let (hash, position) = (hash(state, action), self.states.len() as u32);
            let entry = Entry { hash, position, action: action as u8, status };
            self.entries.insert_unique(spread(hash), entry, |entry| spread(entry.hash));
            self.states.extend(state.iter().chain(next));
        }
    }
}

/// Bit for bit, since a simulator may tell 0 from −0.
pub(super) fn are_same(some: &[f64], others: &[f64]) -> bool {
    some.iter().zip(others).all(|(a, b)| a.to_bits() == b.to_bits())
}

fn hash(state: &[f64], action: usize) -> u32 {
    let mut hasher = FxBuildHasher.build_hasher();
    // Round numbers differ only in their top bits, which a multiplication would lose.
    state.iter().for_each(|value| (value.to_bits() ^ value.to_bits() >> 32).hash(&mut hasher));
    action.hash(&mut hasher);
    hasher.finish() as u32
}

/// The table reads both the top and the bottom bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
