//! Reads calls that are JSON objects: alone, in a list, or wrapped as an API wraps them.

use std::ops::Range;

use jsift_tree::{Index, Node, Type};

use super::found::{Found, Part};
use crate::config::compiled::Config;
use crate::repair::apply::decode_lossless;
use crate::repair::names::{Repair, RepairKind};
use crate::task::Task;
use crate::verdict::reason::Reason;

const IDS: [&str; 3] = ["id", "call_id", "tool_call_id"];

/// Names for the tool that much data has too.
const COMMON_NAMES: [&str; 2] = ["name", "action"];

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

/// The members of an object that may be a call.
#[derive(Clone, Copy)]
pub(crate) struct Members<'a> {
    object: Node<'a>,
    /// The key and the value that name the tool.
    pub tool: Option<(Node<'a>, Node<'a>)>,
    pub args: Option<Node<'a>>,
    /// A part that is given twice.
    repeated: Option<Part>,
    has_others: bool,
}

impl<'a> Members<'a> {
    #[inline]
    pub fn of(task: &Task, text: &str, object: Node<'a>) -> Self {
        let shape = &task.config.shape;
        let mut members =
            Self { object, tool: None, args: None, repeated: None, has_others: false };
        let mut seen = 0_u64;
        for (key, value) in object.members() {
            let index = shape.index_of(&text.as_bytes()[key.start() + 1..]);
            let (part, earlier) = match index {
                Some(index) if shape.members[0].names.contains(&index) => {
                    let earlier = members.tool.map(|(_, name)| name);
                    members.tool.get_or_insert((key, value));
                    (Part::Tool, earlier)
                }
                Some(index) if shape.members[1].names.contains(&index) => {
                    (Part::Args, members.args.replace(value))
                }
                Some(_) => continue,
                None => {
                    members.has_others = true;
                    continue;
                }
            };
            let bit = index.map_or(0, |index| 1 << index);
            if earlier.is_some_and(|earlier| seen & bit != 0 || earlier != value) {
                members.repeated.get_or_insert(part);
            }
            seen |= bit;
        }
        members
    }

    /// True if nothing but a common word shows that it is a call.
    pub fn is_only_named(&self) -> bool {
        self.args.is_none() && self.tool.is_some_and(|(key, _)| is_among(key, &COMMON_NAMES))
    }

    /// True if it has a name that only calls have, or arguments beside a common one.
    pub fn is_whole(&self) -> bool {
        let has_args = self.args.is_some_and(|args| args.kind() != Type::Array);
        self.tool.is_some_and(|(key, _)| has_args || !is_among(key, &COMMON_NAMES))
    }

    /// True if it is the name and nothing else.
    pub fn is_bare_name(&self) -> bool {
        !self.has_others && self.tool.is_some_and(|(key, _)| key.is("name"))
    }

    pub fn names(&self, tool: &str) -> bool {
        self.tool.is_some_and(|(_, name)| name.is(tool))
    }

    /// What it wraps, if it has no name of its own: one call as `function`, or `tool_calls`.
    pub fn wrapped(&self) -> Option<Node<'a>> {
        let inner = |key, kind| self.object.get(key).filter(|it| it.kind() == kind);
        (self.tool.is_none() && self.args.is_none()).then(|| {
            (inner("tool_calls", Type::Array).filter(|list| list.elements().next().is_some()))
                .or_else(|| inner("function", Type::Object))
                .or_else(|| inner("function_call", Type::Object))
        })?
    }
}

fn is_among(key: Node, names: &[&str]) -> bool {
    names.iter().any(|name| key.is(name))
}

/// Turns one JSON value into calls.
pub(crate) struct JsonCalls<'a> {
    pub task: &'a Task<'a>,
    /// The text that was indexed: the reply, or a repaired copy of the value.
    pub text: &'a str,
    /// Where the value stands in the reply.
    pub span: Range<usize>,
    pub is_rewritten: bool,
}

impl JsonCalls<'_> {
    /// Adds every call in `value`. What is no call in the place of one is added with an objection.
    /// Returns the words of a message that has `tool_calls`.
    #[inline]
    pub fn add<'n>(
        &self,
        value: Node<'n>,
        is_marked: bool,
        calls: &mut Vec<Found>,
    ) -> Option<Node<'n>> {
        if value.kind() == Type::Array {
            let stands_for_one = is_marked && value.at(1).is_none();
            self.add_list(value, (!stands_for_one).then_some(self.span.start), calls);
            return None;
        }
        let members = Members::of(self.task, self.text, value);
        match members.wrapped() {
            Some(list) if list.kind() == Type::Array => {
                let first = calls.len();
                self.add_list(list, None, calls);
                if !is_plain_message(self.task.config, value, list) {
                    calls[first].object_to(self.task.config, Part::Args, Reason::NoMatch);
                }
                value.get("content").filter(|words| words.kind() == Type::String)
            }
            _ => {
                calls.push(self.call(members, self.span.clone()));
                None
            }
        }
    }

    fn add_list(&self, elements: Node, list: Option<usize>, calls: &mut Vec<Found>) {
        for element in elements.elements() {
            let span = if self.is_rewritten { self.span.clone() } else { element.range() };
            let mut call = self.call(Members::of(self.task, self.text, element), span);
            if element.kind() != Type::Object {
                let rejection = self.task.config.reject(Reason::NoMatch).about(self.span.start);
                call.objection = Some(Box::new(rejection));
            }
            calls.push(Found { list, ..call });
        }
    }

    /// The call that an object is, or wraps.
    #[inline]
    pub fn call(&self, members: Members, span: Range<usize>) -> Found {
        let Some(inner) = members.wrapped() else { return self.unwrapped(members, span, false) };
        let mut call = self.unwrapped(Members::of(self.task, self.text, inner), span, true);
        self.read_others(members, Some(inner), true, &mut call);
        call
    }

    /// `is_from_api` says that a string is the usual way to give the arguments.
    #[inline]
    fn unwrapped(&self, members: Members, span: Range<usize>, is_from_api: bool) -> Found {
        let config = self.task.config;
        let name = members.tool.map(|(_, name)| name);
        let mut call = Found::new(span, &name.and_then(Node::as_str).unwrap_or_default());
        if let Some(part) = members.repeated {
            call.object_to(config, part, Reason::DuplicateKey);
        }
        match name {
            Some(name) if name.kind() == Type::String => call.check_name(config, name),
            Some(_) => call.object_to(config, Part::Tool, Reason::WrongType),
            None => call.object(config.reject(Reason::NoMatch).about(call.span.start)),
        }
        if members.args.is_none() && members.tool.is_some_and(|(key, _)| key.is("action")) {
            call.object_to(config, Part::Tool, Reason::NoMatch);
        }
        if members.has_others {
            self.read_others(members, members.args, false, &mut call);
        }
        take_arguments(self.task, members.args, is_from_api, &mut call);
        call
    }

    /// Takes the id, and objects if a member would be lost. Without `args`, an `id` or a `type` may
    /// itself be an argument.
    fn read_others(&self, members: Members, args: Option<Node>, wraps: bool, call: &mut Found) {
        let config = self.task.config;
        for (key, value) in members.object.members() {
            let is_droppable = config.settings.droppable.iter().any(|known| key.is(known));
            let is_kept = if is_among(key, &IDS) {
                call.id = Some(value.text().into()).filter(|_| value.kind() != Type::Null);
                let is_id = |args: Node| value.kind() == Type::String || args.json() != "{}";
                (is_droppable || wraps) && args.is_some_and(is_id)
            } else if key.is("type") {
                let kind = value.text();
                let is_call = ["function", "tool"].iter().any(|it| kind.contains(it));
                (is_droppable || wraps) && args.is_some() && is_call
            } else if wraps {
                is_droppable
                    || key.is("index")
                    || args.is_some_and(|it| it.start() == value.start())
            } else {
                is_droppable || config.shape.keys.iter().any(|known| key.is(&known.name))
            };
            if !is_kept {
                call.object_to(config, Part::Args, Reason::NoMatch);
            }
        }
    }
}

/// True if the object around `tool_calls` holds nothing else that matters.
fn is_plain_message(config: &Config, message: Node, list: Node) -> bool {
    message.members().all(|(key, value)| {
        value.start() == list.start()
            || matches!(value.json(), "null" | "\"\"")
            || (key.is("role") && value.is("assistant"))
            || (key.is("content") && value.kind() == Type::String)
            || config.settings.droppable.iter().any(|known| key.is(known))
    })
}

/// Gives `call` the arguments that `value` is, or that a repair makes of it, and checks the call.
#[inline]
pub(super) fn take_arguments(
    task: &Task,
    value: Option<Node>,
    is_from_api: bool,
    call: &mut Found,
) {
    match value {
        Some(object) if object.kind() == Type::Object => call.set_args(task.config, object),
        other => take_other_arguments(task, other, is_from_api, call),
    }
}

fn take_other_arguments(task: &Task, value: Option<Node>, is_from_api: bool, call: &mut Found) {
    let (config, offset) = (task.config, call.span.start);
    let mut json = "{}".to_owned();
    if let Some(value) = value {
        let is_empty = value.kind() == Type::Null || value.text().trim().is_empty();
        let may_decode = is_from_api || task.repairs.contains(RepairKind::EncodedString);
        let decoded = may_decode.then(|| decode_lossless(value, offset, config)).flatten();
        match decoded.filter(|decoded| decoded.json.starts_with('{')) {
            Some(decoded) => {
                json = decoded.json;
                call.repairs.extend(decoded.repairs.into_iter().filter(|_| !is_from_api));
            }
            None if is_empty && task.repairs.contains(RepairKind::EmptyArguments) => {
                call.repairs.push(Repair { kind: RepairKind::EmptyArguments, offset });
            }
            None => call.object_to(config, Part::Args, Reason::WrongType),
        }
    }
    call.set_made_args(config, json, &mut Index::default());
}

/// True if a value without a call's shape may be, or hold, a call in another form.
pub(super) fn resembles_call(config: &Config, root: Node) -> bool {
    let has_any_key =
        |node: Node| config.shape.keys.iter().any(|key| node.get(&key.name).is_some());
    let holds_call = |(_, node): (usize, Node)| {
        let has = |key| node.get(key).is_some();
        CALL_KEYS.into_iter().any(has) || (has("name") && (has("parameters") || has("input")))
    };
    has_any_key(root) || root.elements().any(has_any_key) || root.values().any(holds_call)
}
