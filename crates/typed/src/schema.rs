//! From a JSON Schema to the one type that all its values have.

use jsift_policy::Policy;
use jsift_tree::{Index, Node, Pointer, Type};

use crate::ValueType;
use crate::number::integer;

/// Arrow's and Parquet's readers refuse types that are nested much deeper.
const DEEPEST_TYPE: usize = 20;
/// References can make a short schema stand for a vast one. What lies past these stays JSON text.
const MOST_SUBSCHEMAS: usize = 20_000;
const DEEPEST_SUBSCHEMA: usize = 100;

impl ValueType {
    /// The type of a schema's values. What has no single type, or cannot be read, is JSON text.
    pub fn of_schema(schema: &str) -> Self {
        let mut index = Index::default();
        let Ok(root) = index.parse(schema) else { return Self::Json };
        let mut reader = Reader { root, open: Vec::new(), visits: 0 };
        settled(reader.read(root).unwrap_or(Self::Json), 0)
    }

    /// The type of a policy's answers, if it has a schema.
    pub fn of_policy(policy: &Policy) -> Option<Self> {
        let whole = Self::of_schema(policy.type_schema()?);
        let steps = policy.selects().into_iter().flat_map(Pointer::steps);
        Some(steps.fold(whole, |outer, step| outer.into_part(step)))
    }
}

/// The type of the values that are not null, or `None` if there are none.
type Found = Option<ValueType>;

const ANYTHING: Found = Some(ValueType::Json);

struct Reader<'a> {
    root: Node<'a>,
    /// Where the subschemas start that are being read. One that comes up again is recursive.
    open: Vec<usize>,
    visits: usize,
}

impl<'a> Reader<'a> {
    fn read(&mut self, schema: Node<'a>) -> Found {
        self.visits += 1;
        if schema.json() == "false" {
            return None;
        }
        if self.visits > MOST_SUBSCHEMAS
            || self.open.len() > DEEPEST_SUBSCHEMA
            || self.open.contains(&schema.start())
        {
            return ANYTHING;
        }
        self.open.push(schema.start());
        let mut found = self.own_type(schema);
        for (keyword, value) in schema.members() {
            let also = match &*keyword.text() {
                "$ref" => self.target(value).map_or(ANYTHING, |target| self.read(target)),
                "allOf" => value.elements().map(|part| self.read(part)).fold(ANYTHING, both),
                "anyOf" | "oneOf" => value.elements().map(|it| self.read(it)).fold(None, either),
                "enum" => value.elements().map(type_of_constant).fold(None, either),
                "const" => type_of_constant(value),
                _ => continue,
            };
            found = both(found, also);
        }
        self.open.pop();
        found
    }

    fn target(&self, reference: Node) -> Option<Node<'a>> {
        reference.as_str()?.strip_prefix('#')?.parse::<Pointer>().ok()?.find(self.root)
    }

    fn own_type(&mut self, schema: Node<'a>) -> Found {
        match schema.get("type") {
            Some(names) if names.kind() == Type::Array => {
                names.elements().map(|name| self.named(&name.text(), schema)).fold(None, either)
            }
            Some(name) => self.named(&name.text(), schema),
            // People often leave out the `type` that these imply.
            None if schema.get("properties").is_some() => self.named("object", schema),
            None if schema.get("items").is_some() => self.named("array", schema),
            None => ANYTHING,
        }
    }

    fn named(&mut self, name: &str, schema: Node<'a>) -> Found {
        Some(match name {
            "null" => return None,
            "boolean" => ValueType::Boolean,
            "integer" if !has_vast_limit(schema) => ValueType::Integer,
            "number" => ValueType::Float,
            "string" => ValueType::Text,
            "array" => ValueType::List(self.item(schema).unwrap_or(ValueType::Json).into()),
            "object" => self.object(schema),
            _ => ValueType::Json,
        })
    }

    fn item(&mut self, schema: Node<'a>) -> Found {
        // Before the 2020 draft, a list under `items` was what `prefixItems` is now.
        let (first, rest) = match schema.get("items") {
            Some(list) if list.kind() == Type::Array => (Some(list), schema.get("additionalItems")),
            rest => (schema.get("prefixItems"), rest),
        };
        let first = Vec::from_iter(first.into_iter().flat_map(Node::elements));
        let most = schema.get("maxItems").and_then(|most| most.json().parse::<usize>().ok());
        let rest = match rest {
            _ if most.is_some_and(|most| most <= first.len()) => None,
            Some(rest) => self.read(rest),
            None => ANYTHING,
        };
        first.into_iter().map(|item| self.read(item)).fold(rest, either)
    }

    fn object(&mut self, schema: Node<'a>) -> ValueType {
        let mut fields = Vec::new();
        for (name, field) in schema.get("properties").into_iter().flat_map(Node::members) {
            add_field(&mut fields, name.text().into(), self.read(field).unwrap_or(ValueType::Json));
        }
        let is_closed = schema.get("additionalProperties").is_some_and(|it| it.json() == "false")
            && schema.get("patternProperties").is_none();
        ValueType::Struct { fields, is_open: !is_closed }
    }
}

/// Whether the schema itself expects integers that take more than 64 bits.
fn has_vast_limit(schema: Node) -> bool {
    ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
        .into_iter()
        .filter_map(|keyword| schema.get(keyword)?.json().parse::<f64>().ok())
        .any(|limit| limit.abs() > i64::MAX as f64)
}

fn type_of_constant(value: Node) -> Found {
    Some(match value.kind() {
        Type::Null => return None,
        Type::Boolean => ValueType::Boolean,
        Type::String => ValueType::Text,
        Type::Number if integer(value.json()).is_ok() => ValueType::Integer,
        Type::Number if value.json().contains('.') => ValueType::Float,
        _ => ValueType::Json,
    })
}

/// The type of values that have one type or the other.
fn either(left: Found, right: Found) -> Found {
    use ValueType::{Float, Integer, Json, List};
    match (left, right) {
        (None, only) | (only, None) => only,
        (left, right) if left == right => left,
        (Some(Integer | Float), Some(Integer | Float)) => Some(Float),
        (Some(List(left)), Some(List(right))) => {
            Some(List(either(Some(*left), Some(*right))?.into()))
        }
        _ => Some(Json),
    }
}

/// The type of values that have both types.
fn both(left: Found, right: Found) -> Found {
    Some(narrowed(left?, right?))
}

fn narrowed(left: ValueType, right: ValueType) -> ValueType {
    use ValueType::{Float, Integer, Json, List, Struct};
    match (left, right) {
        (Json, right) | (Float, right @ Integer) => right,
        (List(left), List(right)) => List(narrowed(*left, *right).into()),
        (Struct { mut fields, is_open }, Struct { fields: more, is_open: is_also_open }) => {
            more.into_iter().for_each(|(name, field)| add_field(&mut fields, name, field));
            Struct { fields, is_open: is_open && is_also_open }
        }
        (left, _) => left,
    }
}

fn add_field(fields: &mut Vec<(String, ValueType)>, name: String, field: ValueType) {
    match fields.iter_mut().find(|(known, _)| *known == name) {
        Some((_, known)) => *known = narrowed(known.clone(), field),
        None => fields.push((name, field)),
    }
}

/// With JSON text for what Arrow and Parquet cannot carry: great depth, a struct with no field, and
/// a name that a C string cannot spell.
fn settled(found: ValueType, depth: usize) -> ValueType {
    use ValueType::{Json, List, Struct};
    match found {
        List(_) | Struct { .. } if depth == DEEPEST_TYPE => Json,
        List(item) => List(settled(*item, depth + 1).into()),
        Struct { fields, .. }
            if fields.is_empty() || fields.iter().any(|(name, _)| name.contains('\0')) =>
        {
            Json
        }
        Struct { fields, is_open } => {
            let settle = |(name, field)| (name, settled(field, depth + 1));
            Struct { fields: fields.into_iter().map(settle).collect(), is_open }
        }
        scalar => scalar,
    }
}
