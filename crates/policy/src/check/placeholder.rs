//! Recognises a template that the model left unfilled: `"..."`, `"___"`, `"<your answer>"`.

use jsift_lexer::line::{self, is_space};
use jsift_lexer::{Vectors, string_stops};
use memchr::memchr;

use crate::text::{is_one_of, trim_start};

/// Words that ask for something to be filled in.
const REQUESTS: [&str; 6] = ["your", "insert", "here", "placeholder", "fill", "goes"];

/// What a template writes between angle brackets in place of a value.
const TYPES: [&str; 10] =
    ["answer", "value", "string", "str", "number", "integer", "int", "float", "boolean", "bool"];

/// False if the first bytes of `value` rule out a placeholder.
#[inline(always)]
pub(crate) fn may_be_placeholder(value: &[u8]) -> bool {
    match value {
        [b'[' | b'{', ..] => may_hold_one(value),
        _ => may_be_string(value),
    }
}

#[inline(always)]
fn may_be_string(text: &[u8]) -> bool {
    matches!(*text, [b'"', first, second, ..] if STARTS[usize::from(first)] & SECONDS[usize::from(second)] != 0)
}

/// A template shows its first blank early, so only the quotes of the first block are tried.
#[inline(never)]
fn may_hold_one(container: &[u8]) -> bool {
    let mut stops = string_stops(container, 0, b'"', Vectors::best());
    while stops != 0 && !may_be_string(&container[stops.trailing_zeros() as usize..]) {
        stops &= stops - 1;
    }
    stops != 0
}

/// The pairs of bytes with which a placeholder can start: the first, and any of the seconds.
const PAIRS: [(&[u8], &[u8]); 8] = [
    (b".", b"."),
    (b"_", b"_"),
    (b"yY", b"oO"),
    (b"aAiI", b"n"),
    (b"fF", b"i"),
    (b"$", b"{"),
    (b"\xe2", b"\x80"),
    (b"<[{", b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ{._ \xe2"),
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

/// The text from its first scalar on that is no key.
#[inline]
fn next_leaf(mut text: &[u8]) -> &[u8] {
    loop {
        text = trim_start(text, |byte| is_space(byte) || matches!(byte, b'[' | b'{' | b','));
        let key = text
            .strip_prefix(b"\"")
            .and_then(|rest| Some(&rest[memchr(b'"', line::after(rest, 0))? + 1..]));
        match key.map(|after| trim_start(after, is_space)) {
            Some([b':', value @ ..]) => text = value,
            _ => return text,
        }
    }
}

/// True if the valid `value` is a placeholder for `key`, or a container of nothing else.
pub(crate) fn is_placeholder(value: &[u8], key: &str) -> bool {
    // A stream asks about every value, and the scan only about these. They must agree.
    if !may_be_placeholder(value) {
        return false;
    }
    if value.starts_with(b"\"") {
        return eat(value, key).is_some();
    }
    let mut rest = value;
    while let Some(after) = eat(next_leaf(rest), key) {
        rest = trim_start(after, |byte| is_space(byte) || matches!(byte, b']' | b'}'));
        if rest.is_empty() {
            return true;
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

/// The stricter test for a tool's argument, which may well be a search for `<string>` or `${name}`.
pub(crate) fn is_unfilled_argument(text: &str, key: &str) -> bool {
    let inside = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    is_blank(inside.unwrap_or(text)) || inside.is_some_and(|it| asks(it, key) && is_text(text, key))
}

fn is_blank(text: &str) -> bool {
    matches!(text, "..." | "…" | "……") || (text.len() >= 3 && text.bytes().all(|byte| byte == b'_'))
}

fn asks(text: &str, key: &str) -> bool {
    has_any(text, &REQUESTS) || text.eq_ignore_ascii_case(key)
}

fn has_any(text: &str, wanted: &[&str]) -> bool {
    words(text).any(|word| is_one_of(word.as_bytes(), wanted))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_text(text: &str, key: &str) -> bool {
    let inside = text.trim_start_matches(['<', '[', '{', '$']).trim_end_matches(['>', ']', '}']);
    let is_made_of = |signs: &str| inside.chars().all(|c| c.is_alphanumeric() || signs.contains(c));
    let names_value = || has_any(inside, &[key]) || has_any(inside, &TYPES);
    match text.as_bytes() {
        // `[...]` and `{...}` are how Python prints a container that holds itself.
        [b'[', .., b']'] | [b'{', .., b'}'] | [b'$', b'{', .., b'}'] => {
            is_made_of(" _-,./()") && asks(inside, key)
        }
        [b'<', .., b'>'] => {
            let describes = inside.contains([' ', '/', '|'])
                && words(inside).count() > 1
                && is_made_of(" _-,/|()")
                && words(inside).all(|word| word.chars().all(char::is_alphabetic));
            is_blank(inside)
                || describes
                || (is_made_of(" _-,./()|:") && names_value())
                || (is_made_of(" _-,./()|:'") && asks(inside, key))
        }
        _ if inside.len() < text.len() => false,
        _ => {
            let is_template_word = |word: &str| {
                [&REQUESTS[..], &TYPES, &[key, "final", "the"]]
                    .iter()
                    .any(|it| is_one_of(word.as_bytes(), it))
            };
            is_blank(inside)
                || (is_made_of(" _")
                    && asks(inside, key)
                    && names_value()
                    && words(inside).count() > 1
                    && words(inside).all(is_template_word))
        }
    }
}
