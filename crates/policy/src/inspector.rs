//! Notes what a policy needs to know of a value while the lexer validates it.

use std::ops::RangeInclusive;

use jsift_lexer::{Fault, FaultKind, Observer, Options, value_end};
use jsift_tree::Type;

use crate::shape::Shape;
use crate::{Policy, Reason, backslashes, placeholder};

/// What has been seen in the latest value.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Inspector {
    /// A bit for each of the shape's keys that it has.
    pub keys: u64,
    pub notes: Notes,
}

/// What counts against a value if it is chosen.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Notes {
    pub flaw: Option<Flaw>,
    /// The letters of the first and last escape that may be LaTeX; zero if there is none.
    first_word_escape: usize,
    last_word_escape: usize,
}

/// A key of the shape that stands twice, has the wrong type, or may hold a placeholder.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Flaw {
    pub reason: Reason,
    pub key: u8,
    pub at: usize,
}

impl Notes {
    #[inline(always)]
    pub fn add_word_escape(&mut self, text: &[u8], letter: usize) {
        if backslashes::may_be_lost(text, letter - 1) {
            if self.last_word_escape == 0 {
                self.first_word_escape = letter;
            }
            self.last_word_escape = letter;
        }
    }

    /// Keeps the first flaw of the kind that ranks highest.
    #[cold]
    fn add_flaw(&mut self, reason: Reason, key: usize, at: usize) {
        if self.flaw.is_none_or(|earlier| reason < earlier.reason) {
            self.flaw = Some(Flaw { reason, key: key as u8, at });
        }
    }

    /// Has the value checked for placeholders if it is chosen, whatever its first bytes were.
    pub fn suspect_placeholder(&mut self) {
        self.add_flaw(Reason::Placeholder, 0, 0);
    }

    /// The same notes, for a value that starts `distance` bytes into the reply.
    pub fn moved_by(mut self, distance: usize) -> Self {
        if let Some(flaw) = &mut self.flaw {
            flaw.at += distance;
        }
        if self.last_word_escape != 0 {
            self.first_word_escape += distance;
            self.last_word_escape += distance;
        }
        self
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.flaw.is_none() && self.last_word_escape == 0
    }

    #[inline]
    pub fn word_escapes(&self) -> Option<RangeInclusive<usize>> {
        (self.last_word_escape != 0).then_some(self.first_word_escape..=self.last_word_escape)
    }
}

impl Inspector {
    /// Inspects a text that should be one value and nothing else.
    pub fn of(policy: &Policy, json: &[u8]) -> Result<Self, Fault> {
        match Self::at(&policy.shape, &policy.lexing, json, 0)? {
            (seen, end) if end == json.len() => Ok(seen),
            (_, at) => Err(Fault { kind: FaultKind::Malformed, at }),
        }
    }

    /// Inspects the value that starts at `start`, and says where it ends.
    pub fn at(
        shape: &Shape,
        options: &Options,
        text: &[u8],
        start: usize,
    ) -> Result<(Self, usize), Fault> {
        let mut inspecting = Inspecting { shape, inspector: Self::default() };
        let end = value_end(text, start, options, &mut inspecting)?;
        Ok((inspecting.inspector, end))
    }

    #[inline(always)]
    pub fn begin(&mut self) {
        (self.keys, self.notes) = Default::default();
    }

    #[inline(always)]
    pub fn member(&mut self, shape: &Shape, text: &[u8], key: usize, value: usize) {
        let Some(index) = shape.index_of(&text[key + 1..]) else { return };
        if self.keys & 1 << index != 0 {
            self.notes.add_flaw(Reason::DuplicateKey, index, key);
        } else if shape.keys[index].kind.is_some_and(|kind| kind != Type::of(text[value])) {
            self.notes.add_flaw(Reason::WrongType, index, value);
        } else if placeholder::may_be(&text[value..]) {
            self.notes.add_flaw(Reason::Placeholder, index, value);
        }
        self.keys |= 1 << index;
    }
}

/// A new inspector as the lexer's observer, for one value.
struct Inspecting<'a> {
    shape: &'a Shape,
    inspector: Inspector,
}

impl Observer for Inspecting<'_> {
    const MEMBERS: bool = true;
    const WORD_ESCAPES: bool = true;

    #[inline(always)]
    fn word_escape(&mut self, text: &[u8], at: usize) {
        self.inspector.notes.add_word_escape(text, at);
    }

    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {
        self.inspector.member(self.shape, text, key, value);
    }
}

/// True if an object directly under one of the shape's wrappers has the shape's keys, each once
/// and of its type.
#[cold]
pub(crate) fn has_wrapped_keys(shape: &Shape, json: &[u8]) -> bool {
    let mut found = false;
    each_member(shape, json, |key, value| {
        found |= shape.wrappers >> key & 1 == 1
            && Inspector::at(shape, &deepest(), value, 0).is_ok_and(|(inner, _)| {
                shape.has_keys(inner.keys)
                    && inner.notes.flaw.is_none_or(|flaw| flaw.reason == Reason::Placeholder)
            });
    });
    found
}

/// Calls `visit` with the index of each of the shape's keys in `json`, and its value.
pub(crate) fn each_member<'a>(
    shape: &Shape,
    json: &'a [u8],
    mut visit: impl FnMut(usize, &'a [u8]),
) {
    let visit = |key, start| {
        let end = value_end(json, start, &deepest(), &mut ()).unwrap_or(start);
        visit(key, &json[start..end]);
    };
    struct Members<'a, F>(&'a Shape, F);

    impl<F: FnMut(usize, usize)> Observer for Members<'_, F> {
        const MEMBERS: bool = true;

        fn member(&mut self, text: &[u8], key: usize, value: usize) {
            if let Some(index) = self.0.index_of(&text[key + 1..]) {
                self.1(index, value);
            }
        }
    }

    _ = value_end(json, 0, &deepest(), &mut Members(shape, visit));
}

/// For a second look at a value that has passed the policy's limit.
pub(crate) fn deepest() -> Options {
    Options { max_depth: jsift_lexer::MAX_DEPTH, ..Default::default() }
}
