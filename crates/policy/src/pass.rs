//! One pass over a reply: each span is read as the lexer reports it, and tallied.

use jsift_lexer::{Observer, Sink, Span, Then, Tokens, next_possible_marker};

use crate::Policy;
use crate::inspector::Inspector;
use crate::reader::{Reader, Role};
use crate::tally::Tally;

pub(crate) struct Pass<'a, const KEYED: bool> {
    policy: &'a Policy,
    reply: &'a str,
    inspector: Inspector,
    reader: Reader,
    /// No marker starts between the latest fatal span and here.
    marker_ahead: usize,
    pub tally: Tally,
}

impl<'a, const KEYED: bool> Pass<'a, KEYED> {
    #[inline(always)]
    pub fn new(policy: &'a Policy, reply: &'a str) -> Self {
        let (inspector, reader, tally) = Default::default();
        Self { policy, reply, inspector, reader, marker_ahead: 0, tally }
    }
}

impl<const KEYED: bool> Observer for Pass<'_, KEYED> {
    #[inline(always)]
    fn begin(&mut self, _: &[u8], _: usize) {
        self.inspector.begin();
    }

    #[inline(always)]
    fn tokens(&mut self, text: &[u8], tokens: &Tokens) {
        self.inspector.tokens::<KEYED>(&self.policy.shape, text, tokens);
    }
}

impl<const KEYED: bool> Sink for Pass<'_, KEYED> {
    #[inline(always)]
    fn gives_up_when_broken(&self) -> bool {
        true
    }

    #[inline(always)]
    fn span(&mut self, text: &[u8], span: Span) -> Then {
        let role = self.reader.read(self.policy, text, span, self.inspector.keys);
        self.tally.add(self.policy, self.reply, span.range(), role, &self.inspector.notes);
        // Past a fatal span only reasoning can change the verdict, so the rest is often spared.
        if matches!(role, Role::Broken { fatal: true, .. }) && self.marker_ahead < span.end {
            match next_possible_marker(text, span.end) {
                Some(marker) => self.marker_ahead = marker,
                None => return Then::Stop,
            }
        }
        Then::Continue
    }
}
