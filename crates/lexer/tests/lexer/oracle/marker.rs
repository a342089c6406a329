//! The reasoning markers.

use super::text::{Text, is_blank};

pub struct Pair {
    pub opener: &'static str,
    pub closer: &'static str,
}

pub const PAIRS: [Pair; 12] = [
    Pair { opener: "<think>", closer: "</think>" },
    Pair { opener: "<thinking>", closer: "</thinking>" },
    Pair { opener: "<reasoning>", closer: "</reasoning>" },
    Pair { opener: "<thought>", closer: "</thought>" },
    Pair { opener: "<seed:think>", closer: "</seed:think>" },
    Pair { opener: "<mm:think>", closer: "</mm:think>" },
    Pair { opener: "[THINK]", closer: "[/THINK]" },
    Pair { opener: "◁think▷", closer: "◁/think▷" },
    Pair { opener: "<|channel|>analysis<|message|>", closer: "<|end|>" },
    Pair { opener: "<|open|>think<|sep|>", closer: "<|close|>think<|sep|>" },
    Pair { opener: "<|channel>thought", closer: "<channel|>" },
    Pair { opener: "<|START_THINKING|>", closer: "<|END_THINKING|>" },
];

/// Models write the openers of these themselves; no chat template does.
const NEVER_PROMPTED: [&str; 3] = ["</thinking>", "</reasoning>", "</thought>"];

/// It also ends ordinary messages, so alone it is prose.
const END_OF_MESSAGE: &str = "<|end|>";

pub(super) struct LoneCloser {
    pub end: usize,
    pub at_line_edge: bool,
    pub prompted: bool,
}

pub(super) fn lone_closer(text: Text, at: usize) -> Option<LoneCloser> {
    let closer = (PAIRS.iter().map(|pair| pair.closer))
        .find(|&closer| text.has(at, closer) && closer != END_OF_MESSAGE)?;
    let end = at + closer.len();
    let before_special_token = text.has(text.skip_near(end, is_blank), "<|");
    Some(LoneCloser {
        end,
        at_line_edge: text.starts_line(at) || text.ends_line(end) || before_special_token,
        prompted: !NEVER_PROMPTED.contains(&closer),
    })
}
