//! Tool calls for an agent loop. Nothing here fails or evaluates anything.

use std::fmt;
use std::sync::LazyLock;

use jsift_lexer::Tag;
use jsift_tree::{Index, Node, ObjectWriter, name};

use super::found::Found;
use super::plain::Plain;
use super::reading::{all_calls, one_call};
use super::turn::{Call, Turn};
use crate::decide::hidden::on_visible;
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

/// A reply's tool calls, which may be none, and its text for the user.
///
/// ```
/// let turn = jsift_policy::parse_turn(r#"One moment.[TOOL_CALLS]search[ARGS]{"q": "rain"}"#)?;
/// assert_eq!((turn.calls[0].tool.as_str(), turn.text.as_str()), ("search", "One moment."));
///
/// let turn = jsift_policy::parse_turn("<think>Easy.</think>It is sunny.")?;
/// assert_eq!((turn.calls.len(), turn.text.as_str()), (0, "It is sunny."));
/// # Ok::<(), jsift_policy::ActionError>(())
/// ```
///
/// # Errors
/// If the reply is empty or cut off, or any call is wrong or may be missing.
pub fn parse_turn(reply: &str) -> Result<Turn, ActionError> {
    TOOL_CALL.parse_turn(reply)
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

impl From<Plain<'_>> for Action {
    #[inline]
    fn from(call: Plain) -> Self {
        Self { tool: Some(call.tool.to_owned()), args: call.args.to_owned(), error: None }
    }
}

impl From<Found> for Action {
    #[inline]
    fn from(call: Found) -> Self {
        Self { tool: Some(call.tool), args: call.args, error: None }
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
    /// True if its answers are tool calls, as those of `tool-call` are.
    pub fn reads_calls(&self) -> bool {
        self.config.reads_calls
    }

    /// [`parse_action`] by this policy, which should refine `tool-call`: with tools, say, or with
    /// repair.
    pub fn parse_action(&self, reply: &str) -> Action {
        let task = Task::new(&self.config, reply, &[]);
        if let Some(call) = Plain::sole(&task) {
            return call.into();
        }
        let call = match self.config.reads_formats() {
            true => on_visible(&task, |task| {
                one_call(task, reply).or_else(|verdict| self.call_in(&verdict?))
            }),
            false => self.decide(reply).and_then(|answer| self.call_in(&answer)),
        };
        call.map(Action::from).unwrap_or_else(|rejection| Action {
            tool: None,
            args: "{}".to_owned(),
            error: Some(ActionError::new(rejection, reply)),
        })
    }

    /// [`parse_actions`] by this policy.
    ///
    /// # Errors
    /// If there is no call, or any is wrong or may be missing.
    pub fn parse_actions(&self, reply: &str) -> Result<Vec<Action>, ActionError> {
        if let Some(call) = Plain::sole(&Task::new(&self.config, reply, &[])) {
            return Ok(vec![call.into()]);
        }
        Ok(self.calls(reply, None)?.drain(..).map(Action::from).collect())
    }

    /// [`parse_turn`] by this policy.
    ///
    /// # Errors
    /// If the reply is empty or cut off, or any call is wrong or may be missing.
    pub fn parse_turn(&self, reply: &str) -> Result<Turn, ActionError> {
        let mut text = String::new();
        let mut calls = self.calls(reply, Some(&mut text))?;
        Ok(Turn { calls: calls.drain(..).map(Call::from).collect(), text })
    }

    #[inline]
    fn calls(&self, reply: &str, text: Option<&mut String>) -> Result<Vec<Found>, ActionError> {
        let calls = match self.config.reads_formats() {
            true => on_visible(&Task::new(&self.config, reply, &[]), |task| {
                all_calls(task, reply, text)
            }),
            false => self
                .candidates(reply)
                .and_then(|answers| answers.iter().map(|answer| self.call_in(answer)).collect()),
        };
        calls.map_err(|rejection| ActionError::new(rejection, reply))
    }

    /// The call in an answer that was found by other rules than those for calls.
    fn call_in(&self, answer: &Answer) -> Result<Found, Rejection> {
        let mut index = Index::default();
        let call = index.parse(answer.as_str()).ok();
        let tool =
            call.and_then(|call| call.get("tool")?.as_str()).filter(|tool| !tool.trim().is_empty());
        let tool = tool.filter(|_| !answer.is_fallback());
        let tool = tool.ok_or_else(|| self.reject(Reason::NoMatch).at(answer.span().start))?;
        let args = call.and_then(|call| call.get("args")).map_or("{}", Node::json);
        Ok(Found { args: args.to_owned(), ..Found::new(answer.span(), &tool) })
    }
}
