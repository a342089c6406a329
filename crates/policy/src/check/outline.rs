//! What a JSON Schema says about the types of an answer's parts. It leads coercion, and gives raw
//! text in a tool call its type. It judges nothing: what it cannot follow may be of any type.

use std::collections::HashMap;

use jsift_tree::{Node, Pointer, Type};
use smol_str::SmolStr;

/// A set of JSON types.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Types(u8);

impl Types {
    pub const ALL: Self = Self(0x7f);
    pub const STRING: Self = Self::only(Type::String);
    pub const NO_STRING: Self = Self(Self::ALL.0 & !Self::STRING.0);
    /// Set beside the bit of numbers if they may have a fraction.
    const FRACTIONS: u8 = 0x40;

    const fn only(kind: Type) -> Self {
        Self(1 << kind as u8 | if matches!(kind, Type::Number) { Self::FRACTIONS } else { 0 })
    }

    /// The type of this name in JSON Schema.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "integer" => Some(Self(1 << Type::Number as u8)),
            _ => Type::ALL.into_iter().find(|kind| kind.name() == name).map(Self::only),
        }
    }

    pub fn has(self, kind: Type) -> bool {
        self.0 & 1 << kind as u8 != 0
    }

    pub fn has_fractions(self) -> bool {
        self.0 & Self::FRACTIONS != 0
    }

    /// Its one type, apart from null.
    pub fn sole(self) -> Option<Type> {
        let mut kinds = Type::ALL.into_iter().filter(|&kind| kind != Type::Null && self.has(kind));
        kinds.next().filter(|_| kinds.next().is_none())
    }
}

/// A schema's subschemas, the root first.
#[derive(Debug)]
pub(crate) struct Outline(Vec<Subschema>);

#[derive(Debug, Clone)]
struct Subschema {
    types: Types,
    /// The only strings that it allows, if it lists them.
    choices: Option<Vec<SmolStr>>,
    properties: Vec<(SmolStr, usize)>,
    other_properties: Option<usize>,
    first_items: Vec<usize>,
    other_items: Option<usize>,
    /// What a value must meet as well, by `$ref` or `allOf`.
    all: Vec<usize>,
    /// The branches of its `anyOf` or `oneOf`.
    any: Vec<usize>,
}

/// One subschema of an [`Outline`].
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    outline: &'a Outline,
    schema: &'a Subschema,
}

/// A longer chain of references and unions may be a cycle.
const MOST_LINKS: usize = 16;

impl Outline {
    pub fn new(root: Node) -> Self {
        let mut reader = Reader { root, pending: Vec::new(), places: HashMap::new() };
        reader.place_of(root);
        let mut schemas = Vec::new();
        while let Some(&node) = reader.pending.get(schemas.len()) {
            schemas.push(reader.read(node));
        }
        let mut outline = Self(schemas);
        for _ in 0..MOST_LINKS {
            (0..outline.0.len()).rev().for_each(|place| outline.narrow(place));
        }
        outline
    }

    /// Takes over the types and choices of the subschemas that `place` links to.
    fn narrow(&mut self, place: usize) {
        let schema = &self.0[place];
        let linked = |links: &[usize]| Vec::from_iter(links.iter().map(|&link| &self.0[link]));
        let (all, any) = (linked(&schema.all), linked(&schema.any));
        let either = any.iter().map(|it| it.types.0).reduce(|left, right| left | right);
        let types =
            all.iter().map(|it| it.types.0).chain(either).fold(schema.types.0, |a, b| a & b);
        let strings = any.iter().filter(|branch| branch.types.has(Type::String));
        let listed: Option<Vec<_>> = strings.map(|branch| branch.choices.as_deref()).collect();
        let choices = (all.iter().find_map(|it| it.choices.clone())).or_else(|| {
            let mut choices = listed.filter(|lists| !lists.is_empty())?.concat();
            choices.sort();
            choices.dedup();
            Some(choices)
        });
        let schema = &mut self.0[place];
        (schema.types, schema.choices) = (Types(types), schema.choices.take().or(choices));
    }

    pub fn root(&self) -> Place<'_> {
        Place { outline: self, schema: &self.0[0] }
    }
}

struct Reader<'a> {
    root: Node<'a>,
    /// Every subschema that has been met, in the order of the outline.
    pending: Vec<Node<'a>>,
    /// Their places there, by their offsets.
    places: HashMap<usize, usize>,
}

impl<'a> Reader<'a> {
    fn place_of(&mut self, schema: Node<'a>) -> usize {
        *self.places.entry(schema.start()).or_insert_with(|| {
            self.pending.push(schema);
            self.pending.len() - 1
        })
    }

    fn places_of(&mut self, list: Option<Node<'a>>) -> Vec<usize> {
        list.into_iter().flat_map(Node::elements).map(|schema| self.place_of(schema)).collect()
    }

    fn read(&mut self, schema: Node<'a>) -> Subschema {
        let get = |keyword| schema.get(keyword);
        let listed =
            get("const").map(|it| vec![it]).or(get("enum").map(|it| it.elements().collect()));
        let named = get("type").map(|names| {
            let names = names.elements().chain(Some(names).filter(|it| it.kind() != Type::Array));
            names.fold(0, |all, name| all | Types::named(&name.text()).unwrap_or(Types::ALL).0)
        });
        let shown =
            listed.as_ref().map(|it| it.iter().fold(0, |all, it| all | Types::only(it.kind()).0));
        let mut types =
            named.into_iter().chain(shown).fold(Types::ALL.0, |left, right| left & right);
        // OpenAPI's way to allow `null`.
        if get("nullable").is_some_and(|flag| flag.json() == "true") {
            types |= Types::only(Type::Null).0;
        }
        let is_schema = |node: &Node| node.kind() == Type::Object;
        let others = get("additionalProperties").filter(|_| get("patternProperties").is_none());
        let mut all = self.places_of(get("allOf"));
        all.extend(referent(schema, self.root).map(|schema| self.place_of(schema)));
        Subschema {
            types: Types(types),
            choices: listed
                .map(|it| it.iter().filter_map(|it| Some(it.as_str()?.into())).collect()),
            properties: (get("properties").into_iter().flat_map(Node::members))
                .map(|(key, schema)| (key.text().into(), self.place_of(schema)))
                .collect(),
            other_properties: others.filter(is_schema).map(|schema| self.place_of(schema)),
            first_items: self.places_of(get("prefixItems").or(get("items"))),
            other_items: get("items").filter(is_schema).map(|schema| self.place_of(schema)),
            any: self.places_of(get("anyOf").or(get("oneOf"))),
            all,
        }
    }
}

/// The schema that the `$ref` of `schema` points to, if that is in `root`.
fn referent<'a>(schema: Node, root: Node<'a>) -> Option<Node<'a>> {
    let pointer: Pointer = schema.get("$ref")?.as_str()?.strip_prefix('#')?.parse().ok()?;
    pointer.steps().iter().try_fold(root, |node, step| node.child(step))
}

impl<'a> Place<'a> {
    pub fn types(self) -> Types {
        self.schema.types
    }

    /// The only strings that it allows, if it lists them.
    pub fn choices(self) -> Option<&'a [SmolStr]> {
        self.schema.choices.as_deref()
    }

    /// The schema of a member that it names. `object` tells a union's branches apart.
    pub fn property(self, key: &str, object: Option<Node>) -> Option<Self> {
        let named =
            |schema: &Subschema| schema.properties.iter().find(|it| it.0 == key).map(|it| it.1);
        self.find(Type::Object, object, &named, &mut { MOST_LINKS })
    }

    /// The schema of any member.
    pub fn member(self, key: &str, object: Option<Node>) -> Option<Self> {
        self.property(key, object).or_else(|| {
            self.find(Type::Object, object, &|it| it.other_properties, &mut { MOST_LINKS })
        })
    }

    pub fn element(self, index: usize) -> Option<Self> {
        let item =
            |schema: &Subschema| schema.first_items.get(index).copied().or(schema.other_items);
        self.find(Type::Array, None, &item, &mut { MOST_LINKS })
    }

    fn at(self, place: usize) -> Self {
        Self { schema: &self.outline.0[place], ..self }
    }

    /// What `part` finds here, or else in a schema that every value of this `kind` must meet too.
    fn find(
        self,
        kind: Type,
        value: Option<Node>,
        part: &impl Fn(&Subschema) -> Option<usize>,
        links: &mut usize,
    ) -> Option<Self> {
        if let Some(place) = part(self.schema) {
            return Some(self.at(place));
        }
        *links = links.checked_sub(1)?;
        let branches = self.schema.any.iter().map(|&branch| self.at(branch));
        let mut fitting = branches.filter(|it| it.types().has(kind) && !it.rules_out(value));
        let only = fitting.next().filter(|_| fitting.next().is_none());
        let mut linked = self.schema.all.iter().map(|&link| self.at(link)).chain(only);
        linked.find_map(|linked| linked.find(kind, value, part, links))
    }

    /// True if a member of `object` is not the one string that this branch fixes for it.
    fn rules_out(self, object: Option<Node>) -> bool {
        object.into_iter().flat_map(Node::members).take(MOST_LINKS).any(|(key, value)| {
            let tag = self.property(&key.text(), None).and_then(Self::choices);
            matches!(tag, Some([fixed]) if !value.is(fixed))
        })
    }
}
