//! `jsift.Stream`.

use std::sync::Arc;

use jsift::Event;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString};

use crate::model::Model;
use crate::reply::{References, borrowed};
use crate::verdict::{Rejection, Verdict};
use crate::{calls, reply, values};

#[pyclass(module = "jsift")]
pub struct Stream {
    inner: jsift::Stream<Arc<jsift::Policy>>,
    policy: Arc<jsift::Policy>,
    model: Option<Arc<Model>>,
    /// Whether the latest chunk was `bytes`, so that spans count what the caller counts.
    counts_bytes: bool,
}

impl Stream {
    pub fn new(policy: Arc<jsift::Policy>, model: Option<Arc<Model>>) -> Self {
        Self { inner: jsift::Stream::new(Arc::clone(&policy)), policy, model, counts_bytes: false }
    }

    /// The text so far, of the type that the caller gave.
    fn reply<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        match self.inner.text() {
            text if self.counts_bytes => PyBytes::new(py, text.as_bytes()).into_any(),
            text => PyString::new(py, text).into_any(),
        }
    }

    fn convert<'py>(&self, py: Python<'py>, event: &Event) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        dict.set_item("event", event.name())?;
        dict.set_item("provisional", !matches!(event, Event::Lost(_)))?;
        match event {
            Event::Lost(reason) => dict.set_item("reason", reason.code())?,
            Event::Element { index, span } => {
                dict.set_item("index", index)?;
                match values::from_json(py, &self.inner.text()[span.clone()])? {
                    Ok(value) => dict.set_item("value", value)?,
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
}

#[pymethods]
impl Stream {
    fn push<'py>(&mut self, chunk: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.counts_bytes = chunk.is_instance_of::<PyBytes>();
        match chunk.cast::<PyBytes>() {
            Ok(bytes) => self.inner.push(bytes.as_bytes()),
            Err(_) => self.inner.push(&*reply::text(chunk)?.unwrap_or_default()),
        };
        self.inner.events().iter().map(|event| self.convert(chunk.py(), event)).collect()
    }

    #[pyo3(signature = (*, references = None))]
    fn finish(&mut self, py: Python<'_>, references: References) -> PyResult<Verdict> {
        Verdict::new(
            &self.reply(py),
            self.inner.finish_with(&borrowed(&references)),
            self.model.as_deref(),
        )
    }

    fn finish_turn<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        calls::check_reads_turns(&self.policy)?;
        let turn = match self.inner.finish_turn() {
            Ok(turn) => calls::turn(py, &turn)?,
            Err(error) => Err(error),
        };
        turn.map_err(|error| {
            Rejection::of_call(&error, &self.reply(py), self.inner.text()).raise(py)
        })
    }

    fn reset(&mut self) {
        self.inner.reset();
    }

    #[getter]
    fn lost(&self) -> bool {
        self.inner.is_lost()
    }
}
