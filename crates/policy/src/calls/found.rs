//! A call that has been read, and the checks that every call passes, whatever its format.

use std::ops::Range;

use jsift_tree::{Index, Node, Type, quote};

use super::tools::{Tool, Tools};
use crate::check::coerce::coerce;
use crate::check::outline::Types;
use crate::check::placeholder::{is_placeholder, may_be_placeholder};
use crate::config::compiled::Config;
use crate::config::key::Key;
use crate::repair::names::{Repair, Rewritten};
use crate::verdict::answer::Answer;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::{GateFailure, Rejection};

/// A call, or what stands in the place of one.
#[derive(Clone, Default)]
pub(crate) struct Found {
    pub span: Range<usize>,
    pub tool: String,
    /// A JSON object.
    pub args: String,
    pub id: Option<String>,
    pub repairs: Vec<Repair>,
    /// Why it must not be run.
    pub objection: Option<Box<Rejection>>,
    /// It may be a draft, or another speaker's.
    pub is_doubtful: bool,
    /// Where the list starts of which it is an element, if that cannot stand for one call.
    pub list: Option<usize>,
}

/// The two members of a call.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Tool,
    Args,
}

impl Part {
    pub fn key(self, config: &Config) -> &Key {
        config.shape.main_key(config.shape.members[self as usize].names.start)
    }
}

impl Found {
    #[inline(always)]
    pub fn new(span: Range<usize>, tool: &str) -> Self {
        Self { span, tool: tool.to_owned(), ..Self::default() }
    }

    /// Keeps the first objection.
    #[cold]
    pub fn object(&mut self, rejection: Rejection) {
        self.objection.get_or_insert_with(|| Box::new(rejection));
    }

    #[cold]
    pub fn object_to(&mut self, config: &Config, part: Part, reason: Reason) {
        self.object(Rejection::about_key(part.key(config), reason, self.span.start));
    }

    /// Takes `args` as its arguments, and checks the call.
    #[inline]
    pub fn set_args(&mut self, config: &Config, args: Node) {
        self.args = args.json().to_owned();
        if !passes(config, &self.tool, args) {
            self.coerce_or_object(config);
        }
    }

    /// The same for a JSON object that was put together from other markup.
    pub fn set_made_args(&mut self, config: &Config, json: String, index: &mut Index) {
        let is_fine = index.parse(&json).is_ok_and(|args| passes(config, &self.tool, args));
        self.args = json;
        if !is_fine {
            self.coerce_or_object(config);
        }
    }

    #[cold]
    fn coerce_or_object(&mut self, config: &Config) {
        let (mut json, mut index) = (std::mem::take(&mut self.args), Index::default());
        let tool = config.tools.as_ref().and_then(|tools| tools.get(&self.tool));
        if let Some((args, schema)) = index.parse(&json).ok().zip(tool.and_then(Tool::outline))
            && let Some(coerced) = coerce(config, &json, args, schema)
        {
            let offset = self.span.start;
            self.repairs.extend(coerced.repairs.into_iter().map(|it| Repair { offset, ..it }));
            json = coerced.json;
        }
        match index.parse(&json) {
            Ok(args) if passes(config, &self.tool, args) => {}
            Ok(args) => self.find_objection(config, args),
            Err(fault) => self.object(config.reject(fault.kind.into()).about(self.span.start)),
        }
        self.args = json;
    }

    fn find_objection(&mut self, config: &Config, args: Node) {
        let tool = config.tools.as_ref().and_then(|tools| tools.get(&self.tool));
        let faults = match tool.and_then(|tool| tool.check(args).err()) {
            _ if has_clashing_keys(args) => {
                return self.object_to(config, Part::Args, Reason::DuplicateKey);
            }
            _ if is_definition(args) => return self.object_to(config, Part::Args, Reason::NoMatch),
            Some(faults) => faults.into_iter().map(|fault| fault.under("/args")).collect(),
            None => vec![GateFailure::not_allowed(Tools::PATH, "allow")],
        };
        self.object(Rejection::from_faults(faults).about(self.span.start));
    }

    /// Objects to a name that is blank, or that a template left unfilled.
    #[inline]
    pub fn check_name(&mut self, config: &Config, name: Node) {
        let json = name.json().as_bytes();
        if self.tool.trim_start().is_empty() {
            self.object_to(config, Part::Tool, Reason::NoMatch);
        } else if may_be_placeholder(json)
            && config.settings.placeholder_check
            && is_placeholder(json, "name")
        {
            self.object_to(config, Part::Tool, Reason::Placeholder);
        }
    }

    /// The call as `{"tool": …, "args": …}`.
    #[inline]
    pub fn into_json(self) -> Rewritten {
        let is_plain = self.tool.bytes().all(|byte| byte >= b' ' && !b"\"\\".contains(&byte));
        let quoted = (!is_plain).then(|| quote(&self.tool));
        let json =
            call_json(quoted.as_ref().map_or(&self.tool, |it| &it[1..it.len() - 1]), &self.args);
        Rewritten { json, repairs: self.repairs }
    }

    #[inline]
    pub fn into_answer(self, reply: &str) -> Answer<'_> {
        Answer::rewritten(reply, self.span.clone(), self.into_json())
    }
}

/// `tool` has its escapes already.
#[inline(always)]
pub(super) fn call_json(tool: &str, args: &str) -> String {
    let mut json = String::with_capacity(tool.len() + args.len() + 20);
    json.push_str("{\"tool\":\"");
    json.push_str(tool);
    json.push_str("\",\"args\":");
    json.push_str(args);
    json.push('}');
    json
}

/// True if `tool` may be called, and with these arguments.
#[inline]
pub(super) fn passes(config: &Config, tool: &str, args: Node) -> bool {
    match config.tools.as_ref().map(|tools| tools.get(tool)) {
        Some(None) => false,
        Some(Some(tool)) if tool.has_schema() => tool.accepts(args),
        _ => !has_clashing_keys(args) && !is_definition(args),
    }
}

/// True if an argument, or a key inside one, is given twice with different values.
fn has_clashing_keys(args: Node) -> bool {
    args.repeated_key(|first, second| !first.means(second)).is_some()
}

/// A tool's definition has a schema where a call has its arguments: a whole one, or one for each.
#[inline]
fn is_definition(args: Node) -> bool {
    let is_object = |node: &Node| node.kind() == Type::Object;
    let describes = |(_, value): (Node, Node)| {
        let kind = value.get("type").and_then(Node::as_str);
        value.get("description").is_some() && kind.is_some_and(|it| Types::named(&it).is_some())
    };
    let is_whole = || {
        args.get("type").is_some_and(|kind| kind.is("object") || kind.is("dict"))
            && args.get("properties").is_some_and(|it| is_object(&it))
    };
    args.members().any(|(_, value)| is_object(&value))
        && (is_whole() || args.members().all(describes))
}
