//! OpenAI's chat and legacy completions, and the servers that imitate them.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::ending::Ending;
use crate::failure::ReplyFailure;
use crate::fields::{Field, fields};
use crate::joined::{self, Joined};
use crate::message::{self, Message};
use crate::names::Name;
use crate::parts;
use crate::record::{Found, Record};
use crate::sink::{Arguments, Sink};

fields! {
    struct Choice {
        message: Message,
        messages: Turns,
        text: Text,
        delta: Delta,
        ; ending: Ending
    }
}

impl Choice<'_> {
    fn is_piece(&self) -> bool {
        self.delta.of_type(Type::Object).is_some() && self.message.is_none()
    }
}

/// True for a chat or legacy completion.
#[inline]
pub(super) fn is_completion(record: &Record) -> bool {
    record.choices.is_some_and(|choices| {
        matches!(record.object.word(), "chat.completion" | "text_completion") || is_choices(choices)
    })
}

/// True for a provider's choices. Those of a quiz may have a `text`, but no stop reason.
pub(super) fn is_choices(list: Node) -> bool {
    list.at(0).map(Choice::of).is_some_and(|choice| {
        choice.message.of_type(Type::Object).is_some()
            || choice.messages.items().any(|turn| Message::of(turn).is_assistants())
            || choice.ending.is_stated && choice.text.is_some()
            || list.at(0).member(Name::FinishReason).is_some() && !has_other_text(list)
    })
}

/// True if the first of a list holds its text where no choice does.
fn has_other_text(list: Node) -> bool {
    let names =
        [Name::Content, Name::Response, Name::Output, Name::Completion, Name::GeneratedText];
    names.into_iter().any(|name| list.at(0).member(name).is_some())
}

#[inline]
pub(super) fn read<'a>(record: &Record, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    is_completion(record).then(|| {
        buffer.push_choices(record.choices, push_choice);
        Found::Replies
    })
}

/// Adds one choice, and gives its failure.
pub(super) fn push_choice(choice: Node, buffer: &mut ReplyBuffer) -> Option<ReplyFailure> {
    let choice = Choice::of(choice);
    match choice.message.or_else(|| choice.messages.items().last()) {
        Some(message) => message::push(message, buffer),
        None => buffer.push_text(choice.text.word()),
    }
    let is_broken = choice.ending.has_error || choice.is_piece();
    is_broken.then_some(ReplyFailure::ProviderError).or(choice.ending.failure())
}

#[inline]
pub(super) fn is_chunk(record: &Record) -> bool {
    match record.object.word() {
        "chat.completion" => false,
        "chat.completion.chunk" => true,
        _ => record.choices.items().next().is_some_and(|first| Choice::of(first).is_piece()),
    }
}

/// True for a legacy completion with no stop reason, or the chunk without choices that Azure sends first.
pub(super) fn is_unfinished_text(record: &Record) -> bool {
    match record.choices.items().next().map(Choice::of) {
        Some(first) => record.object.word() == "text_completion" && !first.ending.is_stated,
        None => record.choices.of_type(Type::Array).and(record.object).is_some(),
    }
}

pub(super) fn join(record: &Record, joined: &mut Joined) -> Option<()> {
    for node in record.choices.of_type(Type::Array)?.elements() {
        let (choice, so_far) = (Choice::of(node), joined.choice(joined::index(node)));
        so_far.push_text(choice.text.filter(|_| choice.delta.is_none()).word());
        if let Some(delta) = choice.delta.map(Message::of) {
            parts::push_content(delta.content, so_far);
            so_far.push_refusal(delta.refusal.word());
            for call in delta.tool_calls.items().chain(delta.function_call) {
                let function = call.member(Name::Function).unwrap_or(call);
                let name = function.member(Name::Tool).word();
                let arguments = function.member(Name::Arguments);
                let arguments =
                    arguments.map_or(Arguments::Encoded(""), |it| Arguments::encoded(Some(it)));
                so_far.push_piece(
                    joined::index(call),
                    call.member(Name::Id).word(),
                    name,
                    arguments,
                );
            }
        }
        so_far.end(choice.ending);
    }
    Some(())
}
