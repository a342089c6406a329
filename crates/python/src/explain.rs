//! `jsift.Explanation`.

use jsift::{Policy, Reason};
use pyo3::prelude::*;

use crate::model::Model;
use crate::reply::{self, Indexer};
use crate::response::Reply;
use crate::verdict::{Rejection, Verdict};

pub fn explain<'py>(
    policy: &Policy,
    model: Option<&Model>,
    reply: &Reply<'py>,
    references: &[&str],
) -> PyResult<Bound<'py, PyAny>> {
    let (py, object) = (reply.object.py(), &reply.object);
    let not_text =
        |at| Rejection::new(policy.reject(Reason::Malformed).at(at), object, "").raise(py);
    let text = reply::text(object)?.map_err(not_text)?;
    let mut explanation = policy.explain_with(&text, references);
    let verdict = match reply.text(policy)? {
        Ok(_) => Verdict::new(object, explanation.verdict.clone(), model)?,
        Err(rejection) => Verdict::unread(reply, rejection),
    };
    match (verdict.rejection().cloned(), reply.failure) {
        (Some(rejection), Some(_)) => {
            explanation
                .overrule(rejection, "a response must hold one reply, and say that it finished");
        }
        (Some(rejection), None) if explanation.verdict.is_ok() => {
            explanation.overrule(rejection, "the chosen value must fit the model");
        }
        _ => {}
    }

    let mut indexer = Indexer::new(object, &text);
    let parts = Vec::from_iter(explanation.parts.iter().map(|part| {
        let span = (indexer.index(part.span.start), indexer.index(part.span.end));
        (span, part.role.code(), part.to_string())
    }));
    let hints = Vec::from_iter(explanation.hints.iter().map(ToString::to_string));
    let shown = jsift_render::plain("reply", &text, &explanation);
    let fields = (verdict, parts, explanation.rule(), hints, shown);
    py.import("jsift._explanation")?.getattr("Explanation")?.call1(fields)
}
