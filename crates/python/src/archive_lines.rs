//! An archive's records as lines of JSON, which the engine's threads write without Python.

use std::sync::Arc;

use jsift::archive::{Entry, Error, Kept, Match};
use jsift::{Answer, Policy, Reason, Rejection, Verdict};
use jsift_tree::{ObjectWriter, Pointer, name};

use crate::values;

/// Marks an acceptance that would be correct if a model rejected it after all. It is not shown.
pub const EXPECTS_REJECTION: &str = "expects rejection";

/// What to write for each entry.
pub struct Job {
    pub policy: Option<Arc<Policy>>,
    pub all: bool,
    pub keep: Vec<Pointer>,
    pub references: Option<Pointer>,
    pub truth: Option<Pointer>,
    pub matching: Match,
}

impl Job {
    pub fn kept(&self) -> Result<Kept<'_>, Error> {
        let optional = self.all.then_some("index").into_iter();
        let members: Vec<_> =
            optional.chain(self.truth.as_ref().map(|_| "correct")).chain(["reply"]).collect();
        Kept::new(&self.keep, &members)
    }

    pub fn write(&self, entry: &Entry, kept: &Kept, lines: &mut String) {
        let mut write = |entry: &Entry, verdict: Option<&Verdict>| {
            ObjectWriter::append(lines, |record| {
                match verdict {
                    Some(verdict) => self.write_verdict(entry, verdict, record),
                    None => entry.write_place(record),
                }
                kept.write(entry, record);
                // A reply with several values is sent once.
                if entry.index.unwrap_or(0) == 0 || entry.call.is_some() {
                    record.string(name!("reply"), entry.text);
                }
            });
            lines.push('\n');
        };
        let Some(policy) = self.policy.as_deref() else {
            let verdict = entry.missing.map(|missing| Err(Rejection::new(missing.reason())));
            return write(entry, verdict.as_ref());
        };
        entry.with_references(self.references.as_ref(), |given| match self.all {
            true => entry.decide_all(
                |text| policy.candidates_with(text, given)?.into_iter().map(convertible).collect(),
                |entry, verdict| write(entry, Some(verdict)),
            ),
            false => write(entry, Some(&entry.decide(policy, given).and_then(convertible))),
        });
    }

    fn write_verdict(&self, entry: &Entry, verdict: &Verdict, record: &mut ObjectWriter) {
        let Some((policy, truth)) = self.policy.as_deref().zip(self.truth.as_ref()) else {
            return entry.write_verdict(verdict, record);
        };
        let scored = |verdict| entry.scored(policy, verdict, truth, self.matching);
        scored(verdict).write_verdict(verdict, record);
        if verdict.is_ok() && scored(&Err(Rejection::new(Reason::Invalid))).correct == Some(true) {
            record.boolean(name!("expects rejection"), true);
        }
    }
}

fn convertible(answer: Answer) -> Verdict {
    values::check(answer.as_str()).map_err(|rejection| {
        values::in_reply(rejection, answer.span().start, values::is_rewritten(&answer))
    })?;
    Ok(answer)
}
