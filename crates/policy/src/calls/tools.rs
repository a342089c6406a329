//! The tools that a policy allows, read from the definitions that their user already has.

use jsift_tree::{Index, Node, Type};
use smol_str::SmolStr;

#[cfg(feature = "schema")]
use super::gemini::as_json_schema;
use crate::check::outline::{Outline, Place, Types};
#[cfg(feature = "schema")]
use crate::check::schema::Schema;
use crate::config::error::PolicyError;
use crate::config::settings::Settings;
use crate::verdict::rejection::GateFailure;

/// Where OpenAI, Anthropic, MCP and Gemini put the schema of a tool's arguments.
const SCHEMA_KEYS: [&str; 5] =
    ["parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema"];

/// Objects in a definition that say nothing about its arguments.
const OTHER_OBJECTS: [&str; 9] = [
    "annotations",
    "_meta",
    "outputSchema",
    "cache_control",
    "user_location",
    "citations",
    "response",
    "responseJsonSchema",
    "response_json_schema",
];

#[derive(Debug)]
pub(crate) struct Tools {
    /// Sorted by [`order`], which `keys` holds for each.
    sorted: Vec<Tool>,
    keys: Vec<usize>,
    /// Their names in the user's order, for feedback.
    pub listed: SmolStr,
}

#[derive(Debug, Default)]
pub(crate) struct Tool {
    pub name: SmolStr,
    #[cfg(feature = "schema")]
    schema: Option<Schema>,
    outline: Option<Outline>,
}

impl Tools {
    /// The allowlist that names tools.
    pub const PATH: &str = "/tool";

    /// Those that both `tools` and the allowlist allow, if the policy has either.
    pub fn of(settings: &Settings, reads_calls: bool) -> Result<Option<Self>, PolicyError> {
        let allowed = settings.allow.get(Self::PATH);
        let mut tools = match (&settings.tools, allowed) {
            (Some(_), _) if !reads_calls => {
                return Err(PolicyError::Tools("they need the preset `tool-call`".to_owned()));
            }
            (Some(json), _) => read_list(json).map_err(PolicyError::Tools)?,
            (None, Some(names)) if reads_calls => {
                names.iter().map(|name| Tool::named(name)).collect()
            }
            (None, _) => return Ok(None),
        };
        tools.retain(|tool| allowed.is_none_or(|names| names.iter().any(|it| tool.name == it)));
        let listed = tools.iter().map(|tool| &*tool.name).collect::<Vec<_>>().join(", ").into();
        tools.sort_by_key(|tool| (order(&tool.name), tool.name.clone()));
        let keys = tools.iter().map(|tool| order(&tool.name)).collect();
        match tools.windows(2).find(|pair| pair[0].name == pair[1].name) {
            Some(pair) if settings.tools.is_some() => {
                Err(PolicyError::Tools(format!("`{}` is defined twice", pair[0].name)))
            }
            _ => Ok(Some(Self { sorted: tools, keys, listed })),
        }
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&Tool> {
        let first = self.keys.partition_point(|&key| key < order(name));
        let alike = self.keys[first..].iter().take_while(|&&key| key == order(name)).count();
        self.sorted[first..first + alike].iter().find(|tool| tool.name == name)
    }
}

/// A number in which most names differ.
#[inline]
fn order(name: &str) -> usize {
    name.len() << 8 | usize::from(name.bytes().next_back().unwrap_or_default())
}

impl Tool {
    fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    fn defined(definition: Node) -> Result<Self, String> {
        let definition = definition.get("function").unwrap_or(definition);
        let name = definition.get("name").unwrap_or(definition).as_str();
        let name = name.filter(|name| !name.is_empty()).ok_or("it has no `name`")?;
        let is_object = |node: &Node| node.kind() == Type::Object;
        let schema = SCHEMA_KEYS.iter().filter_map(|key| definition.get(key));
        if let Some(schema) = schema.into_iter().find(|schema| schema.kind() != Type::Null) {
            return Self::with_schema(&name, schema).map_err(|error| format!("`{name}`: {error}"));
        }
        // A schema under another name would seem to be checked, and would not be.
        let mut objects = definition.members().filter(|(_, value)| is_object(value));
        match objects.find(|(key, _)| !OTHER_OBJECTS.iter().any(|known| key.is(known))) {
            Some((key, _)) => Err(format!(
                "`{name}` has `{}`, but its schema must be under `{}`",
                key.text(),
                SCHEMA_KEYS[..3].join("`, `")
            )),
            None => Ok(Self::named(&name)),
        }
    }

    #[cfg(feature = "schema")]
    fn with_schema(name: &str, schema: Node) -> Result<Self, PolicyError> {
        let json = as_json_schema(schema);
        let schema = Some(Schema::new(&json)?);
        let outline = Index::default().parse(&json).ok().map(Outline::new);
        Ok(Self { name: name.into(), schema, outline })
    }

    #[cfg(not(feature = "schema"))]
    fn with_schema(_: &str, _: Node) -> Result<Self, PolicyError> {
        Err(PolicyError::no_schema_feature())
    }

    /// The types that the argument `key` may have.
    pub fn types_of(&self, key: &str) -> Types {
        self.outline().and_then(|root| root.member(key, None)).map_or(Types::ALL, Place::types)
    }

    /// True if its schema names this argument.
    pub fn has_argument(&self, key: &str) -> bool {
        self.outline().is_some_and(|root| root.property(key, None).is_some())
    }

    pub fn has_schema(&self) -> bool {
        self.outline.is_some()
    }

    pub fn outline(&self) -> Option<Place<'_>> {
        self.outline.as_ref().map(Outline::root)
    }

    /// True unless its schema objects to the arguments.
    #[cfg_attr(not(feature = "schema"), expect(unused_variables))]
    pub fn accepts(&self, args: Node) -> bool {
        #[cfg(feature = "schema")]
        return self.schema.as_ref().is_none_or(|schema| schema.accepts(args));
        #[cfg(not(feature = "schema"))]
        true
    }

    /// Judges the arguments by its schema, if it has one.
    #[cfg_attr(not(feature = "schema"), expect(unused_variables))]
    pub fn check(&self, args: Node) -> Result<(), Vec<GateFailure>> {
        #[cfg(feature = "schema")]
        if let Some(schema) = &self.schema {
            schema.check(args)?;
        }
        Ok(())
    }
}

fn read_list(json: &str) -> Result<Vec<Tool>, String> {
    let mut index = Index::default();
    let root = index.parse(json).map_err(|fault| format!("not valid JSON at byte {}", fault.at))?;
    // MCP's `tools/list`, or a whole request.
    let root = root.get("result").unwrap_or(root);
    let list = root.get("tools").or(declarations(root)).unwrap_or(root);
    if list.kind() != Type::Array {
        return Err("expected a list of definitions or names".to_owned());
    }
    let tool = |(place, definition)| {
        Tool::defined(definition).map_err(|cause| format!("tool {}: {cause}", place + 1))
    };
    let definitions = list.elements().flat_map(|entry| match declarations(entry) {
        Some(group) => group.elements().collect(),
        None => vec![entry],
    });
    definitions.enumerate().map(tool).collect()
}

/// The definitions that Gemini groups as one tool.
fn declarations(tool: Node) -> Option<Node> {
    let group = tool.get("functionDeclarations").or(tool.get("function_declarations"));
    group.filter(|group| group.kind() == Type::Array)
}
