//! Respells Python's and Gemma's literals as JSON. Nothing is evaluated: a name, an operator or a
//! call inside is a fault.

use jsift_lexer::line::is_word;
use jsift_lexer::{Options, value_end};
use jsift_tree::{Index, write_string};
use memchr::{memchr3, memmem};

use super::cursor::{Awaited, Cursor, Miss};
use super::found::Found;
use crate::decide::notes::lost_backslash;
use crate::task::Task;
use crate::verdict::reason::Reason;

/// What stands at both ends of a string of Gemma's, which has no escapes.
const GEMMA_QUOTES: [&str; 2] = ["<|\"|>", "<escape>"];
const GEMMA_CALL_ENDS: [&str; 2] = ["}<tool_call|>", "}<end_function_call>"];

#[derive(Clone, Copy, PartialEq)]
enum Container {
    /// `(key=1)`
    Keywords,
    Object,
    List,
    /// Without a comma, brackets only group.
    Tuple {
        has_comma: bool,
    },
}

/// How a call's arguments are written.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    /// `(city="Oslo")`
    Python,
    /// `{city:<|"|>Oslo<|"|>}`
    Gemma,
}

/// Reads the arguments of `call`, and checks it.
pub(super) fn read_arguments(
    task: &Task,
    cursor: &mut Cursor,
    syntax: Syntax,
    mut call: Found,
    index: &mut Index,
) -> Result<Found, Miss> {
    let (opener, container, closer) = match syntax {
        Syntax::Python => ("(", Container::Keywords, ")"),
        Syntax::Gemma => ("{", Container::Object, "}"),
    };
    let mut json = String::with_capacity(128);
    json.push('{');
    let mut literal = Literal::new(cursor, &mut json, task.config.lexing.max_depth);
    literal.has_bare_keys = matches!(syntax, Syntax::Gemma);
    let read = literal.cursor.expect(opener).and_then(|()| literal.contents(container));
    let has_escapes = literal.has_escapes;
    read.map_err(|miss| cursor.in_arguments(miss, closer))?;
    call.span.end = cursor.at;
    if let Some(reason) =
        has_escapes.then(|| lost_backslash(task.config, json.as_bytes())).flatten()
    {
        call.object(task.config.reject(reason).about(call.span.start));
    }
    call.set_made_args(task.config, json, index);
    Ok(call)
}

/// Writes one literal.
pub(super) struct Literal<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    out: &'c mut String,
    max_depth: usize,
    /// Whether a string had a backslash that may have been meant as one.
    has_escapes: bool,
    /// In Python a bare key is a variable.
    has_bare_keys: bool,
}

impl<'c, 'a> Literal<'c, 'a> {
    pub fn new(cursor: &'c mut Cursor<'a>, out: &'c mut String, max_depth: usize) -> Self {
        Self { cursor, out, max_depth, has_escapes: false, has_bare_keys: false }
    }

    /// Reads any value.
    pub fn value(&mut self) -> Result<(), Miss> {
        self.open_or_scalar()?.map_or(Ok(()), |outermost| self.contents(outermost))
    }

    /// Reads up to the end of a container that has just opened.
    fn contents(&mut self, mut inner: Container) -> Result<(), Miss> {
        let (mut outer, mut is_item_due) = (Vec::new(), true);
        loop {
            self.cursor.skip_space();
            let (closer, json_closer) = match inner {
                Container::Keywords => (b')', '}'),
                Container::Object => (b'}', '}'),
                Container::List => (b']', ']'),
                Container::Tuple { .. } => (b')', ']'),
            };
            if self.cursor.peek()? == closer {
                if inner == (Container::Tuple { has_comma: false }) && !is_item_due {
                    return Err(Miss::Other);
                }
                self.cursor.at += 1;
                self.out.push(json_closer);
                let Some(parent) = outer.pop() else { return Ok(()) };
                (inner, is_item_due) = (parent, false);
            } else if !is_item_due {
                self.cursor.expect(",")?;
                if let Container::Tuple { has_comma } = &mut inner {
                    *has_comma = true;
                }
                is_item_due = true;
            } else if let Some(child) = self.item(inner)? {
                outer.push(std::mem::replace(&mut inner, child));
                if outer.len() >= self.max_depth {
                    return Err(Miss::Broken(Reason::TooDeep, self.cursor.at - 1));
                }
            } else {
                is_item_due = false;
            }
        }
    }

    /// Reads a key if one is due, and then a scalar or the start of a container.
    fn item(&mut self, container: Container) -> Result<Option<Container>, Miss> {
        if !self.out.ends_with(['{', '[']) {
            self.out.push(',');
        }
        if matches!(container, Container::Keywords | Container::Object) {
            let is_keyword = container == Container::Keywords;
            if is_keyword || !self.string()? {
                if !is_keyword && !self.has_bare_keys {
                    return Err(Miss::Other);
                }
                let in_key = |byte| is_word(byte) || matches!(byte, b'-' | b'$' | 0x80..);
                write_string(self.cursor.word(in_key)?, self.out);
            }
            self.cursor.skip_space();
            self.cursor.expect(if is_keyword { "=" } else { ":" })?;
            self.cursor.skip_space();
            self.out.push(':');
        }
        self.open_or_scalar()
    }

    fn open_or_scalar(&mut self) -> Result<Option<Container>, Miss> {
        let (opener, container) = match self.cursor.peek()? {
            b'{' => ('{', Container::Object),
            b'[' => ('[', Container::List),
            b'(' => ('[', Container::Tuple { has_comma: false }),
            _ if self.string()? => return Ok(None),
            _ => return self.word().map(|()| None),
        };
        self.cursor.at += 1;
        self.out.push(opener);
        Ok(Some(container))
    }

    fn word(&mut self) -> Result<(), Miss> {
        let start = self.cursor.at;
        let word = self.cursor.take_while(|byte| is_word(byte) || b"+-.".contains(&byte));
        let json = match word {
            "True" => "true",
            "False" => "false",
            "None" => "null",
            _ => word,
        };
        if value_end(json.as_bytes(), 0, &Options::default(), &mut ()) != Ok(json.len()) {
            self.cursor.peek()?;
            self.cursor.at = start;
            return Err(Miss::Other);
        }
        self.out.push_str(json);
        Ok(())
    }

    /// Reads a string, if one starts here.
    fn string(&mut self) -> Result<bool, Miss> {
        let is_raw = matches!(self.cursor.rest(), [b'r', b'"' | b'\'', ..]);
        self.cursor.at += usize::from(is_raw);
        let quotes: &[&'static str] = match self.cursor.peek()? {
            b'"' => &["\"\"\"", "\""],
            b'\'' => &["'''", "'"],
            b'<' => &GEMMA_QUOTES,
            _ => return Ok(false),
        };
        let Some(&quote) = quotes.iter().find(|quote| self.cursor.eat(quote)) else {
            let is_cut_off = quotes.iter().any(|it| it.as_bytes().starts_with(self.cursor.rest()));
            return Err(if is_cut_off { Miss::Unfinished(Awaited::Header) } else { Miss::Other });
        };
        if quote.starts_with('<') {
            let len = memmem::find(self.cursor.rest(), quote.as_bytes());
            let len = len.ok_or(Miss::Unfinished(Awaited::Header))?;
            let text = &self.cursor.text[self.cursor.at..][..len];
            // The string lost its end, and runs into the next call.
            if GEMMA_CALL_ENDS.iter().any(|end| text.contains(end)) {
                return Err(Miss::Broken(Reason::Ambiguous, self.cursor.at));
            }
            write_string(text, self.out);
            self.cursor.at += len + quote.len();
        } else {
            let text = self.python_string(quote, is_raw)?;
            write_string(&text, self.out);
        }
        Ok(true)
    }

    /// The text of a string whose opening quote has been read.
    fn python_string(&mut self, quote: &str, is_raw: bool) -> Result<String, Miss> {
        let mut text = String::new();
        loop {
            let plain = memchr3(quote.as_bytes()[0], b'\\', b'\n', self.cursor.rest());
            let end = self.cursor.at + plain.ok_or(Miss::Unfinished(Awaited::Header))?;
            text.push_str(&self.cursor.text[std::mem::replace(&mut self.cursor.at, end)..end]);
            let next = self.cursor.peek()?;
            if self.cursor.eat(quote) {
                return Ok(text);
            } else if next == b'\n' && quote.len() == 1 {
                return Err(Miss::Other);
            }
            self.cursor.at += 1;
            if next == b'\\' {
                self.escape(&mut text, is_raw)?;
            } else {
                text.push(next.into());
            }
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, text: &mut String, is_raw: bool) -> Result<(), Miss> {
        let letter = self.cursor.peek()?;
        let digits = match letter {
            b'\\' | b'"' | b'\'' | b'\n' => {
                text.extend(is_raw.then_some('\\'));
                text.extend((is_raw || letter != b'\n').then_some(char::from(letter)));
                self.cursor.at += 1;
                return Ok(());
            }
            _ if is_raw => 0,
            b'b' | b'f' | b'n' | b'r' | b't' => {
                self.has_escapes = true;
                let letter = &self.cursor.text[self.cursor.at - 1..=self.cursor.at];
                text.push_str(&jsift_tree::string::unescape(letter));
                self.cursor.at += 1;
                return Ok(());
            }
            b'x' => 2,
            b'u' => 4,
            b'U' => 8,
            // These make control characters of `\alpha`, `\vec` and a regular expression's `\1`.
            b'a' | b'v' | b'0'..=b'7' | b'N' => {
                return Err(Miss::Broken(Reason::LostBackslash, self.cursor.at - 1));
            }
            _ => 0,
        };
        if digits == 0 {
            // Python keeps the backslash of an escape that it does not know.
            text.push('\\');
            return Ok(());
        }
        let written =
            self.cursor.rest().get(1..=digits).ok_or(Miss::Unfinished(Awaited::Header))?;
        let point = written
            .iter()
            .try_fold(0, |point, &digit| Some(point * 16 + char::from(digit).to_digit(16)?));
        text.push(point.and_then(char::from_u32).ok_or(Miss::Other)?);
        self.cursor.at += 1 + digits;
        Ok(())
    }
}
