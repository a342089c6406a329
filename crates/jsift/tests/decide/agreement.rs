//! Every way to decide gives one verdict. The `stream` fuzz target shares this check.

use std::sync::LazyLock;

use jsift::{Event, Policy, Preset};
use serde_json::Value;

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
        "select = '/a'\nrepair = true\nreasoning = 'tagged'",
        "within = 'answer'",
        "max_bytes = 90\nmax_depth = 2",
    ];
    let presets = Preset::ALL.map(|preset| Policy::preset(preset.name()).unwrap());
    own.map(|toml| Policy::from_toml(toml).unwrap()).into_iter().chain(presets).collect()
});

/// Asserts that a stream in chunks of `sizes` gives the verdict of `decide`, that its pieces
/// make up the partial answer and at last the answer, and that the parts of the explanation lie in
/// the reply without overlap.
#[track_caller]
pub fn check(policy: &Policy, reply: &str, sizes: &[usize]) {
    let (mut stream, mut rest) = (policy.stream().with_partial_events(), reply.as_bytes());
    let mut joined = Joined::default();
    for &size in sizes.iter().cycle() {
        let Some(chunk) = rest.split_off(..size.min(rest.len())).filter(|chunk| !chunk.is_empty())
        else {
            break;
        };
        joined.add(stream.push(chunk));
    }
    joined.assert_is(stream.partial(), reply);
    let (is_lost, whole) = (stream.is_lost(), policy.decide(reply));
    assert!(!is_lost || whole.is_err(), "lost too soon: {reply:?}");
    assert_eq!(
        stream.finish(),
        whole,
        "{reply:?} by {sizes:?} under {}",
        policy.to_toml().unwrap()
    );
    joined.add(stream.events());
    if let Ok(answer) = &whole {
        joined.assert_is(Some(answer.as_str()), reply);
    }
    joined.assert_is(stream.partial(), reply);
    assert_eq!(stream.finish(), whole);

    let parts = policy.explain(reply).parts;
    assert!(parts.iter().all(|part| reply.get(part.span.clone()).is_some()), "{reply:?}");
    assert!(parts.is_sorted_by(|left, right| left.span.end <= right.span.start), "{reply:?}");
}

/// What a program builds from the partial events.
#[derive(Default)]
pub struct Joined {
    pub value: Option<Value>,
    pub times_cleared: usize,
    /// serde_json has no room for a number such as `1e999`.
    is_inexact: bool,
}

impl Joined {
    pub fn add(&mut self, events: &[Event]) {
        for event in events {
            match event {
                Event::Cleared => {
                    assert!(self.value.take().is_some());
                    self.times_cleared += 1;
                }
                Event::Value { path, json } => self.set(path, json),
                Event::Text { path, text } => match self.at(path) {
                    Value::String(string) if !text.is_empty() => string.push_str(text),
                    _ => panic!("no text for a string at {path}"),
                },
                _ => {}
            }
        }
    }

    fn at(&mut self, path: &str) -> &mut Value {
        self.value.as_mut().and_then(|root| root.pointer_mut(path)).unwrap()
    }

    fn set(&mut self, path: &str, json: &str) {
        let value = json.parse().inspect_err(|_| self.is_inexact = true).unwrap_or_default();
        let Some((parent, step)) = path.rsplit_once('/') else { return self.value = Some(value) };
        match self.at(parent) {
            Value::Array(elements) => {
                assert_eq!(step, elements.len().to_string());
                elements.push(value);
            }
            object => object[step.replace("~1", "/").replace("~0", "~")] = value,
        }
    }

    #[track_caller]
    pub fn assert_is(&self, json: Option<&str>, reply: &str) {
        let Some(json) = json else { return assert_eq!(self.value, None, "{reply:?}") };
        let Ok(value) = json.parse::<Value>() else {
            // serde_json also refuses deep nesting and lone surrogates.
            let is_valid = serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok();
            return assert!(is_valid, "{json} in {reply:?}");
        };
        // A path of over 1,024 bytes has no events.
        if !self.is_inexact && longest_path(&value) <= 1024 {
            assert_eq!(self.value, Some(value), "{reply:?}");
        }
    }
}

fn longest_path(value: &Value) -> usize {
    let step = |key: &str| 1 + key.len() + key.matches(['~', '/']).count();
    let longest = match value {
        Value::Object(object) => object.iter().map(|(key, it)| step(key) + longest_path(it)).max(),
        Value::Array(array) => {
            array.iter().enumerate().map(|(at, it)| step(&at.to_string()) + longest_path(it)).max()
        }
        _ => None,
    };
    longest.unwrap_or(0)
}
