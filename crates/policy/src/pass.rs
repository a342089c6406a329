//! One pass over a whole reply: each span goes to the judge as the lexer reports it.

use std::ops::Range;

use jsift_lexer::{Kind, Observer, Sink, Span, Then};

use crate::inspector::Inspector;
use crate::judge::{Judge, Task};
use crate::tally::Tally;
use crate::{Answer, Verdict};

/// `KEYED` is false if the shape has no keys, and `PLAIN` is as in [`Judge::see`].
pub(crate) struct Pass<'a, const KEYED: bool, const PLAIN: bool> {
    task: &'a Task<'a>,
    inspector: Inspector,
    /// Most replies are nothing but their answer, and need no judge.
    sole_answer: Range<usize>,
    pub judge: Option<Judge>,
}

impl<'a, const KEYED: bool, const PLAIN: bool> Pass<'a, KEYED, PLAIN> {
    #[inline(always)]
    pub fn new(task: &'a Task<'a>, judge: Option<Judge>) -> Self {
        Self { task, inspector: Inspector::default(), sole_answer: 0..0, judge }
    }

    #[inline(always)]
    pub fn verdict<'r>(&mut self, reply: &'r str) -> Verdict<'r> {
        if self.sole_answer.end != 0 {
            return Ok(Answer::new(reply, self.sole_answer.clone(), false));
        }
        match &mut self.judge {
            Some(judge) => self.task.conclude::<PLAIN>(reply, judge.tally.choose(self.task)?),
            None => Err(Tally::default().rejection(self.task)),
        }
    }

    /// True if the reply is this value, bare or fenced, and no check has anything to say about it.
    #[inline(always)]
    fn is_sole_answer(&self, text: &[u8], span: Span) -> bool {
        let policy = self.task.policy;
        span.kind == Kind::Value
            && matches!(
                (&text[..span.start], &text[span.end..]),
                ([] | b"```json\n" | b"``` json\n", [] | b"\n```")
            )
            && policy.shape.is_met_plainly(&text[span.start..], self.inspector.keys)
            && self.inspector.notes.is_empty()
            && !policy.walks_answer
    }
}

impl<const KEYED: bool, const PLAIN: bool> Observer for Pass<'_, KEYED, PLAIN> {
    const MEMBERS: bool = KEYED;
    const WORD_ESCAPES: bool = true;

    #[inline(always)]
    fn begin(&mut self, _: &[u8], _: usize) {
        self.inspector.begin();
    }

    #[inline(always)]
    fn word_escape(&mut self, text: &[u8], at: usize) {
        self.inspector.notes.add_word_escape(text, at);
    }

    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {
        self.inspector.member(&self.task.policy.shape, text, key, value);
    }
}

impl<const KEYED: bool, const PLAIN: bool> Sink for Pass<'_, KEYED, PLAIN> {
    #[inline(always)]
    fn gives_up_when_broken(&self) -> bool {
        (PLAIN || self.judge.as_ref().is_none_or(|judge| judge.findings.is_none()))
            && self.task.is_lost_when_broken()
    }

    #[inline(always)]
    fn span(&mut self, text: &[u8], span: Span) -> Then {
        if PLAIN && self.is_sole_answer(text, span) {
            self.sole_answer = span.range();
            return Then::Stop;
        }
        let judge = self.judge.get_or_insert_default();
        let end = judge.see::<PLAIN>(self.task, span, &self.inspector);
        if span.kind != Kind::Value && judge.tally.has_fatal() && judge.findings.is_none() {
            return Then::ResumeIfMarkerFollows(end);
        }
        Then::ResumeAt(end)
    }
}
