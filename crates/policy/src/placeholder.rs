//! Recognises a template that the model left unfilled: `"..."`, `"___"`, `"<your answer>"`.

use jsift_lexer::line::{self, is_space};

use crate::context::trim_start;

/// Words that ask for something to be filled in.
const REQUESTS: [&str; 6] = ["your", "insert", "here", "placeholder", "fill", "goes"];

/// What a template writes between angle brackets in place of a value.
const TYPES: [&str; 10] =
    ["answer", "value", "string", "str", "number", "integer", "int", "float", "boolean", "bool"];

/// False if the first bytes of `value` rule out a placeholder, whatever text may still come.
#[inline(always)]
pub(crate) fn may_be(value: &[u8]) -> bool {
    match value {
        [b'"', first, second, ..] => {
            STARTS[usize::from(*first)] & SECONDS[usize::from(*second)] != 0
        }
        [b'[', rest @ ..] => may_be_first_element(rest),
        [first, ..] => *first == b'"',
        [] => true,
    }
}

/// The pairs of bytes with which a placeholder can start: the first, and any of the seconds.
const PAIRS: [(&[u8], &[u8]); 5] = [
    (b".", b"."),
    (b"_", b"_"),
    (b"yY", b"oO"),
    (b"\xe2", b"\x80"),
    (b"<[{", b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ{._\xe2"),
];
const STARTS: [u8; 256] = pair_bits(false);
const SECONDS: [u8; 256] = pair_bits(true);

/// For each byte, a bit for each pair that has it in this place.
const fn pair_bits(is_second: bool) -> [u8; 256] {
    let (mut bits, mut pair) = ([0; 256], 0);
    while pair < PAIRS.len() {
        let mut bytes = if is_second { PAIRS[pair].1 } else { PAIRS[pair].0 };
        while let [byte, rest @ ..] = bytes {
            bits[*byte as usize] |= 1 << pair;
            bytes = rest;
        }
        pair += 1;
    }
    bits
}

#[inline(never)]
fn may_be_first_element(rest: &[u8]) -> bool {
    let first = trim_start(rest, is_space);
    !first.starts_with(b"[") && may_be(first)
}

/// True if the valid value that starts `value` is a placeholder for `key`, or a list of them alone.
pub(crate) fn is(value: &[u8], key: &str) -> bool {
    let Some(mut rest) = value.strip_prefix(b"[") else { return eat(value, key).is_some() };
    while let Some(after) = eat(trim_start(rest, is_space), key) {
        match trim_start(after, is_space) {
            [b',', next @ ..] => rest = next,
            _ => return true,
        }
    }
    false
}

/// What follows the string that starts `text`, if that is a placeholder.
fn eat<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let rest = text.strip_prefix(b"\"")?;
    let len = line::after(rest, 0).iter().position(|byte| b"\"\\".contains(byte))?;
    (rest[len] == b'"' && is_text(str::from_utf8(&rest[..len]).ok()?, key))
        .then(|| &rest[len + 1..])
}

fn is_text(text: &str, key: &str) -> bool {
    let inside = text.trim_start_matches(['<', '[', '{']).trim_end_matches(['>', ']', '}']);
    let words = || inside.split([' ', '_', '-']).filter(|word| !word.is_empty());
    let has_any = |wanted: &[&str]| {
        words().any(|word| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted)))
    };
    let is_blank = matches!(inside, "..." | "…" | "……")
        || (inside.len() >= 3 && inside.bytes().all(|byte| byte == b'_'));
    let is_phrase = inside.chars().all(|c| c.is_alphanumeric() || " _-,./()".contains(c));
    let asks = || has_any(&REQUESTS) || inside.eq_ignore_ascii_case(key);
    match text.as_bytes() {
        // `[...]` and `{...}` are how Python prints a container that holds itself.
        [b'[', .., b']'] | [b'{', .., b'}'] => is_phrase && asks(),
        [b'<', .., b'>'] => {
            let is_description =
                inside.contains(' ') && words().all(|word| word.chars().all(char::is_alphabetic));
            is_blank || (is_phrase && (asks() || has_any(&TYPES) || is_description))
        }
        _ if inside.len() < text.len() => false,
        _ => {
            let is =
                |word: Option<&str>, wanted| word.is_some_and(|w| w.eq_ignore_ascii_case(wanted));
            let names_key = has_any(&[key]) || has_any(&TYPES);
            is_blank
                || (is_phrase
                    && names_key
                    && is(words().next(), "your")
                    && (words().count() == 2 || is(words().next_back(), "here")))
        }
    }
}
