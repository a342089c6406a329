//! What an observer is shown of a value.

use jsift_lexer::{Dialect, Members, Observer, Options, Tokens, value_end};
use serde_json::{Deserializer, Map, Value};

use crate::check::{BLOCK, each_vectors, lex_in_chunks};
use crate::generate::{chunk_sizes, for_all, value};
use crate::oracle::grammar;

/// Keeps the tokens of the latest value.
#[derive(Default)]
struct Recorder(Vec<Tokens>);

impl Observer for Recorder {
    fn begin(&mut self, _: &[u8], _: usize) {
        self.0.clear();
    }

    fn tokens(&mut self, _: &[u8], tokens: &Tokens) {
        self.0.push(*tokens);
    }
}

impl Recorder {
    fn of(text: &str, options: Options) -> Self {
        let mut recorder = Self::default();
        assert_eq!(value_end(text.as_bytes(), 0, &options, &mut recorder), Ok(text.len()));
        recorder
    }

    fn members(&self) -> Vec<(usize, usize)> {
        let (mut members, mut found) = (Members::default(), Vec::new());
        for tokens in &self.0 {
            found.extend(members.among(tokens));
        }
        found
    }
}

/// Asserts that the members are the oracle's, whether the text comes whole or in chunks.
fn members_agree(text: &str, sizes: &[usize]) -> Vec<(usize, usize)> {
    let expected = grammar::value(text.as_bytes(), 0, 512, Dialect::Strict).unwrap().members;
    for options in each_vectors(Options::default()) {
        assert_eq!(Recorder::of(text, options).members(), expected, "{text}");
        let mut recorder = Recorder::default();
        lex_in_chunks(text.as_bytes(), options, sizes, &mut recorder);
        assert_eq!(recorder.members(), expected, "{text} by {sizes:?}");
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

/// Asserts that no escape before a small letter is missed, and that others show only at an edge.
fn word_escapes_agree(text: &str, sizes: &[usize]) {
    let bytes = text.as_bytes();
    for options in each_vectors(Options::default()) {
        let mut chunked = Recorder::default();
        lex_in_chunks(bytes, options, sizes, &mut chunked);
        for Recorder(blocks) in [Recorder::of(text, options), chunked] {
            let found: Vec<_> =
                blocks.iter().flat_map(|tokens| tokens.offsets(tokens.word_escapes)).collect();
            // Blocks that hold only the inside of a string are not shown, so the next may be missing.
            let at_edge = |at| blocks.iter().any(|b| b.base == at + 1 || b.base + BLOCK == at + 1);
            let expected: Vec<_> = control_escapes(bytes)
                .filter(|&at| {
                    bytes[at + 1].is_ascii_lowercase() || (at_edge(at) && found.contains(&at))
                })
                .collect();
            assert_eq!(found, expected, "{text} by {sizes:?}");
        }
    }
}

#[test]
fn word_escapes_are_the_control_escapes_before_a_small_letter() {
    for_all(500, value(), |text| word_escapes_agree(&text, &[1]));
    for word in [r"\frac", r"\neq", r"\beta", r"\rho", r"\tau", r"\\neq", r"\nA", r"\t{", r"\r`"] {
        for count in 0..3 * BLOCK {
            let text = format!(r#"["{}{word}{}"]"#, ".".repeat(count), ".".repeat(2 * BLOCK));
            word_escapes_agree(&text, &[7]);
        }
    }
}

/// The picture at the top of `src/value/mod.rs`, and the masks that it leaves out.
#[test]
fn the_picture_of_the_grammar_is_true() {
    let text = r#"{"a": [1, "b"], "c":  2}"#;
    for options in each_vectors(Options::default()) {
        let [tokens] = Recorder::of(text, options).0[..] else { panic!("not one block") };
        let draw = |mask: u64| {
            let mut row = vec!['.'; text.len()];
            tokens.offsets(mask).for_each(|at| row[at] = '1');
            String::from_iter(row)
        };
        // The first token of `mask` after each of `marks`.
        let after = |marks: u64, mask: u64| {
            let next = |mark| tokens.offsets(mask).find(|&at| at > mark);
            tokens.offsets(marks).filter_map(next).map(|at| 1 << (at - tokens.base)).sum::<u64>()
        };
        let Tokens { items, keys, member_values, openers, closers, commas, top_level, .. } = tokens;
        let all = items | closers | commas;
        #[rustfmt::skip]
        let rows = [
            //                     {"a": [1, "b"], "c":  2}
            (commas,              "........1.....1........."),
            (after(commas, all),  "..........1.....1......."),
            // "In an object", where a token stands: this text's only object is its top level.
            (top_level & all,     ".1....1.......1.1.....11"),
            (keys,                ".1..............1......."),
            (member_values,       "......1...............1."),
            (items,               ".1....11..1.....1.....1."),
            (openers,             "......1................."),
            (closers,             ".............1.........1"),
        ];
        for (mask, row) in rows {
            assert_eq!(draw(mask), row);
        }
    }
}
