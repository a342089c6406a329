//! One value in an indexed text.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use jsift_lexer::line::is_space;

use crate::index::Entry;
use crate::string;

/// The type of a JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// `{…}`
    Object,
    /// `[…]`
    Array,
    /// `"…"`
    String,
    /// `-1.5e3`
    Number,
    /// `true` or `false`
    Boolean,
    /// `null`
    Null,
}

impl Type {
    /// Every type.
    pub const ALL: [Self; 6] =
        [Self::Object, Self::Array, Self::String, Self::Number, Self::Boolean, Self::Null];

    /// The type of the valid value that starts with this byte.
    #[inline]
    pub fn of(first_byte: u8) -> Self {
        match first_byte {
            b'{' => Self::Object,
            b'[' => Self::Array,
            b'"' => Self::String,
            b't' | b'f' => Self::Boolean,
            b'n' => Self::Null,
            _ => Self::Number,
        }
    }

    /// Its name in JSON Schema, in small letters.
    pub fn name(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Array => "array",
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Null => "null",
        }
    }
}

/// A value or a key. `==` ignores white space, escapes and member order; numbers compare as text.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    text: &'a str,
    /// From this node's entry to the last of the text.
    entries: &'a [Entry],
}

impl<'a> Node<'a> {
    pub(crate) fn new(text: &'a str, entries: &'a [Entry]) -> Self {
        Self { text, entries }
    }

    /// The node of a text that is one valid string, number or literal, and so needs no index.
    #[inline]
    pub fn scalar(json: &'a str) -> Self {
        Self { text: json, entries: &[Entry { offset: 0, width: 1 }] }
    }

    /// Where it starts in the indexed text.
    #[inline]
    pub fn start(self) -> usize {
        self.entries[0].offset as usize
    }

    #[inline]
    fn first_byte(self) -> u8 {
        self.text.as_bytes()[self.start()]
    }

    #[inline]
    fn skip(self, entries: usize) -> Self {
        Self { text: self.text, entries: &self.entries[entries..] }
    }

    #[inline(always)]
    fn next_token(self) -> usize {
        self.entries.get(1).map_or(self.text.len(), |next| next.offset as usize)
    }

    /// Its type.
    #[inline]
    pub fn kind(self) -> Type {
        Type::of(self.first_byte())
    }

    /// Its bytes in the indexed text.
    #[inline]
    pub fn range(self) -> Range<usize> {
        let end = match self.entries[0].width as usize {
            1 => {
                let next = self.next_token();
                let separates = |&&byte: &&u8| is_space(byte) || matches!(byte, b',' | b':');
                next - self.text.as_bytes()[..next].iter().rev().take_while(separates).count()
            }
            width => self.entries[width - 1].offset as usize + 1,
        };
        self.start()..end
    }

    /// Its text as written.
    #[inline]
    pub fn json(self) -> &'a str {
        &self.text[self.range()]
    }

    /// For a string, the text between its quotes, with its escapes as written.
    #[inline(always)]
    pub fn escaped(self) -> Option<&'a str> {
        if self.first_byte() != b'"' {
            return None;
        }
        self.text.get(self.between_quotes())
    }

    #[inline(always)]
    fn between_quotes(self) -> Range<usize> {
        self.start() + 1..closing_quote(&self.text.as_bytes()[..self.next_token()])
    }

    /// For a string, its decoded text. A lone surrogate becomes U+FFFD.
    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.escaped().map(string::unescape)
    }

    /// A string's decoded text, or any other value's JSON.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        self.as_str().unwrap_or_else(|| self.json().into())
    }

    /// True for a string that decodes to `text`.
    #[inline]
    pub fn is(self, text: &str) -> bool {
        self.first_byte() == b'"' && string::spells(&self.text.as_bytes()[self.start() + 1..], text)
    }

    /// The elements of an array; none for any other type.
    #[inline]
    pub fn elements(self) -> Elements<'a> {
        Elements(self.children(b'['))
    }

    /// The keys and values of an object, in order and with repeats; none for any other type.
    #[inline]
    pub fn members(self) -> Members<'a> {
        Members(self.children(b'{'))
    }

    #[inline]
    fn children(self, opener: u8) -> Children<'a> {
        let closer =
            if self.first_byte() == opener { self.entries[0].width as usize - 1 } else { 0 };
        Children { parent: self, next: 1, closer }
    }

    /// This value and every value and key inside it, in the order of the text, each with the number
    /// of containers between it and the outside of this one.
    #[inline]
    pub fn values(self) -> impl Iterator<Item = (usize, Node<'a>)> {
        let mut open = 0;
        (0..self.entries[0].width as usize).filter_map(move |entry| {
            let (depth, node) = (open, self.skip(entry));
            match node.first_byte() {
                b'{' | b'[' => open += 1,
                b'}' | b']' => open -= 1,
                _ => {}
            }
            (open >= depth).then_some((depth, node))
        })
    }

    /// The keys, values and brackets of this value, in the order of the text.
    #[inline]
    pub fn steps(self) -> impl Iterator<Item = Step<'a>> {
        (0..self.entries[0].width as usize).map(move |entry| {
            let node = self.skip(entry);
            match node.first_byte() {
                b'"' => Step::String(node.between_quotes()),
                // Brackets and braces differ in one bit. A table of jumps would be slower.
                byte if byte | 0x20 == b'{' => Step::Open,
                b'}' => Step::CloseObject,
                b']' => Step::CloseArray,
                _ => Step::Word(node.json()),
            }
        })
    }

    /// The objects among [`Self::values`].
    #[inline]
    pub(crate) fn objects(self) -> impl Iterator<Item = Node<'a>> {
        let entries = self.entries[..self.entries[0].width as usize].iter().enumerate();
        entries
            .filter(move |(_, entry)| self.text.as_bytes()[entry.offset as usize] == b'{')
            .map(move |(place, _)| self.skip(place))
    }

    /// The value of an object's first member with this key.
    #[inline]
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        self.members().find(|(name, _)| name.is(key)).map(|(_, value)| value)
    }

    /// The member or element that one step of a pointer names.
    #[inline]
    pub fn child(self, step: &str) -> Option<Node<'a>> {
        let is_index = step == "0" || step.starts_with(|first| matches!(first, '1'..='9'));
        self.get(step).or_else(|| self.at(step.parse().ok().filter(|_| is_index)?))
    }

    /// An array's element.
    #[inline]
    pub fn at(self, index: usize) -> Option<Node<'a>> {
        self.elements().nth(index)
    }
}

/// The last quote in `bytes`, behind which lie only white space and a separator.
#[inline(always)]
fn closing_quote(mut bytes: &[u8]) -> usize {
    while let Some((earlier, last)) = bytes.split_last_chunk() {
        // Of those bytes only a quote has bit 1 without bit 3.
        let word = u64::from_le_bytes(*last);
        if let Some(bit) = (word & !(word >> 2) & u64::from_le_bytes([2; 8])).checked_ilog2() {
            return earlier.len() + bit as usize / 8;
        }
        bytes = earlier;
    }
    bytes.iter().rposition(|&byte| byte == b'"').unwrap_or(0)
}

/// See [`Node::steps`].
pub enum Step<'a> {
    /// `{` or `[`
    Open,
    /// `}`
    CloseObject,
    /// `]`
    CloseArray,
    /// A key or a string, as the bytes of the indexed text that lie between its quotes.
    String(Range<usize>),
    /// A number, `true`, `false` or `null`.
    Word(&'a str),
}

#[derive(Debug, Clone)]
struct Children<'a> {
    parent: Node<'a>,
    next: usize,
    closer: usize,
}

impl<'a> Children<'a> {
    /// The first entry of the next child, where `lead` entries come before a child's value.
    #[inline]
    fn next(&mut self, lead: usize) -> Option<Node<'a>> {
        let child = (self.next < self.closer).then(|| self.parent.skip(self.next))?;
        self.next += lead + child.entries[lead].width as usize;
        Some(child)
    }
}

/// See [`Node::elements`].
#[derive(Debug, Clone)]
pub struct Elements<'a>(Children<'a>);

impl<'a> Iterator for Elements<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next(0)
    }
}

/// See [`Node::members`].
#[derive(Debug, Clone)]
pub struct Members<'a>(Children<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (Node<'a>, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next(1).map(|key| (key, key.skip(1)))
    }
}

/// Shows where the node is, and never its text.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {:?}", self.kind(), self.range())
    }
}
