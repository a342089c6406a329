//! A value that may become the answer.

use std::ops::Range;

use super::notes::Flaws;
use super::role::Role;
use crate::repair::names::Rewritten;

#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub span: Range<usize>,
    pub doubtful: bool,
    /// It lacks the shape, and is held only until one comes that has it.
    pub is_fallback: bool,
    /// Their offsets are in the rewritten text, if there is one.
    pub flaws: Flaws,
    pub rewritten: Option<Box<Rewritten>>,
}

impl Candidate {
    #[inline(always)]
    pub fn new(
        span: Range<usize>,
        role: Role,
        flaws: Flaws,
        rewritten: Option<Box<Rewritten>>,
    ) -> Self {
        Self {
            span,
            doubtful: role == Role::Doubtful,
            is_fallback: role == Role::Other,
            flaws,
            rewritten,
        }
    }

    pub fn json<'a>(&'a self, reply: &'a str) -> &'a str {
        self.rewritten
            .as_ref()
            .map_or_else(|| &reply[self.span.clone()], |rewritten| &rewritten.json)
    }
}
