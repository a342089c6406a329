//! When a reasoning closer voids all that came before it.

use jsift_lexer::Kind;

use crate::config::compiled::Config;
use crate::config::settings::Reasoning;

/// Whether a reply's reasoning is known to be over. Until it is, the prompt may have opened some.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ReasoningSoFar {
    has_ended: bool,
}

impl ReasoningSoFar {
    /// True once no marker can void what came before it.
    #[inline(always)]
    pub fn is_over(self, config: &Config) -> bool {
        self.has_ended || config.settings.reasoning != Reasoning::Auto
    }

    /// No marker can void what came before it any more.
    pub fn end(&mut self) {
        self.has_ended = true;
    }

    /// Takes the next span, and returns whether it voids all before it.
    #[inline(always)]
    pub fn voids(&mut self, config: &Config, kind: Kind) -> bool {
        let voids = kind == Kind::Closer { ends_prompted: true } && !self.is_over(config);
        self.has_ended |= voids || matches!(kind, Kind::Reasoning { .. });
        voids
    }
}
