//! Puts nested values together again from their leaf columns.
//!
//! Each entry of a leaf has two levels. Its definition level counts the optional or repeated
//! fields on its path that are present; its repetition level says which list it continues.

use std::ops::Range;

use jsift_tree::{Name, ObjectWriter, write_string};
use parquet::basic::{ConvertedType, LogicalType, Repetition};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::Type;

use super::guard::corrupt;
use super::leaf::Leaf;

const MAX_DEPTH: usize = 128;

pub(super) enum Shape {
    Leaf(usize),
    /// Each member has its key as JSON, with the colon.
    Struct(Vec<(Name, Shape)>),
    /// A map's key and value.
    Entry(Box<[Shape; 2]>),
    Optional(Nested),
    Repeated(Nested),
}

pub(super) struct Nested {
    levels: Levels,
    leaves: Range<usize>,
    inner: Box<Shape>,
}

#[derive(Clone, Copy, Default)]
struct Levels {
    definition: i16,
    repetition: i16,
    depth: usize,
}

/// What a repeated group stands for.
#[derive(Clone, Copy)]
enum Role {
    Itself,
    OnlyField,
    Entry,
}

/// Numbers the leaves in the order of the schema.
#[derive(Default)]
pub(super) struct Builder {
    leaves: usize,
}

impl Builder {
    pub fn column(&mut self, field: &Type) -> Result<Shape> {
        self.field(field, Levels::default(), Role::Itself)
    }

    fn field(&mut self, field: &Type, mut levels: Levels, role: Role) -> Result<Shape> {
        let repetition = field.get_basic_info().repetition();
        levels.definition += i16::from(repetition != Repetition::REQUIRED);
        levels.repetition += i16::from(repetition == Repetition::REPEATED);
        levels.depth += 1;
        if levels.depth > MAX_DEPTH {
            return Err(ParquetError::General("a column is nested too deeply".to_owned()));
        }
        let first = self.leaves;
        let inner = self.content(field, levels, role)?;
        let leaves = first..self.leaves;
        Ok(match repetition {
            Repetition::REQUIRED => inner,
            Repetition::OPTIONAL => Shape::Optional(Nested { levels, leaves, inner: inner.into() }),
            Repetition::REPEATED => Shape::Repeated(Nested { levels, leaves, inner: inner.into() }),
        })
    }

    fn content(&mut self, field: &Type, levels: Levels, role: Role) -> Result<Shape> {
        if field.is_primitive() {
            self.leaves += 1;
            return Ok(Shape::Leaf(self.leaves - 1));
        }
        let mut plain = |field: &Type| self.field(field, levels, Role::Itself);
        match (field.get_fields(), role) {
            ([], _) => Err(corrupt("a group has no fields")),
            ([only], Role::OnlyField | Role::Entry) => plain(only),
            ([key, value], Role::Entry) => Ok(Shape::Entry([plain(key)?, plain(value)?].into())),
            (fields, _) => match role_of_child(field) {
                Some(role) => self.field(&fields[0], levels, role),
                None => {
                    let members =
                        fields.iter().map(|field| Ok((Name::new(field.name()), plain(field)?)));
                    members.collect::<Result<_>>().map(Shape::Struct)
                }
            },
        }
    }
}

/// `None` unless `group` is a list or a map.
fn role_of_child(group: &Type) -> Option<Role> {
    let [child] = group.get_fields() else { return None };
    if child.get_basic_info().repetition() != Repetition::REPEATED {
        return None;
    }
    let info = group.get_basic_info();
    match (info.logical_type_ref(), info.converted_type()) {
        (Some(LogicalType::List), _) | (_, ConvertedType::LIST) => {
            // Older writers have no group around the element, and mark that by these names.
            let bare = child.name() == "array" || child.name() == format!("{}_tuple", group.name());
            Some(if bare { Role::Itself } else { Role::OnlyField })
        }
        (Some(LogicalType::Map), _) | (_, ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE) => {
            Some(Role::Entry)
        }
        _ => None,
    }
}

impl Shape {
    /// Takes the next value if it is a string. Any other is left for [`Self::write`].
    pub fn take_text<'a>(&self, leaves: &'a mut [Leaf]) -> Result<Option<&'a [u8]>> {
        match self {
            Self::Leaf(at) if leaves[*at].holds_text() => leaves[*at].next_text().map(Some),
            Self::Optional(nested) if !nested.is_absent(leaves)? => nested.inner.take_text(leaves),
            _ => Ok(None),
        }
    }

    /// Writes the next value, and returns whether all its text was UTF-8.
    pub fn write(&self, leaves: &mut [Leaf], out: &mut String) -> Result<bool> {
        let mut valid = true;
        match self {
            Self::Leaf(at) => valid = leaves[*at].write(out)?,
            Self::Struct(members) => ObjectWriter::append(out, |object| -> Result<()> {
                for (name, member) in members {
                    valid &= member.write(leaves, object.member(name))?;
                }
                Ok(())
            })?,
            Self::Entry(entry) => {
                let start = out.len();
                valid = entry[0].write(leaves, out)?;
                if !out[start..].starts_with('"') {
                    write_string(&out.split_off(start), out);
                }
                out.push(':');
                valid &= entry[1].write(leaves, out)?;
            }
            Self::Optional(nested) if nested.skip_if_absent(leaves)? => out.push_str("null"),
            Self::Optional(nested) => valid = nested.inner.write(leaves, out)?,
            Self::Repeated(nested) => {
                let is_map = matches!(*nested.inner, Self::Entry(_));
                out.push(if is_map { '{' } else { '[' });
                if !nested.skip_if_absent(leaves)? {
                    valid = nested.inner.write(leaves, out)?;
                    while leaves[nested.leaves.start].repetition() >= nested.levels.repetition {
                        out.push(',');
                        valid &= nested.inner.write(leaves, out)?;
                    }
                }
                out.push(if is_map { '}' } else { ']' });
            }
        }
        Ok(valid)
    }
}

impl Nested {
    fn is_absent(&self, leaves: &[Leaf]) -> Result<bool> {
        Ok(leaves[self.leaves.start].definition()? < self.levels.definition)
    }

    /// A null or an empty list has one entry in each leaf below it.
    fn skip_if_absent(&self, leaves: &mut [Leaf]) -> Result<bool> {
        let absent = self.is_absent(leaves)?;
        if absent {
            leaves[self.leaves.clone()].iter_mut().for_each(Leaf::skip);
        }
        Ok(absent)
    }
}
