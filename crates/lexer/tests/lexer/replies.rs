//! Random mixtures of everything that a reply can hold.

use jsift_lexer::Kind;

use crate::check::{agrees, serde_accepts};
use crate::generate::{for_all, mutated, options, soup, value};

#[test]
fn token_soup_agrees_with_the_oracle() {
    for_all(10_000, (soup(), options()), |(text, options)| {
        let spans = agrees(&text, options);
        assert!(spans.is_sorted_by(|first, second| first.end <= second.start));
        for span in spans {
            // Slicing a `str` also checks that the span ends between characters.
            let content = &text[span.range()];
            assert!(!content.is_empty());
            if span.kind == Kind::Value {
                assert!(serde_accepts(content.as_bytes()), "{content}");
            }
        }
    });
}

#[test]
fn damaged_values_in_soup_agree_with_the_oracle() {
    for_all(1000, (soup(), mutated(value()), soup(), options()), |(head, value, tail, options)| {
        agrees([head.as_bytes(), &value, tail.as_bytes()].concat(), options);
    });
}
