//! CSV and its relatives with other delimiters.
//!
//! Regular rows are found and unquoted with vectors. Any other row goes to the general reader,
//! which alone decides what such a row means.

mod cutter;
mod general;
mod header;
mod layout;
mod piece;

use std::io::{Cursor, Read};

use jsift_lexer::Vectors;

pub(crate) use self::cutter::Cutter;
use self::general::Reader;
use self::layout::Layout;
pub(crate) use self::piece::Piece;
use crate::columns::Columns;
use crate::error::Error;
use crate::row::Flaw;

/// How far into the text the header may end.
const SAMPLE_BYTES: usize = 256 << 10;

/// How to read CSV.
#[derive(Debug, Clone, Copy)]
pub struct CsvOptions {
    /// The byte that escapes a quote inside quotes. A doubled quote is always read.
    pub escape: Option<u8>,
    /// The longest row, in bytes.
    pub max_row_bytes: usize,
    /// The instructions for regular rows; with none, the general reader reads all. The rows are
    /// the same either way.
    pub vectors: Option<Vectors>,
}

impl Default for CsvOptions {
    fn default() -> Self {
        Self { escape: None, max_row_bytes: usize::MAX, vectors: Some(Vectors::best()) }
    }
}

/// Reads up to the first row. Returns the names of the columns too.
pub(crate) fn open(
    mut text: Box<dyn Read + Send>,
    columns: &Columns,
    options: CsvOptions,
) -> Result<(Cutter, Vec<String>), Error> {
    let mut sample = Vec::new();
    text.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
    let escape = options.escape.filter(|&escape| escape != b'"');
    let header = header::find(&sample, sample.len() == SAMPLE_BYTES, escape, columns)?;
    let (layout, names) = Layout::new(&header, columns, options.max_row_bytes, options.vectors)?;
    let (head, rows) = sample.split_at(header.end);
    let line = 1 + layout.count_lines(head);
    refuse_backslash_escapes(rows, &layout, line)?;

    let mut sample = Cursor::new(sample);
    sample.set_position(header.end as u64);
    Ok((Cutter::new(Box::new(sample.chain(text)), layout, line), names))
}

/// Read without its escape, Spark's CSV falls apart into rows that may look sound. The first row
/// with a quote in a cell shows how the file was written.
fn refuse_backslash_escapes(mut rows: &[u8], layout: &Layout, mut line: u64) -> Result<(), Error> {
    let mut reader = Reader::new(layout.dialect, layout.line_break, usize::MAX);
    while let Some(row) = reader.next(&mut rows, &mut line)? {
        if row.flaw == Some(Flaw::BackslashEscapes) {
            return Err(Error::BackslashEscapes { line: row.lines[0] });
        }
        if row.text.contains(&b'"') {
            break;
        }
    }
    Ok(())
}
