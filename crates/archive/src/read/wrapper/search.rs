//! Looks through a value for the places that hold records.

use jsift_provider::{NoReply, REPLY_FIELDS, Reader};
use jsift_tree::{Node, Pointer, Type};

/// The step of a pointer that stands for every element or member.
pub(super) const EVERY: &str = "*";
/// How deep records are looked for.
pub(super) const MOST_STEPS: usize = 32;
/// How many places of one kind are listed.
const MOST_LISTED: usize = 10;

/// The members that hold what the model was given. Records in them are taken only on request.
const GIVEN: [&str; 9] = [
    "system",
    "config",
    "settings",
    "request",
    "demos",
    "fewshot",
    "few_shot",
    "few_shot_examples",
    "fewshot_examples",
];
/// The members that name a model's reply and nothing else.
const RESPONSES: [&str; 5] = ["reply", "response", "completion", "output", "generated_text"];

/// What a value is, taken as one record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AsRecord {
    Replied,
    /// It has a place for a reply, or reports a failure, but has no text.
    Failed,
    Other,
}

/// The places found so far, each as a pointer that ends in `*`.
#[derive(Default)]
pub(crate) struct Search {
    field: Option<Pointer>,
    reader: Reader,
    /// Arrays of records.
    pub arrays: Vec<Pointer>,
    /// Objects whose members are records.
    pub keyed: Vec<Pointer>,
    /// Arrays of objects in which no reply was found.
    pub unknown: Vec<Pointer>,
}

impl Search {
    /// If the user has named the reply's `field`, a record is whatever has it.
    pub fn new(field: Option<&Pointer>) -> Self {
        Self { field: field.cloned(), ..Self::default() }
    }

    /// Looks inside `value`, which lies at `path`.
    pub fn inside(&mut self, value: Node, path: &mut Vec<String>) {
        if path.len() >= MOST_STEPS {
            return;
        }
        if value.kind() == Type::Array && !value.elements().any(is_prompt) {
            let is_given = self.field.is_none() && is_given(value, path);
            path.push(EVERY.to_owned());
            if !is_given && value.elements().any(|element| self.fits(element)) {
                list(&mut self.arrays, path);
            } else {
                if value.elements().any(|element| element.kind() == Type::Object) {
                    list(&mut self.unknown, path);
                }
                value.elements().for_each(|element| self.inside(element, path));
            }
            path.pop();
        }
        if value.members().filter(|&(_, member)| self.fits(member)).nth(1).is_some() {
            path.push(EVERY.to_owned());
            list(&mut self.keyed, path);
            path.pop();
        }
        for (key, member) in value.members() {
            if !matches!(member.kind(), Type::Object | Type::Array) {
                continue;
            }
            path.push(key.text().into_owned());
            self.inside(member, path);
            path.pop();
        }
    }

    /// The places that are most likely to hold the records.
    pub fn candidates(self) -> Vec<Pointer> {
        let kinds = [self.arrays, self.keyed, self.unknown];
        kinds.into_iter().find(|places| !places.is_empty()).unwrap_or_default()
    }

    /// True for a record. A bare string is none: most lists of strings are tags or names.
    pub(super) fn fits(&mut self, value: Node) -> bool {
        matches!(value.kind(), Type::Object | Type::Array)
            && match &self.field {
                Some(field) => field.find(value).is_some(),
                None => !matches!(self.reader.read(value), Err(NoReply::Missing)),
            }
    }

    pub(super) fn as_record(&mut self, value: Node) -> AsRecord {
        if self.field.is_none()
            && let Some(doubt) = doubt(value)
        {
            return doubt;
        }
        let is_null = |name| value.get(name).is_some_and(|field| field.kind() == Type::Null);
        let response = match self.field.as_ref().map(|field| field.find(value)) {
            None => self.reader.read(value),
            Some(Some(field)) => self.reader.read_field(field, &jsift_tree::Pointer::default()),
            Some(None) => return AsRecord::Other,
        };
        match response.map(|response| {
            response.replies().any(|reply| reply.failure.is_none() || !reply.text.is_empty())
        }) {
            Ok(true) | Err(NoReply::Unclear) => AsRecord::Replied,
            Ok(false) => AsRecord::Failed,
            Err(_) if self.field.is_some() || REPLY_FIELDS.into_iter().any(is_null) => {
                AsRecord::Failed
            }
            Err(_) => AsRecord::Other,
        }
    }

    /// The replies of a table that is stored by columns, as pandas' `to_json` does by default:
    /// `{"reply": {"0": …, "1": …}, …}`. As one record, they would all be one answer.
    pub(super) fn column_of_replies(&self, table: Node) -> Option<Pointer> {
        let is_row = |(key, _): (Node, Node)| key.text().parse::<u64>().is_ok();
        let is_column = |(_, column): (Node, Node)| {
            column.kind() == Type::Object && column.members().all(is_row)
        };
        let (name, replies) =
            table.members().find(|(key, _)| self.is_reply_at(&[key.text().into_owned()]))?;
        let has_texts = replies.members().any(|(_, reply)| reply.kind() == Type::String);
        (has_texts && table.members().all(is_column))
            .then(|| Pointer::from_iter([&*name.text(), EVERY]))
    }

    /// True if a record's reply would be at `path`.
    pub(super) fn is_reply_at(&self, path: &[String]) -> bool {
        match &self.field {
            Some(field) => field.steps() == path,
            None => matches!(path, [name] if REPLY_FIELDS.contains(&name.as_str())),
        }
    }
}

fn has_response(record: Node) -> bool {
    RESPONSES.into_iter().any(|name| record.get(name).is_some())
}

/// True for an array at `path` that holds prompts or examples, whose `text` is no reply.
fn is_given(array: Node, path: &[String]) -> bool {
    path.iter().any(|step| GIVEN.contains(&step.as_str()))
        || path
            .last()
            .is_some_and(|name| matches!(name.as_str(), "prompts" | "inputs" | "questions"))
            && !array.elements().any(has_response)
            && array.elements().any(|it| it.get("text").or_else(|| it.get("content")).is_some())
}

/// What an object is whose `output` or `text` would hide its records: the first may be the records
/// themselves, and either may be a setting or a note beside them.
fn doubt(object: Node) -> Option<AsRecord> {
    let is_records = |list: Node| list.at(1).is_some() && list.elements().all(has_response);
    let own = object.get("output").or_else(|| object.get("text"))?;
    if RESPONSES.into_iter().any(|name| name != "output" && object.get(name).is_some()) {
        return None;
    }
    if is_records(own) {
        return Some(AsRecord::Other);
    }
    let lists = ["results", "samples", "records"].map(|name| object.get(name));
    (own.kind() == Type::String && lists.into_iter().flatten().any(is_records))
        .then_some(AsRecord::Failed)
}

/// True for a turn that is not the model's. An array with one is a conversation, and has no records.
pub(super) fn is_prompt(turn: Node) -> bool {
    let speaker = turn.get("role").or_else(|| turn.get("from"));
    speaker.is_some_and(|speaker| {
        ["system", "developer", "user", "human"].iter().any(|prompter| speaker.is(prompter))
    })
}

fn list(places: &mut Vec<Pointer>, path: &[String]) {
    if places.len() < MOST_LISTED && !places.iter().any(|place| place.steps() == path) {
        places.push(path.iter().collect());
    }
}
