//! A repaired answer is valid, needs no second repair, and has no word that the model did not write.

#![no_main]

use std::sync::LazyLock;

use jsift::{Answer, Policy, RepairKind};
use serde::de::IgnoredAny;

static POLICIES: LazyLock<[(Policy, Policy); 4]> = LazyLock::new(|| {
    ["", "keys = ['a']", "keys = ['ideas:array']", "preset = 'last'"].map(|toml| {
        let strict = Policy::from_toml(toml).unwrap();
        (strict.to_builder().repair(true).build().unwrap(), strict)
    })
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[policy, _, ref text @ ..] = input else { return };
    let (repairing, strict) = &POLICIES[usize::from(policy) % POLICIES.len()];
    let reply = String::from_utf8_lossy(text);
    let Ok(answer) = repairing.decide(&reply) else { return };

    serde_json::from_str::<IgnoredAny>(answer.as_str()).expect("an answer is JSON");
    assert_eq!(answer.repairs().is_empty(), answer.as_str() == answer.as_written());
    assert!(answer.repairs().iter().all(|repair| answer.span().contains(&repair.offset)));
    let again = strict.decide(answer.as_str()).expect("an answer is accepted as it stands");
    assert_eq!(again.as_str(), answer.as_str());
    check_letters(&answer);
});

/// The answer has the reply's letters and digits in their order.
fn check_letters(answer: &Answer) {
    let used = |kind| answer.repairs().iter().any(|repair| repair.kind == kind);
    let mut written = answer.as_written().to_owned();
    if used(RepairKind::EncodedString) {
        // serde_json has no strings with lone surrogates.
        let Ok(decoded) = serde_json::from_str(&written) else { return };
        written = decoded;
    }
    // `\u000a` and `\u00` spell a control character and Python's `\x` with letters of their own.
    let adds_letters = used(RepairKind::ControlChars) || written.contains(r"\x");
    let (written, answered) = (letters(&written), letters(answer.as_str()));
    assert!(used(RepairKind::Comments) || is_within(&written, &answered), "a letter was lost");
    assert!(adds_letters || is_within(&answered, &written), "a letter was invented");
}

/// The letters and digits of a text, with Python's literals spelled as in JSON.
fn letters(text: &str) -> String {
    let text = text.replace("True", "true").replace("False", "false").replace("None", "null");
    text.replace(r"\x", "").chars().filter(|c| c.is_alphanumeric()).collect()
}

fn is_within(part: &str, whole: &str) -> bool {
    let mut whole = whole.chars();
    part.chars().all(|letter| whole.any(|other| other == letter))
}
