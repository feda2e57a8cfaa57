//! The engines of paretree, and the explorer that drives them.
//!
//! [`explore()`] turns a problem into a front. Engines work on one shared [`Board`]: they put models
//! on it and prove lower bounds, until the two meet or the budget ends.

mod anytime;
mod board;
mod ensemble;
mod explore;
pub mod maxsat;
pub mod measures;
pub mod search;
pub mod smallest;

pub use board::Board;
pub use explore::{Engine, Options, Unsupported, explore, explore_part, merge};
