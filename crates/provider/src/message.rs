//! Chat messages, which most formats hold: who speaks in one, and what they say.

use jsift_tree::{Node, Type};

use crate::ending::Ending;
use crate::failure::ReplyFailure;
use crate::fields::{Field, fields};
use crate::names::Name;
use crate::parts;
use crate::sink::{Arguments, Sink};

fields! {
    pub(crate) struct Message {
        id: Id,
        role: Role,
        kind: Type,
        phase: Phase,
        content: Content | Parts | Value,
        text: Text,
        refusal: Refusal,
        tool_calls: ToolCalls,
        invalid_calls: InvalidToolCalls,
        function_call: FunctionCall,
        extras: AdditionalKwargs,
        position: ChunkPosition,
        inner: Data | Kwargs,
        ; ending: Ending
        ; origin: Origin
    }
}

/// Whether a message has a member that LangChain gives a function's result, whatever its value.
#[derive(Default)]
pub(crate) struct Origin {
    may_be_function: bool,
}

impl Origin {
    #[inline]
    fn note(&mut self, name: Name, _: Node) {
        self.may_be_function |= matches!(name, Name::Tool | Name::AdditionalKwargs);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Speaker {
    Assistant,
    /// The user, the system or a tool.
    Other,
    /// A role that is not known, which may be a label of the record.
    Unknown,
}

impl Speaker {
    /// The speaker with this role, or with this type or class of LangChain's.
    pub fn named(name: &str) -> Self {
        let name = name.strip_suffix("Chunk").unwrap_or(name);
        let name = name.strip_suffix("Message").unwrap_or(name);
        let is = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
        if is(&["assistant", "ai", "gpt", "model", "chatbot"]) {
            Self::Assistant
        } else if is(&["user", "human", "system", "developer", "tool", "function", "observation"]) {
            Self::Other
        } else {
            Self::Unknown
        }
    }
}

impl<'a> Message<'a> {
    /// The message itself, or the one that LangChain saved under `data` or `kwargs`.
    #[inline]
    pub fn unwrapped(object: Node<'a>) -> Self {
        let outer = Self::of(object);
        match outer.inner.of_type(Type::Object).filter(|_| outer.content.is_none()) {
            Some(inner) => {
                let mut inner = Self::of(inner);
                let class = outer.id.items().last().filter(|_| outer.kind.word() == "constructor");
                inner.kind = inner.kind.or(class).or(outer.kind);
                inner.role = inner.role.or(outer.role);
                inner
            }
            None => outer,
        }
    }

    /// Who speaks. A `type` tells only beside content, and only if it is a speaker's name.
    pub fn speaker(&self) -> Option<Speaker> {
        if self.role.is_set() {
            return Some(Speaker::named(self.role.word()));
        }
        if self.kind.word() == "function" && !self.origin.may_be_function {
            return None;
        }
        let has_content = self.content.is_some() || self.has_more_than_text();
        Some(Speaker::named(self.kind.word())).filter(|&it| has_content && it != Speaker::Unknown)
    }

    pub fn is_assistants(&self) -> bool {
        self.speaker() == Some(Speaker::Assistant)
    }

    /// True if it holds calls or a refusal.
    pub fn has_more_than_text(&self) -> bool {
        self.has_calls() || self.refusal.is_set()
    }

    fn has_calls(&self) -> bool {
        self.tool_calls.is_set() || self.invalid_calls.is_set() || self.legacy_call().is_some()
    }

    /// The call in the older field, where some servers put a nameless one in every message.
    fn legacy_call(&self) -> Option<Node<'a>> {
        self.function_call.filter(|call| call.member(Name::Tool).is_set())
    }

    /// True for one of LangChain's chunks, unless it is their sum, which has the stream's end.
    pub fn is_chunk(&self) -> bool {
        self.kind.word().ends_with("MessageChunk")
            && !self.ending.is_stated
            && self.position.word() != "last"
    }

    /// Adds its text, refusal and calls, and how it ended.
    #[inline]
    pub fn push(&self, sink: &mut impl Sink) {
        self.push_words(sink);
        sink.fail(self.ending.failure());
        sink.fail(self.is_chunk().then_some(ReplyFailure::ProviderError));
    }

    /// Adds its text, refusal and calls.
    pub fn push_words(&self, sink: &mut impl Sink) {
        // LangChain has a call in up to three places: parsed, raw and as a part of the content.
        if self.has_calls() {
            self.push_aside(sink);
            self.push_calls(sink);
        } else if let Some(extras) = self.extras.map(Self::of).filter(Self::has_calls) {
            self.push_aside(sink);
            extras.push_calls(sink);
        } else if parts::is_final(self.phase) {
            parts::push_content(self.content.or(self.text), sink);
        }
        if self.refusal.is_set() {
            sink.push_refusal(self.refusal.word());
        }
    }

    fn push_aside(&self, sink: &mut impl Sink) {
        if sink.keeps_asides() {
            parts::push_text_only(self.content, sink);
        }
    }

    fn push_calls(&self, sink: &mut impl Sink) {
        let legacy = self.legacy_call().filter(|_| !self.tool_calls.is_set());
        for call in self.tool_calls.items().chain(self.invalid_calls.items()).chain(legacy) {
            parts::push_call(call, Arguments::encoded, sink);
        }
        let is_unreadable = self.tool_calls.is_set() && self.tool_calls.items().next().is_none();
        sink.fail(
            (is_unreadable || self.invalid_calls.is_set()).then_some(ReplyFailure::MalformedCall),
        );
    }
}

/// Adds the message that stands where a format has the assistant's, unless it is someone else's.
#[inline]
pub(crate) fn push(message: Node, sink: &mut impl Sink) {
    let message = Message::unwrapped(message);
    if message.role.word() == "assistant" || message.speaker() != Some(Speaker::Other) {
        message.push(sink);
    }
}
