//! Where a message's pieces go: into a reply, or into a stream that is still being joined.

use jsift_tree::Node;

use crate::failure::ReplyFailure;

/// One choice in the making. Strings come with their escapes, as written.
pub(crate) trait Sink {
    /// Adds text. Text beside native calls is no reply.
    fn push_text(&mut self, escaped: &str);

    /// Forgets the text so far, which only led up to the use of a tool.
    fn drop_text(&mut self);

    /// Marks the choice as refused. The refusal's words stand in for a text it lacks.
    fn push_refusal(&mut self, escaped: &str);

    /// Adds a whole native call.
    fn push_call(&mut self, name: &str, arguments: Arguments);

    /// True if it keeps the calls' ids and the text beside them.
    fn keeps_asides(&self) -> bool {
        false
    }

    /// Gives the latest call its id.
    fn push_call_id(&mut self, _escaped: &str) {}

    /// Marks the choice as failed, if there is a failure.
    fn fail(&mut self, failure: Option<ReplyFailure>);
}

/// How a format gives a call's arguments.
#[derive(Clone, Copy)]
pub(crate) enum Arguments<'a> {
    /// The inside of a string that should spell JSON.
    Encoded(&'a str),
    /// The JSON itself.
    Value(&'a str),
}

impl<'a> Arguments<'a> {
    /// A string that should spell JSON, though some servers send the value itself.
    pub fn encoded(value: Option<Node<'a>>) -> Self {
        value.and_then(Node::escaped).map_or_else(|| Self::plain(value), Self::Encoded)
    }

    /// The value itself, even if it is a string.
    pub fn plain(value: Option<Node<'a>>) -> Self {
        Self::Value(value.map_or("{}", Node::json))
    }
}
