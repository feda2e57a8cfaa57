//! One run, on a table and a model that Python holds.

use std::path::PathBuf;
use std::sync::Arc;

use paretree::blackbox::Batch;
use paretree::explain::{self, Event};
use paretree::parts::use_every_thread;
use paretree::smallest::{Aim, By};
use paretree::spec::Config;
use paretree::table::{self, Column, Reading, Samples, Table, Texts};
use paretree::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::caller::{Caller, Ended, serve_to_end};
use crate::cluster::Dask;
use crate::columns::{self, Imported};
use crate::exception;
use crate::report::Report;

/// The host, the table and the labels.
type Inputs<'py> = (Bound<'py, PyAny>, Option<Bound<'py, PyAny>>, Option<Bound<'py, PyAny>>);
/// Checked options.
#[pyclass(frozen, module = "paretree._native")]
pub struct Job {
    config: Config,
    cluster: Option<Dask>,
    parts: Option<usize>,
}

/// The Python side of a run: see `_host.py`.
struct Host<'a> {
    object: Arc<Py<PyAny>>,
    caller: &'a Caller<'a>,
    job: &'a Job,
    has_model: bool,
    /// Whether some derived columns are functions.
    derives: bool,
}

#[pymethods]
impl Job {
    /// The options override those of a spec file.
    #[new]
    fn new(
        options: &Bound<PyDict>,
        spec: Option<PathBuf>,
        cluster: Option<Py<PyAny>>,
        parts: Option<usize>,
    ) -> PyResult<Self> {
        let mut config = Config::load(spec.as_deref(), &crate::options::spec(options)?).map_err(exception)?;
        crate::options::check_switches(options, &config.spec)?;
        let cluster = cluster.map(Dask);
        cluster.iter().try_for_each(|cluster| use_every_thread(&mut config, cluster)).map_err(exception)?;
        Ok(Self { config, cluster, parts })
    }

    /// All options, the spec file's too, as JSON.
    fn options(&self) -> String {
        serde_json::json!(self.config.spec).to_string()
    }

    fn explain(&self, inputs: Inputs) -> PyResult<Ended<Report>> {
        self.run(inputs, |job| Ok(Report(job.explain()?.report)))
    }

    fn smallest(&self, inputs: Inputs, by_depth: bool, allow_floor: bool) -> PyResult<Ended<Report>> {
        let aim = Aim { by: if by_depth { By::Depth } else { By::Size }, allow_floor };
        self.run(inputs, |job| Ok(Report(job.smallest(aim)?.report)))
    }

    /// Gives the findings as JSON and in words.
    fn inspect(&self, inputs: Inputs, supports: Option<usize>) -> PyResult<Ended<(String, String)>> {
        self.run(inputs, |job| {
            job.inspect(supports).map(|found| (serde_json::json!(found).to_string(), found.to_string()))
        })
    }
}

impl Job {
    fn run<T: Send>(
        &self,
        (host, table, labels): Inputs,
        task: impl FnOnce(explain::Job) -> Result<T> + Send,
    ) -> PyResult<Ended<T>> {
        let (py, config) = (host.py(), &self.config);
        let table = table.as_ref().map(Imported::new).transpose()?;
        let labels = labels.as_ref().map(columns::labels).transpose()?;
        let (has_model, derives) =
            (!host.getattr("model")?.is_none(), host.getattr("functions")?.is_truthy()?);
        let object = Arc::new(host.unbind());
        let work =
            |caller: &Caller| Host { object, caller, job: self, has_model, derives }.run(table, labels, task);
        serve_to_end(py, config.threads, work)
    }
}

impl Host<'_> {
    fn run<T>(
        &self,
        table: Option<Imported>,
        labels: Option<Texts>,
        task: impl FnOnce(explain::Job) -> Result<T>,
    ) -> Result<T> {
        let observer = |event: Event| self.show(event);
        let black_box = |batch: Batch| self.label(batch);
        let extension = |drawn: &Table| self.derive(drawn.clone());
        let mut inputs = table.map(|table| self.adopt(table.table(), labels.is_none())).transpose()?;
        let mut job =
            explain::Job::new(&self.job.config).observer(&observer).stop_flag(self.caller.stop_flag());
        if let Some(answers) = labels {
            let inputs = inputs.take().unwrap_or_default();
            job = job.samples(Samples { inputs, labels: self.job.config.measure.kind().answers(&answers)? });
        }
        if let Some(pool) = &inputs {
            job = job.pool(pool);
        }
        if let Some(cluster) = &self.job.cluster {
            job = job.cluster(cluster, self.job.parts);
        }
        if self.derives {
            job = job.extension(&extension);
        }
        if self.has_model {
            job = job.black_box(&black_box);
        }
        task(job)
    }

    fn adopt(&self, table: Table, is_pool: bool) -> Result<Table> {
        let reading = Reading { keep_written: is_pool, ..self.job.config.reading.clone() };
        let (table, summary) = table::adopt(table, &reading)?;
        self.show(Event::Read(&summary));
        Ok(table)
    }

    fn derive(&self, drawn: Table) -> Result<Vec<Column>> {
        let object = Arc::clone(&self.object);
        let derived = self.caller.ask(move |py| {
            Imported::new(object.call_method1(py, "derive", (columns::export(py, &drawn),))?.bind(py))
        })?;
        let reading = Reading { dialect: self.job.config.reading.dialect.clone(), ..Reading::default() };
        Ok(table::adopt(derived.table(), &reading)?.0.columns)
    }

    fn show(&self, event: Event) {
        let (method, texts) = match event {
            Event::Read(summary) => ("note", [vec![summary.to_string()], summary.notes.clone()].concat()),
            Event::Note(note) => ("note", vec![note.to_owned()]),
            Event::Warning(warning) => ("warn", vec![warning.to_owned()]),
            _ => return,
        };
        let object = Arc::clone(&self.object);
        // An exception has set the stop flag.
        _ = self.caller.ask(move |py| {
            texts.iter().try_for_each(|text| object.call_method1(py, method, (text,)).map(drop))
        });
    }

    fn label(&self, batch: Batch) -> Result<Vec<String>> {
        let (object, rows) = (Arc::clone(&self.object), batch.rows.to_vec());
        let drawn = (!batch.from_pool).then(|| batch.table.select(batch.rows));
        let call = move |py: Python| {
            let answers = match drawn {
                Some(table) => object.call_method1(py, "label_columns", (columns::export(py, &table),)),
                None => {
                    let rows = columns::bytes(py, rows.iter().map(|&row| (row as u64).to_ne_bytes()));
                    object.call_method1(py, "label_rows", (rows,))
                }
            };
            columns::labels(answers?.bind(py))
        };
        let is_alone = self.job.config.sampling.jobs.unwrap_or(1) == 1;
        let answers = if is_alone { self.caller.ask(call) } else { self.caller.run(call) }?;
        let label = |row| answers.get(row).map(str::to_owned);
        let labels: Option<_> = (0..answers.codes.len()).map(label).collect();
        labels.ok_or_else(|| Error::Input("the model gave no label for an input".into()))
    }
}
