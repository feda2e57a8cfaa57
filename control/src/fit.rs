//! Finds the smallest trees that take given actions in given cells.
//!
//! One fact does the pruning: a tree that fits a set of cells fits every subset. So as a threshold rises,
//! the tests that its lower side needs never fall, those of its upper side never rise, and the thresholds
//! that work with a given division of the tests are an interval whose ends bisection finds.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::candidates::{Candidates, Fork, LEAF, MOST_TREES};
use crate::cells::{Cells, History, Ladder};
use crate::set::Set;
use crate::task::Task;

/// One thread's room to work in, for each width of sets.
pub struct Fitter<'a> {
    narrow: Solver<'a, [u64; 1]>,
    middling: Solver<'a, [u64; 2]>,
    wide: Solver<'a, [u64; 4]>,
    wider: Solver<'a, [u64; 16]>,
    widest: Solver<'a, Vec<u64>>,
}

impl<'a> Fitter<'a> {
    /// Once `stop` is set, it finds nothing more.
    pub fn new(task: &Task, stop: &'a AtomicBool) -> Self {
        Self {
            narrow: Solver::new(task, stop),
            middling: Solver::new(task, stop),
            wide: Solver::new(task, stop),
            wider: Solver::new(task, stop),
            widest: Solver::new(task, stop),
        }
    }

    /// The smallest trees that fit a history, if they have at most `most` tests. None has fewer than
    /// `least`, which is at least 1.
    pub fn smallest(&mut self, history: &History, least: u32, most: u32) -> Option<Candidates> {
        match history.actions.len() {
            ..=64 => self.narrow.smallest(history, least, most),
            65..=128 => self.middling.smallest(history, least, most),
            129..=256 => self.wide.smallest(history, least, most),
            257..=1024 => self.wider.smallest(history, least, most),
            _ => self.widest.smallest(history, least, most),
        }
    }
}

/// The size and depth that a tree may have. Neither is more than the other lets it use.
#[derive(Clone, Copy)]
struct Room {
    size: u32,
    depth: u32,
}

impl Room {
    fn new(size: u32, depth: u32) -> Self {
        let depth = depth.min(size);
        Self { size: u64::from(size).min((1 << depth) - 1) as u32, depth }
    }

    /// The ways to share all the tests but the root's between its two sides.
    fn divisions(self) -> impl Iterator<Item = [Self; 2]> {
        let (rest, depth) = (self.size - 1, self.depth - 1);
        let most = Self::new(rest, depth).size;
        (rest - most..=most).map(move |lower| [Self::new(lower, depth), Self::new(rest - lower, depth)])
    }
}

struct Solver<'a, S> {
    cells: Cells<S>,
    max_depth: u32,
    stop: &'a AtomicBool,
}

/// Subtrees of one size, with the branch that leads to the first node of each. A leaf has no nodes.
type Subtrees = (u8, Vec<Fork>);

impl<'a, S: Set> Solver<'a, S> {
    fn new(task: &Task, stop: &'a AtomicBool) -> Self {
        Self { cells: Cells::new(task), max_depth: task.max_depth, stop }
    }

    fn smallest(&mut self, history: &History, least: u32, most: u32) -> Option<Candidates> {
        self.cells.load(history);
        let (all, room) = (&self.cells.all, |size| Room::new(size, self.max_depth));
        let fits = |&size: &u32| self.fits(all, room(size));
        // Most often either the least size does or none.
        let size = match fits(&least) {
            true => least,
            false if least == most || !fits(&most) => return None,
            false => (least + 1..most).find(fits).unwrap_or(most),
        };
        let mut found = Candidates { size, forks: self.trees(all, room(size)).1, is_whole: true };
        found.cap();
        (!self.stop.load(Ordering::Relaxed)).then_some(found)
    }

    #[inline]
    fn fits(&self, set: &S, room: Room) -> bool {
        match self.cells.alike(set).filter(|alike| !set.is_within(alike)) {
            None => true,
            Some(_) if room.size == 0 => false,
            Some(alike) if room.size == 1 => self.one_test_parts(&set.and(alike), &set.without(alike)),
            Some(_) => !self.stop.load(Ordering::Relaxed) && self.some_root_fits(set, room),
        }
    }

    /// Whether the others have one action, and a threshold lies between the two sets.
    fn one_test_parts(&self, some: &S, others: &S) -> bool {
        // If any rung parts them, so does the last that has not reached both.
        let parts = |ladder: &Ladder<S>| {
            let both = ladder.up_to.partition_point(|below| !(some.meets(below) & others.meets(below)));
            ladder.up_to[..both].last().is_some_and(|below| some.is_within(below) | others.is_within(below))
        };
        self.cells.alike(others).is_some_and(|alike| others.is_within(alike))
            && self.cells.ladders.iter().any(parts)
    }

    /// The side with fewer tests is cheaper to try, so it takes all the cells that it can. The other side
    /// then has the least to do, and one try settles it.
    fn some_root_fits(&self, set: &S, room: Room) -> bool {
        self.cells.ladders.iter().any(|ladder| {
            let (lowest, highest) = ladder.span(set);
            let cuts = &ladder.up_to[lowest..highest];
            room.divisions().any(|[lower, upper]| {
                if lower.size <= upper.size {
                    let end = cuts.partition_point(|below| self.fits(&set.and(below), lower));
                    cuts[..end].last().is_some_and(|below| self.fits(&set.without(below), upper))
                } else {
                    let start = cuts.partition_point(|below| !self.fits(&set.without(below), upper));
                    cuts.get(start).is_some_and(|below| self.fits(&set.and(below), lower))
                }
            })
        })
    }

    /// The trees that fit a set which needs all the room's tests, until there are more than are kept.
    fn trees(&self, set: &S, room: Room) -> Subtrees {
        if room.size == 0 {
            return (LEAF | set.first().map_or(0, |cell| self.cells.action(cell)), Vec::new());
        }
        let mut trees = Vec::new();
        for (column, ladder) in (0..=u8::MAX).zip(&self.cells.ladders) {
            for [lower, upper] in room.divisions() {
                for rung in self.cuts(set, ladder, [lower, upper]) {
                    let (below, above) = (set.and(&ladder.up_to[rung]), set.without(&ladder.up_to[rung]));
                    // A rung with no cell of the set divides it as the one before does.
                    if rung > 0 && below.is_within(&ladder.up_to[rung - 1]) {
                        continue;
                    }
                    let (low, high) = (ladder.ranks[rung] + 1, ladder.ranks[ladder.lowest(&above)]);
                    let root = Fork { column, low, high, branches: [0; 2] };
                    let sides =
                        [(self.trees(&below, lower), lower.size), (self.trees(&above, upper), upper.size)];
                    if join(root, &sides, &mut trees) > MOST_TREES || self.stop.load(Ordering::Relaxed) {
                        return (1, trees);
                    }
                }
            }
        }
        (1, trees)
    }

    /// The rungs above which a root can cut a set so that both sides fit.
    fn cuts(&self, set: &S, ladder: &Ladder<S>, [lower, upper]: [Room; 2]) -> std::ops::Range<usize> {
        let (mut start, mut end) = ladder.span(set);
        let lower_fits = |below: &S| self.fits(&set.and(below), lower);
        let upper_fails = |below: &S| !self.fits(&set.without(below), upper);
        if lower.size <= upper.size {
            end = start + ladder.up_to[start..end].partition_point(lower_fits);
            if ladder.up_to[start..end].last().is_none_or(upper_fails) {
                return 0..0;
            }
            start += ladder.up_to[start..end - 1].partition_point(upper_fails);
        } else {
            start += ladder.up_to[start..end].partition_point(upper_fails);
            if !ladder.up_to[start..end].first().is_some_and(lower_fits) {
                return 0..0;
            }
            end = start + 1 + ladder.up_to[start + 1..end].partition_point(lower_fits);
        }
        start..end
    }
}

/// Appends the root with each pair of subtrees of these sizes, and returns how many trees there are then.
fn join(root: Fork, sides: &[(Subtrees, u32); 2], trees: &mut Vec<Fork>) -> usize {
    let [((to_lower, lower), lower_size), ((to_upper, upper), upper_size)] = sides;
    let to_upper = if to_upper & LEAF == 0 { 1 + *lower_size as u8 } else { *to_upper };
    let size = (1 + lower_size + upper_size) as usize;
    fn each(forks: &[Fork], size: u32) -> impl Iterator<Item = &[Fork]> {
        forks.chunks_exact(size.max(1) as usize).chain((size == 0).then_some(&[][..]))
    }
    let pairs = each(lower, *lower_size).flat_map(|a| each(upper, *upper_size).map(move |b| (a, b)));
    for (lower, upper) in pairs.take(MOST_TREES + 1) {
        trees.push(Fork { branches: [*to_lower, to_upper], ..root });
        trees.extend_from_slice(lower);
        trees.extend_from_slice(upper);
    }
    trees.len() / size
}
