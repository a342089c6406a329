//! Tells when a valid value is only a piece of something larger.

use std::ops::Range;

use jsift_lexer::line::{self, is_blank, is_break, is_space, is_word};
use jsift_lexer::{FaultKind, Vectors, skip_decoration, string_end};
use memchr::memchr3;

use crate::decide::keys::{ends_with_key, starts_with_key, starts_with_loose_key};
use crate::text::{trim_end, trim_start};

pub(crate) fn is_fragment(text: &[u8], value: &Range<usize>, brackets: &mut ProseBrackets) -> bool {
    let (before, after) = (line::before(text, value.start), line::after(text, value.end));
    let (previous, next) = (trim_end(before, is_space), trim_start(after, is_space));
    let touches_line = after.first().is_some_and(|&byte| !is_break(byte));
    let label = previous.strip_suffix(b":").map(|label| trim_end(label, is_blank));
    let in_paragraph =
        || before[previous.len()..].iter().filter(|&&byte| byte == b'\n').count() < 2;
    if (label.is_some_and(ends_with_key) && in_paragraph())
        || (touches_line && was_ended_by_quote(after))
    {
        return true;
    }
    let in_list = previous.ends_with(b",") || matches!(next.first(), Some(b',' | b']' | b'}'));
    if !in_list && !next.starts_with(b"\"") {
        return false;
    }
    let is_boxed = previous.ends_with(br"\boxed{") && next.starts_with(b"}");
    let follows_item = previous.ends_with(b",") || matches!(label, Some([] | [.., b'"' | b'\n']));
    let own_bracket = text[value.end - 1];
    goes_on_as_container(after, value.end + after.len() == text.len())
        || (!is_boxed
            && closing_brackets(after).any(|bracket| follows_item || bracket != own_bracket))
        || (in_list && !is_boxed && brackets.enclose(text, value))
}

fn is_closing_or_space(byte: u8) -> bool {
    is_space(byte) || matches!(byte, b']' | b'}')
}

/// The brackets that close right behind a value. One of the value's own kind may be a slip; any
/// other closes a container whose start is missing, as when the prompt held it.
fn closing_brackets(after: &[u8]) -> impl Iterator<Item = u8> {
    let len = after.len() - trim_start(after, is_closing_or_space).len();
    after[..len].iter().copied().filter(|&byte| !is_space(byte))
}

/// True if a bracket was closed early: more members follow, or more elements and a closing bracket.
pub(crate) fn goes_on_as_container(after: &[u8], reaches_end: bool) -> bool {
    let next = trim_start(after, is_closing_or_space);
    let Some(rest) = next.strip_prefix(b",").map(|rest| trim_start(rest, is_space)) else {
        return after.iter().take(after.len() - next.len()).any(|&byte| byte != b' ')
            && starts_with_key(next);
    };
    starts_with_key(skip_decoration(&next[1..]))
        || starts_with_loose_key(rest)
        || are_last_elements(rest, reaches_end)
}

/// True if `text` is scalars up to a closing bracket, or up to where it is cut off in a string or out of reach.
fn are_last_elements(mut text: &[u8], reaches_end: bool) -> bool {
    let mut has_element = false;
    loop {
        let literal = ["true", "false", "null"].iter().find(|it| text.starts_with(it.as_bytes()));
        let len = match text {
            [b'"', ..] => match string_end(text, 0, Vectors::best()) {
                Ok(end) => end,
                Err(fault) => return fault.kind == FaultKind::Truncated,
            },
            [b']' | b'}', rest @ ..] => {
                return has_element
                    || !trim_start(rest, is_blank).first().is_some_and(|&b| is_word(b));
            }
            [b'0'..=b'9' | b'-' | b'.', ..] => 1,
            [] => return has_element && !reaches_end,
            _ if literal.is_none() => return false,
            _ => literal.map_or(0, |literal| literal.len()),
        };
        has_element = true;
        text = trim_start(&text[len..], |byte| is_space(byte) || byte == b',');
    }
}

/// True if the line goes on with a quote mark, and then a bracket that closes nothing in it, or a
/// break before the next member.
#[inline(always)]
fn was_ended_by_quote(after: &[u8]) -> bool {
    memchr3(b'"', b'\'', b'\n', after).is_some_and(|at| after[at] != b'\n')
        && line_closes_container(after)
}

#[cold]
fn line_closes_container(after: &[u8]) -> bool {
    let (mut quoted, mut depth) = (false, 0);
    for (at, byte) in after.iter().enumerate() {
        match byte {
            b'"' => quoted |= depth == 0,
            // Unlike an apostrophe, the end of Python's string comes before a comma or a closing bracket.
            b'\'' if matches!(after[at + 1..], [b',' | b']' | b'}', ..]) => quoted |= depth == 0,
            // The next value starts here, and what follows is its context.
            b'{' if !quoted && after[at + 1..].starts_with(b"\"") => return false,
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth > 0 => depth -= 1,
            b']' | b'}' if quoted => return true,
            b'\n' | b'\r' => {
                let next = trim_start(&after[at..], is_space);
                return match trim_end(&after[..at], is_blank) {
                    [.., quote @ (b'"' | b'\''), b','] => next.first() == Some(quote),
                    [.., b'"' | b'\''] => matches!(next.first(), Some(b']' | b'}')),
                    _ => false,
                };
            }
            _ => {}
        }
    }
    false
}

/// The brackets that prose has left open. They are counted only when a value needs to know.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ProseBrackets {
    counted_to: usize,
    open: usize,
}

impl ProseBrackets {
    /// Forgets all before `at`.
    #[inline]
    pub fn restart(&mut self, at: usize) {
        *self = Self { counted_to: at, open: 0 };
    }

    /// True if a bracket of the value's paragraph is open at its start.
    fn enclose(&mut self, text: &[u8], value: &Range<usize>) -> bool {
        let from = value.start.saturating_sub(line::REACH);
        if self.counted_to < from {
            self.restart(from);
        }
        let mut parentheses = 0;
        for at in self.counted_to..value.start {
            let before = &text[..at];
            match text[at] {
                b'[' | b'{' if is_quoted(before, text[at + 1]) || before.ends_with(br"\boxed") => {}
                b'[' | b'{' => self.open += 1,
                b'(' => parentheses += 1,
                b')' if parentheses > 0 => parentheses -= 1,
                // A lone parenthesis ends an interval.
                b']' | b'}' | b')' => self.open = self.open.saturating_sub(1),
                b'\n' if trim_end(before, |b| is_blank(b) || b == b'\r').ends_with(b"\n") => {
                    self.open = 0;
                }
                _ => {}
            }
        }
        self.counted_to = value.end;
        self.open > 0
    }
}

fn is_quoted(before: &[u8], next: u8) -> bool {
    matches!(next, b'"' | b'\'' | b'`') && before.last() == Some(&next)
}
