//! A comparison as one self-contained page.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use jsift::archive::compare::{Column, Report};
use jsift::{Policy, Preset, Reason};
use jsift_render::printable;
use minijinja::{Environment, HtmlEscape, Value, context, escape_formatter};

use super::commands::CommandLine;
use super::table::hints;

/// What made a report.
pub struct Origin<'a> {
    pub command: CommandLine,
    pub archives: &'a [PathBuf],
    /// Those of the first columns. The rest are other parsers'.
    pub policies: &'a [Policy],
    /// How many were asked for.
    pub examples: usize,
}

pub fn write(report: &Report, origin: &Origin, out: impl Write) -> Result<()> {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    // Here rather than in a filter, so that the template cannot forget it.
    environment.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => escape_formatter(out, state, &printable(text).into()),
        _ => escape_formatter(out, state, value),
    });
    environment.add_filter("multiline", multiline);
    environment.add_filter("thousands", thousands);
    environment.add_filter("percent", |share: f64| format!("{:.1}%", 100.0 * share));
    environment.add_filter("duration", duration);
    environment.add_filter("letter", letter);
    environment.add_filter("decoded", decoded);
    environment.add_filter("meaning", meaning);
    // The names' endings turn escaping on.
    environment.add_template("report.html", include_str!("report.html"))?;
    environment.add_template("scores.html", include_str!("scores.html"))?;
    environment.add_template("disagreements.html", include_str!("disagreements.html"))?;
    let columns = report.policies.iter().enumerate();
    let explain_flags = |column: &Column| origin.command.explain_flags(&column.name);
    let page = context! {
        command => origin.command.whole(),
        archives => origin.archives.iter().map(|path| path.to_string_lossy()).collect::<Value>(),
        explain_flags => report.policies[..origin.policies.len()].iter().map(explain_flags).collect::<Value>(),
        descriptions => columns.map(|(at, column)| describe(column, origin.policies.get(at))).collect::<Value>(),
        hints => hints(report).collect::<Value>(),
        wanted_examples => origin.examples,
        reasons => reasons(report),
        matrix => matrix(report),
        names => report.listed.iter().map(|row| row.place.to_string()).collect::<Value>(),
        // Unguessable, so that the page's CSP would stop a script that got past the escaping.
        nonce => format!("{:016x}", RandomState::new().hash_one(())),
        style => Value::from_safe_string(include_str!("report.css").into()),
        script => Value::from_safe_string(concat!(include_str!("sort.js"), include_str!("report.js")).into()),
        ..Value::from_serialize(report)
    };
    let mut out = BufWriter::new(out);
    environment.get_template("report.html")?.render_captured_to(page, &mut out)?;
    Ok(out.flush()?)
}

/// What a column accepts, in a sentence or two.
fn describe(column: &Column, policy: Option<&Policy>) -> String {
    let Some(policy) = policy else { return "Another parser's verdicts, read from a file.".into() };
    let name = column.name.trim_end_matches("+repair");
    let rule = match (Preset::named(name), policy.based_on()) {
        (Ok(preset), _) => preset.summary().to_owned(),
        (_, Some(base)) => {
            format!("A policy file that refines {}: {}", base.name(), base.summary())
        }
        (_, None) => "A policy file, with rules of its own.".to_owned(),
    };
    let repair = " It also repairs almost-JSON, such as a raw line break in a string.";
    rule + if name == column.name { "" } else { repair }
}

fn meaning(code: &str) -> &'static str {
    Reason::from_code(code)
        .map_or("another parser gave no reason that jsift knows", Reason::meaning)
}

/// The commonest first, since the first colours are the easiest to tell apart.
fn reasons(report: &Report) -> Vec<&'static str> {
    let mut totals = BTreeMap::<_, u64>::new();
    for (&reason, count) in report.policies.iter().flat_map(|column| &column.share.reasons) {
        *totals.entry(reason).or_default() += count;
    }
    let mut reasons: Vec<_> = totals.keys().copied().collect();
    reasons.sort_by_key(|reason| Reverse(totals[reason]));
    reasons
}

/// Each pair from both sides. They are matched by position, since two columns may share a name.
fn matrix(report: &Report) -> Vec<Vec<Option<Value>>> {
    let size = report.policies.len();
    let mut matrix = vec![vec![None; size]; size];
    let positions = (0..size).flat_map(|a| (a + 1..size).map(move |b| (a, b)));
    for ((a, b), pair) in positions.zip(&report.pairs) {
        let (same, different) = (pair.same.count, pair.different.count);
        matrix[a][b] = Some(context! { same, different, only => pair.only_first.count });
        matrix[b][a] = Some(context! { same, different, only => pair.only_second.count });
    }
    matrix
}

/// A decoded string, with a label in place of each character that cannot be seen.
fn decoded(text: &str) -> Value {
    let show = |c: char| {
        let text = c.to_string();
        let is_visible = c == ' ' || !c.is_whitespace() && printable(&text) == text;
        let label = match c {
            _ if is_visible => return HtmlEscape(&text).to_string(),
            '\u{8}' => "backspace",
            '\t' => "tab",
            '\n' => "line break",
            '\u{c}' => "form feed",
            '\r' => "carriage return",
            _ => &format!("U+{:04X}", u32::from(c)),
        };
        format!("<kbd>{label}</kbd>")
    };
    Value::from_safe_string(text.chars().map(show).collect())
}

/// Like any other text, but keeps line breaks and tabs.
fn multiline(text: &str) -> Value {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    let shown = text.split('\n').map(line).collect::<Vec<_>>().join("\n");
    Value::from_safe_string(HtmlEscape(&shown).to_string())
}

fn thousands(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}

fn duration(nanoseconds: u64) -> String {
    match nanoseconds {
        0..1000 => format!("{nanoseconds} ns"),
        1000..1_000_000 => format!("{:.1} µs", nanoseconds as f64 / 1e3),
        _ => format!("{:.1} ms", nanoseconds as f64 / 1e6),
    }
}

/// A to Z, then AA and so on.
fn letter(index: usize) -> String {
    let mut letters = (index / 26).checked_sub(1).map(letter).unwrap_or_default();
    letters.push(char::from(b'A' + (index % 26) as u8));
    letters
}
