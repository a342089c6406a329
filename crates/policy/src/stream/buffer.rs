//! Collects chunks of bytes as text.

use crate::verdict::reason::Reason;

#[derive(Default)]
pub(super) struct Buffer {
    pub text: String,
    /// The start of a character whose rest has not come yet.
    partial: Vec<u8>,
    /// Set for good once the bytes are too many or not UTF-8, with the offset.
    pub fault: Option<(Reason, usize)>,
    pub is_closed: bool,
}

impl Buffer {
    pub fn clear(&mut self) {
        self.text.clear();
        self.partial.clear();
        (self.fault, self.is_closed) = (None, false);
    }

    #[inline]
    pub fn push(&mut self, chunk: &[u8], limit: usize) {
        if self.fault.is_some() || self.text.len() + self.partial.len() + chunk.len() > limit {
            self.fault.get_or_insert((Reason::TooLarge, limit));
        } else if self.is_closed {
            // The text has been judged as complete, so what was decided cannot stand.
            self.fault = Some((Reason::Malformed, self.text.len()));
        } else if self.partial.is_empty()
            && let Ok(text) = str::from_utf8(chunk)
        {
            self.text.push_str(text);
        } else {
            self.push_split(chunk);
        }
    }

    fn push_split(&mut self, chunk: &[u8]) {
        self.partial.extend_from_slice(chunk);
        let whole = self.partial.utf8_chunks().next().map_or("", |first| first.valid());
        self.text.push_str(whole);
        self.partial.drain(..whole.len());
        if str::from_utf8(&self.partial).is_err_and(|error| error.error_len().is_some()) {
            self.fault = Some((Reason::Malformed, self.text.len()));
        }
    }

    /// Ends the text, and returns its fault.
    pub fn close(&mut self) -> Option<(Reason, usize)> {
        self.is_closed = true;
        self.fault.or((!self.partial.is_empty()).then_some((Reason::Truncated, self.text.len())))
    }
}
