//! `jsift.Stream`.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString};

use crate::events::EventWriter;
use crate::model::Model;
use crate::reply::{References, borrowed};
use crate::verdict::{Rejection, Verdict};
use crate::{calls, reply, values};

/// A reply that arrives in chunks. Every event but `lost` is provisional.
#[pyclass(module = "jsift")]
pub struct Stream {
    inner: jsift::Stream<Arc<jsift::Policy>>,
    policy: Arc<jsift::Policy>,
    model: Option<Arc<Model>>,
    /// Whether the latest chunk was `bytes`, so that spans count what the caller counts.
    counts_bytes: bool,
    writer: EventWriter,
}

impl Stream {
    pub fn new(policy: Arc<jsift::Policy>, model: Option<Arc<Model>>) -> Self {
        Self {
            inner: jsift::Stream::new(Arc::clone(&policy)),
            policy,
            model,
            counts_bytes: false,
            writer: EventWriter::default(),
        }
    }

    pub fn with_partial_events(self) -> Self {
        Self { inner: self.inner.with_partial_events(), ..self }
    }

    /// The text so far, of the type that the caller gave.
    fn reply<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        match self.inner.text() {
            text if self.counts_bytes => PyBytes::new(py, text.as_bytes()).into_any(),
            text => PyString::new(py, text).into_any(),
        }
    }
}

#[pymethods]
impl Stream {
    /// Takes the next chunk, `str` or `bytes`, and returns its events.
    fn push<'py>(&mut self, chunk: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        self.counts_bytes = chunk.is_instance_of::<PyBytes>();
        match chunk.cast::<PyBytes>() {
            Ok(bytes) => self.inner.push(bytes.as_bytes()),
            Err(_) => self.inner.push(&*reply::text(chunk)?.unwrap_or_default()),
        };
        self.events(chunk.py())
    }

    /// The events of the latest `push`, or the partial events of `finish`.
    fn events<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let list = PyList::empty(py);
        for event in self.inner.events() {
            list.append(self.writer.dict(py, event, self.inner.text())?)?;
        }
        Ok(list)
    }

    /// The answer so far as plain values, or None. It is provisional until `finish` accepts.
    fn partial<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.inner.partial().map_or(Ok(None), |json| Ok(values::from_json(py, json)?.ok()))
    }

    /// Ends the reply, and gives the verdict of `decide` on all of it.
    #[pyo3(signature = (*, references = None))]
    fn finish(&mut self, py: Python<'_>, references: References) -> PyResult<Verdict> {
        Verdict::new(
            &self.reply(py),
            self.inner.finish_with(&borrowed(&references)),
            self.model.as_deref(),
        )
    }

    /// Ends the reply, and gives what `parse_turn` gives for all of it.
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

    /// Forgets the reply, for the next one.
    fn reset(&mut self) {
        self.inner.reset();
    }

    /// True once the reply will be rejected whatever follows.
    #[getter]
    fn lost(&self) -> bool {
        self.inner.is_lost()
    }
}
