//! Every way to decide gives one verdict. The `stream` fuzz target shares this check.

use std::sync::LazyLock;

use jsift::{Policy, Preset};

pub static POLICIES: LazyLock<Vec<Policy>> = LazyLock::new(|| {
    let own = [
        "keys = ['a']",
        "keys = ['a:array']\nreasoning = 'tagged'",
        "keys = ['a']\nrepeats = 'accept'\nrepair = true",
        "repair = ['latex', 'single_quotes']\nreasoning = 'none'",
        "type = 'array'\nrepair = true",
        "preset = 'fenced-plan'\nany_keys = ['a']\nrepair = true",
        "look = 'fences'\nreasoning = 'none'",
        "within = 'answer'\nreasoning_tags = [['<plan>', '</plan>']]\nrepair = true",
        "max_bytes = 90\nmax_depth = 2",
    ];
    let presets = Preset::ALL.map(|preset| Policy::preset(preset.name()).unwrap());
    own.map(|toml| Policy::from_toml(toml).unwrap()).into_iter().chain(presets).collect()
});

/// Asserts that a stream in chunks of `sizes` gives the verdict of `decide`, and that the parts of
/// the explanation lie in the reply without overlap.
#[track_caller]
pub fn check(policy: &Policy, reply: &str, sizes: &[usize]) {
    let (mut stream, mut rest) = (policy.stream(), reply.as_bytes());
    for &size in sizes.iter().cycle() {
        let Some(chunk) = rest.split_off(..size.min(rest.len())).filter(|chunk| !chunk.is_empty())
        else {
            break;
        };
        stream.push(chunk);
    }
    let (is_lost, whole) = (stream.is_lost(), policy.decide(reply));
    assert!(!is_lost || whole.is_err(), "lost too soon: {reply:?}");
    assert_eq!(
        stream.finish(),
        whole,
        "{reply:?} by {sizes:?} under {}",
        policy.to_toml().unwrap()
    );
    assert_eq!(stream.finish(), whole);

    let parts = policy.explain(reply).parts;
    assert!(parts.iter().all(|part| reply.get(part.span.clone()).is_some()), "{reply:?}");
    assert!(parts.is_sorted_by(|left, right| left.span.end <= right.span.start), "{reply:?}");
}
