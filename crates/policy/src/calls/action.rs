//! Tool calls for an agent loop. Nothing here fails or evaluates anything.

use std::fmt;
use std::sync::LazyLock;

use jsift_lexer::Tag;
use jsift_tree::{Index, Node, ObjectWriter, Type, name};

use super::markup::{Calls, check_markup};
use super::members::resembles_call;
use crate::check::chosen::check_chosen;
use crate::config::mode::General;
use crate::decide::findings::Finding;
use crate::decide::hidden::on_visible;
use crate::decide::later_answer::check_later_answers;
use crate::decide::role::Role;
use crate::decide::rules::{all_findings, decide};
use crate::policy::Policy;
use crate::task::Task;
use crate::verdict::answer::Answer;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

static TOOL_CALL: LazyLock<Policy> =
    LazyLock::new(|| Policy::preset("tool-call").expect("the preset is valid"));

/// The one tool call in a reply, by the `tool-call` preset.
///
/// ```
/// let action = jsift_policy::parse_action(r#"On it. {"name": "search", "arguments": {"q": "rain"}}"#);
/// assert_eq!((action.tool.as_deref(), action.args.as_str()), (Some("search"), r#"{"q": "rain"}"#));
///
/// let action = jsift_policy::parse_action(r#"{"tool": "search", "args": {"q": "ra"#);
/// assert_eq!((action.tool, action.error.unwrap().code()), (None, "truncated"));
/// ```
pub fn parse_action(reply: &str) -> Action {
    TOOL_CALL.parse_action(reply)
}

/// All the tool calls in a reply, from a list or one after another; never only some of them.
///
/// # Errors
/// If there is none, or any is wrong or may be missing.
pub fn parse_actions(reply: &str) -> Result<Vec<Action>, ActionError> {
    TOOL_CALL.parse_actions(reply)
}

/// A tool call, or why there is none.
#[derive(Clone, PartialEq, Eq)]
pub struct Action {
    /// The tool's name; `None` if there is an error.
    pub tool: Option<String>,
    /// Its arguments, a JSON object; `{}` if there is an error.
    pub args: String,
    /// What was wrong.
    pub error: Option<ActionError>,
}

impl Action {
    /// `{"tool":…,"args":…}` on one line, with `"error"` and its code if there is one.
    pub fn to_json(&self) -> String {
        ObjectWriter::build(|object| {
            match &self.tool {
                Some(tool) => object.string(name!("tool"), tool),
                None => object.json(name!("tool"), "null"),
            }
            object.json(name!("args"), &self.args);
            if let Some(error) = &self.error {
                object.word(name!("error"), error.code());
            }
        })
    }
}

/// Leaves out the reply's text, so that a log or a panic cannot leak it.
impl fmt::Debug for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Action").field("error", &self.error).finish_non_exhaustive()
    }
}

/// Why a reply holds no tool call. It is shown as a short code that is fit to show the model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{code}")]
pub struct ActionError {
    code: &'static str,
    #[source]
    rejection: Rejection,
}

impl ActionError {
    /// `bad_json`, `not_object`, `missing_tool`, `bad_args`, `ambiguous`, `truncated` or `unknown_tool`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The details, and [feedback](Rejection::feedback) in whole sentences.
    pub fn rejection(&self) -> &Rejection {
        &self.rejection
    }

    /// The error for a rejection of `reply`.
    pub fn new(rejection: Rejection, reply: &str) -> Self {
        let gated_tool = rejection.gate().is_some_and(|gate| gate.path == "/tool");
        let is_list = rejection
            .start()
            .and_then(|start| reply.as_bytes().get(start..))
            .is_some_and(|rest| rest.starts_with(b"[") && Tag::starting(rest).is_none());
        let code = match (rejection.reason(), rejection.key()) {
            (Reason::Truncated, _) => "truncated",
            (Reason::Ambiguous | Reason::DuplicateKey, _) => "ambiguous",
            (Reason::Invalid | Reason::NotAllowed, _) if gated_tool => "unknown_tool",
            (Reason::Invalid | Reason::NotAllowed, _) | (_, Some("args")) => "bad_args",
            (Reason::NoMatch, None) if is_list => "not_object",
            (Reason::NoMatch | Reason::WrongType | Reason::Placeholder, _) => "missing_tool",
            _ => "bad_json",
        };
        Self { code, rejection }
    }
}

impl Policy {
    /// [`parse_action`] by this policy, which should refine `tool-call`: with repair, say, or with
    /// an allowlist at `/tool`.
    pub fn parse_action(&self, reply: &str) -> Action {
        self.decide(reply).and_then(|answer| self.action(&answer)).unwrap_or_else(|rejection| {
            Action {
                tool: None,
                args: "{}".to_owned(),
                error: Some(ActionError::new(rejection, reply)),
            }
        })
    }

    /// [`parse_actions`] by this policy.
    ///
    /// # Errors
    /// If there is no call, or any is wrong or may be missing.
    pub fn parse_actions(&self, reply: &str) -> Result<Vec<Action>, ActionError> {
        let mut error = None;
        let actions = on_visible(&Task::new(&self.config, reply, &[]), |task| {
            self.visible_actions(task, reply).map_err(|it| error.insert(it).rejection.clone())
        });
        match actions {
            Ok(actions) if actions.is_empty() => {
                self.parse_action(reply).error.map_or(Ok(actions), Err)
            }
            Ok(actions) => Ok(actions),
            Err(rejection) => Err(error.unwrap_or_else(|| ActionError::new(rejection, reply))),
        }
    }

    fn visible_actions(&self, task: &Task, reply: &str) -> Result<Vec<Action>, ActionError> {
        let fail = |rejection| ActionError::new(rejection, reply);
        let findings = all_findings(task).map_err(fail)?;
        let (mut calls, mut actions) = (Vec::new(), Vec::new());
        for Finding { role, value } in findings.values() {
            let json = value.json(task.reply);
            if *role == Role::Other && !resembles_call(task.config, json.as_bytes()) {
                continue;
            } else if value.doubtful {
                return Err(fail(self.reject(Reason::Ambiguous).at(value.span.start)));
            } else if *role == Role::Other {
                self.add_listed_calls(json, value.span.start, &mut actions)?;
            } else {
                let answer = check_chosen::<General>(task, reply, &mut value.clone());
                actions.push(answer.and_then(|answer| self.action(&answer)).map_err(fail)?);
            }
            calls.push(value.clone());
        }
        if !actions.is_empty() && task.config.settings.context {
            check_later_answers(task, &calls).map_err(fail)?;
            check_markup(task, &findings, Calls::Several).map_err(fail)?;
        }
        Ok(actions)
    }

    /// Adds the calls of the list at `start`. Anything else that resembles a call is an error.
    fn add_listed_calls(
        &self,
        json: &str,
        start: usize,
        actions: &mut Vec<Action>,
    ) -> Result<(), ActionError> {
        let fail = |code, reason| ActionError { code, rejection: self.reject(reason).about(start) };
        let mut index = Index::default();
        let root = index.parse(json).map_err(|_| fail("bad_json", Reason::TooLarge))?;
        if root.kind() != Type::Array {
            return Err(fail("missing_tool", Reason::NoMatch));
        }
        for call in root.elements() {
            if call.kind() != Type::Object {
                return Err(fail("not_object", Reason::NoMatch));
            }
            let task = Task::new(&self.config, call.json(), &[]);
            let action =
                decide::<General>(&task, call.json()).and_then(|answer| self.action(&answer));
            actions.push(action.map_err(|rejection| {
                let ActionError { code, rejection } = ActionError::new(rejection, call.json());
                ActionError { code, rejection: rejection.about(start) }
            })?);
        }
        Ok(())
    }

    fn action(&self, answer: &Answer) -> Result<Action, Rejection> {
        let mut index = Index::default();
        let call = index.parse(answer.as_str()).ok();
        let tool =
            call.and_then(|call| call.get("tool")?.as_str()).filter(|tool| !tool.trim().is_empty());
        let tool = tool.ok_or_else(|| self.reject(Reason::NoMatch).at(answer.span().start))?;
        let args = call.and_then(|call| call.get("args")).map_or("{}", Node::json);
        Ok(Action { tool: Some(tool.into_owned()), args: args.to_owned(), error: None })
    }
}
