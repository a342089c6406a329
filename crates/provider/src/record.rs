//! Tells the formats apart.
//!
//! Providers name their fields with plain words, which flat records use too. So formats are tried
//! in order of evidence: shapes that only a provider writes, then the flat fields, then the rest.

use jsift_tree::{Node, Type};

use crate::draft::Draft;
use crate::fields::{Field, fields};
use crate::{Failure, NoReply, batch, bedrock, flat, gemini, message, ollama, openai, stop};

/// How many objects may wrap a body. A batch line takes two; the limit bounds the recursion.
const MAX_WRAPPERS: usize = 4;

fields! {
    /// Every top-level member that some format gives a meaning.
    pub(crate) struct Record {
        id: "id" | "responseId" | "response_id",
        model: "model" | "modelVersion" | "model_version",
        object: "object",
        kind: "type",
        stop: "stop_reason" | "stopReason" | "done_reason",
        finish: "finish_reason" | "finishReason",
        status: "status",
        error: "error",

        reply: "reply",
        response: "response",
        completion: "completion",
        output: "output",
        text: "text",
        content: "content",

        choices: "choices",
        candidates: "candidates",
        feedback: "promptFeedback" | "prompt_feedback",
        steps: "steps",
        done: "done",
        thought: "thought",
        generation: "generation",
        generations: "results" | "outputs" | "generations" | "completions",

        role: "role" | "from",
        message: "message",
        turns: "messages" | "conversations",

        custom_id: "custom_id" | "recordId",
        result: "result",
        body: "body" | "modelOutput",
        status_code: "status_code",
    }
}

impl Record<'_> {
    /// What the record's own stop reason says. vLLM has both kinds, and means `finish_reason`.
    #[inline]
    pub fn stop_failure(&self) -> Option<Failure> {
        stop::reason(self.finish.or(self.stop))
    }

    /// What the record's own `error` says.
    #[inline]
    pub fn error_failure(&self) -> Option<Failure> {
        self.error.is_set().then_some(Failure::ProviderError)
    }
}

/// What a record says about its replies.
#[derive(Clone, Copy, Default)]
pub(crate) struct Labels<'a> {
    pub id: Option<Node<'a>>,
    pub model: Option<Node<'a>>,
}

impl Labels<'_> {
    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self { id: self.id.or(other.id), model: self.model.or(other.model) }
    }
}

/// Adds the replies of a value that lies inside `depth` objects. If they are missing, adds nothing.
pub(crate) fn read<'a>(
    value: Node<'a>,
    depth: usize,
    draft: &mut Draft,
) -> Result<Labels<'a>, NoReply> {
    match value.kind() {
        Type::Object if depth <= MAX_WRAPPERS => return read_object(value, depth, draft),
        Type::Array => flat::read_list(value, draft)?,
        Type::String => {
            draft.push_text(Some(value));
            draft.end_choice(None);
        }
        _ => return Err(NoReply::Missing),
    }
    Ok(Labels::default())
}

fn read_object<'a>(
    object: Node<'a>,
    depth: usize,
    draft: &mut Draft,
) -> Result<Labels<'a>, NoReply> {
    let record = &Record::of(object);
    let own = Labels { id: record.id.or(record.custom_id), model: record.model };
    if flat::read_reply(record, draft) || read_body(object, record, draft) {
        return Ok(own);
    }

    let mark = draft.mark();
    let inner = match flat::read(record, depth, draft) {
        Err(NoReply::Missing) => read_rest(object, record, depth, draft),
        inner => inner,
    };
    if let Err(NoReply::Unclear) = inner {
        return inner;
    }
    draft.fail_since(mark, record.stop_failure());
    draft.fail_since(mark, batch::failure(record));
    if draft.is_blank(mark..draft.mark()) {
        draft.fail_since(mark, record.error_failure().or(batch::vertex_failure(object, record)));
    }
    if draft.mark() == mark {
        return Err(NoReply::Missing);
    }
    let id = batch::caller_id(object, record).or(own.id);
    Ok(Labels { id, ..own }.or(inner.unwrap_or_default()))
}

/// Reads a shape that only a provider writes. False if the record has none.
fn read_body(object: Node, record: &Record, draft: &mut Draft) -> bool {
    if openai::is_completion(record) {
        openai::read_completion(record, draft);
    } else if openai::is_response(record) {
        openai::read_response(object, record, draft);
    } else if gemini::is_generated(record) {
        gemini::read_generated(record, draft);
    } else if ollama::is_body(record) {
        ollama::read(record, draft);
    } else if let Some(message) = bedrock::converse_message(record) {
        message::push(message, draft);
        draft.end_choice(record.stop_failure());
    } else if message::is_body(object, record) {
        message::push(object, draft);
        draft.end_choice(record.stop_failure());
    } else {
        return false;
    }
    true
}

/// Reads a shape that counts only where no flat field holds a reply.
fn read_rest<'a>(
    object: Node<'a>,
    record: &Record<'a>,
    depth: usize,
    draft: &mut Draft,
) -> Result<Labels<'a>, NoReply> {
    if let Some(body) = batch::body(record, depth) {
        return read(body, depth + 1, draft);
    } else if batch::has_failed(record) || bedrock::is_error(object, record) {
        draft.end_choice(Some(Failure::ProviderError));
    } else if gemini::is_interaction(record) {
        gemini::read_interaction(record, draft);
    } else if bedrock::is_native(record) {
        bedrock::read_native(record, draft);
    } else if let Some(message) = message::lone(object, record) {
        message::push(message, draft);
        draft.end_choice(None);
    } else {
        message::read_transcript(object, record, draft)?;
    }
    Ok(Labels::default())
}
