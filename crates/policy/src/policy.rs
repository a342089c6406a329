//! A policy, and the order of its rules.

use jsift_lexer::Options;

use crate::pass::Pass;
use crate::shape::{Shape, Wanted};
use crate::tally::Candidate;
use crate::{Answer, Builder, PolicyError, Reason, Reasoning, Rejection, latex};

/// The rules by which a reply's answer is chosen. Build it once, and share it between threads.
#[derive(Debug, Clone)]
pub struct Policy {
    pub(crate) settings: Builder,
    pub(crate) shape: Shape,
    pub(crate) lexing: Options,
}

impl Policy {
    pub(crate) fn new(settings: Builder) -> Result<Self, PolicyError> {
        let lexing = Options {
            max_depth: settings.max_depth,
            reasoning: settings.reasoning != Reasoning::None,
            ..Options::default()
        };
        Ok(Self { shape: Shape::new(&settings)?, settings, lexing })
    }

    /// Starts from the default policy, `unique`.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The policy in a policy file. An empty text is the default policy.
    ///
    /// # Errors
    /// If a field is unknown or has the wrong type, or settings contradict each other.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        Builder::from_toml(text)?.build()
    }

    /// The longest reply that is read, in bytes.
    pub fn max_bytes(&self) -> usize {
        self.settings.max_bytes
    }

    /// The one answer in a reply.
    ///
    /// # Errors
    /// Why there is none.
    pub fn decide<'a>(&self, reply: &'a str) -> Result<Answer<'a>, Rejection> {
        if reply.len() > self.settings.max_bytes {
            return Err(self.reject(Reason::TooLarge).at(self.settings.max_bytes));
        }
        if self.shape.keys.is_empty() {
            self.scan::<false>(reply)
        } else {
            self.scan::<true>(reply)
        }
    }

    #[inline(always)]
    fn scan<'a, const KEYED: bool>(&self, reply: &'a str) -> Result<Answer<'a>, Rejection> {
        jsift_lexer::scan(
            reply.as_bytes(),
            &self.lexing,
            #[inline(always)]
            || Pass::<KEYED>::new(self, reply),
            #[inline(always)]
            |pass| self.accept(reply, pass.tally.choose(self, reply)?),
        )
    }

    /// The checks on the chosen value.
    #[inline(always)]
    fn accept<'a>(&self, reply: &'a str, chosen: &Candidate) -> Result<Answer<'a>, Rejection> {
        let start = Some(chosen.span.start);
        if let Some(flaw) = chosen.notes.flaw {
            let key = &self.shape.keys[usize::from(flaw.key)];
            let wanted = Wanted::Key(key.name.clone(), key.kind);
            return Err(Rejection::wanting(&wanted, flaw.reason, Some(flaw.at), start));
        }
        if self.settings.latex_check
            && let Some(escapes) = chosen.notes.word_escapes()
            && let Some(at) = latex::first_command(reply.as_bytes(), chosen.span.clone(), escapes)
        {
            return Err(Rejection::wanting(
                &self.shape.wanted,
                Reason::LatexEscape,
                Some(at),
                start,
            ));
        }
        Ok(Answer::new(reply, chosen.span.clone()))
    }

    #[inline(always)]
    pub(crate) fn reject(&self, reason: Reason) -> Rejection {
        Rejection::wanting(&self.shape.wanted, reason, None, None)
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::builder().build().expect("the default settings are valid")
    }
}
