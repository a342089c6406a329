//! CSV and its relatives with other delimiters.

mod header;
mod rows;

use std::collections::HashSet;
use std::io::{self, BufReader, Cursor, Read};

use jsift_tree::{quote, write_string};

use self::rows::{Flaw, Row, Rows};
use crate::Columns;
use crate::lines::{BAD_ROW, Lines, OVERSIZED_ROW};

/// How far into the text the header may end.
const SAMPLE_BYTES: usize = 256 << 10;

/// Reads UTF-8 CSV as JSON Lines. Every named column is written, as a string.
///
/// The delimiter is a comma, semicolon, tab or bar: the one that Excel's `sep=` line names, or
/// else the one that makes a header with a reply column. Titles above the header and empty rows
/// are skipped. A row becomes `!` if it is not UTF-8, has more or fewer cells than the header
/// (apart from trailing empty ones) or lacks a closing quote, and `!!` if it is longer than
/// `max_row_bytes`.
///
/// # Errors
///
/// If reading fails, no header has a reply column, or two columns have the same reply name.
pub fn csv<R: Read + Send + 'static>(
    mut text: R,
    columns: &Columns,
    max_row_bytes: usize,
) -> io::Result<impl Read + Send + 'static + use<R>> {
    let mut sample = Vec::new();
    text.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
    let header = header::find(&sample, sample.len() == SAMPLE_BYTES, columns)?;
    let layout = Layout::new(&header.names, columns)?;

    let mut sample = Cursor::new(sample);
    sample.set_position(header.end as u64);
    let text = BufReader::with_capacity(64 << 10, sample.chain(text));
    let mut rows = Rows::new(text, header.delimiter, max_row_bytes);
    Ok(Lines::new(move |out: &mut String| {
        let Some(row) = rows.next()? else { return Ok(false) };
        let start = out.len();
        if row.flaw == Some(Flaw::TooLong) {
            out.extend([OVERSIZED_ROW, "\n"]);
        } else if layout.write(&row, out).is_none() {
            out.truncate(start);
            out.push_str(BAD_ROW);
        }
        Ok(true)
    }))
}

struct Layout {
    /// The index of each column to write, and the JSON that goes before its value.
    members: Vec<(usize, String)>,
    /// The header's cells, without and with its trailing empty ones.
    min_cells: usize,
    max_cells: usize,
}

impl Layout {
    fn new(names: &[String], columns: &Columns) -> io::Result<Self> {
        let min_cells = header::width(names);
        let mut members = Vec::new();
        let mut seen = HashSet::new();
        for (at, spelled) in columns.spell(&names[..min_cells])?.into_iter().enumerate() {
            let name = spelled.unwrap_or(&names[at]);
            // pandas leaves its index unnamed.
            if (spelled.is_some() || !name.trim().is_empty()) && seen.insert(name) {
                let lead = if members.is_empty() { '{' } else { ',' };
                members.push((at, format!("{lead}{}:", quote(name))));
            }
        }
        Ok(Self { members, min_cells, max_cells: names.len() })
    }

    /// Returns `None`, perhaps after writing a part, if the row cannot be trusted.
    fn write(&self, row: &Row, out: &mut String) -> Option<()> {
        if row.flaw.is_some() {
            return None;
        }
        // In a single column, `""` is how an empty reply is told from an empty line.
        if row.text.trim_ascii().is_empty() && !(row.is_quoted && self.min_cells == 1) {
            return Some(());
        }
        let surplus = row.ends.get(self.max_cells - 1).map_or(&[][..], |&end| &row.text[end..]);
        if row.ends.len() < self.min_cells || !surplus.trim_ascii().is_empty() {
            return None;
        }
        let text = simdutf8::basic::from_utf8(row.text).ok()?;
        for (at, key) in &self.members {
            out.push_str(key);
            write_string(text.get(row.cell(*at))?, out);
        }
        out.push_str("}\n");
        Some(())
    }
}
