//! Reads a record that is laid out like an earlier one, without indexing it or finding its format.
//!
//! The general reader shows where a record's reply, id and model are. All else that it may look at
//! is then kept in a template, byte for byte, so it would say the same of any record that matches.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use jsift_lexer::Vectors;
use jsift_lexer::template::{Hole, Piece, Template};
use jsift_provider::{Use, is_plain_text, is_repeatable_prompt};
use jsift_tree::{Index, Node, Pointer, TextBuffer, Type};

use crate::Options;
use crate::entry::Fields;

/// How many matches in a row make up for as many misses, before the layout is learnt again.
const MOST_CREDIT: u32 = 16;

/// The most records that go to the general reader untried, where layouts keep changing.
const LONGEST_PAUSE: u32 = 1023;

/// Past so many levels or pieces, a record is no simple row.
const MOST_LEVELS: usize = 16;
const MOST_PIECES: usize = 256;

/// What the general reader found in a record with one plain reply, as ranges of the record.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Parts {
    pub reply: Range<usize>,
    pub id: Option<Range<usize>>,
    pub model: Option<Range<usize>>,
}

/// A record that matched.
pub(super) struct Matched<'a> {
    pub reply: &'a str,
    pub id: Option<Node<'a>>,
    pub model: Option<Node<'a>>,
    pub end: usize,
}

/// One thread's template, and how well it has served.
#[derive(Default)]
pub(super) struct Quick {
    layout: Option<Layout>,
    reply: TextBuffer,
    credit: u32,
    pause: u32,
    next_pause: u32,
}

#[derive(Default)]
pub(super) struct Layout {
    bytes: Vec<u8>,
    pieces: Vec<Piece>,
    /// The pieces before the id and the model.
    id: Option<usize>,
    model: Option<usize>,
}

impl Quick {
    /// The record at `at`, if it matches, and if `ends_at` says that a record can end where it does.
    #[inline]
    pub fn read<'a>(
        &'a mut self,
        text: &'a str,
        at: usize,
        vectors: Vectors,
        ends_at: impl FnOnce(usize) -> bool,
    ) -> Option<Matched<'a>> {
        let layout = self.layout.as_mut().filter(|_| self.pause == 0)?;
        let mut template = Template { bytes: &layout.bytes, pieces: &mut layout.pieces };
        let end =
            self.reply.read_record(&mut template, text, at, vectors).filter(|&end| ends_at(end))?;
        let reply = Some(self.reply.as_str()).filter(|reply| is_plain_text(reply))?;
        let label = |piece: Option<usize>| {
            piece.map(|piece| Node::scalar(&text[layout.pieces[piece].found.clone()]))
        };
        if self.credit < MOST_CREDIT {
            self.credit += 1;
        } else {
            self.next_pause = 0;
        }
        Some(Matched { reply, id: label(layout.id), model: label(layout.model), end })
    }

    /// True once a record has had a plain reply.
    pub fn has_layout(&self) -> bool {
        self.layout.is_some()
    }

    /// Notes a record that went to the general reader, and says whether to learn from it.
    #[inline]
    pub fn is_lesson_due(&mut self) -> bool {
        let waiting = if self.pause > 0 { &mut self.pause } else { &mut self.credit };
        let is_due = *waiting == 0;
        *waiting = waiting.saturating_sub(1);
        is_due
    }

    /// Takes a new layout, if the lesson gave one. Lessons that keep coming are spaced ever wider.
    pub fn learn(&mut self, layout: Option<Layout>) {
        self.layout = layout.or(self.layout.take());
        self.pause = self.next_pause;
        self.next_pause = (2 * self.next_pause + 1).min(LONGEST_PAUSE);
    }
}

/// Each scalar of a record that may have a say in its replies, or else the whole of an ignored member.
pub(super) struct Value<'a> {
    pub node: Node<'a>,
    pub used_as: Use,
}

/// The values of `record`, in order. `None` if it is too large to be worth a template.
pub(super) fn values<'a>(record: Node<'a>, options: &Options) -> Option<Vec<Value<'a>>> {
    let paths = [&options.field, &options.id].map(|path| path.as_ref().map(Pointer::steps));
    let mut values = Vec::new();
    add_values(record, Use::Read, paths, 0, &mut values)?;
    Some(values)
}

/// `paths` are what is left of the user's pointers to the reply and the id, if they lead here.
fn add_values<'a>(
    node: Node<'a>,
    used_as: Use,
    paths: [Option<&[String]>; 2],
    level: usize,
    values: &mut Vec<Value<'a>>,
) -> Option<()> {
    let used_as = match (used_as, paths) {
        (_, [None, None]) => used_as,
        (Use::Ignored | Use::Label, [None, Some([])]) => Use::Label,
        _ => Use::Read,
    };
    if used_as == Use::Ignored || !matches!(node.kind(), Type::Object | Type::Array) {
        values.push(Value { node, used_as });
        return (values.len() <= MOST_PIECES).then_some(());
    }
    // Where the reply starts would then differ from record to record.
    let is_beside = |name: &str| node.get(name).is_some();
    if node.members().any(|(key, _)| is_repeatable_prompt(&key.text(), is_beside)) {
        return None;
    }
    let use_of = if level == 0 { Use::at_top } else { Use::of };
    let members = node.members().map(|(key, value)| (key.text(), use_of(&key.text()), value));
    let elements =
        node.elements().enumerate().map(|(index, it)| (index.to_string().into(), Use::Read, it));
    members.chain(elements).try_for_each(|(step, used_as, child)| {
        let paths =
            paths.map(|path| path?.split_first().filter(|(next, _)| **next == step).map(|it| it.1));
        (level < MOST_LEVELS).then(|| add_values(child, used_as, paths, level + 1, values))?
    })
}

impl Layout {
    /// The layout of the record in `text`, if its id and model are plain labels.
    pub fn new(text: &str, values: &[Value], parts: &Parts) -> Option<Self> {
        let mut layout = Self::default();
        let mut from = 0;
        for Value { node, used_as } in values {
            let range = node.range();
            let hole = match (used_as, node.kind()) {
                _ if range == parts.reply => Hole::Text,
                (Use::Ignored, _) => Hole::Any,
                (Use::Label, Type::String | Type::Number) if node.json() != "\"\"" => Hole::Label,
                _ => continue,
            };
            for (label, piece) in [(&parts.id, &mut layout.id), (&parts.model, &mut layout.model)] {
                if hole == Hole::Label && label.as_ref() == Some(&range) {
                    *piece = Some(layout.pieces.len());
                }
            }
            layout.push(&text[from..range.start], hole);
            from = range.end;
        }
        layout.push(&text[from..], Hole::End);
        layout.bytes.extend([0; 64]);
        let has_labels = layout.id.is_some() == parts.id.is_some()
            && layout.model.is_some() == parts.model.is_some();
        has_labels.then_some(layout)
    }

    fn push(&mut self, bytes: &str, hole: Hole) {
        let start = self.bytes.len();
        self.bytes.extend(bytes.as_bytes());
        self.pieces.push(Piece { bytes: start..self.bytes.len(), hole, found: 0..0 });
    }
}

/// A record that is indexed only if one of its other fields is asked for.
pub(super) struct Unindexed<'a> {
    text: &'a str,
    /// Room for the index, which goes back there afterwards.
    spare: &'a Cell<Index>,
    index: OnceCell<Index>,
}

impl<'a> Unindexed<'a> {
    #[inline]
    pub fn new(text: &'a str, spare: &'a Cell<Index>) -> Self {
        Self { text, spare, index: OnceCell::new() }
    }
}

impl Fields for Unindexed<'_> {
    fn find(&self, pointer: &Pointer) -> Option<Node<'_>> {
        let index = self.index.get_or_init(|| {
            let mut index = self.spare.take();
            index.parse_python(self.text).expect("a record that matches a template is valid");
            index
        });
        pointer.find(index.root(self.text))
    }
}

impl Drop for Unindexed<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(index) = self.index.take() {
            self.spare.set(index);
        }
    }
}
