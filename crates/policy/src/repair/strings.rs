//! Rewrites one string.

use jsift_lexer::{Fault, Vectors, string_stops};
use jsift_tree::{unicode_escape, write_escape};

use super::names::RepairKind;
use super::quote::Quote;
use super::rewriter::{Rewriter, Step};
use crate::check::backslashes::{Backslashes, Notation, Reading};

/// The string that is being rewritten.
struct Open<'a> {
    quote: Quote,
    inside: usize,
    backslashes: Backslashes<'a>,
}

impl Rewriter<'_> {
    pub(super) fn string(&mut self, quote: Quote) -> Step {
        if let Some(repair) = quote.repair {
            self.note(repair)?;
        }
        self.delimiter(quote);
        let (inside, end) = (self.at, self.string_end(quote));
        let backslashes = Backslashes::of(&self.text[inside..end]);
        let mut string = Open { quote, inside, backslashes };
        let mut stops = Stops::new(quote, self.vectors);
        loop {
            self.at = stops.next(self.text, self.at);
            match self.text[self.at..] {
                [] | [b'\\'] => return Err(self.cut_off()),
                _ if self.at == end => {
                    self.delimiter(quote);
                    return Ok(());
                }
                // It is cut off, and what a backslash means depends on the whole string.
                [b'\\', next, ..]
                    if end == self.text.len()
                        && self.allowed.contains(RepairKind::InvalidEscapes) =>
                {
                    self.replace(1 + usize::from(next.is_ascii()));
                }
                [b'\\', ..] => self.escape(&mut string)?,
                [control @ ..b' ', ..] => self.control(control)?,
                _ => self.other_quote(quote)?,
            }
        }
    }

    /// Where the closing quote of the string at hand is, or the end of the text.
    fn string_end(&mut self, quote: Quote) -> usize {
        let first = self.ahead.closing_quote(self.at, quote.closing);
        let may_have_pairs = quote.repair.is_none()
            && first < self.text.len()
            && !self.is_at_key()
            && self.allowed.contains(RepairKind::InnerQuotes);
        let in_list = self.in_list();
        may_have_pairs
            .then(|| self.ahead.end_behind_pairs(self.at, first, in_list))
            .flatten()
            .unwrap_or(first)
    }

    fn delimiter(&mut self, quote: Quote) {
        match quote.repair {
            Some(_) => self.replace(quote.closing.len()).push(b'"'),
            None => self.at += 1,
        }
    }

    /// A straight quote, or a character that starts like the closing one, inside the string.
    fn other_quote(&mut self, quote: Quote) -> Step {
        let rest = &self.text[self.at..];
        let len = if rest[0] == b'"' { 1 } else { quote.closing.len() };
        if quote.repair == Some(RepairKind::CurlyQuotes) {
            // Models mix their quotes, so this one may have been meant to end the string.
            let is_quote = len == 1 || Quote::opening(rest).is_some();
            let next = self.ahead.skip_space(self.at + len);
            if is_quote && matches!(self.text[next..], [b':' | b',' | b'}' | b']', ..]) {
                return Err(self.malformed());
            }
        } else if quote.repair.is_none() {
            self.note(RepairKind::InnerQuotes)?;
        }
        match len {
            1 => self.replace(1).extend(b"\\\""),
            _ => self.at += len,
        }
        Ok(())
    }

    fn control(&mut self, byte: u8) -> Step {
        self.note(RepairKind::ControlChars)?;
        // A line break before `eq` must not come out as what looks like `\neq`.
        let before_word = self.text.get(self.at + 1).is_some_and(u8::is_ascii_lowercase);
        let out = self.replace(1);
        if before_word {
            out.extend(unicode_escape(byte))
        } else {
            write_escape(byte, |byte| out.push(byte))
        }
        Ok(())
    }

    #[inline(always)]
    fn escape(&mut self, string: &mut Open) -> Step {
        let (at, next) = (self.at - string.inside, self.text[self.at + 1]);
        if string.quote.closing == b"'" && self.python_escape()? {
            return Ok(());
        }
        let is_valid = b"\\bfnrt".contains(&next);
        let kind = match string.backslashes.read(at) {
            Reading::Literal(Notation::Latex) => RepairKind::Latex,
            Reading::Literal(Notation::Other) => RepairKind::InvalidEscapes,
            Reading::Doubtful(_) if self.checks_backslashes || !is_valid => {
                return Err(self.malformed());
            }
            Reading::Escape | Reading::Doubtful(_) => {
                self.at += 2;
                return Ok(());
            }
            reading @ (Reading::Needless | Reading::Wrap) => {
                self.note(RepairKind::InvalidEscapes)?;
                let kept = (reading == Reading::Needless).then_some(next);
                self.replace(2).extend(kept);
                return Ok(());
            }
        };
        // The check on the answer names such a command better than a fault here would.
        let may_stay = !self.checks_backslashes || string.backslashes.is_command(at);
        if is_valid && may_stay && !self.allowed.contains(kind) {
            self.at += 2;
            return Ok(());
        }
        self.note(kind)?;
        let len = if next == b'\\' { 2 } else { 1 };
        self.replace(0).extend(&br"\\"[..len]);
        self.at += len;
        Ok(())
    }

    /// Rewrites an escape that Python has and JSON lacks, and says whether there was one.
    fn python_escape(&mut self) -> Result<bool, Fault> {
        match self.text[self.at + 1..] {
            [b'\'', ..] => self.replace(2).push(b'\''),
            [b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                self.replace(2).extend(br"\u00");
            }
            [b'U', b'0', b'0', ..] => return Err(self.malformed()),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// Finds the backslashes, control characters and quotes of a string, 64 bytes at a time.
struct Stops {
    closing: u8,
    vectors: Vectors,
    /// `mask` tells of the 64 bytes before this offset.
    end: usize,
    mask: u64,
}

impl Stops {
    fn new(quote: Quote, vectors: Vectors) -> Self {
        Self { closing: quote.closing[0], vectors, end: 0, mask: 0 }
    }

    /// The first from `at` on, or the end of the text.
    #[inline(always)]
    fn next(&mut self, text: &[u8], mut at: usize) -> usize {
        while at < text.len() {
            if at >= self.end {
                (self.mask, self.end) =
                    (string_stops(text, at, self.closing, self.vectors), at + 64);
            }
            match self.mask >> (at + 64 - self.end) {
                0 => at = self.end,
                ahead => return at + ahead.trailing_zeros() as usize,
            }
        }
        text.len()
    }
}
