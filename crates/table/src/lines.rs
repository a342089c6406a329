//! Turns a writer of rows into a reader of bytes.

use std::io::{self, Read};

/// Stands for a row that cannot be trusted.
pub(crate) const BAD_ROW: &str = "!\n";

/// The line that stands for a row of CSV over the limit.
pub const OVERSIZED_ROW: &str = "!!";

const CHUNK_BYTES: usize = 64 << 10;

/// Reads what `write_row` appends, until that returns `false` or fails.
pub(crate) struct Lines<F> {
    write_row: F,
    chunk: String,
    at: usize,
    /// Whether more rows may follow. An error waits here until the rows before it are read.
    more: io::Result<bool>,
}

impl<F: FnMut(&mut String) -> io::Result<bool>> Lines<F> {
    pub(crate) fn new(write_row: F) -> Self {
        Self { write_row, chunk: String::new(), at: 0, more: Ok(true) }
    }

    fn refill(&mut self) {
        self.chunk.clear();
        self.at = 0;
        while self.chunk.len() < CHUNK_BYTES && matches!(self.more, Ok(true)) {
            let whole_rows = self.chunk.len();
            self.more = (self.write_row)(&mut self.chunk);
            if self.more.is_err() {
                self.chunk.truncate(whole_rows);
            }
        }
    }
}

impl<F: FnMut(&mut String) -> io::Result<bool>> Read for Lines<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.at == self.chunk.len() {
            self.refill();
        }
        if let (Err(error), "") = (&mut self.more, self.chunk.as_str()) {
            // A copy stays, so that a later read cannot pass for a clean end.
            let copy = io::Error::new(error.kind(), error.to_string());
            return Err(std::mem::replace(error, copy));
        }
        let count = (&self.chunk.as_bytes()[self.at..]).read(buffer)?;
        self.at += count;
        Ok(count)
    }
}
