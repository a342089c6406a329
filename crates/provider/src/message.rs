//! Chat messages: alone, as Anthropic's response is, inside another body, or in a transcript.

use jsift_tree::{Node, Type};

use crate::draft::{Arguments, Draft};
use crate::fields::{Field, fields};
use crate::record::Record;
use crate::{NoReply, parts};

fields! {
    struct Message {
        content: "content" | "parts" | "value",
        text: "text",
        refusal: "refusal",
        tool_calls: "tool_calls",
        function_call: "function_call",
    }
}

impl<'a> Message<'a> {
    /// The call in the older field, where some servers put a nameless one in every message.
    fn legacy_call(&self) -> Option<Node<'a>> {
        self.function_call.filter(|call| call.get("name").is_set() && !self.tool_calls.is_set())
    }
}

fields! {
    struct Turn {
        role: "role" | "from",
        kind: "type",
    }
}

fields! {
    struct ToolCall {
        function: "function",
        custom: "custom",
    }
}

/// True for the names that formats give the model's side.
pub(crate) fn is_assistant(role: Option<Node>) -> bool {
    let role = role.word();
    ["assistant", "gpt", "model"].iter().any(|name| role.eq_ignore_ascii_case(name))
}

/// Adds a message's text, refusal and calls to the open choice.
pub(crate) fn push(message: Node, draft: &mut Draft) {
    let message = Message::of(message);
    parts::push_content(message.content.or(message.text), draft);
    if message.refusal.is_set() {
        draft.push_refusal(message.refusal);
    }
    for call in message.tool_calls.elements() {
        match ToolCall::of(call) {
            ToolCall { function: None, custom: Some(custom) } => {
                parts::push_call(custom, Arguments::Plain, draft);
            }
            ToolCall { function, .. } => {
                parts::push_call(function.unwrap_or(call), Arguments::Encoded, draft);
            }
        }
    }
    if let Some(function) = message.legacy_call() {
        parts::push_call(function, Arguments::Encoded, draft);
    }
}

/// True for Anthropic's response, and for an assistant's message with more to it than `content`.
pub(crate) fn is_body(object: Node, record: &Record) -> bool {
    if !is_assistant(record.role) {
        return record.role.is_none() && is_anthropic(record);
    }
    is_anthropic(record) || {
        let message = Message::of(object);
        message.tool_calls.is_set() || message.legacy_call().is_some() || message.refusal.is_set()
    }
}

fn is_anthropic(record: &Record) -> bool {
    record.kind.word() == "message"
        && record.content.of_type(Type::Array).is_some()
        && record.content.elements().all(|block| block.kind() == Type::Object)
}

/// The assistant's message that a record is, or holds under `message`.
pub(crate) fn lone<'a>(object: Node<'a>, record: &Record<'a>) -> Option<Node<'a>> {
    let has_content = || ["content", "parts", "value"].iter().any(|key| object.get(key).is_some());
    let itself = (is_assistant(record.role) && has_content()).then_some(object);
    itself.or(record.message.filter(is_answer))
}

fn is_answer(turn: &Node) -> bool {
    is_assistant(Turn::of(*turn).role)
}

/// True for a list of turns. Output items have a role too, but only the assistant's, and a type.
pub(crate) fn is_transcript(list: Node) -> bool {
    let mut turns = list.elements().map(Turn::of);
    turns.any(|turn| turn.role.is_some() && (turn.kind.is_none() || !is_assistant(turn.role)))
}

/// The very last turn, if it is the assistant's.
#[inline]
pub(crate) fn closing_answer(turns: Option<Node>) -> Option<Node> {
    turns?.elements().last().filter(is_answer)
}

/// The assistant's last turn, whatever follows it.
pub(crate) fn last_answer(turns: Node) -> Option<Node> {
    turns.elements().filter(is_answer).last()
}

/// Reads the assistant's last turn as one choice.
pub(crate) fn read_last_turn(turns: Node, draft: &mut Draft) -> Result<(), NoReply> {
    push(last_answer(turns).ok_or(NoReply::Missing)?, draft);
    draft.end_choice(None);
    Ok(())
}

/// Reads `messages` or `conversations`, unless they are only the prompt.
pub(crate) fn read_transcript(
    object: Node,
    record: &Record,
    draft: &mut Draft,
) -> Result<(), NoReply> {
    let turns = record.turns.ok_or(NoReply::Missing)?;
    // Where the request failed, or the replies are a preference pair, earlier answers are history.
    let is_prompt = (record.error.is_set() || object.get("chosen").is_set())
        && closing_answer(record.turns).is_none();
    if is_prompt { Err(NoReply::Missing) } else { read_last_turn(turns, draft) }
}
