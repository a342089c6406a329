//! A reply that arrives in chunks.

use std::fmt;
use std::ops::Deref;

use jsift_lexer::{Input, Lexer, Progress};

use super::buffer::Buffer;
use super::calls::CallWatcher;
use super::event::Event;
use super::partial::preview::Preview;
use super::queue::Queue;
use super::watcher::{Watcher, Watching};
use crate::calls::action::ActionError;
use crate::calls::turn::Turn;
use crate::config::mode::General;
use crate::decide::rules::verdict_on;
use crate::policy::Policy;
use crate::repair::names::Repairs;
use crate::task::Task;
use crate::verdict::answer::Verdict;
use crate::verdict::reason::Reason;

/// A chunk without a byte that can cause an event waits for the next, up to so many bytes.
const MOST_UNREAD: usize = 32;

/// A reply that arrives in chunks. `P` is a `&Policy`, an `Arc<Policy>` or the like.
///
/// ```
/// use jsift_policy::{Event, Policy};
///
/// let policy = Policy::builder().key("ideas:array").build()?;
/// let mut stream = policy.stream();
/// assert_eq!(stream.push(r#"{"ideas": ["ki"#), [Event::Opened { start: 0 }]);
/// assert_eq!(stream.push(r#"te", "#), [Event::Element { index: 0, span: 11..17 }]);
/// stream.push(r#""sail"]}"#);
/// assert_eq!(stream.finish()?.as_str(), r#"{"ideas": ["kite", "sail"]}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Stream<P> {
    policy: P,
    buffer: Buffer,
    lexer: Lexer,
    /// How much of the text the lexer has been given.
    lexed: usize,
    watcher: Watcher,
    queue: Queue,
    /// Takes the place of the three above if the policy reads tool calls.
    calls: Option<Box<CallWatcher>>,
    is_lost: bool,
    /// Made when the partial answer is first asked for.
    preview: Option<Box<Preview>>,
    has_partial_events: bool,
}

impl Policy {
    /// Starts to decide a reply that arrives in chunks.
    pub fn stream(&self) -> Stream<&Self> {
        Stream::new(self)
    }
}

impl<P: Deref<Target = Policy>> Stream<P> {
    /// [`Policy::stream`], for a stream that shares or owns its policy.
    pub fn new(policy: P) -> Self {
        let (buffer, watcher, queue) = Default::default();
        Self {
            lexer: Lexer::new(policy.config.lexing),
            calls: call_watcher(&policy),
            policy,
            buffer,
            lexed: 0,
            watcher,
            queue,
            is_lost: false,
            preview: None,
            has_partial_events: false,
        }
    }

    /// Also reports [`Event::Value`], [`Event::Text`] and [`Event::Cleared`], which build the
    /// answer of [`Self::partial`] piece by piece.
    #[must_use]
    pub fn with_partial_events(mut self) -> Self {
        self.has_partial_events = true;
        self.preview = Some(Preview::with_events(&self.policy.config).into());
        self
    }

    /// Forgets the reply and keeps the memory, so that the next one allocates nothing.
    pub fn reset(&mut self) {
        (self.lexer, self.lexed, self.is_lost) = (Lexer::new(self.policy.config.lexing), 0, false);
        self.buffer.clear();
        self.watcher.clear();
        self.queue.clear();
        self.calls = call_watcher(&self.policy);
        self.preview =
            self.has_partial_events.then(|| Preview::with_events(&self.policy.config).into());
    }

    /// The reply so far, up to its last whole character.
    pub fn text(&self) -> &str {
        &self.buffer.text
    }

    /// The answer so far, as valid JSON in which all that is open is closed. A string grows by
    /// whole characters, and a number or literal appears when it is complete.
    ///
    /// It is provisional: it has passed no gate, and may be withdrawn. Once [`Self::finish`] has
    /// accepted, it is the answer. Under a policy for tool calls it is `None` until then.
    ///
    /// ```
    /// let policy = jsift_policy::Policy::default();
    /// let mut stream = policy.stream();
    /// stream.push(r#"Sure! {"title": "Ki"#);
    /// assert_eq!(stream.partial(), Some(r#"{"title":"Ki"}"#));
    /// stream.push(r#"te", "score": 1"#);
    /// assert_eq!(stream.partial(), Some(r#"{"title":"Kite"}"#));
    /// ```
    pub fn partial(&mut self) -> Option<&str> {
        if self.preview.is_none() {
            self.preview = Some(Preview::new(&self.policy.config).into());
            if self.buffer.is_closed {
                // There was no preview to tell of the verdict.
                _ = self.finish();
            }
        }
        let preview = self.preview.as_mut()?;
        preview.advance(&Task::new(&self.policy.config, &self.buffer.text, &[]));
        preview.json()
    }

    /// The events of the latest push, or the partial events with which `finish` put the answer
    /// in place.
    pub fn events(&self) -> &[Event] {
        &self.watcher.events
    }

    /// True once [`Event::Lost`] has been reported.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// Takes the next chunk of UTF-8, which may be split anywhere, and returns what it showed.
    #[inline]
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> &[Event] {
        self.push_bytes(chunk.as_ref());
        if self.has_partial_events {
            self.add_partial_events();
        }
        self.events()
    }

    fn add_partial_events(&mut self) {
        let Some(preview) = &mut self.preview else { return };
        preview.advance(&Task::new(&self.policy.config, &self.buffer.text, &[]));
        // They are about the latest container, so they go before the events of its contents and end.
        let events = &mut self.watcher.events;
        let is_about_contents = |event: &&Event| {
            matches!(event, Event::Element { .. } | Event::Closed { .. } | Event::Lost(_))
        };
        let later = events.iter().rev().take_while(is_about_contents).count();
        let at = events.len() - later;
        preview.take_events(events);
        events[at..].rotate_left(later);
    }

    fn push_bytes(&mut self, chunk: &[u8]) {
        self.watcher.events.clear();
        self.buffer.push(chunk, self.policy.max_bytes());
        let lost = match self.buffer.fault {
            Some((reason, _)) => Some(reason),
            None if self.buffer.text.len() - self.lexed < MOST_UNREAD
                && !chunk.iter().any(may_cause_event) =>
            {
                return;
            }
            None if self.waits_for_end() => return,
            None => self.read_on(),
        };
        if let Some(reason) = lost.filter(|_| !self.is_lost) {
            self.is_lost = true;
            self.watcher.events.push(Event::Lost(reason));
        }
    }

    /// Reads the new text. Returns a reason for which the reply is rejected whatever follows.
    #[inline]
    fn read_on(&mut self) -> Option<Reason> {
        if let Some(calls) = &mut self.calls {
            self.lexed = self.buffer.text.len();
            let task = Task::new(&self.policy.config, &self.buffer.text, &[]);
            return calls.advance(&task, &mut self.watcher.events);
        }
        self.advance(Input::Growing, &[]);
        (!self.is_lost).then(|| self.certain_loss()).flatten()
    }

    /// True if the policy needs the whole text before it can say where to look.
    fn waits_for_end(&self) -> bool {
        self.policy.config.has_own_scanner || self.policy.config.hides
    }

    fn advance(&mut self, input: Input, references: &[&str]) {
        let task = Task::new(&self.policy.config, &self.buffer.text, references);
        self.lexed = task.reply.len();
        loop {
            if !self.queue.holds_up_lexer() {
                let mut watching =
                    Watching { task: &task, watcher: &mut self.watcher, queue: &mut self.queue };
                self.lexer.run(task.reply.as_bytes(), input, &mut watching);
            }
            match self.queue.scan_what_is_final(&task, input) {
                Some(end) => self.lexer.resume_at(end),
                None => break,
            }
        }
        if !matches!(self.lexer.progress(), Progress::Value) {
            self.watcher.drop_open();
        }
    }

    fn certain_loss(&mut self) -> Option<Reason> {
        let task = Task::new(&self.policy.config, &self.buffer.text, &[]);
        if !self.queue.reasoning.is_over(task.config) {
            return None;
        }
        match self.lexer.progress() {
            Progress::Broken { fault, plainly: true } if is_lost_when_broken(&task) => {
                Some(fault.kind.into())
            }
            _ => self.queue.certain_loss(&task),
        }
    }

    /// The verdict: exactly that of [`Policy::decide`] on the whole text. Bytes that are not UTF-8
    /// are `malformed`, and half a character at the end is `truncated`. The stream then needs
    /// [`Self::reset`] for another reply.
    ///
    /// # Errors
    /// Why there is no answer.
    pub fn finish(&mut self) -> Verdict<'_> {
        self.finish_with(&[])
    }

    /// [`Self::finish`], where the references gate allows `references`.
    ///
    /// # Errors
    /// Why there is no answer.
    pub fn finish_with(&mut self, references: &[&str]) -> Verdict<'_> {
        self.watcher.events.clear();
        if let Some((reason, at)) = self.buffer.close() {
            return Err(self.policy.reject(reason).at(at));
        }
        let verdict = if self.waits_for_end() || self.calls.is_some() {
            self.policy.decide_with(&self.buffer.text, references)
        } else {
            self.advance(Input::Complete, references);
            self.watcher.events.clear();
            let task = Task::new(&self.policy.config, &self.buffer.text, references);
            // A copy is judged, so that a second call gives the same verdict.
            verdict_on::<General>(&task, &self.buffer.text, &mut self.queue.scan.summary.clone())
        };
        if let (Some(preview), Ok(answer)) = (&mut self.preview, &verdict) {
            preview.conclude(&self.policy.config, answer);
            preview.take_events(&mut self.watcher.events);
        }
        verdict
    }

    /// Every tool call and the text for the user: exactly what [`Policy::parse_turn`] gives for the
    /// whole text.
    ///
    /// # Errors
    /// If the reply is empty or cut off, or any call is wrong or may be missing.
    pub fn finish_turn(&mut self) -> Result<Turn, ActionError> {
        self.watcher.events.clear();
        match self.buffer.close() {
            Some((reason, at)) => Err(ActionError::new(self.policy.reject(reason).at(at), "")),
            None => self.policy.parse_turn(&self.buffer.text),
        }
    }
}

fn call_watcher(policy: &Policy) -> Option<Box<CallWatcher>> {
    policy.config.reads_formats().then(|| Box::new(CallWatcher::new(&policy.config)))
}

fn is_lost_when_broken(task: &Task) -> bool {
    task.repairs == Repairs::NONE && task.config.rejects_broken_anywhere()
}

#[inline]
fn may_cause_event(byte: &u8) -> bool {
    matches!(byte, b'{' | b'}' | b'[' | b']' | b',' | b':' | b'>' | b')' | b'\n')
}

/// Leaves out the text, so that a log or a panic cannot leak it.
impl<P> fmt::Debug for Stream<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("bytes", &self.buffer.text.len())
            .field("is_lost", &self.is_lost)
            .finish_non_exhaustive()
    }
}
