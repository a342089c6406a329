//! Ollama's stream, saved a chunk a line. Its last chunk looks like a whole response, so only the
//! line before it shows that its text is a reply's tail.

use jsift_tree::{Index, Node};
use memchr::memmem;

/// All that a chunk has before the last. A record with more is someone's own, and stands alone.
const MEMBERS: [&str; 6] = ["model", "created_at", "response", "thinking", "message", "done"];

/// True for a line that is a chunk, and not its stream's last.
pub(crate) fn is_unfinished(line: &[u8]) -> bool {
    let is_chunk = |record: Node| {
        record.get("done").is_some_and(|done| done.json() == "false")
            && record.get("model").is_some()
            && record.members().all(|(key, _)| MEMBERS.iter().any(|name| key.is(name)))
    };
    memmem::find(line, b"\"done\"").is_some()
        && str::from_utf8(line).is_ok_and(|line| Index::default().parse(line).is_ok_and(is_chunk))
}
