//! `jsift.Stream`.

use std::sync::Arc;

use jsift::Event;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString};

use crate::policy::{References, borrowed};
use crate::verdict::Verdict;
use crate::{reply, values};

#[pyclass(module = "jsift")]
pub struct Stream(jsift::Stream<Arc<jsift::Policy>>);

impl Stream {
    pub fn new(policy: Arc<jsift::Policy>) -> Self {
        Self(jsift::Stream::new(policy))
    }

    fn convert<'py>(&self, py: Python<'py>, event: &Event) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        dict.set_item("event", event.name())?;
        dict.set_item("provisional", !matches!(event, Event::Lost(_)))?;
        match event {
            Event::Lost(reason) => dict.set_item("reason", reason.code())?,
            Event::Element { index, span } => {
                dict.set_item("index", index)?;
                dict.set_item("value", values::from_json(py, &self.0.text()[span.clone()])?)?;
            }
            _ => {}
        }
        Ok(dict)
    }
}

#[pymethods]
impl Stream {
    fn push<'py>(&mut self, chunk: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        match chunk.cast::<PyBytes>() {
            Ok(bytes) => self.0.push(bytes.as_bytes()),
            Err(_) => self.0.push(&*reply::text(chunk)?.unwrap_or_default()),
        };
        self.0.events().iter().map(|event| self.convert(chunk.py(), event)).collect()
    }

    #[pyo3(signature = (*, references = None))]
    fn finish(&mut self, py: Python<'_>, references: References) -> Verdict {
        let reply = PyString::new(py, self.0.text());
        Verdict::new(&reply, self.0.finish_with(&borrowed(&references)))
    }

    fn reset(&mut self) {
        self.0.reset();
    }

    #[getter]
    fn lost(&self) -> bool {
        self.0.is_lost()
    }
}
