//! What stop reasons and statuses mean. Both sets are open: an unknown word is no failure.

use jsift_tree::Node;

use crate::Failure;
use crate::fields::Field;

/// The fields that may hold a stop reason.
pub const STOP_FIELDS: [&str; 5] =
    ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"];

/// The usual reasons, listed to spare them the search below.
const FINISHED: &[&str] = &["stop", "end_turn", "tool_calls", "tool_use"];

const TRUNCATED: &[&str] = &[
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
    "repetition",
    "continuation",
];

const REFUSED: &[&str] = &[
    "content_filter",
    "content_filtered",
    "refusal",
    "guardrail_intervened",
    "error_toxic",
    "safety",
    "recitation",
    "language",
    "blocklist",
    "prohibited_content",
    "spii",
    "model_armor",
    "escalation",
    "pup_limited_disabled",
    "image_safety",
    "image_prohibited_content",
    "image_recitation",
];

const FAILED: &[&str] = &[
    "error",
    "abort",
    "aborted",
    "cancelled",
    "timeout",
    "network_error",
    "insufficient_system_resource",
    "schema_enforcement_failed",
    "pause_turn",
    "server_timeout",
    "compaction",
    "malformed_function_call",
    "malformed_response",
    "unexpected_tool_call",
    "too_many_tool_calls",
    "missing_thought_signature",
    "no_image",
    "image_other",
    "other",
    "malformed_model_output",
    "malformed_tool_use",
    "load",
    "unload",
];

/// The failure that a stop reason stands for. No two providers use a word differently, and a flat
/// record may have copied any of them.
#[inline]
pub(crate) fn reason(reason: Option<Node>) -> Option<Failure> {
    let reason = reason?.escaped()?;
    let meanings = [
        (FINISHED, None),
        (TRUNCATED, Some(Failure::Truncated)),
        (REFUSED, Some(Failure::Refused)),
        (FAILED, Some(Failure::ProviderError)),
    ];
    meanings.into_iter().find(|(words, _)| is_among(reason, words))?.1
}

/// The failure that the `status` of a response or an interaction stands for.
pub(crate) fn status(status: Option<Node>) -> Option<Failure> {
    let status = status.word();
    if is_among(status, &["incomplete"]) {
        return Some(Failure::Truncated);
    }
    is_among(status, &["failed", "cancelled", "queued", "in_progress"])
        .then_some(Failure::ProviderError)
}

#[inline]
fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// The failure that an object's own stop reason or status stands for. A field that the user names
/// is read alone, so each object around it is asked this.
pub fn stop_in(object: Node) -> Option<Failure> {
    object.members().find_map(|(key, value)| match key.escaped()? {
        name if STOP_FIELDS.contains(&name) => reason(Some(value)),
        "incomplete_details" => reason(value.get("reason")),
        _ => None,
    })
}
