//! Goes from a record to its replies, and heeds the ending of every object on the way.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::failure::ReplyFailure;
use crate::fields::Field;
use crate::formats::{self, batch, flat, http, transcript};
use crate::message::{Message, Speaker};
use crate::names::Name;
use crate::parts;
use crate::plain::{is_sdk_error, may_be_stored};
use crate::record::{Found, Record};
use crate::response::{Labels, NoReply};
use crate::sink::Sink;
use crate::stored::{KeptLabels, Scratch};
use crate::stream::Saved;

/// How many values may wrap a body. A batch line takes two; the limit bounds the recursion.
const MAX_WRAPPERS: usize = 4;

/// Why a value gave no replies. It then adds none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Miss {
    Missing,
    Unclear,
    /// It is no format, so it may be an answer that was parsed before it was saved.
    Parsed,
}

impl From<Miss> for NoReply {
    fn from(miss: Miss) -> Self {
        if miss == Miss::Unclear { Self::Unclear } else { Self::Missing }
    }
}

type Outcome<'a> = Result<Labels<'a>, Miss>;

pub(crate) struct Walk<'w> {
    pub buffer: &'w mut ReplyBuffer,
    pub saved: &'w mut Saved,
    pub kept: &'w mut KeptLabels,
    /// One for each string that may yet be opened inside another.
    pub scratches: &'w mut [Scratch],
}

impl Walk<'_> {
    /// Adds the replies of a value that lies inside `depth` others.
    #[inline]
    pub fn value<'a>(&mut self, value: Node<'a>, depth: usize) -> Outcome<'a> {
        match value.kind() {
            Type::String => self.string(value, depth),
            _ if depth > MAX_WRAPPERS => Err(Miss::Missing),
            Type::Object => self.object(value, depth),
            Type::Array => self.list(value, depth),
            _ => Err(Miss::Missing),
        }
    }

    /// Adds the replies at the end of a path that the user named.
    pub fn field<'a>(&mut self, value: Node<'a>, path: &[String], is_top: bool) -> Outcome<'a> {
        let Some((step, rest)) = path.split_first() else {
            return match self.value(value, 1) {
                Err(Miss::Parsed) => Ok(self.answer(value)),
                outcome => outcome,
            };
        };
        if value.kind() == Type::String {
            let opened = self.with_scratch(|walk, scratch| {
                Some(walk.field(scratch.open(value).ok()?, path, false))
            });
            return opened.unwrap_or(Err(Miss::Missing));
        }
        let (record, name) = (&mut Record::of(value), Name::of(step));
        // The named cell is the model's text, unless it is a transcript.
        let reply = name.filter(|&name| rest.is_empty() && name != Name::Turns);
        if record.shape.has_packed_cell
            && let Some(outcome) = self.with_scratch(|walk, scratch| {
                Some(walk.field(scratch.unpack(value, reply)?, path, is_top))
            })
        {
            return outcome;
        }
        let is_words = matches!(
            name,
            Some(
                Name::Text | Name::Content | Name::Parts | Name::Value | Name::Data | Name::Kwargs
            )
        );
        // The user has named the field, so a role that is not known is a label.
        let is_label =
            record.role.is_some() && Message::of(value).speaker() == Some(Speaker::Unknown);
        if is_words && !is_label && flat::is_aside(value, record, is_top) {
            return Err(Miss::Missing);
        }
        let mark = self.buffer.mark();
        let inner =
            value.child(step).map_or(Err(Miss::Missing), |child| self.field(child, rest, false));
        let is_reply = is_words || rest.is_empty() && inner.is_ok() && name != Some(Name::Refusal);
        let is_refused = is_reply && flat::has_refusal(value, record);
        self.buffer.fail_since(mark, is_refused.then_some(ReplyFailure::Refused));
        record.ending.share_out(value, self.buffer, mark);
        // A record that lacks the field is not made a reply by a status that may be a label.
        if inner.is_ok() || record.ending.is_stated || record.ending.has_error || !is_top {
            self.buffer.fail_since(mark, formats::failure_around(value, record));
        }
        self.close(value, record, mark, inner)
    }

    /// Reads a value that is held in the next [`Scratch`]. None if all are in use, or if `read` gives none.
    fn with_scratch<'a>(
        &mut self,
        read: impl for<'r> FnOnce(&mut Walk, &'r mut Scratch) -> Option<Outcome<'r>>,
    ) -> Option<Outcome<'a>> {
        let (scratch, scratches) = self.scratches.split_first_mut()?;
        let outcome = read(
            &mut Walk { buffer: self.buffer, saved: self.saved, kept: self.kept, scratches },
            scratch,
        )?;
        Some(outcome.map(|labels| {
            self.kept.keep(labels);
            Labels::default()
        }))
    }

    #[inline]
    fn string<'a>(&mut self, string: Node<'a>, depth: usize) -> Outcome<'a> {
        self.buffer.push_text(string.word());
        if may_be_stored(self.buffer.open_text()) {
            self.buffer.drop_text();
            if self.scratches.is_empty() {
                return Err(Miss::Missing);
            }
            if let Some(outcome) =
                self.with_scratch(|walk, scratch| walk.stored(scratch.open(string), depth))
            {
                return outcome;
            }
            self.buffer.push_text(string.word());
        }
        self.buffer.end_choice(None);
        Ok(Labels::default())
    }

    /// Reads a response or a stream that was stored as a string. None if a model may have written it.
    fn stored<'a>(&mut self, opened: Result<Node<'a>, &str>, depth: usize) -> Option<Outcome<'a>> {
        let is_stream = match opened {
            Ok(value) if self.join_strings(value) => true,
            Ok(value) => return is_stored(value).then(|| self.value(value, depth.min(1))),
            Err(text) if is_sdk_error(text.as_bytes()) => {
                self.buffer.end_choice(Some(ReplyFailure::ProviderError));
                true
            }
            Err(text) => self.saved.read_text(text, self.buffer),
        };
        is_stream.then(|| Ok(Labels::default()))
    }

    /// Adds the replies of a stream whose chunks were each stored as a string. False for any other value.
    fn join_strings(&mut self, list: Node) -> bool {
        let Some(scratch) = self.scratches.first_mut().filter(|_| flat::is_texts(list)) else {
            return false;
        };
        scratch.chunk_lines(list).is_some_and(|lines| self.saved.read_pieces(lines, self.buffer))
    }

    fn answer<'a>(&mut self, answer: Node) -> Labels<'a> {
        self.buffer.push_answer(answer);
        Labels::default()
    }

    fn list<'a>(&mut self, list: Node<'a>, depth: usize) -> Outcome<'a> {
        let first = list.at(0).ok_or(Miss::Missing)?;
        if formats::opens_stream(first) {
            return self.follow(Found::Chunks(list, Labels::default()), depth);
        }
        if self.join_strings(list) {
            return Ok(Labels::default());
        }
        // At the top, any other list is a row of columns or a parsed answer.
        if depth == 0 && transcript::is_turns(list) {
            let found = formats::read_list(list, self.buffer).unwrap_or(Found::Nothing);
            return self.follow(found, depth);
        }
        if depth > 0
            && let Some(found) = formats::read_list(list, self.buffer)
        {
            return self.follow(found, depth);
        }
        if depth > 0 && flat::is_texts(list) || is_stored(first) {
            return self.choices(list, depth);
        }
        Err(Miss::Parsed)
    }

    /// Reads each element as a choice, and so each element of a list in it.
    fn choices<'a>(&mut self, list: Node<'a>, depth: usize) -> Outcome<'a> {
        let (mark, mut labels) = (self.buffer.mark(), Labels::default());
        for element in list.elements() {
            let alone = Some(element).filter(|element| element.kind() != Type::Array);
            for choice in element.elements().chain(alone) {
                match self.value(choice, depth + 1) {
                    Ok(inner) => labels = labels.or(inner),
                    Err(_) => self.buffer.end_choice(None),
                }
            }
        }
        self.buffer.number_choices(mark);
        if self.buffer.mark() == mark { Err(Miss::Missing) } else { Ok(labels) }
    }

    #[inline]
    fn follow<'a>(&mut self, found: Found<'a>, depth: usize) -> Outcome<'a> {
        match found {
            Found::Replies => Ok(Labels::default()),
            Found::Nothing => Err(Miss::Missing),
            Found::Choices(list, labels) => Ok(labels.or(self.choices(list, depth)?)),
            Found::Inside(value, labels) => match self.value(value, depth + 1) {
                Err(Miss::Parsed) => Err(Miss::Missing),
                inner => Ok(labels.or(inner?)),
            },
            Found::Chunks(chunks, labels) => {
                self.saved.read_list(chunks, self.buffer);
                Ok(labels)
            }
        }
    }

    fn object<'a>(&mut self, object: Node<'a>, depth: usize) -> Outcome<'a> {
        let (record, mark) = (&Record::of(object), self.buffer.mark());
        if record.shape.has_packed_cell
            && let Some(outcome) = self.with_scratch(|walk, scratch| {
                Some(walk.object(scratch.unpack(object, None)?, depth))
            })
        {
            return outcome;
        }
        if depth == 0
            && let Some(reply) = record.sole_field()
        {
            return Ok(record.labels().or(self.string(reply, 1)?));
        }
        let is_reply = record.reply.of_type(Type::String).is_some();
        let body = if is_reply {
            None
        } else {
            formats::read_body(object, record, self.buffer)
                .or_else(|| transcript::read_message(object, record, self.buffer))
        };
        let is_chunk = formats::is_chunk(object, record);
        let inner = match body {
            Some(found) => {
                let inner = self.follow(found, depth);
                let has_error = record.ending.has_error.then_some(ReplyFailure::ProviderError);
                self.buffer.fail_since(mark, has_error);
                inner
            }
            None if is_chunk => Err(Miss::Missing),
            None if depth > 0 && http::is_error(object, record) => {
                self.buffer.end_choice(Some(ReplyFailure::ProviderError));
                Ok(Labels::default())
            }
            None if depth > 0
                && !flat::is_wrapper(object, record)
                && !formats::is_envelope(object, record) =>
            {
                return Err(if formats::holds_response(object) {
                    Miss::Missing
                } else {
                    Miss::Parsed
                });
            }
            None if record.has_response() => self.flat(object, record, depth),
            None => self.unrivalled(object, record, depth),
        };
        if inner.is_ok() || record.ending.is_stated || record.status_code.is_some() {
            let mut ending = record.ending;
            ending.share_out(object, self.buffer, mark);
            self.buffer.fail_since(mark, ending.flat_failure());
        }
        if (inner.is_ok() || record.has_response()) && flat::has_refusal(object, record) {
            self.buffer.fail_since(mark, Some(ReplyFailure::Refused));
        }
        let has_failed = is_chunk || record.object.word() == "error";
        self.buffer.fail_since(
            mark,
            batch::failure(record).or(has_failed.then_some(ReplyFailure::ProviderError)),
        );
        let inner = self.close(object, record, mark, inner)?;
        let own = record.labels();
        Ok(Labels { id: batch::caller_id(object, record).or(own.id), ..own }.or(inner))
    }

    /// Lets an error explain a reply that is blank or missing.
    #[inline]
    fn close<'a>(
        &mut self,
        object: Node,
        record: &Record,
        mark: usize,
        inner: Outcome<'a>,
    ) -> Outcome<'a> {
        if matches!(inner, Err(Miss::Unclear)) {
            return inner;
        }
        if self.buffer.is_blank(mark..self.buffer.mark())
            && (record.ending.has_error || batch::has_vertex_failed(object, record))
        {
            self.buffer.fail_since(mark, Some(ReplyFailure::ProviderError));
        }
        if self.buffer.mark() == mark { Err(Miss::Missing) } else { Ok(inner.unwrap_or_default()) }
    }

    /// Reads the flat fields, which must agree unless one is `reply`. A response that is null or
    /// blank hides the fields of lower rank, which may hold the prompt or the expected answer.
    #[inline]
    fn flat<'a>(&mut self, object: Node<'a>, record: &Record<'a>, depth: usize) -> Outcome<'a> {
        if let Some(reply) = record.reply.of_type(Type::String) {
            return self.string(reply, depth + 1);
        }
        let mut fields = Agreement { first: self.buffer.mark(), labels: None, parsed: None };
        for (&value, is_null) in record.responses().into_iter().zip(record.shape.is_null) {
            if let Some(value) = value {
                self.agree(&mut fields, value, depth)?;
            }
            let is_void = is_null || value.is_some() && fields.parsed.is_none();
            if is_void && self.buffer.is_blank(fields.first..self.buffer.mark()) {
                break;
            }
        }
        let has_text = !self.buffer.is_blank(fields.first..self.buffer.mark());
        if has_text || !record.has_response() {
            if record.text.or(record.content).is_some()
                && !flat::is_aside(object, record, depth == 0)
            {
                for value in [record.text, record.content].into_iter().flatten() {
                    self.agree(&mut fields, value, depth)?;
                }
            }
            // Beside an error and no response, the words may be the request's.
            if !has_text && fields.labels.is_some() && record.ending.has_error {
                self.buffer.fail_since(fields.first, Some(ReplyFailure::ProviderError));
            }
        }
        if let Some(answer) =
            fields.parsed.filter(|_| self.buffer.is_blank(fields.first..self.buffer.mark()))
        {
            self.buffer.rewind(fields.first);
            return Ok(self.answer(answer));
        }
        let Some(labels) = fields.labels else {
            if record.has_response() {
                return Err(Miss::Missing);
            }
            let found = formats::read_rest(object, record, depth == 0, self.buffer);
            let inner = self.follow(found.unwrap_or(Found::Nothing), depth);
            self.buffer.fail_since(
                fields.first,
                record.ending.has_error.then_some(ReplyFailure::ProviderError),
            );
            return inner;
        };
        // A transcript that ends in an answer has as good a claim as a flat field.
        if let Some(turns) = record.turns.filter(|_| has_text || !record.has_response()) {
            let next = self.buffer.mark();
            transcript::read_turns(turns, self.buffer);
            if !self.buffer.merge(fields.first, next) {
                return Err(Miss::Unclear);
            }
        }
        Ok(labels)
    }

    /// Reads a record that has none of the usual responses. Its `text`, `content` or transcript
    /// may be the prompt, so it must agree with a response under any other name.
    #[inline]
    fn unrivalled<'a>(
        &mut self,
        object: Node<'a>,
        record: &Record<'a>,
        depth: usize,
    ) -> Outcome<'a> {
        let first = self.buffer.mark();
        let labels = self.flat(object, record, depth)?;
        let words = record.text.or(record.content);
        if words.or(record.turns).is_none() {
            return Ok(labels);
        }
        let mut fields = Agreement { first, labels: Some(labels), parsed: None };
        let rivals = [record.other_response, record.generation.of_type(Type::String)];
        for rival in rivals.into_iter().flatten() {
            self.agree(&mut fields, rival, depth)?;
        }
        if record.shape.is_other_null {
            self.buffer.rewind(first);
            return Err(Miss::Missing);
        }
        let has_format = record.resps.or(record.generations).or(record.message).is_some();
        if words.is_some() && has_format && record.role.is_none() {
            let next = self.buffer.mark();
            if let Some(found) = formats::read_rest(object, record, depth == 0, self.buffer)
                && self.follow(found, depth).is_ok()
                && !self.buffer.merge(first, next)
            {
                return Err(Miss::Unclear);
            }
        }
        Ok(labels)
    }

    /// Reads one more flat field.
    #[inline]
    fn agree<'a>(
        &mut self,
        fields: &mut Agreement<'a>,
        value: Node<'a>,
        depth: usize,
    ) -> Result<(), Miss> {
        let next = self.buffer.mark();
        match self.value(value, depth + 1) {
            Err(Miss::Missing) => {}
            Err(Miss::Parsed)
                if fields.parsed.is_some_and(|other| other != value) && next == fields.first =>
            {
                return Err(Miss::Unclear);
            }
            Err(Miss::Parsed) => fields.parsed = Some(value),
            Ok(labels) if fields.labels.is_none() || self.buffer.merge(fields.first, next) => {
                fields.labels = Some(fields.labels.unwrap_or_default().or(labels));
            }
            _ => return Err(Miss::Unclear),
        }
        Ok(())
    }
}

/// What the flat fields so far have given.
struct Agreement<'a> {
    /// Where their replies start.
    first: usize,
    /// None until one has given replies.
    labels: Option<Labels<'a>>,
    /// An answer that is already JSON. It counts if no field has the text that it came from.
    parsed: Option<Node<'a>>,
}

/// True for what a provider wrote: a response, or a list of its chunks, parts, items or choices. A
/// conversation in a reply's place may well be the model's work, unless its turns are LangChain's.
fn is_stored(value: Node) -> bool {
    let is_envelope = |value| formats::is_envelope(value, &Record::of(value));
    match value.at(0) {
        Some(first) => {
            let is_prompt = |turn| Message::unwrapped(turn).speaker() == Some(Speaker::Other);
            formats::opens_stream(first)
                || parts::is_content(value)
                || formats::is_saved_conversation(value)
                || value.elements().any(is_envelope) && !value.elements().any(is_prompt)
        }
        None => is_envelope(value) || formats::holds_response(value),
    }
}
