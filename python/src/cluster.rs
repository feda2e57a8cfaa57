//! A Dask cluster as the library's [`Cluster`], and what its workers run. See `_cluster.py`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use paretree::model::{Budget, Part};
use paretree::parts::{self, Cluster};
use paretree::{Error, Result};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::{exception, threads};

/// Holds a `Cluster` of `_cluster.py`.
pub struct Dask(pub Py<PyAny>);

/// A search whose parts are under way.
#[pyclass(frozen, module = "paretree._native")]
pub struct Search(Arc<parts::Search>);

/// A worker's copy of a problem.
#[pyclass(frozen, module = "paretree._native")]
pub struct Task(parts::Task);

/// Ends a worker's part or call from another thread.
#[pyclass(frozen, module = "paretree._native")]
pub struct Stop(Arc<AtomicBool>);

impl Dask {
    /// Connects to a scheduler.
    pub fn connect(address: &str) -> Result<Self> {
        attached(|py| Ok(Self(py.import("paretree._cluster")?.call_method1("connect", (address,))?.unbind())))
    }
}

impl Cluster for Dask {
    fn threads(&self) -> Result<usize> {
        attached(|py| self.0.call_method0(py, "threads")?.extract(py))
    }

    fn search(&self, search: Arc<parts::Search>) -> Result<()> {
        attached(|py| self.0.call_method1(py, "search", (Search(search),)).map(drop))
    }

    fn call(&self, call: String, budget: &Budget) -> Result<Vec<String>> {
        let budget = budget.clone();
        let answer: Option<(Vec<String>, Option<String>)> = attached(|py| {
            let is_over =
                pyo3::types::PyCFunction::new_closure(py, None, None, move |_, _| budget.is_spent())?;
            self.0.call_method1(py, "call", (call, is_over))?.extract(py)
        })?;
        match answer {
            Some((_, Some(failure))) => Err(Error::BlackBox(failure)),
            Some((labels, None)) => Ok(labels),
            None => Err(Error::Interrupted("interrupted".into())),
        }
    }
}

fn attached<T>(code: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
    Python::attach(|py| {
        code(py).map_err(|error| match error.is_instance_of::<PyValueError>(py) {
            true => Error::Input(error.value(py).to_string()),
            false => Error::System(format!("the cluster failed: {error}")),
        })
    })
}

#[pymethods]
impl Search {
    #[getter]
    fn task(&self) -> &[u8] {
        self.0.task.as_bytes()
    }

    #[getter]
    fn count(&self) -> usize {
        self.0.count
    }

    fn known(&self) -> String {
        self.0.known()
    }

    fn add(&self, part: &str) -> PyResult<()> {
        self.0.add(part).map_err(exception)
    }

    fn is_over(&self) -> bool {
        self.0.is_over()
    }
}

#[pymethods]
impl Task {
    #[new]
    fn new(py: Python, json: &[u8]) -> PyResult<Self> {
        py.detach(|| parts::Task::from_json(&String::from_utf8_lossy(json))).map(Self).map_err(exception)
    }

    /// Solves a part on one thread, as that is what Dask gives a task.
    fn solve(&self, py: Python, part: &str, known: &str, memory: usize, stop: &Stop) -> PyResult<String> {
        let (part, pool): (Part, _) = (part.parse().map_err(PyRuntimeError::new_err)?, threads(Some(1))?);
        py.detach(|| pool.install(|| self.0.solve(part, known, memory, &stop.budget()))).map_err(exception)
    }
}

#[pymethods]
impl Stop {
    #[new]
    fn new() -> Self {
        Self(Arc::default())
    }

    fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Stop {
    fn budget(&self) -> Budget {
        Budget::unlimited().until(Arc::clone(&self.0))
    }
}

/// Runs the black box's command for one call. Gives its labels, or how it failed.
#[pyfunction]
pub fn answer(py: Python, call: &str, stop: &Stop) -> PyResult<(Vec<String>, Option<String>)> {
    match py.detach(|| parts::answer(call, &stop.budget())) {
        Ok(labels) => Ok((labels, None)),
        Err(Error::BlackBox(failure) | Error::Interrupted(failure)) => Ok((Vec::new(), Some(failure))),
        Err(error) => Err(exception(error)),
    }
}
