//! A verdict as JSON.

use jsift_tree::{Name, ObjectWriter, name};

use super::answer::{Answer, Verdict};
use super::rejection::Rejection;
use crate::repair::names::Repair;

/// Adds a verdict's members to an object, as `jsift extract --report` prints them.
///
/// To get an object of nothing else, serialize the [`Answer`] or the [`Rejection`].
#[inline(always)]
pub fn write_verdict(verdict: &Verdict, object: &mut ObjectWriter) {
    match verdict {
        Ok(answer) => answer.write(object),
        Err(rejection) => rejection.write(object),
    }
}

/// The value of a member.
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
enum Value<'a> {
    /// A string that needs no escape.
    Word(&'static str),
    String(&'a str),
    Integer(usize),
    Boolean(bool),
    Span([usize; 2]),
    #[cfg_attr(feature = "serde", serde(serialize_with = "serialize::raw_json"))]
    Json(&'a str),
    Repairs(&'a [Repair]),
}

/// Lists its members once, for the fast writer and for serde.
trait Object {
    fn members<'a>(&'a self, add: impl FnMut(&'static Name, Value<'a>));

    /// Once this is inlined, each member's name and type are constants.
    #[inline(always)]
    fn write(&self, object: &mut ObjectWriter) {
        self.members(
            #[inline(always)]
            |name, value| match value {
                Value::Word(word) => object.word(name, word),
                Value::String(text) => object.string(name, text),
                Value::Integer(number) => object.integer(name, number),
                Value::Boolean(flag) => object.boolean(name, flag),
                Value::Span(span) => object.pair(name, span),
                Value::Json(json) => object.json(name, json),
                Value::Repairs(repairs) => write_repairs(name, repairs, object),
            },
        );
    }
}

#[inline(never)]
fn write_repairs(name: &Name, repairs: &[Repair], object: &mut ObjectWriter) {
    object.array(name, repairs, |repair, out| ObjectWriter::append(out, |it| repair.write(it)));
}

impl Object for Answer<'_> {
    #[inline(always)]
    fn members<'a>(&'a self, mut add: impl FnMut(&'static Name, Value<'a>)) {
        add(name!("status"), Value::Word("accept"));
        add(name!("span"), Value::Span([self.span().start, self.span().end]));
        add(name!("value"), Value::Json(self.as_str()));
        if !self.repairs().is_empty() {
            add(name!("repairs"), Value::Repairs(self.repairs()));
        }
        if self.is_fallback() {
            add(name!("fallback"), Value::Boolean(true));
        }
    }
}

impl Object for Repair {
    #[inline(always)]
    fn members<'a>(&'a self, mut add: impl FnMut(&'static Name, Value<'a>)) {
        add(name!("name"), Value::Word(self.kind.name()));
        add(name!("offset"), Value::Integer(self.offset));
    }
}

impl Object for Rejection {
    #[inline(always)]
    fn members<'a>(&'a self, mut add: impl FnMut(&'static Name, Value<'a>)) {
        add(name!("status"), Value::Word("reject"));
        add(name!("reason"), Value::Word(self.reason().code()));
        if let Some(offset) = self.offset() {
            add(name!("offset"), Value::Integer(offset));
        }
        if let Some(key) = self.key() {
            add(name!("key"), Value::String(key));
        }
        if let Some(gate) = self.gate() {
            add(name!("path"), Value::String(&gate.path));
            add(name!("rule"), Value::String(&gate.rule));
        }
    }
}

#[cfg(feature = "serde")]
mod serialize {
    use serde::ser::{Error, Serialize, Serializer};
    use serde_json::value::RawValue;

    use super::{Answer, Object, Rejection, Repair};

    /// The members that `jsift extract --report` prints. With `serde_json`, `value` is the answer's
    /// own JSON on one line, with every digit.
    impl Serialize for Answer<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            map(self, serializer)
        }
    }

    /// The members that `jsift extract --report` prints, but for `repairable`.
    impl Serialize for Rejection {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            map(self, serializer)
        }
    }

    impl Serialize for Repair {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            map(self, serializer)
        }
    }

    fn map<S: Serializer>(object: &impl Object, serializer: S) -> Result<S::Ok, S::Error> {
        // Some formats need the length first.
        let mut members = Vec::new();
        object.members(|name, value| members.push((name.escaped(), value)));
        serializer.collect_map(members)
    }

    pub fn raw_json<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
        let mut line = String::new();
        jsift_tree::write_one_line(json, &mut line);
        RawValue::from_string(line).map_err(S::Error::custom)?.serialize(serializer)
    }
}
