//! Tells from the start of a text whether it is a wrapper, and where its records are.

use std::io::{self, Cursor, Read};

use jsift_lexer::{Balance, FaultKind, Vectors};
use jsift_tree::{Index, Pointer};
use memchr::memchr;

use super::excerpt::{EXCERPT_BYTES, Excerpt};
use super::search::{AsRecord, EVERY, Search};
use super::walk::Walker;
use crate::error::WrapperError;
use crate::read::layout::Layout;
use crate::read::open::{Text, read};

/// A walker for `text`, if it is one object that is no record and has one array of records.
/// What is read of `text` is put back.
pub(crate) fn probe(
    text: &mut Text,
    layout: Layout,
    field: Option<&Pointer>,
    record_limit: usize,
) -> io::Result<Option<Walker>> {
    let mut head = Head { text, bytes: Vec::new(), has_ended: false };
    let walker = head.find_records(layout, field, record_limit);
    let (bytes, has_ended) = (Cursor::new(head.bytes), head.has_ended);
    let rest = std::mem::replace(text, Box::new(io::empty()));
    // A terminal would wait for a second end of input.
    *text = if has_ended { Box::new(bytes) } else { Box::new(bytes.chain(rest)) };
    walker
}

struct Head<'a> {
    text: &'a mut Text,
    bytes: Vec<u8>,
    has_ended: bool,
}

impl Head<'_> {
    fn find_records(
        &mut self,
        layout: Layout,
        field: Option<&Pointer>,
        record_limit: usize,
    ) -> io::Result<Option<Walker>> {
        let Some(start) = self.next_word(0)?.filter(|&at| self.bytes[at] == b'{') else {
            return Ok(None);
        };
        let (mut balance, mut fed, mut wanted) = (Balance::default(), start, EXCERPT_BYTES);
        loop {
            let end = balance.feed(&self.bytes[fed..], Vectors::best()).map(|len| fed + len);
            fed = self.bytes.len();
            if end.is_none() && fed < wanted && self.read_more()? {
                continue;
            }
            let Excerpt { json, fault } = Excerpt::of(&self.bytes[start..]);
            let (mut index, mut search) = (Index::default(), Search::new(field));
            let Ok(root) = index.parse_python(&json) else { return Ok(None) };
            if let Some(column) = search.column_of_replies(root) {
                return match end.map(|end| self.next_word(end)).transpose()?.flatten() {
                    Some(_) => Ok(None),
                    None => Err(WrapperError::Unclear(vec![column]).into()),
                };
            }
            let as_record = search.as_record(root);
            if as_record == AsRecord::Replied {
                return Ok(None);
            }
            search.inside(root, &mut Vec::new());

            let goes_on = fault == Some(FaultKind::Truncated) && end.is_none() && !self.has_ended;
            if search.arrays.is_empty() && search.keyed.is_empty() {
                if goes_on && fed <= record_limit {
                    wanted = (2 * fed).min(record_limit.saturating_add(1));
                    continue;
                }
                // Any other is read as a record, and then its fields are listed.
                if !goes_on || search.unknown.is_empty() {
                    return Ok(None);
                }
            }
            // The first of several records may lack a reply, or be damaged.
            let first_end = match fault {
                None => end,
                Some(_) if goes_on || layout != Layout::Lines => None,
                Some(_) => memchr(b'\n', &self.bytes[start..]).map(|len| start + len),
            };
            if first_end.map(|end| self.next_word(end)).transpose()?.flatten().is_some() {
                return Ok(None);
            }
            return match &search.arrays[..] {
                [only] if as_record == AsRecord::Other && is_one_array(only) => {
                    let unseen = fault.map(|_| Search::new(field));
                    Ok(Some(Walker::new(only.clone(), unseen)))
                }
                [] if !goes_on => Ok(None),
                _ => Err(WrapperError::Unclear(search.candidates()).into()),
            };
        }
    }

    /// The first byte from `at` on that is not white space. A very long blank counts as one.
    fn next_word(&mut self, mut at: usize) -> io::Result<Option<usize>> {
        let most = at + EXCERPT_BYTES;
        loop {
            at = self.bytes.len() - self.bytes[at..].trim_ascii_start().len();
            if at < self.bytes.len() || at > most {
                return Ok(Some(at.min(self.bytes.len() - 1)));
            } else if !self.read_more()? {
                return Ok(None);
            }
        }
    }

    fn read_more(&mut self) -> io::Result<bool> {
        let mut piece = [0; 32 << 10];
        let len = if self.has_ended { 0 } else { read(self.text, &mut piece)? };
        self.bytes.extend_from_slice(&piece[..len]);
        self.has_ended = len == 0;
        Ok(len > 0)
    }
}

fn is_one_array(records: &Pointer) -> bool {
    records.steps().iter().filter(|step| *step == EVERY).count() == 1
}
