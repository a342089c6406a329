//! Holds each span back from the scan until the text that its reading depends on has come.

use std::collections::VecDeque;

use jsift_lexer::{Input, Kind, Span, line};

use crate::check::chosen::check_chosen;
use crate::config::compiled::Config;
use crate::config::mode::General;
use crate::config::settings::{Pick, Repeats};
use crate::decide::notes::Notes;
use crate::decide::reasoning::ReasoningSoFar;
use crate::decide::rules::first_objection;
use crate::decide::scan::Scan;
use crate::repair::apply::repair_container;
use crate::repair::names::Repairs;
use crate::task::Task;
use crate::verdict::reason::Reason;

/// More than any rule or repair looks past what it has read.
const MARGIN: usize = line::REACH + 16;

#[derive(Default)]
pub(super) struct Queue {
    pub scan: Scan,
    spans: VecDeque<(Span, Notes)>,
    /// Set while the last span waits for its repair, which decides where the lexer goes on. The
    /// repair is not tried again until the text is this long.
    repair_due_at: Option<usize>,
    /// Objects with the shape since reasoning ended. Each is a candidate or a fatal fragment.
    shaped_objects: usize,
    /// Of the spans that the lexer has reported, which are ahead of those that are scanned.
    pub reasoning: ReasoningSoFar,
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

    pub fn push(&mut self, task: &Task, span: Span, notes: Notes, is_shaped_object: bool) {
        self.spans.push_back((span, notes));
        if matches!(span.kind, Kind::Broken(_) | Kind::Quoted) && task.repairs != Repairs::NONE {
            self.repair_due_at = Some(0);
        }
        self.shaped_objects += usize::from(is_shaped_object);
    }

    /// Notes a span of reasoning or a closer, and returns whether it voids all before it.
    pub fn voids(&mut self, config: &Config, kind: Kind) -> bool {
        let voids = self.reasoning.voids(config, kind);
        if voids {
            self.shaped_objects = 0;
        }
        voids
    }

    /// Scans the spans whose reading is final. Returns where the lexer goes on, if it was held up.
    #[inline]
    pub fn scan_what_is_final(&mut self, task: &Task, input: Input) -> Option<usize> {
        while let Some(&(span, ref notes)) = self.spans.front() {
            let needs_repair = self.spans.len() == 1 && self.holds_up_lexer();
            let has_context = span.end + MARGIN <= task.reply.len()
                || !matches!(span.kind, Kind::Value | Kind::Divider);
            let notes = *notes;
            if input == Input::Growing
                && !(if needs_repair { self.repair_is_final(task, span) } else { has_context })
            {
                return None;
            }
            self.spans.pop_front();
            let end = self.scan.add::<General>(task, &span, &notes);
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
            Kind::Broken(_) if self.scan.may_repair(task, span) => {
                repair_container(task.reply, span.start, task.repairs, task.config)
                    .map_or_else(|failure| failure.looked_to, |repaired| repaired.end)
            }
            _ => span.end,
        };
        // The wait grows with the span, to keep time linear.
        self.repair_due_at = Some(len + (len - span.start) / 2);
        looked_to + MARGIN <= len
    }

    /// A reason for which the reply is rejected whatever follows, given that reasoning is over.
    pub fn certain_loss(&mut self, task: &Task) -> Option<Reason> {
        let settings = &task.config.settings;
        let needs_one = settings.pick == Pick::Unique && settings.repeats == Repeats::Reject;
        // Until the scan has come to the end of the reasoning, what it holds may be void.
        let is_current = self.scan.classifier.reasoning.is_over(task.config);
        let summary = &self.scan.summary;
        if is_current && (summary.fatal.is_some() || summary.rival.is_some()) {
            return Some(first_objection(task, summary).reason());
        }
        if needs_one && self.shaped_objects > 1 && task.config.rejects_broken_anywhere() {
            return Some(Reason::Ambiguous);
        }
        let only = summary.candidate.as_ref().filter(|held| {
            is_current && needs_one && !held.is_fallback && !self.has_checked_candidate
        })?;
        self.has_checked_candidate = true;
        if only.doubtful {
            return Some(Reason::NoMatch);
        }
        let reason = check_chosen::<General>(task, task.reply, &mut only.clone()).err()?.reason();
        // The references are given only at the end.
        (reason != Reason::NotAllowed || settings.references.is_empty()).then_some(reason)
    }
}
