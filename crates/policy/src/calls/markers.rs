//! Finds the formats' markers in a reply.

use std::sync::LazyLock;

use jsift_lexer::{Vectors, next_punctuation};

use super::formats::{FORMATS, Mark};
use super::template::{Field, Step, Template};

const BUCKETS: usize = 128;

static MARKERS: LazyLock<Markers> = LazyLock::new(Markers::new);

pub(super) struct Marker {
    pub text: &'static str,
    /// How far into it the punctuation stands at which the search through prose stops.
    pub anchor: usize,
    pub mark: Mark,
    pub template: Option<Template>,
}

pub(super) struct Markers {
    /// Those that start with a bracket, by their first four bytes.
    tags: [Vec<Marker>; BUCKETS],
    /// All others, by the byte at their anchor.
    words: [Vec<Marker>; 128],
}

impl Marker {
    fn new(mark: Mark) -> Self {
        let (text, template) = match mark {
            Mark::Call(call) | Mark::CallAfterThought(call) => {
                (call, Some(Template::new(call, "")))
            }
            Mark::Elements { call, argument } => (call, Some(Template::new(call, argument))),
            Mark::Opens(text)
            | Mark::OpensList(text)
            | Mark::Closes(text)
            | Mark::ClosesTurn(text)
            | Mark::Divides(text)
            | Mark::Ends(text)
            | Mark::Result(text)
            | Mark::Thought(text)
            | Mark::Answer(text) => (text, None),
        };
        let text = template.as_ref().map_or(text, |template| template.marker);
        let anchor = next_punctuation(text.as_bytes(), 0, Vectors::best());
        Self { text, anchor: anchor.expect("a marker has punctuation"), mark, template }
    }

    /// True if it cannot be ordinary words.
    pub fn is_tag(&self) -> bool {
        self.text.starts_with(['<', '['])
    }

    /// True if its arguments hold text without escapes.
    pub fn has_raw_text(&self) -> bool {
        let is_raw = |step: &Step| matches!(step, Step::Field(Field::Elements | Field::Literal));
        self.template.as_ref().is_some_and(|template| template.call.iter().any(is_raw))
    }

    /// True if the words before its call are the model's thought, and not for the user.
    pub fn follows_thought(&self) -> bool {
        matches!(self.mark, Mark::CallAfterThought(_))
    }

    /// True if it announces a call, or is part of one.
    pub fn is_about_calls(&self) -> bool {
        matches!(self.mark, Mark::Opens(_) | Mark::Call(_) | Mark::Elements { .. })
    }

    #[inline(always)]
    fn stands_at(&self, text: &[u8], stop: usize) -> bool {
        let marker = self.text.as_bytes();
        let written = stop.checked_sub(self.anchor).and_then(|at| text[at..].get(..marker.len()));
        let has_ends = |it: &[u8]| it.first() == marker.first() && it.last() == marker.last();
        written.is_some_and(|written| has_ends(written) && written == marker)
    }
}

impl Markers {
    #[inline]
    pub fn all() -> &'static Self {
        &MARKERS
    }

    fn new() -> Self {
        let mut all: Vec<_> = FORMATS.iter().copied().flatten().copied().map(Marker::new).collect();
        // A template is tried before the plain meaning of its marker.
        all.sort_by_key(|marker| marker.template.is_none());
        let mut markers =
            Self { tags: [const { Vec::new() }; BUCKETS], words: [const { Vec::new() }; 128] };
        for marker in all {
            match marker.text.as_bytes().first_chunk().filter(|_| marker.is_tag()) {
                Some(head) => markers.tags[bucket(*head)].push(marker),
                None => {
                    markers.words[usize::from(marker.text.as_bytes()[marker.anchor])].push(marker)
                }
            }
        }
        markers
    }

    /// Those whose anchor is at `stop`, in the order in which to try them.
    #[inline(always)]
    pub fn at<'t>(
        &'static self,
        text: &'t [u8],
        stop: usize,
    ) -> impl Iterator<Item = &'static Marker> + use<'t> {
        let tags = match text[stop..].first_chunk::<4>() {
            Some(head @ [b'<' | b'[', ..]) => &self.tags[bucket(*head)][..],
            _ => &[],
        };
        let words = self.words.get(usize::from(text[stop])).map_or(&[][..], Vec::as_slice);
        tags.iter().chain(words).filter(move |marker| marker.stands_at(text, stop))
    }

    /// The marker inside which the text ends, if its anchor is at `stop`.
    pub fn cut_off_at(&'static self, text: &[u8], stop: usize) -> Option<&'static Marker> {
        const LONGEST: usize = 40;
        let tags = match text[stop..] {
            _ if text.len() - stop >= LONGEST => return None,
            [first @ (b'<' | b'['), second, third, fourth, ..] => {
                std::slice::from_ref(&self.tags[bucket([first, second, third, fourth])])
            }
            [b'<' | b'[', ..] => &self.tags,
            _ => &[],
        };
        tags.iter().chain(self.words.get(usize::from(text[stop]))).flatten().find(|marker| {
            let rest = &text[stop.saturating_sub(marker.anchor)..];
            rest.len() < marker.text.len() && marker.text.as_bytes().starts_with(rest)
        })
    }

    /// True if `text` holds a tag that announces a call, or is part of one.
    pub fn has_call(&'static self, text: &[u8]) -> bool {
        memchr::memchr2_iter(b'<', b'[', text)
            .any(|stop| self.at(text, stop).any(Marker::is_about_calls))
    }
}

#[inline(always)]
fn bucket(head: [u8; 4]) -> usize {
    (u32::from_le_bytes(head).wrapping_mul(0x9e37_79b1) >> (32 - BUCKETS.ilog2())) as usize
}
