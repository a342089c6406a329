//! A stream's events as dicts.

use std::sync::Arc;

use jsift::Event;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::{calls, values};

#[derive(Default)]
pub struct EventWriter {
    /// The first `text` event of the latest string. A copy of it is quicker than a new dict.
    first_text: Option<(Arc<str>, Py<PyDict>)>,
}

impl EventWriter {
    /// `reply` is the stream's text.
    pub fn dict<'py>(
        &mut self,
        py: Python<'py>,
        event: &Event,
        reply: &str,
    ) -> PyResult<Bound<'py, PyDict>> {
        let Event::Text { path, text } = event else { return new_dict(py, event, reply) };
        let first = match &mut self.first_text {
            Some((kept, first)) if Arc::ptr_eq(kept, path) => first,
            other => &other.insert((Arc::clone(path), new_dict(py, event, reply)?.unbind())).1,
        };
        let dict = first.bind(py).copy()?;
        dict.set_item(intern!(py, "text"), text.as_str())?;
        Ok(dict)
    }
}

fn new_dict<'py>(py: Python<'py>, event: &Event, reply: &str) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    dict.set_item(intern!(py, "event"), event.name())?;
    dict.set_item(intern!(py, "provisional"), !matches!(event, Event::Lost(_)))?;
    match event {
        Event::Lost(reason) => dict.set_item("reason", reason.code())?,
        Event::Value { path, json } => {
            dict.set_item(intern!(py, "path"), &**path)?;
            dict.set_item(intern!(py, "value"), values::from_json(py, json)?.ok())?;
        }
        Event::Text { path, text } => {
            dict.set_item(intern!(py, "path"), &**path)?;
            dict.set_item(intern!(py, "text"), text.as_str())?;
        }
        Event::Element { index, span } => {
            dict.set_item(intern!(py, "index"), index)?;
            match values::from_json(py, &reply[span.clone()])? {
                Ok(value) => dict.set_item(intern!(py, "value"), value)?,
                Err(rejection) => {
                    dict.set_item("event", "rejected_element")?;
                    dict.set_item("reason", rejection.reason().code())?;
                }
            }
        }
        Event::Call { index, call } => {
            dict.set_item("index", index)?;
            match calls::call(py, &call.tool, &call.args, call.id.as_deref())? {
                Ok(call) => dict.update(call.as_mapping())?,
                Err(error) => {
                    dict.set_item("event", "rejected_call")?;
                    dict.set_item("reason", error.rejection().reason().code())?;
                }
            }
        }
        _ => {}
    }
    Ok(dict)
}
