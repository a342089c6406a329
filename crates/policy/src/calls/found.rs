//! A call that has been read, and the checks that every call passes, whatever its format.

use std::ops::Range;

use jsift_tree::{Index, Node, Type, write_string};
use smol_str::SmolStr;

use super::tools::Tools;
use super::types::Types;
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
    pub tool: SmolStr,
    /// A JSON object.
    pub args: String,
    pub id: Option<SmolStr>,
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
        Self { span, tool: SmolStr::new(tool), ..Self::default() }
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
        let json = args.json();
        // With room for the name, `into_json` needs no second allocation.
        self.args = String::with_capacity(json.len() + self.tool.len() + 24);
        self.args.push_str(json);
        self.check(config, args);
    }

    /// The same for a JSON object that was put together from other markup.
    pub fn set_made_args(&mut self, config: &Config, json: String, index: &mut Index) {
        match index.parse(&json) {
            Ok(args) => self.check(config, args),
            Err(fault) => self.object(config.reject(fault.kind.into()).about(self.span.start)),
        }
        self.args = json;
    }

    #[inline]
    fn check(&mut self, config: &Config, args: Node) {
        let tool = config.tools.as_ref().map(|tools| tools.get(&self.tool));
        let judged = tool.flatten().and_then(|tool| tool.check(args));
        if let Some(Ok(())) = judged {
            return;
        }
        if args.repeated_key(|first, second| !first.means(second)).is_some() {
            self.object_to(config, Part::Args, Reason::DuplicateKey);
        } else if is_definition(args) {
            self.object_to(config, Part::Args, Reason::NoMatch);
        } else if let Some(Err(failure)) = judged {
            let failure = GateFailure { path: format!("/args{}", failure.path), ..failure };
            self.object(failure.into_rejection(self.span.start));
        } else if let Some(None) = tool {
            self.object(
                GateFailure::not_allowed(Tools::PATH, "allow").into_rejection(self.span.start),
            );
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
        let Self { tool, args: mut json, repairs, .. } = self;
        let mut head = String::with_capacity(tool.len() + 24);
        head.push_str("{\"tool\":");
        write_string(&tool, &mut head);
        head.push_str(",\"args\":");
        json.insert_str(0, &head);
        json.push('}');
        Rewritten { json, repairs }
    }

    #[inline]
    pub fn into_answer(self, reply: &str) -> Answer<'_> {
        let mut answer = Answer::new(reply, self.span.clone(), false);
        answer.rewritten = Some(Box::new(self.into_json()));
        answer
    }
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
