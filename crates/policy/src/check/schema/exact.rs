//! The keywords that compare numbers, without rounding either side to a double.
//!
//! A `serde_json::Value` cannot hold a long number, unless a feature is on that would change
//! serde_json for the user's whole program. So these keywords are renamed to ones of our own, whose
//! values are the JSON that the schema's author wrote, as strings.

use std::cmp::Ordering;
use std::collections::HashSet;

use jsift_tree::{Decimal, Index, Node, Type};
use jsonschema::{Draft, Keyword, ValidationError};
use serde_json::{Map, Value};

use super::instance::{Compiled, Indexed, Instance, canonical};
use super::places::places;

pub(super) const PREFIX: &str = "x-jsift-";

#[derive(Clone, Copy)]
pub(super) enum Rule {
    Const,
    Enum,
    Minimum,
    Maximum,
    ExclusiveMinimum,
    ExclusiveMaximum,
    MultipleOf,
}

impl Rule {
    pub const ALL: [Self; 7] = [
        Self::Const,
        Self::Enum,
        Self::Minimum,
        Self::Maximum,
        Self::ExclusiveMinimum,
        Self::ExclusiveMaximum,
        Self::MultipleOf,
    ];

    fn keyword(self) -> &'static str {
        match self {
            Self::Const => "const",
            Self::Enum => "enum",
            Self::Minimum => "minimum",
            Self::Maximum => "maximum",
            Self::ExclusiveMinimum => "exclusiveMinimum",
            Self::ExclusiveMaximum => "exclusiveMaximum",
            Self::MultipleOf => "multipleOf",
        }
    }

    /// The keyword that stands in for the standard one.
    pub fn name(self) -> String {
        format!("{PREFIX}{}", self.keyword())
    }

    /// A bound that holds no number, or is a mistake, is left to the validator.
    fn takes(self, bound: Node, draft: Draft) -> bool {
        let has_number = || bound.values().any(|(_, value)| value.kind() == Type::Number);
        match self {
            Self::Const | Self::ExclusiveMinimum | Self::ExclusiveMaximum
                if draft == Draft::Draft4 =>
            {
                false
            }
            Self::Const => has_number(),
            Self::Enum => bound.kind() == Type::Array && has_number(),
            Self::MultipleOf => bound.json().parse().is_ok_and(|divisor: f64| divisor > 0.0),
            _ => bound.kind() == Type::Number,
        }
    }

    /// In draft 4, a flag beside a bound makes it exclusive. This takes the flag away.
    fn with_flag(self, schema: &mut Map<String, Value>) -> Self {
        let exclusive = match self {
            Self::Minimum => Self::ExclusiveMinimum,
            Self::Maximum => Self::ExclusiveMaximum,
            _ => return self,
        };
        let Some(&Value::Bool(is_set)) = schema.get(exclusive.keyword()) else { return self };
        schema.remove(exclusive.keyword());
        if is_set { exclusive } else { self }
    }

    pub fn compile(self, bound: &Value) -> Result<Compiled, ValidationError<'static>> {
        let (json, mut index) = (bound.as_str().unwrap_or_default(), Index::default());
        let test = index.parse(json).ok().and_then(|bound| self.test(bound)).ok_or_else(|| {
            ValidationError::custom(format!("`{}` has too many digits", self.keyword()))
        })?;
        Ok(Box::new(Exact { test, bound: json.to_owned() }))
    }

    fn test(self, bound: Node) -> Option<Test> {
        let number = || Instance::Value(bound).decimal().map(Decimal::into_owned);
        let limit = |holds| Some(Test::Limit(number()?, holds));
        match self {
            Self::Const => Some(Test::among([bound])),
            Self::Enum => Some(Test::among(bound.elements())),
            Self::Minimum => limit(Ordering::is_ge),
            Self::Maximum => limit(Ordering::is_le),
            Self::ExclusiveMinimum => limit(Ordering::is_gt),
            Self::ExclusiveMaximum => limit(Ordering::is_lt),
            Self::MultipleOf => {
                let divisor = number()?;
                divisor.is_multiple_of(&divisor).map(|_| Test::MultipleOf(divisor))
            }
        }
    }
}

/// A copy of `schema` with the keywords renamed. `written` is the same schema's text.
pub(super) fn with_exact_keywords(schema: &Value, written: Node) -> Value {
    let mut copy = schema.clone();
    for place in places(schema) {
        for rule in Rule::ALL.into_iter().filter(|rule| place.schema.contains_key(rule.keyword())) {
            let mut steps = place.steps().iter().map(String::as_str).chain([rule.keyword()]);
            if let Some(bound) = steps.try_fold(written, last_child)
                && rule.takes(bound, place.draft)
                && let Some(schema) = place.in_copy(&mut copy)
            {
                schema.remove(rule.keyword());
                let rule = if place.draft == Draft::Draft4 { rule.with_flag(schema) } else { rule };
                schema.insert(rule.name(), compact(bound).into());
            }
        }
    }
    copy
}

/// Of a repeated key, serde_json keeps the last.
fn last_child<'a>(parent: Node<'a>, step: &str) -> Option<Node<'a>> {
    let member = parent.members().filter(|(key, _)| key.is(step)).last();
    member.map(|(_, value)| value).or_else(|| parent.child(step))
}

/// A value's JSON without white space.
fn compact(value: Node) -> String {
    let member = |(key, value): (Node, Node)| format!("{}:{}", key.json(), compact(value));
    match value.kind() {
        Type::Object => format!("{{{}}}", Vec::from_iter(value.members().map(member)).join(",")),
        Type::Array => format!("[{}]", Vec::from_iter(value.elements().map(compact)).join(",")),
        _ => value.json().to_owned(),
    }
}

struct Exact {
    test: Test,
    /// As it was written, for the error.
    bound: String,
}

enum Test {
    /// The choices' types, and their canonical forms.
    Among(HashSet<Type>, HashSet<String>),
    Limit(Decimal<'static>, fn(Ordering) -> bool),
    MultipleOf(Decimal<'static>),
}

impl Test {
    fn among<'a>(choices: impl IntoIterator<Item = Node<'a>>) -> Self {
        let (types, forms) = (choices.into_iter())
            .map(|choice| (choice.kind(), canonical(Instance::Value(choice))))
            .unzip();
        Self::Among(types, forms)
    }
}

impl<'i> Keyword<'i, Indexed> for Exact {
    fn is_valid(&self, instance: Instance<'i>) -> bool {
        match &self.test {
            Test::Among(types, forms) => {
                types.contains(&instance.kind()) && forms.contains(&canonical(instance))
            }
            Test::Limit(limit, holds) => {
                instance.decimal().is_none_or(|number| holds(number.cmp(limit)))
            }
            Test::MultipleOf(divisor) => {
                instance.decimal().is_none_or(|number| number.is_multiple_of(divisor) == Some(true))
            }
        }
    }

    fn validate(&self, instance: Instance<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) { Ok(()) } else { Err(ValidationError::custom(&self.bound)) }
    }
}
