//! RFC 8259, with a stack on the heap so that no nesting is too deep for it.

use jsift_lexer::{Dialect, Fault, FaultKind, MAX_DEPTH};

use super::text::is_space;

/// The facts about a valid object or array.
pub struct Value {
    pub end: usize,
    /// Where the key and the value of each top-level member start.
    #[allow(dead_code, reason = "not every includer reads it")]
    pub members: Vec<(usize, usize)>,
}

/// Reads the container whose opener is at `start`.
pub fn value(
    text: &[u8],
    start: usize,
    max_depth: usize,
    dialect: Dialect,
) -> Result<Value, Fault> {
    let mut reader = Reader { text, at: start };
    let mut members = Vec::new();
    let mut closers = Vec::new();
    loop {
        if closers.last() == Some(&b'}') {
            let key = reader.at;
            reader.key()?;
            if closers.len() == 1 {
                members.push((key, reader.at));
            }
        }
        if let Some(opener @ (b'{' | b'[')) = reader.peek() {
            if closers.len() == max_depth.clamp(1, MAX_DEPTH) {
                return Err(Fault { kind: FaultKind::TooDeep, at: reader.at });
            }
            closers.push(if opener == b'{' { b'}' } else { b']' });
            reader.at += 1;
            reader.skip_space();
            if reader.peek().as_ref() != closers.last() {
                continue;
            }
        } else {
            reader.scalar(dialect)?;
            reader.skip_space();
        }
        while closers.pop_if(|closer| reader.eat(&[*closer])).is_some() {
            if closers.is_empty() {
                return Ok(Value { end: reader.at, members });
            }
            reader.skip_space();
        }
        reader.expect(b",")?;
        reader.skip_space();
    }
}

/// The offset just past the string whose opening quote is at `start`.
pub fn string_end(text: &[u8], start: usize) -> Result<usize, Fault> {
    let mut reader = Reader { text, at: start };
    reader.string()?;
    Ok(reader.at)
}

const DIGITS: &[u8] = b"0123456789";

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    fn key(&mut self) -> Result<(), Fault> {
        self.string()?;
        self.skip_space();
        self.expect(b":")?;
        self.skip_space();
        Ok(())
    }

    fn scalar(&mut self, dialect: Dialect) -> Result<(), Fault> {
        match (&self.text[self.at..], dialect) {
            ([b'"', ..], _) => self.string(),
            ([b't', ..], _) => self.literal("true"),
            ([b'f', ..], _) => self.literal("false"),
            ([b'n', ..], _) => self.literal("null"),
            ([b'N', ..], Dialect::Python) => self.literal("NaN"),
            ([b'I', ..], Dialect::Python) => self.literal("Infinity"),
            ([b'-', b'I', ..], Dialect::Python) => self.literal("-Infinity"),
            _ => self.number(),
        }
    }

    fn string(&mut self) -> Result<(), Fault> {
        self.expect(b"\"")?;
        while !self.eat(b"\"") {
            if self.eat(b"\\") {
                self.escape()?;
            } else if self.peek().is_some_and(|byte| byte >= b' ') {
                self.at += 1;
            } else {
                return Err(self.fault());
            }
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Fault> {
        if self.eat(b"u") {
            (0..4).try_for_each(|_| self.expect(b"0123456789abcdefABCDEF"))
        } else {
            self.expect(b"\"\\/bfnrt")
        }
    }

    fn literal(&mut self, word: &str) -> Result<(), Fault> {
        word.bytes().try_for_each(|byte| self.expect(&[byte]))
    }

    fn number(&mut self) -> Result<(), Fault> {
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits()?;
        }
        if self.eat(b".") {
            self.digits()?;
        }
        if self.eat(b"eE") {
            self.eat(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    fn digits(&mut self) -> Result<(), Fault> {
        self.expect(DIGITS)?;
        while self.eat(DIGITS) {}
        Ok(())
    }

    fn skip_space(&mut self) {
        while self.peek().is_some_and(is_space) {
            self.at += 1;
        }
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn eat(&mut self, one_of: &[u8]) -> bool {
        let found = self.peek().is_some_and(|byte| one_of.contains(&byte));
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, one_of: &[u8]) -> Result<(), Fault> {
        if self.eat(one_of) { Ok(()) } else { Err(self.fault()) }
    }

    fn fault(&self) -> Fault {
        let kind = if self.peek().is_none() { FaultKind::Truncated } else { FaultKind::Malformed };
        Fault { kind, at: self.at }
    }
}
