//! Rewrites a container token by token. The lexer, not this, judges whether the result is JSON.

use jsift_lexer::line::{is_space, is_word};
use jsift_lexer::{Fault, FaultKind, Options, Vectors};
use memchr::{memchr2, memmem};

use super::strings::Quote;
use super::{Repair, RepairKind, Repairs, Rewritten};

pub(super) type Step = Result<(), Fault>;

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Array,
    Object,
    DoubledObject,
}

/// The kind of the latest token.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    OpenerOrComma,
    Colon,
    Item,
}

pub(super) struct Rewriter<'a> {
    reply: &'a str,
    pub text: &'a [u8],
    pub at: usize,
    /// The text before this is in `out`. Stretches that need no repair are copied in one piece.
    copied_to: usize,
    /// Where the latest look ahead ended, through a comment or a string.
    pub looked_to: usize,
    out: Vec<u8>,
    repairs: Vec<Repair>,
    pub vectors: Vectors,
    pub allowed: Repairs,
    levels: Vec<Level>,
    max_depth: usize,
    last: Last,
}

impl<'a> Rewriter<'a> {
    pub fn new(reply: &'a str, start: usize, allowed: Repairs, options: &Options) -> Self {
        // Room for a typical answer at once, but not for all of a long reply at each bracket.
        let room = (reply.len() - start).min(4096);
        Self {
            reply,
            text: reply.as_bytes(),
            at: start,
            copied_to: start,
            looked_to: start,
            out: Vec::with_capacity(room + room / 4),
            repairs: Vec::with_capacity(room / 16),
            vectors: options.vectors,
            allowed,
            levels: Vec::new(),
            max_depth: options.max_depth,
            last: Last::Colon,
        }
    }

    /// What was written, and the offset up to which the reply was read.
    pub fn finish(mut self) -> (Rewritten, usize) {
        self.replace(0);
        let json = simdutf8::basic::from_utf8(&self.out)
            .expect("only whole characters are copied")
            .to_owned();
        (Rewritten { json, repairs: self.repairs }, self.at)
    }

    /// Reads to the container's end.
    pub fn run(&mut self) -> Step {
        loop {
            match *self.text.get(self.at).ok_or_else(|| self.cut_off())? {
                byte if is_space(byte) => self.at += 1,
                b'/' | b'#' => self.comment()?,
                b',' => self.comma()?,
                b':' => self.pass(1, Last::Colon),
                b'}' | b']' => {
                    self.closer()?;
                    if self.levels.is_empty() {
                        return Ok(());
                    }
                }
                // Most often an unescaped quote, and where that string ends is anyone's guess.
                _ if self.last == Last::Item => return Err(self.malformed()),
                b'{' | b'[' => self.opener()?,
                _ => {
                    match Quote::opening(&self.text[self.at..]) {
                        Some(quote) => self.string(quote)?,
                        None => self.word()?,
                    }
                    self.last = Last::Item;
                }
            }
        }
    }

    fn pass(&mut self, len: usize, token: Last) {
        self.at += len;
        self.last = token;
    }

    /// Notes a repair at the byte at hand, if it is allowed.
    #[inline]
    pub fn note(&mut self, kind: RepairKind) -> Step {
        if !self.allowed.contains(kind) {
            return Err(self.malformed());
        }
        self.repairs.push(Repair { kind, offset: self.at });
        Ok(())
    }

    /// Leaves out the next `len` bytes, and returns the output to write in their place.
    #[inline(always)]
    pub fn replace(&mut self, len: usize) -> &mut Vec<u8> {
        let (pending, kept) = (&self.text[self.copied_to..], self.at - self.copied_to);
        let total = self.out.len() + kept;
        // A copy of a fixed size, cut back afterwards, has no branches to mispredict.
        match pending.first_chunk::<64>() {
            Some(chunk) if kept <= chunk.len() => self.out.extend_from_slice(chunk),
            _ => self.out.extend_from_slice(&pending[..kept]),
        }
        self.out.truncate(total);
        self.at += len;
        self.copied_to = self.at;
        &mut self.out
    }

    pub fn malformed(&self) -> Fault {
        Fault { kind: FaultKind::Malformed, at: self.at }
    }

    pub fn cut_off(&self) -> Fault {
        Fault { kind: FaultKind::Truncated, at: self.text.len() }
    }

    fn opener(&mut self) -> Step {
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
        self.pass(1, Last::OpenerOrComma);
        Ok(())
    }

    fn closer(&mut self) -> Step {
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
        } else {
            self.pass(1, Last::OpenerOrComma);
        }
        Ok(())
    }

    fn comment(&mut self) -> Step {
        let end = self.comment_end(self.at).ok_or_else(|| self.malformed())?;
        if end == self.text.len() && self.allowed.contains(RepairKind::Comments) {
            return Err(self.cut_off());
        }
        if self.is_part_of_value(end) {
            return Err(self.malformed());
        }
        self.note(RepairKind::Comments)?;
        // A space, so that the tokens on either side do not join.
        self.replace(end - self.at).push(b' ');
        Ok(())
    }

    /// `// ... 98 more` stands for values, and `10 // 3` is Python's arithmetic. To drop either
    /// would change the answer.
    fn is_part_of_value(&self, comment_end: usize) -> bool {
        let comment = &self.reply[self.at..comment_end];
        let words = comment.trim_start_matches(['/', '*', '#', ' ']);
        let after_number = words.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_divisor = comment.starts_with("//")
            && after_number.len() < words.len()
            && (after_number.starts_with(',') || !after_number.contains(char::is_alphabetic));
        words.starts_with("...")
            || words.starts_with('…')
            || (is_divisor
                && self.text[..self.at].trim_ascii_end().last().is_some_and(u8::is_ascii_digit))
    }

    /// The end of the comment at `at`, if one starts there or the text ends too soon to tell.
    fn comment_end(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        let len = match rest {
            [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/").map(|len| len + 4),
            [b'/', b'/', ..] | [b'/'] | [b'#'] | [b'#', b' ', ..] => memchr2(b'\n', b'\r', rest),
            _ => return None,
        };
        self.looked_to = at + len.unwrap_or(rest.len());
        Some(self.looked_to)
    }

    fn next_token(&mut self, mut at: usize) -> usize {
        loop {
            at += self.text[at..].iter().take_while(|&&byte| is_space(byte)).count();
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
        let is_key = self.last == Last::OpenerOrComma && self.levels.last() != Some(&Level::Array);
        let literal = match word {
            "" => return Err(self.malformed()),
            _ if is_key => {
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
