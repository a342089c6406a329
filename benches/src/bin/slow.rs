//! Times texts that are built to be slow at two sizes, under every preset, with and without repair;
//! and the markup of calls under `tool-call`, with and without tools too.
//! In linear time, ten times the size takes ten times as long.

use std::hint::black_box;
use std::time::Instant;

use jsift::{Builder, Policy, Preset, Repeats, Stream};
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

/// A head, a unit that is repeated, and a tail. Each `#` in the unit becomes a new number.
type Pattern = [&'static str; 3];

#[rustfmt::skip]
const CALLS: [(&str, &[Pattern]); 8] = [
    ("call openers", &[
        ["", "<tool_call>", ""], ["", "<tool_call>t", ""], ["", "<tool_calls>[", ""], ["", "<function=", ""],
        ["", "<function=t>", ""], ["", "<invoke name=\"", ""], ["", "<invoke name=\"t\">", ""],
        ["", "<｜DSML｜invoke name=\"t\">", ""], ["", "<|open|>call tool=\"t\"<|sep|>", ""],
        ["", "[TOOL_CALLS]", ""], ["", "[TOOL_CALLS]t[ARGS]{", ""], ["", "<|tool_call_begin|>functions.t:0", ""],
        ["", "<｜tool▁call▁begin｜>t<｜tool▁sep｜>", ""], ["", "<|tool_call>call:t{", ""], ["", "`<tool_call>` ", ""],
        ["", "{\"function\":", ""], ["", "{\"tool_calls\":[", ""], ["", "</tool_call>", ""],
        ["<tool_call>", " ", ""], ["<tool_call>", "t", ""], ["<invoke", " a=\"b\"", ">"],
    ]),
    ("unclosed arguments", &[
        ["", "<function=t><parameter=a>x", ""], ["", "<tool_call>t<arg_key>a</arg_key><arg_value>x", ""],
        ["", "<invoke name=\"t\"><parameter name=\"a\">x", ""], ["", "<|tool_call>call:t{a:<|\"|>", ""],
        ["<function=t>", "<parameter=a>", ""], ["<tool_call>t", "<arg_key>", ""],
        ["<function=t><parameter=a>", "x", ""], ["<function=t><parameter=a>", "<", ""],
        ["<function=t><parameter=a>", "</parameter", ""], ["<function=t><parameter=a>", "</parameter>x", ""],
        ["<function=t><parameter=a>", "</function>", ""], ["<function=t><parameter=a>", "</think>{\"", ""],
        ["<|tool_call>call:t{a:<|\"|>", "}<tool_call|>", ""], ["[TOOL_CALLS]t[ARGS]{\"a\":\"", "}[TOOL_CALLS]", ""],
        ["[t(a='", ")]", ""], ["[t(a=\"\"\"", "\"\")]\n", ""],
    ]),
    ("many arguments", &[
        ["<function=t>", "<parameter=k#>\nx\n</parameter>", "</function>"],
        ["<function=t>", "<parameter=a>x</parameter>", "</function>"],
        ["<tool_call>t", "<arg_key>k#</arg_key><arg_value>1</arg_value>", "</tool_call>"],
        ["<invoke name=\"t\">", "<parameter name=\"k#\">x</parameter>", "</invoke>"],
        ["<|tool_call>call:t{", "k#:<|\"|>x<|\"|>,", "a:<|\"|>x<|\"|>}<tool_call|>"],
        ["[TOOL_CALLS]t[ARGS]{", "\"k#\":1,", "\"a\":\"x\"}"], ["[t(", "k#=1, ", "a='x')]"],
    ]),
    ("many calls", &[
        ["", "<tool_call>{\"name\":\"t\",\"arguments\":{}}</tool_call>", ""],
        ["", "<tool_call>{'name':'t','arguments':null,}</tool_call>", ""],
        ["", "Next. <function=t><parameter=a>x</parameter></function>", ""],
        ["", "[TOOL_CALLS]t[CALL_ID]#[ARGS]{}", ""], ["", "<tool_call>t</tool_call></think>", ""],
        ["{\"tool_calls\":[", "{\"name\":\"t\",\"arguments\":{}},", "{\"name\":\"t\",\"arguments\":{}}]}"],
        ["[", "t(a='x'), ", "t()]"], ["", "<function=u#>{}</function>", ""],
    ]),
    ("deep literals", &[
        ["[t(a=", "[", ""], ["[t(a=", "(", ""], ["[t(a=", "{'a':", ""], ["[t(a=", "-", "1)]"],
        ["[t(b=[", "[[[[[[[[(1,)]]]]]]]],", "])]"], ["[t(a=", "'x' ", ")]"], ["[t(a='", "\\\\", "')]"],
        ["<|tool_call>call:t", "{a:", ""], ["<|tool_call>call:t{a:", "[", ""],
        ["<function=t><parameter=b>", "[", "</parameter></function>"],
    ]),
    ("`Action:` lines", &[
        ["", "Action:", ""], ["", "Action: t\n", ""], ["", "Action Input: {\n", ""], ["", "Thought: x\n", ""],
        ["", "Action: t\nAction Input: ", ""], ["", "Action: t\nAction Input: {}\n", ""],
        ["", "Action: t\nAction Input: {}\nObservation: x\n", ""], ["", "Final Answer: x\n", ""],
        ["Action: t", "\n", "Action Input: {}"], ["Action: ", "t ", "\nAction Input: {}"],
    ]),
    ("`to=` and `>>>`", &[
        ["", " to=", ""], ["", " to=functions.t", ""], ["", " to=functions.t<|message|>{", ""],
        ["", "<|start|>assistant to=functions.t<|channel|>commentary<|message|>{}<|end|>", ""],
        [" to=functions.t", "<|channel|>commentary ", ""],
        ["", ">", ""], ["", ">>>t", ""], ["", ">>>t\n", ""], ["", ">>>t\n{}", ""], ["", ">>>all\nx", ""],
    ]),
    ("`name(`", &[
        ["", "t(", ""], ["", "[t(", ""], ["", "t(a=", ""], ["", "t(a='\n", ""], ["", "t()\n", ""],
        ["", "[t(a=1)] x\n", ""], ["", "t.", "t()"], ["[", "t", "()]"],
    ]),
];

const TOOLS: &str = r#"[{"name": "t", "input_schema": {"type": "object", "properties": {
    "a": {"type": "string"}, "b": {"type": "array"}}}}]"#;

/// A way to read a reply, which says whether it is accepted.
type Way = fn(&Policy, &str) -> bool;
/// A way to read a whole reply, and its twin that reads a stream and must agree.
type Twins = [Way; 2];
type Text = Box<dyn Fn(usize) -> String>;

const DECIDE: Twins = [
    |policy, text| policy.decide(text).is_ok(),
    |policy, text| streamed(policy, text).finish().is_ok(),
];
const PARSE_TURN: Twins = [
    |policy, text| policy.parse_turn(text).is_ok(),
    |policy, text| streamed(policy, text).finish_turn().is_ok(),
];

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

fn call_texts() -> Vec<(&'static str, Text)> {
    let text = |[head, unit, tail]: Pattern| -> Text {
        let numbered = move |number: usize| unit.replace('#', &format!("{number:06}"));
        Box::new(move |size| {
            let units: String = (0..size / numbered(0).len()).map(numbered).collect();
            format!("{head}{units}{tail}")
        })
    };
    let family = |(name, patterns): (_, &'static [Pattern])| {
        patterns.iter().map(move |&it| (name, text(it)))
    };
    CALLS.into_iter().flat_map(family).collect()
}

fn policies() -> anyhow::Result<Vec<Policy>> {
    let mut builders = vec![Policy::builder().key("a").repeats(Repeats::Accept)];
    for preset in Preset::ALL {
        builders.push(Builder::preset(preset.name())?);
    }
    with_and_without_repair(builders)
}

fn call_policies() -> anyhow::Result<Vec<Policy>> {
    let preset = Builder::preset("tool-call")?;
    with_and_without_repair(vec![preset.clone(), preset.tools(TOOLS)])
}

fn with_and_without_repair(builders: Vec<Builder>) -> anyhow::Result<Vec<Policy>> {
    let both = builders.into_iter().flat_map(|builder| [builder.clone(), builder.repair(true)]);
    Ok(both.map(Builder::build).collect::<Result<_, _>>()?)
}

fn streamed<'a>(policy: &'a Policy, text: &str) -> Stream<&'a Policy> {
    let mut stream = policy.stream();
    text.as_bytes().chunks(64).for_each(|chunk| _ = stream.push(chunk));
    stream
}

/// The best time of `way` on each text. They take turns, so that a noisy moment costs them alike.
fn seconds(policy: &Policy, way: Way, texts: &[String; 2], expected: [bool; 2]) -> [f64; 2] {
    let mut best = [f64::INFINITY; 2];
    for index in [0, 1].repeat(ROUNDS) {
        let start = Instant::now();
        assert_eq!(way(policy, black_box(&texts[index])), expected[index]);
        best[index] = best[index].min(start.elapsed().as_secs_f64());
    }
    best
}

/// The times of every way in which `policy` reads.
fn timings(policy: &Policy, texts: &[String; 2]) -> impl Iterator<Item = [f64; 2]> {
    let ways = [DECIDE].into_iter().chain(policy.reads_calls().then_some(PARSE_TURN));
    ways.flat_map(move |twins @ [whole, _]| {
        let expected = texts.each_ref().map(|text| whole(policy, text));
        twins.map(|way| seconds(policy, way, texts, expected))
    })
}

/// Prints a row for each family of texts.
fn print_rows(texts: &[(&str, Text)], policies: &[Policy]) -> anyhow::Result<()> {
    for family in texts.chunk_by(|left, right| left.0 == right.0) {
        let (mut growths, mut slowest) = (Vec::new(), f64::INFINITY);
        for (_, text) in family {
            let sizes = [text(SMALL), text(10 * SMALL)];
            for policy in policies {
                for [small, large] in timings(policy, &sizes) {
                    growths.extend((large > MEASURABLE).then_some(large / small));
                    let start = &sizes[0][..sizes[0].floor_char_boundary(60)];
                    anyhow::ensure!(
                        large <= MEASURABLE.max(QUADRATIC * small),
                        "{start:?} grows {:.0} times under\n{}",
                        large / small,
                        policy.to_toml().unwrap_or_default()
                    );
                    slowest = slowest.min(sizes[1].len() as f64 / large / 1e6);
                }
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

fn main() -> anyhow::Result<()> {
    println!(
        "| runs of | timings | median growth | worst growth | slowest, MB/s |\n|---|--:|--:|--:|--:|"
    );
    print_rows(&texts(), &policies()?)?;
    print_rows(&call_texts(), &call_policies()?)
}
