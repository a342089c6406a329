//! A view of a value's tokens while it is validated, which spares the caller a pass of its own.

use super::scalars::Dialect;

/// Is shown each value's tokens as they are validated. `()` ignores them.
///
/// The value may still turn out broken, or prose: only its span says that it is valid.
#[expect(unused_variables, reason = "the names document the defaults' arguments")]
pub trait Observer {
    /// The scalars that this observer's values may hold.
    const DIALECT: Dialect = Dialect::Strict;

    /// Whether it needs every token. If not, a dense value is checked in a quicker way, and
    /// [`Self::begin`] may be called again for the same value, to start it afresh.
    const TOKENS: bool = true;

    /// Whether [`Self::member`] is called.
    const MEMBERS: bool = false;

    /// Whether [`Self::word_escape`] is called.
    const WORD_ESCAPES: bool = false;

    /// A value may start at `start`.
    #[inline(always)]
    fn begin(&mut self, text: &[u8], start: usize) {}

    /// The next token behind the value's `{` or `[` starts at `at`.
    #[inline(always)]
    fn token(&mut self, text: &[u8], token: Token, at: usize) {}

    /// The outermost object has a member whose key's quote and value's first byte are here.
    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {}

    /// The letter of a `\b` is at `at`, or that of a `\f`, `\n`, `\r` or `\t` that a small letter
    /// follows or may follow. Its backslash may have been meant as one: `\frac`, `C:\new`.
    #[inline(always)]
    fn word_escape(&mut self, text: &[u8], at: usize) {}
}

impl Observer for () {
    const TOKENS: bool = false;
}

/// Shows a value to both. The first one's dialect holds.
impl<A: Observer, B: Observer> Observer for (A, B) {
    const DIALECT: Dialect = A::DIALECT;
    const TOKENS: bool = A::TOKENS || B::TOKENS;
    const MEMBERS: bool = A::MEMBERS || B::MEMBERS;
    const WORD_ESCAPES: bool = A::WORD_ESCAPES || B::WORD_ESCAPES;

    #[inline(always)]
    fn begin(&mut self, text: &[u8], start: usize) {
        self.0.begin(text, start);
        self.1.begin(text, start);
    }

    #[inline(always)]
    fn token(&mut self, text: &[u8], token: Token, at: usize) {
        self.0.token(text, token, at);
        self.1.token(text, token, at);
    }

    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {
        self.0.member(text, key, value);
        self.1.member(text, key, value);
    }

    #[inline(always)]
    fn word_escape(&mut self, text: &[u8], at: usize) {
        self.0.word_escape(text, at);
        self.1.word_escape(text, at);
    }
}

/// The kinds of token that an [`Observer`] is shown. Colons are left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token {
    /// A key, a string, a number, `true`, `false` or `null`.
    Word,
    /// `{` or `[`.
    Opener,
    /// `}` or `]`.
    Closer,
    /// `,`.
    Comma,
}
