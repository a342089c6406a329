//! Every short text over JSON's structural alphabet.

use jsift_lexer::Options;

use crate::check::{agrees, is_one_value, serde_accepts};

const ALPHABET: &[u8] = b"{}[],:\"\\1 ";
const QUICK_LEN: usize = 5;
const THOROUGH_LEN: usize = 7;

/// Checks `text`, and every text that goes on from it by up to `more` symbols.
fn check_from(text: &mut Vec<u8>, more: usize) {
    let accepted = is_one_value(text, &agrees(&text, Options::default()));
    assert_eq!(accepted, serde_accepts(text), "{}", text.escape_ascii());
    if more > 0 {
        for &symbol in ALPHABET {
            text.push(symbol);
            check_from(text, more - 1);
            text.pop();
        }
    }
}

#[test]
fn every_short_text_agrees_with_the_oracle() {
    check_from(&mut Vec::new(), QUICK_LEN);
}

#[test]
#[ignore = "eleven million texts"]
fn every_longer_text_agrees_with_the_oracle() {
    check_from(&mut Vec::new(), THOROUGH_LEN);
}
