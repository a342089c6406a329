//! A policy's Pydantic model, which has the last word on an answer.

use std::sync::Arc;

use jsift::{Answer, Builder, GateFailure, Policy, Rejection};
use jsift_tree::Pointer;
use jsift_tree::string::replace_lone_surrogates;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::settings;
use crate::values::{self, Converted};

pub struct Model {
    /// A `jsift._model.Model`.
    pub adapter: Py<PyAny>,
    policy: Arc<Policy>,
}

impl Model {
    pub fn new(adapter: Py<PyAny>, policy: &Arc<Policy>) -> Arc<Self> {
        Arc::new(Self { adapter, policy: Arc::clone(policy) })
    }

    /// The instance for an accepted answer, or why the model rejects it.
    pub fn judge<'py>(&self, py: Python<'py>, answer: &Answer) -> PyResult<Converted<'py>> {
        let judged = self.judge_json(py, answer.as_str())?;
        Ok(judged.map_err(|rejection| values::in_answer(rejection, answer)))
    }

    /// The same for the answer's JSON. [`values::in_reply`] moves the rejection into the reply.
    pub fn judge_json<'py>(&self, py: Python<'py>, json: &str) -> PyResult<Converted<'py>> {
        let bare = match values::check(json).and_then(|()| self.policy.bare(json)) {
            Ok(bare) => bare,
            Err(rejection) => return Ok(Err(rejection)),
        };
        let replaced = replace_lone_surrogates(&bare.json);
        let json = replaced.as_deref().unwrap_or(&bare.json);
        let outcome = self.adapter.bind(py).call_method1(intern!(py, "validate"), (json,))?;
        let (instance, faults): (Bound<PyAny>, Vec<(Vec<String>, String)>) = outcome.extract()?;
        if faults.is_empty() {
            return Ok(Ok(instance));
        }
        Ok(Err(Rejection::from_faults(faults.iter().map(|(steps, rule)| {
            let path: Pointer =
                bare.wrapper.into_iter().chain(steps.iter().map(|it| &**it)).collect();
            GateFailure::new(&path.to_string(), rule)
        }))))
    }
}

/// The fields that a model adds to those that were `given`: its shape and its `types`.
pub fn fields(
    adapter: &Bound<'_, PyAny>,
    builder: &Builder,
    given: &Bound<'_, PyDict>,
) -> PyResult<toml::Table> {
    let fields = adapter.call_method1("fields", (builder.selects_a_part(),))?;
    let mut fields = settings::fields(fields.cast()?)?;
    fields.retain(|name, _| !given.contains(name).unwrap_or(false));
    Ok(fields)
}

/// Only a policy's keys can have aliases, and a model's optional fields are not among them yet.
pub fn allow_aliases(adapter: &Bound<'_, PyAny>, builder: Builder) -> PyResult<Builder> {
    let mut keys: Vec<String> = adapter.call_method0("field_keys")?.extract()?;
    keys.retain(|key| builder.has_aliases(key));
    Ok(keys.iter().fold(builder, |builder, key| builder.optional_key(&format!("{key}:any"))))
}
