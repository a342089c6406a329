//! Splits text into rows and cells, in bounded memory.

use std::io::{self, BufRead};
use std::ops::Range;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use memchr::memchr_iter;

/// Later cells run together, so that a line of delimiters takes no memory.
pub(super) const MAX_CELLS: usize = 1 << 15;

pub(super) struct Row<'a> {
    /// The unquoted cells, end to end.
    pub text: &'a [u8],
    pub ends: &'a [usize],
    /// Whether it was written with quote marks.
    pub is_quoted: bool,
    /// A row with a flaw has no cells.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flaw {
    TooLong,
    LacksClosingQuote,
}

impl Row<'_> {
    fn flawed(too_long: bool) -> Self {
        let flaw = if too_long { Flaw::TooLong } else { Flaw::LacksClosingQuote };
        Self { text: &[], ends: &[], is_quoted: false, flaw: Some(flaw) }
    }

    pub fn cell(&self, at: usize) -> Range<usize> {
        at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]
    }
}

/// The quote marks of one row, which the parser is too lenient to check.
#[derive(Default)]
struct Quotes {
    count: usize,
    /// Whether the latest byte is a quote that ends a quoted stretch.
    just_closed: bool,
    /// Whether a cell went on behind its closing quote. That quote then opened the next row's cell.
    ran_on: bool,
}

impl Quotes {
    fn follow(&mut self, raw: &[u8], delimiter: u8) {
        let runs_on = |next: &u8| ![b'"', b'\r', b'\n', delimiter].contains(next);
        self.ran_on |= self.just_closed && raw.first().is_some_and(runs_on);
        for at in memchr_iter(b'"', raw) {
            self.count += 1;
            self.ran_on |= self.count.is_multiple_of(2) && raw.get(at + 1).is_some_and(runs_on);
        }
        if let Some(&last) = raw.last() {
            self.just_closed = last == b'"' && self.count.is_multiple_of(2);
        }
    }

    fn is_one_lost(&self) -> bool {
        self.ran_on || !self.count.is_multiple_of(2)
    }
}

pub(super) struct Rows<R> {
    pub input: R,
    parser: Reader,
    delimiter: u8,
    text: Vec<u8>,
    ends: Vec<usize>,
    max_row_bytes: usize,
    ended: bool,
}

impl<R: BufRead> Rows<R> {
    pub fn new(input: R, delimiter: u8, max_row_bytes: usize) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).build();
        let (text, ends) = (vec![0; 4096], vec![0; MAX_CELLS + 1024]);
        Self { input, parser, delimiter, text, ends, max_row_bytes, ended: false }
    }

    pub fn next(&mut self) -> io::Result<Option<Row<'_>>> {
        let (mut len, mut cells, mut row_bytes) = (0, 0, 0usize);
        let mut quotes = Quotes::default();
        loop {
            if self.ended {
                return Ok((row_bytes > 0).then(|| Row::flawed(row_bytes > self.max_row_bytes)));
            }
            let input = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                input => input?,
            };
            // The parser would close an open quote at the end. A line break ends only a whole row.
            let at_end = input.is_empty();
            let input = if at_end { b"\n" } else { input };
            let (result, read, written, ended_cells) =
                self.parser.read_record(input, &mut self.text[len..], &mut self.ends[cells..]);
            let mut raw = &input[..read];
            while let (0, [b'\r' | b'\n', rest @ ..]) = (row_bytes, raw) {
                raw = rest;
            }
            row_bytes = row_bytes.saturating_add(raw.len());
            quotes.follow(raw, self.delimiter);
            len += written;
            cells += ended_cells;
            if at_end {
                self.ended = read > 0;
            } else {
                self.input.consume(read);
            }
            // The line break does not count.
            let too_long = row_bytes.saturating_sub(1) > self.max_row_bytes;
            match result {
                ReadRecordResult::Record => {
                    let (text, ends) = (&self.text[..len], &self.ends[..cells]);
                    // A cell without its closing quote has swallowed the start of another row.
                    let merged =
                        quotes.is_one_lost() && (text.contains(&b'\n') || text.contains(&b'\r'));
                    let row = Row { text, ends, is_quoted: quotes.count > 0, flaw: None };
                    return Ok(Some(if too_long || merged { Row::flawed(too_long) } else { row }));
                }
                ReadRecordResult::OutputFull if too_long => len = 0,
                ReadRecordResult::OutputFull => {
                    self.text.resize((len * 2).min(self.max_row_bytes.saturating_add(2)), 0);
                }
                ReadRecordResult::OutputEndsFull => cells = MAX_CELLS,
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
            }
        }
    }
}
