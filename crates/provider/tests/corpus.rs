//! Reads recorded responses from the corpus beside the workspace.

#![allow(clippy::disallowed_methods, reason = "the test has its own idea of reasoning")]

use std::fs;
use std::path::Path;

use jsift_provider::{Reader, ReplyFailure};
use jsift_tree::{Index, Node};

const TAGS: [&str; 4] = ["length", "refusal", "error", "tool-call"];

/// Where the corpus's notes count otherwise: file, tag, and our count less theirs.
const DIFFERENCES: &[(&str, &str, isize)] = &[
    // Stopped with `UNEXPECTED_TOOL_CALL`; the notes count only error bodies.
    ("gemini", "error", 5),
    // Still `queued`.
    ("openai-responses", "error", 5),
];

/// The count before `tag` in a note such as `Messages API; 138 tool-call, 3 length`.
fn noted(note: &str, tag: &str) -> isize {
    let mut counts = note.split([';', ',']).filter_map(|count| count.trim().split_once(' '));
    counts.find(|&(_, name)| name == tag).map_or(0, |(count, _)| count.parse().unwrap())
}

/// Collects the strings under anything that is named or typed as reasoning.
fn reasoning(node: Node, inside: bool, found: &mut Vec<String>) {
    let names_it = |name: &str| name.starts_with("reasoning") || name.ends_with("thinking");
    let inside = inside
        || node.get("type").and_then(Node::escaped).is_some_and(names_it)
        || node.get("thought").is_some_and(|flag| flag.json() == "true");
    // Short strings are labels, which an answer may well hold too.
    found.extend(node.as_str().filter(|text| inside && text.len() > 40).map(String::from));
    for element in node.elements() {
        reasoning(element, inside, found);
    }
    for (key, value) in node.members() {
        reasoning(value, inside || key.escaped().is_some_and(names_it), found);
    }
}

#[test]
#[ignore = "needs the corpus beside the workspace"]
fn shared_native_records_are_recognised() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    let sources = fs::read_to_string(corpus.join("SOURCES.tsv")).unwrap();
    let (mut index, mut reader) = (Index::default(), Reader::default());
    let (mut differences, mut unread, mut thoughts_seen) = (Vec::new(), Vec::new(), 0);

    for row in sources.lines().map(|row| row.split('\t').collect::<Vec<_>>()) {
        let name = row[0].strip_prefix("native/").and_then(|name| name.strip_suffix(".jsonl"));
        let Some(name) = name else { continue };
        let lines = fs::read_to_string(corpus.join(row[0])).unwrap();
        assert_eq!(lines.lines().count().to_string(), row[4], "{name}");

        let mut counts = [0; TAGS.len()];
        for (number, line) in (1..).zip(lines.lines()) {
            let record = index.parse(line).unwrap();
            let Ok(response) = reader.read(record) else {
                unread.push((name, record.get("pathname").is_some()));
                continue;
            };
            let has = |failure| response.replies().any(|reply| reply.failure == Some(failure));
            let tags = [
                has(ReplyFailure::Truncated),
                has(ReplyFailure::Refused),
                has(ReplyFailure::ProviderError),
                response.replies().any(|reply| reply.is_call),
            ];
            for (count, applies) in counts.iter_mut().zip(tags) {
                *count += isize::from(applies);
            }
            assert!(!has(ReplyFailure::MalformedCall), "{name}:{number}");

            let mut thoughts = Vec::new();
            reasoning(record, false, &mut thoughts);
            thoughts_seen += thoughts.len();
            for thought in &thoughts {
                let leaks = response.replies().any(|reply| reply.text.contains(thought));
                assert!(!leaks, "reasoning in the reply of {name}:{number}");
            }
        }
        for (tag, count) in TAGS.into_iter().zip(counts) {
            let difference = count - noted(row[7], tag);
            differences.extend((difference != 0).then_some((name, tag, difference)));
        }
    }
    assert_eq!(differences, DIFFERENCES);
    // One line is a test server's echo of the request's path, not a response.
    assert_eq!(unread, [("openai-compatible", true)]);
    assert!(thoughts_seen > 200);
}
