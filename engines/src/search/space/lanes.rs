//! Fixed blocks of numbers, which the compiler turns into vector instructions.

use std::fmt::Debug;

/// Numbers in a block: one 512-bit register of the narrowest lane.
pub(crate) const LANES: usize = 32;

/// A number in a block. Integers wrap, so only a finished sum has to fit.
pub(crate) trait Lane: Copy + Debug + Default + PartialOrd + Send + Sync + 'static {
    /// So low that it outweighs any sum, yet two of them add without wrapping.
    const VERY_LOW: Self;

    fn from_i64(value: i64) -> Self;
    fn to_i64(self) -> i64;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn magnitude(self) -> Self;

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

macro_rules! integer_lanes {
    ($($integer:ty),*) => {$(
        impl Lane for $integer {
            const VERY_LOW: Self = Self::MIN / 2;

            #[inline(always)]
            fn from_i64(value: i64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn to_i64(self) -> i64 {
                self as i64
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
            #[inline(always)]
            fn magnitude(self) -> Self {
                self.wrapping_abs()
            }
        }
    )*};
}
integer_lanes!(i16, i32, i64);

impl Lane for f64 {
    const VERY_LOW: Self = -1e300;

    #[inline(always)]
    fn from_i64(value: i64) -> Self {
        value as Self
    }
    #[inline(always)]
    fn to_i64(self) -> i64 {
        self as i64
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self - other
    }
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }
    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }
}

/// One number for each of [`LANES`] questions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub(crate) struct Block<L>(pub(crate) [L; LANES]);

impl<L: Copy + Default> Block<L> {
    #[inline(always)]
    pub(crate) fn splat(value: L) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub(crate) fn from_fn(lane: impl Fn(usize) -> L) -> Self {
        let mut block = Self::splat(L::default());
        for (index, value) in block.0.iter_mut().enumerate() {
            *value = lane(index);
        }
        block
    }

    #[inline(always)]
    pub(crate) fn map<T: Copy + Default>(self, f: impl Fn(L) -> T) -> Block<T> {
        Block::from_fn(
            #[inline(always)]
            |lane| f(self.0[lane]),
        )
    }

    #[inline(always)]
    pub(crate) fn zip<O: Copy, T: Copy + Default>(self, other: Block<O>, f: impl Fn(L, O) -> T) -> Block<T> {
        Block::from_fn(
            #[inline(always)]
            |lane| f(self.0[lane], other.0[lane]),
        )
    }
}

impl<L: Lane> Block<L> {
    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Self {
        self.zip(other, L::plus)
    }

    #[inline(always)]
    pub(crate) fn minus(self, other: Self) -> Self {
        self.zip(other, L::minus)
    }

    #[inline(always)]
    pub(crate) fn times(self, other: Self) -> Self {
        self.zip(other, L::times)
    }

    #[inline(always)]
    pub(crate) fn larger(self, other: Self) -> Self {
        self.zip(other, L::larger)
    }

    /// The first lane that holds `value`, or [`LANES`].
    #[inline(always)]
    pub(crate) fn first_lane_with(self, value: L) -> usize {
        let lanes = Block::from_fn(|lane| if self.0[lane] == value { lane as i16 } else { LANES as i16 });
        lanes.0.into_iter().fold(LANES as i16, i16::min) as usize
    }

    /// The largest lane.
    #[inline(always)]
    pub(crate) fn largest(self) -> L {
        self.0.into_iter().fold(self.0[0], L::larger)
    }
}
