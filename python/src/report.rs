//! A report, its views, and its models applied to a table.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::ValueEnum;
use paretree::export::{Format, export};
use paretree::predicate::{self, Predicate};
use paretree::render::{self, Style, Words};
use paretree::report::{self, Branches, Choice, ClassFront, Point};
use paretree::table::{self, Dialect, Samples, Table};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::columns::{self, Imported};
use crate::{exception, threads};

/// The position of a class's front, and of a point in it. After the classes come the front against
/// disparity, and then the hybrids.
type Place = (usize, usize);

/// A checked report.
#[pyclass(frozen, module = "paretree._native")]
pub struct Report(pub report::Report);

#[pymethods]
impl Report {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        report::Report::from_json(json).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.to_json(),)
    }

    #[staticmethod]
    fn read(path: PathBuf) -> PyResult<Self> {
        report::Report::read(&path).map(Self).map_err(exception)
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// A copy that holds this JSON as `run.python`.
    fn with_types(&self, json: &str) -> PyResult<Self> {
        let mut report = self.0.clone();
        let types = serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))?;
        report.run.python = Some(types);
        Ok(Self(report))
    }

    fn write_folder(&self, py: Python, folder: PathBuf, png: bool) -> PyResult<()> {
        detached(py, || report::write_folder(&self.0, &folder, png))
    }

    fn summary(&self, all_models: bool) -> String {
        render::summary(&self.0, Style::Plain, all_models)
    }

    fn page(&self) -> PyResult<String> {
        render::page(&self.0).map_err(exception)
    }

    fn plot(&self) -> PyResult<String> {
        render::plot(&self.0).map_err(exception)
    }

    fn text(&self, place: Place) -> PyResult<String> {
        let (front, point) = self.point(place)?;
        Ok(render::point_text(&self.0, front, point, Style::Plain))
    }

    fn export(&self, place: Place, format: &str) -> PyResult<Vec<u8>> {
        let (front, point) = self.point(place)?;
        let format = Format::from_str(format, true).map_err(|_| {
            let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
            let known: Vec<_> = known.map(|format| format.get_name().to_owned()).collect();
            PyValueError::new_err(format!("there is no format {format:?}; choose from {}", known.join(", ")))
        })?;
        export(&self.0, front, point, format).map_err(exception)
    }

    /// The cost of the point that is meant: by cost, by correctness, or else the recommended one.
    fn choose(&self, front: usize, cost: Option<u64>, correctness: Option<f64>) -> PyResult<u64> {
        let choice = cost.map(Choice::Cost).or(correctness.map(Choice::Correctness));
        let point = self.point((front, 0))?.0.choose(choice.unwrap_or(Choice::Recommended));
        Ok(point.map_err(exception)?.cost)
    }

    /// The columns that one model reads, or that any does.
    fn inputs(&self, place: Option<Place>) -> PyResult<BTreeSet<String>> {
        let tested = self.tested(place)?;
        Ok(tested.iter().flat_map(Predicate::inputs).map(|input| input.0.to_owned()).collect())
    }

    /// The leaf that decides each row, as the bytes of 32-bit positions.
    fn leaves<'py>(&self, place: Place, table: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        let model = &self.point(place)?.1.model;
        let leaves = self.on_table(Some(place), table, |table| {
            Ok(Branches::new(&self.0.predicates, [model], &table)?.apply(model).deciding_leaves())
        })?;
        Ok(columns::bytes(table.py(), leaves.into_iter().map(u32::to_ne_bytes)))
    }

    /// The number that a regression or survival tree gives each row, as the bytes of floats.
    fn numbers<'py>(&self, place: Place, table: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        let point = self.point(place)?.1;
        let numbers = self.on_table(Some(place), table, |table| {
            point.numbers(&Branches::new(&self.0.predicates, [&point.model], &table)?, &table)
        })?;
        Ok(columns::bytes(table.py(), numbers.into_iter().map(f64::to_ne_bytes)))
    }

    /// The path or rule behind each row's answer.
    fn why(&self, place: Place, table: &Bound<PyAny>) -> PyResult<Vec<String>> {
        let model = &self.point(place)?.1.model;
        self.on_table(Some(place), table, |table| {
            let branches = Branches::new(&self.0.predicates, [model], &table)?;
            Ok((0..table.rows).map(|row| Words(&self.0).why(model, |id| branches.branch(id, row))).collect())
        })
    }

    /// The scores of all points on labelled rows, as JSON.
    fn evaluate(&self, table: &Bound<PyAny>, labels: &Bound<PyAny>, delta: f64) -> PyResult<String> {
        let answers = columns::labels(labels)?;
        self.on_table(None, table, |inputs| {
            Ok(self
                .0
                .evaluate(&Samples { inputs, labels: self.0.measure.answers(&answers)? }, delta)?
                .to_json())
        })
    }
}

impl Report {
    fn point(&self, (front, point): Place) -> PyResult<(&ClassFront, &Point)> {
        let first = &self.0.first;
        let found = match front.checked_sub(self.0.fronts().count()) {
            None => self.0.fronts().nth(front).and_then(|front| Some((front, front.points.get(point)?))),
            Some(0) => {
                self.0.fairness.as_ref().and_then(|fairness| Some((first, fairness.points.get(point)?)))
            }
            Some(_) => first.points.get(point).and_then(|point| Some((first, point.hybrid.as_deref()?))),
        };
        found.ok_or_else(|| PyIndexError::new_err("the report has no such point"))
    }

    fn tested(&self, place: Option<Place>) -> PyResult<Vec<Predicate>> {
        Ok(match place {
            Some(place) => self.0.needs(self.point(place)?.1),
            None => self.0.needs_to_score(),
        })
    }

    /// Works on a table whose columns have the types that the predicates need.
    fn on_table<T: Send>(
        &self,
        place: Option<Place>,
        table: &Bound<PyAny>,
        work: impl FnOnce(Table) -> paretree::Result<T> + Send,
    ) -> PyResult<T> {
        let reading = predicate::reading(&self.tested(place)?, Dialect::default());
        let imported = Imported::new(table)?;
        detached(table.py(), || work(table::adopt(imported.table(), &reading)?.0))
    }
}

fn detached<T: Send>(py: Python, work: impl FnOnce() -> paretree::Result<T> + Send) -> PyResult<T> {
    let pool = threads(None)?;
    py.detach(|| pool.install(work)).map_err(exception)
}
