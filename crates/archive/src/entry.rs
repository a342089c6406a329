//! One reply in an archive, or the record that should have held one.

use std::fmt;

use jsift_policy::{Policy, Reason, Rejection, Verdict, write_verdict};
use jsift_provider::Response;
use jsift_tree::{Node, ObjectWriter, Pointer, Type, name, write_one_line};

use crate::truth::{Match, Truth};

/// One reply and where it came from. A record with several choices or calls gives one for each.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// Its file, if the archive has or may have several.
    pub file: Option<&'a str>,
    /// Its line in JSON Lines; in any other format the record's number. Both start at 1.
    pub line: u64,
    /// For a bad row of CSV, which may have swallowed others, its first and last line in the file.
    pub lines: Option<[u64; 2]>,
    /// The record's id.
    pub id: Option<Node<'a>>,
    /// The model that the record names.
    pub model: Option<Node<'a>>,
    /// Its index among several choices.
    pub choice: Option<usize>,
    /// Its index among several native tool calls.
    pub call: Option<usize>,
    /// Its answer's index among all those of the reply. Only [`Self::decide_all`] sets it.
    pub index: Option<usize>,
    /// Whether its verdict is the expected one. Only [`Self::scored`] sets it.
    pub correct: Option<bool>,
    /// Its choice, which has the other native tool calls if there are any.
    pub(crate) whole_choice: Option<&'a Response<'a>>,
    pub(crate) fields: &'a dyn Fields,
    /// The reply; empty if there is none.
    pub text: &'a str,
    /// Why the text must not be decided, whatever it holds.
    pub missing: Option<Missing>,
    pub(crate) is_from_csv: bool,
}

/// A record's other fields, which most jobs never ask for.
pub(crate) trait Fields {
    fn find(&self, pointer: &Pointer) -> Option<Node<'_>>;
}

impl Fields for Node<'_> {
    fn find(&self, pointer: &Pointer) -> Option<Node<'_>> {
        pointer.find(*self)
    }
}

/// A record that cannot be read has none.
impl Fields for () {
    fn find(&self, _: &Pointer) -> Option<Node<'_>> {
        None
    }
}

/// Why an entry has no reply to decide.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    /// The provider reported a length stop, a refusal, an error or a broken call.
    Provider(Reason),
    /// The record is unreadable or has no reply, for this cause.
    BadRecord(&'static str),
}

impl Missing {
    /// The verdict's reason.
    pub fn reason(self) -> Reason {
        match self {
            Self::Provider(reason) => reason,
            Self::BadRecord(_) => Reason::BadRecord,
        }
    }
}

impl<'a> Entry<'a> {
    pub(crate) fn new(file: Option<&'a str>, line: u64) -> Self {
        Self {
            file,
            line,
            lines: None,
            id: None,
            model: None,
            choice: None,
            call: None,
            index: None,
            correct: None,
            whole_choice: None,
            fields: &(),
            text: "",
            missing: None,
            is_from_csv: false,
        }
    }

    /// A field of the record.
    #[inline]
    pub fn field(&self, pointer: &Pointer) -> Option<Node<'a>> {
        self.fields.find(pointer)
    }

    /// The policy's verdict on the reply, or the record's own fault.
    ///
    /// # Errors
    /// Why there is no answer.
    #[inline]
    pub fn decide(&self, policy: &Policy, references: &[&str]) -> Verdict<'a> {
        match self.missing {
            None => policy.decide_with(self.text, references),
            Some(missing) => Err(Rejection::new(missing.reason())),
        }
    }

    /// Calls `work` with the values that the record lists at `pointer`, for a references gate.
    #[inline]
    pub fn with_references<R>(
        &self,
        pointer: Option<&Pointer>,
        work: impl FnOnce(&[&str]) -> R,
    ) -> R {
        let Some(field) = pointer.and_then(|pointer| self.field(pointer)) else { return work(&[]) };
        // A CSV cell can hold a list only as its JSON.
        let (cell, mut index) = (field.as_str().unwrap_or_default(), jsift_tree::Index::default());
        let list =
            index.parse(&cell).ok().filter(|list| list.kind() == Type::Array).unwrap_or(field);
        let items: Vec<_> =
            if list.kind() == Type::Array { list.elements().collect() } else { vec![list] };
        let texts: Vec<_> =
            items.iter().filter(|item| item.kind() != Type::Null).map(|item| item.text()).collect();
        work(&texts.iter().map(|text| &**text).collect::<Vec<_>>())
    }

    /// Adds its place and its verdict to an object, as `jsift batch` prints them.
    #[inline(always)]
    pub fn write_verdict(&self, verdict: &Verdict, object: &mut ObjectWriter) {
        self.write_place(object);
        write_verdict(verdict, object);
        match self.missing {
            Some(Missing::Provider(_)) => object.word(name!("by"), "provider"),
            Some(Missing::BadRecord(cause)) => {
                object.string(name!("cause"), cause);
                if let Some(lines) = self.lines {
                    object.pair(name!("lines"), lines);
                }
            }
            None => {}
        }
        if let Some(correct) = self.correct {
            object.boolean(name!("correct"), correct);
        }
    }

    /// What the record expects at `pointer`. Where no reply arrived, a rejection is no merit.
    pub(crate) fn truth(&self, pointer: &Pointer) -> Option<Truth> {
        let has_failed = matches!(
            self.missing.map(Missing::reason),
            Some(Reason::BadRecord | Reason::ProviderError)
        );
        let truth = Truth::new(self.field(pointer)?, self.is_from_csv)?;
        (!has_failed || !matches!(truth, Truth::MustReject)).then_some(truth)
    }

    /// The same entry, marked with whether `verdict` is what the record expects at `truth`. It is
    /// not marked if the record has no such field.
    #[must_use]
    pub fn scored(&self, policy: &Policy, verdict: &Verdict, truth: &Pointer, how: Match) -> Self {
        let correct = self.truth(truth).map(|truth| match verdict {
            Ok(answer) => truth.is(answer.as_str(), policy.selects(), how),
            Err(_) => matches!(truth, Truth::MustReject),
        });
        Self { correct, ..*self }
    }

    /// Adds the members that join a result back to this entry, such as `line` and `id`.
    #[inline(always)]
    pub fn write_place(&self, object: &mut ObjectWriter) {
        object.integer(name!("line"), self.line);
        if let Some(file) = self.file {
            object.string(name!("file"), file);
        }
        if let Some(id) = self.id {
            write_field(id, object.member(name!("id")));
        }
        if let Some(model) = self.model {
            write_field(model, object.member(name!("model")));
        }
        if let Some(choice) = self.choice {
            object.integer(name!("choice"), choice);
        }
        if let Some(call) = self.call {
            object.integer(name!("call"), call);
        }
        if let Some(index) = self.index {
            object.integer(name!("index"), index);
        }
    }
}

/// Leaves out the text, so that a log or a panic cannot leak it.
impl fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("file", &self.file)
            .field("line", &self.line)
            .finish_non_exhaustive()
    }
}

/// Appends a part of a record as JSON on one line, with `null` for Python's `NaN` and `Infinity`.
#[inline(always)]
pub(crate) fn write_field(node: Node, out: &mut String) {
    match node.kind() {
        Type::String => out.push_str(node.json()),
        _ => write_without_nan(node.json(), out),
    }
}

fn write_without_nan(mut rest: &str, out: &mut String) {
    while let Some(at) = rest.find(['"', 'N', 'I']) {
        let (before, from) = rest.split_at(at);
        let len = if from.starts_with('"') {
            let len = jsift_lexer::string_end(from.as_bytes(), 0, Default::default())
                .unwrap_or(from.len());
            write_one_line(&rest[..at + len], out);
            len
        } else {
            write_one_line(before.trim_end_matches('-'), out);
            out.push_str("null");
            if from.starts_with('N') { "NaN".len() } else { "Infinity".len() }
        };
        rest = &from[len..];
    }
    write_one_line(rest, out);
}
