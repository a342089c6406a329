//! Schemas, allowlists and references.

use jsift::{Builder, Policy};

fn failure(policy: &Policy, reply: &str, references: &[&str]) -> Option<String> {
    let rejection = policy.decide_with(reply, references).err()?;
    let gate = rejection.gate().unwrap();
    Some(format!("{} {} {}", rejection.reason(), gate.path, gate.rule))
}

#[test]
fn the_idea_intake_example() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/ideas/policy.toml");
    let policy = Builder::from_file(file).unwrap().build().unwrap();
    let check = |title: &str, score: u8, source: &str| {
        let idea = format!(r#"{{"title": "{title}", "score": {score}, "source": "{source}"}}"#);
        failure(&policy, &format!(r#"Here: {{"ideas": [{idea}]}}"#), &["a.md", "b.md"])
    };
    assert_eq!(check("Kite", 7, "b.md"), None);
    assert_eq!(check("Kite", 6, "b.md").unwrap(), "invalid /ideas/0/score minimum: 7");
    assert_eq!(check(" ", 7, "b.md").unwrap(), r#"invalid /ideas/0/title pattern: "\\S""#);
    assert_eq!(check("Kite", 7, "c.md").unwrap(), "not_allowed /ideas/0/source references");
    assert_eq!(
        failure(&policy, r#"{"ideas": [{"title": "a", "score": 9}]}"#, &[]).unwrap(),
        "invalid /ideas/0/source required"
    );

    let copy = Policy::from_toml(&policy.to_toml().unwrap()).unwrap();
    assert_eq!(failure(&copy, r#"{"ideas": []}"#, &[]).unwrap(), "invalid /ideas minItems: 1");
}

#[test]
fn a_schema_from_schemars() {
    #[derive(schemars::JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    struct Tree {
        height: u8,
        graft: Option<Box<Tree>>,
    }
    let schema = serde_json::to_string(&schemars::schema_for!(Tree)).unwrap();
    let policy = Policy::builder().schema(&schema).build().unwrap();
    assert_eq!(failure(&policy, r#"{"height": 3, "graft": {"height": 1}}"#, &[]), None);
    assert_eq!(failure(&policy, r#"{"height": -1}"#, &[]).unwrap(), "invalid /height minimum: 0");
    let deep = format!("{}null{}", r#"{"height": 1, "graft": "#.repeat(200), "}".repeat(200));
    assert_eq!(failure(&policy, &deep, &[]), None);
}

#[test]
fn a_schema_reaches_for_no_other_document() {
    let error = Policy::builder().schema(r#"{"$ref": "other.json"}"#).build().unwrap_err();
    assert!(error.to_string().starts_with("the schema cannot be used"), "{error}");
}

#[test]
fn an_allowlist_checks_every_value_and_fails_closed() {
    let policy = Policy::builder().allow("/steps/*/do", ["go", "7"]).build().unwrap();
    let path = |reply| {
        failure(&policy, reply, &[]).map(|failure| failure.split(' ').nth(1).unwrap().to_owned())
    };
    assert_eq!(path(r#"{"steps": [{"do": "\u0067o"}, {"do": 7}]}"#), None);
    assert_eq!(path(r#"{"steps": []}"#), None);
    assert_eq!(
        path(r#"{"steps": [{"do": "go"}, {"do": "go", "do": "rm"}]}"#).unwrap(),
        "/steps/1/do"
    );
    assert_eq!(path(r#"{"steps": {"a": {"do": "rm"}}}"#).unwrap(), "/steps/*/do");
    assert_eq!(path(r#"{"step": []}"#).unwrap(), "/steps/*/do");
}
