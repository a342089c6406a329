//! One pass over a whole reply: each span goes to the judge as the lexer reports it.

use jsift_lexer::{Kind, Observer, Sink, Span, Then, next_marker};

use crate::inspector::Inspector;
use crate::judge::{Judge, Task};

/// `KEYED` is false if the shape has no keys, and `PLAIN` is as in [`Judge::see`].
pub(crate) struct Pass<'a, const KEYED: bool, const PLAIN: bool> {
    pub task: &'a Task<'a>,
    inspector: Inspector,
    /// No marker starts between the latest fatal span and here.
    marker_ahead: usize,
    pub judge: Judge,
}

impl<'a, const KEYED: bool, const PLAIN: bool> Pass<'a, KEYED, PLAIN> {
    #[inline(always)]
    pub fn new(task: &'a Task<'a>, judge: Judge) -> Self {
        Self { task, inspector: Inspector::default(), marker_ahead: 0, judge }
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
        (PLAIN || self.judge.findings.is_none()) && self.task.is_lost_when_broken()
    }

    #[inline(always)]
    fn span(&mut self, text: &[u8], span: Span) -> Then {
        let end = self.judge.see::<PLAIN>(self.task, span, &self.inspector);
        // Past a fatal span only reasoning can change the verdict, so the rest is often spared.
        if span.kind != Kind::Value
            && self.judge.tally.has_fatal()
            && self.judge.findings.is_none()
            && self.marker_ahead < end
            && end < text.len()
        {
            match next_marker(text, end) {
                Some(marker) => self.marker_ahead = marker,
                None => return Then::Stop,
            }
        }
        Then::ResumeAt(end)
    }
}
