//! The errors of web servers and gateways, which a client may have saved in a response's place.

use jsift_tree::Node;

use crate::fields::Field;
use crate::names::{Mark, Name};
use crate::record::Record;

/// True for an error's body with nothing beside it that could be an answer.
#[inline]
pub(crate) fn is_error(object: Node, record: &Record) -> bool {
    let is_about_error = |key: Node| {
        matches!(Name::of(key.word()), Some(Name::Error | Name::Message | Name::Status))
            || matches!(Mark::of(key.word()), Some(Mark::Fault | Mark::Trace))
    };
    // An answer may have an `error` and a `code` too, but its code is no HTTP status.
    let is_code = |(key, value): (Node, Node)| {
        Mark::of(key.word()) == Some(Mark::Fault) && (key.word() != "code" || is_failing(value))
    };
    record.ending.has_error
        && object.members().any(is_code)
        && object.members().all(|(key, _)| is_about_error(key))
}

fn is_failing(status: Node) -> bool {
    status.spelling().parse().is_ok_and(|code: u16| (400..600).contains(&code))
}
