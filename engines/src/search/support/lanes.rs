//! The sieve's vector kernels. Fifteen lanes sum margins over the cells that pass fifteen two-way
//! predicates, and the last lane sums over all cells.

use crate::search::space::kernel;

const WIDTH: usize = 16;

/// The lane that holds for every cell. The lanes before it are for predicates.
pub(super) const TOTAL: usize = WIDTH - 1;

/// A bit for each lane.
pub(super) type Mask = u16;

/// One sum in each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub [i32; WIDTH]);

impl Lanes {
    #[inline(always)]
    fn with(self, other: Self, combine: impl Fn(i32, i32) -> i32) -> Self {
        let mut lanes = self;
        for lane in 0..WIDTH {
            lanes.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        lanes
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.with(other, i32::wrapping_add)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.with(other, i32::wrapping_sub)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.with(other, i32::max)
    }

    /// The sums over the cells that fail each lane's predicate.
    #[inline(always)]
    fn failing(self) -> Self {
        Self([self.0[TOTAL]; WIDTH]).minus(self)
    }

    /// `value` in the lanes of the mask, and 0 elsewhere.
    #[inline(always)]
    fn masked(value: i32, mask: Mask) -> Self {
        const BITS: Lanes =
            Lanes([1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768]);
        BITS.with(Self([mask.into(); WIDTH]), |bit, mask| if bit & mask == 0 { 0 } else { value })
    }

    /// The lanes of at least `least`.
    #[inline(always)]
    fn reaching(self, least: i32) -> Mask {
        (0..WIDTH).fold(0, |mask, lane| mask | Mask::from(self.0[lane] >= least) << lane)
    }
}

/// What the kernels know of each cell.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub channels: usize,
    pub margins: &'a [i32],
    pub masks: &'a [Mask],
    pub groups: &'a [u32],
}

kernel! {
    /// Adds cells to the sums of their groups.
    pub(super) fn add_cells(sums: &mut [Lanes], source: Source, cells: &[u32]) {
        let Source { channels, margins, masks, groups } = source;
        if channels == 1 {
            let (margins, masks) = (&margins[..groups.len()], &masks[..groups.len()]);
            for &cell in cells {
                let sum = &mut sums[groups[cell as usize] as usize];
                *sum = sum.plus(Lanes::masked(margins[cell as usize], masks[cell as usize]));
            }
            return;
        }
        for &cell in cells {
            let cell = cell as usize;
            let sums = &mut sums[groups[cell] as usize * channels..][..channels];
            for (sum, &margin) in sums.iter_mut().zip(&margins[cell * channels..]) {
                *sum = sum.plus(Lanes::masked(margin, masks[cell]));
            }
        }
    }
}

kernel! {
    /// Adds each run of `width` sums in `parts` to the run of its parent.
    pub(super) fn add_parts(sums: &mut [Lanes], parts: &[Lanes], parents: &[u32], width: usize) {
        for (index, &parent) in parents.iter().enumerate() {
            let sums = &mut sums[parent as usize * width..][..width];
            for (sum, &part) in sums.iter_mut().zip(&parts[index * width..]) {
                *sum = sum.plus(part);
            }
        }
    }
}

kernel! {
    /// Writes each run of `width` sums of `side`, followed by what it leaves of the same run of `whole`.
    pub(super) fn split(both: &mut Vec<Lanes>, side: &[Lanes], whole: &[Lanes], width: usize) {
        both.resize(2 * side.len(), Lanes::default());
        for start in (0..side.len()).step_by(width) {
            for at in start..start + width {
                both[start + at] = side[at];
                both[start + at + width] = whole[at].minus(side[at]);
            }
        }
    }
}

kernel! {
    /// The gain of each lane when every group of `whole` is split by `side` and by the lane's predicate,
    /// and the lanes in which it is at least `least`.
    pub(super) fn gains(side: &[Lanes], whole: &[Lanes], channels: usize, least: i32) -> (Lanes, Mask) {
        let zero = Lanes::default();
        let mut gain = zero;
        if channels == 1 {
            for (&side, &whole) in side.iter().zip(whole) {
                let rest = whole.minus(side);
                let of_side = side.max(zero).plus(side.failing().max(zero));
                gain = gain.plus(of_side.plus(rest.max(zero).plus(rest.failing().max(zero))));
            }
        } else {
            for (sides, wholes) in side.chunks_exact(channels).zip(whole.chunks_exact(channels)) {
                let [mut a, mut b, mut c, mut d] = [zero; 4];
                for (&side, &whole) in sides.iter().zip(wholes) {
                    let rest = whole.minus(side);
                    (a, b, c, d) = (a.max(side), b.max(side.failing()), c.max(rest), d.max(rest.failing()));
                }
                gain = gain.plus(a.plus(b).plus(c.plus(d)));
            }
        }
        (gain, gain.reaching(least))
    }
}
