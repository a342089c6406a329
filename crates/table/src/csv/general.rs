//! The general reader: splits any text into rows and cells, in bounded memory.

use std::io::{self, BufRead};
use std::ops::Range;

use csv_core::{ReadRecordResult, ReaderBuilder};
use jsift_lexer::csv::Dialect;
use memchr::memchr_iter;

use crate::row::Flaw;

/// Later cells run together, so that a line of delimiters takes no memory.
pub(super) const MAX_CELLS: usize = 1 << 15;

pub(super) struct RawRow<'a> {
    /// The unquoted cells, end to end.
    pub text: &'a [u8],
    pub ends: &'a [usize],
    /// Whether it was written with quote marks.
    pub is_quoted: bool,
    /// A row with a flaw has no cells.
    pub flaw: Option<Flaw>,
    /// The first and the last.
    pub lines: [u64; 2],
}

impl RawRow<'_> {
    fn flawed(flaw: Flaw, lines: [u64; 2]) -> Self {
        Self { text: &[], ends: &[], is_quoted: false, flaw: Some(flaw), lines }
    }
}

pub(super) fn cell(ends: &[usize], at: usize) -> Range<usize> {
    at.checked_sub(1).map_or(0, |before| ends[before])..ends[at]
}

/// The quote marks of one row, which the parser is too lenient to check.
#[derive(Default)]
struct Quotes {
    state: State,
    previous: u8,
    /// Those that are not escaped.
    count: usize,
    /// Whether a cell went on behind its closing quote. That quote then opened the next row's cell.
    ran_on: bool,
    /// Whether the first such quote came after a backslash.
    ran_on_after_backslash: bool,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    CellStart,
    Bare,
    Quoted,
    Escaped,
    Closed {
        after_backslash: bool,
    },
}

impl Quotes {
    fn follow(&mut self, raw: &[u8], dialect: Dialect) {
        for &byte in raw {
            self.count += usize::from(byte == b'"' && !matches!(self.state, State::Escaped));
            self.state = match (self.state, byte) {
                (State::Quoted, b'"') => State::Closed { after_backslash: self.previous == b'\\' },
                (State::Quoted, _) if Some(byte) == dialect.escape => State::Escaped,
                (State::Quoted | State::Escaped, _)
                | (State::CellStart | State::Closed { .. }, b'"') => State::Quoted,
                _ if [b'\r', b'\n', dialect.delimiter].contains(&byte) => State::CellStart,
                (State::Closed { after_backslash }, _) => {
                    self.ran_on_after_backslash |=
                        after_backslash && !self.ran_on && dialect.escape.is_none();
                    self.ran_on = true;
                    State::Bare
                }
                (State::CellStart | State::Bare, _) => State::Bare,
            };
            self.previous = byte;
        }
    }

    fn is_one_lost(&self) -> bool {
        self.ran_on || !self.count.is_multiple_of(2)
    }
}

pub(super) struct Reader {
    parser: csv_core::Reader,
    dialect: Dialect,
    line_break: u8,
    text: Vec<u8>,
    ends: Vec<usize>,
    max_row_bytes: usize,
    has_ended: bool,
}

impl Reader {
    pub fn new(dialect: Dialect, line_break: u8, max_row_bytes: usize) -> Self {
        let mut parser =
            ReaderBuilder::new().delimiter(dialect.delimiter).escape(dialect.escape).build();
        let (mut text, mut ends) = (vec![0; 4096], vec![0; MAX_CELLS + 1024]);
        // The parser would drop a byte-order mark from the first row that it happens to be given.
        parser.read_record(b"\n", &mut text, &mut ends);
        Self { parser, dialect, line_break, text, ends, max_row_bytes, has_ended: false }
    }

    /// Takes one row from `input`, which is at the start of one, and moves `line` past it.
    pub fn next(
        &mut self,
        input: &mut impl BufRead,
        line: &mut u64,
    ) -> io::Result<Option<RawRow<'_>>> {
        let (mut len, mut cells, mut row_bytes) = (0, 0, 0usize);
        let (mut quotes, mut lines) = (Quotes::default(), [*line; 2]);
        while !self.has_ended {
            let bytes = match input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                bytes => bytes?,
            };
            // The parser would close an open quote at the end. A line break ends only a whole row.
            let at_end = bytes.is_empty();
            let bytes = if at_end { b"\n" } else { bytes };
            let (result, read, written, ended_cells) =
                self.parser.read_record(bytes, &mut self.text[len..], &mut self.ends[cells..]);
            let mut raw = &bytes[..read];
            while let (0, [first @ (b'\r' | b'\n'), rest @ ..]) = (row_bytes, raw) {
                *line += u64::from(*first == self.line_break);
                (raw, lines) = (rest, [*line; 2]);
            }
            row_bytes = row_bytes.saturating_add(raw.len());
            quotes.follow(raw, self.dialect);
            len += written;
            cells += ended_cells;
            if at_end {
                self.has_ended = read > 0;
            } else {
                if let Some(&last) = raw.last() {
                    *line += memchr_iter(self.line_break, raw).count() as u64;
                    lines[1] = *line - u64::from(last == self.line_break);
                }
                input.consume(read);
            }
            // The line break does not count.
            let too_long = row_bytes.saturating_sub(1) > self.max_row_bytes;
            match result {
                ReadRecordResult::Record => {
                    let (text, ends) = (&self.text[..len], &self.ends[..cells]);
                    // A cell without its closing quote has swallowed the start of another row.
                    let merged =
                        quotes.is_one_lost() && (text.contains(&b'\n') || text.contains(&b'\r'));
                    return Ok(Some(if too_long || merged || quotes.ran_on_after_backslash {
                        RawRow::flawed(flaw(too_long, &quotes), lines)
                    } else {
                        RawRow { text, ends, is_quoted: quotes.count > 0, flaw: None, lines }
                    }));
                }
                ReadRecordResult::OutputFull if too_long => len = 0,
                ReadRecordResult::OutputFull => {
                    self.text.resize((len * 2).min(self.max_row_bytes.saturating_add(2)), 0);
                }
                ReadRecordResult::OutputEndsFull => cells = MAX_CELLS,
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
            }
        }
        let flaw = flaw(row_bytes > self.max_row_bytes, &quotes);
        Ok((row_bytes > 0).then(|| RawRow::flawed(flaw, lines)))
    }
}

fn flaw(too_long: bool, quotes: &Quotes) -> Flaw {
    match (too_long, quotes.ran_on_after_backslash) {
        (true, _) => Flaw::TooLong,
        (false, true) => Flaw::BackslashEscapes,
        (false, false) => Flaw::LacksClosingQuote,
    }
}
