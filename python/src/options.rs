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

/// A switch that is off looks like one that was not given, so it cannot override a spec file.
pub fn check_switches(options: &Bound<PyDict>, merged: &Spec) -> PyResult<()> {
    let merged = Table::try_from(merged).unwrap_or_default();
    let is_lost = |(key, given): &(String, Value)| {
        given.as_bool() == Some(false) && merged.get(key).and_then(Value::as_bool) == Some(true)
    };
    match table(options)?.into_iter().find(is_lost) {
        Some((key, _)) => Err(PyValueError::new_err(format!("the spec turns `{key}` on; turn it off there"))),
        None => Ok(()),
    }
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
