//! One reply, and what each column made of it.

use std::borrow::Cow;
use std::time::Duration;

use jsift_policy::Reason;
use jsift_tree::{Index, ObjectWriter, name};

use super::Place;
use crate::truth::Truth;

pub(super) struct Outcome<'a> {
    /// The answer's JSON. Another parser may reject without a reason that jsift has.
    pub answer: Result<Cow<'a, str>, Option<Reason>>,
    pub time: Option<Duration>,
}

impl Outcome<'_> {
    pub fn reason_code(&self) -> Option<&'static str> {
        self.answer.as_ref().err().map(|reason| reason.map_or("rejected", Reason::code))
    }

    fn write(&self, column: &str, object: &mut ObjectWriter) {
        object.string(name!("name"), column);
        object.word(name!("status"), if self.answer.is_ok() { "accept" } else { "reject" });
        if let Some(code) = self.reason_code() {
            object.word(name!("reason"), code);
        }
        if let Ok(json) = &self.answer {
            object.json(name!("value"), json);
        }
    }
}

pub(super) struct Row<'a> {
    pub file: Option<Cow<'a, str>>,
    pub line: u64,
    pub id: Option<Cow<'a, str>>,
    pub choice: Option<usize>,
    pub call: Option<usize>,
    pub group: Option<Cow<'a, str>>,
    pub truth: Option<Truth>,
    pub reply: Cow<'a, str>,
    pub outcomes: Vec<Outcome<'a>>,
}

impl Row<'_> {
    pub fn into_owned(self) -> Row<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        let outcomes = self
            .outcomes
            .into_iter()
            .map(|outcome| Outcome { answer: outcome.answer.map(own), time: outcome.time });
        Row {
            file: self.file.map(own),
            line: self.line,
            id: self.id.map(own),
            choice: self.choice,
            call: self.call,
            group: self.group.map(own),
            truth: self.truth,
            reply: own(self.reply),
            outcomes: outcomes.collect(),
        }
    }

    pub fn place(&self) -> Place {
        let own = |text: &Option<Cow<str>>| text.as_deref().map(str::to_owned);
        Place {
            file: own(&self.file),
            line: self.line,
            id: own(&self.id),
            choice: self.choice,
            call: self.call,
        }
    }

    /// For each column that accepts, the first column that has the same answer.
    pub fn sort_answers(&self, firsts: &mut Vec<Option<usize>>) {
        firsts.clear();
        for (column, outcome) in self.outcomes.iter().enumerate() {
            let agrees = |json: &str, earlier: usize| {
                firsts[earlier] == Some(earlier)
                    && self.outcomes[earlier].answer.as_deref().is_ok_and(|other| same(json, other))
            };
            let first = outcome.answer.as_deref().ok().and_then(|json| {
                // Most answers are the very bytes of an earlier one, and need no parsing.
                let is_twin = |earlier: &Outcome| {
                    earlier.answer.as_deref().is_ok_and(|it| std::ptr::eq(it, json) || it == json)
                };
                match self.outcomes[..column].iter().position(is_twin) {
                    Some(twin) => firsts[twin],
                    None => (0..column).find(|&earlier| agrees(json, earlier)).or(Some(column)),
                }
            });
            firsts.push(first);
        }
    }

    /// Appends its place and each column's verdict, as a line of JSON.
    pub fn write<'n>(&self, names: impl Iterator<Item = &'n str>, out: &mut String) {
        ObjectWriter::append(out, |object| {
            object.integer(name!("line"), self.line);
            for (name, text) in [(name!("file"), &self.file), (name!("id"), &self.id)] {
                text.iter().for_each(|text| write_label(text, object.member(name)));
            }
            for (name, index) in [(name!("choice"), self.choice), (name!("call"), self.call)] {
                index.into_iter().for_each(|index| object.integer(name, index));
            }
            object.array(name!("verdicts"), names.zip(&self.outcomes), |(name, outcome), out| {
                ObjectWriter::append(out, |verdict| outcome.write(name, verdict));
            });
        });
        out.push('\n');
    }
}

/// Spells a file's name or an id as the report's [`Place`]s do, where serde escapes it.
fn write_label(text: &str, out: &mut String) {
    out.push_str(&serde_json::to_string(text).expect("a string is plain data"));
}

pub(super) fn same(left: &str, right: &str) -> bool {
    std::ptr::eq(left, right)
        || left == right
        || matches!((Index::default().parse_python(left), Index::default().parse_python(right)), (Ok(left), Ok(right)) if left.means(right))
}
