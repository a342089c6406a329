//! `string_end`.

use jsift_lexer::{Fault, FaultKind, Vectors, string_end};
use serde::de::IgnoredAny;

use crate::check::BLOCK;
use crate::generate::{for_all, mutated, string};
use crate::oracle::grammar;

#[track_caller]
fn assert_ends(text: &[u8], start: usize, expected: Result<usize, Fault>) {
    for vectors in Vectors::available() {
        assert_eq!(string_end(text, start, vectors), expected, "{}", text.escape_ascii());
    }
}

#[test]
fn a_string_ends_at_its_quote_and_every_prefix_is_truncated() {
    for_all(300, (0..BLOCK, string()), |(start, string)| {
        // Neither the backslashes before nor the faults behind are any of the string's business.
        let text = format!("{}{string}\n\"\\q\n", "\\".repeat(start)).into_bytes();
        let end = start + string.len();
        assert_ends(&text, start, Ok(end));
        for at in start + 1..end {
            assert_ends(&text[..at], start, Err(Fault { kind: FaultKind::Truncated, at }));
        }
    });
}

#[test]
fn a_mutated_string_agrees_with_the_oracle_and_serde_json() {
    for_all(3000, mutated(string()), |mutated| {
        let text = [b"\"", mutated.get(1..).unwrap_or_default()].concat();
        let expected = grammar::string_end(&text, 0);
        assert_ends(&text, 0, expected);
        let mut stream = serde_json::Deserializer::from_slice(&text).into_iter::<IgnoredAny>();
        assert_eq!(stream.next().unwrap().ok().map(|_| stream.byte_offset()), expected.ok());
    });
}

#[test]
fn escapes_at_every_offset() {
    for rest in [r#"\"""#, r#"\\""#, r#"\u12aF""#, r#"\u12a""#, r#"\q""#, "\t\"", r#""\u"#] {
        for count in 0..2 * BLOCK + 4 {
            let text = format!("\"{}{rest}", "a".repeat(count)).into_bytes();
            assert_ends(&text, 0, grammar::string_end(&text, 0));
        }
    }
}
