//! Rewrites a container token by token. The lexer, not this, judges whether the result is JSON.

use jsift_lexer::line::{is_space, is_word};
use jsift_lexer::syntax::Comment;
use jsift_lexer::{Fault, FaultKind};
use memchr::{memchr2, memmem};

use super::comments::{Place, is_part_of_value};
use super::lookahead::has_line_break;
use super::names::RepairKind;
use super::quote::Quote;
use super::rewriter::{Last, Level, Rewriter, Step};

impl Rewriter<'_> {
    /// Reads to the container's end.
    pub fn run(&mut self) -> Step {
        loop {
            jsift_lexer::work::count(1);
            match *self.text.get(self.at).ok_or_else(|| self.cut_off())? {
                byte if is_space(byte) => self.at += 1,
                b'/' | b'#' => self.comment()?,
                b',' => self.comma()?,
                b':' => self.pass(1, Last::Colon),
                b'}' | b']' => {
                    self.close_bracket()?;
                    if self.levels.is_empty() {
                        return Ok(());
                    }
                }
                _ if self.last == Last::Item => self.missing_comma()?,
                b'{' | b'[' => self.open_bracket()?,
                _ => {
                    match Quote::opening(&self.text[self.at..]) {
                        Some(quote) => self.string(quote)?,
                        None => self.word()?,
                    }
                    self.pass(0, Last::Item);
                }
            }
        }
    }

    fn open_bracket(&mut self) -> Step {
        if self.levels.len() == self.max_depth {
            return Err(Fault { kind: FaultKind::TooDeep, at: self.at });
        }
        let level = match self.text[self.at..] {
            [b'{', b'{', ..] => {
                self.note(RepairKind::DoubledBraces)?;
                self.replace(1);
                Level::DoubledObject
            }
            [b'{', ..] => Level::Object,
            _ => Level::Array,
        };
        self.levels.push(level);
        self.pass(1, Last::OpenBracket);
        Ok(())
    }

    fn close_bracket(&mut self) -> Step {
        if self.levels.pop() == Some(Level::DoubledObject) {
            match self.text[self.at..] {
                [b'}', b'}', ..] => self.replace(1),
                [b'}'] => return Err(self.cut_off()),
                _ => return Err(self.malformed()),
            };
        }
        self.pass(1, Last::Item);
        Ok(())
    }

    fn comma(&mut self) -> Step {
        if self.last != Last::Item {
            return Err(self.malformed());
        }
        let next = self.next_token(self.at + 1);
        if matches!(self.text.get(next), Some(b'}' | b']')) {
            self.note(RepairKind::TrailingCommas)?;
            self.replace(1);
            self.pass(0, Last::Comma);
        } else {
            self.pass(1, Last::Comma);
        }
        Ok(())
    }

    /// Adds the comma before a member, or a list's next object, that starts a line. Two strings in
    /// a list may be one, as in Python.
    fn missing_comma(&mut self) -> Step {
        let starts_item = if self.in_list() {
            self.text[self.last_end - 1] == b'}' && self.text[self.at] == b'{'
        } else {
            self.ahead.is_member(self.at)
        };
        if !starts_item || !has_line_break(&self.text[self.last_end..self.at]) {
            return Err(self.malformed());
        }
        self.note(RepairKind::MissingCommas)?;
        let out = self.replace(0);
        out.insert(out.trim_ascii_end().len(), b',');
        self.pass(0, Last::Comma);
        Ok(())
    }

    fn comment(&mut self) -> Step {
        let end = self.comment_end(self.at).ok_or_else(|| self.malformed())?;
        if end == self.text.len() && self.allowed.contains(RepairKind::Comments) {
            return Err(self.cut_off());
        }
        if is_part_of_value(&self.reply[self.at..end], self.place_of_comment(end)) {
            return Err(self.malformed());
        }
        self.note(RepairKind::Comments)?;
        // A space, so that the tokens on either side do not join.
        self.replace(end - self.at).push(b' ');
        Ok(())
    }

    fn place_of_comment(&mut self, end: usize) -> Place {
        if end > self.comments_end {
            self.comments_end = self.next_token(end);
        }
        let before = self.text[..self.at].trim_ascii_end();
        let is_inline = self.text[self.at..].starts_with(b"/*")
            && matches!(self.last, Last::OpenBracket | Last::Comma)
            && !has_line_break(&self.text[end..self.ahead.skip_space(end)]);
        Place {
            like_item: is_inline || has_line_break(&self.text[before.len()..self.at]),
            in_list: self.in_list(),
            is_last: matches!(self.text.get(self.comments_end), Some(b'}' | b']')),
            is_first: self.last == Last::OpenBracket,
            after_digit: before.last().is_some_and(u8::is_ascii_digit),
        }
    }

    /// The end of the comment at `at`, if one starts there or the text ends too soon to tell.
    fn comment_end(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        let len = match Comment::starting(rest) {
            Some(Comment::Block) => memmem::find(&rest[2..], b"*/").map(|len| len + 4),
            Some(Comment::Line) => memchr2(b'\n', b'\r', rest),
            None if matches!(rest, b"/" | b"#") => None,
            None => return None,
        };
        jsift_lexer::work::count(len.unwrap_or(rest.len()));
        Some(self.ahead.reach(at + len.unwrap_or(rest.len())))
    }

    fn next_token(&mut self, mut at: usize) -> usize {
        loop {
            at = self.ahead.skip_space(at);
            match self.comment_end(at) {
                Some(end) => at = end,
                None => return at,
            }
        }
    }

    /// A bare key, a literal or a number.
    fn word(&mut self) -> Step {
        let rest = &self.reply[self.at..];
        let in_word = |c: char| {
            c.is_alphanumeric() || u8::try_from(c).is_ok_and(is_word) || "$+-.".contains(c)
        };
        let word = &rest[..rest.find(|c| !in_word(c)).unwrap_or(rest.len())];
        let literal = match word {
            "" => return Err(self.malformed()),
            _ if self.is_at_key() => {
                self.note(RepairKind::BareKeys)?;
                let next = self.next_token(self.at + word.len());
                if self.text.get(next).is_some_and(|&next| next != b':') {
                    return Err(self.malformed());
                }
                self.replace(word.len())
                    .extend([b"\"", word.as_bytes(), b"\""].into_iter().flatten());
                return Ok(());
            }
            "True" => "true",
            "False" => "false",
            "None" => "null",
            _ if word == rest
                && ["True", "False", "None"].iter().any(|whole| whole.starts_with(word)) =>
            {
                return Err(self.cut_off());
            }
            _ if word.starts_with(|first| matches!(first, '-' | '0'..='9' | 't' | 'f' | 'n')) => {
                self.at += word.len();
                return Ok(());
            }
            _ => return Err(self.malformed()),
        };
        self.note(RepairKind::PythonLiterals)?;
        self.replace(word.len()).extend(literal.as_bytes());
        Ok(())
    }
}
