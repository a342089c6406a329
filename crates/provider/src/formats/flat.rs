//! Records that people lay out themselves, with the reply in a field such as `response`.

use jsift_tree::{Node, Type};

use crate::fields::{Field, has};
use crate::message::{Message, Speaker};
use crate::names::{Mark, Name};
use crate::parts;
use crate::record::Record;

pub(crate) fn has_reply_field(record: &Record) -> bool {
    record.has_response() || record.text.or(record.content).or(record.message).is_some()
}

/// True if `text` and `content` are another speaker's words, commentary or reasoning. At the top of
/// a record `"type": "reasoning"` is more likely a task's category, and a `phase` an experiment's.
#[inline]
pub(crate) fn is_aside(object: Node, record: &Record, is_top: bool) -> bool {
    // These names may hold a person or a model, so only a known prompter counts.
    if let Some(speaker) = record.speaker
        && Speaker::named(speaker.member(Name::Role).unwrap_or(speaker).word()) == Speaker::Other
    {
        return true;
    }
    if record.role.or(record.kind).or(record.message_member).is_none() {
        return false;
    }
    let (message, kind) = (Message::unwrapped(object), record.kind.word());
    let is_commentary = match message.speaker() {
        Some(Speaker::Assistant) => !parts::is_final(message.phase),
        Some(_) => return true,
        None => matches!(message.phase.word(), "commentary" | "analysis"),
    };
    is_commentary
        || matches!(kind, "user" | "human" | "input_text" | "tool_result")
        || object.member(Name::Thought).flag() == Some(true)
        || !is_top && (parts::is_reasoning(kind) || parts::is_tool_work(kind))
}

/// True if a `refusal` stands beside the reply, and is not a label that denies one.
#[inline]
pub(crate) fn has_refusal(object: Node, record: &Record) -> bool {
    let refusal = record.message_member.and_then(|_| object.member(Name::Refusal));
    refusal.is_set()
        && !["no", "none", "n/a"].iter().any(|it| refusal.word().eq_ignore_ascii_case(it))
}

/// True for an error as APIs word it, with nothing beside it that could be an answer.
pub(super) fn is_error_body(object: Node, record: &Record) -> bool {
    record.error.member(Name::Message).is_some() && has_only_known_members(object, record)
        || record.object.word() == "error" && record.message.is_some()
}

/// True if an object in a reply's field is about a reply, and false if it may be the parsed answer.
pub(crate) fn is_wrapper(object: Node, record: &Record) -> bool {
    let is_accounted = || has(object, Mark::Accounting);
    let holds_reply = has_reply_field(record)
        || record.turns.or(record.body).or(record.output_messages).is_some();
    let is_spoken = Speaker::named(record.role.word()) != Speaker::Unknown;
    record.ending.is_stated
        || record.status_code.and(record.body).is_some()
        || record.output_messages.is_some()
        || record.model.is_some() && is_accounted()
        || holds_reply && (is_spoken || record.model.is_some() || is_accounted())
        || (holds_reply || record.ending.has_error || !object.is_set())
            && has_only_known_members(object, record)
}

/// A `code` is known only beside an error: an answer may have one too.
fn has_only_known_members(object: Node, record: &Record) -> bool {
    let is_known = |mark| mark != Mark::Fault || record.ending.has_error;
    object.members().all(|(key, _)| {
        Name::of(key.word()).is_some_and(|name| !name.is_inner() && !name.is_everyday())
            || Mark::of(key.word()).is_some_and(is_known)
    })
}

/// True for a list of strings, each of which is a choice.
pub(crate) fn is_texts(list: Node) -> bool {
    let is_text = |node: Node| node.kind() == Type::String;
    let mut values = list.elements().filter(|node| node.kind() != Type::Null).peekable();
    values.peek().is_some() && values.all(is_text)
}
