//! What a policy decided, as Python objects.

use std::ops::Range;

use jsift::{ActionError, GateFailure, Repair};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};

use crate::model::Model;
use crate::reply::{self, Indexer};
use crate::response::Reply;
use crate::values;

/// A rejection whose offset indexes the Python reply. It holds no text, so it may travel.
#[pyclass(frozen, module = "jsift._jsift")]
pub struct Rejection {
    inner: jsift::Rejection,
    #[pyo3(get)]
    offset: Option<usize>,
    /// The short code of a tool call's error.
    #[pyo3(get)]
    error: Option<&'static str>,
}

impl Rejection {
    /// `text` is empty for bytes that are not UTF-8.
    pub fn new(inner: jsift::Rejection, reply: &Bound<'_, PyAny>, text: &str) -> Self {
        Self {
            offset: inner.offset().map(|offset| Indexer::new(reply, text).index(offset)),
            inner,
            error: None,
        }
    }

    pub fn of_call(error: &ActionError, reply: &Bound<'_, PyAny>, text: &str) -> Self {
        Self { error: Some(error.code()), ..Self::new(error.rejection().clone(), reply, text) }
    }

    pub fn raise(self, py: Python<'_>) -> PyErr {
        static REJECTED: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let exception = REJECTED
            .import(py, "jsift._rejected", "Rejected")
            .and_then(|class| class.call1((self,)));
        exception.map_or_else(|error| error, PyErr::from_value)
    }
}

#[pymethods]
impl Rejection {
    #[getter]
    fn reason(&self) -> &'static str {
        self.inner.reason().code()
    }

    #[getter]
    fn message(&self) -> String {
        self.inner.to_string()
    }

    #[getter]
    fn feedback(&self) -> String {
        self.inner.feedback()
    }

    #[getter]
    fn path(&self) -> Option<&str> {
        self.inner.gate().map(|gate| &*gate.path)
    }

    #[getter]
    fn rule(&self) -> Option<&str> {
        self.inner.gate().map(|gate| &*gate.rule)
    }

    #[getter]
    fn faults<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        faults(py, self.inner.faults())
    }
}

/// Each as a `jsift.Fault`.
fn faults<'py>(py: Python<'py>, faults: &[GateFailure]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    static FAULT: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let class = FAULT.import(py, "jsift._rejected", "Fault")?;
    faults.iter().map(|fault| class.call1((&fault.path, &fault.rule))).collect()
}

struct Accepted {
    span: Range<usize>,
    /// Its JSON, unless that is the reply's own bytes.
    rewritten: Option<String>,
    repairs: Vec<Repair>,
    is_fallback: bool,
    instance: Option<Py<PyAny>>,
}

impl Accepted {
    fn json<'a>(&'a self, reply: &'a str) -> &'a str {
        self.rewritten.as_deref().unwrap_or_else(|| &reply[self.span.clone()])
    }
}

/// What a policy decided; true if it accepted. Offsets index `reply`.
#[pyclass(frozen, module = "jsift")]
pub struct Verdict {
    /// The text that was decided: the reply as it was given, or the one in a provider's response.
    #[pyo3(get)]
    pub reply: Py<PyAny>,
    /// The value and the offsets are made from it only when they are asked for.
    outcome: Result<Accepted, jsift::Rejection>,
    /// Whether a response's own word rejected it, and not its text.
    pub is_by_provider: bool,
}

impl Verdict {
    /// The policy's verdict, unless its model rejects the answer.
    #[inline]
    pub fn new(
        reply: &Bound<'_, PyAny>,
        mut verdict: jsift::Verdict,
        model: Option<&Model>,
    ) -> PyResult<Self> {
        let mut instance = None;
        if let (Ok(answer), Some(model)) = (&verdict, model) {
            match model.judge(reply.py(), answer)? {
                Ok(made) => instance = Some(made.unbind()),
                Err(rejection) => verdict = Err(rejection),
            }
        }
        let accepted = |answer: jsift::Answer| Accepted {
            span: answer.span(),
            rewritten: values::is_rewritten(&answer).then(|| answer.to_string()),
            repairs: answer.repairs().to_vec(),
            is_fallback: answer.is_fallback(),
            instance,
        };
        Ok(Self {
            reply: reply.clone().unbind(),
            outcome: verdict.map(accepted),
            is_by_provider: false,
        })
    }

    /// The verdict on a reply that has no text to decide.
    pub fn unread(reply: &Reply, rejection: jsift::Rejection) -> Self {
        let is_by_provider = reply.failure.is_some();
        Self { reply: reply.object.clone().unbind(), outcome: Err(rejection), is_by_provider }
    }

    pub fn rejection(&self) -> Option<&jsift::Rejection> {
        self.outcome.as_ref().err()
    }

    /// Calls `read` with the reply's text, and a function from its byte offsets to Python's indices.
    fn with_text<R>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&str, &mut dyn FnMut(usize) -> usize) -> R,
    ) -> PyResult<R> {
        let reply = self.reply.bind(py);
        let text = reply::text(reply)?.unwrap_or_default();
        let mut indexer = Indexer::new(reply, &text);
        Ok(read(&text, &mut |offset| indexer.index(offset)))
    }

    fn with_answer<R>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&Accepted, &str) -> R,
    ) -> PyResult<Option<R>> {
        self.with_text(py, |text, _| self.outcome.as_ref().ok().map(|answer| read(answer, text)))
    }
}

#[pymethods]
impl Verdict {
    fn __bool__(&self) -> bool {
        self.outcome.is_ok()
    }

    fn __repr__(&self) -> String {
        format!("<Verdict {}>", self.reason().unwrap_or("accept"))
    }

    /// Whether the reply has an answer.
    #[getter]
    fn accepted(&self) -> bool {
        self.outcome.is_ok()
    }

    /// `accept` or `reject`.
    #[getter]
    fn status(&self) -> &'static str {
        if self.outcome.is_ok() { "accept" } else { "reject" }
    }

    /// The answer as plain Python values, or None. Raises `Rejected` if a repeated key has
    /// different values.
    #[getter]
    fn value<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let convert = |answer: &Accepted, text: &str| {
            values::from_json(py, answer.json(text))?.map_err(|rejection| {
                let rejection =
                    values::in_reply(rejection, answer.span.start, answer.rewritten.is_some());
                Rejection::new(rejection, self.reply.bind(py), text).raise(py)
            })
        };
        self.with_answer(py, convert)?.transpose()
    }

    /// The instance of the policy's model that `extract` gives, or None.
    #[getter]
    fn instance(&self) -> Option<&Py<PyAny>> {
        self.outcome.as_ref().ok()?.instance.as_ref()
    }

    /// The answer as JSON text, or None.
    #[getter]
    fn json(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.with_answer(py, |answer, text| answer.json(text).to_owned())
    }

    /// Where the answer starts and ends in the reply, or None.
    #[getter]
    fn span<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let span = self.with_text(py, |_, index| {
            self.outcome.as_ref().ok().map(|answer| [answer.span.start, answer.span.end].map(index))
        })?;
        span.map(|span| PyTuple::new(py, span)).transpose()
    }

    /// The name and the offset of each repair or coercion that was made.
    #[getter]
    fn repairs(&self, py: Python<'_>) -> PyResult<Vec<(&'static str, usize)>> {
        let repairs = self.outcome.iter().flat_map(|answer| &answer.repairs);
        self.with_text(py, |_, index| {
            repairs.map(|repair| (repair.kind.name(), index(repair.offset))).collect()
        })
    }

    /// True if no value had the shape, and the policy fell back on the first.
    #[getter]
    fn fallback(&self) -> bool {
        self.outcome.as_ref().is_ok_and(|answer| answer.is_fallback)
    }

    /// A rejection's stable code, such as `ambiguous`, or None.
    #[getter]
    fn reason(&self) -> Option<&'static str> {
        self.rejection().map(|rejection| rejection.reason().code())
    }

    /// The index into the reply at which the trouble is, or None.
    #[getter]
    fn offset(&self, py: Python<'_>) -> PyResult<Option<usize>> {
        self.with_text(py, |_, index| self.rejection()?.offset().map(index))
    }

    /// A few sentences to send back to the model for a retry, or None.
    #[getter]
    fn feedback(&self) -> Option<String> {
        self.rejection().map(jsift::Rejection::feedback)
    }

    /// Where in the answer the first fault is, or None.
    #[getter]
    fn path(&self) -> Option<&str> {
        self.rejection()?.gate().map(|gate| &*gate.path)
    }

    /// The rule that the first fault breaks, or None.
    #[getter]
    fn rule(&self) -> Option<&str> {
        self.rejection()?.gate().map(|gate| &*gate.rule)
    }

    /// Every `Fault` that a gate or the model found, up to five.
    #[getter]
    fn faults<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        faults(py, self.rejection().map_or(&[], jsift::Rejection::faults))
    }
}
