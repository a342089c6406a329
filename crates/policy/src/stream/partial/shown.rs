//! What has been shown of an answer: as JSON, and as the events that build it.

use std::sync::Arc;

use jsift_tree::write_string;
use smol_str::SmolStr;

use crate::stream::event::Event;

/// Every event repeats its path, so longer ones would make the time quadratic.
const LONGEST_PATH: usize = 1024;

#[derive(Default)]
pub(super) struct Shown {
    /// Compact, and valid but for the closers of `levels`.
    json: String,
    /// How many of those closers stand at its end for now.
    lent_closers: usize,
    levels: Vec<Level>,
    /// The pointer to the latest value.
    path: String,
    /// The pointer to the part that is shown.
    root: String,
    /// The key of the next member.
    pub key: String,
    /// `None` unless events are wanted.
    log: Option<Log>,
}

struct Level {
    closer: char,
    path_len: usize,
    items: usize,
    is_shown: bool,
}

#[derive(Default)]
struct Log {
    events: Vec<Event>,
    /// The path of the latest value, unless that has no events.
    path: Option<Arc<str>>,
    /// Whether the events that were taken have left something to withdraw.
    has_shown: bool,
}

impl Shown {
    pub fn keep_events(&mut self) {
        self.log.get_or_insert_default();
    }

    pub fn take_events(&mut self, into: &mut Vec<Event>) {
        if let Some(log) = &mut self.log {
            log.has_shown = !self.json.is_empty();
            into.append(&mut log.events);
        }
    }

    /// Withdraws it all. Events that were not taken yet are never seen.
    pub fn clear(&mut self) {
        self.json.clear();
        self.levels.clear();
        self.path.clear();
        self.lent_closers = 0;
        if let Some(log) = &mut self.log {
            log.events.clear();
            log.events.extend(log.has_shown.then_some(Event::Cleared));
        }
    }

    /// Starts again, for a container of which the part at `root` is shown.
    pub fn restart(&mut self, root: &str) {
        self.clear();
        root.clone_into(&mut self.root);
    }

    /// The JSON so far, with all that is open closed.
    pub fn json(&mut self) -> Option<&str> {
        self.reopen();
        let len = self.json.len();
        let open = self.levels.iter().rev().filter(|level| level.is_shown);
        self.json.extend(open.map(|level| level.closer));
        self.lent_closers = self.json.len() - len;
        Some(&*self.json).filter(|json| !json.is_empty())
    }

    fn reopen(&mut self) {
        self.json.truncate(self.json.len() - std::mem::take(&mut self.lent_closers));
    }

    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    /// The closer of the innermost open container.
    pub fn closer(&self) -> Option<char> {
        self.levels.last().map(|level| level.closer)
    }

    /// Adds a number, a literal, or the empty string, object or array that a longer one starts as.
    pub fn value(&mut self, json: &str) {
        self.reopen();
        self.step_to_next_item();
        let path = below(&self.path, &self.root);
        if let Some(log) = &mut self.log {
            log.path = path.filter(|path| path.len() <= LONGEST_PATH).map(Arc::from);
            if let Some(path) = log.path.clone() {
                log.events.push(Event::Value { path, json: SmolStr::new(json) });
            }
        }
        let is_shown = path.is_some();
        if is_shown {
            self.write_item(json);
        }
        if let "{}" | "[]" = json {
            let closer = if json == "{}" { '}' } else { ']' };
            self.levels.push(Level { closer, path_len: self.path.len(), items: 0, is_shown });
            self.lent_closers = usize::from(is_shown);
        }
    }

    fn step_to_next_item(&mut self) {
        let Some(level) = self.levels.last_mut() else { return };
        self.path.truncate(level.path_len);
        self.path.push('/');
        if level.closer == ']' {
            self.path.push_str(itoa::Buffer::new().format(level.items));
        } else if self.key.contains(['~', '/']) {
            self.path.push_str(&self.key.replace('~', "~0").replace('/', "~1"));
        } else {
            self.path.push_str(&self.key);
        }
        level.items += 1;
    }

    fn write_item(&mut self, json: &str) {
        match self.levels.last().filter(|level| level.is_shown) {
            None => self.json.clear(),
            Some(level) => {
                if level.items > 1 {
                    self.json.push(',');
                }
                if level.closer == '}' {
                    write_string(&self.key, &mut self.json);
                    self.json.push(':');
                }
            }
        }
        self.json.push_str(json);
    }

    /// Appends to the string that is the latest value.
    pub fn text(&mut self, text: &str) {
        if text.is_empty() || below(&self.path, &self.root).is_none() {
            return;
        }
        self.reopen();
        // The piece takes the place of the closing quote.
        self.json.pop();
        if text.bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
            let opening_quote = self.json.len();
            write_string(text, &mut self.json);
            self.json.remove(opening_quote);
        } else {
            self.json.push_str(text);
            self.json.push('"');
        }
        if let Some(Log { events, path: Some(path), .. }) = &mut self.log {
            events.push(Event::Text { path: Arc::clone(path), text: SmolStr::new(text) });
        }
    }

    /// Ends the innermost container.
    pub fn close(&mut self) {
        self.reopen();
        self.json.extend(self.levels.pop().filter(|it| it.is_shown).map(|it| it.closer));
    }
}

/// The rest of `path`, if it leads through `root`.
fn below<'a>(path: &'a str, root: &str) -> Option<&'a str> {
    if root.is_empty() {
        return Some(path);
    }
    path.strip_prefix(root).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
