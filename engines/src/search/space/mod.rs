//! What the searches share: sets of cells, the questions that split them, and fast sums over both.

mod cell_set;
mod counter;
mod histogram;
mod kernel;
mod lanes;
mod pacer;
mod pairs;
mod popcount;
mod questions;
mod stats;

pub(crate) use cell_set::CellSet;
pub(crate) use counter::{Counter, Counting, Cursor, Layout};
pub(crate) use kernel::{kernel, one_block_at_a_time};
pub(crate) use lanes::{Block, LANES, Lane};
pub(crate) use pairs::Pairs;
pub(crate) use questions::Questions;
pub(crate) use stats::{Excess, Stats};
