//! The lines of batch results. A `response` is unwrapped as any flat field is; the rest is here.

use jsift_tree::{Node, Type};

use crate::fields::{Field, fields};
use crate::record::Record;
use crate::{Failure, gemini};

fields! {
    /// Anthropic's `result`.
    struct Outcome {
        kind: "type",
        message: "message",
    }
}

fields! {
    struct GeminiLine {
        key: "key",
        metadata: "metadata",
    }
}

/// OpenAI's `body`, Bedrock's `modelOutput` or Anthropic's `result/message`.
pub(crate) fn body<'a>(record: &Record<'a>, depth: usize) -> Option<Node<'a>> {
    let anthropic = || {
        let outcome = Outcome::of(record.result?);
        outcome.message.filter(|_| outcome.kind.word() == "succeeded")
    };
    // The lines of a batch's input have a `body` too, at the top, with the prompt's `messages`.
    let is_output =
        |body: &Node| depth > 0 || record.status_code.is_some() || body.get("messages").is_none();
    record.body.filter(is_output).or_else(anthropic).of_type(Type::Object)
}

/// True for a failed request that left no body.
pub(crate) fn has_failed(record: &Record) -> bool {
    let outcome = record.result.and_then(|result| Outcome::of(result).kind);
    matches!(outcome.word(), "errored" | "canceled" | "expired") || has_bad_status(record)
}

/// The failure of a line or an HTTP envelope, whatever the body in it says.
#[inline]
pub(crate) fn failure(record: &Record) -> Option<Failure> {
    let failed = record.body.of_type(Type::Object).is_some() && has_bad_status(record)
        || record.custom_id.is_some() && is_line(record) && record.error.is_set();
    failed.then_some(Failure::ProviderError)
}

/// Vertex leaves `status` empty on success, and repeats the request beside it.
pub(crate) fn vertex_failure(object: Node, record: &Record) -> Option<Failure> {
    let failed =
        !record.status.word().is_empty() && object.get("request").of_type(Type::Object).is_some();
    failed.then_some(Failure::ProviderError)
}

/// The id that the caller gave the request, if the record is a batch line.
#[inline]
pub(crate) fn caller_id<'a>(object: Node<'a>, record: &Record<'a>) -> Option<Node<'a>> {
    if !is_line(record) {
        return None;
    }
    if record.custom_id.or(record.id).is_some() {
        return record.custom_id;
    }
    let is_gemini = || match record.response {
        Some(response) => gemini::is_generated(&Record::of(response)),
        None => record.error.is_some(),
    };
    let line = GeminiLine::of(object);
    line.key.or(line.metadata.filter(|_| is_gemini()))
}

#[inline]
fn is_line(record: &Record) -> bool {
    match record.response {
        Some(response) => response.kind() == Type::Object,
        None => {
            record.completion.or(record.output).or(record.text).or(record.content).is_none()
                && record.error.or(record.result).or(record.body).is_some()
        }
    }
}

fn has_bad_status(record: &Record) -> bool {
    record.status_code.of_type(Type::Number).is_some_and(|code| !code.json().starts_with("200"))
}
