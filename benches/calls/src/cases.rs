//! Calls as each model writes them, read in place from `../shared/cases`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

/// The tokens that end a turn. A server often strips them before its parser sees the reply.
#[rustfmt::skip]
const END_TOKENS: [&str; 20] = [
    "<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|end|>", "<|call|>", "<|end_of_text|>",
    "<|role_end|>", "<|message_sep|>", "<|tool_response>", "<|END_OF_TURN_TOKEN|>", "<seed:eos>",
    "<|content_model_end_sampling|>", "<｜end▁of▁sentence｜>", "<end_of_sentence>", "<SPECIAL_12>",
    "<sep>", "[e~[", "<｜hy_eos:opensource｜>", "<|end_of_msg|>",
];

#[derive(Deserialize, PartialEq)]
pub struct Call {
    tool: String,
    args: Value,
}

impl Call {
    /// Arguments that are not JSON become null, which no case expects.
    pub fn new(tool: String, args: &str) -> Self {
        Self { tool, args: serde_json::from_str(args).unwrap_or_default() }
    }
}

#[derive(Deserialize)]
pub struct Case {
    pub model: String,
    pub scene: String,
    pub reply: String,
    #[serde(default)]
    calls: Vec<Call>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// Every call, in order, with equal arguments.
    Right,
    /// Any other calls, which an agent would run.
    Wrong,
    /// An error, or no call.
    Missed,
}

impl Case {
    pub fn judge(&self, calls: &[Call]) -> Outcome {
        match calls {
            [] => Outcome::Missed,
            _ if calls == self.calls => Outcome::Right,
            _ => Outcome::Wrong,
        }
    }

    pub fn strip_end_token(&mut self) {
        let reply = self.reply.trim_end();
        if let Some(rest) = END_TOKENS.iter().find_map(|token| reply.strip_suffix(token)) {
            self.reply.truncate(rest.len());
        }
    }
}

/// How a model writes a call's arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Member,
    AfterMarker,
    RawText,
    Literals,
}

impl Way {
    pub const ALL: [Self; 4] = [Self::Member, Self::AfterMarker, Self::RawText, Self::Literals];

    /// Tells by how one model's cases spell the tool `get_weather` and its argument `days`.
    pub fn of(cases: &[Case]) -> Self {
        let spells = |text| cases.iter().any(|case| case.reply.contains(text));
        match spells(r#""days":"#) {
            true if spells(r#""get_weather","#) => Self::Member,
            true => Self::AfterMarker,
            false if spells("days:") || spells("days=") => Self::Literals,
            false => Self::RawText,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Member => "a member of a JSON call",
            Self::AfterMarker => "JSON after a marker",
            Self::RawText => "raw text between tags",
            Self::Literals => "literals of another syntax",
        }
    }
}

/// The cases that hold calls, with each model's together.
pub fn load() -> Result<Vec<Case>> {
    let mut cases: Vec<Case> =
        read("native.jsonl")?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    cases.retain(|case| !case.calls.is_empty());
    cases.sort_by(|left, right| left.model.cmp(&right.model));
    Ok(cases)
}

/// The definitions of the tools that they call.
pub fn tools() -> Result<String> {
    read("native-tools.json")
}

fn read(name: &str) -> Result<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/cases").join(name);
    fs::read_to_string(&path).with_context(|| path.display().to_string())
}
