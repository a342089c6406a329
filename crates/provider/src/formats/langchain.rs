//! LangChain's messages, as `model_dump`, `message_to_dict` and `dumpd` save them, and its results.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::failure::ReplyFailure;
use crate::fields::Field;
use crate::joined::Joined;
use crate::message::{self, Message, Speaker};
use crate::names::Name;
use crate::record::{Found, Record};
use crate::response::Labels;

/// True for anyone's message. Beside a response, a `type` is the record's label.
#[inline]
pub(super) fn is_message(object: Node, record: &Record) -> bool {
    record.content.or(record.message_member).is_some()
        && record.kind.is_some()
        && record.role.is_none()
        && !record.has_response()
        && Message::unwrapped(object).speaker().is_some()
}

#[inline]
pub(super) fn read<'a>(
    object: Node<'a>,
    record: &Record<'a>,
    buffer: &mut ReplyBuffer,
) -> Option<Found<'a>> {
    if is_message(object, record) {
        let message = Message::unwrapped(object);
        if message.speaker() != Some(Speaker::Assistant) {
            return Some(Found::Nothing);
        }
        message.push_words(buffer);
        buffer.end_choice(message.ending.flat_failure());
        return Some(Found::Replies);
    }
    match record.kind.word() {
        "constructor" => Some(Found::Inside(object.member(Name::Kwargs)?, Labels::default())),
        "ChatGeneration" => {
            message::push(record.message?, buffer);
            buffer.end_choice(None);
            Some(Found::Replies)
        }
        _ => None,
    }
}

/// True for an `LLMResult`, or for a graph's state with its messages.
pub(super) fn is_result(record: &Record) -> bool {
    let first = record.generations.items().next().and_then(|list| list.at(0));
    first.member(Name::ResponseMetadata).or(first.member(Name::Kwargs)).is_some()
        || record.turns.items().next().is_some_and(|turn| is_message(turn, &Record::of(turn)))
}

/// Reads an `LLMResult`, which has a list of generations for each prompt.
pub(super) fn read_result<'a>(record: &Record<'a>) -> Option<Found<'a>> {
    let first = record.generations.items().next()?.at(0).of_type(Type::Object);
    first.member(Name::Text).or(first.member(Name::Kwargs))?;
    Some(Found::Choices(record.generations?, Labels::default()))
}

#[inline]
pub(super) fn is_chunk(object: Node, record: &Record) -> bool {
    record.kind.is_some() && is_message(object, record) && Message::unwrapped(object).is_chunk()
}

pub(super) fn join(chunk: Node, joined: &mut Joined) -> Option<()> {
    let message =
        Some(Message::unwrapped(chunk)).filter(|it| it.kind.word() == "AIMessageChunk")?;
    let so_far = joined.choice(None);
    message.push_words(so_far);
    // A chunk's calls are parsed from a piece of their arguments.
    if so_far.has_calls() {
        so_far.stop(Some(ReplyFailure::ProviderError));
    } else if !message.is_chunk() {
        so_far.stop(message.ending.failure());
    }
    Some(())
}
