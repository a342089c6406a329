//! Content parts and output items. The providers' vocabularies do not clash, so one reader serves.
//!
//! Only what is known to be an answer is read, so a new kind of reasoning part is skipped too.

use jsift_tree::{Node, Type};

use crate::ending::Ending;
use crate::failure::ReplyFailure;
use crate::fields::{Field, fields, has, named};
use crate::names::{Mark, Name};
use crate::sink::{Arguments, Sink};

fields! {
    struct Part {
        kind: Type,
        text: Text,
        thought: Thought,
        refusal: Refusal,
        content: Content,
        phase: Phase,
        call: FunctionCall,
        cited: Cited,
        reasoning: Reasoning,
        server_tool: ServerTool,
        ; ending: Ending
    }
}

fields! {
    struct Call {
        name: Tool,
        function: Function,
        custom: Custom,
        arguments: Arguments,
        parse_error: ParseError,
    }
}

/// True for the type of a part that holds reasoning.
pub(crate) fn is_reasoning(kind: &str) -> bool {
    matches!(kind, "thinking" | "redacted_thinking" | "thought" | "summary_text")
        || kind.starts_with("reasoning")
}

/// True for the type of a call that the caller is to make.
pub(crate) fn is_call(kind: &str) -> bool {
    matches!(kind, "function_call" | "tool_call" | "tool_use" | "custom_tool_call")
}

/// True for the type of a call that the server made, or of any call's result.
pub(crate) fn is_tool_work(kind: &str) -> bool {
    let endings = ["_call", "_tool_use", "_result", "_call_output", "_call_response"];
    !is_call(kind) && endings.iter().any(|ending| kind.ends_with(ending))
}

/// True unless a message's phase or channel marks it as said on the way to the answer.
#[inline]
pub(crate) fn is_final(phase: Option<Node>) -> bool {
    matches!(phase.word(), "" | "final_answer" | "final")
}

/// True for a list with at least one part or item of a known kind.
pub(crate) fn is_list(list: Node) -> bool {
    list.elements().any(|node| {
        let part = Part::of(node);
        match part.kind.word() {
            "" => {
                part.call.or(part.cited).or(part.reasoning).is_some()
                    || part.text.is_some() && is_bare_text(node)
            }
            "text" => part.text.or(part.content).is_some(),
            "message" | "model_output" => part.content.is_some(),
            "output_text" | "refusal" => true,
            kind => is_call(kind) || is_reasoning(kind),
        }
    })
}

/// True for a list of typed parts that has text, and nothing that an answer's own objects would have.
pub(crate) fn is_content(list: Node) -> bool {
    let is_text = |node: Node| {
        let is_own = |key: Node| {
            matches!(Name::of(key.word()), Some(Name::Type | Name::Text | Name::Index))
                || matches!(key.word(), "annotations" | "citations" | "logprobs" | "extras")
        };
        matches!(node.member(Name::Type).word(), "text" | "output_text")
            && node.member(Name::Text).of_type(Type::String).is_some()
            && node.members().all(|(key, _)| is_own(key))
    };
    let is_other = |node: Node| {
        let kind = node.member(Name::Type).word();
        is_reasoning(kind) || is_call(kind) || is_tool_work(kind)
    };
    list.elements().any(is_text) && list.elements().all(|node| is_text(node) || is_other(node))
}

/// An answer may be a list of objects with a `text` too, but they have more to them.
fn is_bare_text(part: Node) -> bool {
    part.members().count() == 1
        || named(part).any(|(name, _)| name == Name::Thought)
        || has(part, Mark::Trace)
}

/// Adds output items: parts, and messages that hold parts. A stored list has earlier rounds too.
pub(crate) fn push_items(items: Option<Node>, sink: &mut impl Sink) {
    let is_input = |item: Node| {
        let kind = item.member(Name::Type).word();
        matches!(kind, "user_input" | "function_result") || kind.ends_with("_call_output")
    };
    let inputs = (1..).zip(items.items()).filter(|&(_, item)| is_input(item));
    let history = inputs.last().map_or(0, |(count, _)| count);
    items.items().skip(history).for_each(|item| push_item(item, sink));
}

pub(crate) fn push_item(node: Node, sink: &mut impl Sink) {
    let item = Part::of(node);
    match item.kind.word() {
        "message" | "model_output" if is_final(item.phase) => {
            push_content(item.content, sink);
            sink.fail(item.ending.failure());
        }
        _ => push_part(node, &item, sink),
    }
}

/// Adds a message's content: a string, a part, or a list of them.
#[inline]
pub(crate) fn push_content(content: Option<Node>, sink: &mut impl Sink) {
    let mut push = |node: Node| match node.escaped() {
        Some(text) => sink.push_text(text),
        None => push_part(node, &Part::of(node), sink),
    };
    match content {
        Some(list) if list.kind() == Type::Array => list.elements().for_each(push),
        Some(node) => push(node),
        None => {}
    }
}

fn push_part(node: Node, part: &Part, sink: &mut impl Sink) {
    match part.kind.word() {
        _ if part.server_tool.is_some() => sink.drop_text(),
        // Gemini's and Bedrock's parts have no type.
        kind @ ("" | "text" | "output_text") => {
            if let Some(call) = part.call {
                push_call(call, Arguments::plain, sink);
            } else if let Some(cited) = part.cited {
                for quote in cited.member(Name::Content).items() {
                    sink.push_text(quote.member(Name::Text).word());
                }
            } else if !part.thought.is_set() && is_final(part.phase) {
                sink.push_text(part.text.or(part.content.filter(|_| kind == "text")).word());
            }
        }
        "refusal" => sink.push_refusal(part.refusal.word()),
        kind if is_call(kind) => {
            let is_encoded = matches!(kind, "function_call" | "tool_call");
            push_call(node, if is_encoded { Arguments::encoded } else { Arguments::plain }, sink);
            sink.fail(part.ending.failure());
        }
        kind if is_tool_work(kind) => sink.drop_text(),
        _ => {}
    }
}

/// Adds the call that an object names or wraps, with its arguments in the given form.
pub(crate) fn push_call<'a>(
    call: Node<'a>,
    form: fn(Option<Node<'a>>) -> Arguments<'a>,
    sink: &mut impl Sink,
) {
    let (outer, id) = (Call::of(call), sink.keeps_asides().then(|| call_id(call)).flatten());
    sink.fail(outer.parse_error.is_set().then_some(ReplyFailure::MalformedCall));
    let (call, form) = match (outer.function.of_type(Type::Object), outer.custom) {
        (Some(function), _) => (Call::of(function), form),
        (None, Some(custom)) => (Call::of(custom), Arguments::plain as _),
        (None, None) => (outer, form),
    };
    sink.push_call(call.name.or(call.function).word(), form(call.arguments));
    if let Some(id) = id {
        sink.push_call_id(id);
    }
}

/// What the call's result must quote. In the Responses API `id` is only the item's.
#[expect(clippy::disallowed_methods, reason = "an id changes no reply, so no archive needs it")]
fn call_id(call: Node<'_>) -> Option<&str> {
    ["call_id", "toolUseId", "id"].into_iter().find_map(|key| call.get(key)?.escaped())
}

/// Adds the text of a message's content, without the calls that it may repeat.
pub(crate) fn push_text_only(content: Option<Node>, sink: &mut impl Sink) {
    sink.push_text(content.word());
    let is_text =
        |part: &Node| part.kind() == Type::String || part.member(Name::Type).word() == "text";
    content.items().filter(is_text).for_each(|part| push_content(Some(part), sink));
}
