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

/// The answer has the reply's letters and digits in their order: all, unless comments were dropped.
fn check_letters(answer: &Answer) {
    let used = |kind| answer.repairs().iter().any(|repair| repair.kind == kind);
    if used(RepairKind::EncodedString) {
        let decoded: Result<String, _> = serde_json::from_str(answer.as_written());
        let respelled = used(RepairKind::Latex);
        assert!(respelled || decoded.ok().is_none_or(|json| json.trim_ascii() == answer.as_str()));
        return;
    }
    // Escapes and Python's literals are respelled with these.
    let is_kept = |c: &char| c.is_alphanumeric() && !"0123456789abcdefnrtuxlNoTF".contains(*c);
    let mut written = answer.as_written().chars().filter(is_kept);
    assert!(answer.as_str().chars().filter(is_kept).all(|letter| {
        if used(RepairKind::Comments) {
            written.any(|other| other == letter)
        } else {
            written.next() == Some(letter)
        }
    }));
    assert!(used(RepairKind::Comments) || written.next().is_none());
}
