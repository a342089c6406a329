//! `jsift.Policy`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jsift::{ActionError, Answer, Builder, PolicyError, Preset, Reason};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::columns::{self, Verdicts};
use crate::reply::{References, borrowed};
use crate::stream::Stream;
use crate::verdict::{Rejection, Verdict};
use crate::{calls, reply, settings, values};

/// A reply of this many bytes takes long enough for other threads to be let in.
const LONG_REPLY: usize = 256 << 10;

type Object<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, module = "jsift")]
pub struct Policy {
    pub inner: Arc<jsift::Policy>,
    /// A `jsift._model.Model`.
    model: Option<Py<PyAny>>,
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn policy_error(error: PolicyError) -> PyErr {
    match error {
        PolicyError::Unreadable(_, ref cause) => {
            std::io::Error::new(cause.kind(), error.to_string()).into()
        }
        other => value_error(other),
    }
}

impl Policy {
    /// Calls `note_file` with the path of each file, before that is read.
    pub fn build(
        py: Python<'_>,
        policy: Option<&Object>,
        settings: Option<&Bound<'_, PyDict>>,
        mut note_file: impl FnMut(&Path),
    ) -> PyResult<Self> {
        let prepared = py.import("jsift._settings")?.call_method1("prepare", (policy, settings))?;
        let (base, fields, model): (Object, Bound<PyDict>, Option<Py<PyAny>>) =
            prepared.extract()?;
        let earlier = base.cast::<Self>().ok().map(Bound::get);
        let preset = base.extract::<&str>().ok().filter(|name| Preset::is_meant_by(name));
        let builder = match (earlier, preset) {
            (Some(earlier), _) => Ok(earlier.inner.to_builder()),
            (_, Some(name)) => Builder::preset(name),
            _ => {
                let path: PathBuf = base.extract()?;
                note_file(&path);
                Builder::from_file(path)
            }
        };
        let (builder, fields) = (builder.map_err(policy_error)?, settings::fields(&fields)?);
        // New tools replace the base's, whether those came as text or from a file.
        let builder = match ["tools", "tools_file"].map(|name| fields.get(name)?.as_str()) {
            [Some(tools), _] => builder.tools(tools),
            [_, Some(path)] => builder.tools_file(path),
            _ => builder,
        };
        let builder = builder.with_fields(fields).map_err(policy_error)?;
        builder.files().for_each(note_file);
        Ok(Self {
            inner: Arc::new(builder.build().map_err(policy_error)?),
            model: model.or_else(|| Some(earlier?.model.as_ref()?.clone_ref(py))),
        })
    }

    /// Calls `read` with the reply's text, unless it is not UTF-8.
    #[inline]
    fn read<R>(&self, reply: &Object, read: impl FnOnce(&str) -> PyResult<R>) -> PyResult<R> {
        match reply::text(reply)? {
            Ok(text) => read(&text),
            Err(at) => Err(Rejection::new(self.not_text(at), reply, "").raise(reply.py())),
        }
    }

    fn not_text(&self, at: usize) -> jsift::Rejection {
        self.inner.reject(Reason::Malformed).at(at)
    }

    #[inline]
    fn judge<'t>(
        &self,
        py: Python<'_>,
        text: &'t str,
        references: &References,
    ) -> jsift::Verdict<'t> {
        let decide = || self.inner.decide_with(text, &borrowed(references));
        if text.len() < LONG_REPLY { decide() } else { py.detach(decide) }
    }

    #[inline]
    fn convert<'py>(
        &self,
        reply: &Object<'py>,
        text: &str,
        answer: &Answer,
    ) -> PyResult<Object<'py>> {
        let (py, json) = (reply.py(), answer.as_str());
        let converted = match &self.model {
            None => values::from_json(py, json)?,
            Some(model) => match values::check(json) {
                Ok(()) => Ok(model.bind(py).call_method1("validate", (json,))?),
                Err(rejection) => Err(rejection),
            },
        };
        converted.map_err(|rejection| {
            let rejection =
                values::in_reply(rejection, answer.span().start, values::is_rewritten(answer));
            Rejection::new(rejection, reply, text).raise(py)
        })
    }

    /// Reads a reply's calls with `parse`, and makes objects of them with `convert`.
    #[inline]
    fn read_calls<Parsed: Send, Converted>(
        &self,
        reply: &Object,
        parse: impl Fn(&jsift::Policy, &str) -> Result<Parsed, ActionError> + Sync,
        convert: impl FnOnce(&Parsed) -> calls::Converted<Converted>,
    ) -> PyResult<Converted> {
        let py = reply.py();
        let raise = |error, text| Rejection::of_call(&error, reply, text).raise(py);
        let text = reply::text(reply)?;
        let text = text.map_err(|at| raise(ActionError::new(self.not_text(at), ""), ""))?;
        let parse = || parse(&self.inner, &text);
        let parsed = if text.len() < LONG_REPLY { parse() } else { py.detach(parse) };
        convert(&parsed.map_err(|error| raise(error, &text))?)?.map_err(|error| raise(error, &text))
    }
}

#[pymethods]
impl Policy {
    #[new]
    #[pyo3(signature = (policy = None, **settings))]
    fn new(
        py: Python<'_>,
        policy: Option<&Object>,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        Self::build(py, policy, settings, |_| ())
    }

    #[staticmethod]
    fn from_toml(text: &str) -> PyResult<Self> {
        Self::_restore(text, None)
    }

    #[staticmethod]
    fn _restore(text: &str, model: Option<Py<PyAny>>) -> PyResult<Self> {
        let inner = Arc::new(jsift::Policy::from_toml(text).map_err(policy_error)?);
        Ok(Self { inner, model })
    }

    fn to_toml(&self) -> PyResult<String> {
        self.inner.to_toml().ok_or_else(|| value_error("the policy cannot be written as TOML"))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let restore = py.get_type::<Self>().getattr("_restore")?;
        Ok((restore, (self.to_toml()?, &self.model)).into_pyobject(py)?.into_any())
    }

    #[pyo3(signature = (reply, *, references = None))]
    pub fn extract<'py>(
        &self,
        reply: &Object<'py>,
        references: References,
    ) -> PyResult<Object<'py>> {
        let py = reply.py();
        self.read(reply, |text| match self.judge(py, text, &references) {
            Ok(answer) => self.convert(reply, text, &answer),
            Err(rejection) => Err(Rejection::new(rejection, reply, text).raise(py)),
        })
    }

    #[pyo3(signature = (reply, *, references = None))]
    fn decide(&self, reply: &Object, references: References) -> PyResult<Verdict> {
        Ok(match reply::text(reply)? {
            Ok(text) => Verdict::new(reply, self.judge(reply.py(), &text, &references)),
            Err(at) => Verdict::new(reply, Err(self.not_text(at))),
        })
    }

    #[pyo3(signature = (reply, *, references = None))]
    fn candidates<'py>(
        &self,
        reply: &Object<'py>,
        references: References,
    ) -> PyResult<Vec<Object<'py>>> {
        self.read(reply, |text| match self.inner.candidates_with(text, &borrowed(&references)) {
            Ok(answers) => answers.iter().map(|answer| self.convert(reply, text, answer)).collect(),
            Err(rejection) => Err(Rejection::new(rejection, reply, text).raise(reply.py())),
        })
    }

    #[pyo3(signature = (replies, *, references = None, threads = None))]
    fn decide_many(
        &self,
        replies: &Object,
        references: References,
        threads: Option<usize>,
    ) -> PyResult<Verdicts> {
        columns::decide_many(&self.inner, replies, &borrowed(&references), threads)
    }

    pub fn parse_action<'py>(&self, reply: &Object<'py>) -> PyResult<Bound<'py, PyDict>> {
        // What is not text, such as the `None` of an empty message, holds no call.
        let text = reply::text(reply).ok().and_then(Result::ok).unwrap_or_default();
        calls::action_or_failure(reply.py(), &self.inner.parse_action(&text))
    }

    pub fn parse_actions<'py>(&self, reply: &Object<'py>) -> PyResult<Bound<'py, PyList>> {
        self.read_calls(reply, jsift::Policy::parse_actions, |all| calls::actions(reply.py(), all))
    }

    pub fn parse_turn<'py>(&self, reply: &Object<'py>) -> PyResult<Object<'py>> {
        calls::check_reads_turns(&self.inner)?;
        let py = reply.py();
        let reply = if reply.is_none() { intern!(py, "").as_any() } else { reply };
        self.read_calls(reply, jsift::Policy::parse_turn, |turn| calls::turn(py, turn))
    }

    #[pyo3(signature = (reply, *, references = None))]
    fn explain<'py>(&self, reply: &Object<'py>, references: References) -> PyResult<Object<'py>> {
        self.read(reply, |text| {
            let explanation = self.inner.explain_with(text, &borrowed(&references));
            let mut indexer = reply::Indexer::new(reply, text);
            let parts: Vec<_> = explanation
                .parts
                .iter()
                .map(|part| {
                    (
                        (indexer.index(part.span.start), indexer.index(part.span.end)),
                        part.role.code(),
                        part.to_string(),
                    )
                })
                .collect();
            let hints: Vec<_> = explanation.hints.iter().map(ToString::to_string).collect();
            let (shown, rule) =
                (jsift_render::plain("reply", text, &explanation), explanation.rule());
            let fields = (Verdict::new(reply, explanation.verdict), parts, rule, hints, shown);
            reply.py().import("jsift._explanation")?.getattr("Explanation")?.call1(fields)
        })
    }

    fn stream(&self) -> Stream {
        Stream::new(Arc::clone(&self.inner))
    }
}
