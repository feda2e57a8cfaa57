//! Weighted MaxSAT encodings of trees, diagrams, lists and sets, and of ensembles of them.
//!
//! An [`Encoding`] writes hard clauses whose solutions are the models that a problem allows, up to
//! symmetry and useless tests. An [`Objective`] turns the loss into weighted [`Demand`]s, each of which
//! gets one soft literal. The clauses collect in a [`Formula`], which feeds a solver or a file.

mod counter;
mod encoding;
mod ensemble;
mod formula;
mod graph;
mod objective;
mod rules;
mod shape;
mod slot;
mod wcnf;

pub use counter::Counter;
pub use encoding::Encoding;
pub use formula::{Formula, Halt, TooLarge};
pub use objective::{Demand, Objective};
pub use wcnf::{WcnfError, write_wcnf};
