//! A marker planted in a reply reaches no message and no `Debug` output.

use jsift::{Builder, Policy, Preset, parse_action, parse_actions};

const MARKER: &str = "MARKER";

#[test]
fn nothing_echoes_the_reply() {
    let gated = [
        r#"schema = '{"additionalProperties": {"type": "number"}}'"#,
        r#"schema = '{"additionalProperties": false}'"#,
        r#"schema = '{"propertyNames": {"maxLength": 1}}'"#,
        "allow = { '/*' = ['a'] }",
        "references = ['/*/*']",
        "keys = ['tool:array']\nrepair = true",
    ];
    let presets =
        Preset::ALL.map(|preset| Builder::preset(preset.name()).unwrap().repair(true).build());
    let replies = [
        "MARKER",
        r#"{"MARKER": "MARKER"}"#,
        r#"{"tool": "MARKER", "args": {"MARKER": 1}}"#,
        "{'tool': 'MARKER', 'tool': 'MARKER',}",
        r#"{"MARKER": "\frac MARKER"} {"MARKER": MARKER"#,
    ];
    for policy in gated.map(Policy::from_toml).into_iter().chain(presets).map(Result::unwrap) {
        for reply in replies {
            let verdict = policy.decide(reply);
            let mut said = format!(
                "{verdict:?} {:?} {:?} {:?}",
                policy.candidates(reply),
                parse_action(reply),
                parse_actions(reply)
            );
            said += &format!("{:?}", policy.explain(reply));
            if let Err(rejection) = &verdict {
                said += &format!("{rejection} {}", rejection.feedback());
                said += &serde_json::to_string(rejection).unwrap();
            }
            assert!(!said.contains(MARKER), "{said}");
        }
    }
}
