//! `jsift.Policy` and `jsift.extract`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use jsift::{Action, ActionError, Answer, Builder, PolicyError, Preset, Reason};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyDict;

use crate::columns::{self, Verdicts};
use crate::stream::Stream;
use crate::verdict::{Rejection, Verdict};
use crate::{reply, settings, values};

/// A reply of this many bytes takes long enough for other threads to be let in.
const LONG_REPLY: usize = 256 << 10;
const SHARED_POLICIES: usize = 16;

type Object<'py> = Bound<'py, PyAny>;
pub type References = Option<Vec<PyBackedStr>>;

#[pyclass(frozen, module = "jsift")]
pub struct Policy {
    pub inner: Arc<jsift::Policy>,
    /// A `jsift._model.Model`.
    model: Option<Py<PyAny>>,
    /// Whether the same arguments may give another policy later.
    reads_file: bool,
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

pub fn borrowed(references: &References) -> Vec<&str> {
    references.iter().flatten().map(|reference| &**reference).collect()
}

impl Policy {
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
}

/// A call's JSON is put together anew, so a rejection of it has no offset.
fn convert_action<'py>(
    py: Python<'py>,
    action: &Action,
) -> PyResult<Result<Object<'py>, ActionError>> {
    let converted = values::from_json(py, &action.to_json())?;
    Ok(converted
        .map_err(|rejection| ActionError::new(jsift::Rejection::new(rejection.reason()), "")))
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
        let prepared = py.import("jsift._settings")?.call_method1("prepare", (policy, settings))?;
        let (base, fields, model): (Object, Bound<PyDict>, Option<Py<PyAny>>) =
            prepared.extract()?;
        let earlier = base.cast::<Self>().ok().map(Bound::get);
        let preset = base.extract::<&str>().ok().filter(|name| Preset::is_meant_by(name));
        let builder = match (earlier, preset) {
            (Some(earlier), _) => Ok(earlier.inner.to_builder()),
            (_, Some(name)) => Builder::preset(name),
            _ => Builder::from_file(base.extract::<PathBuf>()?),
        };
        let (builder, fields) = (builder.map_err(policy_error)?, settings::fields(&fields)?);
        let builder = builder.with_fields(fields).map_err(policy_error)?;
        Ok(Self {
            reads_file: (earlier.is_none() && preset.is_none()) || builder.files().next().is_some(),
            inner: Arc::new(builder.build().map_err(policy_error)?),
            model: model.or_else(|| Some(earlier?.model.as_ref()?.clone_ref(py))),
        })
    }

    #[staticmethod]
    fn from_toml(text: &str) -> PyResult<Self> {
        Self::_restore(text, None)
    }

    #[staticmethod]
    fn _restore(text: &str, model: Option<Py<PyAny>>) -> PyResult<Self> {
        let inner = Arc::new(jsift::Policy::from_toml(text).map_err(policy_error)?);
        Ok(Self { inner, model, reads_file: false })
    }

    fn to_toml(&self) -> PyResult<String> {
        self.inner.to_toml().ok_or_else(|| value_error("the policy cannot be written as TOML"))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let restore = py.get_type::<Self>().getattr("_restore")?;
        Ok((restore, (self.to_toml()?, &self.model)).into_pyobject(py)?.into_any())
    }

    #[pyo3(signature = (reply, *, references = None))]
    fn extract<'py>(&self, reply: &Object<'py>, references: References) -> PyResult<Object<'py>> {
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

    fn parse_action<'py>(&self, reply: &Object<'py>) -> PyResult<Object<'py>> {
        // What is not text, such as the `None` of an empty message, holds no call.
        let text = reply::text(reply).ok().and_then(Result::ok).unwrap_or_default();
        let py = reply.py();
        convert_action(py, &self.inner.parse_action(&text))?.or_else(|error| {
            let failure = PyDict::new(py);
            failure.set_item("tool", py.None())?;
            failure.set_item("args", PyDict::new(py))?;
            failure.set_item("error", error.code())?;
            Ok(failure.into_any())
        })
    }

    fn parse_actions<'py>(&self, reply: &Object<'py>) -> PyResult<Vec<Object<'py>>> {
        let py = reply.py();
        self.read(reply, |text| {
            let raise = |error: ActionError| {
                Rejection::new(error.rejection().clone(), reply, text)
                    .with_error(error.code())
                    .raise(py)
            };
            self.inner
                .parse_actions(text)
                .map_err(raise)?
                .iter()
                .map(|action| convert_action(py, action)?.map_err(raise))
                .collect()
        })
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

/// The policy for these arguments. A few are kept, so that a loop does not build one each time.
#[pyfunction]
#[pyo3(signature = (policy = None, **settings))]
pub fn shared_policy<'py>(
    py: Python<'py>,
    policy: Option<&Object<'py>>,
    settings: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, Policy>> {
    struct Shared(Py<PyAny>, Py<PyAny>, Py<Policy>);
    static SHARED: Mutex<Vec<Shared>> = Mutex::new(Vec::new());

    if let (Some(Ok(ready)), None) = (policy.map(Bound::cast::<Policy>), settings) {
        return Ok(ready.clone());
    }
    let none = py.None().into_bound(py);
    let (base, fields) = (policy.unwrap_or(&none), settings.map_or(&none, Bound::as_any));
    let is_same =
        |kept: &Py<PyAny>, given: &Object| kept.is(given) || given.eq(kept).unwrap_or(false);
    // A comparison may let another thread in, which must not wait for this lock with the GIL held.
    if let Ok(mut shared) = SHARED.try_lock()
        && let Some(index) =
            shared.iter().position(|kept| is_same(&kept.0, base) && is_same(&kept.1, fields))
    {
        shared[..=index].rotate_right(1);
        return Ok(shared[0].2.bind(py).clone());
    }
    let built = Bound::new(py, Policy::new(py, policy, settings)?)?;
    if built.get().reads_file {
        return Ok(built);
    }
    let fields = py.import("jsift._settings")?.call_method1("snapshot", (fields,))?;
    if let Ok(mut shared) = SHARED.try_lock() {
        shared.truncate(SHARED_POLICIES - 1);
        shared.insert(0, Shared(base.clone().unbind(), fields.unbind(), built.clone().unbind()));
    }
    Ok(built)
}

#[pyfunction]
#[pyo3(signature = (reply, policy = None, *, references = None, **settings))]
pub fn extract<'py>(
    reply: &Object<'py>,
    policy: Option<&Object<'py>>,
    references: References,
    settings: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let policy = shared_policy(reply.py(), policy, settings)?;
    if references.is_some() && !policy.get().inner.needs_references() {
        return Err(PyTypeError::new_err(
            "`references` needs `reference_paths`, the paths to check",
        ));
    }
    policy.get().extract(reply, references)
}
