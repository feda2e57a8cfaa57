//! Certificates: proofs of a report's lower bounds that a third party can check.
//!
//! Each lower bound of a front is a *step*: no model of cost at most c has a loss below e. A step's
//! formula is satisfiable if such a model exists, and a DRAT proof shows that it is not. [`verify()`]
//! trusts nothing in the folder: it builds the formulas again, and derives every other claim from the
//! cells and the steps.

mod checker;
mod claims;
mod data;
mod drat;
mod file;
mod formula;
mod prove;
mod step;
mod verdict;
mod verify;

pub(crate) use prove::{certify, check};
pub use step::{Basis, Step, Steps};
pub use verdict::{Failure, Verification};
pub use verify::{Checks, verify};

/// The format of certificates. It covers the clauses too, since a proof fits only its own formula.
pub const FORMAT: u32 = 1;
/// The certificate's folder, beside the report.
pub const FOLDER: &str = "certificate";
