//! OpenAI's chat, legacy and Responses bodies, and the servers that imitate them.

use jsift_tree::{Node, Type};

use crate::draft::Draft;
use crate::fields::{Field, fields};
use crate::record::Record;
use crate::{Failure, message, parts, stop};

fields! {
    struct Choice {
        message: "message",
        messages: "messages",
        text: "text",
        delta: "delta",
        finish: "finish_reason",
        stop: "stop_reason",
        error: "error",
    }
}

/// True for a chat or legacy completion.
#[inline]
pub(crate) fn is_completion(record: &Record) -> bool {
    matches!(record.object.word(), "chat.completion" | "text_completion")
        && record.choices.is_some()
        || record.choices.is_some_and(is_choices)
}

/// True for a provider's choices. Those of a quiz may have a `text`, but no stop reason.
pub(crate) fn is_choices(list: Node) -> bool {
    list.at(0).map(Choice::of).is_some_and(|choice| {
        choice.message.of_type(Type::Object).is_some()
            || choice.messages.is_some_and(message::is_transcript)
            || choice.finish.is_some() && choice.delta.is_none()
    })
}

pub(crate) fn read_completion(record: &Record, draft: &mut Draft) {
    let mark = draft.mark();
    draft.push_choices(record.choices, push_choice);
    draft.fail_since(mark, record.error_failure());
}

/// Adds one choice, and gives its failure.
pub(crate) fn push_choice(choice: Node, draft: &mut Draft) -> Option<Failure> {
    let choice = Choice::of(choice);
    match choice.message.or_else(|| message::last_answer(choice.messages?)) {
        Some(message) => message::push(message, draft),
        None => draft.push_text(choice.text),
    }
    let error = choice.error.is_set().then_some(Failure::ProviderError);
    error.or(stop::reason(choice.finish.or(choice.stop)))
}

/// True for a body of the Responses API.
#[inline]
pub(crate) fn is_response(record: &Record) -> bool {
    match record.output.of_type(Type::Array) {
        Some(_) if record.object.word() == "response" => true,
        Some(output) => {
            record.status.is_some() && parts::is_list(output) && !message::is_transcript(output)
        }
        None => {
            record.object.word() == "response" && record.status.is_some() && record.output.is_none()
        }
    }
}

pub(crate) fn read_response(object: Node, record: &Record, draft: &mut Draft) {
    parts::push_items(record.output.elements(), draft);
    let failure = match stop::status(record.status) {
        Some(Failure::Truncated) => {
            let reason = object.get("incomplete_details").and_then(|details| details.get("reason"));
            stop::reason(reason).or(Some(Failure::Truncated))
        }
        failure => failure,
    };
    draft.end_choice(failure.or(record.error_failure()));
}
