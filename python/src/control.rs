//! `paretree.control`: see `_control.py`.

use std::path::PathBuf;
use std::sync::Arc;

use paretree::control::{Batch, Config, Job, Simulator, Spec, Status, record_answers};
use paretree::model::Budget;
use paretree::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::caller::{Caller, Ended, serve_to_end};
use crate::exception;
use crate::report::Report;

/// Checked options.
#[pyclass(frozen, module = "paretree._native")]
pub struct Control(Config);

/// A function from lists of states and of the positions of actions to a list of answers.
struct Function<'a> {
    object: Arc<Py<PyAny>>,
    caller: &'a Caller<'a>,
}

#[pymethods]
impl Control {
    /// The options override those of a spec file.
    #[new]
    fn new(options: &Bound<PyDict>, spec: Option<PathBuf>) -> PyResult<Self> {
        let flags = Spec::from_table(crate::options::table(options)?);
        flags.and_then(|flags| Config::load(spec.as_deref(), &flags)).map(Self).map_err(exception)
    }

    /// All options, the spec file's too, as JSON.
    fn options(&self) -> String {
        serde_json::json!(self.0.spec()).to_string()
    }

    fn run(&self, py: Python, answer: Option<Py<PyAny>>) -> PyResult<Ended<Report>> {
        let work = |caller: &Caller| {
            let job = Job::new(&self.0).stop_flag(caller.stop_flag());
            match answer {
                Some(object) => job.simulator(&Function { object: Arc::new(object), caller }).control(),
                None => job.control(),
            }
        };
        serve_to_end(py, self.0.spec().threads, work)
            .map(|(outcome, raised)| (Report(outcome.report), raised))
    }
}

impl Simulator for Function<'_> {
    fn step(&self, state: &mut [f64], action: usize) -> Result<Status> {
        <dyn Simulator>::step_by_batch(self, state, action)
    }

    fn is_slow(&self) -> bool {
        true
    }

    fn step_batch(&self, batch: &mut Batch, budget: &Budget) -> Result<()> {
        budget.check().map_err(|_| Error::Interrupted("interrupted".into()))?;
        let states: Vec<_> = batch.requests().map(|(state, _)| state.to_vec()).collect();
        let (object, actions) = (Arc::clone(&self.object), batch.actions.clone());
        let answers: Option<Vec<_>> =
            self.caller.ask(move |py| Ok(object.call1(py, (states, actions))?.extract(py).ok()))?;
        let answers =
            answers.ok_or_else(|| "must return a pair: the next state, as numbers, and a status".to_owned());
        let recorded = answers.and_then(|answers| record_answers(batch, &answers));
        recorded.map_err(|cause| Error::BlackBox(format!("the simulator {cause}")))
    }
}
