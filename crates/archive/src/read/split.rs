//! Cuts a text into chunks of whole records, without holding more than one record's worth.

use std::io;
use std::ops::Range;

use jsift_lexer::line::{BOM, count_breaks, is_space};
use jsift_lexer::{Balance, Vectors};
use jsift_tree::Pointer;
use memchr::{memchr, memrchr};

use crate::Options;
use crate::error::WrapperError;
use crate::read::layout::Layout;
use crate::read::ollama;
use crate::read::open::{Text, read};
use crate::read::wrapper::{Walker, probe};

/// A chunk, and the output made from it, stay in a core's own cache.
const CHUNK_BYTES: usize = 256 << 10;

/// Some whole records of one input.
#[derive(Default)]
pub(crate) struct Chunk {
    buffer: Vec<u8>,
    filled: usize,
    /// The input's index.
    pub input: usize,
    /// The number of the first line or record.
    pub first: u64,
    pub contents: Contents,
    /// True if the line before its first is an unfinished piece of a stream.
    pub starts_mid_stream: bool,
    /// The records that are members of an object: each one's number, and its key as JSON.
    keys: Vec<(u64, String)>,
}

#[derive(Default)]
pub(crate) enum Contents {
    #[default]
    Lines,
    /// `torn` if the text ended inside the last one.
    Documents {
        ranges: Vec<Range<usize>>,
        torn: bool,
    },
    Reply,
    /// One record over the limit, which is not kept.
    Oversized,
}

impl Chunk {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    /// The key of the record with this number, as JSON, if it is a member of an object.
    pub fn key(&self, number: u64) -> Option<&str> {
        let at = self.keys.binary_search_by_key(&number, |&(number, _)| number).ok()?;
        Some(&self.keys[at].1)
    }
}

pub(crate) struct Splitter {
    text: Text,
    layout: Layout,
    limit: usize,
    /// What was read past the previous chunk's last record.
    rest: Vec<u8>,
    next_number: u64,
    has_ended: bool,
    is_mid_stream: bool,
    /// Set while the rest of an oversized record is passed over.
    skipping: Option<Balance>,
    in_array: bool,
    field: Option<Pointer>,
    /// True until the text's start has shown whether it is a wrapper.
    may_be_wrapped: bool,
    wrapper: Option<Walker>,
    /// What stops the run once the records before it are handed out.
    problem: Option<WrapperError>,
}

impl Splitter {
    pub fn new(text: Text, layout: Layout, options: &Options) -> Self {
        let records = options.records.clone();
        let layout = if records.is_some() { Layout::Documents } else { layout };
        Self {
            text,
            layout,
            limit: options.max_record_bytes,
            rest: Vec::new(),
            next_number: 1,
            has_ended: false,
            is_mid_stream: false,
            skipping: None,
            in_array: false,
            field: options.field.clone(),
            may_be_wrapped: records.is_none()
                && matches!(layout, Layout::Lines | Layout::Documents),
            wrapper: records.map(|records| Walker::new(records, None)),
            problem: None,
        }
    }

    /// For a text that is some lines of a file, which is known to be no wrapper.
    pub fn starting_at(self, line: u64) -> Self {
        Self { next_number: line, may_be_wrapped: false, ..self }
    }

    /// Fills `chunk` with the next records. False if there are no more.
    pub fn next(&mut self, chunk: &mut Chunk) -> io::Result<bool> {
        if let Some(problem) = self.problem.take() {
            return Err(problem.into());
        } else if self.has_ended {
            return Ok(false);
        }
        if std::mem::take(&mut self.may_be_wrapped) {
            self.wrapper = probe(&mut self.text, self.layout, self.field.as_ref(), self.limit)?;
            self.layout = if self.wrapper.is_some() { Layout::Documents } else { self.layout };
        }
        // A buffer that grew for one large record is given back.
        chunk.buffer.resize(CHUNK_BYTES.max(self.rest.len()), 0);
        chunk.buffer.shrink_to(4 * CHUNK_BYTES);
        chunk.buffer[..self.rest.len()].copy_from_slice(&self.rest);
        (chunk.filled, chunk.first) = (self.rest.len(), self.next_number);
        chunk.keys.clear();
        self.rest.clear();
        self.skip_oversized(chunk)?;
        chunk.contents = match self.layout {
            Layout::Lines => self.lines(chunk)?,
            Layout::Documents | Layout::Array => self.documents(chunk)?,
            Layout::Reply => self.reply(chunk)?,
        };
        chunk.starts_mid_stream = self.is_mid_stream;
        let text = chunk.bytes().trim_ascii_end();
        if self.layout == Layout::Lines && !text.is_empty() {
            let last = &text[memrchr(b'\n', text).map_or(0, |at| at + 1)..];
            self.is_mid_stream = ollama::is_unfinished(last.strip_prefix(BOM).unwrap_or(last));
        }
        self.next_number += match &chunk.contents {
            Contents::Lines => count_breaks(chunk.bytes(), Vectors::best()) as u64,
            Contents::Documents { ranges, .. } => ranges.len() as u64,
            Contents::Reply | Contents::Oversized => 1,
        };
        Ok(true)
    }

    /// Reads more, into a larger buffer if need be. False at the end of the text.
    fn fill(&mut self, chunk: &mut Chunk) -> io::Result<bool> {
        if chunk.filled == chunk.buffer.len() {
            // Room is reserved by doubling, but touched only as it is needed.
            if chunk.buffer.capacity() < chunk.filled + CHUNK_BYTES {
                chunk.buffer.reserve_exact(
                    chunk.filled.min(self.limit.saturating_sub(chunk.filled)) + CHUNK_BYTES,
                );
            }
            chunk.buffer.resize(chunk.filled + CHUNK_BYTES, 0);
        }
        let len = if self.has_ended {
            0
        } else {
            read(&mut self.text, &mut chunk.buffer[chunk.filled..])?
        };
        chunk.filled += len;
        self.has_ended = len == 0;
        Ok(len > 0)
    }

    fn keep_from(&mut self, at: usize, chunk: &mut Chunk) {
        self.rest.extend_from_slice(&chunk.bytes()[at..]);
        chunk.filled = at;
    }

    fn skip_oversized(&mut self, chunk: &mut Chunk) -> io::Result<()> {
        let Some(mut balance) = self.skipping.take() else { return Ok(()) };
        while self.fill(chunk)? {
            let end = match self.layout {
                Layout::Lines => memchr(b'\n', chunk.bytes()).map(|at| at + 1),
                _ => balance.feed(chunk.bytes(), Vectors::best()),
            };
            let dropped = end.unwrap_or(chunk.filled);
            chunk.buffer.copy_within(dropped..chunk.filled, 0);
            chunk.filled -= dropped;
            if end.is_some() {
                break;
            }
        }
        Ok(())
    }

    fn lines(&mut self, chunk: &mut Chunk) -> io::Result<Contents> {
        let mut searched = 0;
        loop {
            if let Some(last) = memrchr(b'\n', &chunk.bytes()[searched..]) {
                self.keep_from(searched + last + 1, chunk);
                return Ok(Contents::Lines);
            }
            searched = chunk.filled;
            if searched > self.limit {
                self.skipping = Some(Balance::default());
                return Ok(Contents::Oversized);
            }
            if !self.fill(chunk)? {
                return Ok(Contents::Lines);
            }
        }
    }

    fn reply(&mut self, chunk: &mut Chunk) -> io::Result<Contents> {
        while chunk.filled <= self.limit && self.fill(chunk)? {}
        self.has_ended = true;
        Ok(if chunk.filled > self.limit { Contents::Oversized } else { Contents::Reply })
    }

    fn documents(&mut self, chunk: &mut Chunk) -> io::Result<Contents> {
        let (mut ranges, mut start, mut at) = (Vec::new(), 0, 0);
        let (mut balance, vectors) = (None::<Balance>, Vectors::best());
        loop {
            if balance.is_none() {
                match self.separators(&chunk.bytes()[at..]) {
                    Ok(len) => at += len,
                    Err(problem) => {
                        self.problem = Some(problem);
                        return Ok(Contents::Documents { ranges, torn: false });
                    }
                }
                (start, balance) = (at, (at < chunk.filled).then(Balance::default));
            }
            if let Some(len) =
                balance.as_mut().and_then(|open| open.feed(&chunk.bytes()[at..], vectors))
            {
                // A stray closer is a record too, if a bad one.
                at = (at + len).max(start + 1);
                if let Some(key) = self.wrapper.as_mut().and_then(Walker::pass_record) {
                    let number = chunk.first + ranges.len() as u64;
                    chunk.keys.push((number, String::from_utf8_lossy(key).into_owned()));
                }
                ranges.push(start..at);
                balance = None;
                continue;
            }
            if !ranges.is_empty() {
                self.keep_from(start, chunk);
                return Ok(Contents::Documents { ranges, torn: false });
            }
            if balance.is_none() {
                (start, chunk.filled) = (0, 0);
            } else if chunk.filled - start > self.limit {
                self.skipping = balance;
                self.wrapper.as_mut().and_then(Walker::pass_record);
                return Ok(Contents::Oversized);
            }
            at = chunk.filled;
            if !self.fill(chunk)? {
                let is_open = self.wrapper.as_mut().map_or(Ok(self.in_array), Walker::finish)?;
                let torn = balance.is_some() || is_open;
                ranges.extend(torn.then_some(start..chunk.filled));
                return Ok(Contents::Documents { ranges, torn });
            }
        }
    }

    /// The number of bytes before the next record.
    fn separators(&mut self, bytes: &[u8]) -> Result<usize, WrapperError> {
        if let Some(wrapper) = &mut self.wrapper {
            return wrapper.advance(bytes);
        }
        let is_separator = |&&byte: &&u8| {
            let is_bracket =
                self.layout == Layout::Array && byte == if self.in_array { b']' } else { b'[' };
            self.in_array ^= is_bracket;
            is_bracket || is_space(byte) || byte == b',' || BOM.contains(&byte)
        };
        Ok(bytes.iter().take_while(is_separator).count())
    }
}
