//! Gemini's `generateContent`, from the wire or dumped in snake case, and its Interactions.

use jsift_tree::{Node, Type};

use crate::draft::Draft;
use crate::fields::{Field, fields};
use crate::record::Record;
use crate::{Failure, parts, stop};

fields! {
    struct Candidate {
        content: "content",
        text: "text",
        finish: "finishReason" | "finish_reason",
    }
}

fields! {
    struct Feedback {
        block_reason: "blockReason" | "block_reason",
        ratings: "safetyRatings" | "safety_ratings",
    }
}

/// True for a `generateContent` body, and not for a record that has candidates of another kind.
#[inline]
pub(crate) fn is_generated(record: &Record) -> bool {
    match record.candidates.elements().next().map(Candidate::of) {
        Some(Candidate { content: Some(content), finish, .. }) => {
            content.kind() == Type::Object && (finish.is_some() || content.get("parts").is_some())
        }
        Some(Candidate { finish, text, .. }) => finish.is_some() && text.is_none(),
        None => record
            .feedback
            .map(Feedback::of)
            .is_some_and(|feedback| feedback.block_reason.or(feedback.ratings).is_some()),
    }
}

pub(crate) fn read_generated(record: &Record, draft: &mut Draft) {
    let mark = draft.mark();
    draft.push_choices(record.candidates, |candidate, draft| {
        let Candidate { content, finish, .. } = Candidate::of(candidate);
        parts::push_content(content.and_then(|content| content.get("parts")), draft);
        // Without a reason the model is still running: this is a piece of a stream.
        if finish.is_some() { stop::reason(finish) } else { Some(Failure::ProviderError) }
    });
    let blocked = record.feedback.and_then(|feedback| Feedback::of(feedback).block_reason);
    draft.fail_since(mark, blocked.is_set().then_some(Failure::Refused));
}

/// True for a body of the Interactions API.
pub(crate) fn is_interaction(record: &Record) -> bool {
    let is_models = |step| matches!(kind(step), "model_output" | "thought" | "function_call");
    record.object.word() == "interaction"
        || record.status.is_some() && record.steps.elements().any(is_models)
}

pub(crate) fn read_interaction(record: &Record, draft: &mut Draft) {
    // A stored interaction lists earlier rounds too.
    let steps = record.steps.elements();
    let is_input = |&(_, step): &(_, _)| matches!(kind(step), "user_input" | "function_result");
    let history = (1..).zip(steps.clone()).filter(is_input).last().map_or(0, |(count, _)| count);
    parts::push_items(steps.skip(history), draft);
    draft.end_choice(stop::status(record.status).or(record.error_failure()));
}

fn kind(step: Node<'_>) -> &str {
    step.get("type").word()
}
