//! OpenTelemetry's GenAI output messages: alone, or in the attributes of a span or an event.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::fields::Field;
use crate::message::{self, Message};
use crate::names::Name;
use crate::record::{Found, Record};
use crate::response::Labels;

pub(super) fn read<'a>(record: &Record<'a>) -> Option<Found<'a>> {
    let is_output =
        |pair: &Node| Name::of(pair.member(Name::Key).word()) == Some(Name::OutputMessages);
    // OTLP lists the attributes as keys and typed values.
    let listed =
        || record.attributes.items().find(is_output).member(Name::Value).member(Name::StringValue);
    let mapped = || record.attributes.filter(|map| map.member(Name::OutputMessages).is_some());
    let inside = record.output_messages.or_else(mapped).or_else(listed)?;
    Some(Found::Inside(inside, Labels::default()))
}

/// True for output messages, each of which is a choice and not a turn.
pub(super) fn is_output(list: Node) -> bool {
    let is_choice = |node: Node| {
        let message = Message::of(node);
        node.member(Name::Parts).of_type(Type::Array).is_some()
            && message.is_assistants()
            && message.ending.is_stated
    };
    list.is_set() && list.elements().all(is_choice)
}

pub(super) fn push_output(list: Node, buffer: &mut ReplyBuffer) {
    buffer.push_choices(Some(list), |choice, buffer| {
        message::push(choice, buffer);
        None
    });
}
