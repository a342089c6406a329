//! Keeps time linear where something is read again from its start each time that it may have ended.

/// That may cost so many times the reply's length in all, and this many bytes.
const REREADINGS: usize = 16;
const FREE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Rereading {
    bytes: usize,
}

impl Rereading {
    pub fn add(&mut self, bytes: usize) {
        self.bytes += bytes;
    }

    /// True if `text` must grow before it is read again.
    pub fn is_used_up(&self, text: &[u8]) -> bool {
        self.bytes > REREADINGS * text.len() + FREE_BYTES
    }
}
