//! Gives each of the lexer's spans its role under a policy.

use jsift_lexer::line::{is_space, is_word};
use jsift_lexer::{Broken, Fault, FaultKind, Kind, Span};
use memchr::memchr_iter;

use crate::context::{self, Context, ProseBrackets, trim_end};
use crate::shape::Shape;
use crate::{Policy, Reasoning};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Candidate,
    /// Has the shape, so it is a rival, but is never accepted itself.
    Doubtful,
    /// A value without the shape.
    Other,
    Prose,
    /// `fatal` if it may have been the answer or its correction.
    Broken {
        fault: Fault,
        fatal: bool,
    },
    Reasoning {
        closed: bool,
    },
    /// Ends reasoning that the prompt opened, and so voids all before it.
    VoidingCloser,
    StrayCloser,
}

/// What earlier spans mean for the reading of later ones.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reader {
    reasoned: bool,
    brackets: ProseBrackets,
}

impl Reader {
    /// `keys` are those found in the latest value that the lexer validated.
    #[inline(always)]
    pub fn read(&mut self, policy: &Policy, text: &[u8], span: Span, keys: u64) -> Role {
        let shape = &policy.shape;
        match span.kind {
            Kind::Value => {
                let has_shape = shape.container.admits(text[span.start])
                    && keys & shape.required == shape.required;
                match context::read(text, span.range(), shape.is_free(), &mut self.brackets) {
                    Context::Prose => Role::Prose,
                    Context::Fragment => {
                        let fault = Fault { kind: FaultKind::Malformed, at: span.start };
                        let fatal = has_shape || resembles_answer(shape, &text[span.range()]);
                        Role::Broken { fault, fatal }
                    }
                    _ if !has_shape => Role::Other,
                    Context::Doubtful => Role::Doubtful,
                    Context::Clear => Role::Candidate,
                }
            }
            Kind::Broken(Broken { fault, plainly, closed }) => {
                let broken = &text[span.range()];
                let fatal =
                    plainly || (!closed && broken[0] == b'{') || resembles_answer(shape, broken);
                Role::Broken { fault, fatal }
            }
            Kind::Reasoning { closed } => {
                self.end_reasoning(span);
                Role::Reasoning { closed }
            }
            Kind::Closer { ends_prompted: true }
                if !self.reasoned && policy.settings.reasoning == Reasoning::Auto =>
            {
                self.end_reasoning(span);
                Role::VoidingCloser
            }
            Kind::Closer { .. } => Role::StrayCloser,
            Kind::Quoted | Kind::Fence { .. } => Role::Prose,
        }
    }

    fn end_reasoning(&mut self, span: Span) {
        self.reasoned = true;
        self.brackets.restart(span.end);
    }
}

/// True if a broken container holds a required key before a colon, however quoted; or if no key
/// is required, and it has the wanted type.
fn resembles_answer(shape: &Shape, broken: &[u8]) -> bool {
    if shape.keys.is_empty() {
        return shape.container.admits(broken[0]);
    }
    memchr_iter(b':', broken).any(|colon| {
        let quoted = trim_end(&broken[..colon], is_space);
        let curly = ["”", "’", "“"].iter().find_map(|quote| quoted.strip_suffix(quote.as_bytes()));
        let bare = curly.unwrap_or_else(|| trim_end(quoted, |byte| b"\"'`\\".contains(&byte)));
        shape.keys.iter().any(|key| {
            let lead = bare.strip_suffix(key.name.as_bytes());
            lead.is_some_and(|lead| !lead.last().is_some_and(|&byte| is_word(byte)))
        })
    })
}
