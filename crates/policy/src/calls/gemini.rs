//! Rewrites a tool's schema from Gemini's dialect of OpenAPI to JSON Schema. Only what JSON Schema
//! would refuse, ignore or never find met is changed, so any tool's schema may pass through.

use jsift_lexer::{Options, value_end};
use jsift_tree::{Name, Node, ObjectWriter, Type, name, write_string};

use crate::check::outline::Types;

/// The keywords that Python's SDK spells in snake case.
const SNAKE_CASE: [(&str, &str); 8] = [
    ("additional_properties", "additionalProperties"),
    ("any_of", "anyOf"),
    ("max_items", "maxItems"),
    ("max_length", "maxLength"),
    ("max_properties", "maxProperties"),
    ("min_items", "minItems"),
    ("min_length", "minLength"),
    ("min_properties", "minProperties"),
];

/// The validator refuses a schema that is any deeper.
const MOST_LEVELS: usize = 128;

const NULL_SCHEMA: &str = r#"{"type":"null"}"#;

/// Numbers are copied as they are written.
pub(super) fn as_json_schema(schema: Node) -> String {
    let mut json = String::new();
    write_schema(schema, 0, &mut json);
    json
}

fn write_schema(schema: Node, level: usize, out: &mut String) {
    if schema.kind() != Type::Object || level > MOST_LEVELS {
        return out.push_str(schema.json());
    }
    ObjectWriter::append(out, |object| {
        for (key, value) in schema.members() {
            let key = key.text();
            let renamed = SNAKE_CASE.iter().find(|it| it.0 == key && schema.get(it.1).is_none());
            write_keyword(schema, renamed.map_or(&key, |it| it.1), value, level, object);
        }
    });
}

fn write_keyword(schema: Node, keyword: &str, value: Node, level: usize, out: &mut ObjectWriter) {
    let is_nullable = schema.get("nullable").is_some_and(|flag| flag.json() == "true");
    let write_inner = |inner: Node, out: &mut String| write_schema(inner, level + 1, out);
    let name = &Name::new(keyword);
    match (keyword, value.kind()) {
        // An SDK's dump has null for all that is not set.
        (_, Type::Null) if keyword != "const" => {}
        ("type", _) if value.is("TYPE_UNSPECIFIED") => {}
        ("type", Type::String) => match &*type_name(value) {
            kind if is_nullable && kind != "null" => out.array(name, [kind, "null"], write_string),
            kind => out.string(name, kind),
        },
        ("enum", Type::Array) => {
            let is_numeric = schema
                .get("type")
                .is_some_and(|it| matches!(&*type_name(it), "integer" | "number"));
            let lacks_null = value.elements().all(|choice| choice.kind() != Type::Null);
            let choices =
                value.elements().map(|it| if is_numeric { number(it) } else { it.json() });
            let choices = choices.chain((is_nullable && lacks_null).then_some("null"));
            out.array(name, choices, |choice, out| out.push_str(choice));
        }
        ("anyOf", Type::Array) => {
            let branches = value.elements().map(Some).chain(is_nullable.then_some(None));
            out.array(name, branches, |branch, out| match branch {
                Some(branch) => write_inner(branch, out),
                None => out.push_str(NULL_SCHEMA),
            });
        }
        ("allOf" | "oneOf" | "prefixItems", Type::Array) => {
            out.array(name, value.elements(), write_inner);
        }
        ("items" | "additionalProperties", _) => write_inner(value, out.member(name)),
        ("properties" | "defs" | "$defs", Type::Object) => {
            ObjectWriter::append(out.member(name), |named| {
                for (key, inner) in value.members() {
                    write_inner(inner, named.member(&Name::new(&key.text())));
                }
            });
        }
        ("ref", Type::String) if value.text().starts_with("#/") => {
            out.json(name!("$ref"), value.json());
        }
        _ if keyword.starts_with("min") || keyword.starts_with("max") => {
            out.json(name, number(value));
        }
        _ => out.json(name, value.json()),
    }
}

/// `string` for `STRING`. A name that is no type's stays as it is, for the error that names it.
fn type_name(name: Node) -> String {
    let small = name.text().to_lowercase();
    if Types::named(&small).is_some() { small } else { name.text().into_owned() }
}

/// The value's JSON, unquoted if it is a number: Gemini quotes counts, and all choices.
fn number(value: Node<'_>) -> &str {
    let is_number = |text: &&str| {
        matches!(text.as_bytes(), [b'-' | b'0'..=b'9', ..])
            && value_end(text.as_bytes(), 0, &Options::default(), &mut ()) == Ok(text.len())
    };
    value.escaped().filter(is_number).unwrap_or(value.json())
}
