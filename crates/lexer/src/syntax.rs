//! The quotes and comments that models write in text that is nearly JSON.

/// A way to delimit a string.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Quote {
    /// The mark before the string.
    pub opening: &'static str,
    /// The mark after it, which has the same length.
    pub closing: &'static str,
    /// Its family, by which a caller picks the quotes that it accepts.
    pub kind: QuoteKind,
}

/// The families of [`Quote`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QuoteKind {
    /// `"`, the only one that JSON allows.
    Double,
    /// `'`
    Single,
    /// `“…”` and `‘…’`
    Curly,
    /// `\"`, in JSON that was encoded twice.
    Escaped,
    /// An HTML entity, such as `&quot;`.
    Entity,
}

/// Every quote, the most common first.
pub const QUOTES: [Quote; 12] = [
    Quote::new("\"", "\"", QuoteKind::Double),
    Quote::new("'", "'", QuoteKind::Single),
    Quote::new("“", "”", QuoteKind::Curly),
    Quote::new("”", "”", QuoteKind::Curly),
    Quote::new("‘", "’", QuoteKind::Curly),
    Quote::new("\\\"", "\\\"", QuoteKind::Escaped),
    Quote::new("&quot;", "&quot;", QuoteKind::Entity),
    Quote::new("&apos;", "&apos;", QuoteKind::Entity),
    Quote::new("&#34;", "&#34;", QuoteKind::Entity),
    Quote::new("&#39;", "&#39;", QuoteKind::Entity),
    Quote::new("&#x22;", "&#x22;", QuoteKind::Entity),
    Quote::new("&#x27;", "&#x27;", QuoteKind::Entity),
];

impl Quote {
    const fn new(opening: &'static str, closing: &'static str, kind: QuoteKind) -> Self {
        Self { opening, closing, kind }
    }

    /// The quote whose opening mark starts `text`.
    #[inline]
    pub fn starting(text: &[u8]) -> Option<Self> {
        QUOTES.iter().find(|quote| text.starts_with(quote.opening.as_bytes())).copied()
    }
}

/// `text` without the closing mark at its end, if it has one. The backslash of `\"` is left.
///
/// `“` counts too, because it closes a German quotation. `&#x27;` does not count.
#[inline]
pub fn strip_closing_quote(text: &[u8]) -> Option<&[u8]> {
    let marks = QUOTES.iter().map(|quote| quote.closing).filter(|&mark| mark != "&#x27;");
    marks.chain(["“"]).find_map(|mark| text.strip_suffix(mark.as_bytes()))
}

/// The kinds of comment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comment {
    /// From `//` or `# ` to the end of the line.
    Line,
    /// From `/*` to `*/`.
    Block,
}

/// The marks that start a comment.
pub(crate) const COMMENTS: [(&[u8], Comment); 3] =
    [(b"//", Comment::Line), (b"# ", Comment::Line), (b"/*", Comment::Block)];

impl Comment {
    /// The kind of the comment that starts `text`.
    #[inline]
    pub fn starting(text: &[u8]) -> Option<Self> {
        COMMENTS.iter().find(|(mark, _)| text.starts_with(mark)).map(|&(_, comment)| comment)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_quote_hides_another() {
        for quote in QUOTES {
            assert_eq!(Quote::starting(quote.opening.as_bytes()), Some(quote));
            assert_eq!(quote.opening.len(), quote.closing.len());
        }
        assert_eq!(Quote::starting("’tis".as_bytes()), None);
    }

    #[test]
    fn one_closing_mark_is_stripped() {
        for (text, rest) in
            [("a''", "a'"), ("a’", "a"), ("a“", "a"), ("a\\\"", "a\\"), ("a&#34;", "a")]
        {
            assert_eq!(strip_closing_quote(text.as_bytes()), Some(rest.as_bytes()));
        }
        for text in ["", "a", "a‘", "a&#x27;"] {
            assert_eq!(strip_closing_quote(text.as_bytes()), None);
        }
    }

    #[test]
    fn a_comment_needs_its_whole_mark() {
        assert_eq!(Comment::starting(b"// a"), Some(Comment::Line));
        assert_eq!(Comment::starting(b"# a"), Some(Comment::Line));
        assert_eq!(Comment::starting(b"/* a"), Some(Comment::Block));
        assert_eq!([&b"#1"[..], b"#", b"/"].map(Comment::starting), [None; 3]);
    }
}
