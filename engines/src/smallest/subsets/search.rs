//! Whether a set of cells fits into a tree of a given size and depth.
//!
//! Invariant: an answer is a fact about the set and the room alone, so it can be cached, and the first root
//! that works does not depend on what was searched before.

use std::sync::atomic::{AtomicUsize, Ordering};

use paretree_model::{Budget, Stopped};
use rustc_hash::FxHashMap;

use super::roots::{Root, Roots};
use super::set::Set;
use super::table::{Split, Table};
use crate::search::space::kernel;
use crate::smallest::Room;
use crate::smallest::tree::Tree;

/// Words of splits that are passed over between two looks at the budget.
const POLL_WORDS: usize = 1 << 15;
/// Roots are tried together if each sets apart at most so many cells and leaves at least so many nodes.
const FEW_CELLS: u32 = 8;
const MANY_NODES: u32 = 4;
/// Together they take at most one of so many parts of the cells, or else the rest would fit too often.
const JOINT_PARTS: u32 = 6;

/// For a set and a depth: the sizes below the first do not fit, and those from the second on do.
pub(super) type Cache<const W: usize> = FxHashMap<(Set<W>, u32), (u32, u32)>;

pub(super) struct Search<'a, const W: usize> {
    pub table: &'a Table<W>,
    pub cache: &'a mut Cache<W>,
    pub most_cached: usize,
    /// Roots that have failed, here or at a node above. Those from `first_failed` on apply.
    pub failed: Vec<Root<W>>,
    pub first_failed: usize,
    pub budget: &'a Budget,
    /// The work is in vain once the first number is below the second.
    pub rank: (&'a AtomicUsize, usize),
    pub work: usize,
}

impl<const W: usize> Search<'_, W> {
    /// Whether a root must fail, because its light side lies within that of a failed root whose level is
    /// no higher. Else take the whole tree and remove that side's cells: this root and its light subtree
    /// fall away, and what is left would have completed the failed root.
    #[inline(always)]
    pub fn is_hopeless(&self, root: &Root<W>) -> bool {
        let covers = |failed: &Root<W>| (failed.level <= root.level) & root.light.is_within(failed.light);
        self.failed[self.first_failed..].iter().any(covers)
    }

    /// Runs `work` on a set for which the failed roots say nothing.
    #[inline(always)]
    fn afresh<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (first, len) = (self.first_failed, self.failed.len());
        self.first_failed = len;
        let result = work(self);
        self.first_failed = first;
        self.failed.truncate(len);
        result
    }

    #[inline(always)]
    pub fn fits_alone(&mut self, set: Set<W>, room: Room, offered: &[Split<W>]) -> Result<bool, Stopped> {
        self.afresh(|search| fits(search, &set, room, offered))
    }

    /// Whether the other side of a root fits. Removing cells need not lower the depth, so failed roots
    /// carry over only where depth is free.
    #[inline(always)]
    pub fn completes(
        &mut self,
        (set, room): (Set<W>, Room),
        root: &Root<W>,
        offered: &[Split<W>],
    ) -> Result<bool, Stopped> {
        let (heavy, left) = (set - root.light, room.heavy(root.level));
        if room.is_depth_free() {
            fits(self, &heavy, left, offered)
        } else {
            self.fits_alone(heavy, left, offered)
        }
    }

    /// Whether a root that sets few cells apart fails together with the next such roots of its level, as
    /// those of rare columns do. Fewer cells never need more room, so if the set does not fit even without
    /// all their light sides, each of them fails. They are then noted as one failed root.
    #[inline(always)]
    pub fn fail_together(
        &mut self,
        (set, room): (Set<W>, Room),
        roots: &[Root<W>],
        offered: &[Split<W>],
    ) -> Result<bool, Stopped> {
        let (mut joint, left) = (roots[0], room.heavy(roots[0].level));
        if left.size < MANY_NODES || joint.light.len() > FEW_CELLS {
            return Ok(false);
        }
        let most = set.len() / JOINT_PARTS;
        for root in roots[1..].iter().take_while(|root| root.level == roots[0].level) {
            if !self.is_hopeless(root) && (joint.light | root.light).len() <= most {
                joint.light = joint.light | root.light;
            }
        }
        let fails = joint.light != roots[0].light && !self.fits_alone(set - joint.light, left, offered)?;
        self.failed.extend(fails.then_some(joint));
        Ok(fails)
    }

    /// The first root that works for an impure set. It leaves those before it in `failed`.
    #[inline(always)]
    fn root(&mut self, set: Set<W>, room: Room, offered: &[Split<W>]) -> Result<Option<Root<W>>, Stopped> {
        self.work += W * offered.len();
        if self.work > POLL_WORDS {
            self.work = 0;
            self.budget.check()?;
            if self.rank.0.load(Ordering::Relaxed) < self.rank.1 {
                return Err(Stopped);
            }
        }
        if let Some(root) = self.plain_root(set, room) {
            return Ok(Some(root));
        }
        if room.size <= 2 {
            return Ok(if room.size == 2 { self.root_of_two(set, offered) } else { None });
        }
        if self.table.needs_more_than(set, room.size) {
            return Ok(None);
        }
        let mut roots = Roots::new(set, room, offered);
        for level in roots.levels() {
            let found = roots.at(level, self)?;
            for (at, &root) in found.iter().enumerate() {
                if !self.is_hopeless(&root)
                    && !self.fail_together((set, room), &found[at..], &roots.splits)?
                {
                    if self.completes((set, room), &root, &roots.splits)? {
                        return Ok(Some(root));
                    }
                    self.failed.push(root);
                }
            }
        }
        Ok(None)
    }

    /// The root of a single test, or of a tree that sets cells apart one by one.
    #[inline(always)]
    pub fn plain_root(&self, set: Set<W>, room: Room) -> Option<Root<W>> {
        let stump = self.table.stump(set).map(|split| (split.predicate, set & split.inside));
        let may_stray = room.size > 1 && room.is_depth_free();
        let (predicate, light) = match stump {
            None if may_stray => self.table.stray(set, room.size)?,
            stump => stump?,
        };
        Some(Root { predicate, light, level: 0 })
    }

    /// Of two nodes, the upper has a leaf.
    #[inline(always)]
    fn root_of_two(&self, set: Set<W>, offered: &[Split<W>]) -> Option<Root<W>> {
        for split in offered {
            for light in [set & split.inside, set - split.inside] {
                if self.table.is_pure(light) & (light.len() > 1) {
                    let root = Root { predicate: split.predicate, light, level: 0 };
                    if self.table.stump(set - light).is_some() {
                        return Some(root);
                    }
                }
            }
        }
        None
    }

    /// The first tree for a set that fits.
    pub fn build(&mut self, set: Set<W>, room: Room) -> Result<Tree, Stopped> {
        if let Some(label) = self.table.leaf(set) {
            return Ok(Tree::Leaf(label));
        }
        let root = first_root(self, &set, room, &self.table.splits)?.expect("the set fits");
        self.build_under(set, room, &root)
    }

    pub fn build_under(&mut self, set: Set<W>, room: Room, root: &Root<W>) -> Result<Tree, Stopped> {
        let light = self.afresh(|search| search.build(root.light, room.light(root.level)))?;
        let build = |search: &mut Self| search.build(set - root.light, room.heavy(root.level));
        let heavy = if room.is_depth_free() { build(self) } else { self.afresh(build) }?;
        let is_inside = root.light.is_within(self.table.splits[root.predicate.index()].inside);
        Ok(Tree::test(root.predicate, if is_inside { [heavy, light] } else { [light, heavy] }))
    }

    #[inline(always)]
    fn remember(&mut self, key: (Set<W>, u32), size: u32, fits: bool) {
        if self.cache.len() >= self.most_cached {
            self.cache.clear();
        }
        let (low, high) = self.cache.entry(key).or_insert((0, u32::MAX));
        if fits { *high = size.min(*high) } else { *low = size.saturating_add(1).max(*low) }
    }
}

kernel! {
    fn first_root<const W: usize>(
        search: &mut Search<W>,
        set: &Set<W>,
        room: Room,
        offered: &[Split<W>],
    ) -> Result<Option<Root<W>>, Stopped> {
        search.root(*set, room, offered)
    }
}

#[inline(always)]
fn fits<const W: usize>(
    search: &mut Search<W>,
    set: &Set<W>,
    room: Room,
    offered: &[Split<W>],
) -> Result<bool, Stopped> {
    let is_pure = search.table.is_pure(*set);
    if is_pure || room.size == 0 {
        return Ok(is_pure);
    }
    let (key, is_cached) = ((*set, if room.is_depth_free() { 0 } else { room.depth }), room.size > 2);
    if is_cached
        && let Some(&(low, high)) = search.cache.get(&key)
        && (room.size < low || room.size >= high && high < u32::MAX)
    {
        return Ok(room.size >= high);
    }
    let len = search.failed.len();
    let fits = first_root(search, set, room, offered)?.is_some();
    search.failed.truncate(len);
    if is_cached {
        search.remember(key, room.size, fits);
    }
    Ok(fits)
}
