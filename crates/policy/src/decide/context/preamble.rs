//! Reads all the prose before a value, for signs that the value is not the model's own answer.

use std::ops::Range;

use jsift_lexer::Glance;

use super::code::Fences;
use super::speaker::Speakers;
use crate::config::compiled::Config;

/// What the prose so far says about the values behind it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Preamble {
    read_to: usize,
    has_fence: bool,
    fences: Fences,
    pub speakers: Speakers,
}

impl Preamble {
    /// Forgets all before `at`.
    #[inline]
    pub fn restart(&mut self, at: usize) {
        *self = Self::default();
        self.go_on_at(at);
    }

    /// Reads the prose up to `reasoning`, and passes over that.
    #[inline(always)]
    pub fn skip(&mut self, config: &Config, text: &[u8], reasoning: Range<usize>) {
        self.casts_doubt(config, text, reasoning.clone());
        self.go_on_at(reasoning.end);
    }

    #[inline(always)]
    fn go_on_at(&mut self, at: usize) {
        self.read_to = at;
        self.fences.restart(at);
        self.speakers.go_on_at(at);
    }

    /// True if the value at `span` stands in another speaker's turn, or in a line of code.
    #[inline(always)]
    pub fn casts_doubt(&mut self, config: &Config, text: &[u8], span: Range<usize>) -> bool {
        // Most answers follow nothing, or nothing but a fence.
        let is_first = span.start <= self.read_to + 4
            || (span.start <= self.read_to + 12 && text[..span.start].ends_with(b"```json\n"));
        (!is_first || self.has_fence || self.speakers.has_others()) && self.read(config, text, span)
    }

    #[inline(never)]
    fn read(&mut self, config: &Config, text: &[u8], span: Range<usize>) -> bool {
        let prose = std::mem::replace(&mut self.read_to, span.end).min(span.start)..span.start;
        let glance = Glance::at(&text[prose.clone()], config.lexing.vectors);
        self.has_fence |= glance.fence;
        (config.checks_turns && self.speakers.is_other_at(text, prose, glance.speaker, span.end))
            || (self.has_fence && config.checks_code && self.fences.is_in_code(text, span))
    }
}
