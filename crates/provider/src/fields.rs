//! Picks an object's members in one walk.

use jsift_tree::{Node, Type};

/// Declares a struct of optional members, each with its keys, and `of`, which fills it.
///
/// A null counts as absent, as SDK dumps keep every unset field. Of repeats the first counts.
macro_rules! fields {
    ($(#[$doc:meta])* $vis:vis struct $name:ident { $($field:ident: $keys:pat,)* }) => {
        $(#[$doc])*
        #[derive(Default)]
        $vis struct $name<'a> {
            $($vis $field: Option<jsift_tree::Node<'a>>,)*
        }

        impl<'a> $name<'a> {
            #[inline(always)]
            $vis fn of(object: jsift_tree::Node<'a>) -> Self {
                let mut fields = Self::default();
                for (key, value) in object.members() {
                    let field = match key.escaped() {
                        $(Some($keys) => &mut fields.$field,)*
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

/// Questions about a member that may be absent.
pub(crate) trait Field<'a>: Copy {
    /// The member, if it has this type.
    fn of_type(self, kind: Type) -> Self;

    /// A string as written, for matching against known words; empty for anything else.
    fn word(self) -> &'a str;

    /// True if it is written exactly so.
    fn is_literal(self, json: &str) -> bool;

    /// False for the ways of saying "none": absent, `""`, `{}`, `[]`, `false`, `0` and `NaN`.
    fn is_set(self) -> bool;

    /// The elements of an array; none for anything else.
    fn elements(self) -> impl Iterator<Item = Node<'a>> + Clone;
}

impl<'a> Field<'a> for Option<Node<'a>> {
    #[inline]
    fn of_type(self, kind: Type) -> Self {
        self.filter(|node| node.kind() == kind)
    }

    #[inline]
    fn word(self) -> &'a str {
        self.and_then(Node::escaped).unwrap_or_default()
    }

    #[inline]
    fn is_literal(self, json: &str) -> bool {
        self.is_some_and(|node| node.json() == json)
    }

    #[inline]
    fn is_set(self) -> bool {
        self.is_some_and(|node| match node.kind() {
            Type::Object => node.members().next().is_some(),
            Type::Array => node.elements().next().is_some(),
            _ => !matches!(node.json(), "\"\"" | "null" | "false" | "0" | "0.0" | "NaN"),
        })
    }

    #[inline]
    fn elements(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.into_iter().flat_map(Node::elements)
    }
}
