//! Lower bounds that threads share, within a memory limit.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard};

use paretree_model::lock;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::search::support::rounds::Score;

const SHARDS: usize = 64;
/// Beyond this, emptying the memo would take long enough to miss a time limit.
const MAX_ENTRIES: usize = 1 << 21;
/// What an entry takes besides its key: its place in a table that is half full, and its allocation.
const ENTRY_BYTES: usize = 72;

type Shard = FxHashMap<Box<[u64]>, Score>;

/// A bound for each key. A full shard is emptied, which costs only time.
pub(super) struct Memo {
    shards: Vec<Mutex<Shard>>,
    shard_bytes: usize,
}

impl Memo {
    pub fn new(memory_limit: usize) -> Self {
        Self { shards: (0..SHARDS).map(|_| Mutex::default()).collect(), shard_bytes: memory_limit / SHARDS }
    }

    /// The bound that is known, or 0.
    pub fn get(&self, key: &[u64]) -> Score {
        self.shard(key).get(key).copied().unwrap_or(0)
    }

    pub fn raise(&self, key: &[u64], bound: Score) {
        let room = (self.shard_bytes / (ENTRY_BYTES + size_of_val(key))).min(MAX_ENTRIES / SHARDS);
        let mut shard = self.shard(key);
        if let Some(old) = shard.get_mut(key) {
            *old = bound.max(*old);
        } else if shard.len() < room {
            shard.insert(key.into(), bound);
        } else {
            shard.clear();
        }
    }

    fn shard(&self, key: &[u64]) -> MutexGuard<'_, Shard> {
        lock(&self.shards[(FxBuildHasher.hash_one(key) >> 32) as usize % SHARDS])
    }
}
