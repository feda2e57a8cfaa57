//! Answers to subproblems, by path. Paths that ask the same questions in any order share one.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard};

use paretree_model::lock;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

const SHARDS: usize = 64;
/// Freeing more than this would hold up the result, so another thread does it.
const LARGE_BYTES: usize = 64 << 20;

/// The answers on the way to a set of cells, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Path(SmallVec<[u32; 6]>);

impl Path {
    #[inline]
    pub(super) fn then(&self, question: usize, holds: bool) -> Self {
        let answer = 2 * question as u32 + u32::from(holds);
        let mut path = SmallVec::from_slice(&self.0);
        path.push(answer);
        for index in (1..path.len()).rev() {
            if path[index - 1] > path[index] {
                path.swap(index - 1, index);
            }
        }
        Self(path)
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

/// What a cache can hold.
pub(super) trait Answer: Clone + Send + 'static {
    /// About how much memory it holds beyond its own size.
    fn heap_bytes(&self) -> usize;
}

struct Shard<A> {
    answers: FxHashMap<Path, A>,
    bytes: usize,
}

impl<A> Default for Shard<A> {
    fn default() -> Self {
        Self { answers: FxHashMap::default(), bytes: 0 }
    }
}

pub(super) struct Cache<A: Answer> {
    shards: Vec<Mutex<Shard<A>>>,
    shard_limit: usize,
}

impl<A: Answer> Cache<A> {
    pub(super) fn new(memory_limit: usize) -> Self {
        Self { shards: (0..SHARDS).map(|_| Mutex::default()).collect(), shard_limit: memory_limit / SHARDS }
    }

    #[inline]
    pub(super) fn get(&self, path: &Path) -> Option<A> {
        path.can_recur().then(|| self.shard(path).answers.get(path).cloned())?
    }

    pub(super) fn put(&self, path: Path, answer: A) {
        if !path.can_recur() {
            return;
        }
        let mut shard = self.shard(&path);
        let fixed = fixed_bytes::<A>(&path);
        shard.bytes += fixed + answer.heap_bytes();
        if let Some(old) = shard.answers.insert(path, answer) {
            shard.bytes -= fixed + old.heap_bytes();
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
    fn shard(&self, path: &Path) -> MutexGuard<'_, Shard<A>> {
        lock(&self.shards[(FxBuildHasher.hash_one(path) >> 40) as usize % SHARDS])
    }
}

impl<A: Answer> Drop for Cache<A> {
    fn drop(&mut self) {
        self.clear();
    }
}

impl<A: Answer> Shard<A> {
    /// Drops the longest paths first: they are the most, and the quickest to solve again.
    fn evict(&mut self, target: usize) {
        while self.bytes > target {
            let longest = self.answers.keys().map(Path::len).max().unwrap_or(0);
            self.answers.retain(|path, _| path.len() < longest);
            self.bytes =
                self.answers.iter().map(|(path, answer)| fixed_bytes::<A>(path) + answer.heap_bytes()).sum();
        }
    }
}

/// A map can be under half full, and a long path is on the heap.
fn fixed_bytes<A>(path: &Path) -> usize {
    size_of::<(Path, A)>() * 5 / 2
        + if path.0.len() > path.0.inline_size() { 16 + 8 * path.0.len() } else { 0 }
}
