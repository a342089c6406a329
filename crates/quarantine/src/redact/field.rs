//! Secrets known by their name: `"api_key": "…"`, `DB_PASSWORD=…`, `?access_token=…`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{compile, is_placeholder, is_token};

/// The end of a name, up to the start of its value. `PWD` alone is the working directory.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"
        (?: (?<password> (?i:password|passwd|passphrase|_pwd|_pass) | [Pp]wd )
          | (?i: secret | token | credentials? | [?&](?:key|sig)
               | (?:api|access|account|auth|encryption|master|private|secret|signing|subscription)
                 [_\ -]?key ) )
        (?<close> \\{0,7}["'] | \*\* )?
        (?<sign> [\ \t]* (?: => | := | [:=] ) (?:\*\*\ )? [\ \t]* )
        (?: (?:\s|\\+[nrt])* (?<open> (?:\\|\\{3}|\\{7})?" ) | (?<tick> ['`] ) )?
        "#,
    )
});

pub(super) fn find(text: &[u8], secrets: &mut Vec<Range<usize>>) {
    if !NAME.is_match(text) {
        return;
    }
    let mut at = 0;
    while let Some(groups) = NAME.captures_at(text, at) {
        let group = |name| groups.name(name).map_or(&[][..], |group| group.as_bytes());
        let close = group("close");
        let open = if group("tick").is_empty() { group("open") } else { group("tick") };
        let start = groups.get_match().end();
        let rest = &text[start..];
        let value = &rest[..if open.is_empty() { bare_len(rest) } else { quoted_len(rest, open) }];

        let is_value = match open {
            [] => !is_code(value, &rest[value.len()..], close),
            // In `["password:", 1, "x"]` the quote ends a string.
            [.., b'"'] if close != open => {
                !matches!(value.trim_ascii_start(), [] | [b',' | b':' | b']' | b'}', ..])
            }
            _ => true,
        };
        let is_secret = || match group("password") {
            [] => is_token(value),
            name => is_password(name, value, !open.is_empty() || group("sign") == b"="),
        };
        let found = is_value && is_secret();
        if found {
            secrets.push(start..start + value.len());
        }
        // A quoted sentence may hold a field. Reading bare values again would be quadratic.
        at = if found || open.is_empty() { start + value.len() } else { start };
    }
}

/// Without quotes or a tight `=` the value is not `assigned`, and may be the next word of a sentence.
fn is_password(name: &[u8], value: &[u8], assigned: bool) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphabetic() || b" .,_-':".contains(byte);
    let words = value.split(|&byte| byte == b' ').count();
    let plausible = match words {
        1 => assigned || value.is_ascii() && !value.iter().all(is_plain),
        _ if name.eq_ignore_ascii_case(b"passphrase") => true,
        _ => words <= 4 && !value.iter().all(is_plain),
    };
    value.len() >= 4 && plausible && !is_placeholder(value)
}

/// Whether a bare value is a call, a subscript, or a JSON number, which no word can replace.
fn is_code(value: &[u8], after: &[u8], close: &[u8]) -> bool {
    let is_name = value.iter().all(|byte| byte.is_ascii_alphabetic() || b"_.".contains(byte));
    let is_number = value.iter().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte));
    is_name && matches!(after, [b'(' | b'[', ..]) || is_number && close.ends_with(b"\"")
}

fn bare_len(text: &[u8]) -> usize {
    let starts_field = |rest: &[u8]| {
        let end = rest.iter().find(|byte| !byte.is_ascii_alphanumeric() && !b"_-".contains(byte));
        end.is_none_or(|&byte| byte == b'=' || byte.is_ascii_whitespace())
    };
    let is_end = |at: usize| match text[at] {
        b'&' | b';' => starts_field(&text[at + 1..]),
        byte => byte <= b' ' || br#""'`\,<>()[]{}"#.contains(&byte),
    };
    (0..text.len()).find(|&at| is_end(at)).unwrap_or(text.len())
}

/// The length of a value after the quote `open`, up to the end of the line if it is cut off.
fn quoted_len(text: &[u8], open: &[u8]) -> usize {
    let mut backslashes = 0_usize;
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'\n' | b'\r' => return at - backslashes,
            b'"' if open.ends_with(b"\"") => {
                // Each encoding as a JSON string turns the n backslashes before a quote into
                // 2n + 1. Any more are escaped backslashes in the value.
                let own = (1 << backslashes.trailing_ones()) - 1;
                if own < open.len() {
                    return at - own;
                }
            }
            // This may end a JSON string around the whole field.
            b'"' => return at - backslashes,
            _ if [byte] == open && backslashes == 0 => return at,
            _ => {}
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    text.len()
}
