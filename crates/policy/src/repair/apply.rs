//! Repairs one container, and has the lexer judge the result.

use jsift_lexer::{Fault, FaultKind};
use jsift_tree::Node;

use super::names::{Repair, RepairKind, Repairs, Rewritten};
use super::rewriter::Rewriter;
use crate::config::compiled::Config;
use crate::decide::notes::Notes;

/// Why a container cannot be repaired, and how far it was read.
pub(crate) struct Unrepairable {
    /// `None` if it cannot be placed in the reply.
    pub fault: Option<Fault>,
    pub read_to: usize,
    /// How far it looked, which may be farther.
    pub looked_to: usize,
}

/// A repaired container.
pub(crate) struct Repaired {
    pub rewritten: Rewritten,
    /// About the rewritten text.
    pub notes: Notes,
    /// The offset just past it in the reply.
    pub end: usize,
}

/// The container at `start` as valid JSON.
pub(crate) fn repair_container(
    reply: &str,
    start: usize,
    allowed: Repairs,
    config: &Config,
) -> Result<Repaired, Unrepairable> {
    let mut rewriter = Rewriter::new(reply, start, allowed, config);
    let stop = rewriter.run().err();
    let looked_to = rewriter.ahead.looked_to;
    let (rewritten, end) = rewriter.finish();
    let fault = match (Notes::of(config, rewritten.json.as_bytes()), stop) {
        (Ok(notes), None) => return Ok(Repaired { rewritten, notes, end }),
        // The rewriter's complaint is the first only if all before it was valid.
        (Err(Fault { kind: FaultKind::Truncated, .. }), stop) => stop,
        _ => None,
    };
    let read_to = fault.map_or(end, |fault| fault.at.max(end));
    Err(Unrepairable { fault, read_to, looked_to: looked_to.max(read_to) })
}

/// The container that a JSON string at `offset` holds, if that is all it holds.
pub(crate) fn decode_container(string: &str, offset: usize, config: &Config) -> Option<Repaired> {
    let decoded = jsift_tree::string::unescape(string.get(1..string.len() - 1)?);
    let json = Some(decoded.trim_ascii()).filter(|json| json.starts_with(['{', '[']))?;
    let notes = Notes::of(config, json.as_bytes()).ok()?;
    let repairs = vec![Repair { kind: RepairKind::EncodedString, offset }];
    Some(Repaired {
        rewritten: Rewritten { json: json.to_owned(), repairs },
        notes,
        end: offset + string.len(),
    })
}

/// The container that `value` holds if it is a string, unless decoding it would lose a backslash.
pub(crate) fn decode_lossless(value: Node, offset: usize, config: &Config) -> Option<Rewritten> {
    let Repaired { rewritten: decoded, notes, .. } =
        value.escaped().and_then(|_| decode_container(value.json(), offset, config))?;
    let json = decoded.json.as_bytes();
    notes.flaws.lost_backslash(json, 0..json.len()).is_none().then_some(decoded)
}
