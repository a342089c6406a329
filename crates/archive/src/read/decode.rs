//! Turns a chunk's records into entries.

use jsift_lexer::FaultKind;
use jsift_lexer::line::{BOM, is_break};
use jsift_policy::Reason;
use jsift_provider::{Failure, NoReply, Reader, Reply, Response, is_envelope, stop_in};
use jsift_tree::{Index, Node, Pointer, Type};
use memchr::memchr_iter;

use crate::read::split::{Chunk, Contents};
use crate::{Archive, Entry, Error, Missing};

const OVERSIZED: &str = "over the record limit";

/// What a chunk showed of whether the archive has replies at all.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub has_reply: bool,
    /// The number of records that are JSON and have no reply.
    pub without_reply: usize,
    /// The input and the field names of the first such record.
    pub example: Option<(String, String)>,
}

/// One thread's room for records.
#[derive(Default)]
pub(crate) struct Decoder {
    index: Index,
    reader: Reader,
    envelopes: Envelopes,
}

struct Place<'a> {
    archive: &'a Archive,
    name: &'a str,
    is_csv: bool,
    survey: Survey,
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
            Place { archive, name: &input.name, is_csv: chunk.is_csv, survey: Survey::default() };
        let bytes = chunk.bytes();
        // One check of the whole chunk nearly always spares each record its own.
        let all_text = simdutf8::basic::from_utf8(bytes).ok();
        let text = |start: usize, end: usize| match all_text {
            _ if end - start > archive.options.max_record_bytes => Err(OVERSIZED),
            _ if chunk.is_csv && bytes[start..end] == *jsift_table::OVERSIZED_ROW.as_bytes() => {
                Err(OVERSIZED)
            }
            Some(text) => text.get(start..end).ok_or("not UTF-8"),
            None => simdutf8::basic::from_utf8(&bytes[start..end]).map_err(|_| "not UTF-8"),
        };
        match &chunk.contents {
            Contents::Lines => {
                let mut start = 0;
                for (line, end) in
                    (chunk.first..).zip(memchr_iter(b'\n', bytes).chain([bytes.len()]))
                {
                    // Files that were joined with `cat` have a byte-order mark at each seam.
                    start += if bytes[start..end].starts_with(BOM) { BOM.len() } else { 0 };
                    if !bytes[start..end].trim_ascii_start().is_empty() {
                        self.record(&mut place, line, text(start, end), visit)?;
                    }
                    start = bytes.len().min(end + 1);
                }
            }
            Contents::Documents { ranges, torn } => {
                for (line, range) in (chunk.first..).zip(ranges) {
                    let document = text(range.start, range.end);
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
                visit(&match text(0, bytes.len()) {
                    Ok(text) => Entry { text, ..place.entry(1) },
                    Err(cause) => place.bad(1, cause),
                });
            }
            Contents::Oversized => visit(&place.bad(chunk.first, OVERSIZED)),
        }
        Ok(place.survey)
    }

    /// Visits a record's entries. Returns the offset of its fault if it is malformed JSON.
    #[inline]
    fn record(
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
            Some(pointer) => pointer
                .find(record)
                .ok_or(NoReply::Missing)
                .and_then(|value| self.reader.read_field(value)),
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
                place.survey.without_reply += 1;
                place
                    .survey
                    .example
                    .get_or_insert_with(|| (place.name.to_owned(), field_names(record)));
                visit(&Entry { id: own_id(), record: Some(record), ..place.bad(line, "no reply") });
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
        let around = options.field.as_ref().and_then(|pointer| stop_around(record, pointer));
        let outer_failure = around.map(Reason::from).or(quarantined_failure(record));
        let mut visit_reply = |reply: Reply| {
            let missing = reply.failure.map(Reason::from).or(outer_failure).map(Missing::Provider);
            let (text, choice, call) = (reply.text, reply.choice, reply.call);
            visit(&Entry {
                id,
                model,
                choice,
                call,
                record: Some(record),
                text,
                missing,
                ..place.entry(line)
            });
        };
        for reply in response.replies() {
            match self.envelopes.open(&reply) {
                Some(inner) => inner.replies().for_each(&mut visit_reply),
                None => visit_reply(reply),
            }
        }
        Ok(None)
    }
}

/// Room to read a provider's response that was stored as the text of a reply.
#[derive(Default)]
struct Envelopes(Index, Reader);

impl Envelopes {
    #[inline]
    fn open<'a>(&'a mut self, reply: &Reply<'a>) -> Option<Response<'a>> {
        let first_key = reply.text.strip_prefix('{')?.trim_ascii_start();
        let may_be_one = [r#""id""#, r#""choices""#, r#""candidates""#, r#""object""#]
            .iter()
            .any(|key| first_key.starts_with(key));
        let is_plain = may_be_one && reply.choice.is_none() && reply.failure.is_none();
        let envelope =
            is_plain.then(|| self.0.parse(reply.text).ok())?.filter(|&value| is_envelope(value))?;
        self.1.read(envelope).ok()
    }
}

/// A stop reason in any object on the way to the field that the user named.
fn stop_around(record: Node, field: &Pointer) -> Option<Failure> {
    let mut steps = field.steps().iter();
    let on_the_way = std::iter::successors(Some(record), |node| node.child(steps.next()?));
    on_the_way.take(field.steps().len()).find_map(stop_in)
}

impl<'a> Place<'a> {
    fn entry(&self, line: u64) -> Entry<'a> {
        let inputs = &self.archive.inputs;
        let file = (inputs.has_folder || inputs.files.len() > 1).then_some(self.name);
        Entry { is_from_csv: self.is_csv, ..Entry::new(file, line) }
    }

    fn bad(&self, line: u64, cause: &'static str) -> Entry<'a> {
        Entry { missing: Some(Missing::BadRecord(cause)), ..self.entry(line) }
    }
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

fn field_names(record: Node) -> String {
    const MOST: usize = 30;
    let short = |key: Node| format!("{:?}", key.text().chars().take(40).collect::<String>());
    let mut names: Vec<_> = record.members().take(MOST).map(|(key, _)| short(key)).collect();
    names.extend(record.members().nth(MOST).map(|_| "and more".to_owned()));
    match record.kind() {
        _ if record.members().any(|(_, value)| {
            value.json().len() > record.json().len() / 2 && value.as_str().is_none()
        }) =>
        {
            format!(
                "the fields {} (if one of them holds the records, save those as JSON Lines or as a plain array)",
                names.join(", ")
            )
        }
        Type::Object if !names.is_empty() => format!("the fields {}", names.join(", ")),
        other => format!("no fields: it is of the type {}", other.name()),
    }
}
