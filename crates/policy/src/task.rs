//! One reply, and what it is judged by.

use crate::config::compiled::Config;
use crate::repair::names::Repairs;

#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub config: &'a Config,
    /// The reply, with what the policy's own tags hide blanked out.
    pub reply: &'a str,
    /// The policy's own, unless the question is whether repair would help.
    pub repairs: Repairs,
    /// What the references gate allows in this reply.
    pub references: &'a [&'a str],
}

impl<'a> Task<'a> {
    #[inline(always)]
    pub fn new(config: &'a Config, reply: &'a str, references: &'a [&'a str]) -> Self {
        Self { config, reply, repairs: config.settings.repair, references }
    }

    /// True if the reply holds only white space.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.reply.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
    }
}
