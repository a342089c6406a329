//! Reads a value as it grows, each byte once.
//!
//! It passes over the common faults that the policy repairs. Whether they can be repaired, and how,
//! is known only once the container has closed.

use jsift_lexer::line::{is_break, is_space, is_word};
use jsift_lexer::syntax::Comment;
use jsift_lexer::{Input, Options, value_end, work};

use super::shown::Shown;
use super::string::{OpenString, Pause};
use crate::repair::names::{RepairKind, Repairs};
use crate::repair::quote::Quote;

pub(super) struct Reader {
    at: usize,
    inside: Inside,
    expected: Expected,
    repairs: Repairs,
    options: Options,
    /// The characters of a string that are new.
    piece: String,
}

#[derive(Clone, Copy)]
enum Inside {
    Nothing,
    String(OpenString),
    Word { start: usize },
    Comment(Comment),
    Stuck,
}

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Key,
    Colon,
    Value,
    Comma,
}

impl Reader {
    pub fn new(start: usize, repairs: Repairs, options: Options) -> Self {
        let (inside, expected) = (Inside::Nothing, Expected::Value);
        Self { at: start, inside, expected, repairs, options, piece: String::new() }
    }

    /// Reads the new text, up to the value's end.
    pub fn read(&mut self, text: &str, input: Input, shown: &mut Shown) -> Result<(), Pause> {
        while self.expected != Expected::Comma || shown.depth() > 0 {
            work::count(1);
            let step = match self.inside {
                Inside::Nothing => self.token(text.as_bytes(), shown),
                Inside::String(string) => self.string(text, string, shown),
                Inside::Word { start } => self.word(text, start, input, shown),
                Inside::Comment(comment) => self.comment(text.as_bytes(), comment),
                Inside::Stuck => Err(Pause::Stuck),
            };
            if step == Err(Pause::Stuck) {
                self.inside = Inside::Stuck;
            }
            step?;
        }
        Ok(())
    }

    fn require(&self, repair: RepairKind) -> Result<(), Pause> {
        if self.repairs.contains(repair) { Ok(()) } else { Err(Pause::Stuck) }
    }

    fn token(&mut self, text: &[u8], shown: &mut Shown) -> Result<(), Pause> {
        use Expected::{Colon, Comma, Key, Value};

        let rest = &text[self.at..];
        let byte = *rest.first().ok_or(Pause::Wait)?;
        let item = if shown.closer() == Some('}') { Key } else { Value };
        match (byte, self.expected) {
            _ if is_space(byte) => {}
            (b',', Comma) => self.expected = item,
            (b':', Colon) => self.expected = Value,
            (b'}' | b']', expected)
                if shown.closer() == Some(byte.into()) && [Comma, item].contains(&expected) =>
            {
                shown.close();
                self.expected = Comma;
            }
            (b'{' | b'[', Value) if shown.depth() < self.options.max_depth => {
                shown.value(if byte == b'{' { "{}" } else { "[]" });
                self.expected = if byte == b'{' { Key } else { Value };
            }
            (b'/' | b'#', _) => {
                self.require(RepairKind::Comments)?;
                let mark = rest.get(..2).ok_or(Pause::Wait)?;
                self.inside = Inside::Comment(Comment::starting(mark).ok_or(Pause::Stuck)?);
                self.at += 1;
            }
            (_, Colon) => return Err(Pause::Stuck),
            (_, Comma) => {
                self.expected = item;
                return self.require(RepairKind::MissingCommas);
            }
            _ => return self.start_scalar(rest, shown),
        }
        self.at += 1;
        Ok(())
    }

    fn start_scalar(&mut self, rest: &[u8], shown: &mut Shown) -> Result<(), Pause> {
        if self.expected == Expected::Key {
            shown.key.clear();
        }
        let Some(quote) = Quote::opening(rest) else {
            self.inside = Inside::Word { start: self.at };
            return Ok(());
        };
        quote.repair.map_or(Ok(()), |repair| self.require(repair))?;
        if self.expected == Expected::Value {
            shown.value("\"\"");
        }
        self.inside = Inside::String(OpenString::new(quote, self.at, self.repairs));
        Ok(())
    }

    fn end_scalar(&mut self) {
        self.inside = Inside::Nothing;
        self.expected =
            if self.expected == Expected::Key { Expected::Colon } else { Expected::Comma };
    }

    fn string(&mut self, text: &str, mut open: OpenString, shown: &mut Shown) -> Result<(), Pause> {
        let out = if self.expected == Expected::Key { &mut shown.key } else { &mut self.piece };
        let step = open.read(text, self.options.vectors, out);
        shown.text(&self.piece);
        self.piece.clear();
        (self.at, self.inside) = (open.at, Inside::String(open));
        step.map(|()| self.end_scalar())
    }

    /// A number, a literal or a bare key. Only the byte behind it shows that it is complete.
    fn word(
        &mut self,
        text: &str,
        start: usize,
        input: Input,
        shown: &mut Shown,
    ) -> Result<(), Pause> {
        let in_word = |&byte: &u8| is_word(byte) || !byte.is_ascii() || b"$+-.".contains(&byte);
        self.at += text[self.at..].bytes().take_while(in_word).count();
        if self.at == text.len() && input == Input::Growing {
            return Err(Pause::Wait);
        }
        let word = &text[start..self.at];
        match word {
            "" => return Err(Pause::Stuck),
            _ if self.expected == Expected::Key => {
                self.require(RepairKind::BareKeys)?;
                shown.key.push_str(word);
            }
            "True" | "False" | "None" => {
                self.require(RepairKind::PythonLiterals)?;
                shown.value(&word.replace("None", "null").to_ascii_lowercase());
            }
            _ if value_end(word.as_bytes(), 0, &self.options, &mut ()) == Ok(word.len()) => {
                shown.value(word);
            }
            _ => return Err(Pause::Stuck),
        }
        self.end_scalar();
        Ok(())
    }

    fn comment(&mut self, text: &[u8], comment: Comment) -> Result<(), Pause> {
        let len = match (comment, &text[self.at..]) {
            (_, []) | (Comment::Block, [b'*']) => return Err(Pause::Wait),
            (Comment::Block, [b'*', b'/', ..]) => 2,
            (Comment::Line, &[byte, ..]) if is_break(byte) => 1,
            _ => {
                self.at += 1;
                return Ok(());
            }
        };
        (self.at, self.inside) = (self.at + len, Inside::Nothing);
        Ok(())
    }
}
