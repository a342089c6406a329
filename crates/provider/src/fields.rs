//! Picks an object's members in one walk.

use jsift_tree::{Node, Type};

use crate::names::{Mark, Name};

/// Declares a struct of optional members, each with its names, and `of`, which fills it. Fields
/// after a `;` are shown every member through their `note`.
///
/// A null counts as absent, as SDK dumps keep every unset field. Of repeats the first counts.
macro_rules! fields {
    ($(#[$doc:meta])* $vis:vis struct $name:ident {
        $($field:ident: $($key:ident)|+,)* $(; $notes:ident: $kind:ty)*
    }) => {
        $(#[$doc])*
        #[derive(Default)]
        $vis struct $name<'a> {
            $($vis $field: Option<jsift_tree::Node<'a>>,)*
            $($vis $notes: $kind,)*
        }

        impl<'a> $name<'a> {
            #[inline(always)]
            $vis fn of(object: jsift_tree::Node<'a>) -> Self {
                let mut fields = Self::default();
                for (key, value) in object.members() {
                    let name = key.escaped().and_then($crate::names::Name::of_inlined);
                    let Some(name) = name else { continue };
                    $(fields.$notes.note(name, value);)*
                    let field = match name {
                        $($($crate::names::Name::$key)|+ => &mut fields.$field,)*
                        _ => continue,
                    };
                    if field.is_none() && value.kind() != jsift_tree::Type::Null {
                        *field = Some(value);
                    }
                }
                fields
            }
        }
    };
}
pub(crate) use fields;

/// The members of an object that have a known name.
#[inline(always)]
pub(crate) fn named(object: Node<'_>) -> impl Iterator<Item = (Name, Node<'_>)> {
    object.members().filter_map(|(key, value)| Some((Name::of(key.escaped()?)?, value)))
}

fn member(object: Node<'_>, name: Name) -> Option<Node<'_>> {
    let (_, value) = named(object).find(|&(found, _)| found == name)?;
    (value.kind() != Type::Null).then_some(value)
}

/// True if an object has such a member, whatever its value.
pub(crate) fn has(object: Node, mark: Mark) -> bool {
    object.members().any(|(key, _)| key.escaped().and_then(Mark::of) == Some(mark))
}

/// Questions about a value that may be absent. A table's cell is a string, so `"False"` is false.
pub(crate) trait Field<'a>: Copy + Into<Option<Node<'a>>> {
    /// The value, if it has this type.
    #[inline]
    fn of_type(self, kind: Type) -> Option<Node<'a>> {
        self.into().filter(|node| node.kind() == kind)
    }

    /// An object's member, unless it is null.
    #[inline]
    fn member(self, name: Name) -> Option<Node<'a>> {
        member(self.into()?, name)
    }

    /// A string as written, for matching against known words; empty for anything else.
    #[inline]
    fn word(self) -> &'a str {
        self.into().and_then(Node::escaped).unwrap_or_default()
    }

    /// A string as written, or another value's JSON.
    #[inline]
    fn spelling(self) -> &'a str {
        self.into().map_or("", |node| node.escaped().unwrap_or_else(|| node.json()))
    }

    /// The value as a boolean.
    #[inline]
    fn flag(self) -> Option<bool> {
        match self.spelling() {
            "true" | "True" | "TRUE" | "1" | "1.0" => Some(true),
            "false" | "False" | "FALSE" | "0" | "0.0" => Some(false),
            _ => None,
        }
    }

    /// True for the ways of leaving a value out.
    #[inline]
    fn is_absent(self) -> bool {
        matches!(self.spelling(), "" | "null" | "NULL" | "None" | "NaN" | "nan")
    }

    /// False for the ways of saying "none": absent, empty or false.
    #[inline]
    fn is_set(self) -> bool {
        self.into().is_some_and(|node| match node.kind() {
            Type::Object => node.members().next().is_some(),
            Type::Array => node.elements().next().is_some(),
            _ => {
                !self.is_absent()
                    && self.flag() != Some(false)
                    && !matches!(self.word(), "[]" | "{}")
            }
        })
    }

    /// The elements of an array; none for anything else.
    #[inline]
    fn items(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.into().into_iter().flat_map(Node::elements)
    }
}

impl<'a> Field<'a> for Node<'a> {}
impl<'a> Field<'a> for Option<Node<'a>> {}
