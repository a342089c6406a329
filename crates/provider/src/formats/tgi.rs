//! The `/generate` body of Text Generation Inference, which has its stop reason in `details`.

use jsift_tree::Node;

use crate::buffer::ReplyBuffer;
use crate::fields::Field;
use crate::joined::Joined;
use crate::names::Name;
use crate::record::{Found, Record};
use crate::sink::Sink;

/// The `details` are there only on request.
pub(super) fn is_body(object: Node, record: &Record) -> bool {
    let is_own =
        |key: Node| matches!(Name::of(key.word()), Some(Name::GeneratedText | Name::Details));
    record.generated_text.is_some()
        && (record.ending.is_stated || object.members().all(|(key, _)| is_own(key)))
}

#[inline]
pub(super) fn read<'a>(record: &Record, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    buffer.push_text(record.generated_text.filter(|_| record.ending.is_stated)?.escaped()?);
    buffer.end_choice(record.ending.flat_failure());
    Some(Found::Replies)
}

/// The token of a stream's chunk.
pub(super) fn token(chunk: Node<'_>) -> Option<Node<'_>> {
    chunk.member(Name::Token).filter(|token| token.member(Name::Special).is_some())
}

/// The last chunk has the whole text.
pub(super) fn join(chunk: Node, record: &Record, joined: &mut Joined) -> Option<()> {
    token(chunk)?;
    if let Some(text) = record.generated_text {
        let so_far = joined.choice(None);
        so_far.push_text(text.word());
        so_far.stop(record.ending.failure());
    }
    Some(())
}
