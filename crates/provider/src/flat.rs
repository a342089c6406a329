//! Records that people lay out themselves, with the reply in one of [`crate::REPLY_FIELDS`].

use jsift_tree::{Node, Type};

use crate::draft::Draft;
use crate::fields::Field;
use crate::record::{self, Labels, Record};
use crate::{NoReply, message, openai, parts};

/// Reads `reply` if it is a string, which outranks every other field.
#[inline]
pub(crate) fn read_reply(record: &Record, draft: &mut Draft) -> bool {
    let Some(reply) = record.reply.of_type(Type::String) else { return false };
    let error = record.error_failure().filter(|_| reply.is(""));
    draft.push_text(Some(reply));
    draft.end_choice(record.stop_failure().or(error));
    true
}

/// Reads every flat field. Those that hold a reply must agree.
pub(crate) fn read<'a>(
    record: &Record<'a>,
    depth: usize,
    draft: &mut Draft,
) -> Result<Labels<'a>, NoReply> {
    let fields = [&record.reply, &record.response, &record.completion, &record.output];
    let words: &[_] = if is_aside(record, depth) { &[] } else { &[&record.text, &record.content] };

    let first = draft.mark();
    let mut found: Option<Labels> = None;
    for &value in fields.iter().chain(words).copied().flatten() {
        let next = draft.mark();
        let labels = match record::read(value, depth + 1, draft) {
            Err(NoReply::Missing) => continue,
            labels => labels?,
        };
        if found.is_some() && !draft.merge(first, next) {
            return Err(NoReply::Unclear);
        }
        found = Some(found.unwrap_or_default().or(labels));
    }
    let labels = found.ok_or(NoReply::Missing)?;

    // A transcript that ends in an answer has as good a claim as a flat field.
    if let Some(answer) = message::closing_answer(record.turns) {
        let next = draft.mark();
        message::push(answer, draft);
        draft.end_choice(None);
        if !draft.merge(first, next) {
            return Err(NoReply::Unclear);
        }
    }
    Ok(labels)
}

/// True if `text` and `content` are another speaker's words, or reasoning. At the top of a record
/// `"type": "reasoning"` is more likely a task's category.
fn is_aside(record: &Record, depth: usize) -> bool {
    record.role.of_type(Type::String).is_some() && !message::is_assistant(record.role)
        || record.thought.is_literal("true")
        || depth > 0 && parts::is_reasoning(record.kind)
}

/// Reads a list of strings, turns, choices or content parts.
pub(crate) fn read_list(list: Node, draft: &mut Draft) -> Result<(), NoReply> {
    let mut kinds = list.elements().map(Node::kind).filter(|&kind| kind != Type::Null).peekable();
    if kinds.peek().is_some() && kinds.all(|kind| kind == Type::String) {
        draft.push_choices(Some(list), |string, draft| {
            draft.push_text(Some(string));
            None
        });
    } else if message::is_transcript(list) {
        message::read_last_turn(list, draft)?;
    } else if openai::is_choices(list) {
        draft.push_choices(Some(list), openai::push_choice);
    } else if parts::is_list(list) {
        parts::push_items(list.elements(), draft);
        draft.end_choice(None);
    } else {
        return Err(NoReply::Missing);
    }
    Ok(())
}
