//! Builds the list of a text's tokens.

use std::ops::Range;

use jsift_lexer::{Dialect, Fault, FaultKind, MAX_DEPTH, Observer, Options, Token, line};

use crate::Node;

/// Room for so many at once spares a small text a series of reallocations.
const USUAL_ENTRIES: usize = 64;

/// A key, a value or a closing bracket.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub offset: u32,
    /// How many entries the value takes, a container's closing bracket included.
    pub width: u32,
}

/// Room for the tokens of one text at a time. Reused, it stops allocating.
#[derive(Debug, Clone, Default)]
pub struct Index {
    entries: Vec<Entry>,
    /// The entries of the containers that have not closed yet.
    open: Vec<u32>,
}

impl Index {
    /// Indexes a text that is one JSON value of any type, with or without white space around it.
    ///
    /// # Errors
    /// The text's first fault. Past 4 GiB a text counts as cut off.
    pub fn parse<'a>(&'a mut self, text: &'a str) -> Result<Node<'a>, Fault> {
        self.parse_as::<false>(text)
    }

    /// Like [`Self::parse`], but `NaN`, `Infinity` and `-Infinity` are numbers.
    ///
    /// # Errors
    /// The text's first fault.
    pub fn parse_python<'a>(&'a mut self, text: &'a str) -> Result<Node<'a>, Fault> {
        self.parse_as::<true>(text)
    }

    /// Indexes each value that the lexer shows it, in the lexer's own pass. [`Self::root`] then takes
    /// the lexer's text up to the value's end.
    #[inline]
    pub fn observer(&mut self) -> impl Observer {
        Builder::<false>(self)
    }

    /// Forgets the latest text.
    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// The bytes of the latest container that it was shown, if it was shown all of them.
    #[inline]
    pub fn span(&self) -> Option<Range<usize>> {
        let (opener, closer) = (self.entries.first()?, self.entries.last()?);
        self.open.is_empty().then(|| opener.offset as usize..closer.offset as usize + 1)
    }

    /// How many tokens it has room for.
    pub fn capacity(&self) -> usize {
        self.entries.capacity()
    }

    /// The root of `text`, which must be the latest text that was indexed, and without a fault.
    #[inline]
    pub fn root<'a>(&'a self, text: &'a str) -> Node<'a> {
        Node::new(text, &self.entries)
    }

    fn parse_as<'a, const PYTHON: bool>(&'a mut self, text: &'a str) -> Result<Node<'a>, Fault> {
        let bytes = &text.as_bytes()[..text.len().min(u32::MAX as usize)];
        let past_space =
            |from: usize| from + bytes[from..].iter().take_while(|&&b| line::is_space(b)).count();
        let options = Options { max_depth: MAX_DEPTH, ..Options::default() };
        let end =
            jsift_lexer::value_end(bytes, past_space(0), &options, &mut Builder::<PYTHON>(self))?;
        match past_space(end) {
            at if at < text.len() => Err(Fault { kind: FaultKind::Malformed, at }),
            _ => Ok(Node::new(text, &self.entries)),
        }
    }
}

struct Builder<'a, const PYTHON: bool>(&'a mut Index);

impl<const PYTHON: bool> Observer for Builder<'_, PYTHON> {
    const DIALECT: Dialect = if PYTHON { Dialect::Python } else { Dialect::Strict };

    #[inline(always)]
    fn begin(&mut self, _: &[u8], start: usize) {
        let Index { entries, open } = self.0;
        entries.clear();
        entries.reserve(USUAL_ENTRIES);
        entries.push(Entry { offset: start as u32, width: 1 });
        open.clear();
        open.push(0);
    }

    #[inline(always)]
    fn token(&mut self, _: &[u8], token: Token, at: usize) {
        let Index { entries, open } = self.0;
        let entry = entries.len() as u32;
        match token {
            Token::Comma => return,
            Token::Word => {}
            Token::Opener => open.push(entry),
            Token::Closer => {
                if let Some(opener) = open.pop() {
                    entries[opener as usize].width = entry + 1 - opener;
                }
            }
        }
        entries.push(Entry { offset: at as u32, width: 1 });
    }
}
