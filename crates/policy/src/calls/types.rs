//! The JSON types that a schema allows, which is how raw text gets its type.

use jsift_tree::Type;
#[cfg(feature = "schema")]
use jsift_tree::{Node, Pointer};
#[cfg(feature = "schema")]
use smol_str::SmolStr;

/// A set of types. By default it has them all.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Types(u8);

impl Default for Types {
    fn default() -> Self {
        Self::ALL
    }
}

impl Types {
    pub const ALL: Self = Self(u8::MAX);
    pub const STRING: Self = Self::only(Type::String);
    pub const NO_STRING: Self = Self(!Self::STRING.0);

    const fn only(kind: Type) -> Self {
        Self(1 << kind as u8)
    }

    /// The type of this name in JSON Schema.
    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "integer" { "number" } else { name };
        Type::ALL.into_iter().find(|kind| kind.name() == name).map(Self::only)
    }

    pub fn has(self, kind: Type) -> bool {
        self.0 & Self::only(kind).0 != 0
    }
}

#[cfg(feature = "schema")]
impl Types {
    /// How many subschemas are looked at for one value. References may form a cycle.
    const MOST_SUBSCHEMAS: usize = 256;

    /// The types of each property of an object's schema, and of any other member.
    pub fn of_members(root: Node) -> (Vec<(SmolStr, Self)>, Self) {
        let of = |schema| Self::allowed(schema, root, &mut { Self::MOST_SUBSCHEMAS });
        let object = referent(root, root).unwrap_or(root);
        let properties = object.get("properties").into_iter().flat_map(Node::members);
        let others = object.get("additionalProperties");
        let others = others.filter(|_| object.get("patternProperties").is_none());
        (
            properties.map(|(key, schema)| (key.text().into(), of(schema))).collect(),
            // A member that is not allowed at all is left for the gate to name.
            others.map_or(Self::ALL, |it| if it.json() == "false" { Self::STRING } else { of(it) }),
        )
    }

    /// Every type of which `schema` may accept a value.
    fn allowed(schema: Node, root: Node, budget: &mut usize) -> Self {
        let Some(left) = budget.checked_sub(1) else { return Self::ALL };
        *budget = left;
        let named = |name: Node| Self::named(&name.text()).unwrap_or(Self::ALL).0;
        let mut allowed = Self::ALL.0;
        for (keyword, value) in schema.members() {
            let mut inner = |schema| Self::allowed(schema, root, budget).0;
            let either = |all, one| all | one;
            allowed &= match &*keyword.text() {
                "type" if value.kind() == Type::Array => {
                    value.elements().map(named).fold(0, either)
                }
                "type" => named(value),
                "const" => Self::only(value.kind()).0,
                "enum" => value.elements().map(|it| Self::only(it.kind()).0).fold(0, either),
                "anyOf" | "oneOf" => value.elements().map(inner).fold(0, either),
                "allOf" => value.elements().map(inner).fold(allowed, |all, one| all & one),
                "$ref" => referent(schema, root).map_or(allowed, &mut inner),
                _ => allowed,
            };
        }
        Self(allowed)
    }
}

/// The schema that the `$ref` of `schema` points to, if that is in `root`.
#[cfg(feature = "schema")]
fn referent<'a>(schema: Node, root: Node<'a>) -> Option<Node<'a>> {
    let pointer: Pointer = schema.get("$ref")?.as_str()?.strip_prefix('#')?.parse().ok()?;
    pointer.steps().iter().try_fold(root, |node, step| node.child(step))
}
