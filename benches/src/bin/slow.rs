//! Times texts that are built to be slow at two sizes, under every preset, with and without repair.
//! In linear time, ten times the size takes ten times as long.

use std::hint::black_box;
use std::time::Instant;

use jsift::{Builder, Policy, Preset, Repeats};
use jsift_benches::timing::quantile;

const SMALL: usize = 50_000;
/// Well above what caches explain, and well below the hundred of quadratic time.
const QUADRATIC: f64 = 40.0;
const ROUNDS: usize = 5;
/// Below this many seconds a text was refused at once, and the clock says nothing of its growth.
const MEASURABLE: f64 = 50e-6;

#[rustfmt::skip]
const RUNS: [(&str, &[&str]); 7] = [
    ("openers", &["{", "[", "[1,", "{\"a\":", "[0, 1) ", "{'a':", "['", "/*{", "\\[", "{x", "a["]),
    ("markers", &["<think>", "</think>\n", "<think>x</think>", "[THINK]", "◁", "<", "<|", "{\"a\"}</think>\n", "<a b=", "<|x|>{}", "</s>", "<tool_call>"]),
    ("quotes", &["\"", "\"{\\\"", "\"[", "{\"a\":\"x\n", "{“a", "[]\"", "\"{}\"\n"]),
    ("backslashes", &["\\", "\"\\\\", "{\"a\":\"\\frac ", "{\"a\":\"$\\neq$\"}"]),
    ("fences", &["`", "```json\n", "~~~\n", "```\n{\"a\":1}\n```\n", "```{"]),
    ("surroundings", &["\nObservation: {} ", "\nUser: []\n", "```python\nx = {}", "[\n> ", "{}\na: 1", "{\"a\":\"...\"}"]),
    ("candidates", &["{\"a\":1} ", "{\"a\":1}, ", "[1] ", "{}", "{a: 1,} ", "], ", "{\"tool\":\"a\",\"args\":{}}\n"]),
];

type Way = fn(&Policy, &str) -> bool;
type Text = Box<dyn Fn(usize) -> String>;

fn texts() -> Vec<(&'static str, Text)> {
    fn object(numbers: impl Iterator<Item = usize>) -> String {
        let members: String = numbers.map(|number| format!(",\"k{number:06}\":1")).collect();
        format!("{{\"a\":1,\"tool\":\"t\"{members}}}\n")
    }
    let mut texts: Vec<(_, Text)> = vec![
        ("keys", Box::new(|size| object(0..size / 12))),
        ("keys", Box::new(|size| format!("{{{}\"a\":1}}", "\"a\":1,".repeat(size / 6)))),
        ("equal repeats", Box::new(|size| object(0..size / 24) + &object((0..size / 24).rev()))),
        (
            "equal repeats",
            Box::new(|size| (object(0..5) + &object((0..5).rev())).repeat(size / 160)),
        ),
    ];
    for (family, units) in RUNS {
        for unit in units {
            texts.push((family, Box::new(|size| unit.repeat(size / unit.len()))));
            // The same inside a string, which is as far as most runs would otherwise get.
            texts.push((
                family,
                Box::new(|size| format!("{{\"a\":\"{}\"}}", unit.repeat(size / unit.len()))),
            ));
        }
    }
    texts
}

fn policies() -> anyhow::Result<Vec<Policy>> {
    let mut builders = vec![Policy::builder().key("a").repeats(Repeats::Accept)];
    for preset in Preset::ALL {
        builders.push(Builder::preset(preset.name())?);
    }
    let both = builders.into_iter().flat_map(|builder| [builder.clone(), builder.repair(true)]);
    Ok(both.map(Builder::build).collect::<Result<_, _>>()?)
}

fn streamed(policy: &Policy, text: &str) -> bool {
    let mut stream = policy.stream();
    text.as_bytes().chunks(64).for_each(|chunk| _ = stream.push(chunk));
    stream.finish().is_ok()
}

/// The best time of `way` on each text. They take turns, so that a noisy moment costs them alike.
fn seconds(policy: &Policy, way: Way, texts: &[String; 2]) -> [f64; 2] {
    let expected = texts.each_ref().map(|text| policy.decide(text).is_ok());
    let mut best = [f64::INFINITY; 2];
    for index in [0, 1].repeat(ROUNDS) {
        let start = Instant::now();
        assert_eq!(way(policy, black_box(&texts[index])), expected[index]);
        best[index] = best[index].min(start.elapsed().as_secs_f64());
    }
    best
}

fn main() -> anyhow::Result<()> {
    let policies = policies()?;
    let ways: [Way; 2] = [|policy, text| policy.decide(text).is_ok(), streamed];
    println!(
        "| runs of | timings | median growth | worst growth | slowest, MB/s |\n|---|--:|--:|--:|--:|"
    );
    for family in texts().chunk_by(|left, right| left.0 == right.0) {
        let (mut growths, mut slowest) = (Vec::new(), f64::INFINITY);
        for (_, text) in family {
            let sizes = [text(SMALL), text(10 * SMALL)];
            for (policy, way) in policies.iter().flat_map(|policy| ways.map(|way| (policy, way))) {
                let [small, large] = seconds(policy, way, &sizes);
                growths.extend((large > MEASURABLE).then_some(large / small));
                let start = &sizes[0][..sizes[0].floor_char_boundary(20)];
                anyhow::ensure!(
                    large <= MEASURABLE.max(QUADRATIC * small),
                    "{start:?} grows {:.0} times under\n{}",
                    large / small,
                    policy.to_toml().unwrap_or_default()
                );
                slowest = slowest.min(sizes[1].len() as f64 / large / 1e6);
            }
        }
        let (median, worst) = (quantile(&mut growths, 0.5), quantile(&mut growths, 1.0));
        println!(
            "| {} | {} | {median:.1} | {worst:.1} | {slowest:.0} |",
            family[0].0,
            growths.len()
        );
    }
    Ok(())
}
