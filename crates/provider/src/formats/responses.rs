//! OpenAI's Responses API.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::ending::Ending;
use crate::fields::Field;
use crate::joined::Joined;
use crate::message::{Message, Speaker};
use crate::names::Name;
use crate::parts;
use crate::record::{Found, Record};

#[inline]
pub(super) fn is_body(record: &Record) -> bool {
    let is_named = record.object.word() == "response";
    match record.output.of_type(Type::Array) {
        Some(output) => {
            let is_prompt = |item| Message::of(item).speaker() == Some(Speaker::Other);
            is_named
                || record.status.is_some()
                    && parts::is_list(output)
                    && !output.elements().any(is_prompt)
        }
        None => is_named && record.status.is_some() && record.output.is_none(),
    }
}

#[inline]
pub(super) fn read<'a>(record: &Record, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    is_body(record).then(|| {
        parts::push_items(record.output, buffer);
        buffer.end_choice(record.ending.failure());
        Found::Replies
    })
}

#[inline]
pub(super) fn is_event(record: &Record) -> bool {
    // The last event has the whole response, and is read as any wrapper is.
    record.kind.word().starts_with("response.") && !is_last_event(record)
}

fn is_last_event(record: &Record) -> bool {
    matches!(record.kind.word(), "response.completed" | "response.incomplete" | "response.failed")
}

/// Items and the response come whole at their ends, so the deltas are not needed.
pub(super) fn join(event: Node, record: &Record, joined: &mut Joined) -> Option<()> {
    let kind = record.kind.word().strip_prefix("response.")?;
    let so_far = joined.choice(None);
    if let Some(item) = event.member(Name::Item).filter(|_| kind == "output_item.done") {
        parts::push_item(item, so_far);
    } else if let Some(response) = record.response.filter(|_| is_last_event(record)) {
        let output = response.member(Name::Output);
        if output.is_set() {
            so_far.clear();
            parts::push_items(output, so_far);
        }
        let failure = Ending::of(response).failure();
        if failure.is_some() || kind == "completed" {
            so_far.stop(failure);
        }
    }
    Some(())
}
