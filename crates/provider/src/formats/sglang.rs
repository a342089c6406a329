//! SGLang's `/generate` body. Each chunk of its stream has the whole text so far.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::failure::ReplyFailure;
use crate::fields::named;
use crate::joined::Joined;
use crate::names::Name;
use crate::record::{Found, Record};
use crate::sink::Sink;

#[inline]
fn text<'a>(record: &Record<'a>) -> Option<&'a str> {
    record.meta_info.and(record.text).and_then(Node::escaped)
}

/// The stop reason is null until the last chunk.
#[inline]
pub(super) fn is_chunk(record: &Record) -> bool {
    let mut members = record.meta_info.into_iter().flat_map(named);
    text(record).is_some()
        && members.any(|(name, it)| name == Name::FinishReason && it.kind() == Type::Null)
}

#[inline]
pub(super) fn read<'a>(record: &Record, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    // Beside a response, `text` is the prompt.
    buffer.push_text(text(record).filter(|_| record.ending.is_stated && !record.has_response())?);
    buffer.end_choice(record.ending.failure());
    Some(Found::Replies)
}

pub(super) fn join(record: &Record, joined: &mut Joined) -> Option<()> {
    let (text, so_far) = (text(record)?, joined.choice(None));
    match text.strip_prefix(&so_far.text) {
        Some(added) => so_far.push_text(added),
        None => so_far.fail(Some(ReplyFailure::ProviderError)),
    }
    so_far.end(record.ending);
    Some(())
}
