//! What an observer is shown of a value.

use jsift_lexer::{Dialect, Observer, Options, Token, value_end};
use serde_json::{Deserializer, Map, Value};

use crate::check::{BLOCK, each_vectors, lex_in_chunks};
use crate::generate::{chunk_sizes, for_all, value};
use crate::oracle::grammar;

/// Keeps what it is shown of the latest value.
#[derive(Default)]
struct Recorder {
    tokens: Vec<(Token, usize)>,
    members: Vec<(usize, usize)>,
    word_escapes: Vec<usize>,
}

impl Observer for Recorder {
    const MEMBERS: bool = true;
    const WORD_ESCAPES: bool = true;

    fn begin(&mut self, _: &[u8], _: usize) {
        *self = Self::default();
    }

    fn token(&mut self, _: &[u8], token: Token, at: usize) {
        self.tokens.push((token, at));
    }

    fn member(&mut self, _: &[u8], key: usize, value: usize) {
        self.members.push((key, value));
    }

    fn word_escape(&mut self, _: &[u8], at: usize) {
        self.word_escapes.push(at);
    }
}

impl Recorder {
    fn of(text: &str, options: Options) -> Self {
        let mut recorder = Self::default();
        assert_eq!(value_end(text.as_bytes(), 0, &options, &mut recorder), Ok(text.len()));
        recorder
    }
}

/// Asserts that the members are the oracle's, whether the text comes whole or in chunks.
fn members_agree(text: &str, sizes: &[usize]) -> Vec<(usize, usize)> {
    let expected = grammar::value(text.as_bytes(), 0, 512, Dialect::Strict).unwrap().members;
    for options in each_vectors(Options::default()) {
        assert_eq!(Recorder::of(text, options).members, expected, "{text}");
        let mut recorder = Recorder::default();
        lex_in_chunks(text.as_bytes(), options, sizes, &mut recorder);
        assert_eq!(recorder.members, expected, "{text} by {sizes:?}");
    }
    expected
}

#[test]
fn members_are_exactly_the_top_level_keys_and_values() {
    for_all(800, (value(), chunk_sizes()), |(text, sizes)| {
        let read = |at: usize| -> Value {
            Deserializer::from_str(&text[at..]).into_iter().next().unwrap().unwrap()
        };
        let found: Map<_, _> = (members_agree(&text, &sizes).into_iter())
            .map(|(key, value)| (read(key).as_str().unwrap().to_owned(), read(value)))
            .collect();
        assert_eq!(found, read(0).as_object().cloned().unwrap_or_default());
    });
}

#[test]
fn a_value_may_start_blocks_after_its_key() {
    for count in 0..3 * BLOCK {
        let gap = " ".repeat(count);
        let text = format!(r#"{{"a":{gap}{{"inner":1}},{gap}"b":2}}"#);
        assert_eq!(members_agree(&text, &[7]).len(), 2);
    }
}

#[test]
fn deep_members_are_never_top_level() {
    for depth in 1..130 {
        let deep = r#"{"k":"#.repeat(depth) + "0" + &r#","z":0}"#.repeat(depth);
        assert_eq!(members_agree(&format!(r#"{{"a":{deep},"b":{deep}}}"#), &[7]).len(), 2);
    }
}

/// The letter of each `\b`, `\f`, `\n`, `\r` and `\t` in a valid value.
fn control_escapes(text: &[u8]) -> impl Iterator<Item = usize> {
    let is_escaped = |at| text[..at].iter().rev().take_while(|&&b| b == b'\\').count() % 2 == 1;
    (0..text.len()).filter(move |&at| b"bfnrt".contains(&text[at]) && is_escaped(at))
}

/// Asserts that no `\b` and no escape before a small letter is missed, and that only control
/// escapes are shown. Those before another byte are shown only at the end of a block, so one in 64 at most.
fn word_escapes_agree(text: &str, sizes: &[usize]) {
    let bytes = text.as_bytes();
    let (words, others): (Vec<_>, Vec<_>) = control_escapes(bytes)
        .partition(|&at| bytes[at] == b'b' || bytes[at + 1].is_ascii_lowercase());
    let false_alarms = |Recorder { word_escapes, .. }| {
        let (found, rest): (Vec<_>, Vec<_>) =
            word_escapes.into_iter().partition(|at| words.contains(at));
        assert_eq!(found, words, "{text} by {sizes:?}");
        assert!(rest.iter().all(|at| others.contains(at)), "{text} by {sizes:?}");
        rest.len()
    };
    for options in each_vectors(Options::default()) {
        assert!(false_alarms(Recorder::of(text, options)) <= text.len() / BLOCK);
        let mut chunked = Recorder::default();
        lex_in_chunks(bytes, options, sizes, &mut chunked);
        false_alarms(chunked);
    }
}

#[test]
fn word_escapes_are_the_control_escapes_before_a_small_letter() {
    for_all(500, value(), |text| word_escapes_agree(&text, &[1]));
    for word in
        [r"\frac", r"\neq", r"\beta", r"\rho", r"\tau", r"\\neq", r"\nA", r"\t{", r"\r`", r"\b["]
    {
        for count in 0..3 * BLOCK {
            let text = format!(r#"["{}{word}{}"]"#, ".".repeat(count), ".".repeat(2 * BLOCK));
            word_escapes_agree(&text, &[7]);
        }
    }
}

#[test]
fn every_token_but_colons_is_shown_in_order() {
    let text = r#"{"a": [10, "b,"], "c":  {}}"#;
    let kind = r#".W....<W.,.W...>,.W.....<>>"#;
    for options in each_vectors(Options::default()) {
        let mut drawn = vec!['.'; text.len()];
        let tokens = Recorder::of(text, options).tokens;
        assert!(tokens.is_sorted_by_key(|&(_, at)| at));
        for (token, at) in tokens {
            drawn[at] = match token {
                Token::Word => 'W',
                Token::Opener => '<',
                Token::Closer => '>',
                Token::Comma => ',',
            };
        }
        assert_eq!(String::from_iter(drawn), kind);
    }
}

#[test]
fn nothing_behind_the_value_is_shown() {
    let mut recorder = Recorder::default();
    let text = br#"{"a": 1} {"b": "\frac"}"#;
    assert_eq!(value_end(text, 0, &Options::default(), &mut recorder), Ok(8));
    assert_eq!((recorder.members, recorder.word_escapes), (vec![(1, 6)], vec![]));
    assert_eq!(recorder.tokens.last(), Some(&(Token::Closer, 7)));
}
