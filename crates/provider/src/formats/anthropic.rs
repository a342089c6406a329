//! Anthropic's Messages API.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::ending::Ending;
use crate::fields::Field;
use crate::joined::{self, Joined};
use crate::message::Speaker;
use crate::names::Name;
use crate::parts;
use crate::record::{Found, Record};
use crate::sink::{Arguments, Sink};

#[inline]
pub(super) fn is_body(record: &Record) -> bool {
    record.kind.word() == "message"
        && record.role.is_none_or(|role| Speaker::named(role.word()) == Speaker::Assistant)
        && record.content.of_type(Type::Array).is_some()
        && record.content.items().all(|block| block.kind() == Type::Object)
}

#[inline]
pub(super) fn read<'a>(record: &Record, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    // A message with calls or a phase beside its content is another format's.
    (is_body(record) && record.message_member.is_none()).then(|| {
        parts::push_content(record.content, buffer);
        buffer.end_choice(record.ending.failure());
        Found::Replies
    })
}

#[inline]
pub(super) fn is_event(record: &Record) -> bool {
    let kind = record.kind.word();
    kind.starts_with("content_block_")
        || matches!(kind, "message_start" | "message_delta" | "message_stop")
}

pub(super) fn join(event: Node, record: &Record, joined: &mut Joined) -> Option<()> {
    let (so_far, index) = (is_event(record).then(|| joined.choice(None))?, joined::index(event));
    if let Some(block) = event.member(Name::Block).filter(|_| record.kind.word().ends_with("start"))
    {
        if block.member(Name::Type).word() == "tool_use" {
            let input = block.member(Name::Arguments).filter(|input| input.is_set());
            let input =
                input.map_or(Arguments::Encoded(""), |input| Arguments::Value(input.json()));
            let [id, name] = [Name::Id, Name::Tool].map(|name| block.member(name).word());
            so_far.push_piece(index, id, name, input);
        } else {
            parts::push_content(Some(block), so_far);
        }
    }
    if let Some(delta) = record.delta {
        match delta.member(Name::Type).word() {
            "text_delta" => so_far.push_text(delta.member(Name::Text).word()),
            // The input of a tool that the server runs comes in the same way.
            "input_json_delta" if so_far.has_call_at(index) => {
                let piece = Arguments::Encoded(delta.member(Name::PartialJson).word());
                so_far.push_piece(index, "", "", piece);
            }
            _ => so_far.end(Ending::of(delta)),
        }
    }
    Some(())
}
