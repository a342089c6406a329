//! The lines of batch results. A `response` is unwrapped as any flat field is; the rest is here.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::failure::ReplyFailure;
use crate::fields::Field;
use crate::names::Name;
use crate::record::{Found, Record};
use crate::response::Labels;

/// Reads OpenAI's `body`, Bedrock's `modelOutput` or Anthropic's `result`.
pub(super) fn read<'a>(
    record: &Record<'a>,
    is_top: bool,
    buffer: &mut ReplyBuffer,
) -> Option<Found<'a>> {
    if has_bad_outcome(record) {
        buffer.end_choice(Some(ReplyFailure::ProviderError));
        return Some(Found::Replies);
    }
    // The lines of a batch's input have a `body` too, at the top, with the prompt.
    let is_output =
        |body: &Node| !is_top || record.status_code.is_some() || body.member(Name::Turns).is_none();
    let body = record
        .body
        .filter(is_output)
        .or(record.result.member(Name::Message).filter(|_| outcome(record) == "succeeded"));
    Some(Found::Inside(body.of_type(Type::Object)?, Labels::default()))
}

fn outcome<'a>(record: &Record<'a>) -> &'a str {
    record.result.member(Name::Type).word()
}

fn has_bad_outcome(record: &Record) -> bool {
    match outcome(record) {
        "" | "succeeded" => false,
        "errored" | "canceled" | "expired" => true,
        _ => record.custom_id.is_some(),
    }
}

/// True for a line, or for an HTTP response with its status.
pub(super) fn is_envelope(record: &Record) -> bool {
    record.status_code.and(record.body).is_some() || record.custom_id.is_some() && is_line(record)
}

/// The failure of a line or an HTTP envelope, whatever the body in it says.
#[inline]
pub(crate) fn failure(record: &Record) -> Option<ReplyFailure> {
    let failed = record.status_code.and(record.body).is_some()
        && !record.status_code.spelling().starts_with("200")
        || record.custom_id.is_some()
            && is_line(record)
            && (record.ending.has_error || has_bad_outcome(record));
    failed.then_some(ReplyFailure::ProviderError)
}

/// Vertex leaves `status` empty on success, and repeats the request beside it.
pub(crate) fn has_vertex_failed(object: Node, record: &Record) -> bool {
    !record.status.word().is_empty() && object.member(Name::Request).of_type(Type::Object).is_some()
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
        Some(response) => {
            response.member(Name::Candidates).or(response.member(Name::Feedback)).is_some()
        }
        None => record.error.is_some(),
    };
    object.member(Name::Key).or(object.member(Name::Metadata).filter(|_| is_gemini()))
}

#[inline]
fn is_line(record: &Record) -> bool {
    match record.response {
        Some(response) => response.kind() == Type::Object,
        None => {
            record.error.or(record.result).or(record.body).is_some()
                && record
                    .reply
                    .or(record.completion)
                    .or(record.output)
                    .or(record.text)
                    .or(record.content)
                    .is_none()
        }
    }
}
