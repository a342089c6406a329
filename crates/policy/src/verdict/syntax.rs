//! What is wrong at the place where JSON stops being valid.

use jsift_lexer::{MAX_DEPTH, Observer, Options, Token, value_end};

/// A kind of syntax fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SyntaxFault {
    /// A string holds a raw line break, tab or other control character.
    ControlCharacter,
    /// A backslash starts no escape of JSON's.
    BadEscape,
    /// Something else than `,` or `}` follows a member.
    AfterMember,
    /// Something else than `,` or `]` follows an element.
    AfterElement,
    /// No `:` follows a key.
    AfterKey,
    /// A closing bracket follows a comma.
    TrailingComma,
    /// A key is not a string in double quotes.
    BadKey,
    /// A value is missing, or is not JSON's.
    BadValue,
}

impl SyntaxFault {
    /// A name for programs, such as `after_member`.
    pub fn code(self) -> &'static str {
        self.words().0
    }

    /// What is wrong, as a clause.
    pub fn meaning(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::ControlCharacter => {
                ("control_character", "a string holds a raw line break or tab")
            }
            Self::BadEscape => ("bad_escape", "a backslash starts no valid escape"),
            Self::AfterMember => ("after_member", "expected `,` or `}`"),
            Self::AfterElement => ("after_element", "expected `,` or `]`"),
            Self::AfterKey => ("after_key", "expected `:`"),
            Self::TrailingComma => ("trailing_comma", "a comma stands before a closing bracket"),
            Self::BadKey => ("bad_key", "expected a key in double quotes"),
            Self::BadValue => ("bad_value", "expected a JSON value"),
        }
    }

    /// The fault at `at` in the container that opens at `start`, if it is the container's first.
    #[inline]
    pub(crate) fn at(text: &[u8], start: usize, at: usize) -> Option<Self> {
        match text.get(start..=at)? {
            [_, .., 0..0x20] => Some(Self::ControlCharacter),
            [_, .., b'\\', _] => Some(Self::BadEscape),
            [b'{' | b'[', _, ..] => Self::by_grammar(&text[..=at], start),
            _ => None,
        }
    }

    /// Reads the container again. The scan does not keep what was due, since few replies need that.
    #[inline(never)]
    fn by_grammar(text: &[u8], start: usize) -> Option<Self> {
        let (at, options) =
            (text.len() - 1, Options { max_depth: MAX_DEPTH, ..Options::default() });
        let before = &text[..at];
        let mut trail = Trail {
            objects: [0; MAX_DEPTH / 64 + 1],
            depth: 0,
            last: (Token::Opener, start),
            follows_key: false,
        };
        value_end(before, start, &options, &mut trail).err().filter(|fault| fault.at == at)?;
        let is_whole = |word| value_end(before, word, &options, &mut ()).is_ok();
        Some(match trail.last {
            (Token::Word, word) if !is_whole(word) && text[word] == b'"' => Self::BadEscape,
            (Token::Word, word) if !is_whole(word) => Self::BadValue,
            _ if before.trim_ascii_end().ends_with(b":") => Self::BadValue,
            (Token::Word, _) if trail.follows_key => Self::AfterKey,
            (Token::Word | Token::Closer, _) if trail.is_in_object() => Self::AfterMember,
            (Token::Word | Token::Closer, _) => Self::AfterElement,
            (Token::Comma, _) if matches!(text[at], b'}' | b']') => Self::TrailingComma,
            _ if trail.is_in_object() => Self::BadKey,
            _ => Self::BadValue,
        })
    }
}

/// Follows the tokens up to the fault.
struct Trail {
    /// A bit for each open container, set for an object.
    objects: [u64; MAX_DEPTH / 64 + 1],
    depth: usize,
    last: (Token, usize),
    follows_key: bool,
}

impl Trail {
    fn is_in_object(&self) -> bool {
        self.objects[self.depth / 64] >> (self.depth % 64) & 1 == 1
    }
}

impl Observer for Trail {
    fn begin(&mut self, text: &[u8], start: usize) {
        self.token(text, Token::Opener, start);
    }

    #[inline(always)]
    fn token(&mut self, text: &[u8], token: Token, at: usize) {
        self.follows_key =
            self.is_in_object() && matches!(self.last.0, Token::Opener | Token::Comma);
        self.last = (token, at);
        if token == Token::Closer {
            self.depth -= 1;
        } else if token == Token::Opener {
            self.depth = (self.depth + 1).min(MAX_DEPTH);
            let (word, bit) = (&mut self.objects[self.depth / 64], 1 << (self.depth % 64));
            *word = if text[at] == b'{' { *word | bit } else { *word & !bit };
        }
    }
}
