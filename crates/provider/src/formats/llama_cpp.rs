//! The `/completion` body of llama.cpp's server. A stream's chunks have `stop` false.

use jsift_tree::Node;

use crate::buffer::ReplyBuffer;
use crate::fields::{Field, has};
use crate::joined::Joined;
use crate::names::Mark;
use crate::record::{Found, Record};
use crate::sink::Sink;

/// Whether it has stopped, if the record is such a body.
#[inline]
fn has_stopped(object: Node, record: &Record) -> Option<bool> {
    record.stop.flag().filter(|_| record.content.is_some() && has(object, Mark::Slot))
}

#[inline]
pub(super) fn is_chunk(object: Node, record: &Record) -> bool {
    has_stopped(object, record) == Some(false)
}

#[inline]
pub(super) fn read<'a>(
    object: Node,
    record: &Record,
    buffer: &mut ReplyBuffer,
) -> Option<Found<'a>> {
    has_stopped(object, record)?;
    buffer.push_text(record.content.word());
    buffer.end_choice(record.ending.failure());
    Some(Found::Replies)
}

pub(super) fn join(chunk: Node, record: &Record, joined: &mut Joined) -> Option<()> {
    let (has_stopped, so_far) = (has_stopped(chunk, record)?, joined.choice(None));
    so_far.push_text(record.content.word());
    if has_stopped {
        so_far.stop(record.ending.failure());
    }
    Some(())
}
