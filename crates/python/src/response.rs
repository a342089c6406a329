//! What a caller gives as a reply: its text, or a provider's response that holds it.

use std::borrow::Cow;

use jsift::{Policy, Reason, Rejection};
use jsift_provider::{Reader, Response};
use jsift_tree::{Index, quote};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyString};

use crate::reply;

pub struct Reply<'py> {
    /// The `str` or `bytes` that offsets index.
    pub object: Bound<'py, PyAny>,
    /// Why the response's text must not be decided, whatever it holds.
    pub failure: Option<Reason>,
    /// What the model said beside its native tool calls, in a turn that has any.
    pub aside: Option<String>,
}

impl<'py> Reply<'py> {
    /// A type that is neither text nor a response is a `TypeError`.
    #[inline]
    pub fn new(given: &Bound<'py, PyAny>, policy: &Policy) -> PyResult<Self> {
        Self::read(given, policy, Reader::default)
    }

    /// The same, with the ids of native calls and the text beside them.
    #[inline]
    pub fn of_turn(given: &Bound<'py, PyAny>, policy: &Policy) -> PyResult<Self> {
        Self::read(given, policy, Reader::with_asides)
    }

    #[inline]
    fn read(given: &Bound<'py, PyAny>, policy: &Policy, reader: fn() -> Reader) -> PyResult<Self> {
        if given.is_instance_of::<PyString>() || given.is_instance_of::<PyBytes>() {
            return Ok(Self { object: given.clone(), failure: None, aside: None });
        }
        Self::in_response(given, policy, reader)
    }

    #[cold]
    fn in_response(
        given: &Bound<'py, PyAny>,
        policy: &Policy,
        reader: fn() -> Reader,
    ) -> PyResult<Self> {
        static TO_JSON: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let py = given.py();
        let json = TO_JSON.import(py, "jsift._response", "to_json")?.call1((given,))?;
        let (mut index, mut reader) = (Index::default(), reader());
        let record = index.parse_python(json.extract()?).ok();
        let Some(response) = record.and_then(|record| reader.read(record).ok()) else {
            let object = PyString::new(py, "").into_any();
            return Ok(Self { object, failure: Some(Reason::BadRecord), aside: None });
        };
        let failure = match response.choices().count() {
            1 => response.replies().find_map(|reply| reply.failure).map(Reason::from),
            _ => Some(Reason::Ambiguous),
        };
        let aside =
            response.asides().map(|aside| aside.text.clone()).reduce(|all, next| all + &next);
        Ok(Self { object: PyString::new(py, &text(response, policy)).into_any(), failure, aside })
    }

    /// The text to decide, or the rejection of a reply that has none.
    #[inline]
    pub fn text(&self, policy: &Policy) -> PyResult<Result<Cow<'_, str>, Rejection>> {
        Ok(match self.failure {
            Some(reason) => Err(policy.reject(reason)),
            None => {
                reply::text(&self.object)?.map_err(|at| policy.reject(Reason::Malformed).at(at))
            }
        })
    }
}

/// Several native calls are a list to a policy that reads calls, and else values one after another.
fn text(response: Response, policy: &Policy) -> String {
    let mut asides = response.asides();
    let replies = Vec::from_iter(response.replies().map(|reply| {
        match asides.next().and_then(|aside| aside.id.as_deref()).zip(reply.text.strip_prefix('{'))
        {
            Some((id, members)) => format!("{{\"id\":{},{members}", quote(id)),
            None => reply.text.to_owned(),
        }
    }));
    match replies.len() > 1 && policy.reads_calls() {
        true => format!("[{}]", replies.join(",")),
        false => replies.join("\n"),
    }
}
