//! Keyword arguments as the fields of a policy file.

use std::path::PathBuf;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyMapping, PyString};
use toml::{Table, Value};

/// Deeper than any setting, so that only a list that holds itself is cut short.
const MAX_DEPTH: usize = 8;

pub fn fields(keywords: &Bound<'_, PyDict>) -> PyResult<Table> {
    let field = |(name, given): (Bound<PyAny>, Bound<PyAny>)| {
        let name = name.to_string();
        value(&name, &given, 0).map(|value| (name, value))
    };
    keywords.iter().map(field).collect()
}

/// A part of the keyword argument called `name`.
fn value(name: &str, given: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    let message = |cause: &str| format!("bad setting `{name}`: {cause}");
    let bad = |cause| PyValueError::new_err(message(cause));
    Ok(if depth > MAX_DEPTH {
        return Err(bad("it is nested too deeply"));
    } else if given.is_none() {
        return Err(bad("it holds `None`"));
    } else if given.is_instance_of::<PyBool>() {
        Value::Boolean(given.extract()?)
    } else if given.is_instance_of::<PyInt>() {
        Value::Integer(given.extract().map_err(|_| bad("the number is out of range"))?)
    } else if given.is_instance_of::<PyFloat>() {
        Value::Float(given.extract()?)
    } else if given.is_instance_of::<PyString>() {
        Value::String(given.extract()?)
    } else if let Ok(path) = given.extract::<PathBuf>() {
        Value::String(path.to_str().ok_or_else(|| bad("the path is not UTF-8"))?.to_owned())
    } else if let Ok(mapping) = given.cast::<PyMapping>() {
        let entry = |item: Bound<PyAny>| {
            let (key, inner): (Bound<PyAny>, Bound<PyAny>) = item.extract()?;
            let key = key.extract().unwrap_or_else(|_| key.to_string());
            Ok((key, value(name, &inner, depth + 1)?))
        };
        Value::Table(mapping.items()?.iter().map(entry).collect::<PyResult<_>>()?)
    } else if let Ok(items) = given.try_iter() {
        Value::Array(items.map(|item| value(name, &item?, depth + 1)).collect::<PyResult<_>>()?)
    } else {
        let cause = format!("it cannot be of type `{}`", given.get_type().name()?);
        return Err(PyTypeError::new_err(message(&cause)));
    })
}
