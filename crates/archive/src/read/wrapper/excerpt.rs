//! Makes the start of a JSON value, which may be cut off or damaged, into a whole value.

use std::borrow::Cow;

use jsift_lexer::{Dialect, FaultKind, MAX_DEPTH, Observer, Options, Token, value_end};

/// So much of a value shows what it is.
pub(super) const EXCERPT_BYTES: usize = 8 << 20;

pub(super) struct Excerpt<'a> {
    pub json: Cow<'a, str>,
    /// Why the value does not end where `json` does.
    pub fault: Option<FaultKind>,
}

impl<'a> Excerpt<'a> {
    /// `bytes` start with a bracket.
    pub fn of(bytes: &'a [u8]) -> Self {
        let options = Options { max_depth: MAX_DEPTH, ..Options::default() };
        let mut open = OpenBrackets::default();
        let fault = match value_end(bytes, 0, &options, &mut open) {
            Ok(end) => return Self { json: String::from_utf8_lossy(&bytes[..end]), fault: None },
            Err(fault) => fault,
        };
        if open.cut > fault.at {
            // Tokens are reported a block at a time, so some lay past the fault.
            open = OpenBrackets::default();
            _ = value_end(&bytes[..fault.at], 0, &options, &mut open);
        }
        let mut json = String::from_utf8_lossy(&bytes[..open.cut]).into_owned();
        json.extend(open.closers.iter().rev());
        Self { json: json.into(), fault: Some(fault.kind) }
    }
}

/// The last place at which the text can be cut, and the brackets that close it there.
#[derive(Default)]
struct OpenBrackets {
    cut: usize,
    closers: Vec<char>,
}

impl Observer for OpenBrackets {
    const DIALECT: Dialect = Dialect::Python;

    fn begin(&mut self, text: &[u8], start: usize) {
        self.closers.clear();
        self.token(text, Token::Opener, start);
    }

    #[inline]
    fn token(&mut self, text: &[u8], token: Token, at: usize) {
        match token {
            Token::Word => return,
            Token::Comma => {}
            Token::Opener => self.closers.push(if text[at] == b'{' { '}' } else { ']' }),
            Token::Closer => _ = self.closers.pop(),
        }
        self.cut = at + usize::from(!matches!(token, Token::Comma));
    }
}
