//! The formats, one a file, and the order in which they are tried.
//!
//! Providers name their fields with plain words, which flat records use too. So the order is that
//! of evidence: shapes that only a provider writes, then the flat fields, then the rest.

mod anthropic;
pub(crate) mod batch;
mod bedrock;
mod bedrock_log;
pub(crate) mod flat;
mod gemini;
pub(crate) mod http;
mod inspect;
mod langchain;
mod llama_cpp;
mod lm_eval;
mod ollama;
mod openai;
mod otel;
mod responses;
mod sglang;
pub(crate) mod tgi;
pub(crate) mod transcript;

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::failure::ReplyFailure;
use crate::fields::Field;
use crate::joined::Joined;
use crate::parts;
use crate::record::{Found, Record};

/// Reads a shape that only a provider writes.
#[inline]
pub(crate) fn read_body<'a>(
    object: Node<'a>,
    record: &Record<'a>,
    buffer: &mut ReplyBuffer,
) -> Option<Found<'a>> {
    openai::read(record, buffer)
        .or_else(|| responses::read(record, buffer))
        .or_else(|| gemini::read(record, buffer))
        .or_else(|| ollama::read(record, buffer))
        .or_else(|| bedrock::read_converse(record, buffer))
        .or_else(|| bedrock_log::read(object, record))
        .or_else(|| anthropic::read(record, buffer))
        .or_else(|| langchain::read(object, record, buffer))
        .or_else(|| inspect::read(object, record))
        .or_else(|| llama_cpp::read(object, record, buffer))
        .or_else(|| sglang::read(record, buffer))
        .or_else(|| tgi::read(object, record, buffer))
}

/// Reads a shape that counts only where no flat field holds a reply.
pub(crate) fn read_rest<'a>(
    object: Node<'a>,
    record: &Record<'a>,
    is_top: bool,
    buffer: &mut ReplyBuffer,
) -> Option<Found<'a>> {
    batch::read(record, is_top, buffer)
        .or_else(|| gemini::read_interaction(record, buffer))
        .or_else(|| bedrock::read_native(object, record, buffer))
        .or_else(|| bedrock_log::read_output(object))
        .or_else(|| langchain::read_result(record))
        .or_else(|| lm_eval::read(object, record))
        .or_else(|| otel::read(record))
        .or_else(|| transcript::read(object, record, buffer))
}

/// Reads a list of choices, messages or content parts. None for any other list.
pub(crate) fn read_list<'a>(list: Node<'a>, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    if otel::is_output(list) {
        otel::push_output(list, buffer);
    } else if transcript::is_turns(list) {
        return Some(transcript::read_turns(list, buffer));
    } else if openai::is_choices(list) {
        buffer.push_choices(Some(list), openai::push_choice);
    } else if parts::is_list(list) {
        parts::push_items(Some(list), buffer);
        buffer.end_choice(None);
    } else {
        return None;
    }
    Some(Found::Replies)
}

/// The failure of an object on the way to a field that the user named.
pub(crate) fn failure_around(object: Node, record: &Record) -> Option<ReplyFailure> {
    let is_providers = openai::is_completion(record)
        || responses::is_body(record)
        || gemini::is_generated(record)
        || gemini::is_interaction(record)
        || anthropic::is_body(record)
        || ollama::is_body(record)
        || parts::is_call(record.kind.word())
        || record.ending.is_stated && record.message.of_type(Type::Object).is_some();
    let is_unfinished = is_chunk(object, record) || gemini::is_running(record);
    let failure = if is_providers { record.ending.failure() } else { record.ending.flat_failure() };
    failure.or(batch::failure(record)).or(is_unfinished.then_some(ReplyFailure::ProviderError))
}

/// True for what can only be a piece of a stream.
#[inline]
pub(crate) fn is_chunk(object: Node, record: &Record) -> bool {
    openai::is_chunk(record)
        || responses::is_event(record)
        || anthropic::is_event(record)
        || llama_cpp::is_chunk(object, record)
        || sglang::is_chunk(record)
        || langchain::is_chunk(object, record)
}

/// True if a list that starts with this value is a stream.
pub(crate) fn opens_stream(first: Node) -> bool {
    let record = &Record::of(first);
    is_chunk(first, record)
        || openai::is_unfinished_text(record)
        || gemini::is_generated(record)
        || ollama::is_body(record) && record.done.flag() == Some(false)
        || bedrock::event(first).is_some()
        || tgi::token(first).is_some()
}

/// Adds one chunk to a stream. False if it is of no known kind.
pub(crate) fn join(chunk: Node, joined: &mut Joined) -> bool {
    let record = &Record::of(chunk);
    let has_failed = record.ending.has_error || record.kind.word() == "error";
    if has_failed {
        joined.failure = Some(ReplyFailure::ProviderError);
    }
    let is_known = openai::join(record, joined)
        .or_else(|| responses::join(chunk, record, joined))
        .or_else(|| anthropic::join(chunk, record, joined))
        .or_else(|| gemini::join(record, joined))
        .or_else(|| ollama::join(record, joined))
        .or_else(|| llama_cpp::join(chunk, record, joined))
        .or_else(|| sglang::join(record, joined))
        .or_else(|| tgi::join(chunk, record, joined))
        .or_else(|| langchain::join(chunk, joined))
        .or_else(|| bedrock::join(chunk, record, joined));
    is_known.is_some() || has_failed
}

/// True if a member is a provider's response, as in an HTTP client's `{"status": 200, "data": …}`.
/// Such an object is no parsed answer.
pub(crate) fn holds_response(object: Node) -> bool {
    object.members().any(|(_, member)| {
        member.kind() == Type::Object && {
            let record = &Record::of(member);
            openai::is_completion(record)
                || responses::is_body(record)
                || gemini::is_generated(record)
                || anthropic::is_body(record)
                || langchain::is_message(member, record) && record.ending.is_stated
        }
    })
}

/// True for a list of LangChain's messages.
pub(crate) fn is_saved_conversation(list: Node) -> bool {
    list.elements().all(|turn| langchain::is_message(turn, &Record::of(turn)))
}

/// True for a stored object that a provider or a client library wrote, and so no model.
pub(crate) fn is_envelope(object: Node, record: &Record) -> bool {
    openai::is_completion(record)
        || responses::is_body(record)
        || gemini::is_generated(record)
        || gemini::is_interaction(record)
        || ollama::is_body(record)
        || anthropic::is_body(record)
        || bedrock::is_native(record)
        || bedrock_log::read(object, record).is_some()
        || bedrock_log::read_output(object).is_some()
        || langchain::is_message(object, record)
        || langchain::is_result(record)
        || batch::is_envelope(record)
        || flat::is_error_body(object, record)
        || http::is_error(object, record)
        || flat::has_reply_field(record) && record.ending.is_stated
        || tgi::is_body(object, record)
        || transcript::is_answer(object)
        || is_chunk(object, record)
}
