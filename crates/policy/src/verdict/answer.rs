//! An accepted answer.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::rejection::Rejection;
use crate::repair::names::{Repair, Rewritten};

/// The answer in a reply: valid JSON, borrowed from it unless repaired or normalised.
#[derive(Clone, PartialEq, Eq)]
pub struct Answer<'a> {
    written: &'a str,
    start: usize,
    is_fallback: bool,
    pub(crate) rewritten: Option<Box<Rewritten>>,
}

impl<'a> Answer<'a> {
    #[inline(always)]
    pub(crate) fn new(reply: &'a str, span: Range<usize>, is_fallback: bool) -> Self {
        Self { start: span.start, written: &reply[span], is_fallback, rewritten: None }
    }

    #[inline(always)]
    pub(crate) fn rewritten(reply: &'a str, span: Range<usize>, rewritten: Rewritten) -> Self {
        Self { rewritten: Some(Box::new(rewritten)), ..Self::new(reply, span, false) }
    }

    /// Keeps only this part of its JSON.
    pub(crate) fn narrow(&mut self, part: Range<usize>) {
        match &mut self.rewritten {
            Some(rewritten) => rewritten.json = rewritten.json[part].to_owned(),
            None => (self.start, self.written) = (self.start + part.start, &self.written[part]),
        }
    }

    /// The answer as JSON: the reply's exact bytes, unless repaired or normalised.
    #[inline]
    pub fn as_str(&self) -> &str {
        self.rewritten.as_ref().map_or(self.written, |rewritten| &rewritten.json)
    }

    /// The same, for as long as the reply lives.
    pub fn into_json(self) -> Cow<'a, str> {
        self.rewritten.map_or(Cow::Borrowed(self.written), |rewritten| Cow::Owned(rewritten.json))
    }

    /// The reply's own bytes at [`Self::span`].
    #[inline]
    pub fn as_written(&self) -> &'a str {
        self.written
    }

    /// Where the answer stands in the reply, in bytes.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.written.len()
    }

    /// The repairs that were made, in order.
    #[inline]
    pub fn repairs(&self) -> &[Repair] {
        self.rewritten.as_ref().map_or(&[], |rewritten| &rewritten.repairs)
    }

    /// True if no value had the shape, and the policy fell back on the first.
    #[inline]
    pub fn is_fallback(&self) -> bool {
        self.is_fallback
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

/// What a policy decided.
pub type Verdict<'a> = Result<Answer<'a>, Rejection>;
