//! Rows as CSV, in which no cell is a formula to a spreadsheet.

use std::io::{self, Write};

use crate::write::columns::{Cell, Columns};

/// The signs that start a formula, and the wide forms that East Asian spreadsheets take for them.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

const IN_MEMORY: &str = "rows of one length can be written to memory";

/// Some rows that are not yet written out.
#[derive(Default)]
pub(crate) struct CsvRows(Option<csv::Writer<Vec<u8>>>);

impl CsvRows {
    pub fn header(columns: &Columns, delimiter: u8) -> Self {
        let mut rows = Self::default();
        rows.push(columns.header().map(|(name, _)| Some(Cell::Text(name.into()))), delimiter);
        rows
    }

    pub fn push<'a>(&mut self, row: impl Iterator<Item = Option<Cell<'a>>>, delimiter: u8) {
        let writer = self.0.get_or_insert_with(|| {
            csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new())
        });
        for cell in row {
            let written = match cell {
                None => writer.write_field(""),
                Some(Cell::Integer(number)) => {
                    writer.write_field(itoa::Buffer::new().format(number))
                }
                Some(Cell::Boolean(flag)) => {
                    writer.write_field(if flag { "true" } else { "false" })
                }
                Some(Cell::Text(text)) if is_formula(&text) => {
                    writer.write_field(format!("'{text}"))
                }
                Some(Cell::Text(text)) => writer.write_field(&*text),
            };
            written.expect(IN_MEMORY);
        }
        writer.write_record(None::<&[u8]>).expect(IN_MEMORY);
    }

    /// Writes the rows, and is then empty.
    pub fn drain_into(&mut self, out: &mut impl Write) -> io::Result<()> {
        let Some(writer) = self.0.take() else { return Ok(()) };
        out.write_all(&writer.into_inner().expect(IN_MEMORY))
    }
}

fn is_formula(text: &str) -> bool {
    let is_number = |digits: &str| {
        digits.starts_with(|first: char| first.is_ascii_digit() || first == '.')
            && digits.parse::<f64>().is_ok()
    };
    // Spreadsheets may drop blanks and control characters before they look.
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
    start.starts_with(FORMULA_SIGNS) && !start.strip_prefix('-').is_some_and(is_number)
}
