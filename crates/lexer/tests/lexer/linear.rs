//! Texts that would take quadratic time if any look ahead or back were repeated.
//! In linear time they pass in a moment; in quadratic time they would run for hours.

use jsift_lexer::{Options, Then};

use crate::check::{lex, lex_in_chunks, with_fences};
use crate::sinks::scan_with;

const LEN: usize = 1 << 20;

#[test]
fn whole_and_four_bytes_at_a_time() {
    #[rustfmt::skip]
    let cases = [
        ("", "["), ("", "{"), ("", "`"), ("", "abc["), ("", "abc<"), ("\"", "abc<"), ("\"", "a{}b"),
        ("a\"", "a\"b["), ("a\"", "{}"), ("", "\"{\\\""), ("a\"{", " "), ("\"{\\\"", "a"),
        ("[", " "), ("[", "1"), ("``` ", "a "), ("<think>", "<"), ("", "<a"), ("", "<a b="), ("<|think|>", "<|a"), ("", "[\n> "), ("", "{\u{a0}"), ("{\"a\"x", "</think> a"),
    ];
    for (head, unit) in cases {
        let text = [head, &unit.repeat(LEN / unit.len())].concat().into_bytes();
        let whole = lex(&text, with_fences());
        assert!(whole == lex_in_chunks(&text, with_fences(), &[4], &mut ()), "{head}{unit}");
    }
}

#[test]
fn an_open_string_behind_a_long_indent() {
    let text = [" ".repeat(LEN), "\"".into(), "abc[".repeat(LEN / 4)].concat();
    assert_eq!(
        lex_in_chunks(text.as_bytes(), with_fences(), &[4], &mut ()),
        lex(text.as_bytes(), with_fences())
    );
}

#[test]
fn many_broken_containers_before_a_marker_for_a_sink_that_gives_up() {
    let text = "{\"a\"}".repeat(LEN / 5) + "</think>";
    let spans = scan_with(&text, Options::default(), true, &|_| Then::Continue);
    assert_eq!(spans.len(), LEN / 5 + 1);
}
