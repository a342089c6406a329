//! Holds each span back from the judge until the text that its reading depends on has come.

use std::collections::VecDeque;

use jsift_lexer::{Input, Kind, Span, line};

use crate::inspector::Inspector;
use crate::judge::{Judge, Task};
use crate::{Pick, Policy, Reason, Reasoning, Repairs, Repeats, repair};

/// More than any rule or repair looks past what it has read.
const MARGIN: usize = line::REACH + 16;

#[derive(Default)]
pub(super) struct Queue {
    pub judge: Judge,
    spans: VecDeque<(Span, Inspector)>,
    /// Set while the last span waits for its repair, which decides where the lexer goes on. The
    /// repair is not tried again until the text is this long.
    repair_due_at: Option<usize>,
    /// Objects with the shape since reasoning ended. Each is a candidate or a fatal fragment.
    shaped_objects: usize,
    has_seen_reasoning: bool,
    has_checked_candidate: bool,
}

impl Queue {
    pub fn clear(&mut self) {
        self.spans.clear();
        *self = Self { spans: std::mem::take(&mut self.spans), ..Self::default() };
    }

    pub fn holds_up_lexer(&self) -> bool {
        self.repair_due_at.is_some()
    }

    pub fn push(&mut self, task: &Task, span: Span, seen: Inspector, is_shaped_object: bool) {
        self.spans.push_back((span, seen));
        if matches!(span.kind, Kind::Broken(_) | Kind::Quoted) && task.repairs != Repairs::NONE {
            self.repair_due_at = Some(0);
        }
        self.shaped_objects += usize::from(is_shaped_object);
    }

    /// Notes a span of reasoning or a closer, and returns whether it voids all before it.
    pub fn voids(&mut self, policy: &Policy, kind: Kind) -> bool {
        let voids = kind == Kind::Closer { ends_prompted: true } && !self.is_past_reasoning(policy);
        self.has_seen_reasoning |= voids || matches!(kind, Kind::Reasoning { .. });
        if voids {
            self.shaped_objects = 0;
        }
        voids
    }

    /// True once no closer can void anything.
    pub fn is_past_reasoning(&self, policy: &Policy) -> bool {
        self.has_seen_reasoning || policy.settings.reasoning != Reasoning::Auto
    }

    /// Judges the spans whose reading is final. Returns where the lexer goes on, if it was held up.
    #[inline]
    pub fn judge_what_is_final(&mut self, task: &Task, input: Input) -> Option<usize> {
        while let Some(&(span, ref seen)) = self.spans.front() {
            let needs_repair = self.spans.len() == 1 && self.holds_up_lexer();
            let has_context = span.end + MARGIN <= task.reply.len()
                || !matches!(span.kind, Kind::Value | Kind::Divider);
            let seen = *seen;
            if input == Input::Growing
                && !(if needs_repair { self.repair_is_final(task, span) } else { has_context })
            {
                return None;
            }
            self.spans.pop_front();
            let end = self.judge.see::<false>(task, span, &seen);
            if needs_repair {
                self.repair_due_at = None;
                return Some(end);
            }
        }
        None
    }

    fn repair_is_final(&mut self, task: &Task, span: Span) -> bool {
        let len = task.reply.len();
        if self.repair_due_at.is_some_and(|due| len < due.max(span.end + MARGIN)) {
            return false;
        }
        let looked_to = match span.kind {
            Kind::Broken(_) if self.judge.may_repair(task, span) => {
                repair::container(task.reply, span.start, task.repairs, task.policy)
                    .map_or_else(|failure| failure.looked_to, |mended| mended.end)
            }
            _ => span.end,
        };
        // The wait grows with the span, to keep time linear.
        self.repair_due_at = Some(len + (len - span.start) / 2);
        looked_to + MARGIN <= len
    }

    /// A reason for which the reply is rejected whatever follows, given that reasoning is past.
    pub fn certain_loss(&mut self, task: &Task) -> Option<Reason> {
        let settings = &task.policy.settings;
        let needs_one = settings.pick == Pick::Unique && settings.repeats == Repeats::Reject;
        // Until the judge has come to the end of the reasoning, what it holds may be void.
        let is_current = self.judge.reader.reasoned || settings.reasoning != Reasoning::Auto;
        let tally = &self.judge.tally;
        if is_current && (tally.has_fatal() || tally.has_rival()) {
            return Some(tally.rejection(task).reason());
        }
        if needs_one && self.shaped_objects > 1 && task.is_lost_when_broken() {
            return Some(Reason::Ambiguous);
        }
        let only = tally.candidate().filter(|held| {
            is_current && needs_one && !held.is_fallback && !self.has_checked_candidate
        })?;
        self.has_checked_candidate = true;
        if only.doubtful {
            return Some(Reason::NoMatch);
        }
        let reason = task.answer(task.reply, &mut only.clone()).err()?.reason();
        // The references are given only at the end.
        (reason != Reason::NotAllowed || !task.policy.needs_references()).then_some(reason)
    }
}
