//! The parts that a span can play.

use jsift_lexer::Fault;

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

/// What a marker does to the values before it.
pub(crate) enum Effect {
    /// They were reasoning, and count for nothing.
    Voids,
    /// They may have been, so they are rivals and never the answer.
    Doubts,
}

impl Role {
    /// A name for programs, such as `stray_closer`.
    pub fn code(self) -> &'static str {
        self.words().0
    }

    #[inline(always)]
    pub(crate) fn effect_on_earlier(self) -> Option<Effect> {
        match self {
            Self::VoidingCloser => Some(Effect::Voids),
            Self::StrayCloser | Self::Divider => Some(Effect::Doubts),
            _ => None,
        }
    }

    /// Its code, and a few words for a reader.
    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Candidate => ("candidate", "a value with the shape"),
            Self::Doubtful => ("doubtful", "has the shape, but is doubtful here"),
            Self::Other => ("other", "a value without the shape"),
            Self::Prose => ("prose", "reads as prose"),
            Self::Broken { fatal: true, .. } => ("broken", "broken, and may have been the answer"),
            Self::Broken { fatal: false, .. } => ("broken", "broken, and passed over"),
            Self::Fragment { fatal: true } => {
                ("fragment", "a piece of something larger, which may have been the answer")
            }
            Self::Fragment { fatal: false } => {
                ("fragment", "a piece of something larger, passed over")
            }
            Self::Reasoning { closed: true } => ("reasoning", "reasoning, skipped"),
            Self::Reasoning { closed: false } => ("reasoning", "reasoning that never closes"),
            Self::VoidingCloser => ("voiding_closer", "ends reasoning that the prompt opened"),
            Self::StrayCloser => {
                ("stray_closer", "a stray closer, which makes earlier values doubtful")
            }
            Self::Divider => ("divider", "splits the reply, which makes earlier values doubtful"),
            Self::TurnEnd => ("turn_end", "ends the turn, which makes later values doubtful"),
            Self::Fence => ("fence", "a fence"),
            Self::Unfenced => ("unfenced", "outside any fence, so not looked at"),
        }
    }
}
