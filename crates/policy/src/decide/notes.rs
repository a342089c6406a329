//! Records a value's keys and flaws while the lexer validates it.

use std::marker::PhantomData;
use std::ops::Range;

use jsift_lexer::{Fault, FaultKind, Observer, Options, value_end};
use jsift_tree::Type;

use crate::check::backslashes::{Lost, first_lost, may_be_lost};
use crate::check::placeholder::may_be_placeholder;
use crate::config::compiled::Config;
use crate::config::mode::{General, Mode};
use crate::config::shape::Shape;
use crate::verdict::reason::Reason;

/// What has been seen in the latest value.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Notes {
    /// A bit for each of the shape's keys that it has.
    pub keys: u64,
    pub flaws: Flaws,
}

/// What counts against a value if it is chosen.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Flaws {
    pub key: Option<KeyFlaw>,
    /// The letters of the first and last escape that may be LaTeX; zero if there is none.
    first_word_escape: usize,
    last_word_escape: usize,
}

/// A key of the shape that stands twice, has the wrong type, or may hold a placeholder.
#[derive(Debug, Clone, Copy)]
pub(crate) struct KeyFlaw {
    pub reason: Reason,
    pub key: u8,
    pub at: usize,
}

impl Flaws {
    #[inline(always)]
    fn add_word_escape(&mut self, text: &[u8], letter: usize) {
        if may_be_lost(text, letter - 1) {
            if self.last_word_escape == 0 {
                self.first_word_escape = letter;
            }
            self.last_word_escape = letter;
        }
    }

    /// Keeps the first flaw of the kind that comes first in the table of rules.
    #[cold]
    fn add_flaw(&mut self, reason: Reason, key: usize, at: usize) {
        if self.key.is_none_or(|earlier| reason < earlier.reason) {
            self.key = Some(KeyFlaw { reason, key: key as u8, at });
        }
    }

    /// Has the value checked for placeholders if it is chosen, whatever its first bytes were.
    pub fn suspect_placeholder(&mut self) {
        self.add_flaw(Reason::Placeholder, 0, 0);
    }

    /// The same, for a value that starts `distance` bytes into the reply.
    pub fn moved_by(mut self, distance: usize) -> Self {
        if let Some(flaw) = &mut self.key {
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
        self.key.is_none() && self.last_word_escape == 0
    }

    /// The first backslash that decoding would lose in the value that these are the flaws of.
    pub fn lost_backslash(&self, text: &[u8], value: Range<usize>) -> Option<Lost> {
        let letters = self.first_word_escape..=self.last_word_escape;
        (self.last_word_escape != 0).then(|| first_lost(text, value, letters))?
    }
}

impl Notes {
    /// The notes on a text that should be one value and nothing else.
    pub fn of(config: &Config, json: &[u8]) -> Result<Self, Fault> {
        match Self::at(&config.shape, &config.lexing, json, 0)? {
            (notes, end) if end == json.len() => Ok(notes),
            (_, at) => Err(Fault { kind: FaultKind::Malformed, at }),
        }
    }

    /// The notes on the value that starts at `start`, and where it ends.
    pub fn at(
        shape: &Shape,
        options: &Options,
        text: &[u8],
        start: usize,
    ) -> Result<(Self, usize), Fault> {
        let mut taker = NoteTaker::<General>::new(shape);
        let end = value_end(text, start, options, &mut taker)?;
        Ok((taker.notes, end))
    }
}

/// Takes the notes, as the lexer's observer.
pub(crate) struct NoteTaker<'a, M> {
    shape: &'a Shape,
    pub notes: Notes,
    mode: PhantomData<M>,
}

impl<'a, M> NoteTaker<'a, M> {
    #[inline(always)]
    pub fn new(shape: &'a Shape) -> Self {
        Self::resuming(shape, Notes::default())
    }

    #[inline(always)]
    pub fn resuming(shape: &'a Shape, notes: Notes) -> Self {
        Self { shape, notes, mode: PhantomData }
    }
}

impl<M: Mode> Observer for NoteTaker<'_, M> {
    const TOKENS: bool = false;
    const MEMBERS: bool = M::HAS_KEYS;
    const WORD_ESCAPES: bool = true;

    #[inline(always)]
    fn begin(&mut self, _: &[u8], _: usize) {
        self.notes = Notes::default();
    }

    #[inline(always)]
    fn word_escape(&mut self, text: &[u8], at: usize) {
        self.notes.flaws.add_word_escape(text, at);
    }

    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {
        let Self { shape, notes: Notes { keys, flaws }, .. } = self;
        let Some(index) = shape.index_of(&text[key + 1..]) else { return };
        if *keys & 1 << index != 0 {
            flaws.add_flaw(Reason::DuplicateKey, index, key);
        } else if shape.keys[index].kind.is_some_and(|kind| kind != Type::of(text[value])) {
            flaws.add_flaw(Reason::WrongType, index, value);
        } else if may_be_placeholder(&text[value..]) {
            flaws.add_flaw(Reason::Placeholder, index, value);
        }
        *keys |= 1 << index;
    }
}

/// Why decoding `json` would lose a backslash, if it would and the policy minds.
pub(crate) fn lost_backslash(config: &Config, json: &[u8]) -> Option<Reason> {
    let notes = Notes::of(config, json).ok().filter(|_| config.settings.latex_check)?;
    Some(notes.flaws.lost_backslash(json, 0..json.len())?.reason)
}

/// True if the valid `json`, in which `keys` were found, has the shape.
#[inline(always)]
pub(crate) fn has_shape<M: Mode>(shape: &Shape, json: &[u8], keys: u64) -> bool {
    let is_wrapped =
        || !M::IS_SIMPLE && keys & shape.wrappers != 0 && has_wrapped_keys(shape, json);
    shape.container.admits(json[0]) && (shape.has_keys::<M>(keys) || is_wrapped())
}

/// True if an object directly under one of the shape's wrappers has the shape's keys, each once
/// and of its type.
#[cold]
fn has_wrapped_keys(shape: &Shape, json: &[u8]) -> bool {
    let mut found = false;
    each_member(shape, json, |key, value| {
        found |= shape.wrappers >> key & 1 == 1
            && Notes::at(shape, &any_depth(), value, 0).is_ok_and(|(inner, _)| {
                shape.has_keys::<General>(inner.keys)
                    && inner.flaws.key.is_none_or(|flaw| flaw.reason == Reason::Placeholder)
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
        let end = value_end(json, start, &any_depth(), &mut ()).unwrap_or(start);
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

    _ = value_end(json, 0, &any_depth(), &mut Members(shape, visit));
}

/// For a second look at a value that has passed the policy's limit.
pub(crate) fn any_depth() -> Options {
    Options { max_depth: jsift_lexer::MAX_DEPTH, ..Default::default() }
}
