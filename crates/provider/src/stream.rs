//! Joins a stream's chunks, live or saved, into the replies that would have come unstreamed.

use jsift_tree::{Index, Node, TextBuffer};

use crate::buffer::ReplyBuffer;
use crate::events::Events;
use crate::failure::ReplyFailure;
use crate::formats;
use crate::joined::Joined;
use crate::plain::may_be_events;
use crate::response::{Labels, Response};

/// Joins the chunks of a live stream.
#[derive(Default)]
pub struct Stream {
    joined: Joined,
    added: TextBuffer,
    buffer: ReplyBuffer,
}

impl Stream {
    /// Takes one chunk. Gives the text that it adds to the first choice, or none if that choice has
    /// stopped, or its text so far is not the reply.
    pub fn push(&mut self, chunk: Node) -> Option<&str> {
        let start = self.joined.choice(None).text.len();
        formats::join(chunk, &mut self.joined);
        let choice = self.joined.choice(None);
        self.added.clear();
        self.added.push_escaped(choice.text.get(start..)?);
        (!choice.has_stopped && !choice.has_calls()).then(|| self.added.as_str())
    }

    /// True if the first choice has a stop reason, and no text after it.
    pub fn has_stopped(&self) -> bool {
        self.joined.first().is_some_and(|choice| choice.has_stopped)
    }

    /// The replies so far. One that has not stopped has a failure.
    pub fn response(&mut self) -> Response<'_> {
        self.buffer.clear();
        self.joined.finish(&mut self.buffer);
        self.buffer.finish(Labels::default())
    }
}

/// Buffers to join a stream that a record holds.
#[derive(Default)]
pub(crate) struct Saved {
    joined: Joined,
    events: Events,
    index: Index,
}

impl Saved {
    /// Adds the replies of a list of chunks.
    pub fn read_list(&mut self, chunks: Node, buffer: &mut ReplyBuffer) {
        self.joined.clear();
        for chunk in chunks.elements() {
            formats::join(chunk, &mut self.joined);
        }
        self.joined.finish(buffer);
    }

    /// Adds the replies of a stream that was saved as text. False for any other text.
    pub fn read_text(&mut self, text: &str, buffer: &mut ReplyBuffer) -> bool {
        if may_be_events(text.as_bytes()) {
            self.read_events(text, buffer)
        } else {
            self.read_lines(text, buffer)
        }
    }

    /// The same, but false if the first line is a whole response: the lines are then choices.
    pub fn read_pieces(&mut self, lines: &str, buffer: &mut ReplyBuffer) -> bool {
        let mark = buffer.mark();
        let is_whole = self.read_text(lines.lines().next().unwrap_or_default(), buffer)
            && self.joined.first().is_some_and(|choice| choice.has_stopped);
        buffer.rewind(mark);
        !is_whole && self.read_text(lines, buffer)
    }

    /// Adds the replies of chunks that stand one a line. False if the first line is no chunk.
    fn read_lines(&mut self, text: &str, buffer: &mut ReplyBuffer) -> bool {
        let mut lines = text.lines().filter(|line| !line.trim_ascii().is_empty()).peekable();
        if !lines.peek().is_some_and(|line| self.index.parse(line).is_ok_and(formats::opens_stream))
        {
            return false;
        }
        self.joined.clear();
        for line in lines {
            join(line.as_bytes(), &mut self.index, &mut self.joined);
        }
        self.joined.finish(buffer);
        true
    }

    /// Adds the replies of server-sent events. False for a reply that merely starts like them.
    fn read_events(&mut self, text: &str, buffer: &mut ReplyBuffer) -> bool {
        let Self { joined, events, index } = self;
        joined.clear();
        events.clear();
        let (mut count, mut has_chunk) = (0, false);
        let mut take = |data: &[u8]| {
            count += 1;
            // A log may have lost the blank lines between the events.
            let is_whole = str::from_utf8(data).is_ok_and(|data| index.parse(data).is_ok());
            for data in data.split(|&byte| byte == b'\n' && !is_whole) {
                has_chunk |= data.starts_with(b"[DONE]") || join(data, index, joined);
            }
        };
        let mut bytes = text.as_bytes();
        while let Some(data) = events.next(&mut bytes) {
            take(data);
        }
        events.rest().map(take);
        if events.has_error() {
            joined.failure = Some(ReplyFailure::ProviderError);
        }
        let is_stream = has_chunk || count > 1 || count == 1 && text.starts_with("event:");
        if is_stream {
            joined.finish(buffer);
        }
        is_stream
    }
}

/// Joins a chunk that is still text. True if it is of a known kind.
fn join(data: &[u8], index: &mut Index, joined: &mut Joined) -> bool {
    let Some(chunk) = str::from_utf8(data).ok().and_then(|data| index.parse(data).ok()) else {
        joined.failure = Some(ReplyFailure::ProviderError);
        return false;
    };
    formats::join(chunk, joined)
}
