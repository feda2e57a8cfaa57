//! What the searches share: sets of cells, the questions that split them, and fast sums over both.

/// Compiles a function for each vector unit, and picks among them at run time. What it calls must be
/// `#[inline(always)]` to benefit.
macro_rules! kernel {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512bitalg+avx512vpopcntdq+bmi1+bmi2+popcnt",
            "x86_64+avx2+bmi1+bmi2+popcnt",
        ))]
        $function
    };
}
pub(crate) use kernel;

mod cell_set;
mod counter;
mod histogram;
mod lanes;
mod pairs;
mod popcount;
mod questions;
mod stats;

pub(crate) use cell_set::CellSet;
pub(crate) use counter::{Counter, Counting, Cursor, Layout};
pub(crate) use lanes::{Block, LANES, Lane};
pub(crate) use pairs::Pairs;
pub(crate) use questions::Questions;
pub(crate) use stats::{Excess, Stats};
