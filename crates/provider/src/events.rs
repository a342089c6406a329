//! Splits server-sent events.

use std::mem::{replace, take};

use memchr::memchr2;

/// Takes the bytes of server-sent events, split anywhere, and gives the data of each.
#[derive(Default)]
pub struct Events {
    line: Vec<u8>,
    data: Vec<u8>,
    is_data_given: bool,
    is_after_return: bool,
    is_past_first_line: bool,
    has_error: bool,
}

impl Events {
    /// Consumes `bytes` up to the end of the next event that is not blank, and gives its data.
    pub fn next(&mut self, bytes: &mut &[u8]) -> Option<&[u8]> {
        self.forget_given();
        while let Some(end) = memchr2(b'\n', b'\r', bytes) {
            let (piece, ending) = (&bytes[..end], bytes[end]);
            *bytes = &bytes[end + 1..];
            if replace(&mut self.is_after_return, ending == b'\r') && end == 0 && ending == b'\n' {
                continue;
            }
            self.line.extend_from_slice(piece);
            if !self.line.is_empty() {
                self.end_line();
            } else if self.data.trim_ascii().is_empty() {
                self.data.clear();
            } else {
                return self.give();
            }
        }
        self.is_after_return &= bytes.is_empty();
        self.line.extend_from_slice(take(bytes));
        None
    }

    /// The data of a last event that lacks its blank line.
    pub fn rest(&mut self) -> Option<&[u8]> {
        self.forget_given();
        self.end_line();
        self.give()
    }

    /// True if an error came in one of the ways that servers use beside `data`.
    pub fn has_error(&self) -> bool {
        self.has_error
    }

    pub(crate) fn clear(&mut self) {
        self.line.clear();
        self.data.clear();
        *self = Self { line: take(&mut self.line), data: take(&mut self.data), ..Self::default() };
    }

    fn end_line(&mut self) {
        let mut line = &self.line[..];
        if !replace(&mut self.is_past_first_line, true) {
            line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        }
        if let Some(value) = line.strip_prefix(b"data:") {
            self.data.extend_from_slice(value.strip_prefix(b" ").unwrap_or(value));
            self.data.push(b'\n');
        }
        let event = line.strip_prefix(b"event:").map(<[u8]>::trim_ascii);
        self.has_error |=
            event == Some(b"error") || line.starts_with(b"error:") || line.starts_with(b"{");
        self.line.clear();
    }

    fn give(&mut self) -> Option<&[u8]> {
        self.is_data_given = true;
        self.data.strip_suffix(b"\n").filter(|data| !data.trim_ascii().is_empty())
    }

    fn forget_given(&mut self) {
        if take(&mut self.is_data_given) {
            self.data.clear();
        }
    }
}

#[test]
fn events_are_the_same_however_they_are_split() {
    let bytes =
        "\u{feff}data: a\r\ndata:b\r\n\r\n: ping\n\nid: 1\rdata:  é\r\rdata: cut".as_bytes();
    for size in 1..=bytes.len() {
        let (mut events, mut found) = (Events::default(), Vec::new());
        for mut chunk in bytes.chunks(size) {
            while let Some(data) = events.next(&mut chunk) {
                found.push(data.to_vec());
            }
        }
        assert_eq!(found, ["a\nb".as_bytes(), " é".as_bytes()]);
        assert_eq!(events.rest().unwrap(), b"cut");
    }
}
