//! The JSON types that a schema allows, which is how raw text gets its type.

use jsift_tree::Type;
#[cfg(feature = "schema")]
use jsift_tree::{Node, Pointer};
use smol_str::SmolStr;

/// A set of types.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Types(u8);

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

/// The types that an object's schema allows each member.
#[derive(Debug)]
pub(crate) struct MemberTypes {
    named: Vec<(SmolStr, Types)>,
    others: Types,
}

impl MemberTypes {
    #[cfg(feature = "schema")]
    pub fn of(root: Node) -> Self {
        /// How many subschemas are looked at for one member. References may form a cycle.
        const MOST_SUBSCHEMAS: usize = 256;
        let of = |schema| Types::allowed(schema, root, &mut { MOST_SUBSCHEMAS });
        let object = referent(root, root).unwrap_or(root);
        let properties = object.get("properties").into_iter().flat_map(Node::members);
        let others = match object.get("additionalProperties") {
            Some(_) if object.get("patternProperties").is_some() => Types::ALL,
            // A member that is not allowed at all is left for the gate to name.
            Some(schema) if schema.json() == "false" => Types::STRING,
            schema => schema.map_or(Types::ALL, of),
        };
        Self { named: properties.map(|(key, it)| (key.text().into(), of(it))).collect(), others }
    }

    pub fn names(&self, key: &str) -> bool {
        self.named.iter().any(|(name, _)| name == key)
    }

    pub fn get(&self, key: &str) -> Types {
        self.named.iter().find(|(name, _)| name == key).map_or(self.others, |named| named.1)
    }
}

#[cfg(feature = "schema")]
impl Types {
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
        // OpenAPI's way to allow `null`.
        let is_nullable = schema.get("nullable").is_some_and(|it| it.json() == "true");
        Self(if is_nullable { allowed | Self::only(Type::Null).0 } else { allowed })
    }
}

/// The schema that the `$ref` of `schema` points to, if that is in `root`.
#[cfg(feature = "schema")]
fn referent<'a>(schema: Node, root: Node<'a>) -> Option<Node<'a>> {
    let pointer: Pointer = schema.get("$ref")?.as_str()?.strip_prefix('#')?.parse().ok()?;
    pointer.steps().iter().try_fold(root, |node, step| node.child(step))
}
