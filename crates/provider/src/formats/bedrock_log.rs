//! Bedrock's model invocation logs. A streamed call is logged as the list of its chunks.

use jsift_tree::{Node, Type};

use crate::fields::Field;
use crate::names::Name;
use crate::record::{Found, Record};
use crate::response::Labels;

#[inline]
pub(super) fn read<'a>(object: Node<'a>, record: &Record<'a>) -> Option<Found<'a>> {
    let output = record.output.of_type(Type::Object)?;
    let labels =
        || Labels { id: object.member(Name::RequestId), model: object.member(Name::ModelId) };
    match output.member(Name::OutputBody) {
        Some(body) => Some(found(body, labels())),
        // The call failed, or its body was too large and is in S3.
        None => labels().id.and(labels().model).map(|_| Found::Nothing),
    }
}

/// Reads a log's `output` alone, as a cell of CSV has it.
pub(super) fn read_output(output: Node<'_>) -> Option<Found<'_>> {
    Some(found(output.member(Name::OutputBody)?, Labels::default()))
}

fn found<'a>(body: Node<'a>, labels: Labels<'a>) -> Found<'a> {
    if body.kind() == Type::Array {
        Found::Chunks(body, labels)
    } else {
        Found::Inside(body, labels)
    }
}
