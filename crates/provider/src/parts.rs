//! Content parts and output items. The providers' vocabularies do not clash, so one reader serves.
//!
//! Only what is known to be an answer is read, so a new kind of reasoning part is skipped too.

use jsift_tree::{Node, Type};

use crate::draft::{Arguments, Draft};
use crate::fields::{Field, fields};

fields! {
    struct Part {
        kind: "type",
        text: "text",
        thought: "thought",
        refusal: "refusal",
        content: "content",
        phase: "phase",
        call: "functionCall" | "function_call" | "toolUse",
        cited: "citationsContent",
        reasoning: "reasoningContent",
    }
}

fields! {
    struct Call {
        name: "name",
        arguments: "arguments" | "args" | "input",
    }
}

/// True for the type of a part that holds reasoning.
pub(crate) fn is_reasoning(kind: Option<Node>) -> bool {
    matches!(kind.word(), "thinking" | "redacted_thinking" | "thought" | "summary_text")
        || kind.word().starts_with("reasoning")
}

/// True for a list with at least one part or item of a known kind.
pub(crate) fn is_list(list: Node) -> bool {
    list.elements().map(Part::of).any(|part| match part.kind.word() {
        "" => part.text.or(part.call).or(part.cited).or(part.reasoning).is_some(),
        "text" | "output_text" | "refusal" | "message" | "model_output" => true,
        "tool_use" | "function_call" | "custom_tool_call" => true,
        _ => is_reasoning(part.kind),
    })
}

/// Adds output items: parts, and messages that hold parts.
pub(crate) fn push_items<'a>(items: impl Iterator<Item = Node<'a>>, draft: &mut Draft) {
    for node in items {
        let item = Part::of(node);
        match (item.kind.word(), item.phase.word()) {
            ("message" | "model_output", "" | "final_answer") => push_content(item.content, draft),
            _ => push_part(node, &item, draft),
        }
    }
}

/// Adds a message's content: a string, a part, or a list of them.
pub(crate) fn push_content(content: Option<Node>, draft: &mut Draft) {
    let mut push = |node: Node| match node.kind() {
        Type::String => draft.push_text(Some(node)),
        _ => push_part(node, &Part::of(node), draft),
    };
    match content {
        Some(list) if list.kind() == Type::Array => list.elements().for_each(push),
        Some(node) => push(node),
        None => {}
    }
}

fn push_part(node: Node, part: &Part, draft: &mut Draft) {
    match part.kind.word() {
        // Gemini's and Bedrock's parts have no type.
        "" | "text" | "output_text" => {
            if let Some(call) = part.call {
                push_call(call, Arguments::Plain, draft);
            } else if let Some(cited) = part.cited {
                for quote in cited.get("content").elements() {
                    draft.push_text(quote.get("text"));
                }
            } else if !part.thought.is_set() {
                draft.push_text(part.text);
            }
        }
        "refusal" => draft.push_refusal(part.refusal),
        "function_call" => push_call(node, Arguments::Encoded, draft),
        "tool_use" | "custom_tool_call" => push_call(node, Arguments::Plain, draft),
        _ => {}
    }
}

/// Adds the call that an object names, with its arguments in the given form.
pub(crate) fn push_call<'a>(
    call: Node<'a>,
    form: fn(Option<Node<'a>>) -> Arguments<'a>,
    draft: &mut Draft,
) {
    let call = Call::of(call);
    draft.push_call(call.name, form(call.arguments));
}
