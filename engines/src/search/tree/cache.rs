//! Answers to subproblems, by path. Paths that ask the same questions in any order share one.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::subtree::Solved;

const SHARDS: usize = 64;
/// Freeing more than this would hold up the result, so another thread does it.
const LARGE_BYTES: usize = 64 << 20;

/// The answers on the way to a set of cells, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Path(SmallVec<[u32; 4]>);

impl Path {
    #[inline]
    pub(super) fn then(&self, question: usize, holds: bool) -> Self {
        let answer = 2 * question as u32 + u32::from(holds);
        let mut path = self.clone();
        path.0.insert(self.0.partition_point(|&other| other < answer), answer);
        path
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.0.len() as u32
    }

    /// One answer has only one order.
    fn can_recur(&self) -> bool {
        self.0.len() > 1
    }
}

#[derive(Default)]
struct Shard {
    answers: FxHashMap<Path, Box<Solved>>,
    bytes: usize,
}

/// It holds the answers for one depth limit.
pub(super) struct Cache {
    shards: Vec<Mutex<Shard>>,
    shard_limit: usize,
}

impl Cache {
    pub(super) fn new(memory_limit: usize) -> Self {
        Self { shards: (0..SHARDS).map(|_| Mutex::default()).collect(), shard_limit: memory_limit / SHARDS }
    }

    #[inline]
    pub(super) fn get(&self, path: &Path) -> Option<Solved> {
        path.can_recur().then(|| self.shard(path).answers.get(path).map(|solved| Solved::clone(solved)))?
    }

    pub(super) fn put(&self, path: &Path, solved: &Solved) {
        if !path.can_recur() {
            return;
        }
        let mut shard = self.shard(path);
        shard.bytes += bytes(path, solved);
        if let Some(old) = shard.answers.insert(path.clone(), Box::new(solved.clone())) {
            shard.bytes = shard.bytes.saturating_sub(bytes(path, &old));
        }
        if shard.bytes > self.shard_limit {
            shard.evict(self.shard_limit / 2);
        }
    }

    pub(super) fn clear(&self) {
        let shards: Vec<_> = self.shards.iter().map(|shard| std::mem::take(&mut *lock(shard))).collect();
        if shards.iter().map(|shard| shard.bytes).sum::<usize>() > LARGE_BYTES {
            // If no thread can be had, the closure and its shards are dropped here.
            _ = std::thread::Builder::new().spawn(move || drop(shards));
        }
    }

    #[inline]
    fn shard(&self, path: &Path) -> MutexGuard<'_, Shard> {
        lock(&self.shards[(FxBuildHasher.hash_one(path) >> 40) as usize % SHARDS])
    }
}

impl Shard {
    /// Drops the longest paths first: they are the most, and the quickest to solve again.
    fn evict(&mut self, target: usize) {
        while self.bytes > target {
            let longest = self.answers.keys().map(Path::len).max().unwrap_or(0);
            self.answers.retain(|path, _| path.len() < longest);
            self.bytes = self.answers.iter().map(|(path, solved)| bytes(path, solved)).sum();
        }
    }
}

/// A map can be under half full, and the allocator has its own overhead.
fn bytes(path: &Path, solved: &Solved) -> usize {
    3 * size_of::<(Path, Box<Solved>)>() + size_of::<Solved>() + 8 * path.0.len() + solved.heap_bytes()
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
