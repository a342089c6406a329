//! Tells a broken container from a bracket in prose.

use memchr::memchr_iter;

use super::cursor::Cursor;
use super::decoration::{eat_decoration, eat_quote};
use super::line::{self, is_blank, is_space, is_word};
use super::marker;
use crate::span::{Fault, FaultKind};
use crate::syntax::{COMMENTS, Comment};

/// What an opening bracket means when it starts no valid value.
pub(crate) enum Meaning {
    Prose { resume: usize },
    Broken { plainly: bool },
}

/// True if the bracket at `start` is followed by a byte that no value has there. Most brackets in
/// prose are, and need no validation.
#[inline(always)]
pub(crate) fn fails_at_once(text: &[u8], start: usize) -> bool {
    match text[start..] {
        [b'{', next, ..] => next > b' ' && !matches!(next, b'"' | b'}'),
        _ => false,
    }
}

/// True for the `[` of `[word]`, `rows[i]` or `[(1, 2)]`, which is prose by every rule.
#[inline(always)]
pub(crate) fn is_before_prose(text: &[u8], start: usize) -> bool {
    match text[start + 1..] {
        // The first two letters of each literal, Python's too.
        [first @ (b'A'..=b'Z' | b'a'..=b'z'), second, ..] => {
            !matches!(
                &[first, second],
                b"tr" | b"fa" | b"nu" | b"Tr" | b"Fa" | b"No" | b"Na" | b"In"
            ) && !marker::may_start(text, start)
        }
        // A closing tag, unless a comment or a marker.
        [b'/', second, ..] => {
            Comment::starting(&[b'/', second]).is_none() && !marker::may_start(text, start)
        }
        [b'(' | b':' | b'*' | b'^' | b'_' | b'$', ..] => true,
        _ => false,
    }
}

/// True if a string's inside, from `start` on, may be JSON that was encoded once more.
pub(crate) fn may_be_encoded(text: &[u8], start: usize) -> bool {
    match text[start..] {
        [b'{', next, ..] => !is_word(next),
        [b'[', next, ..] => next.is_ascii_digit() || b"\\{[ '-".contains(&next),
        _ => false,
    }
}

/// True for the `{` of `{name}` or `\frac{\pi}`, which is prose by every rule if it has no colon.
#[inline(always)]
pub(crate) fn is_before_argument(text: &[u8], start: usize) -> bool {
    match text[start..] {
        [_, b'\\', next, ..] => next.is_ascii_alphabetic() && !text[..start].ends_with(b"\""),
        [_, next, ..] => {
            is_word(next) || (matches!(next, b'-' | b'(') && !text[..start].ends_with(b"\""))
        }
        _ => false,
    }
}

/// True for a `{` or `[` that may start a value, and no marker.
#[inline(always)]
pub(crate) fn is_only_a_bracket(text: &[u8], start: usize) -> bool {
    match text[start] {
        b'{' => !fails_at_once(text, start),
        byte => byte == b'[' && !marker::may_start(text, start),
    }
}

/// Classifies the bracket under the cursor, whose value has `fault`. The first rule that fits decides.
pub(crate) fn classify(cursor: &mut Cursor, fault: Fault) -> Meaning {
    let (text, start) = (cursor.text, cursor.at);
    let bracket = text[start];
    let mut holds = |rule: fn(&mut Cursor) -> bool| {
        cursor.at = start;
        rule(cursor)
    };
    if holds(is_quoted_alone) || holds(is_boxed) {
        return Meaning::Prose { resume: start + 1 };
    }
    if holds(is_plainly_json) {
        return Meaning::Broken { plainly: true };
    }
    if bracket == b'[' && (text[..start].ends_with(b"\\") || holds(is_interval)) {
        return Meaning::Prose { resume: start + 1 };
    }

    // The run is judged once: to come back to each of its brackets would take quadratic time.
    cursor.at = start;
    cursor.eat_run(|byte| byte == bracket || is_space(byte));
    if bracket == b'[' && cursor.at > start + 1 && marker::starts_at(cursor, cursor.at - 1) {
        return Meaning::Prose { resume: cursor.at - 1 };
    }
    let resume = cursor.at;
    let nearly_json = fault.kind != FaultKind::Malformed
        || sees_comment(cursor)
        || match bracket {
            b'{' => cursor.peek().is_none() || cursor.sees(b"...") || eat_key(cursor),
            _ => {
                text[start..fault.at].contains(&b',')
                    || cursor.sees(b"{")
                    || eat_quote(cursor)
                    || (eat_python_literal(cursor) && line::indent(text, start).is_some())
            }
        };
    cursor.at = start;
    let is_decorated = if bracket == b'{' { holds_quoted_key } else { is_decorated_list };
    if nearly_json || is_decorated(cursor) {
        Meaning::Broken { plainly: false }
    } else {
        Meaning::Prose { resume }
    }
}

/// True if the bracket under the cursor starts escaped JSON inside a string: `"{\"`.
pub(crate) fn is_escaped_json(cursor: &mut Cursor) -> bool {
    let before = &cursor.text[..cursor.at];
    if !before.ends_with(b"\"") || before.ends_with(b"\\\"") {
        return false;
    }
    while cursor.eat_run(|byte| matches!(byte, b'{' | b'[' | b' ')) > 0
        || [br"\n", br"\r", br"\t"].iter().any(|space| cursor.eat(*space))
    {}
    cursor.sees(b"\\\"")
}

/// `"["`, but not the `"{"` of `"{"key": …`.
fn is_quoted_alone(cursor: &mut Cursor) -> bool {
    let Some(&quote @ (b'"' | b'\'' | b'`')) = cursor.text[..cursor.at].last() else {
        return false;
    };
    cursor.at += 1;
    cursor.eat(&[quote]) && !cursor.peek().is_some_and(is_word)
}

fn is_boxed(cursor: &mut Cursor) -> bool {
    cursor.text[..cursor.at].ends_with(br"\boxed") && cursor.sees(b"{{")
}

fn is_plainly_json(cursor: &mut Cursor) -> bool {
    cursor.eat_run(|byte| byte == b'[' || is_space(byte));
    cursor.eat(b"{") && {
        cursor.eat_run(is_space);
        matches!(cursor.peek(), Some(b'"') | None)
    }
}

/// `[0, 1)`.
fn is_interval(cursor: &mut Cursor) -> bool {
    cursor.at += 1;
    cursor.eat_while(is_blank);
    cursor.eat(b"-");
    cursor.eat_while(|byte| byte.is_ascii_digit() || byte == b'.') > 0 && {
        cursor.eat_while(is_blank);
        cursor.eat(b",") && {
            cursor.eat_while(|byte| !b"()[]{}\"'".contains(&byte));
            cursor.sees(b")")
        }
    }
}

fn sees_comment(cursor: &mut Cursor) -> bool {
    COMMENTS.iter().any(|(mark, _)| cursor.sees(mark))
}

/// True if a quoted key and its colon come before any other brace, whatever stands between.
fn holds_quoted_key(cursor: &mut Cursor) -> bool {
    cursor.at += 1;
    let len = cursor.eat_while(|byte| !matches!(byte, b'{' | b'}'));
    let inside = &cursor.text[cursor.at - len..cursor.at];
    memchr_iter(b':', inside).any(|colon| {
        ["\"", "'", "”", "&quot;"].iter().any(|quote| inside[..colon].ends_with(quote.as_bytes()))
    })
}

/// True if JSON goes on behind the `[` and some decoration, as in a list in a blockquote.
fn is_decorated_list(cursor: &mut Cursor) -> bool {
    cursor.at += 1;
    if cursor.peek().is_some_and(|next| next.is_ascii_graphic() && !b"\\<&".contains(&next)) {
        return false;
    }
    let start = cursor.at;
    eat_decoration(cursor);
    let is_decorated = !cursor.text[start..cursor.at].iter().all(|&byte| is_space(byte));
    is_decorated
        && (cursor.peek().is_some_and(|next| b"{[]-0123456789".contains(&next))
            || ["true", "false", "null"].iter().any(|word| cursor.sees(word.as_bytes()))
            || eat_quote(cursor))
}

/// `name:`, `name":` or `'name':`, but not the `'a'` of the set `{'a', 'b'}`.
fn eat_key(cursor: &mut Cursor) -> bool {
    let in_word = |byte: u8| is_word(byte) || matches!(byte, b'-' | b'$' | 0x80..);
    if eat_quote(cursor) {
        cursor.eat_while(|byte| !matches!(byte, b':' | b'}'));
        return !cursor.sees(b"}");
    }
    cursor.eat_while(in_word) > 0 && {
        cursor.eat_while(|byte| is_blank(byte) || matches!(byte, b'"' | b'\''));
        cursor.sees(b":")
    }
}

fn eat_python_literal(cursor: &mut Cursor) -> bool {
    cursor.eat(b"True,") || cursor.eat(b"False,") || cursor.eat(b"None,")
}
