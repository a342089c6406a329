//! Buffers to read JSON that a record holds as text.

use jsift_tree::{Index, Node, TextBuffer};

use crate::fields::Field;
use crate::names::Name;
use crate::plain::may_be_stored;
use crate::python;
use crate::record::is_packed;
use crate::response::Labels;

/// Buffers for one string's text and tokens.
#[derive(Default)]
pub(crate) struct Scratch {
    text: TextBuffer,
    respelled: String,
    record: String,
    index: Index,
}

impl Scratch {
    /// The value that a string spells as JSON or as Python's `repr`, or else the string's text.
    pub fn open(&mut self, string: Node) -> Result<Node<'_>, &str> {
        self.text.clear();
        self.text.push_escaped(string.word());
        let text = self.text.as_str();
        let json = spell(text, &mut self.respelled, &mut self.index).ok_or(text)?;
        self.index.parse_python(json).map_err(|_| text)
    }

    /// The strings of a list, one a line. None unless each may be at most one chunk of a stream.
    pub fn chunk_lines(&mut self, list: Node) -> Option<&str> {
        self.text.clear();
        for string in list.elements() {
            let start = self.text.len();
            self.text.push_escaped(string.word());
            let piece = &self.text.as_bytes()[start..];
            let lines = piece.split(|&byte| byte == b'\n');
            if start == 0 && !may_be_stored(piece)
                || lines.filter(|line| line.contains(&b'{')).count() > 1
            {
                return None;
            }
            self.text.push_str("\n");
        }
        Some(self.text.as_str())
    }

    /// A copy of a record in which each [packed cell](is_packed) but one is the value that it spells.
    pub fn unpack(&mut self, record: Node, except: Option<Name>) -> Option<Node<'_>> {
        self.record.clear();
        let mut has_changed = false;
        for (key, value) in record.members() {
            let mut unpacked = None;
            if Name::of(key.word())
                .is_some_and(|name| Some(name) != except && is_packed(name, value))
            {
                self.text.clear();
                self.text.push_escaped(value.word());
                unpacked = spell(self.text.as_str(), &mut self.respelled, &mut self.index);
            }
            has_changed |= unpacked.is_some();
            let before = if self.record.is_empty() { "{" } else { "," };
            self.record.extend([before, key.json(), ":", unpacked.unwrap_or(value.json())]);
        }
        self.record.push('}');
        has_changed.then(|| self.index.parse_python(&self.record).ok())?
    }
}

/// The JSON that a text is, or that its `repr` stands for.
fn spell<'a>(text: &'a str, respelled: &'a mut String, index: &mut Index) -> Option<&'a str> {
    if index.parse_python(text).is_ok() {
        return Some(text);
    }
    let first = text.trim_start_matches(['[', '{']);
    if first.len() == text.len() || !first.starts_with('\'') {
        return None;
    }
    respelled.clear();
    python::write_json(text, respelled);
    index.parse(respelled).is_ok().then_some(respelled)
}

/// The labels of a value that was read in a [`Scratch`], which the next string may need.
#[derive(Default)]
pub(crate) struct KeptLabels([(String, Index); 2]);

impl KeptLabels {
    #[inline]
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|(json, _)| json.clear());
    }

    pub fn keep(&mut self, labels: Labels) {
        for ((json, _), label) in self.0.iter_mut().zip([labels.id, labels.model]) {
            if let Some(label) = label {
                label.json().clone_into(json);
            }
        }
    }

    #[inline]
    pub fn labels(&mut self) -> Labels<'_> {
        let [id, model] = self.0.each_mut().map(|(json, index)| {
            if json.is_empty() { None } else { index.parse_python(json).ok() }
        });
        Labels { id, model }
    }
}
