//! Rewrites one string. It ends at its first unescaped closing quote, and nowhere else.

use jsift_lexer::{Vectors, string_stops};
use memchr::memmem;

use super::RepairKind;
use super::rewriter::{Rewriter, Step};
use crate::latex::{self, Command};

/// A way to delimit a string.
#[derive(Clone, Copy)]
pub(super) struct Quote {
    closer: &'static [u8],
    repair: Option<RepairKind>,
}

impl Quote {
    /// The quote that starts `text`. Each closer is as long as its opener.
    pub fn opening(text: &[u8]) -> Option<Self> {
        let (closer, repair) = match text {
            [b'"', ..] => ("\"", None),
            [b'\'', ..] => ("'", Some(RepairKind::SingleQuotes)),
            _ if text.starts_with("“".as_bytes()) || text.starts_with("”".as_bytes()) => {
                ("”", Some(RepairKind::CurlyQuotes))
            }
            _ if text.starts_with("‘".as_bytes()) => ("’", Some(RepairKind::CurlyQuotes)),
            _ => return None,
        };
        Some(Self { closer: closer.as_bytes(), repair })
    }
}

/// The string that is being rewritten.
struct Open {
    quote: Quote,
    inside: usize,
    /// Found out only once it matters.
    spelling: Option<Spelling>,
}

/// What a string as a whole says of its backslashes.
#[derive(Clone, Copy)]
struct Spelling {
    /// It is visibly LaTeX, or a regular expression, with single backslashes.
    is_latex: bool,
    /// It has a LaTeX matrix or table, in which `\\` ends a row.
    has_rows: bool,
    /// It is a Windows path, and an invalid escape shows that no escape was meant.
    is_path: bool,
}

impl Spelling {
    fn of(string: &[u8]) -> Self {
        let starts_as_path = matches!(string, [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\', ..] | [b'.', b'\\', ..] | [b'.', b'.', b'\\', ..]);
        let is_latex = latex::is_visible(string);
        let has_rows = is_latex
            && memmem::find(string, br"\begin{").is_some_and(|at| !string[..at].ends_with(b"\\"));
        Self {
            is_latex,
            has_rows,
            is_path: starts_as_path && is_latex && memmem::find(string, br"\\").is_none(),
        }
    }
}

impl Rewriter<'_> {
    pub(super) fn string(&mut self, quote: Quote) -> Step {
        if let Some(repair) = quote.repair {
            self.note(repair)?;
        }
        self.delimiter(quote);
        let mut string = Open { quote, inside: self.at, spelling: None };
        let mut stops = Stops::new(quote, self.vectors);
        loop {
            self.at = stops.next(self.text, self.at);
            match self.text[self.at..] {
                [] => return Err(self.cut_off()),
                [b'\\', ..] => self.escape(&mut string)?,
                [control @ ..b' ', ..] => self.control(control)?,
                [first, ..] if first == quote.closer[0] => {
                    if first.is_ascii() || self.text[self.at..].starts_with(quote.closer) {
                        self.delimiter(quote);
                        return Ok(());
                    }
                    self.at += quote.closer.len();
                }
                _ => self.inner_straight_quote(quote)?,
            }
        }
    }

    fn delimiter(&mut self, quote: Quote) {
        match quote.repair {
            Some(_) => self.replace(quote.closer.len()).push(b'"'),
            None => self.at += 1,
        }
    }

    fn inner_straight_quote(&mut self, quote: Quote) -> Step {
        // Models mix curly and straight quotes, so this one may have been meant to end the string.
        let may_close =
            matches!(self.text[self.at + 1..].trim_ascii_start(), [b':' | b',' | b'}' | b']', ..]);
        if may_close && quote.repair == Some(RepairKind::CurlyQuotes) {
            return Err(self.malformed());
        }
        self.replace(1).extend(b"\\\"");
        Ok(())
    }

    fn control(&mut self, byte: u8) -> Step {
        self.note(RepairKind::ControlChars)?;
        // A line break before `eq` must not come out as what looks like `\neq`.
        let before_word = self.text.get(self.at + 1).is_some_and(u8::is_ascii_lowercase);
        let out = self.replace(1);
        match byte {
            b'\n' if !before_word => out.extend(br"\n"),
            b'\r' if !before_word => out.extend(br"\r"),
            b'\t' if !before_word => out.extend(br"\t"),
            _ => out.extend([
                b'\\',
                b'u',
                b'0',
                b'0',
                b'0' + byte / 16,
                b"0123456789abcdef"[usize::from(byte % 16)],
            ]),
        }
        Ok(())
    }

    #[inline(always)]
    fn escape(&mut self, string: &mut Open) -> Step {
        let repair = match self.text[self.at + 1..] {
            // As in Python and JavaScript, whichever quotes the string has.
            [b'\'', ..] => {
                if string.quote.closer != b"'" {
                    self.note(RepairKind::InvalidEscapes)?;
                }
                self.replace(2).push(b'\'');
                return Ok(());
            }
            [b'x', high, low, ..]
                if string.quote.closer == b"'"
                    && high.is_ascii_hexdigit()
                    && low.is_ascii_hexdigit() =>
            {
                self.replace(2).extend(br"\u00");
                return Ok(());
            }
            [b'U', b'0', b'0', ..] if string.quote.closer == b"'" => return Err(self.malformed()),
            [b'\\', b' ', ..] if self.spelling(string).has_rows => {
                self.note(RepairKind::Latex)?;
                self.replace(2).extend(br"\\\\");
                return Ok(());
            }
            [b'"' | b'\\' | b'/', ..] => None,
            [b'b' | b'f' | b'n' | b'r' | b't', ..] => self.word_escape(string),
            [b'u', ref digits @ ..] if digits.iter().take(4).all(u8::is_ascii_hexdigit) => None,
            [] => return Err(self.cut_off()),
            _ => Some(RepairKind::InvalidEscapes),
        };
        match repair {
            Some(repair) => {
                self.note(repair)?;
                self.replace(0).push(b'\\');
                self.at += 1;
            }
            None => self.at += 2,
        }
        Ok(())
    }

    /// The repair that keeps the backslash of a valid escape, if it was meant as one.
    fn word_escape(&mut self, string: &mut Open) -> Option<RepairKind> {
        let (before, letter) = (self.text[self.at - 1], self.text[self.at + 1]);
        let may_be_path =
            matches!(self.text[string.inside..], [_, b':' | b'\\', ..] | [b'.', b'.', ..]);
        if !may_be_path
            && letter != b'b'
            && !self.text.get(self.at + 2).is_some_and(u8::is_ascii_alphabetic)
        {
            return None;
        }
        if (may_be_path && self.spelling(string).is_path)
            || ((before == b':' || before.is_ascii_alphanumeric())
                && is_in_windows_path(&self.text[string.inside..], self.at - string.inside))
        {
            return Some(RepairKind::InvalidEscapes);
        }
        let command = match latex::command_at(self.text, self.at) {
            None if letter == b'b' => Command::Likely,
            command => command?,
        };
        (self.allowed.contains(RepairKind::Latex)
            && (command == Command::Certain || self.spelling(string).is_latex))
            .then_some(RepairKind::Latex)
    }

    fn spelling(&mut self, string: &mut Open) -> Spelling {
        *string.spelling.get_or_insert_with(|| {
            let inside = inside(&self.text[string.inside..], string.quote);
            self.looked_to = string.inside + inside.len();
            Spelling::of(inside)
        })
    }
}

/// A string's text, from its start up to its closing quote.
fn inside(text: &[u8], quote: Quote) -> &[u8] {
    let (mut at, mut stops) = (0, Stops::new(quote, Vectors::best()));
    loop {
        at = stops.next(text, at);
        if at == text.len() || text[at..].starts_with(quote.closer) {
            return &text[..at];
        }
        at = text.len().min(at + if text[at] == b'\\' { 2 } else { 1 });
    }
}

/// True for the `\t` of `C:\Users\tom`, where an invalid escape shows that none was meant.
fn is_in_windows_path(text: &[u8], at: usize) -> bool {
    const LONGEST: usize = 260;
    let in_path = |byte: &&u8| byte.is_ascii_alphanumeric() || b"\\._-".contains(byte);
    let start = at - text[..at].iter().rev().take(LONGEST).take_while(in_path).count();
    matches!(text[..start], [b'A'..=b'Z', b':'] | [.., b' ' | b'(' | b'`', b'C'..=b'E', b':'])
        && text[start] == b'\\'
        && {
            let path =
                &text[start..][..text[start..].iter().take(LONGEST).take_while(in_path).count()];
            path.windows(2).all(|pair| pair != br"\\")
                && path.windows(2).any(|pair| pair[0] == b'\\' && !b"bfnrtu".contains(&pair[1]))
        }
}

/// Finds the backslashes, control characters and quotes of a string, 64 bytes at a time.
struct Stops {
    closer: u8,
    vectors: Vectors,
    /// `mask` tells of the 64 bytes before this offset.
    end: usize,
    mask: u64,
}

impl Stops {
    fn new(quote: Quote, vectors: Vectors) -> Self {
        Self { closer: quote.closer[0], vectors, end: 0, mask: 0 }
    }

    /// The first from `at` on, or the end of the text.
    #[inline(always)]
    fn next(&mut self, text: &[u8], mut at: usize) -> usize {
        while at < text.len() {
            if at >= self.end {
                (self.mask, self.end) =
                    (string_stops(text, at, self.closer, self.vectors), at + 64);
            }
            match self.mask >> (at + 64 - self.end) {
                0 => at = self.end,
                ahead => return at + ahead.trailing_zeros() as usize,
            }
        }
        text.len()
    }
}
