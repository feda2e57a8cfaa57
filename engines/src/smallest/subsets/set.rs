//! Sets of cells that live in registers.

use std::array;
use std::ops::{BitAnd, BitOr, Sub};

/// A set of at most `64 * W` cells.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Set<const W: usize>(pub [u64; W]);

impl<const W: usize> Set<W> {
    pub const NONE: Self = Self([0; W]);

    #[inline(always)]
    pub fn of(cells: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::NONE;
        cells.into_iter().for_each(|cell| set.0[cell / 64] |= 1 << (cell % 64));
        set
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn is_within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    #[inline(always)]
    pub fn contains(&self, cell: usize) -> bool {
        self.0[cell / 64 % W] >> (cell % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        let index = self.0.iter().position(|&word| word != 0)?;
        Some(index * 64 + self.0[index].trailing_zeros() as usize)
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $combine:expr) => {
        impl<const W: usize> $name for Set<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|index| $combine(self.0[index], other.0[index])))
            }
        }
    };
}
operator!(BitAnd, bitand, u64::bitand);
operator!(BitOr, bitor, u64::bitor);
operator!(Sub, sub, |own: u64, other: u64| own & !other);
