//! A policy, and the order of its rules.

use std::sync::Arc;

use jsift_lexer::{Input, Lexer, Options};

use crate::pass::Pass;
use crate::shape::Shape;
use crate::tally::Candidate;
use crate::{Answer, Builder, PolicyError, Reason, Reasoning, Rejection, latex};

/// The rules by which a reply's answer is chosen. Build it once, and share it between threads.
#[derive(Debug, Clone)]
pub struct Policy {
    pub(crate) settings: Builder,
    /// Shared with each rejection, which can so name keys without allocating.
    pub(crate) shape: Arc<Shape>,
    pub(crate) lexing: Options,
}

impl Policy {
    pub(crate) fn new(settings: Builder) -> Result<Self, PolicyError> {
        let lexing = Options {
            max_depth: settings.max_depth,
            reasoning: settings.reasoning != Reasoning::None,
            ..Options::default()
        };
        Ok(Self { shape: Arc::new(Shape::new(&settings)?), settings, lexing })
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
        let mut lexer = Lexer::new(self.lexing);
        let mut pass = Pass::new(self, reply);
        lexer.run(reply.as_bytes(), Input::Complete, &mut pass);
        self.accept(reply, pass.tally.choose(self, reply)?)
    }

    /// The checks on the chosen value.
    #[inline(always)]
    fn accept<'a>(&self, reply: &'a str, chosen: &Candidate) -> Result<Answer<'a>, Rejection> {
        let reject = |reason, at| self.reject(reason).at(at).within(chosen.span.clone());
        if let Some(flaw) = chosen.notes.flaw {
            return Err(reject(flaw.reason, flaw.at).about_key(flaw.key));
        }
        if self.settings.latex_check
            && let Some(escapes) = chosen.notes.word_escapes()
            && let Some(at) = latex::first_command(reply.as_bytes(), chosen.span.clone(), escapes)
        {
            return Err(reject(Reason::LatexEscape, at));
        }
        Ok(Answer::new(reply, chosen.span.clone()))
    }

    pub(crate) fn reject(&self, reason: Reason) -> Rejection {
        Rejection::new(reason).wanting(Arc::clone(&self.shape))
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::builder().build().expect("the default settings are valid")
    }
}
