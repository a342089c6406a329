//! Bedrock's Converse body, and the native bodies of the models that it hosts.

use jsift_tree::{Node, Type};

use crate::draft::Draft;
use crate::fields::{Field, fields};
use crate::record::Record;
use crate::stop;

fields! {
    /// One of Titan's `results`, Mistral's `outputs`, Cohere's `generations` or AI21's `completions`.
    struct Generation {
        titan_text: "outputText",
        text: "text",
        data: "data",
        stop: "completionReason" | "stop_reason" | "finish_reason" | "finishReason",
    }
}

impl<'a> Generation<'a> {
    fn text(&self) -> Option<Node<'a>> {
        self.titan_text.or(self.text).or_else(|| self.data?.get("text"))
    }
}

/// The message of a Converse body.
#[inline]
pub(crate) fn converse_message<'a>(record: &Record<'a>) -> Option<Node<'a>> {
    record.stop.and(record.output)?.get("message").of_type(Type::Object)
}

/// True for an error body, which has a `message` and at most the exception's name beside it.
pub(crate) fn is_error(object: Node, record: &Record) -> bool {
    record.message.of_type(Type::String).is_some()
        && object.members().all(|(key, _)| key.is("message") || key.is("__type"))
}

/// True for Llama's one `generation`, or for another model's list.
pub(crate) fn is_native(record: &Record) -> bool {
    record.generation.of_type(Type::String).is_some() && record.stop.is_some()
        || record.generations.elements().next().map(Generation::of).is_some_and(|first| {
            first.titan_text.is_some() || first.stop.is_some() && first.text().is_some()
        })
}

pub(crate) fn read_native(record: &Record, draft: &mut Draft) {
    if record.generation.of_type(Type::String).is_some() {
        draft.push_text(record.generation);
        return draft.end_choice(record.stop_failure());
    }
    draft.push_choices(record.generations, |generation, draft| {
        let generation = Generation::of(generation);
        draft.push_text(generation.text());
        stop::reason(generation.stop.map(|stop| stop.get("reason").unwrap_or(stop)))
    });
}
