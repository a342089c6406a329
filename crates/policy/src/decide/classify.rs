//! Gives each of the lexer's spans its role under a policy.

use std::ops::Range;

use jsift_lexer::line::{self, is_space};
use jsift_lexer::{Broken, Kind, Span};

use super::keys::resembles_answer;
use super::notes::has_shape;
use super::reasoning::ReasoningSoFar;
use super::role::Role;
use crate::config::compiled::Config;
use crate::config::mode::Mode;
use crate::decide::context::fragment::ProseBrackets;
use crate::decide::context::line_edges::words_follow;
use crate::decide::context::nearby::{Context, read_nearby};
use crate::decide::context::preamble::Preamble;
use crate::text::{trim_end, trim_start};

/// Gives the roles. It holds what earlier spans mean for later ones.
#[derive(Debug, Clone, Default)]
pub(crate) struct Classifier {
    pub reasoning: ReasoningSoFar,
    /// Where the content of the open fenced block starts.
    block_start: Option<usize>,
    brackets: ProseBrackets,
    preamble: Preamble,
    has_candidate: bool,
}

impl Classifier {
    /// At the start of a reply, or behind the reasoning that fills it up to `end`.
    #[inline(always)]
    pub fn behind(end: usize) -> Self {
        let mut classifier = Self::default();
        classifier.preamble.restart(end);
        classifier.brackets.restart(end);
        if end > 0 {
            classifier.reasoning.end();
        }
        classifier
    }

    /// `keys` are those found in the latest value that the lexer validated.
    #[inline(always)]
    pub fn span<M: Mode>(&mut self, config: &Config, text: &[u8], span: Span, keys: u64) -> Role {
        match span.kind {
            Kind::Value => self.value::<M>(config, text, span.range(), &text[span.range()], keys),
            Kind::Broken(_) if config.lexing.fences && self.block_start.is_none() => Role::Unfenced,
            Kind::Broken(Broken { fault, plainly, closed }) => {
                let broken = &text[span.range()];
                let fatal = config.rejects_broken()
                    && (plainly
                        || (!closed && broken[0] == b'{')
                        || resembles_answer(&config.shape, broken));
                Role::Broken { fault, fatal }
            }
            Kind::Reasoning { closed } => {
                self.preamble.skip(config, text, span.range());
                self.reasoning.voids(config, span.kind);
                self.brackets.restart(span.end);
                Role::Reasoning { closed }
            }
            Kind::Closer { .. } if self.reasoning.voids(config, span.kind) => {
                self.preamble.restart(span.end);
                self.brackets.restart(span.end);
                self.has_candidate = false;
                Role::VoidingCloser
            }
            Kind::Closer { .. } if config.settings.context => Role::StrayCloser,
            Kind::Divider if config.checks_turns && words_follow(text, span.end) => Role::Divider,
            Kind::TurnEnd if config.checks_turns => {
                self.preamble.speakers.end_turn();
                Role::TurnEnd
            }
            Kind::Fence { opens } => {
                self.block_start = opens.then_some(span.end);
                Role::Fence
            }
            Kind::Closer { .. } | Kind::Divider | Kind::TurnEnd | Kind::Quoted => Role::Prose,
        }
    }

    /// The role of the value at `span`, which as valid JSON is `json`.
    #[inline(always)]
    pub fn value<M: Mode>(
        &mut self,
        config: &Config,
        text: &[u8],
        span: Range<usize>,
        json: &[u8],
        keys: u64,
    ) -> Role {
        let (shape, start) = (&config.shape, span.start);
        let has_shape = has_shape::<M>(shape, json, keys);
        // A list of calls, or a wrapper, lacks the shape of one.
        let may_be_answer = has_shape || (!M::IS_SIMPLE && config.reads_calls);
        let context = match (!M::IS_SIMPLE && config.lexing.fences, self.block_start) {
            (false, _) if M::IS_SIMPLE || config.settings.context => {
                read_nearby(text, span.clone(), json, shape.is_free(), &mut self.brackets)
            }
            (false, _) => Context::Clear,
            (true, None) => return Role::Unfenced,
            (true, Some(start)) if fills_block(text, start, span.clone()) => Context::Clear,
            (true, Some(_)) => Context::Fragment,
        };
        match context {
            Context::Prose => Role::Prose,
            Context::Fragment => {
                // The answer may have been an earlier item of the same container.
                let continues_answer =
                    self.has_candidate && trim_end(&text[..start], is_space).ends_with(b",");
                let matters = has_shape || continues_answer || resembles_answer(shape, json);
                Role::Fragment { fatal: config.rejects_broken() && matters }
            }
            _ if !may_be_answer => Role::Other,
            Context::Clear if !self.preamble.casts_doubt(config, text, span) => {
                self.has_candidate |= has_shape;
                if has_shape { Role::Candidate } else { Role::Other }
            }
            _ => Role::Doubtful,
        }
    }

    /// True if the call at `span` stands in another speaker's turn, or in a line of code.
    pub fn doubts_call(&mut self, config: &Config, text: &[u8], span: Range<usize>) -> bool {
        config.settings.context && self.preamble.casts_doubt(config, text, span)
    }
}

/// True if nothing but white space shares the block that starts at `start` with the value.
#[inline(never)]
fn fills_block(text: &[u8], start: usize, value: Range<usize>) -> bool {
    let after = trim_start(line::after(text, value.end), is_space);
    trim_end(&text[start..value.start], is_space).is_empty()
        && (after.is_empty() || after.starts_with(b"```") || after.starts_with(b"~~~"))
}
