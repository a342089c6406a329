//! Reports each tool call of a growing reply as it completes.

use jsift_lexer::{Input, Lexer};
use jsift_tree::Index;
use memchr::memmem;

use super::event::Event;
use super::rereading::Rereading;
use crate::calls::cursor::Awaited;
use crate::calls::reader::Reader;
use crate::calls::reading::approve;
use crate::config::compiled::Config;
use crate::config::settings::Pick;
use crate::task::Task;
use crate::verdict::reason::Reason;

pub(super) struct CallWatcher {
    reader: Reader,
    index: Index,
    wait: Option<Wait>,
    rereading: Rereading,
    times_voided: usize,
    /// How many calls have been reported since then. None is, behind one that must not be run.
    reported: usize,
    has_bad_call: bool,
    /// Why that one rejects the reply, if a marker shows that it is meant as a call.
    objection: Option<Reason>,
}

/// What must come before the unfinished call is worth reading again.
enum Wait {
    Text {
        end: &'static str,
        from: usize,
    },
    /// The lexer stands in the call's JSON.
    Json(Box<Lexer>),
}

impl Wait {
    fn is_over(&mut self, text: &[u8]) -> bool {
        match self {
            Self::Json(lexer) => lexer.next(text, Input::Growing, &mut ()).is_some(),
            Self::Text { end, from } => {
                let unsearched = &text[from.saturating_sub(end.len() - 1)..];
                *from = text.len();
                memmem::find(unsearched, end.as_bytes()).is_some()
            }
        }
    }
}

impl CallWatcher {
    pub fn new(config: &Config) -> Self {
        let (reader, index) = (Reader::new(config), Index::default());
        Self {
            reader,
            index,
            wait: None,
            rereading: Rereading::default(),
            times_voided: 0,
            reported: 0,
            has_bad_call: false,
            objection: None,
        }
    }

    /// Reads the new text. Returns a reason for which the reply is rejected whatever follows.
    pub fn advance(&mut self, task: &Task, events: &mut Vec<Event>) -> Option<Reason> {
        let text = task.reply.as_bytes();
        self.wait.take_if(|wait| wait.is_over(text));
        if self.wait.is_some() || self.rereading.is_used_up(text) {
            return None;
        }
        if let Err(awaited) = self.reader.run(task, &mut self.index, Input::Growing) {
            self.wait_for(task, awaited);
        }
        self.report(task, events);
        let (config, scan) = (task.config, &self.reader.scan);
        let is_certain =
            scan.classifier.reasoning.is_over(config) && config.rejects_broken_anywhere();
        self.objection.filter(|_| is_certain && config.settings.pick == Pick::Unique)
    }

    fn wait_for(&mut self, task: &Task, awaited: Awaited) {
        let text = task.reply.as_bytes();
        if awaited != Awaited::Lexer {
            self.rereading.add(text.len() - self.reader.position());
        }
        self.wait = match awaited {
            Awaited::Header | Awaited::Lexer => None,
            Awaited::Text(end) => Some(Wait::Text { end, from: text.len() }),
            Awaited::Json(start) => {
                let mut lexer = Lexer::new(task.config.lexing);
                lexer.resume_at(start);
                (text[start] != b'"').then(|| Wait::Json(lexer.into()))
            }
        };
    }

    fn report(&mut self, task: &Task, events: &mut Vec<Event>) {
        if self.times_voided != self.reader.times_voided {
            (self.times_voided, self.reported, self.objection) =
                (self.reader.times_voided, 0, None);
            self.has_bad_call = false;
            events.push(Event::Voided);
        }
        let seen = &self.reader.seen;
        if seen.fault.is_some() || (seen.weak_call.is_some() && seen.has_words) {
            return;
        }
        while let Some(call) = seen.calls.get(self.reported).filter(|_| !self.has_bad_call) {
            let index = self.reported;
            match approve(task, task.reply, call.clone(), None) {
                Ok(call) if !call.is_doubtful => {
                    if task.reply[call.span.clone()].starts_with('{') {
                        events.push(Event::Opened { start: call.span.start });
                        events.push(Event::Closed { span: call.span.clone() });
                    }
                    events.push(Event::Call { index, call: call.into() });
                    self.reported += 1;
                }
                verdict => {
                    // The references are given only at the end.
                    let is_final =
                        !seen.has_unmarked_call && task.config.settings.references.is_empty();
                    self.objection = verdict.err().map(|it| it.reason()).filter(|_| is_final);
                    self.has_bad_call = true;
                }
            }
        }
    }
}
