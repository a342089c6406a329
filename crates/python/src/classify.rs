//! Judges a provider's response, for callers with a client of their own.

use jsift_tree::Index;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};

/// Why a response holds no finished reply. It has none of the server's text, so it is safe to log.
#[pyclass(frozen, get_all, module = "jsift")]
pub struct Failure {
    /// A stable code, such as `empty_response`, `http_429` or `quota_spent`.
    code: String,
    /// Whether the same request may succeed later.
    is_retryable: bool,
    /// The cause in words.
    message: String,
}

#[pymethods]
impl Failure {
    fn __repr__(&self) -> String {
        format!("<Failure {}>", self.message)
    }
}

#[derive(FromPyObject)]
pub enum Body {
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
    #[pyo3(annotation = "str")]
    Text(PyBackedStr),
}

/// Why a chat server's whole response holds no finished reply, or None if it holds one.
#[pyfunction]
pub fn classify(status: u16, body: Body) -> Option<Failure> {
    let bytes = match &body {
        Body::Bytes(bytes) => bytes,
        Body::Text(text) => text.as_bytes(),
    };
    let failure = jsift::chat::classify(status, bytes).err()?;
    let (code, message) = (failure.code().into_owned(), failure.to_string());
    Some(Failure { code, is_retryable: failure.is_retryable(), message })
}

/// The code and meaning of the failure that a response's metadata, given as JSON, reports.
#[pyfunction]
pub fn stop_failure(metadata: &str) -> Option<(&'static str, &'static str)> {
    let failure = jsift_provider::failure_in(Index::default().parse_python(metadata).ok()?)?;
    let reason = jsift::Reason::from(failure);
    Some((reason.code(), reason.meaning()))
}
