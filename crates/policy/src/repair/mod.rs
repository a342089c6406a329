//! Respells what a model wrote as JSON. A repair is asked for, has a name, and invents nothing.

mod comments;
mod lookahead;
mod names;
mod rewriter;
mod strings;

use jsift_lexer::{Fault, FaultKind};

use crate::Policy;
use crate::inspector::Inspector;

pub use names::{Repair, RepairKind, Repairs};
use rewriter::Rewriter;

/// JSON that is not the reply's own bytes, and the repairs that made it.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Rewritten {
    pub json: String,
    pub repairs: Vec<Repair>,
}

/// Leaves out the text, so that a log or a panic cannot leak it.
impl std::fmt::Debug for Rewritten {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rewritten").field("repairs", &self.repairs).finish_non_exhaustive()
    }
}

/// Why a container is past repair, and how far it was read.
pub(crate) struct Unrepairable {
    /// `None` if it cannot be placed in the reply.
    pub fault: Option<Fault>,
    pub read_to: usize,
    /// How far it looked, which may be farther.
    pub looked_to: usize,
}

/// A repaired container.
pub(crate) struct Mended {
    pub rewritten: Rewritten,
    /// What the policy sees in the rewritten text.
    pub seen: Inspector,
    /// The offset just past it in the reply.
    pub end: usize,
}

/// The container at `start` as valid JSON.
pub(crate) fn container(
    reply: &str,
    start: usize,
    allowed: Repairs,
    policy: &Policy,
) -> Result<Mended, Unrepairable> {
    let mut rewriter = Rewriter::new(reply, start, allowed, policy);
    let stop = rewriter.run().err();
    let looked_to = rewriter.ahead.looked_to;
    let (rewritten, end) = rewriter.finish();
    let fault = match (Inspector::of(policy, rewritten.json.as_bytes()), stop) {
        (Ok(seen), None) => return Ok(Mended { rewritten, seen, end }),
        // The rewriter's complaint is the first only if all before it was valid.
        (Err(Fault { kind: FaultKind::Truncated, .. }), stop) => stop,
        _ => None,
    };
    let read_to = fault.map_or(end, |fault| fault.at.max(end));
    Err(Unrepairable { fault, read_to, looked_to: looked_to.max(read_to) })
}

/// The container that a JSON string at `offset` holds, if that is all it holds.
pub(crate) fn encoded(string: &str, offset: usize, policy: &Policy) -> Option<Mended> {
    let decoded = jsift_tree::string::unescape(string.get(1..string.len() - 1)?);
    let json = Some(decoded.trim_ascii()).filter(|json| json.starts_with(['{', '[']))?;
    let seen = Inspector::of(policy, json.as_bytes()).ok()?;
    let repairs = vec![Repair { kind: RepairKind::EncodedString, offset }];
    Some(Mended {
        rewritten: Rewritten { json: json.to_owned(), repairs },
        seen,
        end: offset + string.len(),
    })
}
