//! Random texts, the same on every run unless `JSIFT_TEST_SEED` is set.
//!
//! `JSIFT_TEST_SCALE` multiplies the number of cases.

use jsift_lexer::Options;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::markers;

/// Runs `test` on `cases` inputs, and shrinks the first that fails.
#[track_caller]
pub fn for_all<S: Strategy>(cases: u32, inputs: S, test: impl Fn(S::Value)) {
    let cases = cases * setting("JSIFT_TEST_SCALE").unwrap_or(1);
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let seed = u128::from_le_bytes(*b"jsift-lexer seed")
        ^ u128::from(setting("JSIFT_TEST_SEED").unwrap_or(0));
    let rng = TestRng::from_seed(RngAlgorithm::XorShift, &seed.to_le_bytes());
    let result = TestRunner::new_with_rng(config, rng).run(&inputs, |input| {
        test(input);
        Ok(())
    });
    if let Err(error) = result {
        panic!("{error}");
    }
}

fn setting(name: &str) -> Option<u32> {
    Some(std::env::var(name).ok()?.parse().expect(name))
}

#[rustfmt::skip]
const STRING_PIECES: &[&str] = &[
    "a", "key", " ", "é", "😀", "{", "}", "[", "]", ",", ":", "'", "[1]", "<think>", "</think>",
    "```", r#"\""#, r"\\", r"\/", r"\n", r"\b", r"\f", r"\r", r"\t", r"\u00e9", r"\uD83D\uDE00",
    r#"{\"a\": 1}"#, "a plain stretch that is long enough to fill a whole block of the lexer's",
];

#[rustfmt::skip]
const SCALARS: &[&str] = &[
    "true", "false", "null", "0", "-0", "7", "-12", "100", "0.5", "-0.01", "12.50", "1e5", "0E0",
    "2e-07", "-1.5E+300", "123456789012345678901234567890",
];

#[rustfmt::skip]
const SOUP: &[&str] = &[
    "{", "{", "}", "}", "[", "[", "]", "]", "\"", "\"", ",", ":", "\\", "\\\"", "\\n", "(", ")",
    " ", " ", "    ", "\t", "\n", "\n", "\n", "\r\n", "'", "`", "“", "”", "‘", "é", "◁", "<", "<|",
    "```", "\n```", "\n```\n", "````", "~~~", "\n~~~\n", "```json", "json", "{r}", "{.json}",
    "a", "Some words", "name:", "$", "-", ".", "...", "0", "1", "1,", "2.5", "true", "tru", "None,",
    "//", "/*", "# ", r"\boxed", "{{", "[[", "[0, 1", "\"[\"", "'{'", "\"a\"", "{\"a\":", "{}",
    "[1]", r#"{"a": "\t"}"#, r#""{\"a\": [1]}""#, r#""{\""#, "\n\"[1]\"", "\n\"a {} b\"",
    "[x]", "[/", "{x}", r"{\pi}", "\n\"", "\"\n", "\u{feff}", "[THINK]", "[/THINK]",
    ">", "\n> ", "<br>", "&nbsp;", "&quot;", "\u{a0}", "analysis", "assistantfinal", "Thinking...",
];

fn space() -> impl Strategy<Value = &'static str> {
    select(&["", "", "", "", " ", " ", "\n  ", "\t", "\r\n", "\n                              "])
}

/// A valid string, with its quotes.
pub fn string() -> impl Strategy<Value = String> {
    vec(select(STRING_PIECES), 0..7).prop_map(|pieces| format!("\"{}\"", pieces.concat()))
}

fn padded(token: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (space(), token, space()).prop_map(|(before, token, after)| [before, &token, after].concat())
}

fn container_of(item: BoxedStrategy<String>) -> BoxedStrategy<String> {
    let member = (padded(string()), padded(item.clone())).prop_map(|(k, v)| format!("{k}:{v}"));
    prop_oneof![
        (vec(padded(item), 0..4), space())
            .prop_map(|(items, space)| format!("[{}{space}]", items.join(","))),
        (vec(member, 0..4), space())
            .prop_map(|(members, space)| format!("{{{}{space}}}", members.join(","))),
    ]
    .boxed()
}

/// A valid object or array.
pub fn value() -> BoxedStrategy<String> {
    let scalar = prop_oneof![select(SCALARS).prop_map(String::from), string()].boxed();
    let nest = |inner| prop_oneof![scalar.clone(), container_of(inner)].boxed();
    container_of(nest(nest(scalar.clone())))
}

/// A text of `valid` with a few bytes inserted, replaced or removed.
pub fn mutated(valid: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![4 => select(&b"{}[],:\"\\ \n019.-+eEutx"[..]), 1 => any::<u8>()];
    let edit = (any::<Index>(), 0..=1_usize, vec(byte, 0..=1));
    (valid, vec(edit, 1..4)).prop_map(|(text, edits)| {
        let mut text = text.into_bytes();
        for (place, removed, inserted) in edits {
            let at = place.index(text.len() + 1);
            text.splice(at..text.len().min(at + removed), inserted);
        }
        text
    })
}

/// Prose, markers, quotes, fences and brackets in any order.
pub fn soup() -> impl Strategy<Value = String> {
    // Most openers among so many pairs never meet their closer, so one pair is made common.
    let token = prop_oneof![
        40 => select(SOUP),
        2 => select(markers::all()),
        2 => select(&["<think>", "</think>", "</think>"]),
    ];
    vec(token, 0..40).prop_map(|tokens| tokens.concat())
}

pub fn options() -> impl Strategy<Value = Options> {
    let often = || proptest::bool::weighted(0.8);
    (select(&[1, 2, 512, 512, 512]), often(), often()).prop_map(|(max_depth, reasoning, fences)| {
        Options { max_depth, reasoning, fences, ..Options::default() }
    })
}

/// The sizes of the chunks in which a text arrives.
pub fn chunk_sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(prop_oneof![1..5_usize, 1..150_usize], 1..5)
}
