//! A plain Pydantic model, as `_plan.py` describes it.

use std::ops::RangeInclusive;

use jsift_tree::Index;
use jsift_typed::{Keys, ValueType};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use regex::Regex;

pub enum Plan {
    Boolean,
    Integer(Limits),
    Float(Limits),
    Text {
        lengths: RangeInclusive<u64>,
        pattern: Option<Regex>,
    },
    Date,
    DateTime,
    /// One of these strings.
    Strings(Keys),
    /// One of these integers, as JSON.
    Integers(Vec<String>),
    Nullable(Box<Plan>),
    List {
        item: Box<Plan>,
        lengths: RangeInclusive<u64>,
    },
    Object(Object),
}

/// Pydantic's `ge`, `gt`, `le` and `lt`.
pub struct Limits([f64; 4]);

pub struct Object {
    pub fields: Vec<Field>,
    pub keys: Keys,
    /// For each key, the field that it fills.
    pub owners: Vec<usize>,
    pub forbids_others: bool,
}

pub struct Field {
    /// Its name in a dump.
    name: String,
    pub plan: Plan,
    /// Its default as JSON, and the index of that.
    pub default: Option<(String, Index)>,
}

impl Limits {
    /// A bit for each limit that the number breaks.
    #[inline]
    pub fn broken_by(&self, number: impl FnOnce() -> f64) -> u8 {
        if self.0.iter().all(|limit| limit.is_infinite()) {
            return 0;
        }
        let (number, [ge, gt, le, lt]) = (number(), self.0);
        let broken = [number < ge, number <= gt, number > le, number >= lt];
        broken.into_iter().fold(0, |bits, is_broken| bits << 1 | u8::from(is_broken))
    }
}

impl Plan {
    /// # Errors
    /// If a part, such as a pattern or a default, is not understood.
    pub fn new(described: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (kind, about): (String, Bound<PyAny>) = described.extract()?;
        Ok(match &*kind {
            "bool" => Self::Boolean,
            "int" => Self::Integer(Limits(about.extract()?)),
            "float" => Self::Float(Limits(about.extract()?)),
            "str" => {
                let ((least, most), pattern): (_, Option<String>) = about.extract()?;
                let pattern = pattern.as_deref().map(Regex::new).transpose().map_err(unknown)?;
                Self::Text { lengths: least..=most, pattern }
            }
            "date" => Self::Date,
            "datetime" => Self::DateTime,
            "strings" => Self::Strings(about.extract::<Vec<String>>()?.into_iter().collect()),
            "integers" => Self::Integers(about.extract()?),
            "nullable" => Self::Nullable(Self::new(&about)?.into()),
            "list" => {
                let (item, (least, most)): (Bound<PyAny>, _) = about.extract()?;
                Self::List { item: Self::new(&item)?.into(), lengths: least..=most }
            }
            "object" => Self::Object(Object::new(&about)?),
            _ => return Err(unknown(kind)),
        })
    }

    /// Whether a column of this type has a part for each of the plan's, in the same place.
    pub fn can_fill(&self, kind: &ValueType) -> bool {
        match (self, kind) {
            (Self::Nullable(plan), _) => plan.can_fill(kind),
            (Self::List { item, .. }, ValueType::List(kind)) => item.can_fill(kind),
            (Self::Object(object), ValueType::Struct { fields, .. }) => {
                let mut pairs = object.fields.iter().zip(fields);
                object.fields.len() == fields.len()
                    && pairs.all(|(it, (name, kind))| it.name == *name && it.plan.can_fill(kind))
            }
            (Self::Boolean, ValueType::Boolean)
            | (Self::Integer(_) | Self::Integers(_), ValueType::Integer)
            | (Self::Float(_), ValueType::Float)
            | (
                Self::Text { .. } | Self::Date | Self::DateTime | Self::Strings(_),
                ValueType::Text,
            ) => true,
            _ => false,
        }
    }
}

impl Object {
    fn new(about: &Bound<'_, PyAny>) -> PyResult<Self> {
        type Described<'py> = (String, Vec<String>, Option<String>, Bound<'py, PyAny>);

        let (described, forbids_others): (Vec<Described>, bool) = about.extract()?;
        let (mut fields, mut keys, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for (name, own_keys, default, plan) in described {
            keys.extend(own_keys);
            owners.resize(keys.len(), fields.len());
            let default = default.map(indexed).transpose()?;
            fields.push(Field { name, plan: Plan::new(&plan)?, default });
        }
        Ok(Self { fields, keys: keys.into_iter().collect(), owners, forbids_others })
    }
}

fn indexed(json: String) -> PyResult<(String, Index)> {
    let mut index = Index::default();
    index.parse(&json).map_err(|_| unknown(&json))?;
    Ok((json, index))
}

fn unknown(part: impl ToString) -> PyErr {
    PyValueError::new_err(part.to_string())
}
