//! A policy's settings, ready for use.

use std::sync::Arc;

use jsift_lexer::Options;
use jsift_tree::{Index, Pointer};

use super::error::PolicyError;
use super::settings::{Look, OnBroken, Pick, Reasoning, Scanner, Settings};
use super::shape::Shape;
use crate::calls::tools::Tools;
use crate::check::gates::Gates;
use crate::check::outline::Outline;
use crate::repair::names::Repairs;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::{AboutCall, Rejection, Wanted};

#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub settings: Settings,
    pub shape: Shape,
    pub lexing: Options,
    pub gates: Gates,
    pub select: Option<Pointer>,
    /// The tools that may be called, if the policy reads calls and names them.
    pub tools: Option<Arc<Tools>>,
    /// What leads coercion, if that is on.
    pub outline: Option<Arc<Outline>>,
    /// Whether the chosen value is indexed: for aliases, normalising, coercion, gates or `select`.
    pub needs_tree: bool,
    /// Whether values are read anywhere, in their context, for a type and required keys alone.
    pub is_simple: bool,
    /// Whether a chooser or a baseline's scanner finds the answer, in place of the rules.
    pub has_own_scanner: bool,
    /// Whether its answers are tool calls: it normalises them to `tool` and `args`.
    pub reads_calls: bool,
    /// Whether a reply that is nothing but a plain call needs no more than the checks of every call.
    pub is_plain_call_enough: bool,
    /// Whether its own tags hide parts of a reply.
    pub hides: bool,
    pub checks_turns: bool,
    pub checks_code: bool,
    pub checks_later_answers: bool,
}

impl Config {
    pub fn new(settings: Settings, has_chooser: bool) -> Result<Self, PolicyError> {
        let lexing = Options {
            max_depth: settings.max_depth,
            reasoning: settings.reasoning != Reasoning::None,
            fences: settings.look == Look::Fences,
            ..Options::default()
        };
        let mut shape = Shape::new(&settings)?;
        let select = settings.select.as_deref().map(str::parse).transpose()?;
        let has_own_scanner = has_chooser || settings.scanner != Scanner::Lexer;
        let hides = settings.within.is_some() || !settings.reasoning_tags.is_empty();
        let reads_prose = !has_own_scanner && !lexing.fences && settings.context;
        let members = shape.members.iter().map(|member| &shape.keys[member.names.start].name);
        let reads_calls = settings.normalize && members.eq(["tool", "args"]);
        let tools = Tools::of(&settings, reads_calls)?.map(Arc::new);
        let gates = Gates::new(&settings, |path| tools.is_some() && path == Tools::PATH)?;
        let outline = outline(&settings, reads_calls)?.map(Arc::new);
        if reads_calls {
            shape.wanted = Wanted::Call(Arc::new(AboutCall::default()));
        }
        Ok(Self {
            needs_tree: settings.normalize
                || outline.is_some()
                || !settings.aliases.is_empty()
                || !gates.is_empty()
                || select.is_some(),
            is_simple: reads_prose && !hides && !reads_calls && shape.is_simple(),
            is_plain_call_enough: reads_calls
                && !(has_own_scanner || hides || lexing.fences)
                && gates.is_empty()
                && select.is_none(),
            checks_turns: settings.context && settings.turn_check,
            checks_code: reads_prose && settings.code_check,
            checks_later_answers: reads_prose
                && settings.later_key_check
                && settings.pick != Pick::First
                && settings.broken == OnBroken::Reject,
            settings,
            shape,
            lexing,
            gates,
            select,
            tools,
            outline,
            has_own_scanner,
            reads_calls,
            hides,
        })
    }

    /// True if `calls` reads its replies, and not the rules for other JSON.
    #[inline(always)]
    pub fn reads_formats(&self) -> bool {
        self.reads_calls && !self.has_own_scanner
    }

    /// True if a call must pass more than the checks of every call.
    #[inline(always)]
    pub fn needs_own_checks(&self) -> bool {
        self.hides || !self.gates.is_empty()
    }

    /// True if what is broken, and may have been the answer, rejects the reply.
    #[inline(always)]
    pub fn rejects_broken(&self) -> bool {
        self.settings.broken == OnBroken::Reject
    }

    /// True if that holds wherever in the reply it stands.
    #[inline(always)]
    pub fn rejects_broken_anywhere(&self) -> bool {
        self.rejects_broken() && !self.lexing.fences
    }

    /// A rejection that knows what this policy wants.
    #[inline(always)]
    pub fn reject(&self, reason: Reason) -> Rejection {
        Rejection::with_wanted_shape(&self.shape.wanted, reason, None, None)
    }
}

/// The outline of the answer's schema, if coercion needs one. Each tool has its own.
fn outline(settings: &Settings, reads_calls: bool) -> Result<Option<Outline>, PolicyError> {
    let mut index = Index::default();
    let schema = settings.types.as_ref().or(settings.schema.as_ref());
    let root = schema.map(|schema| index.parse(schema)).transpose().map_err(|fault| {
        PolicyError::Schema(format!("it is not valid JSON at byte {}", fault.at))
    })?;
    match root {
        _ if settings.coerce == Repairs::NONE => Ok(None),
        _ if reads_calls && settings.tools.is_some() => Ok(None),
        Some(root) if !reads_calls => Ok(Some(Outline::new(root))),
        _ => Err(PolicyError::Conflict("`coerce` needs a `schema`, or `tools` for tool calls")),
    }
}
