//! Certificates: proofs of a report's lower bounds that a third party can check.
//!
//! Each lower bound of a front is a *step*: no model of cost at most c has a loss below e. A step's
//! formula is satisfiable if such a model exists, and a DRAT proof shows that it is not. [`verify()`]
//! trusts nothing in the folder: it builds the formulas again, and derives every other claim from the
//! cells and the steps.
//!
//! ```
//! use paretree::certificate::{Checks, verify};
//! use paretree::explain::Job;
//! use paretree::spec::{Config, Spec};
//!
//! let folder = tempfile::tempdir()?;
//! let (data, out) = (folder.path().join("ages.csv"), folder.path().join("out"));
//! std::fs::write(&data, "age,adult\n9,no\n17,no\n18,yes\n40,yes\n")?;
//! let spec = Spec::parse(&format!("certify = true \n out = {out:?}"))?;
//! Job::new(&Config::load(Some(&data), &spec)?).explain()?;
//!
//! let checks = Checks { data: Some(data), ..Checks::default() };
//! assert!(verify(&out, &checks).is_ok_and(|verification| verification.is_whole()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
mod views;

pub(crate) use prove::{certify, check};
pub use step::{Basis, Step, Steps};
pub use verdict::{Failure, Verification};
pub use verify::{Checks, verify};

/// The format of certificates. It covers the clauses too, since a proof fits only its own formula.
pub const FORMAT: u32 = 1;
/// The certificate's folder, beside the report.
const FOLDER: &str = "certificate";
