//! Gemini's `generateContent`, from the wire or dumped in snake case, and its Interactions.

use jsift_tree::Type;

use crate::buffer::ReplyBuffer;
use crate::ending::Ending;
use crate::failure::ReplyFailure;
use crate::fields::{Field, fields, has};
use crate::joined::{self, Joined};
use crate::names::{Mark, Name};
use crate::parts;
use crate::record::{Found, Record};

fields! {
    struct Candidate {
        content: Content,
        text: Text,
        ; ending: Ending
    }
}

/// True for a `generateContent` body, and not for a record that has candidates of another kind.
#[inline]
pub(super) fn is_generated(record: &Record) -> bool {
    match record.candidates.items().next().map(Candidate::of) {
        Some(Candidate { content: Some(content), ending, .. }) => {
            content.kind() == Type::Object
                && (ending.is_stated || content.member(Name::Parts).is_some())
        }
        Some(Candidate { ending, text, .. }) => ending.is_stated && text.is_none(),
        None => record.feedback.is_some_and(|feedback| {
            feedback.member(Name::BlockReason).is_some() || has(feedback, Mark::Ratings)
        }),
    }
}

/// True for a piece of a stream: without a stop reason the model is still running.
pub(super) fn is_running(record: &Record) -> bool {
    is_generated(record) && record.candidates.items().any(|it| !Ending::of(it).is_stated)
}

#[inline]
pub(super) fn read<'a>(record: &Record, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    is_generated(record).then(|| {
        buffer.push_choices(record.candidates, |candidate, buffer| {
            let Candidate { content, ending, .. } = Candidate::of(candidate);
            parts::push_content(content.member(Name::Parts), buffer);
            if ending.is_stated { ending.failure() } else { Some(ReplyFailure::ProviderError) }
        });
        Found::Replies
    })
}

pub(super) fn join(record: &Record, joined: &mut Joined) -> Option<()> {
    record.candidates.or(record.feedback)?;
    joined.failure = joined.failure.or(record.ending.failure());
    for node in record.candidates.items() {
        let (candidate, so_far) = (Candidate::of(node), joined.choice(joined::index(node)));
        parts::push_content(candidate.content.member(Name::Parts), so_far);
        so_far.end(candidate.ending);
    }
    Some(())
}

pub(super) fn is_interaction(record: &Record) -> bool {
    let mut kinds = record.steps.items().map(|step| step.member(Name::Type).word());
    record.object.word() == "interaction"
        || record.status.is_some()
            && kinds.any(|kind| matches!(kind, "model_output" | "thought" | "function_call"))
}

pub(super) fn read_interaction<'a>(record: &Record, buffer: &mut ReplyBuffer) -> Option<Found<'a>> {
    is_interaction(record).then(|| {
        parts::push_items(record.steps.or(record.generations), buffer);
        buffer.end_choice(record.ending.failure());
        Found::Replies
    })
}
