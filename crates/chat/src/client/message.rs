//! Messages, and the request that carries them.

use std::fmt;

use jsift_policy::Rejection;
use jsift_tree::{Index, Name, ObjectWriter, Type, name};

use super::SetupError;

/// One turn of a conversation.
#[derive(Clone, PartialEq, Eq)]
pub struct Message(String);

impl Message {
    /// Instructions for the whole conversation.
    pub fn system(text: &str) -> Self {
        Self::new("system", text)
    }

    /// What the user says.
    pub fn user(text: &str) -> Self {
        Self::new("user", text)
    }

    /// What the model said.
    pub fn assistant(text: &str) -> Self {
        Self::new("assistant", text)
    }

    /// Any other message, such as one with an image or a tool's result.
    ///
    /// # Errors
    /// If it is not a JSON object.
    pub fn from_json(json: &str) -> Result<Self, SetupError> {
        match Index::default().parse(json) {
            Ok(root) if root.kind() == Type::Object => Ok(Self(json.to_owned())),
            _ => Err(SetupError::BadMessage),
        }
    }

    fn new(role: &str, text: &str) -> Self {
        Self(ObjectWriter::build(|message| {
            message.string(name!("role"), role);
            message.string(name!("content"), text);
        }))
    }
}

/// Leaves out the text, so that a log or a panic cannot leak it.
impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Message").finish_non_exhaustive()
    }
}

/// The turns that ask again. Some servers want roles to alternate, and turn down a blank turn.
pub(super) fn correction(reply: &str, rejection: &Rejection) -> [Message; 2] {
    let reply = if reply.trim().is_empty() { "…" } else { reply };
    [Message::assistant(reply), Message::user(&rejection.feedback())]
}

pub(super) fn request_body(
    model: &str,
    messages: &[Message],
    stream: bool,
    params: &[(String, String)],
) -> String {
    ObjectWriter::build(|body| {
        body.string(name!("model"), model);
        body.array(name!("messages"), messages, |message, out| out.push_str(&message.0));
        body.boolean(name!("stream"), stream);
        for (name, json) in params {
            body.member(&Name::new(name)).push_str(json);
        }
    })
}
