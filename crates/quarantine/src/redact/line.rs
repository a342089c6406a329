//! Where a line ends, in text that may lie in a JSON string, or in a string in a string.
//!
//! Each encoding as a JSON string adds a level. It turns the n backslashes before a quote into
//! 2n + 1, and those before the `n` of a line break into 2n. Any more are escaped backslashes.

/// Reads a text from left to right, and knows which strings are open.
pub(super) struct Lines<'a> {
    text: &'a [u8],
    read: usize,
    /// A bit for each level whose string is open. No string spans a line of its own level.
    open: u64,
}

/// A quote or a line break.
struct Mark {
    /// Where its own backslashes start.
    start: usize,
    level: u32,
    is_quote: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, read: 0, open: 0 }
    }

    /// The end of the line that `from` is on, or of the string around it. `from` never goes back.
    pub fn end(&mut self, from: usize) -> usize {
        for mark in marks(self.text, self.read..from) {
            let bit = 1 << mark.level;
            self.open = self.open & (bit - 1) | if mark.is_quote { !self.open & bit } else { 0 };
        }
        self.read = from;
        let depth = u64::BITS - self.open.leading_zeros();
        marks(self.text, from..self.text.len())
            .find(|mark| mark.level + u32::from(mark.is_quote) <= depth)
            .map_or(self.text.len(), |mark| mark.start)
    }
}

/// How many of the `backslashes` before a quote escape the quote itself.
pub(super) fn own_backslashes(backslashes: usize) -> usize {
    (1 << backslashes.trailing_ones()) - 1
}

fn marks(text: &[u8], range: std::ops::Range<usize>) -> impl Iterator<Item = Mark> {
    let mut run = 0_usize;
    range.filter_map(move |at| {
        let backslashes = run;
        run = if text[at] == b'\\' { run + 1 } else { 0 };
        let (own, level) = match text[at] {
            b'"' => (own_backslashes(backslashes), backslashes.trailing_ones()),
            b'\n' | b'\r' => (0, 0),
            b'n' | b'r' if backslashes > 0 => {
                (1 << backslashes.trailing_zeros(), backslashes.trailing_zeros() + 1)
            }
            _ => return None,
        };
        Some(Mark { start: at - own, level, is_quote: text[at] == b'"' })
    })
}
