//! Reads the body of one response, within its limits.

use std::io::{ErrorKind, Read};
use std::time::Instant;

use jsift_policy::{Event, Policy};
use jsift_provider::{Events, Stream};
use jsift_tree::Index;

use crate::classify::{Reply, by_own_code, error_in, first_choice, read};
use crate::{Failure, FailureKind};

pub(super) struct Received {
    pub reply: Reply,
    /// False after hanging up. The reply then has a flaw.
    pub is_whole: bool,
}

/// A body that must end by a size and a time.
pub(super) struct Limited {
    body: Box<dyn Read>,
    room: u64,
    deadline: Instant,
    buffer: Vec<u8>,
}

impl Limited {
    pub fn new(body: Box<dyn Read>, room: u64, deadline: Instant) -> Self {
        Self { body, room, deadline, buffer: vec![0; 16 << 10] }
    }

    fn next_chunk(&mut self) -> Result<Option<&[u8]>, FailureKind> {
        // A socket's timeout never fires while padding trickles in, so the clock is read here.
        while Instant::now() < self.deadline {
            match self.body.read(&mut self.buffer) {
                Ok(0) => return Ok(None),
                Ok(count) => {
                    self.room = self.room.checked_sub(count as u64).ok_or(FailureKind::TooLarge)?;
                    return Ok(Some(&self.buffer[..count]));
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::TimedOut => break,
                Err(_) => return Err(FailureKind::BrokenOff),
            }
        }
        Err(FailureKind::Timeout)
    }

    fn into_bytes(mut self) -> Result<Vec<u8>, FailureKind> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.next_chunk()? {
            bytes.extend_from_slice(chunk);
        }
        Ok(bytes)
    }
}

/// The reply in a body. Of a stream, only until it is lost under the policy `watcher`.
pub(super) fn receive(
    status: u16,
    is_events: bool,
    body: Limited,
    watcher: Option<&Policy>,
) -> Result<Received, Failure> {
    let bytes = match status {
        200 if is_events => return follow(body, watcher),
        200 => body.into_bytes()?,
        // The status is the better reason, even if its body cannot be read.
        _ => body.into_bytes().unwrap_or_default(),
    };
    Ok(Received { reply: read(status, &bytes)?, is_whole: true })
}

fn follow(mut body: Limited, watcher: Option<&Policy>) -> Result<Received, Failure> {
    let (mut events, mut chunks, mut index) =
        (Events::default(), Stream::default(), Index::default());
    let mut stream = watcher.map(Policy::stream);
    // The body up to its first event. If none comes, it was not a stream.
    let mut head = Some(Vec::new());
    let (mut has_begun, mut is_done) = (false, false);
    while !is_done && let Some(mut bytes) = body.next_chunk()? {
        head.iter_mut().for_each(|head| head.extend_from_slice(bytes));
        while let Some(data) = events.next(&mut bytes) {
            head = None;
            is_done = data.starts_with(b"[DONE]");
            if is_done {
                break;
            }
            let chunk = str::from_utf8(data).ok().and_then(|data| index.parse(data).ok());
            let chunk = chunk.ok_or(FailureKind::BadResponse)?;
            if let Some(error) = error_in(chunk) {
                return Err(by_own_code(error));
            }
            has_begun = true;
            let Some((watching, text)) = stream.as_mut().zip(chunks.push(chunk)) else {
                stream = None;
                continue;
            };
            if let Some(&Event::Lost(reason)) = watching.push(text).last() {
                // Dropping the body closes the connection, which cancels the generation.
                let reply = Reply { text: watching.text().to_owned(), flaw: Some(reason) };
                return Ok(Received { reply, is_whole: false });
            }
        }
    }
    // Half an event may have been an error, which can follow the stop reason.
    if !is_done && events.rest().is_some_and(|data| !data.starts_with(b"[DONE]")) {
        return Err(FailureKind::BrokenOff.into());
    }
    let reply = match head.as_deref().map(<[u8]>::trim_ascii_start) {
        Some(whole @ [b'{' | b'<', ..]) => read(200, whole)?,
        _ if events.has_error() => return Err(FailureKind::ProviderError.into()),
        _ if chunks.has_stopped() => first_choice(chunks.response())?,
        // Without a stop reason the stream broke off, however cleanly it closed.
        _ if has_begun => return Err(FailureKind::BrokenOff.into()),
        _ => return Err(FailureKind::EmptyResponse.into()),
    };
    Ok(Received { reply, is_whole: true })
}
