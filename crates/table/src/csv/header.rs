//! Finds the delimiter and the header, by reading the first rows with each delimiter in turn.

use std::cmp::Reverse;
use std::io;

use jsift_lexer::csv::Dialect;

use super::general::{MAX_CELLS, Reader, cell};
use crate::columns::Columns;
use crate::error::Error;

const DELIMITERS: &[u8] = b",;\t|";
const SAMPLE_ROWS: usize = 50;

/// A row that may be the header.
#[derive(Clone)]
pub(super) struct Header {
    pub dialect: Dialect,
    /// A line feed, unless the row ends with a lone carriage return.
    pub line_break: u8,
    pub names: Vec<String>,
    /// The offset of the first byte after the row.
    pub end: usize,
}

/// `cut` says that the text goes on after `sample`.
pub(super) fn find(
    sample: &[u8],
    cut: bool,
    escape: Option<u8>,
    columns: &Columns,
) -> Result<Header, Error> {
    let (delimiters, start) = match sample {
        [_, _, _, b'=', b'"' | b'\r' | b'\n', ..]
        | [b'"', _, _, _, b'=', b'"' | b'\r' | b'\n', ..] => (DELIMITERS, 0),
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', _, b'\r' | b'\n', ..] => (&sample[4..5], 5),
        [b'"', b's', b'e', b'p', b'=', _, b'"', b'\r' | b'\n', ..] => (&sample[5..6], 7),
        _ => (DELIMITERS, 0),
    };
    let is_blank =
        |byte: &u8| byte.is_ascii_whitespace() || *byte == b'"' || delimiters.contains(byte);
    // A file with no text in any cell is read as a header with no rows below it.
    if !cut && sample[start..].iter().all(is_blank) {
        let dialect = Dialect { delimiter: delimiters[0], escape };
        let names = Vec::from_iter(columns.reply.first().cloned());
        return Ok(Header { dialect, line_break: b'\n', names, end: sample.len() });
    }
    let readings =
        delimiters.iter().map(|&delimiter| read(sample, start, cut, Dialect { delimiter, escape }));
    let readings = readings.collect::<io::Result<Vec<_>>>()?;
    // The first row that heads several columns, whatever their names.
    let table = readings
        .iter()
        .filter_map(|rows| tails(rows).find(|rows| heads_table(rows)))
        .min_by_key(|rows| (rows[0].end, Reverse(width(&rows[0].names))));

    let with_reply = readings.iter().filter_map(|rows| {
        let (_, rows) = tails(rows).enumerate().find(|&(at, tail)| {
            let row = &tail[0];
            row.names.iter().any(|name| columns.is_reply(name))
                && has_no_json(row)
                && (at == 0 || !is_cell_of_data(row, &rows[..at], table))
                && !is_title(tail, table, columns)
        })?;
        Some(rows)
    });
    let best = with_reply
        .min_by_key(|rows| (rows[0].end, Reverse(width(&rows[0].names)), Reverse(fitting(rows))));
    match best {
        Some([row, ..]) if row.names.len() < MAX_CELLS => Ok(row.clone()),
        Some(_) => Err(Error::TooManyColumns(MAX_CELLS)),
        None => {
            let row = table.unwrap_or(&readings[0]).first().filter(|row| may_be_shown(row));
            Err(columns.no_reply(row.map_or(&[], |row| &row.names[..width(&row.names)])))
        }
    }
}

/// The number of cells without the trailing empty ones.
pub(super) fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
}

/// The first rows that are not empty.
fn read(sample: &[u8], start: usize, cut: bool, dialect: Dialect) -> io::Result<Vec<Header>> {
    let (mut reader, mut rest) = (Reader::new(dialect, b'\n', sample.len()), &sample[start..]);
    let mut found = Vec::new();
    while found.len() < SAMPLE_ROWS
        && let Some(row) = reader.next(&mut rest, &mut 1)?
    {
        let cells =
            (0..row.ends.len()).map(|at| String::from_utf8_lossy(&row.text[cell(row.ends, at)]));
        let names: Vec<_> = cells.map(String::from).collect();
        if width(&names) > 0 && !(cut && rest.is_empty()) {
            let end = sample.len() - rest.len();
            let is_lone_return = sample[end - 1] == b'\r' && !rest.starts_with(b"\n");
            let line_break = if is_lone_return { b'\r' } else { b'\n' };
            found.push(Header { dialect, line_break, names, end });
        }
    }
    Ok(found)
}

/// Each row, with the rows below it.
fn tails(rows: &[Header]) -> impl Iterator<Item = &[Header]> {
    (0..rows.len()).map(|at| &rows[at..])
}

/// How many rows have as many cells as the first, which counts too.
fn fitting(rows: &[Header]) -> usize {
    let (min, max) = (width(&rows[0].names), rows[0].names.len());
    rows.iter().filter(|row| row.names.len() >= min && width(&row.names) <= max).count()
}

/// Whether the first row has several cells, and most rows below it have as many.
fn heads_table(rows: &[Header]) -> bool {
    width(&rows[0].names) > 1 && fitting(rows) * 2 > rows.len()
}

/// Whether a reply name in `row`, such as "text", is only a value under some other header.
fn is_cell_of_data(row: &Header, above: &[Header], table: Option<&[Header]>) -> bool {
    let cells = width(&row.names);
    let is_rival = |other: &Header| width(&other.names) >= cells.max(2) && has_only_names(other);
    // Prose with a comma can head a table by chance; it needs rows below to count.
    let in_table = matches!(table, Some([first, _, ..]) if first.end < row.end && is_rival(first));
    let under_rival = if cells > 1 { above.iter().any(is_rival) } else { in_table };
    under_rival || !above.iter().all(has_no_json)
}

/// Whether a lone reply name, such as "Output", is only the title of the table right below it.
fn is_title(rows: &[Header], table: Option<&[Header]>, columns: &Columns) -> bool {
    let ([row, next, ..], Some(table @ [first, ..])) = (rows, table) else { return false };
    width(&row.names) == 1
        && first.end == next.end
        && has_only_names(first)
        && (first.names.iter().any(|name| columns.is_reply(name))
            || (table.len() > 2 && fitting(table) == table.len()))
}

/// Whether an error may list the row's cells. A phrase may be a reply.
fn may_be_shown(row: &Header) -> bool {
    has_only_names(row) && row.names.iter().all(|cell| cell.split_whitespace().count() <= 2)
}

fn has_no_json(row: &Header) -> bool {
    let is_json = |cell: &String| {
        cell.split('{').skip(1).any(|inside| inside.trim_start().starts_with('"'))
            || matches!(cell.as_bytes(), [b'[', b'0'..=b'9' | b'"', .., b']'])
    };
    !row.names.iter().any(is_json)
}

/// Whether no cell looks like a number, JSON or a sentence.
fn has_only_names(row: &Header) -> bool {
    row.names.iter().map(|cell| cell.trim()).all(|cell| {
        !cell.starts_with(|first: char| first.is_ascii_digit() || "-[".contains(first))
            && !cell.ends_with(['.', '!'])
            && !cell.contains(['{', '}', '"', '`', '@', '\n'])
            && cell.split_whitespace().count() <= 5
    })
}
