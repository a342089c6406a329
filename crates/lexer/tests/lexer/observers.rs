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
            members.visit(tokens, |key, value| found.push((key, value)));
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
