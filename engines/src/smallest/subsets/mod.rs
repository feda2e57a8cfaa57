//! The search for single trees.
//!
//! The two sides of a root are independent, so a tree is searched as sets of cells: a set fits if some root
//! leaves two sets that fit. No errors are counted. A side is pure or it is not, which takes a few
//! instructions, and the last test of a path comes from the differences to a witness.
//!
//! Threads share out the roots at the top. Each takes the roots before its own to have failed, which is
//! true for the first that works, and that one gives the tree.

mod roots;
mod search;
mod set;
mod table;

use std::sync::atomic::{AtomicUsize, Ordering};

use paretree_model::{Budget, Problem, Stopped};
use rayon::prelude::*;

use self::roots::{Root, Roots};
use self::search::{Cache, Search};
use self::set::Set;
use self::table::Table;
use super::Room;
use super::tree::Tree;

/// The most cells that it takes.
pub(super) const MOST_CELLS: usize = 64 * 64;
/// A larger cache would take too long to grow or clear for a prompt stop.
const MOST_CACHE_BYTES: usize = 96 << 20;
/// Smaller trees are done before a second thread has woken up, or the closest pairs are found.
const LONG_SEARCH: u32 = 7;

/// Cells that are known not to fit a room. That stays true in an excerpt that starts with the same cells.
pub(super) struct Misfit {
    cells: Vec<u64>,
    room: Room,
}

impl Misfit {
    /// More cells do not fit less room either.
    fn rules_out<const W: usize>(&self, set: Set<W>, room: Room) -> bool {
        room.size <= self.room.size
            && room.depth <= self.room.depth
            && self.cells.iter().zip(set.0).all(|(own, other)| own & !other == 0)
    }
}

/// A search that remembers what it has learned about its cells.
pub(super) trait Subsets: Send {
    /// It heeds the `misfits` of this excerpt or a shorter one, and adds those that it meets before a tree.
    fn tree(
        &mut self,
        room: Room,
        misfits: &mut Vec<Misfit>,
        budget: &Budget,
    ) -> Result<Option<Tree>, Stopped>;
}

/// For a problem of at most [`MOST_CELLS`] cells.
pub(super) fn subsets(problem: &Problem, memory: usize) -> Box<dyn Subsets> {
    match problem.cells.len().div_ceil(64) {
        0..=2 => Box::new(Solver::<2>::new(problem, memory)),
        3..=4 => Box::new(Solver::<4>::new(problem, memory)),
        5..=8 => Box::new(Solver::<8>::new(problem, memory)),
        9..=16 => Box::new(Solver::<16>::new(problem, memory)),
        _ => Box::new(Solver::<64>::new(problem, memory)),
    }
}

struct Solver<const W: usize> {
    table: Table<W>,
    /// One for each thread.
    caches: Vec<Cache<W>>,
    most_cached: usize,
}

impl<const W: usize> Solver<W> {
    fn new(problem: &Problem, memory: usize) -> Self {
        let threads = rayon::current_num_threads();
        // A table has up to twice the slots that it fills, and the old one lives while it grows.
        let most_cached = (memory / threads / 4).min(MOST_CACHE_BYTES) / (8 * W + 16);
        Self { table: Table::new(problem), caches: vec![Cache::default(); threads], most_cached }
    }
}

impl<const W: usize> Subsets for Solver<W> {
    fn tree(
        &mut self,
        room: Room,
        misfits: &mut Vec<Misfit>,
        budget: &Budget,
    ) -> Result<Option<Tree>, Stopped> {
        let is_long = room.size >= LONG_SEARCH;
        if is_long {
            self.table.find_pairs();
        }
        let (table, all, most_cached) = (&self.table, self.table.all, self.most_cached);
        let (next, winner) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let search = |cache| {
            let rank = (&winner, 0);
            Search { table, cache, most_cached, failed: Vec::new(), first_failed: 0, budget, rank, work: 0 }
        };
        let mut searches: Vec<_> = self.caches.iter_mut().map(search).collect();
        let first = &mut searches[0];
        if !is_long || table.is_pure(all) || first.plain_root(all, room).is_some() {
            return first.fits_alone(all, room, &table.splits)?.then(|| first.build(all, room)).transpose();
        }
        if table.needs_more_than(all, room.size) {
            return Ok(None);
        }
        let mut roots = Roots::new(all, room, &table.splits);
        for level in roots.levels() {
            for root in roots.at(level, first)? {
                if !first.is_hopeless(&root) {
                    first.failed.push(root);
                }
            }
        }
        let tried: Vec<Root<W>> = std::mem::take(&mut first.failed);
        let work = |search: &mut Search<W>| {
            let mut known = 0;
            loop {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let root = tried.get(at).filter(|_| at < winner.load(Ordering::Relaxed))?;
                search.failed.extend(&tried[known..at]);
                (known, search.rank.1) = (at, at);
                let (heavy, left) = (all - root.light, room.heavy(root.level));
                let mut works = || {
                    Ok(!search.is_hopeless(root)
                        && !misfits.iter().any(|misfit| misfit.rules_out(heavy, left))
                        && !search.fail_together((all, room), &tried[at..], &roots.splits)?
                        && search.completes((all, room), root, &roots.splits)?)
                };
                match works() {
                    Ok(false) => {}
                    Ok(true) => {
                        winner.fetch_min(at, Ordering::Relaxed);
                        return Some((at, search.build_under(all, room, root)));
                    }
                    Err(stopped) => return Some((at, Err(stopped))),
                }
            }
        };
        let earliest = searches.par_iter_mut().filter_map(work).min_by_key(|ended| ended.0);
        if earliest.is_some() {
            // Later roots may have been searched in the false belief that this one fails.
            self.caches.fill(Cache::default());
        }
        if let Some((at, Ok(_))) = earliest {
            let misfit = |root: &Root<W>| Misfit {
                cells: (all - root.light).0.to_vec(),
                room: room.heavy(root.level),
            };
            misfits.extend(tried[..at].iter().map(misfit));
        }
        earliest.map(|ended| ended.1).transpose()
    }
}
