//! The sieve's vector kernels. Each lane but the last sums margins over the cells that pass one two-way
//! predicate, and the last lane sums over all cells.

use std::hint::black_box;

use super::margins::Terms;
use crate::search::space::{Block, LANES, Lane, kernel};

/// The lane that holds for every cell. The lanes before it are for predicates.
pub(super) const TOTAL: usize = LANES - 1;

/// Cells that are read before any of them is added.
const AHEAD: usize = 8;

/// A bit for each lane.
pub(super) type Mask = u32;

/// The sums of some groups over one side of a predicate, and over both sides.
pub(super) type Split<'a, L> = (&'a [Block<L>], &'a [Block<L>]);

/// The bit of each lane. As known constants, the compiler would test them one by one.
#[inline(always)]
fn bits() -> Block<Mask> {
    *black_box(
        &const {
            let (mut bits, mut lane) = (Block([1; LANES]), 1);
            while lane < LANES {
                bits.0[lane] <<= lane;
                lane += 1;
            }
            bits
        },
    )
}

/// Keeps the compiler from vectorising a loop across its turns, and not across the lanes.
#[inline(always)]
fn lanewise() {
    black_box(());
}

/// What the kernels know of each cell.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub terms: &'a Terms,
    pub masks: &'a [Mask],
    pub groups: &'a [u32],
}

kernel! {
    /// Adds cells to the sums of their groups.
    pub(super) fn add_cells<L: Lane>(sums: &mut [Block<L>], source: Source, cells: &[u32]) {
        let Source { terms, masks, groups } = source;
        let (bits, masks) = (bits(), &masks[..groups.len()]);
        match terms {
            Terms::Margins(margins) => {
                let margins = &margins[..groups.len()];
                let fetch = |cell: u32| (groups[cell as usize], margins[cell as usize], masks[cell as usize]);
                // Reading ahead keeps each cell's loads from waiting for the store of the cell before.
                let (chunks, rest) = cells.as_chunks::<AHEAD>();
                for chunk in chunks {
                    let mut fetched = [(0, 0, 0); AHEAD];
                    for at in 0..AHEAD {
                        fetched[at] = fetch(chunk[at]);
                    }
                    for (group, margin, mask) in fetched {
                        add_masked(&mut sums[group as usize], margin.into(), mask, bits);
                    }
                }
                for (group, margin, mask) in rest.iter().map(|&cell| fetch(cell)) {
                    add_masked(&mut sums[group as usize], margin.into(), mask, bits);
                }
            }
            Terms::Votes(votes) => {
                for cell in cells.iter().map(|&cell| cell as usize) {
                    let first = groups[cell] as usize * votes.channels();
                    for &(channel, vote) in votes.of(cell) {
                        add_masked(&mut sums[first + channel as usize], vote, masks[cell], bits);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn add_masked<L: Lane>(sum: &mut Block<L>, margin: i64, mask: Mask, bits: Block<Mask>) {
    let margin = L::from_i64(margin);
    *sum = sum.plus(bits.map(|bit| if bit & mask == 0 { L::default() } else { margin }));
}

kernel! {
    /// Adds each run of `width` sums in `parts` to the run of its parent.
    pub(super) fn add_parts<L: Lane>(sums: &mut [Block<L>], parts: &[Block<L>], parents: &[u32], width: usize) {
        for (index, &parent) in parents.iter().enumerate() {
            let sums = &mut sums[parent as usize * width..][..width];
            for (sum, &part) in sums.iter_mut().zip(&parts[index * width..]) {
                *sum = sum.plus(part);
                lanewise();
            }
        }
    }
}

kernel! {
    /// Writes each run of `width` sums of `side`, followed by what it leaves of the same run of `whole`.
    pub(super) fn split<L: Lane>(both: &mut Vec<Block<L>>, side: &[Block<L>], whole: &[Block<L>], width: usize) {
        both.resize(2 * side.len(), Block::default());
        for start in (0..side.len()).step_by(width) {
            for at in start..start + width {
                both[start + at] = side[at];
                both[start + at + width] = whole[at].minus(side[at]);
                lanewise();
            }
        }
    }
}

kernel! {
    /// Sets the gain of each lane when every group of `whole` is split by `side` and by the lane's
    /// predicate. Returns the largest gain among `lanes`.
    pub(super) fn gains<L: Lane>(
        gains: &mut Block<L>,
        (side, whole): Split<L>,
        channels: usize,
        lanes: Mask,
    ) -> i64 {
        let zero = Block::default();
        // Read through a second name, a total is broadcast from memory and not picked out of its vector.
        let totals = black_box((side, whole));
        *gains = zero;
        if channels == 1 {
            for at in 0..side.len() {
                let [a, b, c, d] = quarters((side, whole), totals, at);
                *gains = gains.plus(a.larger(zero).plus(b.larger(zero)).plus(c.larger(zero).plus(d.larger(zero))));
                lanewise();
            }
        } else {
            for start in (0..side.len()).step_by(channels) {
                let mut best = [zero; 4];
                for at in start..start + channels {
                    let [a, b, c, d] = quarters((side, whole), totals, at);
                    best = [best[0].larger(a), best[1].larger(b), best[2].larger(c), best[3].larger(d)];
                    black_box(&mut best);
                }
                *gains = gains.plus(best[0].plus(best[1]).plus(best[2].plus(best[3])));
            }
        }
        gains.zip(bits(), |gain, bit| if bit & lanes == 0 { L::default() } else { gain }).largest().to_i64()
    }
}

/// One sum of the side and of the rest, each over the cells that pass and that fail the lane's predicate.
#[inline(always)]
fn quarters<L: Lane>((side, whole): Split<L>, totals: Split<L>, at: usize) -> [Block<L>; 4] {
    let side_failing = Block::splat(totals.0[at].0[TOTAL]).minus(side[at]);
    let whole_failing = Block::splat(totals.1[at].0[TOTAL]).minus(whole[at]);
    [side[at], side_failing, whole[at].minus(side[at]), whole_failing.minus(side_failing)]
}

/// One lane of [`quarters`].
#[inline]
pub(super) fn quarter<L: Lane>(
    (side, whole): Split<L>,
    at: usize,
    lane: usize,
    rest: bool,
    passes: bool,
) -> i64 {
    let sum = |lane: usize| {
        let side = side[at].0[lane].to_i64();
        if rest { whole[at].0[lane].to_i64() - side } else { side }
    };
    if passes { sum(lane) } else { sum(TOTAL) - sum(lane) }
}
