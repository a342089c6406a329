//! A row's cells, or why it has none.

/// One value of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cell<'a> {
    /// Any cell of CSV, or a string of Parquet.
    Text(&'a str),
    /// Any other value of Parquet, as JSON.
    Json(&'a str),
}

/// A cell for each of its table's names.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) text: &'a str,
    pub(crate) spans: &'a [Span],
}

/// Where a cell is in its row's text.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
    pub is_json: bool,
}

impl<'a> Row<'a> {
    /// The cell under the table's name with this index.
    ///
    /// # Panics
    /// If the table has no such name.
    #[inline]
    pub fn cell(self, column: usize) -> Cell<'a> {
        let Span { start, end, is_json } = self.spans[column];
        let text = &self.text[start..end];
        if is_json { Cell::Json(text) } else { Cell::Text(text) }
    }

    /// Every cell, in the order of the table's names.
    pub fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        (0..self.spans.len()).map(move |column| self.cell(column))
    }

    /// The bytes in all its cells.
    pub fn size(self) -> usize {
        self.text.len()
    }
}

/// A row that cannot be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BadRow {
    /// What is wrong with it.
    pub flaw: Flaw,
    /// In CSV, its first and last line in the file. They start at 1.
    pub lines: Option<[u64; 2]>,
}

/// What is wrong with a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// It is longer than the limit.
    TooLong,
    /// It has text that is not UTF-8.
    NotUtf8,
    /// It has more or fewer cells than the header, apart from trailing empty ones.
    CellCount,
    /// A cell lacks its closing quote, and may have swallowed other rows.
    LacksClosingQuote,
    /// It has `\"` for a quote, and no escape was given.
    BackslashEscapes,
}

pub(crate) type RowResult<'a> = Result<Row<'a>, BadRow>;
