//! Turns the rows of CSV and Parquet into entries.
//!
//! The general way writes a row as a JSON record. Once that has shown a row's one reply to be one
//! of its cells, rows that differ only in that cell, labels and ignored cells need no JSON.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use jsift_provider::{Use, is_plain_text, is_repeatable_prompt};
use jsift_table::{BadRow, Cell, Flaw, Piece, Row};
use jsift_tree::{Index, Node, Pointer};

use crate::entry::Fields;
use crate::read::cells::{Column, Record};
use crate::read::decode::{Decoder, OVERSIZED, PROBE, Place};
use crate::read::survey::Survey;
use crate::{Archive, Entry, Error};

/// A table may have a few kinds of rows, such as one for each stop reason that means "finished".
const MOST_PATTERNS: usize = 4;

/// One thread's room for rows.
#[derive(Default)]
pub(crate) struct RowDecoder {
    names: Arc<[String]>,
    columns: Vec<Column>,
    patterns: Vec<Pattern>,
    record: Record,
    labels: [String; 2],
}

/// A kind of row that has one plain reply.
struct Pattern {
    reply: usize,
    /// What the cells that have a say must hold, by column.
    expected: Vec<(usize, Expected)>,
    /// The columns of the id and the model.
    labels: [Option<usize>; 2],
}

enum Expected {
    Text(String),
    Json(String),
    Label,
}

impl RowDecoder {
    /// Visits the entries of a `piece` of the archive's file with the index `input`.
    pub fn decode(
        &mut self,
        general: &mut Decoder,
        archive: &Archive,
        input: usize,
        piece: &mut Piece,
        visit: &mut impl FnMut(&Entry),
    ) -> Result<Survey, Error> {
        let (input, is_csv) = (&archive.inputs.files[input], piece.is_csv());
        let mut place = Place { archive, name: &input.name, is_csv, survey: Survey::default() };
        if !Arc::ptr_eq(&self.names, piece.names()) {
            self.names = Arc::clone(piece.names());
            let column = |name: &String| Column::new(name, is_csv, &archive.options);
            self.columns = self.names.iter().map(column).collect();
            self.patterns.clear();
        }
        let mut misses = 0usize;
        for line in piece.first().. {
            let row = match piece.next_row().map_err(|error| input.error(error.into()))? {
                None => break,
                Some(Ok(row)) if row.size() <= archive.options.max_record_bytes => row,
                Some(Ok(_)) => {
                    visit(&place.bad(line, OVERSIZED));
                    continue;
                }
                Some(Err(BadRow { flaw, lines })) => {
                    visit(&Entry { lines, ..place.bad(line, cause(flaw, is_csv)) });
                    continue;
                }
            };
            if self.quickly(&place, line, row, visit) {
                place.survey.has_reply = true;
                continue;
            }
            self.record.write(&self.columns, row, None);
            general.record(&mut place, line, Ok(&self.record.json), visit)?;
            // Where rows keep differing, lessons are spaced ever wider.
            misses += 1;
            if misses.is_power_of_two() {
                self.learn(general, &place, row);
            }
        }
        Ok(place.survey)
    }

    /// Visits the row's entry if the row fits a pattern.
    #[inline]
    fn quickly(
        &mut self,
        place: &Place,
        line: u64,
        row: Row,
        visit: &mut impl FnMut(&Entry),
    ) -> bool {
        let fitting = self.patterns.iter().find_map(|it| Some((it, it.reply_in(row)?)));
        let Some((pattern, text)) = fitting else { return false };
        let mut labels = [None; 2];
        for ((label, json), at) in labels.iter_mut().zip(&mut self.labels).zip(pattern.labels) {
            if let Some(at) = at {
                json.clear();
                self.columns[at].write(row.cell(at), json);
                *label = Some(Node::scalar(json));
            }
        }
        let [id, model] = labels;
        let records = Default::default();
        let fields = &Unwritten { columns: &self.columns, row, reply: pattern.reply, records };
        visit(&Entry { id, model, fields, text, ..place.entry(line) });
        true
    }

    #[cold]
    fn learn(&mut self, general: &mut Decoder, place: &Place, row: Row) {
        // Equal text may be chance, so the general reader is shown another in the cell's place.
        if row.cells().any(|(Cell::Text(cell) | Cell::Json(cell))| cell.contains(PROBE.trim())) {
            return;
        }
        let is_beside = |name: &str| self.columns.iter().any(|it| it.name == name);
        if self.columns.iter().any(|it| is_repeatable_prompt(&it.name, is_beside)) {
            return;
        }
        let mut candidates = self.columns.iter().enumerate().filter(|(_, it)| it.may_be_reply);
        let pattern = candidates.find_map(|(reply, _)| {
            plain_text(row.cell(reply))?;
            self.record.write(&self.columns, row, Some((reply, PROBE)));
            let (text, id, model) = general.sole_reply(place, &self.record.json)?;
            (text == PROBE)
                .then(|| Pattern::new(&self.columns, row, reply, &self.record, [id, model]))?
        });
        if let Some(pattern) = pattern {
            self.patterns.insert(0, pattern);
            self.patterns.truncate(MOST_PATTERNS);
        }
    }
}

impl Pattern {
    /// `None` unless the `labels`, which are ranges of `record`, are whole cells of scalars.
    fn new(
        columns: &[Column],
        row: Row,
        reply: usize,
        record: &Record,
        labels: [Option<Range<usize>>; 2],
    ) -> Option<Self> {
        let column_of = |label: &Option<Range<usize>>| match label {
            None => Some(None),
            Some(range) if record.json[range.clone()].starts_with(['[', '{']) => None,
            Some(range) => record.cells.iter().position(|cell| cell == range).map(Some),
        };
        let labels = [column_of(&labels[0])?, column_of(&labels[1])?];
        let expected = columns.iter().zip(row.cells()).enumerate();
        let expected = expected.filter_map(|(at, (column, cell))| {
            let expected = match (column.used_as, cell) {
                _ if at == reply => return None,
                (Use::Ignored, _) => return None,
                (Use::Label, _) if is_label(cell) => Expected::Label,
                (_, Cell::Text(text)) => Expected::Text(text.to_owned()),
                (_, Cell::Json(json)) => Expected::Json(json.to_owned()),
            };
            Some((at, expected))
        });
        Some(Self { reply, expected: expected.collect(), labels })
    }

    #[inline]
    fn reply_in<'a>(&self, row: Row<'a>) -> Option<&'a str> {
        let fits = self.expected.iter().all(|(at, expected)| match expected {
            Expected::Text(text) => row.cell(*at) == Cell::Text(text),
            Expected::Json(json) => row.cell(*at) == Cell::Json(json),
            Expected::Label => is_label(row.cell(*at)),
        });
        fits.then(|| plain_text(row.cell(self.reply)))?
    }
}

#[inline]
fn plain_text(cell: Cell<'_>) -> Option<&str> {
    match cell {
        Cell::Text(text) if is_plain_text(text) => Some(text),
        _ => None,
    }
}

/// True for a number, or a string that is not empty.
#[inline]
fn is_label(cell: Cell) -> bool {
    match cell {
        Cell::Text(text) => !text.is_empty(),
        Cell::Json(json) => matches!(json.as_bytes(), [b'-' | b'0'..=b'9', ..] | [b'"', _, _, ..]),
    }
}

fn cause(flaw: Flaw, is_csv: bool) -> &'static str {
    match flaw {
        Flaw::TooLong => OVERSIZED,
        Flaw::NotUtf8 if is_csv => "not UTF-8; save the file as UTF-8",
        Flaw::NotUtf8 => "not UTF-8",
        Flaw::CellCount => "more or fewer cells than the header",
        Flaw::LacksClosingQuote => "a cell lacks its closing quote",
        Flaw::BackslashEscapes => {
            "a quote is escaped with a backslash; name that as the CSV escape"
        }
    }
}

type Indexed = Box<(Record, Index)>;

/// A row that is written as a record only if one of its fields is asked for.
struct Unwritten<'a> {
    columns: &'a [Column],
    row: Row<'a>,
    reply: usize,
    /// Without the reply, which is most of the row, and with it.
    records: [OnceCell<Option<Indexed>>; 2],
}

impl Fields for Unwritten<'_> {
    fn find(&self, pointer: &Pointer) -> Option<Node<'_>> {
        let needs_reply =
            pointer.steps().first().is_none_or(|step| *step == self.columns[self.reply].name);
        let indexed = self.records[usize::from(needs_reply)].get_or_init(|| {
            let (mut record, mut index) = (Record::default(), Index::default());
            record.write(self.columns, self.row, (!needs_reply).then_some((self.reply, "")));
            index.parse_python(&record.json).ok()?;
            Some(Box::new((record, index)))
        });
        let (record, index) = indexed.as_deref()?;
        pointer.find(index.root(&record.json))
    }
}
