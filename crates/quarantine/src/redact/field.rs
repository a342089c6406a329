//! Secrets known by their name: `"api_key": "…"`, `DB_PASSWORD=…`, `?access_token=…`.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::line::{Lines, own_backslashes};
use super::{Secret, compile, is_placeholder, is_token};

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
        (?: (?:\s|\\+[nrt])* (?: (?<open> (?:\\|\\{3}|\\{7})?" ) | (?<number> -?\d ) )
          | (?<tick> ['`] ) )?
        "#,
    )
});

/// Shorter passwords are more often words of a sentence or of code.
const SHORTEST_PASSWORD: usize = 4;

pub(super) fn find<'a>(text: &'a str, secrets: &mut Vec<Secret<'a>>) {
    let bytes = text.as_bytes();
    if !NAME.is_match(bytes) {
        return;
    }
    let (mut at, mut lines, mut nested_to) = (0, Lines::new(bytes), 0);
    while let Some(groups) = NAME.captures_at(bytes, at) {
        let group = |name| groups.name(name).map_or("", |group| &text[group.range()]);
        let field = Field {
            before: &bytes[..groups.get_match().start()],
            password: group("password"),
            close: group("close"),
            sign: group("sign"),
            open: if group("tick").is_empty() { group("open") } else { group("tick") },
            start: groups.get_match().end() - group("number").len(),
        };
        if field.open.is_empty() && field.close.ends_with('"') && field.start >= nested_to {
            nested_to = field.find_nested(bytes, secrets);
        }
        let Value { len, quote } =
            if field.open.is_empty() { field.bare(bytes, &mut lines) } else { field.quoted(bytes) };
        at = field.start + len;
        secrets.extend(quote.map(|quote| Secret { range: field.start..at, quote }));
    }
}

/// A secret's name, and what stands between that and its value.
struct Field<'a> {
    /// The text before the name's end, such as `DB_`.
    before: &'a [u8],
    /// The name's end, if it is a password's.
    password: &'a str,
    close: &'a str,
    sign: &'a str,
    open: &'a str,
    /// Where the value starts.
    start: usize,
}

struct Value<'a> {
    /// How much of it needs no more search.
    len: usize,
    /// If that is a secret, what its replacement needs on either side.
    quote: Option<&'a str>,
}

impl Value<'_> {
    fn new(text: &[u8], is_secret: bool) -> Self {
        Self { len: text.len(), quote: is_secret.then_some("") }
    }
}

impl<'a> Field<'a> {
    fn quoted(&self, text: &[u8]) -> Value<'a> {
        let rest = &text[self.start..];
        let value = &rest[..quoted_len(rest, self.open.as_bytes())];
        // In `["password:", 1, "x"]` the quote ends a string.
        let ends_string = self.open.ends_with('"')
            && self.close != self.open
            && matches!(value.trim_ascii_start(), [] | [b',' | b':' | b']' | b'}', ..]);
        let is_secret =
            if self.password.is_empty() { is_token(value) } else { self.is_password(value) };
        // A quoted sentence may hold a field.
        if is_secret && !ends_string { Value::new(value, true) } else { Value::new(&[], false) }
    }

    /// If the value is a JSON list or object, finds the strings in it that look like tokens. Returns
    /// where it ends.
    fn find_nested(&self, text: &[u8], secrets: &mut Vec<Secret<'a>>) -> usize {
        let (mut at, mut depth, quote) = (self.start, 0, self.close.as_bytes());
        loop {
            match text.get(at) {
                Some(b'[' | b'{') => depth += 1,
                Some(b']' | b'}') if depth > 1 => depth -= 1,
                None | Some(b']' | b'}') => return at,
                _ if depth == 0 => return at,
                _ if text[at..].starts_with(quote) => {
                    let start = at + quote.len();
                    let end = start + quoted_len(&text[start..], quote);
                    let is_key = text.get(end + quote.len()) == Some(&b':');
                    if !is_key && is_token(&text[start..end]) {
                        secrets.push(Secret { range: start..end, quote: "" });
                    }
                    at = end + quote.len() - 1;
                }
                _ => {}
            }
            at += 1;
        }
    }

    fn is_password(&self, value: &[u8]) -> bool {
        let plausible = match value.split(|&byte| byte == b' ').count() {
            1 => true,
            _ if self.password.eq_ignore_ascii_case("passphrase") => true,
            words => words <= 4 && !is_prose(value),
        };
        value.len() >= SHORTEST_PASSWORD && plausible && !is_placeholder(value)
    }

    fn bare(&self, text: &[u8], lines: &mut Lines) -> Value<'a> {
        let rest = &text[self.start..];
        let (word, after) = rest.split_at(bare_len(rest));
        let is_json_number = self.close.ends_with('"')
            && word.iter().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte));
        if self.password.is_empty() {
            return Value::new(word, is_token(word) && !is_json_number && !is_code(word, after));
        }
        if is_code(word, after) || is_placeholder(word) {
            return Value::new(word, false);
        }
        let is_long = word.len() >= SHORTEST_PASSWORD;
        if is_json_number {
            let escapes = self.close.len() - 1;
            let quote = &self.close[escapes - own_backslashes(escapes)..];
            return Value { len: word.len(), quote: is_long.then_some(quote) };
        }
        // Within a sentence, the value may be just its next word.
        let lead = self.lead();
        let is_assigned = self.sign == "="
            || matches!(
                lead,
                [] | [.., b'\n' | b'\r' | b'\\' | b'"' | b'\''] | [.., b'\\', b'n' | b'r' | b't']
            );
        if !is_assigned && (!is_long || !word.is_ascii() || is_prose(word)) {
            return Value::new(word, false);
        }
        let is_in_list = matches!(lead, [.., b';' | b'&' | b'?']);
        let line = match is_in_list && matches!(after, [b';' | b'&', ..]) {
            true => word,
            false => text[self.start..lines.end(self.start)].trim_ascii_end(),
        };
        Value::new(line, line.len() >= SHORTEST_PASSWORD)
    }

    /// The text before the whole name and any indentation or list mark.
    fn lead(&self) -> &[u8] {
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
        let name = self.before.iter().rev().take_while(in_name).count();
        let line = &self.before[..self.before.len() - name];
        let marks = line.iter().rev().take_while(|byte| b" \t-*#>".contains(byte)).count();
        &line[..line.len() - marks]
    }
}

fn is_prose(text: &[u8]) -> bool {
    text.iter().all(|byte| byte.is_ascii_alphabetic() || b" .,_-':".contains(byte))
}

/// Whether a bare word starts a call or a subscript.
fn is_code(word: &[u8], after: &[u8]) -> bool {
    let is_name = word.iter().all(|byte| byte.is_ascii_alphabetic() || b"_.".contains(byte));
    is_name && matches!(after, [b'(' | b'[', ..])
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
                let own = own_backslashes(backslashes);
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
