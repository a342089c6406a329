//! The errors of web servers and gateways, which a client may have saved in a response's place.

use jsift_tree::Node;

use crate::fields::Field;
use crate::names::{Mark, Name};
use crate::record::Record;

/// How HTTP and FastAPI word the common failures.
const PHRASES: [&str; 11] = [
    "Bad Request",
    "Unauthorized",
    "Not authenticated",
    "Forbidden",
    "Not Found",
    "Method Not Allowed",
    "Too Many Requests",
    "Internal Server Error",
    "Bad Gateway",
    "Service Unavailable",
    "Gateway Timeout",
];

/// True for an error's body with nothing beside it that could be an answer.
#[inline]
pub(crate) fn is_error(object: Node, record: &Record) -> bool {
    let is_about_error = |key: Node| {
        matches!(
            Name::of(key.word()),
            Some(Name::Error | Name::Message | Name::Status | Name::StatusCode | Name::Detail)
        ) || matches!(key.word(), "headers" | "path" | "timestamp")
            || matches!(Mark::of(key.word()), Some(Mark::Fault | Mark::Trace))
    };
    // An answer may have an `error` and a `code` too, but its code is no HTTP status.
    let is_code = |(key, value): (Node, Node)| {
        Mark::of(key.word()) == Some(Mark::Fault) && (key.word() != "code" || is_failing(value))
    };
    object.members().all(|(key, _)| is_about_error(key))
        && (record.status_code.is_some_and(is_failing)
            || record.ending.has_error && object.members().any(is_code)
            || object.member(Name::Detail).is_some_and(is_failure))
}

/// True for a status's phrase, or for FastAPI's list of what is wrong with a request.
fn is_failure(detail: Node) -> bool {
    PHRASES.iter().any(|phrase| detail.word().eq_ignore_ascii_case(phrase))
        || detail.at(0).is_some_and(|fault| fault.members().any(|(key, _)| key.word() == "loc"))
}

fn is_failing(status: Node) -> bool {
    status.spelling().parse().is_ok_and(|code: u16| (400..600).contains(&code))
}
