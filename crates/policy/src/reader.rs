//! Gives each of the lexer's spans its role under a policy.

use std::ops::Range;

use jsift_lexer::line::{self, is_space};
use jsift_lexer::{Broken, Fault, Kind, Span};

use crate::calls::resembles_call;
use crate::context::{self, Context, trim_end, trim_start};
use crate::fragment::ProseBrackets;
use crate::mention::resembles_answer;
use crate::preamble::Preamble;
use crate::{OnBroken, Policy, Reasoning};

/// What a policy makes of a span.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A value with the shape.
    Candidate,
    /// A value with the shape that is a rival to others, but is never accepted itself.
    Doubtful,
    /// A value without the shape.
    Other,
    /// Valid JSON that reads as prose: a citation, a subscript, a string.
    Prose,
    /// A container that is not valid.
    Broken {
        /// The first thing wrong with it.
        fault: Fault,
        /// Whether it may have been the answer or its correction.
        fatal: bool,
    },
    /// A valid value that is a piece of something larger.
    Fragment {
        /// Whether the whole may have been the answer or its correction.
        fatal: bool,
    },
    /// A model's thinking.
    Reasoning {
        /// False if it runs to the end of the reply.
        closed: bool,
    },
    /// Ends reasoning that the prompt opened, and so voids all before it.
    VoidingCloser,
    /// A reasoning closer that may be a quotation. It makes the values before it doubtful.
    StrayCloser,
    /// A special token or tag with words behind it. It makes the values before it doubtful.
    Divider,
    /// Ends the assistant's turn, and so makes the values behind it doubtful.
    TurnEnd,
    /// A delimiter of a fenced block.
    Fence,
    /// A container outside any fenced block, where the policy looks only in those.
    Unfenced,
}

/// What earlier spans mean for the reading of later ones.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reader {
    pub reasoned: bool,
    /// Where the content of the open fenced block starts.
    block_start: Option<usize>,
    brackets: ProseBrackets,
    preamble: Preamble,
    has_candidate: bool,
}

impl Reader {
    /// `keys` are those found in the latest value that the lexer validated.
    #[inline(always)]
    pub fn read<const PLAIN: bool>(
        &mut self,
        policy: &Policy,
        text: &[u8],
        span: Span,
        keys: u64,
    ) -> Role {
        match span.kind {
            Kind::Value => {
                self.read_value::<PLAIN>(policy, text, span.range(), &text[span.range()], keys)
            }
            Kind::Broken(_) if policy.lexing.fences && self.block_start.is_none() => Role::Unfenced,
            Kind::Broken(Broken { fault, plainly, closed }) => {
                let broken = &text[span.range()];
                let fatal = policy.settings.broken == OnBroken::Reject
                    && (plainly
                        || (!closed && broken[0] == b'{')
                        || resembles_answer(&policy.shape, broken));
                Role::Broken { fault, fatal }
            }
            Kind::Reasoning { closed } => {
                self.preamble.skip(policy, text, span.range());
                self.end_reasoning(span);
                Role::Reasoning { closed }
            }
            Kind::Closer { ends_prompted: true }
                if !self.reasoned && policy.settings.reasoning == Reasoning::Auto =>
            {
                self.preamble.restart(span.end);
                self.has_candidate = false;
                self.end_reasoning(span);
                Role::VoidingCloser
            }
            Kind::Closer { .. } if policy.settings.context => Role::StrayCloser,
            Kind::Divider if policy.checks_turns && context::words_follow(text, span.end) => {
                Role::Divider
            }
            Kind::TurnEnd if policy.checks_turns => {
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

    /// Reads the value at `span`, which as valid JSON is `json`.
    #[inline(always)]
    pub fn read_value<const PLAIN: bool>(
        &mut self,
        policy: &Policy,
        text: &[u8],
        span: Range<usize>,
        json: &[u8],
        keys: u64,
    ) -> Role {
        let (shape, start) = (&policy.shape, span.start);
        let has_shape =
            if PLAIN { shape.is_met_plainly(json, keys) } else { shape.is_met(json, keys) };
        // `parse_actions` would take a list of calls, though that lacks the shape of one.
        let may_be_answer = has_shape || (!PLAIN && policy.reads_calls);
        let context = match (!PLAIN && policy.lexing.fences, self.block_start) {
            (false, _) if PLAIN || policy.settings.context => {
                context::read(text, span.clone(), json, shape.is_free(), &mut self.brackets)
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
                Role::Fragment { fatal: policy.settings.broken == OnBroken::Reject && matters }
            }
            _ if !may_be_answer => Role::Other,
            Context::Clear if !self.preamble.casts_doubt(policy, text, span) => {
                self.has_candidate |= has_shape;
                if has_shape { Role::Candidate } else { Role::Other }
            }
            _ if has_shape || resembles_call(policy, json) => Role::Doubtful,
            _ => Role::Other,
        }
    }

    fn end_reasoning(&mut self, span: Span) {
        self.reasoned = true;
        self.brackets.restart(span.end);
    }
}

/// True if nothing but white space shares the block that starts at `start` with the value.
#[inline(never)]
fn fills_block(text: &[u8], start: usize, value: Range<usize>) -> bool {
    let after = trim_start(line::after(text, value.end), is_space);
    trim_end(&text[start..value.start], is_space).is_empty()
        && (after.is_empty() || after.starts_with(b"```") || after.starts_with(b"~~~"))
}
