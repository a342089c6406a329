//! Whether a container stands where an answer would, going only by the text before it.

use jsift_lexer::line::{self, is_word};

/// Words before an answer are a sentence or two. Reasoning is longer.
const LONGEST_INTRODUCTION: usize = 256;

/// True if no more than an introduction stands before `start`.
pub(super) fn follows_introduction(text: &[u8], start: usize) -> bool {
    start <= LONGEST_INTRODUCTION && is_set_off(text, start)
}

/// True unless `start` is in the middle of a sentence.
pub(super) fn is_set_off(text: &[u8], start: usize) -> bool {
    let before = line::before(text, start).trim_ascii_end();
    line::indent(text, start).is_some()
        || matches!(before, [] | [.., b':' | b'!' | b'>'])
        || before.ends_with("：".as_bytes())
        || without_fence(before).len() < before.len()
}

/// True if the start tag of this name is all but directly before `start`.
pub(super) fn follows_tag(text: &[u8], start: usize, name: &str) -> bool {
    let before = text[start.saturating_sub(line::REACH)..start].trim_ascii_end();
    let tag = without_fence(before).trim_ascii_end().strip_suffix(b">");
    tag.and_then(|tag| tag.strip_suffix(name.as_bytes())).is_some_and(|it| it.ends_with(b"<"))
}

/// `text` without the fence, and its language, that it ends in.
fn without_fence(text: &[u8]) -> &[u8] {
    let language = text.iter().rev().take_while(|&&byte| is_word(byte)).count();
    let rest = text[..text.len() - language].trim_ascii_end();
    rest.strip_suffix(b"```").or_else(|| rest.strip_suffix(b"~~~")).unwrap_or(text)
}
