//! Python's options as a spec.

use paretree::spec::Spec;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList};
use toml::{Table, Value};

use crate::exception;

/// From dictionaries, lists, texts, numbers and booleans.
pub fn spec(options: &Bound<PyDict>) -> PyResult<Spec> {
    Spec::from_table(table(options)?).map_err(exception)
}

pub fn table(options: &Bound<PyDict>) -> PyResult<Table> {
    options.iter().map(|(key, item)| Ok((key.extract()?, value(&item)?))).collect()
}

fn value(item: &Bound<PyAny>) -> PyResult<Value> {
    Ok(if let Ok(options) = item.cast::<PyDict>() {
        Value::Table(table(options)?)
    } else if let Ok(items) = item.cast::<PyList>() {
        Value::Array(items.iter().map(|item| value(&item)).collect::<PyResult<_>>()?)
    } else if item.is_instance_of::<PyBool>() {
        Value::Boolean(item.extract()?)
    } else if item.is_instance_of::<PyInt>() {
        let too_large = |_| PyValueError::new_err(format!("{item} is too large for an option"));
        Value::Integer(item.extract().map_err(too_large)?)
    } else if item.is_instance_of::<PyFloat>() {
        Value::Float(item.extract()?)
    } else {
        Value::String(item.extract()?)
    })
}
