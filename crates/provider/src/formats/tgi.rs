//! The `/generate` body of Text Generation Inference, which has its stop reason in `details`.

use jsift_tree::Node;

use crate::buffer::ReplyBuffer;
use crate::fields::Field;
use crate::joined::Joined;
use crate::names::Name;
use crate::record::{Found, Record};
use crate::sink::Sink;

const PROMPTS: [&str; 2] = ["prompt", "inputs"];

/// The `details` are there only on request.
pub(super) fn is_body(object: Node, record: &Record) -> bool {
    let is_own =
        |key: Node| matches!(Name::of(key.word()), Some(Name::GeneratedText | Name::Details));
    record.generated_text.is_some()
        && (record.ending.is_stated || object.members().all(|(key, _)| is_own(key)))
}

/// True if the member or column `name` holds a prompt that one beside it may repeat. It is then
/// read, though its [`Use`](crate::Use) is to be ignored.
pub fn is_repeatable_prompt(name: &str, is_beside: impl Fn(&str) -> bool) -> bool {
    PROMPTS.contains(&name) && is_beside("generated_text")
}

#[inline]
pub(super) fn read<'a>(
    object: Node,
    record: &Record,
    buffer: &mut ReplyBuffer,
) -> Option<Found<'a>> {
    let text = record.generated_text?.escaped()?;
    // Transformers' pipelines put the prompt in front by default, and it may hold an example answer.
    #[expect(clippy::disallowed_methods, reason = "`is_repeatable_prompt` tells callers of these")]
    let prompts = PROMPTS.iter().map(|name| object.get(name).word()).filter(|it| !it.is_empty());
    let continuation =
        prompts.filter_map(|prompt| text.strip_prefix(prompt)).min_by_key(|it| it.len());
    buffer.push_text(continuation.or(record.ending.is_stated.then_some(text))?);
    buffer.end_choice(record.ending.flat_failure());
    Some(Found::Replies)
}

/// The token of a stream's chunk.
pub(super) fn token(chunk: Node<'_>) -> Option<Node<'_>> {
    chunk.member(Name::Token).filter(|token| token.member(Name::Special).is_some())
}

/// The last chunk has the whole text.
pub(super) fn join(chunk: Node, record: &Record, joined: &mut Joined) -> Option<()> {
    token(chunk)?;
    if let Some(text) = record.generated_text {
        let so_far = joined.choice(None);
        so_far.push_text(text.word());
        so_far.stop(record.ending.failure());
    }
    Some(())
}
