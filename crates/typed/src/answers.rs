//! Answers as typed columns. One that they cannot hold unchanged is rejected.

use arrow_array::ArrayRef;
use jsift_policy::{Answer, GateFailure, Reason, Rejection};
use jsift_tree::{Index, Name, Node, ObjectWriter, quote};

use crate::column::Misfit;
use crate::{Column, ValueType};

/// Builds the [columns](ValueType::columns) of some answers, one row for each.
#[derive(Debug)]
pub struct Answers {
    value: Column,
    /// For each row, an object from the pointers of members that have no field to their values.
    extra: Option<Column>,
    index: Index,
}

impl Answers {
    /// No answers yet.
    pub fn new(kind: &ValueType) -> Self {
        let extra = kind.has_extra().then(|| Column::new(&ValueType::Text));
        Self { value: Column::new(kind), extra, index: Index::default() }
    }

    /// Adds an answer.
    ///
    /// # Errors
    /// `duplicate_key` if a key has two values, and `invalid` if a part does not fit its type. No
    /// row is added then.
    pub fn push(&mut self, answer: &Answer) -> Result<(), Rejection> {
        self.push_as(answer, answer.as_str())
    }

    /// Like [`Self::push`], with other JSON in the answer's place, which may have Python's `NaN`.
    ///
    /// # Errors
    /// As for [`Self::push`].
    pub fn push_as(&mut self, answer: &Answer, json: &str) -> Result<(), Rejection> {
        let start = answer.span().start;
        // Only in the reply's own bytes does an offset mean anything.
        let at = |inside| start + if std::ptr::eq(json, answer.as_written()) { inside } else { 0 };
        let root = self.index.parse_python(json);
        let root = root.map_err(|fault| Rejection::new(fault.kind.into()).at(at(fault.at)))?;
        if let Some(key) = root.repeated_key(|earlier, later| !earlier.means(later)) {
            return Err(Rejection::new(Reason::DuplicateKey).at(at(key.start())));
        }
        let rows = self.value.len();
        push_row(root, &mut self.value, self.extra.as_mut()).map_err(|misfit| {
            self.truncate(rows);
            Rejection::from_faults([GateFailure::new(&misfit.path, misfit.rule)]).at(start)
        })
    }

    /// Lets `fill` add one value to the column. If it fails, what it added is taken back.
    ///
    /// # Errors
    /// Those of `fill`.
    #[inline]
    pub fn push_with<E>(
        &mut self,
        fill: impl FnOnce(&mut Column) -> Result<(), E>,
    ) -> Result<(), E> {
        let rows = self.value.len();
        fill(&mut self.value).inspect_err(|_| self.truncate(rows))?;
        self.extra.iter_mut().for_each(Column::push_null);
        Ok(())
    }

    /// Adds a row with no answer.
    pub fn push_null(&mut self) {
        self.value.push_null();
        self.extra.iter_mut().for_each(Column::push_null);
    }

    /// Whether [`Self::push`] would take the answer. It adds nothing.
    ///
    /// # Errors
    /// As for [`Self::push`].
    pub fn check(&mut self, answer: &Answer) -> Result<(), Rejection> {
        let rows = self.value.len();
        self.push(answer).map(|()| self.truncate(rows))
    }

    fn truncate(&mut self, rows: usize) {
        self.value.truncate(rows);
        self.extra.iter_mut().for_each(|extra| extra.truncate(rows));
    }

    /// The columns.
    pub fn finish(self) -> Vec<ArrayRef> {
        [self.value].into_iter().chain(self.extra).map(Column::finish).collect()
    }
}

fn push_row(root: Node, value: &mut Column, extra: Option<&mut Column>) -> Result<(), Misfit> {
    let mut unnamed = Vec::new();
    value.push(root, &mut unnamed)?;
    let Some(extra) = extra else { return Ok(()) };
    if unnamed.is_empty() {
        extra.push_null();
        return Ok(());
    }
    let members = ObjectWriter::build(|object| {
        unnamed.iter().for_each(|(path, member)| object.json(&Name::new(path), member.json()));
    });
    extra.push(Node::scalar(&quote(&members)), &mut Vec::new())
}
