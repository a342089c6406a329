//! Writes a JSON object, member by member.

use std::borrow::Cow;

use crate::write::{quote, write_one_line, write_string};

/// A member's name, kept with its punctuation (`,"name":`) so that one copy writes it all.
#[derive(Debug, Clone)]
pub struct Name(Cow<'static, str>);

/// A constant [`Name`]. One that needs an escape does not compile.
#[macro_export]
macro_rules! name {
    ($name:literal) => {{
        const NAME: &$crate::Name = &$crate::Name::punctuated(concat!(",\"", $name, "\":"));
        NAME
    }};
}

impl Name {
    /// A name that is known only at run time.
    pub fn new(name: &str) -> Self {
        Self(format!(",{}:", quote(name)).into())
    }

    #[doc(hidden)]
    pub const fn punctuated(text: &'static str) -> Self {
        let mut at = 2;
        while at < text.len() - 2 {
            assert!(!matches!(text.as_bytes()[at], ..b' ' | b'"' | b'\\'), "use `Name::new`");
            at += 1;
        }
        Self(Cow::Borrowed(text))
    }

    /// The name as it stands between its quotes.
    pub fn escaped(&self) -> &str {
        &self.0[2..self.0.len() - 2]
    }
}

/// An object that is being written, with no white space.
///
/// ```
/// use jsift_tree::{ObjectWriter, name};
///
/// let json = ObjectWriter::build(|object| {
///     object.string(name!("title"), "The \"Kite\"");
///     object.json(name!("scores"), "[\n  1.50\n]");
/// });
/// assert_eq!(json, r#"{"title":"The \"Kite\"","scores":[1.50]}"#);
/// ```
pub struct ObjectWriter<'a> {
    out: &'a mut String,
    is_empty: bool,
}

impl ObjectWriter<'_> {
    /// Appends an object with the members that `fill` adds.
    #[inline(always)]
    pub fn append<R>(out: &mut String, fill: impl FnOnce(&mut ObjectWriter) -> R) -> R {
        out.push('{');
        let result = fill(&mut ObjectWriter { out, is_empty: true });
        out.push('}');
        result
    }

    /// An object with the members that `fill` adds.
    pub fn build(fill: impl FnOnce(&mut ObjectWriter)) -> String {
        let mut json = String::new();
        Self::append(&mut json, fill);
        json
    }

    /// Starts a member. The caller appends one JSON value.
    #[inline(always)]
    pub fn member(&mut self, Name(name): &Name) -> &mut String {
        if std::mem::take(&mut self.is_empty) {
            self.out.push_str(&name[1..]);
        } else {
            self.out.push_str(name);
        }
        self.out
    }

    /// Adds a string.
    #[inline(always)]
    pub fn string(&mut self, name: &Name, text: &str) {
        write_string(text, self.member(name));
    }

    /// Adds a string that needs no escape, such as a reason's code, without searching it for one.
    #[inline(always)]
    pub fn word(&mut self, name: &Name, word: &'static str) {
        debug_assert_eq!(quote(word).len(), word.len() + 2);
        let out = self.member(name);
        out.push('"');
        out.push_str(word);
        out.push('"');
    }

    /// Adds an integer.
    #[inline(always)]
    pub fn integer(&mut self, name: &Name, number: impl itoa::Integer) {
        write_integer(number, self.member(name));
    }

    /// Adds an array of two integers, such as a span.
    #[inline(always)]
    pub fn pair(&mut self, name: &Name, [first, second]: [impl itoa::Integer; 2]) {
        let out = self.member(name);
        out.push('[');
        write_integer(first, out);
        out.push(',');
        write_integer(second, out);
        out.push(']');
    }

    /// Adds `true` or `false`.
    #[inline(always)]
    pub fn boolean(&mut self, name: &Name, flag: bool) {
        self.member(name).push_str(if flag { "true" } else { "false" });
    }

    /// Adds valid JSON, put on one line.
    #[inline(always)]
    pub fn json(&mut self, name: &Name, json: &str) {
        write_one_line(json, self.member(name));
    }

    /// Adds an array. `write` appends one JSON value for each item.
    pub fn array<T>(
        &mut self,
        name: &Name,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(T, &mut String),
    ) {
        let out = self.member(name);
        out.push('[');
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                out.push(',');
            }
            write(item, out);
        }
        out.push(']');
    }
}

#[inline(always)]
fn write_integer(number: impl itoa::Integer, out: &mut String) {
    out.push_str(itoa::Buffer::new().format(number));
}
