//! Joins a stream's chunks into the body that would have come unstreamed, so that one reader
//! judges both.

use std::collections::BTreeMap;

use jsift_tree::{Index, Node, TextBuffer, Type};

use crate::classify::{Reply, by_own_code, error_in, read};
use crate::{Failure, FailureKind};

/// The first choice so far. Strings stay escaped, because a chunk may split a surrogate pair.
#[derive(Default)]
pub(super) struct Deltas {
    content: String,
    refusal: String,
    calls: BTreeMap<usize, Call>,
    stop: String,
    has_begun: bool,
    index: Index,
    added: TextBuffer,
}

#[derive(Default)]
struct Call {
    name: String,
    arguments: String,
}

impl Deltas {
    /// Takes the data of one event.
    pub fn push(&mut self, data: &[u8]) -> Result<(), Failure> {
        let chunk = str::from_utf8(data).ok().and_then(|data| self.index.parse(data).ok());
        let chunk = chunk.ok_or(FailureKind::BadResponse)?;
        if let Some(error) = error_in(chunk) {
            return Err(by_own_code(error));
        }
        self.has_begun = true;
        let start = self.content.len();
        for choice in list(chunk, "choices").filter(|choice| position(*choice).unwrap_or(0) == 0) {
            // A later `stop` must not hide an earlier `length`.
            let stop = string(choice, "finish_reason");
            // Text after a stop needs a stop of its own.
            let has_text = choice.get("delta").is_some_and(|it| !string(it, "content").is_empty());
            if (has_text || !stop.is_empty()) && matches!(&*self.stop, "" | "stop" | "tool_calls") {
                stop.clone_into(&mut self.stop);
            }
            let Some(delta) = choice.get("delta") else { continue };
            self.content.push_str(string(delta, "content"));
            let parts = list(delta, "content").filter(|part| string(*part, "type") == "text");
            self.content.extend(parts.map(|part| string(part, "text")));
            self.refusal.push_str(string(delta, "refusal"));
            for call in list(delta, "tool_calls") {
                add_call(&mut self.calls, position(call), call.get("function").unwrap_or(call));
            }
            if let Some(function) = delta.get("function_call") {
                add_call(&mut self.calls, None, function);
            }
        }
        self.added.clear();
        self.added.push_escaped(&self.content[start..]);
        Ok(())
    }

    /// The text that the latest event added. None once the text has stopped, or a native call has
    /// replaced it.
    pub fn added(&self) -> Option<&str> {
        (self.calls.is_empty() && self.stop.is_empty()).then(|| self.added.as_str())
    }

    /// The reply. Without a stop reason the stream broke off, however cleanly it closed.
    pub fn finish(self) -> Result<Reply, Failure> {
        let Self { content, refusal, calls, stop, has_begun, .. } = self;
        if stop.is_empty() {
            let kind = if has_begun { FailureKind::BrokenOff } else { FailureKind::EmptyResponse };
            return Err(kind.into());
        }
        let calls = calls.into_values().map(|Call { name, arguments }| {
            let name = if name.is_empty() { "null".to_owned() } else { format!("\"{name}\"") };
            format!(r#"{{"function":{{"name":{name},"arguments":"{arguments}"}}}}"#)
        });
        let calls = calls.collect::<Vec<_>>().join(",");
        let message =
            format!(r#"{{"content":"{content}","refusal":"{refusal}","tool_calls":[{calls}]}}"#);
        let body = format!(r#"{{"choices":[{{"message":{message},"finish_reason":"{stop}"}}]}}"#);
        read(200, body.as_bytes())
    }
}

fn add_call(calls: &mut BTreeMap<usize, Call>, position: Option<usize>, function: Node) {
    let name = string(function, "name");
    let arguments = match function.get("arguments").filter(|it| it.kind() == Type::Object) {
        Some(object) => escape(object.json()),
        None => string(function, "arguments").to_owned(),
    };
    if name.is_empty() && arguments.is_empty() {
        return;
    }
    // Where calls have no index, a name starts the next one.
    let last = calls.last_key_value().map(|(last, _)| *last);
    let next = last.map_or(0, |last| last.saturating_add(usize::from(!name.is_empty())));
    let call = calls.entry(position.unwrap_or(next)).or_default();
    // Some servers repeat the name in every chunk.
    if call.name != name {
        call.name.push_str(name);
    }
    call.arguments.push_str(&arguments);
}

fn escape(text: &str) -> String {
    let quoted = jsift_tree::quote(text);
    quoted[1..quoted.len() - 1].to_owned()
}

fn string<'a>(object: Node<'a>, key: &str) -> &'a str {
    object.get(key).and_then(Node::escaped).unwrap_or_default()
}

fn list<'a>(object: Node<'a>, key: &str) -> impl Iterator<Item = Node<'a>> {
    object.get(key).into_iter().flat_map(Node::elements)
}

fn position(object: Node) -> Option<usize> {
    object.get("index")?.json().parse().ok()
}
