//! The model-labelled cases in `snapshots/cases.jsonl`.

use std::fs;

use jsift::Policy;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    /// The fields of a policy file.
    pub policy: toml::Table,
    pub reply: String,
    /// The answer, if the reply is to be accepted.
    pub value: Option<serde_json::Value>,
    /// Any one of these is right, if it is to be rejected.
    #[serde(default)]
    pub reasons: Vec<String>,
}

impl Case {
    pub fn policy(&self) -> Policy {
        Policy::from_toml(&self.policy.to_string()).unwrap()
    }
}

pub const SNAPSHOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../snapshots");

pub fn all() -> Vec<Case> {
    let text = fs::read_to_string(format!("{SNAPSHOTS}/cases.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
