//! Bedrock's Converse body, and the native bodies of the models that it hosts.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::ending::Ending;
use crate::failure::ReplyFailure;
use crate::fields::{Field, fields};
use crate::joined::{self, Joined};
use crate::message;
use crate::names::{Mark, Name};
use crate::record::{Found, Record};
use crate::sink::{Arguments, Sink};

fields! {
    /// One of Titan's `results`, Mistral's `outputs`, Cohere's `generations` or AI21's `completions`.
    struct Generation {
        own_text: Generation,
        text: Text,
        data: Data,
        ; ending: Ending
    }
}

impl<'a> Generation<'a> {
    fn text(&self) -> Option<Node<'a>> {
        self.own_text.or(self.text).or_else(|| self.data.member(Name::Text))
    }
}

#[inline]
pub(super) fn read_converse<'a>(record: &Record, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    let output = record.output.filter(|_| record.ending.is_stated);
    message::push(output.member(Name::Message).of_type(Type::Object)?, buffer);
    buffer.end_choice(record.ending.failure());
    Some(Found::Replies)
}

/// True for Llama's one `generation`, or for another model's list.
pub(super) fn is_native(record: &Record) -> bool {
    record.generation.of_type(Type::String).is_some() && record.ending.is_stated
        || record
            .generations
            .items()
            .next()
            .map(Generation::of)
            .is_some_and(|first| first.ending.is_stated && first.text().is_some())
}

pub(super) fn read_native<'a>(
    object: Node,
    record: &Record,
    buffer: &mut ReplyBuffer,
) -> Option<Found<'a>> {
    if is_error(object, record) {
        buffer.end_choice(Some(ReplyFailure::ProviderError));
    } else if !is_native(record) {
        return None;
    } else if let Some(text) = record.generation.and_then(Node::escaped) {
        buffer.push_text(text);
        buffer.end_choice(None);
    } else {
        buffer.push_choices(record.generations, |generation, buffer| {
            let generation = Generation::of(generation);
            buffer.push_text(generation.text().word());
            generation.ending.failure()
        });
    }
    Some(Found::Replies)
}

/// True for an error body, which has a `message` and at most the exception's name beside it.
fn is_error(object: Node, record: &Record) -> bool {
    record.message.of_type(Type::String).is_some()
        && object.members().all(|(key, _)| {
            Name::of(key.word()) == Some(Name::Message) || Mark::of(key.word()) == Some(Mark::Trace)
        })
}

/// What an event of `ConverseStream` holds.
pub(super) fn event(chunk: Node<'_>) -> Option<Node<'_>> {
    chunk.member(Name::BlockEvent).of_type(Type::Object)
}

pub(super) fn join(chunk: Node, record: &Record, joined: &mut Joined) -> Option<()> {
    if let Some(event) = event(chunk) {
        let (so_far, piece) =
            (joined.choice(None), event.member(Name::Delta).or(event.member(Name::Block)));
        so_far.push_text(piece.member(Name::Text).word());
        if let Some(call) = piece.member(Name::FunctionCall) {
            let [name, input] = [Name::Tool, Name::Arguments].map(|name| call.member(name).word());
            so_far.push_piece(joined::index(event), "", name, Arguments::Encoded(input));
        }
        so_far.end(Ending::of(event));
        return Some(());
    }
    let piece = Generation::of(record.generations.items().next().unwrap_or(chunk));
    let text = piece.text().or(record.completion).of_type(Type::String)?;
    let so_far = joined.choice(None);
    so_far.push_text(text.word());
    so_far.end(piece.ending);
    // A `text` alone does not show that this is a stream.
    (piece.text.is_none() || piece.ending.is_stated).then_some(())
}
