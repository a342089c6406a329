//! Policy files and the builder.

use jsift::{Container, Policy, Reason, Repeats};

fn error(toml: &str) -> String {
    Policy::from_toml(toml).unwrap_err().to_string()
}

#[test]
fn a_policy_can_be_shared_between_threads() {
    let policy = Policy::from_toml("").unwrap();
    let accepted = std::thread::scope(|scope| scope.spawn(|| policy.decide("{}").is_ok()).join());
    assert!(accepted.unwrap());
}

#[test]
fn the_builder_sets_what_a_file_sets() {
    let built = Policy::builder()
        .key("a:array")
        .container(Container::Object)
        .repeats(Repeats::Accept)
        .max_depth(9);
    let file = "keys = ['a:array']\ntype = 'object'\nrepeats = 'accept'\nmax_depth = 9";
    assert_eq!(built.build().unwrap().to_toml(), Policy::from_toml(file).unwrap().to_toml());
}

#[test]
fn a_mistake_is_shown_with_its_line_and_the_choices() {
    let unknown = error("\nkey = ['a']");
    assert!(
        unknown.contains("line 2") && unknown.contains("`key`") && unknown.contains("`keys`"),
        "{unknown}"
    );
    let variant = error("repeats = 'yes'");
    assert!(variant.contains("repeats = 'yes'") && variant.contains("`accept`"), "{variant}");
    assert!(error("preset = 'toolcall'").contains("expected unique, tool-call"));
    assert!(error("repair = ['commas']").contains("`trailing_commas`"));
    assert!(error("keys = ['a:list']").contains("expected object, array"));
    assert!(error("max_bytes = '1'").contains("max_bytes"));
}

#[test]
fn contradictions_are_refused() {
    assert!(error("keys = ['a']\ntype = 'array'").contains("keys imply an object"));
    assert!(error("max_depth = 0").contains("from 1 to 4096"));
    assert!(Policy::builder().key("a:list").build().is_err());
    let many =
        |count| (0..count).fold(Policy::builder(), |builder, n| builder.key(&format!("k{n}")));
    assert!(many(65).build().is_err());
    let reply =
        format!("{{{}}}", (0..64).map(|n| format!("\"k{n}\": 0")).collect::<Vec<_>>().join(","));
    assert!(many(64).build().unwrap().decide(&reply).is_ok());
}

#[test]
fn a_rejection_names_the_key_and_both_answers() {
    let policy = Policy::builder().key("a:array").build().unwrap();
    let mistyped = policy.decide(r#"So {"a": 1}"#).unwrap_err();
    assert_eq!(
        (mistyped.reason(), mistyped.key(), mistyped.offset()),
        (Reason::WrongType, Some("a"), Some(9))
    );
    let ambiguous = policy.decide(r#"{"a": []} {"a": []}"#).unwrap_err();
    assert!(ambiguous.to_string().ends_with("at bytes 0 and 10"));
}

#[test]
fn a_policy_tells_its_settings() {
    let toml = "preset = 'last'\nkeys = ['a']\nmax_bytes = 8\nselect = '/a'\nreferences = ['/a']";
    let policy = Policy::from_toml(toml).unwrap().to_builder().build().unwrap();
    assert_eq!(policy.based_on().unwrap().name(), "last");
    assert_eq!((policy.max_bytes(), policy.selects().unwrap().to_string()), (8, "/a".to_owned()));
    assert!(policy.needs_references() && !Policy::default().needs_references());
    assert!(policy.has_shape(r#"{"a": 1}"#) && !policy.has_shape(r#"{"b": 1}"#));
    assert_eq!(policy.spans("so [1]").map(|span| span.start).collect::<Vec<_>>(), [3]);
}

#[test]
fn candidates_keep_the_size_limit() {
    let policy = Policy::builder().max_bytes(5).build().unwrap();
    assert_eq!(policy.candidates("{}\n{}").unwrap().len(), 2);
    assert_eq!(policy.candidates("{}\n{}\n\n").unwrap_err().reason(), jsift::Reason::TooLarge);
}

#[test]
fn a_file_that_the_first_release_wrote_opens_without_the_fields_that_its_scanner_ignored() {
    let stored = include_str!("../../../cli/tests/command/release-0.1.0/every-field.toml");
    let policy = Policy::from_toml(&stored.replace("\"lexer\"", "\"brace-slice\"")).unwrap();
    let reply = "So {result: {colour: 'teal', source: 'sky.md'}}";
    let answer = policy.decide_with(reply, &["sky.md"]).unwrap();
    assert_eq!(answer.as_str(), r#"{"colour": "teal", "source": "sky.md"}"#);
}

#[test]
fn a_field_that_the_scanner_ignores_is_an_error() {
    for line in ["pick = 'last'", "within = 'answer'", "reasoning = 'none'", "repeats = 'accept'"] {
        let error = Policy::from_toml(&format!("preset = 'brace-slice'\n{line}")).unwrap_err();
        let (field, _) = line.split_once(' ').unwrap();
        assert!(error.to_string().starts_with(&format!("`{field}` has no effect")), "{error}");
    }
    // A file with every field at its default is what `to_toml` writes.
    let stored = Policy::preset("brace-slice").unwrap().to_toml().unwrap();
    assert!(Policy::from_toml(&stored).is_ok());
}
