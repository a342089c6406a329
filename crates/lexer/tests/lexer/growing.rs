//! A text that arrives in chunks gives the spans of the whole.

use jsift_lexer::{Input, Kind, Lexer, Options, Span};

use crate::check::{agrees_in_chunks, drain, with_fences};
use crate::generate::{chunk_sizes, for_all, mutated, options, soup, value};

#[test]
fn soup_in_chunks() {
    for_all(4000, (soup(), options(), chunk_sizes()), |(text, options, sizes)| {
        agrees_in_chunks(&text, options, &sizes);
        agrees_in_chunks(&text, options, &[1]);
    });
}

#[test]
fn a_value_in_chunks_of_every_size() {
    for_all(50, value(), |text| {
        for size in 1..=text.len() {
            agrees_in_chunks(&text, with_fences(), &[size]);
        }
    });
}

#[test]
fn mutated_values_in_chunks() {
    for_all(1000, (mutated(value()), chunk_sizes()), |(text, sizes)| {
        agrees_in_chunks(&text, with_fences(), &sizes);
        agrees_in_chunks(&text, with_fences(), &[1]);
    });
}

#[test]
fn a_chunk_may_end_inside_the_byte_order_mark() {
    for text in ["\u{feff}<think>[]", "\u{feff}~~~\n[]", "\u{feff}\"[]\""] {
        for first in 0..=4 {
            agrees_in_chunks(text, with_fences(), &[first, text.len()]);
        }
    }
}

#[test]
fn a_value_is_reported_as_soon_as_it_closes() {
    let text = br#"So: {"a": [1]} and"#;
    let mut lexer = Lexer::new(Options::default());
    let mut grow_to = |len: usize| drain(&mut lexer, &text[..len], Input::Growing, &mut ());
    assert_eq!(grow_to(13), []);
    assert_eq!(grow_to(14), [Span { start: 4, end: 14, kind: Kind::Value }]);
    assert_eq!(grow_to(text.len()), []);
}

#[test]
fn long_prose_does_not_delay_what_follows_it() {
    for prose in ["Some words. ", "Some \"words\". ", "Some words.\n"] {
        for rest in ["[1]", "\n{a} [1]", "\n\"{}\"\n[1]"] {
            let text = prose.repeat(1000) + rest + "    ";
            let (mut lexer, mut spans) = (Lexer::new(Options::default()), Vec::new());
            for len in 0..=text.len() {
                spans.extend(drain(&mut lexer, &text.as_bytes()[..len], Input::Growing, &mut ()));
            }
            assert_eq!(spans.last().map(|span| &text[span.range()]), Some("[1]"), "{prose}{rest}");
        }
    }
}
