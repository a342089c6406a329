//! The fields of a record that are copied into its verdict.

use jsift_tree::{Name, Node, ObjectWriter, Pointer};

use crate::entry::write_field;
use crate::{Entry, Error};

/// The members that a verdict may have.
const MEMBERS: [&str; 19] = [
    "line", "file", "choice", "call", "status", "span", "value", "repairs", "fallback", "reason",
    "offset", "key", "path", "rule", "by", "cause", "id", "model", "lines",
];

/// Those that a quarantine adds to a reply.
const QUARANTINE_MEMBERS: [&str; 5] = ["format", "kept", "verdict", "redacted", "reply"];

pub(crate) struct KeptField<'a> {
    pointer: &'a Pointer,
    /// Where a quarantine's record has it.
    in_quarantine: Pointer,
    /// True if `pointer` would find one of that record's own members.
    is_shadowed: bool,
    /// The whole pointer as text, which is its name in a quarantine.
    pub path: Name,
    /// Its name in a verdict.
    pub name: String,
    /// The same, ready to be written as JSON.
    pub member: Name,
}

impl<'a> KeptField<'a> {
    /// Each is named for its last step, or for its whole path if a verdict's member, another
    /// field or one of `columns` has that name.
    pub fn all(pointers: &'a [Pointer], columns: &[&str]) -> Result<Vec<Self>, Error> {
        let mut fields: Vec<Self> = Vec::new();
        for pointer in pointers {
            let last = match pointer.steps() {
                [] => return Err(Error::Settings("a field to keep needs a name".to_owned())),
                // A verdict has these already.
                [name] if name == "id" || name == "model" => continue,
                _ if fields.iter().any(|field| field.pointer == pointer) => continue,
                [.., last] => last.as_str(),
            };
            let is_taken = MEMBERS.contains(&last)
                || columns.contains(&last)
                || fields.iter().any(|field| field.name == last);
            let path = pointer.to_string();
            let name = if is_taken { path.clone() } else { last.to_owned() };
            fields.push(Self {
                pointer,
                in_quarantine: Pointer::from_iter(["kept", &path]),
                is_shadowed: QUARANTINE_MEMBERS.contains(&&*pointer.steps()[0]),
                path: Name::new(&path),
                member: Name::new(&name),
                name,
            });
        }
        Ok(fields)
    }

    /// Its value in the entry's record or, for a quarantined reply, in the record that it came from.
    #[inline]
    pub fn of<'e>(&self, entry: &Entry<'e>) -> Option<Node<'e>> {
        match entry.field(self.pointer) {
            Some(own) if !self.is_shadowed => Some(own),
            own => entry.field(&self.in_quarantine).or(own),
        }
    }

    /// Appends that value as JSON, or `null`.
    #[inline]
    pub fn write(&self, entry: &Entry, out: &mut String) {
        match self.of(entry) {
            Some(value) => write_field(value, out),
            None => out.push_str("null"),
        }
    }
}

/// Fields of each record to copy beside its verdict, named as `jsift batch --keep` names them.
pub struct Kept<'a>(Vec<KeptField<'a>>);

impl<'a> Kept<'a> {
    /// `members` are the names that the caller writes beyond a verdict's own.
    ///
    /// # Errors
    /// If a pointer is empty.
    pub fn new(pointers: &'a [Pointer], members: &[&str]) -> Result<Self, Error> {
        KeptField::all(pointers, members).map(Self)
    }

    /// Adds the entry's fields to an object.
    #[inline]
    pub fn write(&self, entry: &Entry, object: &mut ObjectWriter) {
        self.0.iter().for_each(|field| field.write(entry, object.member(&field.member)));
    }

    /// Each field's name beside a verdict, and its pointer.
    pub fn names(&self) -> impl Iterator<Item = (&str, &Pointer)> {
        self.0.iter().map(|field| (&*field.name, field.pointer))
    }
}
