//! A container that is being rewritten: where the reading stands, and what has been written.

use jsift_lexer::{Fault, FaultKind, Vectors};

use super::lookahead::Lookahead;
use super::names::{Repair, RepairKind, Repairs, Rewritten};
use crate::config::compiled::Config;

pub(super) type Step = Result<(), Fault>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Array,
    Object,
    DoubledObject,
}

/// The kind of the latest token.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Last {
    OpenBracket,
    Comma,
    Colon,
    Item,
}

pub(super) struct Rewriter<'a> {
    pub reply: &'a str,
    pub text: &'a [u8],
    pub at: usize,
    /// The text before this is in `out`. Stretches that need no repair are copied in one piece.
    copied_to: usize,
    pub ahead: Lookahead<'a>,
    out: Vec<u8>,
    repairs: Vec<Repair>,
    pub vectors: Vectors,
    pub allowed: Repairs,
    /// False if the policy lets a backslash be lost.
    pub checks_backslashes: bool,
    pub levels: Vec<Level>,
    pub max_depth: usize,
    pub last: Last,
    /// Where the latest token ended.
    pub last_end: usize,
    /// The latest run of comments and white space ends here.
    pub comments_end: usize,
}

impl<'a> Rewriter<'a> {
    pub fn new(reply: &'a str, start: usize, allowed: Repairs, config: &Config) -> Self {
        // Room for a typical answer at once, but not for all of a long reply at each bracket.
        let room = (reply.len() - start).min(4096);
        Self {
            reply,
            text: reply.as_bytes(),
            at: start,
            copied_to: start,
            ahead: Lookahead::new(reply.as_bytes()),
            out: Vec::with_capacity(room + room / 4),
            repairs: Vec::with_capacity(room / 16),
            vectors: config.lexing.vectors,
            allowed,
            checks_backslashes: config.settings.latex_check,
            levels: Vec::new(),
            max_depth: config.lexing.max_depth,
            last: Last::Colon,
            last_end: start,
            comments_end: start,
        }
    }

    /// What was written, and the offset up to which the reply was read.
    pub fn finish(mut self) -> (Rewritten, usize) {
        self.replace(0);
        let json = simdutf8::basic::from_utf8(&self.out)
            .expect("only whole characters are copied")
            .to_owned();
        (Rewritten { json, repairs: self.repairs }, self.at)
    }

    pub fn pass(&mut self, len: usize, token: Last) {
        self.at += len;
        (self.last, self.last_end) = (token, self.at);
    }

    pub fn in_list(&self) -> bool {
        self.levels.last() == Some(&Level::Array)
    }

    pub fn is_at_key(&self) -> bool {
        matches!(self.last, Last::OpenBracket | Last::Comma) && !self.in_list()
    }

    /// Notes a repair at the byte at hand, if it is allowed.
    #[inline]
    pub fn note(&mut self, kind: RepairKind) -> Step {
        if !self.allowed.contains(kind) {
            return Err(self.malformed());
        }
        self.repairs.push(Repair { kind, offset: self.at });
        Ok(())
    }

    /// Leaves out the next `len` bytes, and returns the output to write in their place.
    #[inline(always)]
    pub fn replace(&mut self, len: usize) -> &mut Vec<u8> {
        let (pending, kept) = (&self.text[self.copied_to..], self.at - self.copied_to);
        let total = self.out.len() + kept;
        // A copy of a fixed size, cut back afterwards, has no branches to mispredict.
        match pending.first_chunk::<64>() {
            Some(chunk) if kept <= chunk.len() => self.out.extend_from_slice(chunk),
            _ => self.out.extend_from_slice(&pending[..kept]),
        }
        self.out.truncate(total);
        self.at += len;
        self.copied_to = self.at;
        &mut self.out
    }

    pub fn malformed(&self) -> Fault {
        Fault { kind: FaultKind::Malformed, at: self.at }
    }

    pub fn cut_off(&self) -> Fault {
        Fault { kind: FaultKind::Truncated, at: self.text.len() }
    }
}
