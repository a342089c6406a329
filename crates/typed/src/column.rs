//! Fills Arrow's buffers from indexed JSON. Arrow's own builders cannot take back half a row.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, ListArray, StringArray, StructArray,
};
use arrow_buffer::{BooleanBufferBuilder, NullBufferBuilder, OffsetBuffer};
use arrow_schema::Field;
use jsift_tree::{Node, Type, write_one_line};

use crate::{Keys, ValueType, number};

/// A column that is being filled, or a part of one.
#[derive(Debug)]
pub struct Column {
    nulls: NullBufferBuilder,
    len: usize,
    cells: Cells,
}

#[derive(Debug)]
enum Cells {
    Boolean(BooleanBufferBuilder),
    Integer(Vec<i64>),
    Float(Vec<f64>),
    Text { offsets: Vec<i32>, text: String, is_json: bool },
    List { offsets: Vec<i32>, items: Box<Column> },
    Struct { keys: Keys, fields: Vec<Column>, is_open: bool },
}

/// A value that the column cannot hold.
pub(crate) struct Misfit {
    pub path: String,
    pub rule: &'static str,
}

impl From<&'static str> for Misfit {
    fn from(rule: &'static str) -> Self {
        Self { path: String::new(), rule }
    }
}

/// The members that have no field, each with its pointer.
pub(crate) type Unnamed<'a> = Vec<(String, Node<'a>)>;

impl Column {
    pub(crate) fn new(kind: &ValueType) -> Self {
        let text = |is_json| Cells::Text { offsets: vec![0], text: String::new(), is_json };
        let cells = match kind {
            ValueType::Json => text(true),
            ValueType::Text => text(false),
            ValueType::Boolean => Cells::Boolean(BooleanBufferBuilder::new(0)),
            ValueType::Integer => Cells::Integer(Vec::new()),
            ValueType::Float => Cells::Float(Vec::new()),
            ValueType::List(item) => {
                Cells::List { offsets: vec![0], items: Self::new(item).into() }
            }
            ValueType::Struct { fields, is_open } => Cells::Struct {
                keys: fields.iter().map(|(name, _)| name.clone()).collect(),
                fields: fields.iter().map(|(_, field)| Self::new(field)).collect(),
                is_open: *is_open,
            },
        };
        Self { nulls: NullBufferBuilder::new(0), len: 0, cells }
    }

    /// Adds a value. `None` if the column does not hold all of it.
    #[inline]
    pub fn push_whole(&mut self, value: Node) -> Option<()> {
        let mut unnamed = Vec::new();
        (self.push(value, &mut unnamed).is_ok() && unnamed.is_empty()).then_some(())
    }

    /// A struct's fields, or a list's items as the one part. Fill them, and then [`Self::close`].
    #[inline]
    pub fn parts(&mut self) -> &mut [Column] {
        match &mut self.cells {
            Cells::Struct { fields, .. } => fields,
            Cells::List { items, .. } => std::slice::from_mut(items),
            _ => &mut [],
        }
    }

    /// Ends a row whose [`Self::parts`] were filled. `None` if the column is full.
    #[inline]
    pub fn close(&mut self) -> Option<()> {
        match &mut self.cells {
            Cells::Text { offsets, text, .. } => offsets.push(text.len().try_into().ok()?),
            Cells::List { offsets, items } => offsets.push(items.len.try_into().ok()?),
            Cells::Struct { fields, .. } => {
                fields.iter_mut().filter(|field| field.len == self.len).for_each(Self::push_null)
            }
            _ => {}
        }
        self.nulls.append_non_null();
        self.len += 1;
        Some(())
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// After a misfit, the caller must [`Self::truncate`].
    #[inline]
    pub(crate) fn push<'a>(
        &mut self,
        value: Node<'a>,
        unnamed: &mut Unnamed<'a>,
    ) -> Result<(), Misfit> {
        match (&mut self.cells, value.kind()) {
            (_, Type::Null) => {
                self.push_null();
                return Ok(());
            }
            (Cells::Text { text, is_json: true, .. }, _) => write_one_line(value.json(), text),
            (Cells::Text { text, .. }, Type::String) => text.push_str(&value.text()),
            (Cells::Boolean(flags), Type::Boolean) => flags.append(value.json() == "true"),
            (Cells::Integer(numbers), Type::Number) => numbers.push(number::integer(value.json())?),
            (Cells::Float(numbers), Type::Number) => numbers.push(number::float(value.json())?),
            (Cells::List { items, .. }, Type::Array) => items.push_elements(value, unnamed)?,
            (Cells::Struct { keys, fields, is_open }, Type::Object) => {
                push_members(value, keys, fields, *is_open, self.len, unnamed)?
            }
            (cells, _) => return Err(cells.type_rule().into()),
        }
        self.close().ok_or_else(|| "a column must hold it in 2 GiB".into())
    }

    fn push_elements<'a>(
        &mut self,
        array: Node<'a>,
        unnamed: &mut Unnamed<'a>,
    ) -> Result<(), Misfit> {
        (0_usize..).zip(array.elements()).try_for_each(|(index, element)| {
            self.push_part(element, unnamed, || format!("/{index}"))
        })
    }

    /// Paths are rarely needed, so each `step` is put before them on the way out.
    #[inline]
    fn push_part<'a>(
        &mut self,
        value: Node<'a>,
        unnamed: &mut Unnamed<'a>,
        step: impl Fn() -> String,
    ) -> Result<(), Misfit> {
        let earlier = unnamed.len();
        let pushed = self.push(value, unnamed);
        unnamed[earlier..].iter_mut().for_each(|(path, _)| path.insert_str(0, &step()));
        pushed.map_err(|misfit| Misfit { path: step() + &misfit.path, ..misfit })
    }

    pub(crate) fn push_null(&mut self) {
        match &mut self.cells {
            Cells::Boolean(flags) => flags.append(false),
            Cells::Integer(numbers) => numbers.push(0),
            Cells::Float(numbers) => numbers.push(0.0),
            Cells::Text { offsets, .. } | Cells::List { offsets, .. } => {
                offsets.push(offsets[self.len])
            }
            Cells::Struct { fields, .. } => fields.iter_mut().for_each(Self::push_null),
        }
        self.nulls.append_null();
        self.len += 1;
    }

    /// Keeps the first rows, and nothing of an unfinished one.
    pub(crate) fn truncate(&mut self, len: usize) {
        match &mut self.cells {
            Cells::Boolean(flags) => flags.truncate(len),
            Cells::Integer(numbers) => numbers.truncate(len),
            Cells::Float(numbers) => numbers.truncate(len),
            Cells::Text { offsets, text, .. } => {
                offsets.truncate(len + 1);
                text.truncate(offsets[len] as usize);
            }
            Cells::List { offsets, items } => {
                offsets.truncate(len + 1);
                items.truncate(offsets[len] as usize);
            }
            Cells::Struct { fields, .. } => fields.iter_mut().for_each(|it| it.truncate(len)),
        }
        self.nulls.truncate(len);
        self.len = len;
    }

    pub(crate) fn finish(mut self) -> ArrayRef {
        let nulls = self.nulls.finish();
        match self.cells {
            Cells::Boolean(mut flags) => Arc::new(BooleanArray::new(flags.finish(), nulls)),
            Cells::Integer(numbers) => Arc::new(Int64Array::new(numbers.into(), nulls)),
            Cells::Float(numbers) => Arc::new(Float64Array::new(numbers.into(), nulls)),
            Cells::Text { offsets, text, .. } => {
                let offsets = OffsetBuffer::new(offsets.into());
                Arc::new(StringArray::new(offsets, text.into_bytes().into(), nulls))
            }
            Cells::List { offsets, items } => {
                let items = items.finish();
                let item = Field::new_list_field(items.data_type().clone(), true);
                Arc::new(ListArray::new(
                    item.into(),
                    OffsetBuffer::new(offsets.into()),
                    items,
                    nulls,
                ))
            }
            Cells::Struct { keys, fields, .. } => {
                let arrays = Vec::from_iter(fields.into_iter().map(Self::finish));
                let named = keys.names().iter().zip(&arrays);
                let fields = named.map(|(name, it)| Field::new(name, it.data_type().clone(), true));
                Arc::new(StructArray::new(fields.collect(), arrays, nulls))
            }
        }
    }
}

impl Cells {
    fn type_rule(&self) -> &'static str {
        match self {
            Self::Boolean(_) => r#"type: "boolean""#,
            Self::Integer(_) => r#"type: "integer""#,
            Self::Float(_) => r#"type: "number""#,
            Self::Text { .. } => r#"type: "string""#,
            Self::List { .. } => r#"type: "array""#,
            Self::Struct { .. } => r#"type: "object""#,
        }
    }
}

/// Fills the fields' `row`. Of a repeated key, the first value counts.
fn push_members<'a>(
    object: Node<'a>,
    keys: &Keys,
    fields: &mut [Column],
    is_open: bool,
    row: usize,
    unnamed: &mut Unnamed<'a>,
) -> Result<(), Misfit> {
    let step = |key: Node| format!("/{}", key.text().replace('~', "~0").replace('/', "~1"));
    let mut likely = 0;
    for (key, value) in object.members() {
        match keys.find(key, likely) {
            Some(place) if fields[place].len > row => {}
            Some(place) => {
                fields[place].push_part(value, unnamed, || step(key))?;
                likely = place + 1;
            }
            None if is_open => unnamed.push((step(key), value)),
            None => return Err("additionalProperties".into()),
        }
    }
    Ok(())
}
