//! The last steps from a chosen value to its verdict.

use crate::calls::Calls;
use crate::inspector::each_member;
use crate::judge::{Finding, Task};
use crate::tally::{Candidate, is_blank};
use crate::walk::about_key;
use crate::{Reason, Rejection, Verdict, placeholder};

impl Task<'_> {
    /// Does `work` on what the policy may see of the reply, unless that is too large.
    pub fn on_visible<T>(
        &self,
        work: impl FnOnce(&Task) -> Result<T, Rejection>,
    ) -> Result<T, Rejection> {
        if self.reply.len() > self.policy.max_bytes() {
            return Err(self.policy.too_large());
        }
        if !self.policy.hides || is_blank(self.reply) {
            return work(self);
        }
        match self.visible()?.text {
            visible if is_blank(&visible) => Err(self.policy.reject(Reason::NoJson)),
            visible => work(&Task { reply: &visible, ..*self }),
        }
    }

    /// The verdict on a reply in which `chosen` has no rival among the values.
    #[inline(always)]
    pub fn conclude<'r, const PLAIN: bool>(
        &self,
        reply: &'r str,
        chosen: &mut Candidate,
    ) -> Verdict<'r> {
        self.check_afterword(chosen, self.reply.len())?;
        if PLAIN {
            return self.accept(reply, chosen);
        }
        if self.policy.reads_calls {
            self.check_only_call(chosen)?;
        }
        self.answer(reply, chosen)
    }

    #[inline(never)]
    fn check_only_call(&self, call: &Candidate) -> Result<(), Rejection> {
        let is_whole_reply = self.reply.trim_ascii().len() == call.span.len();
        if is_whole_reply || !self.policy.settings.context {
            return Ok(());
        }
        self.check_markup(&self.policy.findings(self)?, Calls::One)
    }

    /// Checks what follows each of several answers, up to the next.
    pub fn check_afterwords(&self, answers: &[Finding]) -> Result<(), Rejection> {
        let ends =
            answers.iter().skip(1).map(|next| next.value.span.start).chain([self.reply.len()]);
        answers
            .iter()
            .zip(ends)
            .try_for_each(|(answer, end)| self.check_afterword(&answer.value, end))
    }

    /// `chosen` as an answer in `reply`, which is the task's own with nothing hidden.
    #[inline(always)]
    pub fn answer<'r>(&self, reply: &'r str, chosen: &mut Candidate) -> Verdict<'r> {
        // A repair must not read on through hidden text.
        if self.policy.hides
            && self.reply.get(chosen.span.clone()) != reply.get(chosen.span.clone())
        {
            return Err(self.policy.reject(Reason::Malformed).at(chosen.span.start));
        }
        self.accept(reply, chosen)
    }

    /// Rejects `chosen` if a required key holds a placeholder.
    #[cold]
    pub fn check_placeholders(&self, chosen: &Candidate) -> Result<(), Rejection> {
        let (shape, json) = (&self.policy.shape, chosen.json(self.reply).as_bytes());
        if !self.policy.settings.placeholder_check {
            return Ok(());
        }
        let mut unfilled = None;
        each_member(shape, json, |key, value| {
            let mut required = shape.deciding_keys();
            if required.any(|(index, name)| index == key && placeholder::is(value, name)) {
                unfilled.get_or_insert(key);
            }
        });
        let reject = |key| about_key(shape.main_key(key), Reason::Placeholder, chosen.span.start);
        unfilled.map(reject).map_or(Ok(()), Err)
    }
}
