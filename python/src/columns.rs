//! Columns on their way between Python and a table.

use paretree::table::{Column, Interner, Numbers, Table, Texts, Values};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

/// A column for Python: its name, and the bytes of its floats, or else of its codes with their texts.
pub type Exported<'py> = (String, Bound<'py, PyBytes>, Option<Vec<String>>);

/// A table as Python gave it.
pub struct Imported {
    columns: Vec<(String, Raw)>,
    rows: usize,
}

enum Raw {
    Singles(Vec<f32>),
    Settled(Values),
}

impl Imported {
    /// From the number of rows and an iterable of (name, kind, array, texts), one column at a time.
    pub fn new(table: &Bound<PyAny>) -> PyResult<Self> {
        let (rows, columns): (usize, Bound<PyAny>) = table.extract()?;
        let import = |column: PyResult<Bound<PyAny>>| {
            let (name, kind, array, names): (String, String, Bound<PyAny>, Vec<String>) =
                column?.extract()?;
            let raw = match kind.as_str() {
                "single" => Raw::Singles(items(&array)?),
                "number" => Raw::Settled(Values::Numbers(Numbers::compact(items(&array)?))),
                "date" => Raw::Settled(Values::Dates(items::<f64>(&array)?.into())),
                "boolean" => Raw::Settled(Values::Booleans(texts(&array, names)?)),
                _ => Raw::Settled(Values::Categories(texts(&array, names)?)),
            };
            Ok((name, raw))
        };
        Ok(Self { columns: columns.try_iter()?.map(import).collect::<PyResult<_>>()?, rows })
    }

    /// Does the work that needs no interpreter.
    pub fn table(self) -> Table {
        let column = |(name, raw)| match raw {
            Raw::Singles(singles) => Column::new(name, Values::Numbers(Numbers::from_singles(&singles))),
            Raw::Settled(values) => Column::new(name, values),
        };
        Table { columns: self.columns.into_iter().map(column).collect(), rows: self.rows }
    }
}

/// From a label for each row, as an array of codes and their texts.
pub fn labels(labels: &Bound<PyAny>) -> PyResult<Texts> {
    let (codes, names): (Bound<PyAny>, _) = labels.extract()?;
    texts(&codes, names)
}

fn texts(codes: &Bound<PyAny>, names: Vec<String>) -> PyResult<Texts> {
    let codes: Vec<u32> = items(codes)?;
    if codes.iter().any(|&code| code != Texts::MISSING && code as usize >= names.len()) {
        return Err(PyValueError::new_err("a code has no text"));
    }
    Ok(Texts { names, codes })
}

fn items<T: pyo3::buffer::Element>(array: &Bound<PyAny>) -> PyResult<Vec<T>> {
    if array.len()? == 0 { Ok(Vec::new()) } else { PyBuffer::get(array)?.to_vec(array.py()) }
}

/// The columns of a table. All but plain numbers go as their fields.
pub fn export<'py>(py: Python<'py>, table: &Table) -> Vec<Exported<'py>> {
    let export = |column: &Column| match (&column.values, &column.written) {
        (Values::Numbers(numbers), None) => {
            (column.name.clone(), bytes(py, numbers.iter().map(f64::to_ne_bytes)), None)
        }
        _ => {
            let mut fields = Interner::default();
            (0..table.rows).for_each(|row| fields.push(&column.field(row)));
            let Texts { names, codes } = fields.finish();
            (column.name.clone(), bytes(py, codes.into_iter().map(u32::to_ne_bytes)), Some(names))
        }
    };
    table.columns.iter().map(export).collect()
}

/// The memory of an array.
pub fn bytes<const N: usize>(py: Python<'_>, items: impl Iterator<Item = [u8; N]>) -> Bound<'_, PyBytes> {
    PyBytes::new(py, items.collect::<Vec<_>>().as_flattened())
}
