//! Whether a value has words beside it on its line. Tags and fences count as a line's edge.

use jsift_lexer::line::{self, is_blank, is_break, is_space, is_word};
use jsift_lexer::{Style, Tag};

use crate::text::{trim_end, trim_start};

/// True if something other than markup follows the special token that ends at `end`. False if another
/// special token comes first, which is judged separately.
pub(crate) fn words_follow(text: &[u8], end: usize) -> bool {
    let mut rest = line::after(text, end);
    let is_beyond_reach = end + rest.len() < text.len();
    loop {
        rest = trim_start(rest, |byte| !is_letter(byte) && !matches!(byte, b'<' | b'[' | b'{'));
        // Some formats put a tool's name between two tokens.
        let behind_name = Tag::starting(trim_start(rest, is_word));
        match Tag::starting(rest) {
            Some(tag) if tag.style == Style::Special => return false,
            Some(tag) if tag.style == Style::Angle => rest = &rest[tag.len..],
            _ if behind_name.is_some_and(|tag| tag.mentions(&["tool"])) => return false,
            _ => return !rest.is_empty() || is_beyond_reach,
        }
    }
}

/// True if words or another value stand between the value and the edge of its line, which a tag or a fence also is.
pub(crate) fn follows_words(before: &[u8]) -> bool {
    for at in (0..before.len()).rev() {
        let lead = &before[..=at];
        match before[at] {
            b'\n' | b'\r' => break,
            b'>' | b']' if ends_with_tag(lead) => break,
            b'}' | b']' => return true,
            byte if is_letter(byte) => return !ends_with_fence(lead),
            _ => {}
        }
    }
    false
}

/// The same after the value.
pub(crate) fn precedes_words(after: &[u8]) -> bool {
    let is_edge = |at: usize| is_break(after[at]) || tag_len(&after[at..]).is_some();
    (0..after.len())
        .find(|&at| is_letter(after[at]) || is_edge(at))
        .is_some_and(|at| is_letter(after[at]))
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// The length of the `<answer>`, `<|token|>` or `[ANSWER]` that starts `text`.
fn tag_len(text: &[u8]) -> Option<usize> {
    let (rest, quote) = match text {
        [b'<', name @ ..] => {
            (trim_start(name, |byte| !is_space(byte) && !b"<>".contains(&byte)), b'>')
        }
        [b'[', name @ ..] => {
            (trim_start(name, |byte| matches!(byte, b'A'..=b'Z' | b'_' | b'/')), b']')
        }
        _ => return None,
    };
    let len = text.len() - rest.len() + 1;
    (len >= 4 && rest.first() == Some(&quote)).then_some(len)
}

pub(super) fn ends_with_tag(text: &[u8]) -> bool {
    let start = text.iter().rposition(|&byte| matches!(byte, b'<' | b'[' | b' '));
    start.is_some_and(|start| tag_len(&text[start..]) == Some(text.len() - start))
}

/// A fence and its tag.
pub(super) fn ends_with_fence(text: &[u8]) -> bool {
    let untagged = trim_end(trim_end(text, is_word), is_blank);
    untagged.ends_with(b"```") || untagged.ends_with(b"~~~")
}
