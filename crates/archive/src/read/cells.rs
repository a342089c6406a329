//! What a table's columns mean to a job, and the JSON record that a row stands for.

use std::ops::Range;

use jsift_provider::{REPLY_FIELDS, Use, is_repeatable_prompt};
use jsift_table::{Cell, Columns, Row};
use jsift_tree::{Index, Name, ObjectWriter, Pointer, write_string};

use crate::Options;

/// Lists that may hold the reply.
const REPLY_LISTS: [&str; 4] = ["messages", "conversations", "choices", "candidates"];

/// Other members that are no strings in JSON. CSV can hold them only as their JSON.
const STRUCTURED: [&str; 10] = [
    "done",
    "error",
    "function_call",
    "generation_info",
    "incomplete_details",
    "invalid_tool_calls",
    "meta_info",
    "response_metadata",
    "status_code",
    "tool_calls",
];

/// With these a record says that it was quarantined, and why.
const QUARANTINE: [&str; 2] = ["format", "verdict"];

/// The columns that a job reads.
pub(crate) fn wanted(options: &Options) -> Columns {
    let column = |pointer: &Pointer| pointer.steps().first().cloned();
    let usual = || REPLY_FIELDS.map(str::to_owned).into();
    Columns {
        reply: options.field.as_ref().and_then(column).map_or_else(usual, |named| vec![named]),
        others: options.id.iter().chain(&options.other_fields).filter_map(column).collect(),
        is_wanted: |name, names| {
            Use::of(name) != Use::Ignored
                || QUARANTINE.contains(&name)
                || is_repeatable_prompt(name, |other| names.iter().any(|it| it == other))
        },
    }
}

pub(super) struct Column {
    pub name: String,
    pub used_as: Use,
    /// Whether its text may be the reply as it stands.
    pub may_be_reply: bool,
    key: Name,
    /// Whether it is a column of CSV about the reply, such as its stop reason. CSV has no null, so
    /// a blank one is missing, and the blanks around a word are only layout.
    is_status: bool,
    may_hold_json: bool,
}

impl Column {
    pub fn new(name: &str, is_csv: bool, options: &Options) -> Self {
        let [field, id] = [&options.field, &options.id].map(|pointer| {
            let (first, rest) = pointer.as_ref()?.steps().split_first()?;
            (first == name).then_some(rest)
        });
        let used_as = match (Use::of(name), field, id) {
            _ if QUARANTINE.contains(&name) => Use::Read,
            (used_as, None, None) => used_as,
            (Use::Ignored | Use::Label, None, Some([])) => Use::Label,
            _ => Use::Read,
        };
        let is_text = REPLY_FIELDS.contains(&name) || field.is_some_and(<[_]>::is_empty);
        let is_entered = [field, id].iter().flatten().any(|rest| !rest.is_empty());
        let is_structured = STRUCTURED.contains(&name) || REPLY_LISTS.contains(&name);
        Self {
            name: name.to_owned(),
            used_as,
            may_be_reply: is_text,
            key: Name::new(name),
            is_status: is_csv && !is_text && Use::of(name) == Use::Read,
            may_hold_json: is_csv && (is_entered || (is_structured && !is_text)),
        }
    }

    /// Appends one of its cells as JSON.
    #[inline]
    pub fn write(&self, cell: Cell, out: &mut String) {
        match cell {
            Cell::Json(json) => out.push_str(json),
            Cell::Text(text) if self.is_status => match text.trim_ascii() {
                "" => out.push_str("null"),
                word if word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') => {
                    self.write_text(word, out);
                }
                _ => self.write_text(text, out),
            },
            Cell::Text(text) => self.write_text(text, out),
        }
    }

    #[inline]
    fn write_text(&self, text: &str, out: &mut String) {
        match self.may_hold_json.then(|| as_json(text)).flatten() {
            Some(json) => out.push_str(json),
            None => write_string(text, out),
        }
    }
}

/// The JSON in a cell. Python and spreadsheets write their booleans with capitals.
fn as_json(text: &str) -> Option<&str> {
    let boolean = ["true", "false"].into_iter().find(|word| word.eq_ignore_ascii_case(text));
    boolean.or_else(|| Index::default().parse_python(text).is_ok().then_some(text))
}

/// A row as a JSON object.
#[derive(Default)]
pub(super) struct Record {
    pub json: String,
    /// Where each cell is in it.
    pub cells: Vec<Range<usize>>,
}

impl Record {
    /// `stand_in` is a column, and the text to write in place of its cell.
    pub fn write(&mut self, columns: &[Column], row: Row, stand_in: Option<(usize, &str)>) {
        let Self { json, cells } = self;
        json.clear();
        cells.clear();
        ObjectWriter::append(json, |object| {
            for (at, (column, cell)) in columns.iter().zip(row.cells()).enumerate() {
                let json = object.member(&column.key);
                let start = json.len();
                let stand_in = stand_in.filter(|&(column, _)| column == at);
                column.write(stand_in.map_or(cell, |(_, text)| Cell::Text(text)), json);
                cells.push(start..json.len());
            }
        });
    }
}
