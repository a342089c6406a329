//! Which repair each of the lexer's quotes needs.

use jsift_lexer::syntax::{self, QuoteKind};

use super::names::RepairKind;

/// A way to delimit a string.
#[derive(Clone, Copy)]
pub(crate) struct Quote {
    pub closing: &'static [u8],
    pub repair: Option<RepairKind>,
}

impl Quote {
    /// The quote that starts `text`, if it is of a kind that repair reads.
    #[inline]
    pub fn opening(text: &[u8]) -> Option<Self> {
        let quote = syntax::Quote::starting(text)?;
        let repair = match quote.kind {
            QuoteKind::Double => None,
            QuoteKind::Single => Some(RepairKind::SingleQuotes),
            QuoteKind::Curly => Some(RepairKind::CurlyQuotes),
            QuoteKind::Escaped | QuoteKind::Entity => return None,
        };
        Some(Self { closing: quote.closing.as_bytes(), repair })
    }
}
