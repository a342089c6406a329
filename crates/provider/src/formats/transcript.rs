//! Transcripts, ShareGPT's conversations and lone messages. Only a closing turn of the assistant's
//! is a reply: one that a question follows may be an example in the prompt.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::fields::{Field, named};
use crate::message::{self, Message, Speaker};
use crate::names::Name;
use crate::parts;
use crate::record::{Found, Record};

/// True for a message of the assistant's.
pub(super) fn is_answer(turn: Node) -> bool {
    let message = Message::unwrapped(turn);
    message.is_assistants() && (message.content.is_some() || message.has_more_than_text())
}

/// True for a list of turns. Output items have a role too, but only the assistant's, and a type.
pub(crate) fn is_turns(list: Node) -> bool {
    list.elements().map(Message::unwrapped).any(|turn| {
        let has_words = turn.content.or(turn.text).is_some() || turn.has_more_than_text();
        match turn.speaker() {
            Some(Speaker::Assistant) => has_words && turn.kind.word() != "message",
            speaker => has_words && speaker == Some(Speaker::Other),
        }
    })
}

/// Reads the closing turn: a message, or the calls that the Responses API lists as items.
pub(crate) fn read_turns<'a>(turns: Node, buffer: &mut ReplyBuffer) -> Found<'a> {
    let is_call = |item: Node| parts::is_call(item.member(Name::Type).word());
    let Some(last) = turns.elements().last() else { return Found::Nothing };
    if is_call(last) {
        let others = (1..).zip(turns.elements()).filter(|&(_, item)| !is_call(item));
        let history = others.last().map_or(0, |(count, _)| count);
        turns.elements().skip(history).for_each(|call| parts::push_item(call, buffer));
    } else if Message::unwrapped(last).is_assistants() {
        message::push(last, buffer);
    } else {
        return Found::Nothing;
    }
    buffer.end_choice(None);
    Found::Replies
}

/// Reads a record that is the assistant's message, if there is more to it than its text.
#[inline]
pub(crate) fn read_message<'a>(
    object: Node,
    record: &Record,
    buffer: &mut ReplyBuffer,
) -> Option<Found<'a>> {
    record.message_member?;
    let message = Message::of(object);
    let is_own = message.is_assistants()
        || message.speaker().is_none()
            && message.tool_calls.items().next().is_some()
            && record.content.is_some()
            && !record.has_response();
    (is_own && message.has_more_than_text()).then(|| {
        message.push_words(buffer);
        buffer.end_choice(None);
        Found::Replies
    })
}

pub(super) fn read<'a>(
    object: Node,
    record: &Record,
    buffer: &mut ReplyBuffer,
) -> Option<Found<'a>> {
    let itself = Message::of(object);
    let has_content =
        named(object).any(|(name, _)| matches!(name, Name::Content | Name::Parts | Name::Value));
    if itself.is_assistants() && has_content {
        itself.push_words(buffer);
    } else if let Some(inner) = record.message.filter(|&it| Message::unwrapped(it).is_assistants())
    {
        message::push(inner, buffer);
    } else {
        let turns = record.turns.of_type(Type::Array)?;
        return Some(read_turns(turns, buffer));
    }
    buffer.end_choice(None);
    Some(Found::Replies)
}
