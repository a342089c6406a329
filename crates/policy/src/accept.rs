//! The checks on a chosen value, and the changes to it. None of them changes which one is chosen.

use std::ops::Range;

use crate::judge::Task;
use crate::repair::{self, Rewritten};
use crate::tally::Candidate;
use crate::walk::about_key;
use crate::{Answer, Reason, Rejection, Repair, RepairKind, Repairs, Verdict, latex};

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
            if let Some(at) = latex::first_command(text.as_bytes(), span.clone(), escapes) {
                answer.rewritten = self.keep_latex(text, span, &answer, place(at))?;
            }
        }
        if self.policy.walks_answer { self.walk(answer) } else { Ok(answer) }
    }

    /// The answer's rewritten form, given that it has a LaTeX command in disguise at `at`.
    fn keep_latex(
        &self,
        text: &str,
        span: Range<usize>,
        answer: &Answer,
        at: usize,
    ) -> Result<Option<Box<Rewritten>>, Rejection> {
        let only_latex = Repairs::from([RepairKind::Latex]);
        let mended = self
            .repairs
            .contains(RepairKind::Latex)
            .then(|| repair::container(text, span.start, only_latex, self.policy).ok());
        match (mended.flatten().map(|mended| mended.rewritten), &answer.rewritten) {
            (Some(mended), None) => Ok(Some(Box::new(mended))),
            (Some(Rewritten { json, .. }), Some(earlier)) => {
                let repairs =
                    [&earlier.repairs[..], &[Repair { kind: RepairKind::Latex, offset: at }]]
                        .concat();
                Ok(Some(Box::new(Rewritten { json, repairs })))
            }
            (None, unchanged) if !self.policy.settings.latex_check => Ok(unchanged.clone()),
            (None, _) => Err(Rejection::wanting(
                &self.policy.shape.wanted,
                Reason::LatexEscape,
                Some(at),
                Some(answer.span().start),
            )),
        }
    }
}
