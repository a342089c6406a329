//! Turns the lexer's tokens and spans into events.

use jsift_lexer::{Kind, Observer, Sink, Span, Then, Token};
use jsift_tree::Type;

use super::event::Event;
use super::queue::Queue;
use crate::config::mode::General;
use crate::decide::notes::{NoteTaker, Notes, has_shape};
use crate::task::Task;

#[derive(Default)]
pub(super) struct Watcher {
    pub events: Vec<Event>,
    notes: Notes,
    open: Option<Open>,
}

/// A container of the wanted type that is being validated.
#[derive(Default)]
struct Open {
    start: usize,
    /// It is announced at its first token, so that most brackets in prose cause no event.
    is_announced: bool,
    depth: usize,
    latest_key: usize,
    /// The depth directly inside the awaited array, while that is open.
    awaited_depth: Option<usize>,
    element_start: Option<usize>,
    elements: usize,
}

impl Watcher {
    pub fn clear(&mut self) {
        self.events.clear();
        self.open = None;
    }

    pub fn drop_open(&mut self) {
        if let Some(Open { start, is_announced: true, .. }) = self.open.take() {
            self.events.push(Event::Dropped { start });
        }
    }
}

impl Open {
    fn follow(&mut self, task: &Task, token: Token, at: usize, events: &mut Vec<Event>) {
        let text = task.reply.as_bytes();
        if !std::mem::replace(&mut self.is_announced, true) {
            events.push(Event::Opened { start: self.start });
        }
        if self.awaited_depth == Some(self.depth) {
            if matches!(token, Token::Word | Token::Opener) {
                self.element_start = Some(at);
            } else {
                self.end_element(text[..at].trim_ascii_end().len(), events);
                self.awaited_depth.take_if(|_| token == Token::Closer);
            }
        } else if self.depth == 1 && text[at] == b'[' && self.is_at_awaited_key(task, text) {
            (self.awaited_depth, self.elements) = (Some(2), 0);
        }
        self.depth += usize::from(token == Token::Opener);
        if token == Token::Closer {
            self.depth -= 1;
            if self.awaited_depth == Some(self.depth) {
                self.end_element(at + 1, events);
            }
        }
    }

    fn is_at_awaited_key(&self, task: &Task, text: &[u8]) -> bool {
        let shape = &task.config.shape;
        let awaited = shape.keys.iter().position(|key| key.kind == Some(Type::Array));
        let found = shape.index_of(&text[self.latest_key + 1..]);
        awaited
            .zip(found)
            .is_some_and(|(awaited, found)| shape.main_key(found) == &shape.keys[awaited])
    }

    fn end_element(&mut self, end: usize, events: &mut Vec<Event>) {
        if let Some(start) = self.element_start.take() {
            events.push(Event::Element { index: self.elements, span: start..end });
            self.elements += 1;
        }
    }
}

/// A watcher as the lexer's sink.
pub(super) struct Watching<'a> {
    pub task: &'a Task<'a>,
    pub watcher: &'a mut Watcher,
    pub queue: &'a mut Queue,
}

impl Watching<'_> {
    #[inline(always)]
    fn take_notes(&mut self, take: impl FnOnce(&mut NoteTaker<General>)) {
        let mut taker = NoteTaker::resuming(&self.task.config.shape, self.watcher.notes);
        take(&mut taker);
        self.watcher.notes = taker.notes;
    }
}

impl Observer for Watching<'_> {
    const MEMBERS: bool = true;
    const WORD_ESCAPES: bool = true;

    fn begin(&mut self, text: &[u8], start: usize) {
        self.watcher.drop_open();
        self.take_notes(|taker| taker.begin(text, start));
        let open = Open {
            start,
            depth: 1,
            awaited_depth: (text[start] == b'[').then_some(1),
            ..Open::default()
        };
        self.watcher.open = self.task.config.shape.container.admits(text[start]).then_some(open);
    }

    #[inline(always)]
    fn token(&mut self, _: &[u8], token: Token, at: usize) {
        if let Some(open) = &mut self.watcher.open {
            open.follow(self.task, token, at, &mut self.watcher.events);
        }
    }

    fn word_escape(&mut self, text: &[u8], at: usize) {
        self.take_notes(|taker| taker.word_escape(text, at));
    }

    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {
        self.take_notes(|taker| taker.member(text, key, value));
        if let Some(open) = &mut self.watcher.open {
            open.latest_key = key;
        }
    }
}

impl Sink for Watching<'_> {
    fn span(&mut self, text: &[u8], span: Span) -> Then {
        let (config, watcher) = (self.task.config, &mut *self.watcher);
        let is_shaped = span.kind == Kind::Value
            && has_shape::<General>(&config.shape, &text[span.range()], watcher.notes.keys);
        if is_shaped {
            // A member's first bytes may not have come when it was noted.
            watcher.notes.flaws.suspect_placeholder();
            watcher.open = None;
            watcher.events.push(Event::Closed { span: span.range() });
        }
        watcher.drop_open();
        if self.queue.voids(config, span.kind) {
            watcher.events.push(Event::Voided);
        }
        self.queue.push(self.task, span, watcher.notes, is_shaped && text[span.start] == b'{');
        if self.queue.holds_up_lexer() { Then::Stop } else { Then::Continue }
    }
}
