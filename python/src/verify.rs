//! Checks a report against its certificate.

use std::path::PathBuf;

use paretree::certificate::{self, Checks, Failure};
use paretree::model::Budget;
use pyo3::prelude::*;

use crate::caller::serve;
use crate::exception;

/// Gives the verification as JSON, or none if the report is rejected, and the same in words.
#[pyfunction]
pub fn verify(
    py: Python,
    folder: PathBuf,
    data: Option<PathBuf>,
    pool: Option<PathBuf>,
) -> PyResult<(Option<String>, String)> {
    let (verdict, raised) = serve(py, None, |caller| {
        let budget = Budget::unlimited().until(caller.stop_flag());
        match certificate::verify(&folder, &Checks { data, pool, budget }) {
            Ok(verification) => {
                Ok((Some(serde_json::json!(verification).to_string()), verification.to_string()))
            }
            Err(Failure::Rejected(reason)) => Ok((None, reason)),
            Err(Failure::Error(error)) => Err(error),
        }
    })?;
    raised.map_or(verdict.map_err(exception), Err)
}
