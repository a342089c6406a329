//! A verdict as a row of a table.

use std::borrow::Cow;

use jsift_policy::{Answer, Rejection, Verdict};
use jsift_tree::{Node, Pointer, Type, write_one_line};
use serde::Serialize;

use crate::entry::write_field;
use crate::write::kept::KeptField;
use crate::{Entry, Error, Missing};

/// The type of a column.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    Integer,
    Boolean,
    Text,
    /// The answer, which is JSON text unless a Parquet file has a type for it.
    Value,
}

/// A cell that is not null.
pub(crate) enum Cell<'a> {
    Integer(u64),
    Boolean(bool),
    Text(Cow<'a, str>),
}

type Column = (&'static str, Kind, for<'a> fn(&'a Entry, &'a Verdict) -> Option<Cell<'a>>);

const VALUE: Column = ("value", Kind::Value, |_, verdict| {
    Some(json(verdict.as_ref().ok()?.as_str(), write_one_line))
});

/// The columns for a verdict's members.
const VERDICT: [Column; 20] = [
    ("line", Kind::Integer, |entry, _| Some(Cell::Integer(entry.line))),
    ("file", Kind::Text, |entry, _| entry.file.map(text)),
    ("id", Kind::Text, |entry, _| field(entry.id?)),
    ("model", Kind::Text, |entry, _| field(entry.model?)),
    ("choice", Kind::Integer, |entry, _| entry.choice.map(integer)),
    ("call", Kind::Integer, |entry, _| entry.call.map(integer)),
    ("status", Kind::Text, |_, verdict| {
        Some(text(if verdict.is_ok() { "accept" } else { "reject" }))
    }),
    ("span_start", Kind::Integer, |_, verdict| Some(integer(answer(verdict)?.span().start))),
    ("span_end", Kind::Integer, |_, verdict| Some(integer(answer(verdict)?.span().end))),
    VALUE,
    ("repairs", Kind::Text, |_, verdict| {
        let repairs = answer(verdict)?.repairs();
        (!repairs.is_empty()).then(|| serialized(repairs))
    }),
    ("fallback", Kind::Boolean, |_, verdict| Some(Cell::Boolean(answer(verdict)?.is_fallback()))),
    ("reason", Kind::Text, |_, verdict| Some(text(rejection(verdict)?.reason().code()))),
    ("offset", Kind::Integer, |_, verdict| rejection(verdict)?.offset().map(integer)),
    ("key", Kind::Text, |_, verdict| rejection(verdict)?.key().map(text)),
    ("path", Kind::Text, |_, verdict| Some(text(&rejection(verdict)?.gate()?.path))),
    ("rule", Kind::Text, |_, verdict| Some(text(&rejection(verdict)?.gate()?.rule))),
    ("by", Kind::Text, |entry, _| {
        matches!(entry.missing?, Missing::Provider(_)).then(|| text("provider"))
    }),
    ("cause", Kind::Text, |entry, _| match entry.missing? {
        Missing::BadRecord(cause) => Some(text(cause)),
        Missing::Provider(_) => None,
    }),
    ("lines", Kind::Text, |entry, _| entry.lines.map(serialized)),
];

/// Those that only some batches have.
const OPTIONAL: [Column; 2] = [
    ("index", Kind::Integer, |entry, _| entry.index.map(integer)),
    ("correct", Kind::Boolean, |entry, _| entry.correct.map(Cell::Boolean)),
];

/// The columns of a table of verdicts.
pub(crate) struct Columns<'a> {
    fixed: Vec<Column>,
    kept: Vec<KeptField<'a>>,
}

impl<'a> Columns<'a> {
    /// The answer alone.
    pub fn of_values() -> Self {
        Self { fixed: vec![VALUE], kept: Vec::new() }
    }

    /// A verdict's members and the `optional` ones, then the fields to `keep`. A typed `value` may `also` need a column.
    pub fn of_verdicts(
        keep: &'a [Pointer],
        optional: &[&str],
        also: Option<&'static str>,
    ) -> Result<Self, Error> {
        let wanted = OPTIONAL.into_iter().filter(|(name, ..)| optional.contains(name));
        let fixed: Vec<_> = VERDICT.into_iter().chain(wanted).collect();
        let names: Vec<_> = fixed.iter().map(|&(name, ..)| name).chain(also).collect();
        Ok(Self { fixed, kept: KeptField::all(keep, &names)? })
    }

    pub fn header(&self) -> impl Iterator<Item = (&str, Kind)> {
        let fixed = self.fixed.iter().map(|&(name, kind, _)| (name, kind));
        fixed.chain(self.kept.iter().map(|field| (&*field.name, Kind::Text)))
    }

    pub fn row<'e>(
        &self,
        entry: &'e Entry,
        verdict: &'e Verdict,
    ) -> impl Iterator<Item = Option<Cell<'e>>> {
        let fixed = self.fixed.iter().map(move |(.., cell)| cell(entry, verdict));
        fixed.chain(self.kept.iter().map(move |kept| field(kept.of(entry)?)))
    }
}

fn answer<'a>(verdict: &'a Verdict) -> Option<&'a Answer<'a>> {
    verdict.as_ref().ok()
}

fn rejection<'a>(verdict: &'a Verdict) -> Option<&'a Rejection> {
    verdict.as_ref().err()
}

fn integer(number: usize) -> Cell<'static> {
    Cell::Integer(number as u64)
}

fn text(text: &str) -> Cell<'_> {
    Cell::Text(text.into())
}

fn json<T>(value: T, write: impl Fn(T, &mut String)) -> Cell<'static> {
    let mut json = String::new();
    write(value, &mut json);
    Cell::Text(json.into())
}

fn serialized(value: impl Serialize) -> Cell<'static> {
    Cell::Text(serde_json::to_string(&value).expect("the value is plain data").into())
}

/// A string's text, or any other value's JSON.
fn field(node: Node) -> Option<Cell> {
    match node.kind() {
        Type::Null => None,
        Type::Number if node.json().ends_with(['N', 'y']) => None, // NaN and Infinity
        Type::Object | Type::Array => Some(json(node, write_field)),
        _ => Some(Cell::Text(node.text())),
    }
}
