//! A panel gives each policy's own verdict.

use std::sync::LazyLock;

use jsift::{Panel, Policy};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::agreement::POLICIES;
use crate::cases;
use crate::stream::soup;

/// Sets of policies that share a pass, and one set of all kinds.
static PANELS: LazyLock<Vec<Vec<Policy>>> = LazyLock::new(|| {
    let presets = ["unique", "first", "last", "raw-decode", "brace-slice", "first-fence"];
    let own =
        ["", "repair = true", "latex_check = true\nplaceholder_check = true", "max_bytes = 40"];
    let panel = |shared: &str| {
        let files = presets
            .iter()
            .flat_map(|preset| own.map(|own| format!("preset = '{preset}'\n{shared}\n{own}")));
        files.filter_map(|file| Policy::from_toml(&file).ok()).collect::<Vec<_>>()
    };
    let shared = [
        "",
        "keys = ['a']",
        "keys = ['answer:string']\nselect = '/answer'",
        "reasoning = 'none'\nmax_depth = 2",
        "look = 'fences'",
    ];
    let panels = shared.map(panel);
    assert!(panels.iter().all(|panel| panel.len() >= 9));
    let mixed = [&panels[0][..], &panels[1][..4], &POLICIES].concat();
    panels.into_iter().chain([mixed]).collect()
});

#[track_caller]
fn check(reply: &str) {
    for policies in &*PANELS {
        let together: Vec<_> = Panel::new(policies).decide(reply, &[]).collect();
        assert_eq!(together.len(), policies.len());
        for (verdict, policy) in together.iter().zip(policies) {
            assert_eq!(*verdict, policy.decide(reply), "{reply:?}\n{}", policy.to_toml().unwrap());
        }
    }
}

#[test]
fn every_case() {
    cases::all().iter().for_each(|case| check(&case.reply));
}

#[test]
fn a_reply_with_more_spans_than_are_kept() {
    check(&format!("{}{{\"a\": 2}}", "{\"b\": 1}\n".repeat(2000)));
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_mixture(reply in soup()) {
        check(&reply);
    }
}
