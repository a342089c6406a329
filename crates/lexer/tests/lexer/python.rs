//! `Dialect::Python`.

use jsift_lexer::{Dialect, Fault, FaultKind, Input, Lexer, Observer, Options, value_end};
use proptest::strategy::Strategy;

use crate::check::{BLOCK, drain, each_vectors, is_one_value};
use crate::generate::{for_all, mutated, value};
use crate::oracle::grammar;

const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

struct Python;

impl Observer for Python {
    const DIALECT: Dialect = Dialect::Python;
}

/// Asserts that both dialects agree with the oracle, and returns Python's result.
#[track_caller]
fn agreed_end(text: &[u8]) -> Result<usize, Fault> {
    let [strict, python] = [Dialect::Strict, Dialect::Python]
        .map(|dialect| grammar::value(text, 0, 512, dialect).map(|value| value.end));
    for options in each_vectors(Options::default()) {
        assert_eq!(value_end(text, 0, &options, &mut ()), strict, "{}", text.escape_ascii());
        assert_eq!(value_end(text, 0, &options, &mut Python), python, "{}", text.escape_ascii());
    }
    python
}

#[test]
fn three_more_words_are_scalars_at_every_offset() {
    for word in WORDS {
        for count in 0..BLOCK + 4 {
            let text = format!("[{}{word}]", " ".repeat(count)).into_bytes();
            assert_eq!(agreed_end(&text), Ok(text.len()));
            assert!(value_end(&text, 0, &Options::default(), &mut ()).is_err());
            for at in count + 1..text.len() {
                assert_eq!(agreed_end(&text[..at]), Err(Fault { kind: FaultKind::Truncated, at }));
            }
        }
    }
}

#[test]
fn no_other_word_is() {
    let words = [
        ("nan", 1),
        ("-NaN", 1),
        ("NaNa", 3),
        ("Inf", 3),
        ("+Infinity", 0),
        ("None", 1),
        ("True", 0),
    ];
    for (word, at) in words {
        let fault = Fault { kind: FaultKind::Malformed, at: at + 1 };
        assert_eq!(agreed_end(format!("[{word}]").as_bytes()), Err(fault), "{word}");
    }
}

#[test]
fn mutated_values_agree_with_the_oracle() {
    let values = value().prop_map(|value| format!("NaN, -Infinity, {value}, Infinity]"));
    for_all(500, mutated(values), |rest| {
        let text = [b"[", &rest[..]].concat();
        if let Ok(end) = agreed_end(&text) {
            assert_eq!(text[end - 1], b']');
        }
    });
}

#[test]
fn the_lexer_reads_values_in_its_observers_dialect() {
    for (head, tail) in [("{\"a\": ", "}"), ("[1, ", "]"), ("[ ", "]"), ("[", "]")] {
        for text in WORDS.map(|word| [head, word, tail].concat()) {
            let mut lexer = Lexer::new(Options::default());
            let spans = drain(&mut lexer, text.as_bytes(), Input::Complete, &mut Python);
            assert!(is_one_value(text.as_bytes(), &spans), "{text} gives {spans:?}");
        }
    }
}
