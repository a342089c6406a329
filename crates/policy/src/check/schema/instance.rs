//! Shows an indexed answer to the validator, with no copy of it and no number rounded.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Write;
use std::iter::Map;

use jsift_tree::{Decimal, Elements, Members, Node, Type, write_string};
use jsonschema::JsonType;
use jsonschema::json::{self, Json, JsonNumber, NodeIdentity};
use serde_json::Value;

/// The representation whose values are [`Instance`]s.
pub(super) struct Indexed;

/// A keyword of our own, ready to check instances.
pub(super) type Compiled = Box<dyn for<'i> jsonschema::Keyword<'i, Indexed>>;

#[derive(Clone, Copy)]
pub(super) enum Instance<'a> {
    Value(Node<'a>),
    /// A decoded key, for `propertyNames`.
    Key(&'a str),
}

pub(super) struct Container<'a>(Node<'a>);

pub(super) struct Number<'a>(&'a str);

impl Json for Indexed {
    type Node<'a> = Instance<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>((): &mut (), key: &str, read: impl FnOnce(Instance<'_>) -> T) -> T {
        read(Instance::Key(key))
    }
}

impl<'a> Instance<'a> {
    pub fn kind(self) -> Type {
        match self {
            Self::Value(node) => node.kind(),
            Self::Key(_) => Type::String,
        }
    }

    pub fn decimal(self) -> Option<Decimal<'a>> {
        Decimal::new(self.of_kind(Type::Number)?.json())
    }

    fn of_kind(self, kind: Type) -> Option<Node<'a>> {
        match self {
            Self::Value(node) if node.kind() == kind => Some(node),
            _ => None,
        }
    }
}

impl<'a> json::Node<'a, Indexed> for Instance<'a> {
    type Object = Container<'a>;
    type Array = Container<'a>;
    type Number = Number<'a>;

    fn as_object(&self) -> Option<Container<'a>> {
        self.of_kind(Type::Object).map(Container)
    }

    fn as_array(&self) -> Option<Container<'a>> {
        self.of_kind(Type::Array).map(Container)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        match *self {
            Self::Value(node) => node.as_str(),
            Self::Key(key) => Some(key.into()),
        }
    }

    fn as_number(&self) -> Option<Number<'a>> {
        self.of_kind(Type::Number).map(|node| Number(node.json()))
    }

    fn as_boolean(&self) -> Option<bool> {
        self.of_kind(Type::Boolean).map(|node| node.json() == "true")
    }

    fn is_null(&self) -> bool {
        self.kind() == Type::Null
    }

    fn json_type(&self) -> JsonType {
        match self.kind() {
            Type::Object => JsonType::Object,
            Type::Array => JsonType::Array,
            Type::String => JsonType::String,
            Type::Number => JsonType::Number,
            Type::Boolean => JsonType::Boolean,
            Type::Null => JsonType::Null,
        }
    }

    fn equals_value(&self, expected: &Value) -> bool {
        let equals = |node, expected| Instance::Value(node).equals_value(expected);
        match expected {
            Value::Null => self.is_null(),
            Value::Bool(expected) => self.as_boolean() == Some(*expected),
            Value::String(expected) => self.as_string().is_some_and(|text| text == *expected),
            Value::Number(expected) => self.decimal() == Decimal::new(&expected.to_string()),
            Value::Array(expected) => self.of_kind(Type::Array).is_some_and(|array| {
                array.elements().count() == expected.len()
                    && array.elements().zip(expected).all(|(node, other)| equals(node, other))
            }),
            Value::Object(expected) => self.of_kind(Type::Object).is_some_and(|object| {
                object.members().count() == expected.len()
                    && object.members().all(|(key, node)| {
                        expected.get(&*key.text()).is_some_and(|other| equals(node, other))
                    })
            }),
        }
    }

    /// Only errors ask for this, and they must not hold the reply.
    fn to_value(&self) -> Cow<'a, Value> {
        Cow::Owned(Value::Null)
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(match self {
            Self::Value(node) => NodeIdentity::new(node.start()),
            Self::Key(key) => NodeIdentity::tagged(key.as_ptr().addr(), 1),
        })
    }
}

/// An object's members, with their keys decoded.
pub(super) struct Decoded<'a>(Members<'a>);

impl<'a> Iterator for Decoded<'a> {
    type Item = (Cow<'a, str>, Instance<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key.text(), Instance::Value(value)))
    }
}

impl<'a> json::Object<'a, Indexed> for Container<'a> {
    type Node = Instance<'a>;
    type MemberName = Cow<'a, str>;
    type MembersIter = Decoded<'a>;

    fn len(&self) -> usize {
        self.0.members().count()
    }

    fn get(&self, key: &String) -> Option<Instance<'a>> {
        self.0.get(key).map(Instance::Value)
    }

    fn members(&self) -> Self::MembersIter {
        Decoded(self.0.members())
    }
}

impl<'a> json::Array<'a, Indexed> for Container<'a> {
    type Node = Instance<'a>;
    type ElementsIter = Map<Elements<'a>, fn(Node<'a>) -> Instance<'a>>;

    fn len(&self) -> usize {
        self.0.elements().count()
    }

    fn elements(&self) -> Self::ElementsIter {
        self.0.elements().map(Instance::Value)
    }

    fn is_unique(&self) -> bool {
        let mut seen = HashSet::new();
        self.0.at(1).is_none() || self.elements().all(|element| seen.insert(canonical(element)))
    }
}

impl JsonNumber for Number<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.0.parse().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.parse().ok()
    }

    fn as_f64(&self) -> Option<f64> {
        self.0.parse().ok()
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        // The gate lets through only numbers within the range of a double.
        Cow::Owned(self.0.parse().unwrap_or_else(|_| 0.into()))
    }

    fn is_integer(&self) -> bool {
        self.0.bytes().all(|byte| byte.is_ascii_digit())
            || Decimal::new(self.0).is_some_and(|number| number.is_integer())
    }
}

/// A text that two values share just if JSON Schema calls them equal.
pub(super) fn canonical(value: Instance) -> String {
    let mut text = String::new();
    write_canonical(value, &mut text);
    text
}

fn write_canonical(value: Instance, out: &mut String) {
    let node = match value {
        Instance::Value(node) => node,
        Instance::Key(key) => return write_string(key, out),
    };
    match (node.kind(), value.decimal()) {
        (Type::Object, _) => {
            let mut members = Vec::from_iter(node.members().map(|(key, it)| (key.text(), it)));
            members.sort_unstable_by(|left, right| left.0.cmp(&right.0));
            out.push('{');
            for (key, member) in members {
                write_string(&key, out);
                write_canonical(Instance::Value(member), out);
            }
            out.push('}');
        }
        (Type::Array, _) => {
            out.push('[');
            node.elements().for_each(|element| write_canonical(Instance::Value(element), out));
            out.push(']');
        }
        (Type::String, _) => write_string(&node.text(), out),
        (_, Some(number)) => _ = write!(out, "{number},"),
        _ => out.push_str(node.json()),
    }
}
