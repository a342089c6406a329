//! The type of a column of JSON values.

use arrow_schema::{DataType, Field};

/// The type of a column, or of a part of one. Each may also be null.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ValueType {
    /// Any value, as JSON text.
    Json,
    /// `true` or `false`.
    Boolean,
    /// An integer of 64 bits.
    Integer,
    /// A float of 64 bits.
    Float,
    /// A string's own text.
    Text,
    /// An array.
    List(Box<ValueType>),
    /// An object.
    Struct {
        /// The members that are named.
        fields: Vec<(String, ValueType)>,
        /// Whether it may have others.
        is_open: bool,
    },
}

impl ValueType {
    /// The Arrow columns that hold such values: `value`, and `extra` if an object may have members
    /// that the type does not name.
    pub fn columns(&self) -> Vec<Field> {
        let extra = self.has_extra().then(|| Field::new("extra", DataType::Utf8, true));
        [Field::new("value", self.arrow(), true)].into_iter().chain(extra).collect()
    }

    pub(crate) fn has_extra(&self) -> bool {
        match self {
            Self::List(item) => item.has_extra(),
            Self::Struct { fields, is_open } => {
                *is_open || fields.iter().any(|(_, field)| field.has_extra())
            }
            _ => false,
        }
    }

    fn arrow(&self) -> DataType {
        match self {
            Self::Json | Self::Text => DataType::Utf8,
            Self::Boolean => DataType::Boolean,
            Self::Integer => DataType::Int64,
            Self::Float => DataType::Float64,
            Self::List(item) => DataType::new_list(item.arrow(), true),
            Self::Struct { fields, .. } => DataType::Struct(
                fields.iter().map(|(name, field)| Field::new(name, field.arrow(), true)).collect(),
            ),
        }
    }

    /// The type of the member or element that one step of a pointer names.
    pub(crate) fn into_part(self, step: &str) -> Self {
        match self {
            Self::List(item) => *item,
            Self::Struct { fields, .. } => {
                fields.into_iter().find(|(name, _)| name == step).map_or(Self::Json, |it| it.1)
            }
            _ => Self::Json,
        }
    }
}
