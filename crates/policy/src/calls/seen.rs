//! What a reply has shown so far: its calls, what stands against them, and what is due next.

use std::ops::Range;

use super::found::Found;
use super::user_text::{UserText, has_words};
use crate::decide::candidate::Candidate;
use crate::decide::later_answer::check_later_answer;
use crate::decide::notes::Flaws;
use crate::decide::role::Role;
use crate::task::Task;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

/// All of it is forgotten when a closer shows that it was reasoning.
#[derive(Default)]
pub(crate) struct Seen {
    pub calls: Vec<Found>,
    /// The first attempt at a call that could not be read.
    pub fault: Option<Box<Rejection>>,
    /// The first sign that a call may be missing or may be arguments. Without calls it is harmless.
    pub doubt: Option<Box<Rejection>>,
    /// Where a tool seems to be called in no known way. Beside real calls that is only talk.
    pub attempt: Option<usize>,
    /// Whether JSON that is broken or quoted may have been a call.
    pub has_broken_call: bool,
    /// How many of the calls a later marker has made doubtful.
    pub doubted: usize,
    /// Where a call stands that would be data or code if the reply had words.
    pub weak_call: Option<usize>,
    /// Where an unmarked object stands that only its `name` makes a call.
    pub lone_name: Option<usize>,
    /// Kept only for a caller who wants it.
    pub text: Option<UserText>,
    /// Where a tag stands whose call has not come yet.
    pub call_due: Option<usize>,
    /// Whether nothing but calls has come since such a tag.
    pub is_wrapped: bool,
    /// The names of the unknown elements that are open.
    pub elements: Vec<Range<usize>>,
    pub has_words: bool,
    pub has_unmarked_call: bool,
    pub in_fence: bool,
    /// Whether a call stands as an example would, and so must not have words behind it.
    pub may_be_example: bool,
    /// Whether the reply is in ReAct's `Thought:`, which only a call or an answer ends.
    pub is_thinking: bool,
    pub turn_is_over: bool,
    /// Where the prose starts that follows the latest markup.
    pub prose_start: usize,
    /// How far that prose has been read.
    read_to: usize,
    /// The latest call, until what follows it has been checked; and whether that is more than markup.
    latest: Option<(Range<usize>, bool)>,
}

impl Seen {
    pub fn has_call(&self) -> bool {
        !self.calls.is_empty()
    }

    /// True if words have come since the latest call, or since the start.
    pub fn has_new_words(&self) -> bool {
        self.latest.as_ref().map_or(self.has_words, |latest| latest.1)
    }

    /// True if at most one byte stands between the latest markup, or the start, and `at`.
    pub fn follows_markup(&self, at: usize) -> bool {
        at <= self.prose_start + 1
    }

    /// Forgets all before `end`, which was reasoning.
    pub fn void(&mut self, end: usize) {
        let mut text = self.text.take();
        text.iter_mut().for_each(|text| text.restart(end));
        *self = Self { text, prose_start: end, read_to: end, ..Self::default() };
    }

    #[cold]
    pub fn fail(&mut self, rejection: Rejection) {
        self.fault.get_or_insert_with(|| Box::new(rejection));
    }

    /// Notes markup at `at` that cannot be read.
    #[cold]
    pub fn fail_at(&mut self, task: &Task, at: usize) {
        if self.fault.is_none() && self.reads_context(task) {
            let reason = if self.has_call() { Reason::Ambiguous } else { Reason::NoMatch };
            self.fail(task.config.reject(reason).about(self.call_due.unwrap_or(at)));
        }
    }

    #[cold]
    pub fn doubt_at(&mut self, task: &Task, at: usize) {
        if self.doubt.is_none() && self.reads_context(task) {
            self.doubt = Some(Box::new(task.config.reject(Reason::Ambiguous).about(at)));
        }
    }

    /// A result that the model invents behind its call may look like anything.
    fn reads_context(&self, task: &Task) -> bool {
        task.config.settings.context && !(self.turn_is_over && self.has_call())
    }

    /// Takes the text up to `end` as prose.
    #[inline(always)]
    pub fn read_prose(&mut self, task: &Task, end: usize) {
        if end > self.read_to {
            let start = std::mem::replace(&mut self.read_to, end);
            let prose = &task.reply.as_bytes()[start..end];
            if has_words(prose) {
                self.note_words(task, start);
            }
        }
    }

    fn note_words(&mut self, task: &Task, at: usize) {
        if self.call_due.is_some() || (self.may_be_example && self.has_call()) {
            self.fail_at(task, at);
        }
        (self.has_words, self.is_wrapped, self.call_due) = (true, false, None);
        self.latest.iter_mut().for_each(|latest| latest.1 = true);
    }

    /// Passes over a code fence, which is neither words nor markup.
    pub fn pass_fence(&mut self, task: &Task, fence: Range<usize>) {
        self.read_prose(task, fence.start);
        self.read_to = self.read_to.max(fence.end);
        self.in_fence = !self.in_fence;
        self.latest.iter_mut().for_each(|latest| latest.1 = true);
    }

    /// Passes over markup, which is no text for the user.
    #[inline(always)]
    pub fn pass_markup(&mut self, task: &Task, markup: Range<usize>) {
        self.read_prose(task, markup.start);
        (self.prose_start, self.read_to) = (markup.end, self.read_to.max(markup.end));
        if let Some(text) = &mut self.text {
            text.cut(task.reply, markup);
        }
    }

    #[inline]
    pub fn open_calls(&mut self, task: &Task, tag: Range<usize>) {
        self.pass_markup(task, tag.clone());
        (self.call_due, self.is_wrapped) = (self.call_due.or(Some(tag.start)), true);
    }

    #[inline]
    pub fn close_calls(&mut self, task: &Task, tag: Range<usize>) {
        self.pass_markup(task, tag.clone());
        if self.call_due.is_some() || !self.has_call() {
            self.fail_at(task, tag.start);
        }
        (self.call_due, self.is_wrapped) = (None, false);
    }

    /// All behind `marker` is another speaker's.
    pub fn end_turn(&mut self, task: &Task, marker: Range<usize>) {
        self.read_prose(task, marker.start);
        self.check_latest(task, marker.start);
        self.turn_is_over |= task.config.checks_turns;
        let end = if self.turn_is_over { task.reply.len() } else { marker.end };
        self.text.iter_mut().for_each(|text| text.cut(task.reply, marker.start..end));
        self.pass_markup(task, marker);
    }

    /// All before `end` was thought.
    pub fn end_thought(&mut self, end: usize) {
        self.is_thinking = false;
        self.text.iter_mut().for_each(|text| text.restart(end));
    }

    /// Prepares for calls that are written at `span`.
    #[inline]
    pub fn start_calls(&mut self, task: &Task, span: Range<usize>) {
        self.pass_markup(task, span.clone());
        self.check_latest(task, span.start);
        if self.is_thinking {
            self.end_thought(span.end);
        }
        if !self.elements.is_empty() {
            self.fail_at(task, span.start);
        }
        (self.call_due, self.latest) = (None, Some((span, false)));
    }

    /// Checks that the text between the latest call and `end` does not take that back.
    #[inline]
    pub fn check_latest(&mut self, task: &Task, end: usize) {
        if let Some((span, true)) = self.latest.take() {
            let call = Candidate::new(span, Role::Candidate, Flaws::default(), None);
            if let Err(rejection) = check_later_answer(task, &call, end) {
                self.fail(rejection);
            }
        }
    }
}
