//! `decide_many` and `extract_many`: a column of replies in, and columns of verdicts out.
//!
//! The column is cut into tasks. Any thread drafts a task's rows, and leaves out those that need
//! Pydantic. The caller's thread then asks Pydantic, and merges the two.

mod capsules;
mod input;
mod judge;
mod parallel;
mod plain;
mod plan;
mod rows;
mod verdicts;
mod views;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use jsift::{Answer, Policy, Reason};
use jsift_tree::Index;
use jsift_typed::ValueType;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::model::Model;
use input::Replies;
use judge::{Judge, Question, Room};
use rows::{Rows, Values};
pub use verdicts::Verdicts;

/// What the column `value` holds.
#[derive(PartialEq, Eq)]
pub enum Value {
    Text,
    Typed,
}

/// One call on a column.
pub struct Job<'a> {
    policy: &'a Policy,
    references: &'a [&'a str],
    judge: Option<Judge<'a>>,
    /// The type of `value`, unless that is the answer's own text.
    kind: Option<ValueType>,
    schema: SchemaRef,
}

/// The rows of a task that did not need Pydantic, and the others with their places.
struct Draft<'t> {
    replies: &'t Replies<'t>,
    rows: RecordBatch,
    open: Vec<(usize, Answer<'t>, Question)>,
}

impl<'a> Job<'a> {
    pub fn new(
        py: Python<'_>,
        policy: &'a Policy,
        model: Option<&'a Model>,
        references: &'a [&'a str],
        value: Value,
    ) -> PyResult<Self> {
        let is_typed = value == Value::Typed;
        let judge = model.map(|model| Judge::new(py, policy, model, is_typed)).transpose()?;
        let kind = match &judge {
            Some(judge) => judge.kind.clone(),
            None => is_typed.then(|| ValueType::of_policy(policy).unwrap_or(ValueType::Json)),
        };
        Ok(Self { policy, references, judge, schema: rows::schema(kind.as_ref()), kind })
    }

    pub fn run(self, replies: &Bound<'_, PyAny>, threads: Option<usize>) -> PyResult<Verdicts> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = threads.unwrap_or_else(cores).max(1);
        let batches = input::with_tasks(replies, threads, |tasks| {
            parallel::in_parallel(
                replies.py(),
                tasks,
                threads,
                |task| self.draft(task),
                |py, draft| self.finish(py, draft),
            )
        })?;
        Ok(Verdicts { schema: self.schema, batches })
    }

    fn draft<'t>(&self, replies: &'t Replies<'t>) -> Draft<'t> {
        let mut rows = Rows::new(replies.len(), replies, self.kind.as_ref());
        let (mut index, mut room) = (Index::default(), Room::default());
        let (mut open, mut seen) = (Vec::new(), 0);
        replies.for_each(|text| {
            seen += 1;
            let decided = match text {
                None => Err(self.policy.reject(Reason::BadRecord)),
                Some(text) if self.judge.is_some() => {
                    self.policy.decide_indexed(text, self.references, &mut index)
                }
                Some(text) => self.policy.decide_with(text, self.references).map(|it| (it, None)),
            };
            let (answer, root) = match decided {
                Ok(accepted) => accepted,
                Err(rejection) => return rows.reject(&rejection),
            };
            let judged = match (&self.judge, &mut rows.values) {
                (Some(judge), values) => judge.by_plan(&answer, root, values, &mut room),
                (None, Values::Typed(answers)) => Ok(answers.push(&answer)),
                (None, Values::Text(views)) => {
                    views.push(answer.as_str());
                    Ok(Ok(()))
                }
            };
            match judged {
                Ok(Ok(())) => rows.accept(&answer),
                Ok(Err(rejection)) => rows.reject(&rejection),
                Err(question) => open.push((seen - 1, answer, question)),
            }
        });
        Draft { replies, rows: rows.finish(&self.schema), open }
    }

    fn finish(&self, py: Python<'_>, draft: Draft) -> PyResult<RecordBatch> {
        let Some(judge) = self.judge.as_ref().filter(|_| !draft.open.is_empty()) else {
            return Ok(draft.rows);
        };
        let places = Vec::from_iter(draft.open.iter().map(|&(place, ..)| place));
        let mut late = Rows::new(places.len(), draft.replies, self.kind.as_ref());
        for (_, answer, question) in draft.open {
            match judge.by_pydantic(py, &answer, question, &mut late.values)? {
                Ok(()) => late.accept(&answer),
                Err(rejection) => late.reject(&rejection),
            }
        }
        rows::merge(&draft.rows, &late.finish(&self.schema), &places)
            .map_err(|error| PyValueError::new_err(error.to_string()))
    }
}
