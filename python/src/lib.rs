//! `paretree._native`: the calls of the library that the Python package wraps.
//!
//! Columns cross as whole buffers, options as one dictionary with the spec's keys, and results as JSON.

mod caller;
mod cluster;
mod columns;
mod control;
mod job;
mod options;
mod report;
mod verify;

use paretree::Error;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Runs the command line, and gives its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| paretree::cli::run_with(arguments, |address| Ok(Box::new(cluster::Dask::connect(address)?))))
}

/// Labels with equal keys are one label to the library.
#[pyfunction]
fn label_key(label: &str) -> String {
    paretree::table::label_key(label)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(label_key, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::answer, module)?)?;
    module.add_function(wrap_pyfunction!(verify::verify, module)?)?;
    module.add_class::<cluster::Search>()?;
    module.add_class::<cluster::Stop>()?;
    module.add_class::<cluster::Task>()?;
    module.add_class::<job::Job>()?;
    module.add_class::<control::Control>()?;
    module.add_class::<report::Report>()
}

fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(_) => PyValueError::new_err(message),
        Error::Write { .. } => PyOSError::new_err(message),
        Error::Interrupted(_) => PyKeyboardInterrupt::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

/// Threads for one call. Those of rayon's global pool would be missing in a forked process.
fn threads(count: Option<usize>) -> PyResult<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0));
    builder.build().map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))
}
