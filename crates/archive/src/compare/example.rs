//! Makes a disagreement fit to be shown: with no text of its reply, or with redacted text.

use jsift_quarantine::redact;
use jsift_tree::{Pointer, quote};

use super::difference::{Answer, Difference, between_each_pair};
use super::row::Row;
use super::{ColumnVerdict, Comparison, Disagreement};

/// The most bytes of a reply or an answer in an example.
const EXCERPT: usize = 20_000;

/// A disagreement that may be listed. Its text is still as the model wrote it.
pub(super) struct Candidate {
    bare: Disagreement,
    reply: String,
    /// The distinct answers, if they will be compared or shown.
    answers: Vec<String>,
}

impl Candidate {
    pub fn new(row: &Row, firsts: &[Option<usize>], may_be_example: bool) -> Self {
        let distinct = Vec::from_iter((0..firsts.len()).filter(|&at| firsts[at] == Some(at)));
        let verdicts = row.outcomes.iter().zip(firsts).map(|(outcome, &first)| ColumnVerdict {
            answer: distinct.iter().position(|&column| Some(column) == first),
            reason: outcome.reason_code(),
            value: None,
        });
        let answers = distinct
            .iter()
            .filter(|_| may_be_example || distinct.len() > 1)
            .filter_map(|&column| row.outcomes[column].answer.as_deref().ok());
        Self {
            bare: Disagreement {
                place: row.place(),
                group: row.group.as_deref().map(|name| cut(name, 200)),
                stances: verdicts.collect(),
                reply: None,
                differences: Vec::new(),
            },
            reply: row.reply.to_string(),
            answers: answers.map(str::to_owned).collect(),
        }
    }

    pub fn has_different_answers(&self) -> bool {
        self.answers.len() > 1
    }

    /// Keys are text of the reply too, so its paths hold only those that a policy names.
    pub fn without_text(&self, comparison: &Comparison) -> Disagreement {
        let is_named = |key: &str| comparison.policies.iter().any(|(_, it)| it.names_key(key));
        let differences = between_each_pair(&self.answers, |left, right| {
            Difference::locate(left, right, is_named)
        });
        Disagreement { differences, ..self.bare.clone() }
    }

    pub fn with_text(&self, comparison: &Comparison) -> Disagreement {
        let answers = Vec::from_iter(self.answers.iter().map(|written| Answer {
            written,
            redacted: comparison.redact_answer(written),
            shown_bytes: EXCERPT,
        }));
        let mut example = self.bare.clone();
        example.reply = Some(cut(&redact(&self.reply), EXCERPT));
        example.differences = between_each_pair(&answers, Difference::show);
        for verdict in &mut example.stances {
            verdict.value = verdict.answer.map(|number| cut(&answers[number].redacted, EXCERPT));
        }
        example
    }
}

fn cut(text: &str, bytes: usize) -> String {
    let end = text.floor_char_boundary(bytes);
    [&text[..end], if end < text.len() { "…" } else { "" }].concat()
}

impl Disagreement {
    /// Roughly the bytes that it holds.
    pub(super) fn size(&self) -> usize {
        let values = self.stances.iter().map(|verdict| &verdict.value);
        let texts = [&self.place.id, &self.place.file, &self.group, &self.reply];
        let text: usize = texts.into_iter().chain(values).flatten().map(String::len).sum();
        let differences = self.differences.iter().flat_map(|pair| &pair.differences);
        text + size_of_val(&*self.stances) + differences.map(Difference::size).sum::<usize>()
    }
}

impl Comparison<'_> {
    /// A secret is often known by its key, so the keys that `select` took away are put back first.
    fn redact_answer(&self, json: &str) -> String {
        let selections = self.policies.iter().filter_map(|(_, policy)| policy.selects());
        selections.flat_map(Pointer::steps).fold(redact(json).into(), |json: String, step| {
            let key = quote(step) + ":";
            redact(&format!("{key}{json}")).strip_prefix(&key).unwrap_or("REDACTED").to_owned()
        })
    }
}
