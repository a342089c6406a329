//! What the members of an object say about it as a tool call.

use jsift_tree::{Index, Node, Type};

use crate::config::compiled::Config;
use crate::verdict::reason::Reason;

/// Members that describe a call only beside its arguments. Without those, they may be arguments.
const ENVELOPE: [&str; 4] = ["id", "call_id", "tool_call_id", "type"];

/// Members that make an object a call in some format, at any depth.
const CALL_KEYS: [&str; 9] = [
    "tool",
    "tool_name",
    "tool_calls",
    "function",
    "function_call",
    "action",
    "action_input",
    "args",
    "arguments",
];

/// Why `call` cannot be reduced to its tool and its arguments, if it cannot.
pub(crate) fn check_members(config: &Config, call: Node, args: Option<Node>) -> Result<(), Reason> {
    let has_args = args.is_some_and(|args| args.json() != "{}");
    let is_lost = |(key, value): (Node, Node)| match value.as_str() {
        _ if config.shape.keys.iter().any(|known| key.is(&known.name)) => false,
        _ if !config.settings.droppable.iter().any(|known| key.is(known)) => true,
        _ if !ENVELOPE.iter().any(|known| key.is(known)) => false,
        _ if args.is_none() => true,
        Some(kind) if key.is("type") => !["function", "tool"].iter().any(|it| kind.contains(it)),
        Some(_) => false,
        None => !has_args,
    };
    if call.members().any(is_lost) || args.is_some_and(is_schema) {
        return Err(Reason::NoMatch);
    }
    if args.is_some_and(has_clashing_keys) {
        return Err(Reason::DuplicateKey);
    }
    Ok(())
}

/// True if an argument, or a key inside one, is given twice with different values.
pub(crate) fn has_clashing_keys(args: Node) -> bool {
    args.repeated_key(|first, second| first != second).is_some()
}

/// A tool's definition has a schema where a call has its arguments: a whole one, or one for each.
fn is_schema(args: Node) -> bool {
    let describes = |(_, value): (Node, Node)| {
        value.get("description").is_some() && value.get("type").is_some_and(is_type_name)
    };
    let is_whole = args.get("type").is_some_and(|kind| kind.is("object") || kind.is("dict"))
        && args.get("properties").is_some_and(|it| it.kind() == Type::Object);
    is_whole || (args.members().next().is_some() && args.members().all(describes))
}

fn is_type_name(kind: Node) -> bool {
    kind.is("integer") || Type::ALL.iter().any(|known| kind.is(known.name()))
}

/// True if a value without a call's shape may be, or hold, a call in another form.
pub(crate) fn resembles_call(config: &Config, json: &[u8]) -> bool {
    let mut index = Index::default();
    let Some(root) = str::from_utf8(json).ok().and_then(|json| index.parse(json).ok()) else {
        return true;
    };
    let has_any_key =
        |node: Node| config.shape.keys.iter().any(|key| node.get(&key.name).is_some());
    if has_any_key(root) || root.elements().any(has_any_key) {
        return true;
    }
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        let has = |key| node.get(key).is_some();
        if CALL_KEYS.into_iter().any(has) || (has("name") && (has("parameters") || has("input"))) {
            return true;
        }
        pending.extend(node.elements().chain(node.members().map(|(_, value)| value)));
    }
    false
}

/// True if `call` has nothing but `name` to show that it is one, as much data has too.
pub(super) fn is_only_named(config: &Config, call: Node) -> bool {
    config.shape.keys.iter().all(|key| key.name == "name" || call.get(&key.name).is_none())
}
