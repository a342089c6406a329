//! The delimiters of code fences.

use super::text::{Text, is_blank, is_break, is_word};

/// A run of backticks or of tildes.
#[derive(Clone, Copy)]
pub struct Run {
    byte: u8,
    start: usize,
    pub end: usize,
}

impl Run {
    pub fn at(text: Text, start: usize) -> Option<Self> {
        let byte = text.get(start).filter(|byte| b"`~".contains(byte))?;
        Some(Self { byte, start, end: text.skip(start, |next| next == byte) })
    }

    fn len(self) -> usize {
        self.end - self.start
    }

    /// The end of the delimiter and its tag, if this run opens a block.
    pub fn content_start(self, text: Text) -> Option<usize> {
        let starts_line = text.starts_line(self.start);
        if self.len() < 3 || (self.byte == b'~' && !starts_line) {
            return None;
        }
        let tag = text.skip_near(self.end, is_blank);
        let tag_end = text.skip_near(tag, |byte| is_word(byte) || b"+-.#/".contains(&byte));
        let next = text.skip_near(tag_end, is_blank);
        if text.ends_line(tag_end) || is_glued_json(text, next) {
            return Some(next);
        }
        let line_end = text.skip(next, |byte| !is_break(byte));
        let is_code_span = self.byte == b'`' && text.0[next..line_end].contains(&b'`');
        (starts_line && !is_code_span).then_some(line_end)
    }

    pub fn closes(self, opener: Self, text: Text) -> bool {
        let well_placed = match (text.indent(self.start), text.indent(opener.start)) {
            (Some(indent), Some(opened)) if indent > opened + 3 => false,
            (Some(_), _) => text.ends_line(self.end),
            (None, _) => matches!(text.last_before(self.start).0, Some(b'}' | b']')),
        };
        well_placed && self.byte == opener.byte && self.len() >= opener.len()
    }
}

/// The tags `{r}` and `{.json}` are not JSON.
fn is_glued_json(text: Text, at: usize) -> bool {
    if !text.has(at, "{") {
        return text.has(at, "[");
    }
    let name_end = text.skip_near(at + 1, |byte| is_word(byte) || byte == b'.');
    name_end == at + 1 || !text.has(name_end, "}")
}
