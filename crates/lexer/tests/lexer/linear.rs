//! Texts that would take quadratic work if any look ahead or back were repeated.

use jsift_lexer::work::assert_linear;
use jsift_lexer::{Options, Then, spans};

use crate::check::{lex, lex_in_chunks, with_fences};
use crate::sinks::scan_with;

/// A text's start, and what is repeated behind it.
#[rustfmt::skip]
const CASES: [(&str, &str); 25] = [
    ("", "["), ("", "{"), ("", "`"), ("", "abc["), ("", "abc<"), ("\"", "abc<"), ("\"", "a{}b"),
    ("a\"", "a\"b["), ("a\"", "{}"), ("", "\"{\\\""), ("a\"{", " "), ("\"{\\\"", "a"),
    ("[", " "), ("[", "1"), ("``` ", "a "), ("<think>", "<"), ("", "<a"), ("", "<a b="),
    ("<|think|>", "<|a"), ("", "[\n> "), ("", "{\u{a0}"), ("{\"a\"x", "</think> a"),
    ("", "[[1,2,3,4,5,6,7,8,9,"), ("[", "{\"a\":[1,2]},"), ("", "[{\"a\":[1,2,3]}] "),
];

fn repeated(head: &str, unit: &str, len: usize) -> String {
    [head, &unit.repeat(len.div_ceil(unit.len()))].concat()
}

fn whole(text: &str) {
    lex(text.as_bytes(), with_fences());
}

fn four_bytes_at_a_time(text: &str) {
    let spans = lex_in_chunks(text.as_bytes(), with_fences(), &[4], &mut ());
    assert!(
        spans == lex(text.as_bytes(), with_fences()),
        "{}",
        &text[..text.floor_char_boundary(20)]
    );
}

#[test]
fn whole_texts() {
    for (head, unit) in CASES {
        assert_linear(&[head, unit].concat(), |len| repeated(head, unit, len), whole);
    }
}

#[test]
fn growing_texts() {
    for (head, unit) in CASES {
        assert_linear(
            &[head, unit].concat(),
            |len| repeated(head, unit, len),
            four_bytes_at_a_time,
        );
    }
}

#[test]
fn an_open_string_behind_a_long_indent() {
    let text_of = |len| repeated(&(" ".repeat(len) + "\""), "abc[", len);
    assert_linear("whole", text_of, whole);
    assert_linear("growing", text_of, four_bytes_at_a_time);
}

#[test]
fn many_broken_containers_before_a_marker_for_a_sink_that_gives_up() {
    let text_of = |len| repeated("", "{\"a\"}", len) + "</think>";
    assert_linear("broken containers", text_of, |text| {
        let spans = scan_with(text, Options::default(), true, &|_| Then::Continue);
        assert_eq!(spans.len(), text.matches('{').count() + 1);
    });
}

#[test]
#[should_panic = "the work grew"]
fn a_quadratic_scan_is_caught() {
    let scan_each_suffix = |text: &str| {
        for start in (0..text.len()).step_by(1024) {
            assert_eq!(spans(&text[start..], Options::default()).count(), 0);
        }
    };
    assert_linear("suffixes", |len| "x".repeat(len), scan_each_suffix);
}
