//! Ollama's chat and generate bodies.

use jsift_tree::Type;

use crate::draft::Draft;
use crate::fields::Field;
use crate::record::Record;
use crate::{Failure, message};

/// True for either body. A flat record may have a `response` and a `done` of its own.
#[inline]
pub(crate) fn is_body(record: &Record) -> bool {
    record.done.of_type(Type::Boolean).is_some()
        && match record.response.of_type(Type::String) {
            Some(_) => record.model.or(record.stop).is_some(),
            None => record.message.of_type(Type::Object).is_some(),
        }
}

pub(crate) fn read(record: &Record, draft: &mut Draft) {
    match (record.response.of_type(Type::String), record.message) {
        (None, Some(message)) => message::push(message, draft),
        (response, _) => draft.push_text(response),
    }
    // `done` decides, as older servers give no `done_reason` at all.
    let unfinished = record.done.is_literal("false").then_some(Failure::ProviderError);
    draft.end_choice(unfinished.or(record.stop_failure()).or(record.error_failure()));
}
