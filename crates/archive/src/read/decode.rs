//! Turns a chunk's records into entries.

use std::cell::Cell;

use jsift_lexer::FaultKind;
use jsift_lexer::line::{BOM, is_break};
use jsift_policy::Reason;
use jsift_provider::{NoReply, Reader, Reply, ReplyFailure, Use, is_plain_text};
use jsift_tree::{Index, Node, Pointer, quote};
use memchr::memchr;

use crate::read::ollama;
use crate::read::quick::{self, Layout, Matched, Parts, Quick, Unindexed};
use crate::read::split::{Chunk, Contents};
use crate::read::survey::{Survey, field_names};
use crate::{Archive, Entry, Error, Missing};

type Label = Option<std::ops::Range<usize>>;

pub(super) const OVERSIZED: &str = "over the record limit";

/// A plain reply that stands in for a record's own.
pub(super) const PROBE: &str = " {probe} ";

/// Learning a layout reads a record several times over, which is too dear for a larger one.
const MOST_LESSON_BYTES: usize = 64 << 10;

/// One thread's buffers for records.
#[derive(Default)]
pub(crate) struct Decoder {
    index: Index,
    reader: Reader,
    quick: Quick,
    spare_index: Cell<Index>,
}

pub(super) struct Place<'a> {
    pub archive: &'a Archive,
    pub name: &'a str,
    pub is_csv: bool,
    pub survey: Survey,
}

impl Decoder {
    pub fn decode(
        &mut self,
        archive: &Archive,
        chunk: &Chunk,
        visit: &mut impl FnMut(&Entry),
    ) -> Result<Survey, Error> {
        let input = &archive.inputs.files[chunk.input];
        let mut place =
            Place { archive, name: &input.name, is_csv: false, survey: Survey::default() };
        let bytes = chunk.bytes();
        // One check of the whole chunk nearly always spares each record its own.
        let all_text = simdutf8::basic::from_utf8(bytes).ok();
        let text = |start: usize, end: usize| match all_text {
            _ if end - start > archive.options.max_record_bytes => Err(OVERSIZED),
            Some(text) => text.get(start..end).ok_or("not UTF-8"),
            None => simdutf8::basic::from_utf8(&bytes[start..end]).map_err(|_| "not UTF-8"),
        };
        match &chunk.contents {
            Contents::Lines => {
                let (mut start, mut is_mid_stream) = (0, chunk.starts_mid_stream);
                let ends_line =
                    |end: usize| matches!(bytes[end..], [] | [b'\n', ..] | [b'\r', b'\n', ..]);
                for line in chunk.first.. {
                    if start >= bytes.len() {
                        break;
                    }
                    let matched = all_text
                        .filter(|_| !is_mid_stream)
                        .and_then(|all| self.quickly(&place, line, all, start, ends_line, visit));
                    if let Some(end) = matched {
                        start = end + if bytes[end..].starts_with(b"\r") { 2 } else { 1 };
                        continue;
                    }
                    let end = memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |len| start + len);
                    // Files that were joined with `cat` have a byte-order mark at each seam.
                    start += if bytes[start..end].starts_with(BOM) { BOM.len() } else { 0 };
                    if !bytes[start..end].trim_ascii_start().is_empty() {
                        let mut has_failed = false;
                        self.record(&mut place, line, text(start, end), &mut |entry| {
                            has_failed |= entry.missing.is_some();
                            if is_mid_stream { visit(&as_tail(entry)) } else { visit(entry) }
                        })?;
                        is_mid_stream = has_failed && ollama::is_unfinished(&bytes[start..end]);
                        self.may_learn(&place, text(start, end));
                    }
                    start = end + 1;
                }
            }
            Contents::Documents { ranges, torn } => {
                let mut key_index = Index::default();
                for (line, range) in (chunk.first..).zip(ranges) {
                    let key = chunk.key(line).and_then(|key| key_index.parse(key).ok());
                    let visit =
                        &mut |entry: &Entry| visit(&Entry { id: entry.id.or(key), ..*entry });
                    let is_whole = |end| end == range.end;
                    if all_text
                        .and_then(|all| {
                            self.quickly(&place, line, all, range.start, is_whole, visit)
                        })
                        .is_some()
                    {
                        continue;
                    }
                    let document = text(range.start, range.end);
                    self.may_learn(&place, document);
                    // A record that lost its brace ends at the bracket of the array around it.
                    let is_mismatched =
                        matches!(bytes[range.clone()], [b'{', .., b']'] | [b'[', .., b'}']);
                    if self.record(&mut place, line, document, visit)?.is_some_and(|at| {
                        *torn || is_mismatched || is_break(bytes[range.start + at])
                    }) {
                        return Err(Error::Derailed { name: place.name.to_owned(), line });
                    }
                }
            }
            Contents::Reply => {
                place.survey.has_reply = true;
                match text(0, bytes.len()) {
                    Ok(text) if is_plain_text(text) => visit(&Entry { text, ..place.entry(1) }),
                    // It may be a saved response or stream, as a record's string may.
                    Ok(text) => _ = self.record(&mut place, 1, Ok(&quote(text)), visit)?,
                    Err(cause) => visit(&place.bad(1, cause)),
                }
            }
            Contents::Oversized => visit(&place.bad(chunk.first, OVERSIZED)),
        }
        place.survey.has_reply |= self.quick.has_layout();
        Ok(place.survey)
    }

    /// Visits the record at `start` if it is laid out as the earlier ones were, and returns its end.
    #[inline]
    fn quickly(
        &mut self,
        place: &Place,
        line: u64,
        text: &str,
        start: usize,
        ends_at: impl FnOnce(usize) -> bool,
        visit: &mut impl FnMut(&Entry),
    ) -> Option<usize> {
        let options = &place.archive.options;
        let fits = |end| end - start <= options.max_record_bytes && ends_at(end);
        let Matched { reply, id, model, end } =
            self.quick.read(text, start, options.vectors, fits)?;
        let fields = &Unindexed::new(&text[start..end], &self.spare_index);
        visit(&Entry { id, model, fields, text: reply, ..place.entry(line) });
        Some(end)
    }

    #[inline]
    fn may_learn(&mut self, place: &Place, record: Result<&str, &'static str>) {
        if self.quick.is_lesson_due() {
            let layout = record
                .ok()
                .filter(|text| text.len() <= MOST_LESSON_BYTES)
                .and_then(|text| self.layout_of(place, text.trim_ascii_end()));
            self.quick.learn(layout);
        }
    }

    /// The layout of a record whose one reply is one of its strings, whatever that holds.
    #[cold]
    fn layout_of(&mut self, place: &Place, text: &str) -> Option<Layout> {
        let mut index = Index::default();
        let record = index
            .parse_python(text)
            .ok()
            .filter(|record| record.get("format").and(record.get("verdict")).is_none())?;
        let values = quick::values(record, &place.archive.options)?;
        let (reply, id, model) = self.sole_reply(place, text)?;
        let source = values.iter().find(|it| it.used_as != Use::Ignored && it.node.is(&reply))?;
        let parts = Parts { reply: source.node.range(), id, model };
        // Equal text may be chance, so the reader is shown another in its place.
        let probe =
            format!("{}\"{PROBE}\"{}", &text[..parts.reply.start], &text[parts.reply.end..]);
        (self.sole_reply(place, &probe)?.0 == PROBE).then(|| Layout::new(text, &values, &parts))?
    }

    /// What the general reader finds in a record with one plain reply: that, and where its id and
    /// model are.
    pub(super) fn sole_reply(
        &mut self,
        place: &Place,
        text: &str,
    ) -> Option<(String, Label, Label)> {
        let mut found = Vec::new();
        let mut visit = |entry: &Entry| {
            let is_plain =
                entry.missing.is_none() && entry.choice.is_none() && entry.call.is_none();
            let [id, model] = [entry.id, entry.model].map(|label| label.map(Node::range));
            found.push(
                (is_plain && is_plain_text(entry.text)).then(|| (entry.text.to_owned(), id, model)),
            );
        };
        self.record(&mut Place { survey: Survey::default(), ..*place }, 0, Ok(text), &mut visit)
            .ok()?;
        found.pop().filter(|_| found.is_empty())?
    }

    /// Visits a record's entries. Returns the offset of its fault if it is malformed JSON.
    #[inline]
    pub(super) fn record(
        &mut self,
        place: &mut Place,
        line: u64,
        text: Result<&str, &'static str>,
        visit: &mut impl FnMut(&Entry),
    ) -> Result<Option<usize>, Error> {
        let options = &place.archive.options;
        let record = match text.map(|text| self.index.parse_python(text)) {
            Ok(Ok(record)) => record,
            Ok(Err(fault)) => {
                let is_cut_off = fault.kind == FaultKind::Truncated
                    || text.is_ok_and(|text| text.as_bytes()[fault.at..].trim_ascii().is_empty());
                visit(&place.bad(line, if is_cut_off { "cut off" } else { "not well-formed" }));
                return Ok((!is_cut_off).then_some(fault.at));
            }
            Err(cause) => {
                visit(&place.bad(line, cause));
                return Ok(None);
            }
        };
        let own_id =
            || options.id.as_ref().map_or_else(|| record.get("id"), |pointer| pointer.find(record));
        let response = match &options.field {
            None => self.reader.read(record),
            Some(pointer) => self.reader.read_field(record, pointer),
        };
        let response = match response {
            Ok(response) => response,
            Err(NoReply::Unclear) => {
                return Err(Error::UnclearField {
                    name: place.name.to_owned(),
                    line,
                    fields: field_names(record),
                });
            }
            Err(NoReply::Missing) => {
                place.survey.add_without_reply(place.name, record, options.field.as_ref());
                visit(&Entry { id: own_id(), fields: &record, ..place.bad(line, "no reply") });
                return Ok(None);
            }
        };
        place.survey.has_reply = true;
        let (id, model) = match (&options.id, &options.field) {
            (None, None) => (response.id, response.model),
            (None, Some(_)) => (
                record.get("custom_id").or_else(own_id).or(response.id),
                record.get("model").or(response.model),
            ),
            (Some(_), _) => (own_id(), response.model.or_else(|| record.get("model"))),
        };
        let outer_failure = quarantined_failure(record);
        for whole_choice in response.choices() {
            for Reply { text, choice, call, failure, .. } in whole_choice.replies() {
                visit(&Entry {
                    id,
                    model,
                    choice,
                    call,
                    whole_choice: Some(&whole_choice),
                    fields: &record,
                    text,
                    missing: failure.map(Reason::from).or(outer_failure).map(Missing::Provider),
                    ..place.entry(line)
                });
            }
        }
        Ok(None)
    }
}

impl<'a> Place<'a> {
    pub fn entry(&self, line: u64) -> Entry<'a> {
        let inputs = &self.archive.inputs;
        let file = (inputs.has_folder || inputs.files.len() > 1).then_some(self.name);
        Entry { is_from_csv: self.is_csv, ..Entry::new(file, line) }
    }

    pub fn bad(&self, line: u64, cause: &'static str) -> Entry<'a> {
        Entry { missing: Some(Missing::BadRecord(cause)), ..self.entry(line) }
    }
}

/// Rejects an entry that follows a stream's unfinished chunk, if it is that stream's last.
#[cold]
fn as_tail<'a>(entry: &Entry<'a>) -> Entry<'a> {
    let is_last = entry.fields.find(&Pointer::from_iter(["done"])).is_some();
    let failure = is_last.then_some(Missing::Provider(ReplyFailure::ProviderError.into()));
    Entry { missing: entry.missing.or(failure), ..*entry }
}

/// A quarantined reply that its provider had cut off or refused stays so under every policy.
#[inline]
fn quarantined_failure(record: Node) -> Option<Reason> {
    record.members().next().filter(|(key, _)| key.is("format"))?;
    let verdict = record
        .get("verdict")
        .filter(|verdict| verdict.get("by").is_some_and(|by| by.is("provider")))?;
    Reason::from_code(verdict.get("reason")?.escaped()?)
}
