//! One pass over a reply: each span is read as the lexer reports it, and tallied.

use jsift_lexer::{Observer, Sink, Span, Then, Tokens};

use crate::Policy;
use crate::inspector::Inspector;
use crate::reader::Reader;
use crate::tally::Tally;

pub(crate) struct Pass<'a> {
    policy: &'a Policy,
    reply: &'a str,
    inspector: Inspector,
    reader: Reader,
    pub tally: Tally,
}

impl<'a> Pass<'a> {
    #[inline(always)]
    pub fn new(policy: &'a Policy, reply: &'a str) -> Self {
        let (inspector, reader, tally) = Default::default();
        Self { policy, reply, inspector, reader, tally }
    }
}

impl Observer for Pass<'_> {
    #[inline(always)]
    fn begin(&mut self, _: &[u8], _: usize) {
        self.inspector.begin();
    }

    #[inline(always)]
    fn tokens(&mut self, text: &[u8], tokens: &Tokens) {
        self.inspector.tokens(&self.policy.shape, text, tokens);
    }
}

impl Sink for Pass<'_> {
    #[inline(always)]
    fn span(&mut self, text: &[u8], span: Span) -> Then {
        let role = self.reader.read(self.policy, text, span, self.inspector.keys);
        self.tally.add(self.policy, self.reply, span.range(), role, &self.inspector.notes);
        Then::Continue
    }
}
