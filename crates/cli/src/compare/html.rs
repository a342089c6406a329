//! A comparison as one self-contained page.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use jsift::archive::compare::{Disagreement, Report};
use jsift_render::printable;
use minijinja::{Environment, HtmlEscape, Value, context, escape_formatter};

pub fn render(report: &Report) -> Result<String> {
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
    let page = context! {
        reasons => reasons(report),
        matrix => matrix(report),
        rows => report.listed.iter().map(row).collect::<Value>(),
        // Unguessable, so that the page's CSP would stop a script that got past the escaping.
        nonce => format!("{:016x}", RandomState::new().hash_one(())),
        style => Value::from_safe_string(include_str!("report.css").into()),
        script => Value::from_safe_string(include_str!("report.js").into()),
        ..Value::from_serialize(report)
    };
    // The name's ending turns escaping on.
    Ok(environment.render_named_str("report.html", include_str!("report.html"), page)?)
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

fn row(disagreement: &Disagreement) -> Value {
    context! { name => disagreement.place.to_string(), ..Value::from_serialize(disagreement) }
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
