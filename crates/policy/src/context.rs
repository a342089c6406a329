//! Reads a valid value in the prose around it. Not every one is an answer.

use std::ops::Range;

use jsift_lexer::line::{self, is_blank, is_break, is_space, is_word};
use jsift_lexer::{Observer, Options, Tokens, Vectors, string_end, value_end};
use memchr::memchr3;

/// What the prose around a value makes of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    Clear,
    /// A citation, a checkbox or a subscript.
    Prose,
    /// A piece of something larger.
    Fragment,
    /// A rival to other values, and never the answer itself.
    Doubtful,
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

/// Reads the value at `range`. `free` is true if the policy asks for no shape at all.
#[inline(always)]
pub(crate) fn read(
    text: &[u8],
    range: Range<usize>,
    free: bool,
    open: &mut ProseBrackets,
) -> Context {
    // Most answers have their lines to themselves, and neighbours that no rule cares about.
    let is_set_off_before = match &text[..range.start] {
        [] | [b' ' | b'\n'] => true,
        [.., previous, b'\n', b'\n'] | [.., previous, b'\n'] => {
            *previous > b' ' && !matches!(previous, b',' | b':')
        }
        _ => false,
    };
    let is_set_off_after = match &text[range.end..] {
        [] | [b'\n', b'`', ..] => true,
        [first, ..] => match trim_start(line::after(text, range.end), is_space) {
            [] => true,
            [next, ..] => is_break(*first) && !matches!(next, b',' | b']' | b'}'),
        },
    };
    if is_set_off_before && is_set_off_after {
        Context::Clear
    } else {
        read_closely(text, range, free, open)
    }
}

fn read_closely(text: &[u8], range: Range<usize>, free: bool, open: &mut ProseBrackets) -> Context {
    let value = &text[range.clone()];
    let (before, after) = (line::before(text, range.start), line::after(text, range.end));
    let inside = value[1..value.len() - 1].trim_ascii();
    let is_array = value[0] == b'[';

    if is_array && (is_subscript(before, inside) || is_two_quoted_brackets(before, value, after)) {
        return Context::Prose;
    }
    let mut doubtful = false;
    if is_array || inside.is_empty() {
        let after_words = follows_words(before);
        let after_colon = after_words && ends_in_colon(before);
        let is_citation = is_array && !inside.is_empty() && inside.iter().all(u8::is_ascii_digit);
        let is_checkbox = value == b"[ ]";
        let in_sentence = || after_words || precedes_words(after);
        if (is_citation || is_checkbox) && !after_colon && in_sentence() {
            return Context::Prose;
        }
        doubtful = if after_colon {
            is_citation
        } else {
            free && after_words && !(value.contains(&b'{') && holds_object(value))
        };
    }
    if is_fragment(before, after, || open.enclose(text, &range)) {
        Context::Fragment
    } else if doubtful {
        Context::Doubtful
    } else {
        Context::Clear
    }
}

/// True if words or another value stand between the value and the edge of its line, which a tag or a fence also is.
fn follows_words(before: &[u8]) -> bool {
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
fn precedes_words(after: &[u8]) -> bool {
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
    let (rest, closer) = match text {
        [b'<', name @ ..] => {
            (trim_start(name, |byte| !is_space(byte) && !b"<>".contains(&byte)), b'>')
        }
        [b'[', name @ ..] => {
            (trim_start(name, |byte| matches!(byte, b'A'..=b'Z' | b'_' | b'/')), b']')
        }
        _ => return None,
    };
    let len = text.len() - rest.len() + 1;
    (len >= 4 && rest.first() == Some(&closer)).then_some(len)
}

fn ends_with_tag(text: &[u8]) -> bool {
    let start = text.iter().rposition(|&byte| matches!(byte, b'<' | b'[' | b' '));
    start.is_some_and(|start| tag_len(&text[start..]) == Some(text.len() - start))
}

/// A fence and its tag.
fn ends_with_fence(text: &[u8]) -> bool {
    let untagged = trim_end(trim_end(text, is_word), is_blank);
    untagged.ends_with(b"```") || untagged.ends_with(b"~~~")
}

fn ends_in_colon(lead: &[u8]) -> bool {
    let bare = trim_end(lead, |byte| is_blank(byte) || matches!(byte, b'*' | b'`'));
    bare.ends_with(b":") || bare.ends_with("：".as_bytes())
}

/// `rows[0]`, `d["k"]`, `int[]`.
fn is_subscript(before: &[u8], inside: &[u8]) -> bool {
    let follows_operand = match before.last() {
        Some(b')') => true,
        Some(b']') => !ends_with_tag(before),
        Some(&byte) => is_word(byte) && !ends_with_fence(before),
        None => false,
    };
    follows_operand
        && match inside.first() {
            Some(b'"') => string_end(inside, 0, Vectors::best()) == Ok(inside.len()),
            _ => !inside.iter().any(|byte| matches!(byte, b',' | b'[' | b'{')),
        }
}

/// The words `"[" and "]"` happen to spell an array.
fn is_two_quoted_brackets(before: &[u8], value: &[u8], after: &[u8]) -> bool {
    before.ends_with(b"\"")
        && after.starts_with(b"\"")
        && matches!(
            value,
            [b'[', b'"', b' ' | b',', .., b' ', b'"', b']'] | [b'[', b'"', b' ', b'"', b']']
        )
}

fn holds_object(value: &[u8]) -> bool {
    struct SeesObject(bool);
    impl Observer for SeesObject {
        fn begin(&mut self, _: &[u8], _: usize) {}
        fn tokens(&mut self, text: &[u8], tokens: &Tokens) {
            self.0 = self.0 || tokens.offsets(tokens.openers).any(|at| text[at] == b'{');
        }
    }
    let mut sees = SeesObject(false);
    let options = Options { max_depth: jsift_lexer::MAX_DEPTH, ..Options::default() };
    value_end(value, 0, &options, &mut sees).is_ok() && sees.0
}

fn is_fragment(before: &[u8], after: &[u8], in_open_bracket: impl FnOnce() -> bool) -> bool {
    let (previous, next) = (trim_end(before, is_space), trim_start(after, is_space));
    let in_list = previous.ends_with(b",") || matches!(next.first(), Some(b',' | b']' | b'}'));
    next.strip_prefix(b",").is_some_and(starts_with_key)
        || previous.strip_suffix(b":").is_some_and(ends_with_key)
        || was_ended_by_quote(after)
        || (in_list && in_open_bracket())
}

/// `"key":`
fn starts_with_key(text: &[u8]) -> bool {
    let text = trim_start(text, is_space);
    text.starts_with(b"\"")
        && string_end(text, 0, Vectors::best())
            .is_ok_and(|end| trim_start(&text[end..], is_space).starts_with(b":"))
}

/// `"key"`, at a line's start or after a comma.
fn ends_with_key(text: &[u8]) -> bool {
    let Some(name) = trim_end(text, is_blank).strip_suffix(b"\"") else { return false };
    trim_end(name, |byte| byte != b'"' && !is_break(byte)).strip_suffix(b"\"").is_some_and(|lead| {
        trim_end(lead, is_blank).last().is_none_or(|&byte| is_break(byte) || byte == b',')
    })
}

/// True if the line goes on with a quote mark, and then a bracket that closes nothing in it.
fn was_ended_by_quote(after: &[u8]) -> bool {
    // Most lines have no quote, or no bracket behind it.
    let on_line = |found: Option<usize>, text: &[u8]| found.filter(|&at| !is_break(text[at]));
    if after.first().is_none_or(|&next| is_break(next)) {
        return false;
    }
    let Some(quote) = on_line(memchr3(b'"', b'\n', b'\r', after), after) else { return false };
    if on_line(memchr3(b']', b'}', b'\n', &after[quote..]), &after[quote..]).is_none() {
        return false;
    }
    let (mut quoted, mut depth) = (false, 0);
    for (at, byte) in after.iter().enumerate().take_while(|(_, byte)| !is_break(**byte)) {
        match byte {
            b'"' => quoted |= depth == 0,
            // The next value starts here, and what follows is its context.
            b'{' if !quoted && after[at + 1..].starts_with(b"\"") => return false,
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth > 0 => depth -= 1,
            b']' | b'}' if quoted => return true,
            _ => {}
        }
    }
    false
}

#[inline]
pub(crate) fn trim_start(text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.iter().take_while(|&&byte| unwanted(byte)).count()..]
}

#[inline]
pub(crate) fn trim_end(text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.len() - text.iter().rev().take_while(|&&byte| unwanted(byte)).count()]
}
