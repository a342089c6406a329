//! Decodes the inside of JSON strings that the lexer has validated.

use std::borrow::Cow;
use std::io::Write;

use jsift_lexer::template::Template;
use jsift_lexer::{Vectors, unescape_run};
use memchr::memchr;

/// Each hexadecimal digit's value. Any other byte has all ones, which no shift below can lose.
const HEX: [u32; 256] = {
    let mut values = [u32::MAX; 256];
    let mut byte = 0;
    while byte < 128 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value;
        }
        byte += 1;
    }
    values
};

/// The code point of the escape that starts `bytes`, and the escape's length. One that is
/// not valid is a backslash of length 1.
#[inline(always)]
pub fn decode_escape(bytes: &[u8]) -> (u32, usize) {
    let unit = |at: usize| {
        let [b'\\', b'u', digits @ ..] = *bytes.get(at..)?.first_chunk::<6>()? else { return None };
        let [a, b, c, d] = digits.map(|digit| HEX[usize::from(digit)]);
        Some(a << 12 | b << 8 | c << 4 | d).filter(|&unit| unit <= 0xFFFF)
    };
    match unit(0) {
        Some(high @ 0xD800..0xDC00) => match unit(6) {
            Some(low @ 0xDC00..0xE000) => (0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), 12),
            _ => (high, 6),
        },
        Some(unit) => (unit, 6),
        None => match bytes.get(1) {
            Some(b'b') => (8, 2),
            Some(b'f') => (12, 2),
            Some(b'n') => (10, 2),
            Some(b'r') => (13, 2),
            Some(b't') => (9, 2),
            Some(&itself @ (b'"' | b'\\' | b'/')) => (itself.into(), 2),
            _ => (b'\\'.into(), 1),
        },
    }
}

/// The code points that `escaped` spells, lone surrogates included.
pub fn code_points(mut escaped: &str) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let (point, len) = match escaped.chars().next()? {
            '\\' => decode_escape(escaped.as_bytes()),
            plain => (plain.into(), plain.len_utf8()),
        };
        escaped = &escaped[len..];
        Some(point)
    })
}

/// The text that `escaped` spells. A lone surrogate becomes U+FFFD.
#[inline]
pub fn unescape(escaped: &str) -> Cow<'_, str> {
    // Most keys are too short for a vector search to pay.
    let has_escape = match escaped.as_bytes() {
        short if short.len() <= 16 => short.contains(&b'\\'),
        long => memchr(b'\\', long).is_some(),
    };
    if has_escape { Cow::Owned(decode(escaped)) } else { Cow::Borrowed(escaped) }
}

fn decode(escaped: &str) -> String {
    let mut text = TextBuffer::default();
    text.push_escaped(escaped);
    text.as_str().to_owned()
}

/// Valid `json` with `\ufffd` for each lone surrogate, if it has any. No offset changes.
pub fn replace_lone_surrogates(json: &str) -> Option<String> {
    let (mut replaced, mut at) = (None, 0);
    while let Some(distance) = memchr(b'\\', &json.as_bytes()[at..]) {
        let start = at + distance;
        let (point, len) = decode_escape(&json.as_bytes()[start..]);
        at = start + len;
        if char::from_u32(point).is_none() {
            replaced.get_or_insert_with(|| json.to_owned()).replace_range(start..at, r"\ufffd");
        }
    }
    replaced
}

/// Room for decoded text. Reused, it stops allocating.
#[derive(Clone, Default)]
pub struct TextBuffer {
    /// Longer than the text, so that whole vectors can be stored past its end.
    bytes: Vec<u8>,
    len: usize,
}

impl TextBuffer {
    /// Empties it.
    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// The length of its text, in bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// True if it holds no text.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its text, as bytes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Its text.
    #[inline]
    #[expect(
        unsafe_code,
        reason = "a batch is 14% faster without this check and `write_one_line`'s"
    )]
    pub fn as_str(&self) -> &str {
        let text = &self.bytes[..self.len];
        debug_assert!(str::from_utf8(text).is_ok());
        // SAFETY: every method appends whole characters, or bytes of a `str` that are cut and
        // changed only at ASCII ones.
        unsafe { str::from_utf8_unchecked(text) }
    }

    #[inline]
    fn reserve(&mut self, more: usize) {
        let needed = self.len + more + 64;
        if self.bytes.len() < needed {
            self.bytes.resize(needed, 0);
        }
    }

    /// Replaces its text with that of the record at `at`, if `template` matches it. Returns where
    /// the record ends.
    #[inline]
    pub fn read_record(
        &mut self,
        template: &mut Template,
        text: &str,
        at: usize,
        vectors: Vectors,
    ) -> Option<usize> {
        self.clear();
        self.reserve(text.len() - at);
        let found = template.read(text.as_bytes(), at, &mut self.bytes, vectors)?;
        self.len = found.decoded;
        if !found.escaped.is_empty() {
            self.push_escaped(&text[found.escaped]);
        }
        Some(found.end)
    }

    /// Appends text as it is.
    pub fn push_str(&mut self, text: &str) {
        self.reserve(text.len());
        self.bytes[self.len..][..text.len()].copy_from_slice(text.as_bytes());
        self.len += text.len();
    }

    /// Appends the text that the inside of a valid string spells. A lone surrogate becomes U+FFFD.
    pub fn push_escaped(&mut self, escaped: &str) {
        self.reserve(escaped.len());
        let (mut rest, mut len, out) = (escaped.as_bytes(), self.len, &mut self.bytes[..]);
        while !rest.is_empty() {
            let (read, written) = if let [b'\\', b'u', ..] = rest {
                let (point, read) = decode_escape(rest);
                let decoded = char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER);
                (read, decoded.encode_utf8(&mut out[len..][..4]).len())
            } else {
                match unescape_run(rest, &mut out[len..], Vectors::best()) {
                    // No valid string has this byte here. It is copied, so that the loop ends.
                    (0, _) => (1, (&mut out[len..]).write(&rest[..1]).unwrap_or(0)),
                    run => run,
                }
            };
            rest = &rest[read..];
            len += written;
        }
        self.len = len;
    }
}

/// True if the string that runs from the start of `bytes` to its closing quote decodes to `text`.
#[inline]
pub fn spells(bytes: &[u8], text: &str) -> bool {
    let mut wanted = text.bytes();
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'"' => return at == text.len(),
            b'\\' => return text.get(at..).is_some_and(|rest| spells_escaped(&bytes[at..], rest)),
            _ if wanted.next() != Some(byte) => return false,
            _ => {}
        }
    }
    false
}

#[cold]
fn spells_escaped(mut bytes: &[u8], text: &str) -> bool {
    for wanted in text.chars() {
        let len = match bytes.first() {
            Some(b'\\') => match decode_escape(bytes) {
                (point, len) if point == u32::from(wanted) => len,
                _ => return false,
            },
            _ if wanted != '"' && bytes.starts_with(wanted.encode_utf8(&mut [0; 4]).as_bytes()) => {
                wanted.len_utf8()
            }
            _ => return false,
        };
        bytes = &bytes[len..];
    }
    bytes.first() == Some(&b'"')
}
