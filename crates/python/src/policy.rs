//! `jsift.Policy`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jsift::{ActionError, Answer, Builder, PolicyError, Preset};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::columns::{Job, Value, Verdicts};
use crate::model::{self, Model};
use crate::reply::{References, borrowed};
use crate::response::Reply;
use crate::stream::Stream;
use crate::values::{self, Converted};
use crate::verdict::{Rejection, Verdict};
use crate::{calls, explain, reply, settings};

/// A reply of this many bytes takes long enough for other threads to be let in.
const LONG_REPLY: usize = 256 << 10;

type Object<'py> = Bound<'py, PyAny>;

/// A preset's name, a policy file or another policy, refined by the fields of a policy file.
///
/// Beside those: `model`, a Pydantic model; `schema` as a dict or a path; `reference_paths` for
/// the file's `references`; and `tools`, as names or as OpenAI, Anthropic, Gemini or MCP definitions
/// (dicts, an SDK's objects, JSON text or a path). Definitions make `tool-call` the default preset.
/// It pickles, and is safe in threads.
#[pyclass(frozen, module = "jsift")]
pub struct Policy {
    pub inner: Arc<jsift::Policy>,
    /// It must also accept every answer that `inner` accepts.
    pub model: Option<Arc<Model>>,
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
        let (base, given, adapter): (Object, Bound<PyDict>, Option<Object>) = prepared.extract()?;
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
        let (builder, fields) = (builder.map_err(policy_error)?, settings::fields(&given)?);
        // New tools replace the base's, whether those came as text or from a file.
        let builder = match ["tools", "tools_file"].map(|name| fields.get(name)?.as_str()) {
            [Some(tools), _] => builder.tools(tools),
            [_, Some(path)] => builder.tools_file(path),
            _ => builder,
        };
        let mut builder = builder.with_fields(fields).map_err(policy_error)?;
        if let Some(adapter) = &adapter {
            let fields = model::fields(adapter, &builder, &given)?;
            builder = builder.with_fields(fields).map_err(policy_error)?;
        }
        let adapter = adapter.or_else(|| Some(earlier?.model.as_ref()?.adapter.bind(py).clone()));
        if let Some(adapter) = &adapter {
            builder = model::allow_aliases(adapter, builder)?;
        }
        builder.files().for_each(note_file);
        Ok(Self::with_model(builder.build().map_err(policy_error)?, adapter.map(Bound::unbind)))
    }

    fn with_model(policy: jsift::Policy, adapter: Option<Py<PyAny>>) -> Self {
        let inner = Arc::new(policy);
        Self { model: adapter.map(|adapter| Model::new(adapter, &inner)), inner }
    }

    /// Calls `read` with the reply's text, and raises the rejection if there is one.
    #[inline]
    fn read<R>(
        &self,
        reply: &Object,
        read: impl FnOnce(&str) -> PyResult<Result<R, jsift::Rejection>>,
    ) -> PyResult<R> {
        let (py, reply) = (reply.py(), Reply::new(reply, &self.inner)?);
        let raise = |rejection, text| Rejection::new(rejection, &reply.object, text).raise(py);
        let text = reply.text(&self.inner)?.map_err(|rejection| raise(rejection, ""))?;
        read(&text)?.map_err(|rejection| raise(rejection, &text))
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

    fn convert<'py>(&self, py: Python<'py>, answer: &Answer) -> PyResult<Converted<'py>> {
        match &self.model {
            Some(model) => model.judge(py, answer),
            None => {
                Ok(values::from_json(py, answer.as_str())?
                    .map_err(|it| values::in_answer(it, answer)))
            }
        }
    }

    /// Reads a reply's calls with `parse`, and makes objects of them with `convert`.
    #[inline]
    fn read_calls<Parsed: Send, Made>(
        &self,
        reply: &Reply,
        parse: impl Fn(&jsift::Policy, &str) -> Result<Parsed, ActionError> + Sync,
        convert: impl FnOnce(Parsed) -> calls::Converted<Made>,
    ) -> PyResult<Made> {
        let py = reply.object.py();
        let raise = |error, text| Rejection::of_call(&error, &reply.object, text).raise(py);
        let text = reply.text(&self.inner)?;
        let text = text.map_err(|rejection| raise(ActionError::new(rejection, ""), ""))?;
        let parse = || parse(&self.inner, &text);
        let parsed = if text.len() < LONG_REPLY { parse() } else { py.detach(parse) };
        convert(parsed.map_err(|error| raise(error, &text))?)?.map_err(|error| raise(error, &text))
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

    /// The policy in the text of a policy file.
    #[staticmethod]
    fn from_toml(text: &str) -> PyResult<Self> {
        Self::_restore(text, None)
    }

    #[staticmethod]
    fn _restore(text: &str, model: Option<Py<PyAny>>) -> PyResult<Self> {
        Ok(Self::with_model(jsift::Policy::from_toml(text).map_err(policy_error)?, model))
    }

    /// A policy file with every setting. Of a model it has only the shape and the types.
    fn to_toml(&self) -> PyResult<String> {
        self.inner.to_toml().ok_or_else(|| value_error("the policy cannot be written as TOML"))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let restore = py.get_type::<Self>().getattr("_restore")?;
        let adapter = self.model.as_ref().map(|model| &model.adapter);
        Ok((restore, (self.to_toml()?, adapter)).into_pyobject(py)?.into_any())
    }

    /// The one answer as Python values or an instance of the model, or raises `Rejected`.
    #[pyo3(signature = (reply, *, references = None))]
    pub fn extract<'py>(
        &self,
        reply: &Object<'py>,
        references: References,
    ) -> PyResult<Object<'py>> {
        let py = reply.py();
        self.read(reply, |text| {
            if self.model.is_none() && text.len() < LONG_REPLY {
                return values::from_reply(py, &self.inner, text, &borrowed(&references));
            }
            match self.judge(py, text, &references) {
                Ok(answer) => self.convert(py, &answer),
                Err(rejection) => Ok(Err(rejection)),
            }
        })
    }

    /// The `Verdict` on a reply or a provider's response. It raises no rejection.
    #[pyo3(signature = (reply, *, references = None))]
    fn decide(&self, reply: &Object, references: References) -> PyResult<Verdict> {
        let (py, reply) = (reply.py(), Reply::new(reply, &self.inner)?);
        match reply.text(&self.inner)? {
            Ok(text) => Verdict::new(
                &reply.object,
                self.judge(py, &text, &references),
                self.model.as_deref(),
            ),
            Err(rejection) => Ok(Verdict::unread(&reply, rejection)),
        }
    }

    /// Every value with the shape, or raises `Rejected` if one is wrong or may be missing.
    #[pyo3(signature = (reply, *, references = None))]
    fn candidates<'py>(
        &self,
        reply: &Object<'py>,
        references: References,
    ) -> PyResult<Vec<Object<'py>>> {
        self.read(reply, |text| match self.inner.candidates_with(text, &borrowed(&references)) {
            Ok(answers) => answers.iter().map(|answer| self.convert(reply.py(), answer)).collect(),
            Err(rejection) => Ok(Err(rejection)),
        })
    }

    /// The verdicts on a list or an Arrow column of strings, on all cores and without the GIL.
    #[pyo3(signature = (replies, *, references = None, threads = None))]
    fn decide_many(
        &self,
        replies: &Object,
        references: References,
        threads: Option<usize>,
    ) -> PyResult<Verdicts> {
        let (model, references) = (self.model.as_deref(), borrowed(&references));
        Job::new(replies.py(), &self.inner, model, &references, Value::Text)?.run(replies, threads)
    }

    /// Like `decide_many`, with `value` as an Arrow struct or list that follows the model or schema.
    #[pyo3(signature = (replies, *, references = None, threads = None))]
    fn extract_many(
        &self,
        replies: &Object,
        references: References,
        threads: Option<usize>,
    ) -> PyResult<Verdicts> {
        let (model, references) = (self.model.as_deref(), borrowed(&references));
        Job::new(replies.py(), &self.inner, model, &references, Value::Typed)?.run(replies, threads)
    }

    /// The one tool call as `tool` and `args`. On failure, `error` and `feedback` say why.
    pub fn parse_action<'py>(&self, reply: &Object<'py>) -> PyResult<Bound<'py, PyDict>> {
        let py = reply.py();
        // What is no reply, such as the `None` of an empty message, holds no call.
        let reply = Reply::new(reply, &self.inner).ok();
        if let Some(reason) = reply.as_ref().and_then(|reply| reply.failure) {
            return calls::failure(py, &ActionError::new(self.inner.reject(reason), ""));
        }
        let text = reply.as_ref().and_then(|reply| reply::text(&reply.object).ok()?.ok());
        calls::action_or_failure(py, &self.inner.parse_action(&text.unwrap_or_default()))
    }

    /// All the tool calls, never only some, or raises `Rejected`.
    pub fn parse_actions<'py>(&self, reply: &Object<'py>) -> PyResult<Bound<'py, PyList>> {
        let (py, reply) = (reply.py(), Reply::new(reply, &self.inner)?);
        self.read_calls(&reply, jsift::Policy::parse_actions, |all| calls::actions(py, &all))
    }

    /// The tool calls, possibly none, and the text for the user, or raises `Rejected`.
    pub fn parse_turn<'py>(&self, reply: &Object<'py>) -> PyResult<Object<'py>> {
        calls::check_reads_turns(&self.inner)?;
        let py = reply.py();
        let reply = if reply.is_none() { intern!(py, "").as_any() } else { reply };
        let reply = Reply::of_turn(reply, &self.inner)?;
        self.read_calls(&reply, jsift::Policy::parse_turn, |mut turn| {
            // It may hold reasoning or markup, as any turn's text may.
            if let Some(aside) = &reply.aside {
                turn.text = self.inner.parse_turn(aside).unwrap_or_default().text;
            }
            calls::turn(py, &turn)
        })
    }

    /// The verdict and what the policy makes of each part of the reply. Print it to see them marked.
    #[pyo3(signature = (reply, *, references = None))]
    fn explain<'py>(&self, reply: &Object<'py>, references: References) -> PyResult<Object<'py>> {
        let reply = Reply::new(reply, &self.inner)?;
        explain::explain(&self.inner, self.model.as_deref(), &reply, &borrowed(&references))
    }

    /// Starts to decide a reply that arrives in chunks. With `partial_events`, the stream also
    /// gives the `value`, `text` and `cleared` events that build its partial answer.
    #[pyo3(signature = (*, partial_events = false))]
    fn stream(&self, partial_events: bool) -> Stream {
        let stream = Stream::new(Arc::clone(&self.inner), self.model.clone());
        if partial_events { stream.with_partial_events() } else { stream }
    }
}
