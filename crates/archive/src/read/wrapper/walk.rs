//! Follows a wrapper through a text that comes in pieces, and stops at each record.

use jsift_lexer::line::{BOM, is_space};
use jsift_lexer::{Balance, FaultKind, Vectors};
use jsift_tree::{Index, Pointer, Type};

use super::excerpt::{EXCERPT_BYTES, Excerpt};
use super::search::{EVERY, MOST_STEPS, Search, is_prompt};
use crate::error::WrapperError;

/// A longer key has lost its closing quote.
const MOST_KEY_BYTES: usize = 1 << 20;
/// A longer key is left out of a message, so that it is not decoded for each value under it.
const MOST_SHOWN_KEY_BYTES: usize = 200;

/// Reads all of a wrapper but its records, which the caller passes over itself.
pub(crate) struct Walker {
    records: Pointer,
    /// Set if the records were found and not named: then no other array may hold any.
    rivals: Option<Search>,
    /// The open containers, outermost first.
    levels: Vec<Level>,
    state: State,
    /// The start of the value that is being passed over, in an array's brackets.
    aside: Vec<u8>,
    index: Index,
    /// Whether the pointer has led to anything in this wrapper.
    has_matched: bool,
    passed: u64,
}

#[derive(Default)]
struct Level {
    is_object: bool,
    /// Whether the pointer leads through this container.
    is_on_path: bool,
    is_conversation: bool,
    /// The current member's key as it is written, with its quotes.
    key: Vec<u8>,
    /// The current element's index.
    position: usize,
}

enum State {
    BeforeKey,
    InKey { is_escaped: bool },
    BeforeColon,
    BeforeValue,
    InAside(Balance),
}

impl Walker {
    pub fn new(records: Pointer, rivals: Option<Search>) -> Self {
        Self {
            records,
            rivals,
            levels: Vec::new(),
            state: State::BeforeValue,
            aside: Vec::new(),
            index: Index::default(),
            has_matched: false,
            passed: 0,
        }
    }

    /// Reads up to the next record, or all of `bytes`, and returns how many it has read.
    pub fn advance(&mut self, bytes: &[u8]) -> Result<usize, WrapperError> {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let level = self.levels.last_mut();
            let in_object = level.as_ref().map(|level| level.is_object);
            match (&mut self.state, byte, level) {
                (State::InAside(balance), ..) => {
                    let end = balance.feed(&bytes[at..], Vectors::best());
                    let len = end.unwrap_or(bytes.len() - at);
                    let room = EXCERPT_BYTES - self.aside.len();
                    self.aside.extend_from_slice(&bytes[at..at + len.min(room)]);
                    if end.is_some() {
                        self.check_aside(self.aside.len() < EXCERPT_BYTES)?;
                        self.end_value();
                    }
                    at += len;
                    continue;
                }
                (State::InKey { is_escaped }, 0x20.., Some(level))
                    if level.key.len() < MOST_KEY_BYTES =>
                {
                    level.key.push(byte);
                    if byte == b'"' && !*is_escaped {
                        self.state = State::BeforeColon;
                    } else {
                        *is_escaped = byte == b'\\' && !*is_escaped;
                    }
                }
                (State::InKey { .. }, ..) => return Err(self.damage()),
                _ if is_space(byte) => {}
                (_, _, None) if BOM.contains(&byte) => {}
                (State::BeforeKey, b'"', Some(level)) => {
                    level.key.clear();
                    level.key.push(byte);
                    self.state = State::InKey { is_escaped: false };
                }
                (State::BeforeColon, b':', _) => self.state = State::BeforeValue,
                (State::BeforeKey, b',', _) => {}
                (State::BeforeKey, b'}', _) => self.close()?,
                (State::BeforeValue, b',', _) if in_object != Some(true) => {}
                (State::BeforeValue, b']', _) if in_object == Some(false) => self.close()?,
                (State::BeforeValue, b'{' | b'[', _) | (State::BeforeValue, _, Some(_))
                    if !b",]}".contains(&byte) =>
                {
                    if self.start_value(byte) {
                        break;
                    } else if matches!(self.state, State::InAside(_)) {
                        continue;
                    }
                }
                _ => return Err(self.damage()),
            }
            at += 1;
        }
        Ok(at)
    }

    /// Moves past the record that [`Self::advance`] stopped at. Returns its key as JSON, if it is
    /// one of an object's members.
    pub fn pass_record(&mut self) -> Option<&[u8]> {
        self.passed += 1;
        self.end_value();
        let level = self.levels.last().filter(|level| level.is_object && self.ends_in_every())?;
        Some(&level.key)
    }

    /// Takes the end of the text. True if the wrapper was cut off.
    pub fn finish(&mut self) -> Result<bool, WrapperError> {
        if matches!(self.state, State::InAside(_)) {
            self.check_aside(false)?;
        }
        Ok(!self.levels.is_empty())
    }

    fn ends_in_every(&self) -> bool {
        self.records.steps().last().is_some_and(|step| step == EVERY)
    }

    /// True if the value that starts with `byte` is a record. Any other is entered or passed over.
    fn start_value(&mut self, byte: u8) -> bool {
        let (depth, steps) = (self.levels.len(), self.records.steps());
        let parent = self.levels.last();
        let is_on_path = parent.is_none_or(|parent| {
            parent.is_on_path && steps.get(depth - 1).is_none_or(|step| parent.is_at(step))
        });
        let is_container = matches!(byte, b'{' | b'[');
        if is_on_path {
            let holds_records = match self.ends_in_every() {
                true => is_container && depth + 1 == steps.len(),
                false => byte == b'[' && depth == steps.len(),
            };
            self.has_matched |= holds_records || depth >= steps.len();
            if depth >= steps.len() && !holds_records {
                return true;
            }
        }
        let may_hold_rivals =
            self.rivals.is_some() && depth < MOST_STEPS && parent.is_some_and(|it| it.is_object);
        if is_container && (is_on_path || may_hold_rivals) {
            self.levels.push(Level { is_object: byte == b'{', is_on_path, ..Level::default() });
            self.state = if byte == b'{' { State::BeforeKey } else { State::BeforeValue };
        } else {
            self.aside.clear();
            self.aside.push(b'[');
            self.state = State::InAside(Balance::default());
        }
        false
    }

    fn end_value(&mut self) {
        self.state = State::BeforeValue;
        match self.levels.last_mut() {
            Some(level) if level.is_object => self.state = State::BeforeKey,
            Some(level) => level.position += 1,
            None => {}
        }
    }

    fn close(&mut self) -> Result<(), WrapperError> {
        self.levels.pop();
        self.end_value();
        if self.levels.is_empty() && !std::mem::take(&mut self.has_matched) {
            return Err(WrapperError::NothingAt(self.records.clone()));
        }
        Ok(())
    }

    /// A value that is passed over must hide no records, by damage or as a second array of them.
    fn check_aside(&mut self, is_whole: bool) -> Result<(), WrapperError> {
        self.aside.extend(is_whole.then_some(b']'));
        let Excerpt { json, fault } = Excerpt::of(&self.aside);
        if fault.is_some_and(|fault| is_whole || fault != FaultKind::Truncated) {
            return Err(self.damage());
        }
        let Some(rivals) = &mut self.rivals else { return Ok(()) };
        let is_in_array = self.levels.last().is_some_and(|level| !level.is_object);
        if is_in_array && !matches!(self.aside[1], b'{' | b'[') {
            return Ok(());
        }
        let value = self.index.parse_python(&json).ok().and_then(|list| list.at(0));
        let mut path = Vec::from_iter(self.levels.iter().map(Level::step));
        let (Some(value), Some(level)) = (value, self.levels.last_mut()) else { return Ok(()) };
        level.is_conversation |= !level.is_object && is_prompt(value);
        if level.is_conversation {
            return Ok(());
        } else if !level.is_object && rivals.fits(value) {
            rivals.arrays.push(path.iter().collect());
        } else {
            rivals.inside(value, &mut path);
        }
        let is_own_reply =
            matches!(value.kind(), Type::String | Type::Null) && rivals.is_reply_at(&path);
        if rivals.arrays.is_empty() && !is_own_reply {
            return Ok(());
        }
        let places = [self.records.clone()].into_iter().chain(rivals.arrays.drain(..));
        Err(WrapperError::Unclear(places.collect()))
    }

    fn damage(&self) -> WrapperError {
        WrapperError::Damaged { records_before: self.passed }
    }
}

impl Level {
    fn is_at(&self, step: &str) -> bool {
        step == EVERY
            || if self.is_object {
                self.key_text() == step
            } else {
                step.parse() == Ok(self.position)
            }
    }

    /// The step to its current value, in a pointer to records.
    fn step(&self) -> String {
        if !self.is_object {
            EVERY.to_owned()
        } else if self.key.len() > MOST_SHOWN_KEY_BYTES {
            "...".to_owned()
        } else {
            self.key_text()
        }
    }

    fn key_text(&self) -> String {
        let key = String::from_utf8_lossy(&self.key);
        Index::default().parse(&key).map(|key| key.text().into_owned()).unwrap_or_default()
    }
}
