//! Respells what a model wrote as JSON. A repair is asked for, has a name, and invents nothing.

mod names;
mod rewriter;
mod strings;

use jsift_lexer::{Fault, FaultKind, Options, value_end};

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
}

/// The container at `start` as valid JSON, and the offset just past it.
pub(crate) fn container(
    reply: &str,
    start: usize,
    allowed: Repairs,
    options: &Options,
) -> Result<(Rewritten, usize), Unrepairable> {
    let mut rewriter = Rewriter::new(reply, start, allowed, options.max_depth);
    let stop = rewriter.run().err();
    let (rewritten, read_to) = rewriter.finish();
    let fault = match (value_end(rewritten.json.as_bytes(), 0, options, &mut ()), stop) {
        (Ok(end), None) if end == rewritten.json.len() => return Ok((rewritten, read_to)),
        // The rewriter's complaint is the first only if all before it was valid.
        (Err(Fault { kind: FaultKind::Truncated, .. }), stop) => stop,
        _ => None,
    };
    Err(Unrepairable { fault, read_to: fault.map_or(read_to, |fault| fault.at.max(read_to)) })
}

/// The container that a JSON string at `offset` holds, if that is all it holds.
pub(crate) fn encoded(string: &str, offset: usize, options: &Options) -> Option<Rewritten> {
    let decoded = jsift_tree::string::unescape(string.get(1..string.len() - 1)?);
    let json = decoded.trim_ascii();
    let is_whole = json.starts_with(['{', '['])
        && value_end(json.as_bytes(), 0, options, &mut ()) == Ok(json.len());
    let repairs = vec![Repair { kind: RepairKind::EncodedString, offset }];
    is_whole.then(|| Rewritten { json: json.to_owned(), repairs })
}
