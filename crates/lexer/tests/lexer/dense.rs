//! Long values with many tokens, which the dense pass reads in several batches.

use jsift_lexer::{Observer, Options, dense_end, value_end};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::check::{BLOCK, agrees, agrees_in_chunks, each_vectors, is_one_value, serde_accepts};
use crate::generate::{for_all, mutated, string, value};

/// An object whose first member makes the lexer try the dense pass.
fn long_object() -> impl Strategy<Value = String> {
    vec((string(), value()), 4..12).prop_map(|members| {
        let members = members.iter().map(|(key, value)| format!(",{key}:{value}"));
        format!(r#"{{"a":[1,2,3,4,5,6,7,8,9,0]{}}}"#, String::from_iter(members))
    })
}

#[test]
fn a_damaged_long_value_is_one_value_just_when_serde_json_accepts_it() {
    for_all(600, mutated(long_object()), |text| {
        assert_eq!(is_one_value(&text, &agrees(&text, Options::default())), serde_accepts(&text));
        agrees_in_chunks(&text, Options::default(), &[700]);
    });
}

#[test]
fn each_piece_is_judged_alike_at_every_edge_of_a_block_or_batch() {
    #[rustfmt::skip]
    let pieces = [
        ("-12.5e3", true), ("true", true), ("{ }", true), (r#"{"a" : [ ]}"#, true),
        (r#""\u00e9\"""#, true), ("1 2", false), ("tr ue", false), ("01", false), ("[1,]", false),
        (r#"{"a":1,}"#, false), (r#"{"a":1,2}"#, false), (r#"["a":1]"#, false), ("[}", false),
        (r#"{"a"}"#, false), (r#""a""b""#, false), (r#"1"a""#, false), ("\x0c", false),
        ("1\x0c2", false), (r#"\"a""#, false), ("\"\n\"", false), (r#""\,""#, false),
    ];
    for (piece, is_valid) in pieces {
        // Each byte of the first lead is packed, and none of the second.
        let packed = (0..4 * BLOCK).map(|len| "1,".repeat(len / 2) + ["1,", "12,"][len % 2]);
        let blank = (15 * BLOCK + 40..16 * BLOCK).map(|len| " ".repeat(len));
        for lead in packed.chain(blank) {
            let text = format!("[{lead}{piece},0]");
            let spans = agrees(&text, Options::default());
            assert_eq!(is_one_value(text.as_bytes(), &spans), is_valid, "{text}");
        }
    }
}

#[test]
fn a_closer_of_the_wrong_kind_is_seen_at_every_level() {
    for depth in 1..70 {
        let opener = |level: usize| if level.is_multiple_of(3) { "[" } else { r#"{"k":"# };
        let closer = |level: usize| if level.is_multiple_of(3) { "]" } else { "}" };
        let text = String::from_iter(
            (0..depth).map(opener).chain(["0"]).chain((0..depth).rev().map(closer)),
        );
        assert!(is_one_value(text.as_bytes(), &agrees(&text, Options::default())));
        for at in text.len() - depth..text.len() {
            let mut wrong = text.clone().into_bytes();
            wrong[at] ^= b']' ^ b'}';
            assert!(!is_one_value(&wrong, &agrees(&wrong, Options::default())));
        }
    }
}

/// What an observer is shown, with or without the tokens that rule out the dense pass.
#[derive(Debug, Default)]
struct Seen<const TOKENS: bool> {
    starts: usize,
    members: Vec<(usize, usize)>,
    word_escapes: Vec<usize>,
}

impl<const TOKENS: bool> Observer for Seen<TOKENS> {
    const TOKENS: bool = TOKENS;
    const MEMBERS: bool = true;
    const WORD_ESCAPES: bool = true;

    fn begin(&mut self, _: &[u8], _: usize) {
        *self = Self { starts: self.starts + 1, ..Self::default() };
    }

    fn member(&mut self, _: &[u8], key: usize, value: usize) {
        self.members.push((key, value));
    }

    /// Which other escapes are shown depends on where the blocks end.
    fn word_escape(&mut self, text: &[u8], at: usize) {
        if text[at] == b'b' || text[at + 1].is_ascii_lowercase() {
            self.word_escapes.push(at);
        }
    }
}

#[test]
fn an_observer_ends_with_what_the_walk_shows() {
    let too_deep = format!(r#","z":{}{}}}"#, "[".repeat(70), "]".repeat(70));
    for_all(200, long_object(), |object| {
        // The dense pass proves the first, and gives up on the second.
        for (end, starts) in [("}", 2), (&*too_deep, 3)] {
            let text = [&object[..object.len() - 1], end, &r#" "\frac""#.repeat(BLOCK)].concat();
            for options in each_vectors(Options::default()) {
                let (mut walked, mut dense) = (Seen::<true>::default(), Seen::<false>::default());
                let end = value_end(text.as_bytes(), 0, &options, &mut walked);
                assert_eq!(value_end(text.as_bytes(), 0, &options, &mut dense), end);
                assert_eq!(
                    (&dense.members, &dense.word_escapes),
                    (&walked.members, &walked.word_escapes)
                );
                assert_eq!(dense.starts, starts, "{text}");
            }
        }
    });
}

#[test]
fn a_string_may_run_through_several_batches() {
    for end in [r#"""#, r#"\"""#, r#"\\""#, r#"\u00e9""#, r#"\u00e""#, "\n\""] {
        for len in (16 * BLOCK - 8..16 * BLOCK + 4).chain(20 * BLOCK..23 * BLOCK) {
            agrees(format!(r#"["{}{end},1]"#, "a".repeat(len)), Options::default());
        }
    }
}

#[test]
fn a_number_longer_than_a_batch_is_left_to_the_walk() {
    let text = format!("[{}{}]", "1,".repeat(BLOCK), "7".repeat(8 * BLOCK));
    for options in each_vectors(Options::default()) {
        assert_eq!(dense_end(text.as_bytes(), 0, 512, options.vectors, &mut ()), None);
        assert_eq!(value_end(text.as_bytes(), 0, &options, &mut ()), Ok(text.len()));
    }
}
