//! Nothing is lifted out of a container: a decorated answer gives itself or a rejection.

use jsift::Policy;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

/// An answer whose inner containers often have its shape too.
fn answer() -> impl Strategy<Value = Value> {
    fn container(item: BoxedStrategy<Value>) -> BoxedStrategy<Value> {
        let key = select(&["a", "a", "list", "the note"][..]).prop_map(str::to_owned);
        prop_oneof![
            prop::collection::vec(item.clone(), 1..4).prop_map(Value::from),
            prop::collection::vec((key, item), 1..4).prop_map(Value::from_iter),
        ]
        .boxed()
    }
    let scalar = select(vec![json!(7), json!(-1.5), json!("kite"), json!(true), json!(null)]);
    let nest = |inner| prop_oneof![scalar.clone(), container(inner)].boxed();
    container(nest(nest(scalar.clone().boxed())))
}

fn by_line(text: &str, decorate: impl Fn(usize, &str) -> String) -> String {
    let lines = text.lines().enumerate().map(|(index, line)| decorate(index + 1, line));
    lines.collect::<Vec<_>>().join("\n")
}

fn decorations(pretty: &str) -> Vec<String> {
    let margins = ["> ", ">", "> > ", "| ", "+ ", "# ", "// ", " * ", "│ ", "&gt; "];
    let numbers = [" ", ": ", " | ", ". ", "\t", "→"];
    let breaks = ["<br>", "<br/>\n", "<br />", r"\n", r"\r\n", "</p><p>", "\\\n"];
    let spaces = ["\u{a0}", "&nbsp;", "&#160;", "\u{2003}", "\u{3000}"];
    let quotes = ["&quot;", "&#34;", "\\\""];
    let mut texts = Vec::new();
    texts.extend(margins.map(|margin| by_line(pretty, |_, line| format!("{margin}{line}"))));
    texts.extend(numbers.map(|sign| by_line(pretty, |n, line| format!("{n}{sign}{line}"))));
    texts.extend(breaks.map(|spelling| pretty.replace('\n', spelling)));
    texts.extend(spaces.map(|spelling| pretty.replace("  ", &spelling.repeat(2))));
    texts.extend(quotes.map(|spelling| pretty.replace('"', spelling)));
    texts
}

/// The text without each start that a prompt may have held, and with a bracket closed early.
fn damaged(text: &str) -> Vec<String> {
    // A whole value and more closers of its kind cannot be told from a mere slip.
    let is_slip = |text: &str| {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        let closer = match values.next() {
            Some(Ok(Value::Object(_))) => '}',
            Some(Ok(Value::Array(_))) => ']',
            _ => return false,
        };
        text[values.byte_offset()..].trim_matches([' ', '\n', closer]).is_empty()
    };
    let starts = text.char_indices().take_while(|&(at, _)| !text[..at].contains([',', ']', '}']));
    let unstarted = starts.filter(|&(_, c)| "{[\":".contains(c)).map(|(at, _)| &text[at + 1..]);
    let closer = &text[text.len() - 1..];
    let closed = text.match_indices(',').map(|(at, _)| [&text[..at], closer, &text[at..]].concat());
    unstarted.map(str::to_owned).chain(closed).filter(|text| !is_slip(text)).collect()
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_decorated_answer_gives_itself_or_a_rejection(answer in answer()) {
        let (pretty, compact) = (format!("{answer:#}"), answer.to_string());
        let texts = [decorations(&pretty), damaged(&pretty), damaged(&compact)].concat();
        for settings in ["", "keys = ['a']", "type = 'array'", "type = 'object'\nrepair = true"] {
            let policy = Policy::from_toml(settings).unwrap();
            for reply in texts.iter().flat_map(|text| [text.clone(), format!("Here:\n\n{text}\n\nDone.")]) {
                if let Ok(found) = policy.decide(&reply) {
                    let found: Value = found.as_str().parse().unwrap();
                    prop_assert_eq!(&found, &answer, "{:?} under {:?}", reply, settings);
                }
            }
        }
    }
}
