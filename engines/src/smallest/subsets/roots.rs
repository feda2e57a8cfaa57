//! The roots that are worth trying for one set of cells.
//!
//! Every root has a *light* side, whose subtree is no larger than the other. They are listed by the nodes
//! of that side, their *level*. Fewer cells never need more nodes, so of the thresholds of a feature only
//! the one with the largest light side counts at each level, and bisection finds it.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use paretree_model::{PredicateId, Stopped};

use super::search::Search;
use super::set::Set;
use super::table::Split;
use crate::search::space::kernel;
use crate::smallest::Room;

/// A test, and a side of it that is known to fit into `level` nodes.
#[derive(Clone, Copy)]
pub(super) struct Root<const W: usize> {
    pub predicate: PredicateId,
    pub light: Set<W>,
    pub level: u32,
}

/// The sides of a chain's splits in one direction, from the smallest to the largest.
struct Ray {
    start: u32,
    len: u32,
    /// Whether they are the insides, which grow towards the start of the chain.
    inward: bool,
    /// So many of them fit at the last level.
    reach: u32,
    /// Whether it is enough by itself at the level where both sides get the same room.
    leads: bool,
}

pub(super) struct Roots<const W: usize> {
    set: Set<W>,
    room: Room,
    /// The predicates that split the set.
    pub splits: Vec<Split<W>>,
    rays: Vec<Ray>,
}

impl<const W: usize> Roots<W> {
    /// `offered` are the splits of a superset.
    ///
    /// Where depth is free, a test that sets one cell apart can move down to that cell's leaf. So it is
    /// needed as a root only if all tests are like it, which `Table::stray` covers.
    #[inline(always)]
    pub fn new(set: Set<W>, room: Room, offered: &[Split<W>]) -> Self {
        let (count, fewest) = (set.len(), if room.is_depth_free() { 2 } else { 1 });
        let (mut splits, mut rays) =
            (Vec::with_capacity(offered.len()), Vec::with_capacity(2 * offered.len()));
        let mut last = (0, 0);
        for split in offered {
            let inside = set & split.inside;
            let len = inside.len();
            if len < fewest || count - len < fewest || last == (split.chain, len) {
                continue;
            }
            if let [.., Ray { len: first, .. }, Ray { len: second, .. }] = &mut rays[..]
                && last.0 == split.chain
            {
                (*first, *second) = (*first + 1, *second + 1);
            } else {
                let (start, is_larger) = (splits.len() as u32, 2 * len > count);
                let ray = |inward| Ray { start, len: 1, inward, reach: 0, leads: inward == is_larger };
                rays.extend([ray(true), ray(false)]);
            }
            last = (split.chain, len);
            splits.push(Split { inside, ..*split });
        }
        Self { set, room, splits, rays }
    }

    /// Below these, the depth keeps the other side from using the nodes that are left.
    pub fn levels(&self) -> RangeInclusive<u32> {
        let below = self.room.size - 1;
        below - self.room.heavy(0).size..=below / 2
    }

    /// The roots of the next level, with the largest light sides first.
    #[inline(always)]
    pub fn at(&mut self, level: u32, search: &mut Search<W>) -> Result<Vec<Root<W>>, Stopped> {
        at_level(self, level, search)
    }
}

kernel! {
    fn at_level<const W: usize>(
        roots: &mut Roots<W>,
        level: u32,
        search: &mut Search<W>,
    ) -> Result<Vec<Root<W>>, Stopped> {
        let Roots { set, room, ref splits, ref mut rays } = *roots;
        let (light, is_even) = (room.light(level), 2 * level + 1 == room.size);
        let (mut found, mut misfits) = (Vec::new(), Vec::new());
        for ray in rays.iter_mut().filter(|ray| ray.reach < ray.len && (ray.leads || !is_even)) {
            let side = |at: u32| {
                let split = &splits[(ray.start + if ray.inward { ray.len - 1 - at } else { at }) as usize];
                (split.predicate, if ray.inward { split.inside } else { set - split.inside })
            };
            // The sides below `low` fit, and those from `high` on do not. Strides double until one misfits.
            let (mut low, mut high, mut stride) = (ray.reach, ray.len, 1);
            while low < high {
                let at = (low + stride - 1).min((low + high) / 2);
                let cells = side(at).1;
                let fits = match light.size {
                    0 => search.table.is_pure(cells),
                    1 => search.table.is_pure(cells) || search.table.stump(cells).is_some(),
                    _ if misfits.iter().any(|misfit: &Set<W>| misfit.is_within(cells)) => false,
                    _ => {
                        let fits = search.fits_alone(cells, light, splits)?;
                        misfits.extend((!fits).then_some(cells));
                        fits
                    }
                };
                if fits { (low, stride) = (at + 1, 2 * stride) } else { high = at }
            }
            if low > ray.reach {
                let (predicate, light) = side(low - 1);
                ray.reach = low;
                found.push(Root { predicate, light, level });
            }
        }
        found.sort_unstable_by_key(|root| (Reverse(root.light.len()), root.predicate, root.light.first()));
        Ok(found)
    }
}
