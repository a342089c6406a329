//! Cuts CSV into pieces of whole rows.

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use super::general::Reader;
use super::layout::Layout;
use super::piece::{Found, Piece};

/// A piece, and the output made from it, stay in a core's own cache.
const PIECE_BYTES: usize = 256 << 10;
/// What is made of a row can be much larger than the row, so tiny ones are counted too.
const PIECE_ROWS: usize = 8192;

pub(crate) struct Cutter {
    text: BufReader<Box<dyn Read + Send>>,
    layout: Arc<Layout>,
    general: Reader,
    /// What was read past the previous piece's last row, and the line on which it starts.
    rest: Vec<u8>,
    line: u64,
}

impl Cutter {
    pub(super) fn new(text: Box<dyn Read + Send>, layout: Layout, line: u64) -> Self {
        let general = Reader::new(layout.dialect, layout.line_break, layout.max_row_bytes);
        Self {
            text: BufReader::new(text),
            layout: Arc::new(layout),
            general,
            rest: Vec::new(),
            line,
        }
    }

    pub fn piece(&self) -> Piece {
        Piece::new(Arc::clone(&self.layout))
    }

    pub fn owns(&self, piece: &Piece) -> bool {
        Arc::ptr_eq(&self.layout, &piece.layout)
    }

    /// Returns the number of rows, which is 0 only at the end.
    pub fn cut(&mut self, piece: &mut Piece) -> io::Result<usize> {
        loop {
            piece.clear(self.line);
            let filled = self.fill(&mut piece.bytes)?;
            if filled == 0 {
                return Ok(0);
            }
            let bytes = std::mem::take(&mut piece.bytes);
            let rest = self.find_rows(&bytes[..filled], piece)?;
            self.rest.clear();
            self.rest.extend_from_slice(rest);
            piece.bytes = bytes;
            if !piece.rows.is_empty() {
                return Ok(piece.rows.len());
            }
        }
    }

    /// Reads only once, so that rows from a slow pipe are not held back.
    fn fill(&mut self, bytes: &mut Vec<u8>) -> io::Result<usize> {
        bytes.resize(PIECE_BYTES, 0);
        let (kept, room) = bytes.split_at_mut(self.rest.len());
        kept.copy_from_slice(&self.rest);
        loop {
            match self.text.read(room) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => return Ok(kept.len() + read?),
            }
        }
    }

    /// Returns the bytes that are left for the next piece.
    fn find_rows<'a>(&mut self, bytes: &'a [u8], piece: &mut Piece) -> io::Result<&'a [u8]> {
        let mut at = 0;
        while at < bytes.len() {
            let (end, is_regular) = self.find_regular_rows(bytes, at, &mut piece.rows);
            self.line += self.layout.count_lines(&bytes[at..end]);
            // A row that is only unfinished waits for the next piece, unless it is the first.
            if (is_regular && end > 0) || piece.rows.len() >= PIECE_ROWS {
                return Ok(&bytes[end..]);
            }
            // Only the general reader can tell where an odd row ends, so its cells are kept.
            let mut input = bytes[end..].chain(&mut self.text);
            let row = self.general.next(&mut input, &mut self.line)?;
            if let Some(row) = row.filter(|row| !self.layout.is_empty(row)) {
                piece.keep(&row);
            }
            at = bytes.len() - input.into_inner().0.len();
        }
        Ok(&[])
    }

    /// Returns where the rows end, and whether what follows is regular as far as it goes.
    fn find_regular_rows(&self, bytes: &[u8], from: usize, rows: &mut Vec<Found>) -> (usize, bool) {
        let layout = &*self.layout;
        let Some(vectors) = layout.vectors else { return (from, false) };
        let mut start = from;
        let is_regular = layout.dialect.row_ends(&bytes[from..], vectors, |end| {
            let raw = &bytes[start..from + end];
            if !raw.is_empty() {
                if raw.len() > layout.max_row_bytes
                    || layout.may_be_empty(raw)
                    || rows.len() >= PIECE_ROWS
                {
                    return false;
                }
                rows.push(Found::Regular(start..from + end));
            }
            start = from + end + 1;
            true
        });
        (start, is_regular)
    }
}
