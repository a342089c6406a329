//! Ollama's chat and generate bodies. A stream's chunks look the same, with `done` false.

use jsift_tree::Type;

use crate::buffer::ReplyBuffer;
use crate::fields::Field;
use crate::joined::Joined;
use crate::message;
use crate::record::{Found, Record};
use crate::sink::Sink;

/// True for either body. A flat record may have a `response` and a `done` of its own.
#[inline]
pub(super) fn is_body(record: &Record) -> bool {
    record.done.flag().is_some()
        && match record.message.of_type(Type::Object) {
            Some(_) => !record.response.is_set(),
            None => {
                record.response.of_type(Type::String).is_some()
                    && (record.model.is_some() || record.ending.is_stated)
            }
        }
}

/// Reads a chat. What `generate` gives is a flat record.
#[inline]
pub(super) fn read<'a>(record: &Record, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    message::push(record.message.of_type(Type::Object).filter(|_| is_body(record))?, buffer);
    buffer.end_choice(record.ending.failure());
    Some(Found::Replies)
}

pub(super) fn join(record: &Record, joined: &mut Joined) -> Option<()> {
    let (is_done, so_far) = (record.done.flag()?, joined.choice(None));
    match record.message {
        Some(message) => message::push(message, so_far),
        None => so_far.push_text(record.response.word()),
    }
    // `done` decides, as older servers give no `done_reason` at all.
    if is_done {
        so_far.stop(record.ending.failure());
    }
    Some(())
}
