//! A call that has been read, and the checks that every call passes, whatever its format.

use std::ops::Range;

use jsift_tree::{Index, Node, ObjectWriter, Type, name};

use super::tools::{Tool, Tools};
use crate::check::coerce::coerce;
use crate::check::outline::Types;
use crate::check::placeholder::{is_placeholder, is_unfilled_argument, may_be_placeholder};
use crate::config::compiled::Config;
use crate::config::key::Key;
use crate::repair::names::{Repair, Repairs, Rewritten};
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
        self.args = self.check(config, args).unwrap_or_else(|| args.json().to_owned());
    }

    /// The same for a JSON object that was put together from other markup.
    pub fn set_made_args(&mut self, config: &Config, json: String, index: &mut Index) {
        let coerced = self.parse(config, &json, index).and_then(|args| self.check(config, args));
        self.args = coerced.unwrap_or(json);
    }

    fn parse<'a>(
        &mut self,
        config: &Config,
        json: &'a str,
        index: &'a mut Index,
    ) -> Option<Node<'a>> {
        let start = self.span.start;
        let args = index.parse(json);
        args.map_err(|fault| self.object(config.reject(fault.kind.into()).about(start))).ok()
    }

    /// Objects to bad arguments. Returns new ones if they were coerced.
    #[inline]
    fn check(&mut self, config: &Config, args: Node) -> Option<String> {
        if config.settings.coerce == Repairs::NONE {
            self.judge(config, args);
        } else if !passes(config, &self.tool, args) {
            return self.coerce_and_judge(config, args);
        }
        None
    }

    #[cold]
    fn coerce_and_judge(&mut self, config: &Config, args: Node) -> Option<String> {
        let mut index = Index::default();
        let tool = config.tools.as_ref().and_then(|tools| tools.get(&self.tool));
        // Coercion needs offsets that count from the arguments' start.
        let coerced = tool
            .and_then(Tool::outline)
            .and_then(|schema| coerce(config, args.json(), index.parse(args.json()).ok()?, schema));
        let Some(Rewritten { json, repairs }) = coerced else {
            self.judge(config, args);
            return None;
        };
        let offset = self.span.start;
        self.repairs.extend(repairs.into_iter().map(|it| Repair { offset, ..it }));
        if let Some(args) = self.parse(config, &json, &mut index) {
            self.judge(config, args);
        }
        Some(json)
    }

    /// Objects wherever [`passes`] is false.
    #[inline]
    fn judge(&mut self, config: &Config, args: Node) {
        if is_template(config, args) {
            return self.object_to(config, Part::Args, Reason::Placeholder);
        }
        let faults = match config.tools.as_ref().map(|tools| tools.get(&self.tool)) {
            Some(None) => vec![GateFailure::not_allowed(Tools::PATH, "allow")],
            Some(Some(tool)) if tool.has_schema() => match tool.check(args) {
                Ok(()) => return,
                Err(faults) => faults.into_iter().map(|fault| fault.under("/args")).collect(),
            },
            _ => Vec::new(),
        };
        match flaw(args) {
            Some(reason) => self.object_to(config, Part::Args, reason),
            None if faults.is_empty() => {}
            None => self.object(Rejection::from_faults(faults).about(self.span.start)),
        }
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
        Rewritten { json: call_json(&self.tool, &self.args), repairs: self.repairs }
    }

    #[inline]
    pub fn into_answer(self, reply: &str) -> Answer<'_> {
        Answer::rewritten(reply, self.span.clone(), self.into_json())
    }
}

#[inline(always)]
pub(super) fn call_json(tool: &str, args: &str) -> String {
    let mut json = String::with_capacity(tool.len() + args.len() + 20);
    ObjectWriter::append(&mut json, |call| {
        call.string(name!("tool"), tool);
        call.member(name!("args")).push_str(args);
    });
    json
}

/// True if `tool` may be called, and with these arguments.
#[inline]
pub(super) fn passes(config: &Config, tool: &str, args: Node) -> bool {
    match config.tools.as_ref().map(|tools| tools.get(tool)) {
        _ if is_template(config, args) => false,
        Some(None) => false,
        Some(Some(tool)) if tool.has_schema() => tool.accepts(args),
        _ => flaw(args).is_none(),
    }
}

/// True if every argument is a placeholder. Beside real ones it may be meant, as the text to replace.
#[inline]
fn is_template(config: &Config, args: Node) -> bool {
    let is_unfilled = |(key, value): (Node, Node)| {
        may_be_placeholder(value.json().as_bytes())
            && value.as_str().is_some_and(|text| is_unfilled_argument(&text, &key.text()))
    };
    config.settings.placeholder_check
        && args.members().next().is_some()
        && args.members().all(is_unfilled)
}

/// What is wrong with these arguments for any tool: a key that is given twice with different values,
/// or a definition in their place.
#[inline]
fn flaw(args: Node) -> Option<Reason> {
    match args.repeated_key(|first, second| !first.means(second)) {
        Some(_) => Some(Reason::DuplicateKey),
        None => is_definition(args).then_some(Reason::NoMatch),
    }
}

/// A tool's definition has a schema where a call has its arguments: a whole one, or one for each.
#[inline]
fn is_definition(args: Node) -> bool {
    let is_object = |node: &Node| node.kind() == Type::Object;
    let describes = |(_, value): (Node, Node)| {
        let kind = value.get("type").and_then(Node::as_str);
        value.get("description").is_some()
            && kind.is_some_and(|it| Types::named(&it.to_lowercase()).is_some())
    };
    let is_whole = || {
        args.get("type")
            .is_some_and(|kind| ["object", "OBJECT", "dict"].iter().any(|it| kind.is(it)))
            && args.get("properties").is_some_and(|it| is_object(&it))
    };
    args.members().any(|(_, value)| is_object(&value))
        && (is_whole() || args.members().all(describes))
}
