//! An accepted answer.

use std::fmt;
use std::ops::Range;

/// The answer in a reply: valid JSON, borrowed from it.
#[derive(Clone, PartialEq, Eq)]
pub struct Answer<'a> {
    pub(crate) written: &'a str,
    start: usize,
}

impl<'a> Answer<'a> {
    #[inline]
    pub(crate) fn new(reply: &'a str, span: Range<usize>) -> Self {
        Self { start: span.start, written: &reply[span] }
    }

    /// The answer as JSON.
    #[inline]
    pub fn as_str(&self) -> &str {
        self.written
    }

    /// Where the answer stands in the reply, in bytes.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.written.len()
    }
}

impl fmt::Display for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Leaves out the text, so that a log or a panic cannot leak it.
impl fmt::Debug for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answer").field("span", &self.span()).finish_non_exhaustive()
    }
}
