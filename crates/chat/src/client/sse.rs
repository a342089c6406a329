//! Splits server-sent events.

use std::mem::{replace, take};

/// Takes bytes, split anywhere, and gives the data of each event.
#[derive(Default)]
pub(super) struct Events {
    line: Vec<u8>,
    data: Vec<u8>,
    is_after_return: bool,
    is_past_first_line: bool,
    /// Whether an error came in one of the ways that servers use beside `data`.
    pub has_error: bool,
}

impl Events {
    /// The data of the events that this chunk completes, except blank ones.
    pub fn push(&mut self, chunk: &[u8]) -> Vec<Vec<u8>> {
        let mut events = Vec::new();
        for &byte in chunk {
            match (byte, replace(&mut self.is_after_return, byte == b'\r')) {
                (b'\n', true) => {}
                (b'\n' | b'\r', _) if self.line.is_empty() => events.extend(self.take_data()),
                (b'\n' | b'\r', _) => self.end_line(),
                _ => self.line.push(byte),
            }
        }
        events
    }

    /// The data of a last event that lacks its blank line.
    pub fn rest(&mut self) -> Option<Vec<u8>> {
        self.end_line();
        self.take_data()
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

    fn take_data(&mut self) -> Option<Vec<u8>> {
        let mut data = take(&mut self.data);
        data.pop();
        (!data.trim_ascii().is_empty()).then_some(data)
    }
}

#[test]
fn events_are_the_same_however_they_are_split() {
    let bytes =
        "\u{feff}data: a\r\ndata:b\r\n\r\n: ping\n\nid: 1\rdata:  é\r\rdata: cut".as_bytes();
    for size in 1..=bytes.len() {
        let mut events = Events::default();
        let found: Vec<_> = bytes.chunks(size).flat_map(|chunk| events.push(chunk)).collect();
        assert_eq!(found, ["a\nb".as_bytes(), " é".as_bytes()]);
        assert_eq!(events.rest().unwrap(), b"cut");
    }
}
