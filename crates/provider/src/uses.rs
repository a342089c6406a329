//! Which members of a record have a say in its replies. An archive relies on this to read records
//! that are laid out alike without asking again.

/// What [`Reader`](crate::Reader) makes of a member, by its name and at any depth.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// Its value may change the replies.
    Read,
    /// If it is a string or a number, it is at most copied as the id or the model.
    Label,
    /// Nothing in it is looked at.
    Ignored,
}

impl Use {
    /// The use of the member with this name.
    pub fn of(name: &str) -> Self {
        match name {
            "id" | "responseId" | "response_id" | "custom_id" | "recordId" | "model"
            | "modelVersion" | "model_version" => Self::Label,
            _ if READ.contains(&name) => Self::Read,
            _ => Self::Ignored,
        }
    }
}

/// True if a string that stands where a reply would is that reply, whatever else it holds: it is
/// not blank, and no stored response.
#[inline]
pub fn is_plain_text(text: &str) -> bool {
    let Some(members) = text.strip_prefix('{') else { return !text.trim_ascii_start().is_empty() };
    ![r#""id""#, r#""choices""#, r#""candidates""#, r#""object""#]
        .iter()
        .any(|key| members.trim_ascii_start().starts_with(key))
}

const READ: &[&str] = &[
    "__type",
    "args",
    "arguments",
    "assistant",
    "blockReason",
    "block_reason",
    "body",
    "canceled",
    "candidates",
    "choices",
    "chosen",
    "citationsContent",
    "completion",
    "completionReason",
    "completions",
    "content",
    "conversations",
    "custom",
    "custom_id",
    "custom_tool_call",
    "data",
    "delta",
    "done",
    "done_reason",
    "error",
    "errored",
    "expired",
    "false",
    "final_answer",
    "finishReason",
    "finish_reason",
    "from",
    "function",
    "functionCall",
    "function_call",
    "function_result",
    "generation",
    "generations",
    "gpt",
    "id",
    "incomplete_details",
    "input",
    "interaction",
    "key",
    "message",
    "messages",
    "metadata",
    "model",
    "modelOutput",
    "modelVersion",
    "model_output",
    "model_version",
    "name",
    "object",
    "output",
    "outputText",
    "output_text",
    "outputs",
    "parts",
    "phase",
    "promptFeedback",
    "prompt_feedback",
    "reason",
    "reasoning",
    "reasoningContent",
    "recordId",
    "redacted_thinking",
    "refusal",
    "reply",
    "request",
    "response",
    "responseId",
    "response_id",
    "result",
    "results",
    "role",
    "safetyRatings",
    "safety_ratings",
    "status",
    "status_code",
    "steps",
    "stopReason",
    "stop_reason",
    "succeeded",
    "summary_text",
    "text",
    "text_completion",
    "thinking",
    "thought",
    "toolUse",
    "tool_calls",
    "tool_use",
    "true",
    "type",
    "user_input",
    "value",
    "incomplete_details",
];
