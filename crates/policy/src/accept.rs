//! The checks on a chosen value, and the changes to it. None of them changes which one is chosen.

use std::ops::Range;

use crate::backslashes::{self, Lost};
use crate::judge::Task;
use crate::repair::{self, Rewritten};
use crate::tally::Candidate;
use crate::walk::about_key;
use crate::{Answer, Reason, Rejection, Repair, RepairKind, Repairs, Verdict};

impl Task<'_> {
    /// `reply` is the task's own, with the lifetime that the answer should have.
    #[inline(always)]
    pub fn accept<'r>(&self, reply: &'r str, chosen: &mut Candidate) -> Verdict<'r> {
        if chosen.notes.is_empty() && chosen.rewritten.is_none() && !self.policy.walks_answer {
            return Ok(Answer::new(reply, chosen.span.clone(), chosen.is_fallback));
        }
        self.accept_closely(reply, chosen)
    }

    #[cold]
    fn accept_closely<'r>(&self, reply: &'r str, chosen: &mut Candidate) -> Verdict<'r> {
        // The first bytes only raise a suspicion.
        if chosen.notes.flaw.take_if(|flaw| flaw.reason == Reason::Placeholder).is_some() {
            self.check_placeholders(chosen)?;
        }
        let mut answer = Answer::new(reply, chosen.span.clone(), chosen.is_fallback);
        answer.rewritten = chosen.rewritten.take();
        // Offsets in rewritten JSON mean nothing in the reply.
        let (start, is_written) = (chosen.span.start, answer.rewritten.is_none());
        let place = |at: usize| if is_written { at } else { start };

        let flaw = chosen.notes.flaw.filter(|_| !chosen.is_fallback);
        if let Some(flaw) =
            flaw.filter(|flaw| flaw.reason == Reason::DuplicateKey || !self.decodes_members())
        {
            let key = self.policy.shape.main_key(flaw.key.into());
            return Err(about_key(key, flaw.reason, start).at(place(flaw.at)));
        }
        if let Some(escapes) = chosen.notes.word_escapes() {
            let (text, span) = if is_written {
                (reply, answer.span())
            } else {
                (answer.as_str(), 0..answer.as_str().len())
            };
            if let Some(lost) = backslashes::first_lost(text.as_bytes(), span.clone(), escapes) {
                let lost = Lost { at: place(lost.at), ..lost };
                answer.rewritten = self.keep_backslashes(text, span, &answer, lost)?;
            }
        }
        if self.policy.walks_answer { self.walk(answer) } else { Ok(answer) }
    }

    /// The answer's rewritten form, given that decoding it would lose a backslash.
    fn keep_backslashes(
        &self,
        text: &str,
        span: Range<usize>,
        answer: &Answer,
        lost: Lost,
    ) -> Result<Option<Box<Rewritten>>, Rejection> {
        match (self.with_backslashes(text, span.start), &answer.rewritten) {
            (Some(kept), None) => Ok(Some(Box::new(kept))),
            (Some(Rewritten { json, repairs }), Some(earlier)) => {
                let later = repairs.iter().map(|&repair| Repair { offset: lost.at, ..repair });
                let repairs = earlier.repairs.iter().copied().chain(later).collect();
                Ok(Some(Box::new(Rewritten { json, repairs })))
            }
            (None, unchanged) if !self.policy.settings.latex_check => Ok(unchanged.clone()),
            (None, _) => Err(Rejection::wanting(
                &self.policy.shape.wanted,
                lost.reason,
                Some(lost.at),
                Some(answer.span().start),
            )),
        }
    }

    /// The valid value at `start` with its backslashes kept, if the repairs allow it and leave no
    /// doubt.
    fn with_backslashes(&self, text: &str, start: usize) -> Option<Rewritten> {
        let kinds = [RepairKind::Latex, RepairKind::InvalidEscapes];
        let allowed: Repairs =
            kinds.into_iter().filter(|&kind| self.repairs.contains(kind)).collect();
        if allowed == Repairs::NONE {
            return None;
        }
        let kept = repair::container(text, start, allowed, self.policy).ok()?;
        let json = kept.rewritten.json.as_bytes();
        let lost = kept
            .seen
            .notes
            .word_escapes()
            .and_then(|escapes| backslashes::first_lost(json, 0..json.len(), escapes));
        lost.is_none().then_some(kept.rewritten)
    }
}
