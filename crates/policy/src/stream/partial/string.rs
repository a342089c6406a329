//! Decodes a string as it grows, by whole characters.

use jsift_lexer::{Vectors, string_stops};
use jsift_tree::string::decode_escape;

use crate::check::backslashes::{Backslashes, Reading};
use crate::repair::names::{RepairKind, Repairs};
use crate::repair::quote::Quote;

/// Repair reads a backslash in the light of its whole string. Until that has come, so many bytes
/// before it and letters behind it must do.
const BYTES_BEFORE: usize = 64;
const LETTERS_BEHIND: usize = 24;

/// Why reading stopped short of the end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pause {
    /// More text must come.
    Wait,
    /// The text makes no sense from here on.
    Stuck,
}

#[derive(Clone, Copy)]
pub(super) struct OpenString {
    closing: &'static [u8],
    /// Where its text starts.
    inside: usize,
    /// The next byte to read.
    pub at: usize,
    repairs: Repairs,
    /// Whether it is between a pair of inner quotes.
    is_in_quotation: bool,
}

impl OpenString {
    /// The string that `quote` opens at `start`.
    pub fn new(quote: Quote, start: usize, repairs: Repairs) -> Self {
        let inside = start + quote.closing.len();
        Self { closing: quote.closing, inside, at: inside, repairs, is_in_quotation: false }
    }

    /// Appends the new characters to `out`, and passes the closing quote.
    pub fn read(&mut self, text: &str, vectors: Vectors, out: &mut String) -> Result<(), Pause> {
        let bytes = text.as_bytes();
        while self.at < text.len() {
            let end = text.floor_char_boundary(self.at + self.plain_len(bytes, vectors));
            out.push_str(&text[self.at..end]);
            self.at = end;
            let Some(next) = text[end..].chars().next() else { break };
            if next == '\\' {
                self.at += self.escape(bytes, out)?;
                continue;
            }
            if bytes[end..].starts_with(self.closing) && !self.is_inner_quote(bytes)? {
                self.at += self.closing.len();
                return Ok(());
            }
            if next < ' ' && (self.is_in_quotation || !self.allows(RepairKind::ControlChars)) {
                return Err(Pause::Stuck);
            }
            out.push(next);
            self.at += next.len_utf8();
        }
        Err(Pause::Wait)
    }

    /// How many of the next bytes, up to 64, stand for themselves.
    fn plain_len(&self, text: &[u8], vectors: Vectors) -> usize {
        let is_plain = |&&byte: &&u8| byte >= b' ' && byte != b'\\' && byte != self.closing[0];
        match &text[self.at..] {
            // A vector load would stall on bytes that were only just stored.
            chunk if chunk.len() <= 16 => chunk.iter().take_while(is_plain).count(),
            _ => string_stops(text, self.at, self.closing[0], vectors).trailing_zeros() as usize,
        }
    }

    fn allows(&self, repair: RepairKind) -> bool {
        self.repairs.contains(repair)
    }

    /// True if the quote at hand opens or closes a quotation, as in `"say "hi" now"`.
    fn is_inner_quote(&mut self, text: &[u8]) -> Result<bool, Pause> {
        if std::mem::take(&mut self.is_in_quotation) {
            return Ok(true);
        }
        if self.closing == b"\""
            && self.allows(RepairKind::InnerQuotes)
            && b" (".contains(&text[self.at - 1])
        {
            let next = text.get(self.at + 1).ok_or(Pause::Wait)?;
            self.is_in_quotation = !next.is_ascii_whitespace() && !b",:}]/#".contains(next);
        }
        Ok(self.is_in_quotation)
    }

    /// Appends what the backslash at hand stands for, and returns how many bytes that took.
    fn escape(&self, text: &[u8], out: &mut String) -> Result<usize, Pause> {
        let rest = &text[self.at..];
        let (point, len) = decode_escape(rest);
        let needed = match rest {
            _ if (0xD800..0xDC00).contains(&point) => br"\ud83d\ude00".len(),
            [_, b'u', ..] => br"\u00e9".len(),
            _ => br"\n".len(),
        };
        if rest.len() < needed && !rest.contains(&self.closing[0]) {
            return Err(Pause::Wait);
        }
        let is_valid = len > 1;
        let reading = match rest[1] {
            b'\'' if self.closing == b"'" => Reading::Needless,
            b'"' | b'u' if is_valid => Reading::Escape,
            _ if self.allows(RepairKind::Latex) || self.allows(RepairKind::InvalidEscapes) => {
                self.read_nearby(text)?
            }
            _ if is_valid => Reading::Escape,
            _ => return Err(Pause::Stuck),
        };
        Ok(match reading {
            Reading::Escape | Reading::Doubtful(_) => {
                out.push(char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER));
                len
            }
            Reading::Literal(_) => {
                let len = if rest[1] == b'\\' { 2 } else { 1 };
                out.push_str(&r"\\"[..len]);
                len
            }
            Reading::Needless => {
                out.push(rest[1].into());
                2
            }
            Reading::Wrap => 2,
        })
    }

    /// What repair makes of the backslash at hand, going by the text near it.
    fn read_nearby(&self, text: &[u8]) -> Result<Reading, Pause> {
        let word = text[self.at + 1..].iter().take(LETTERS_BEHIND);
        let end = self.at + 2 + word.take_while(|byte| byte.is_ascii_alphabetic()).count();
        let earliest = self.at.saturating_sub(BYTES_BEFORE).max(self.inside);
        // It must not start inside an escape.
        let start = (earliest..self.at).find(|&at| text[at - 1] != b'\\').unwrap_or(self.at);
        Ok(Backslashes::of(text.get(start..end).ok_or(Pause::Wait)?).read(self.at - start))
    }
}
