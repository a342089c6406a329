//! A comparison as tables for the terminal.

use std::collections::BTreeSet;

use jsift::archive::compare::{Column, Pair, Rate, Report};
use jsift_render::printable;
use unicode_width::UnicodeWidthStr;

type Row = Vec<String>;

pub fn render(report: &Report) -> String {
    let noun = if report.records == 1 { "reply" } else { "replies" };
    let mut tables = vec![
        format!("{} {noun}, {} with a disagreement\n", report.records, report.disagreements),
        align(&verdicts(report)),
    ];
    if report.groups.len() > 1 {
        tables.push(align(&groups(report)));
    }
    if !report.pairs.is_empty() {
        tables.push(align(&pairs(report)));
    }
    tables.join("\n")
}

fn row(head: &str, cells: impl IntoIterator<Item = String>) -> Row {
    [head.to_owned()].into_iter().chain(cells).collect()
}

fn percent(count: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * count as f64 / whole.max(1) as f64)
}

fn headings(head: &str, report: &Report) -> Vec<Row> {
    let mut rows = vec![row(head, report.policies.iter().map(|column| column.name.clone()))];
    if report.policies.iter().any(|column| column.is_unsafe) {
        rows.push(row(
            "",
            report
                .policies
                .iter()
                .map(|column| if column.is_unsafe { "(unsafe)" } else { "" }.to_owned()),
        ));
    }
    rows
}

fn verdicts(report: &Report) -> Vec<Row> {
    let mut rows = headings("", report);
    let mut add = |head: &str, cell: &dyn Fn(&Column) -> Option<String>| {
        rows.push(row(
            head,
            report.policies.iter().map(|column| cell(column).unwrap_or_else(|| "-".to_owned())),
        ));
    };
    add("accepted", &|column| Some(column.share.accepted.to_string()));
    add("", &|column| Some(percent(column.share.accepted, report.records)));
    for reason in report
        .policies
        .iter()
        .flat_map(|column| column.share.reasons.keys())
        .collect::<BTreeSet<_>>()
    {
        add(reason, &|column| column.share.reasons.get(reason).map(u64::to_string));
    }
    add("ns a reply", &|column| column.nanoseconds_per_reply.map(|time| time.to_string()));
    for (index, name) in ["right", "wrongly accepted", "wrongly rejected"]
        .into_iter()
        .enumerate()
        .filter(|_| report.labelled > 0)
    {
        let rate = |column: &Column| {
            column
                .truth
                .map(|score| [score.right, score.wrongly_accepted, score.wrongly_rejected][index])
        };
        add(name, &|column| {
            rate(column).map(|rate| format!("{} of {}", rate.count, report.labelled))
        });
        add("  95% interval", &|column| {
            rate(column).map(|Rate { interval: [low, high], .. }| {
                format!("{:.1}-{:.1}%", 100.0 * low, 100.0 * high)
            })
        });
    }
    rows
}

fn groups(report: &Report) -> Vec<Row> {
    let mut rows = headings(&format!("accepted by {}", report.by), report);
    for group in &report.groups {
        let shares = group.policies.iter().map(|share| percent(share.accepted, group.records));
        rows.push(row(&format!("{} ({})", group.name, group.records), shares));
    }
    rows
}

fn pairs(report: &Report) -> Vec<Row> {
    let mut rows = vec![row(
        "first / second",
        ["same", "DIFFERENT", "only first", "only second", "for example"].map(str::to_owned),
    )];
    for Pair { first, second, same, different, only_first, only_second, .. } in &report.pairs {
        let counts = [same, different, only_first, only_second].map(|cell| cell.count.to_string());
        let example =
            [different, only_first, only_second].into_iter().find_map(|cell| cell.examples.first());
        rows.push(row(
            &format!("{first} / {second}"),
            counts.into_iter().chain(example.map(ToString::to_string)),
        ));
    }
    rows
}

/// The first column to the left, and the others to the right.
fn align(rows: &[Row]) -> String {
    let rows: Vec<Row> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Row| {
        let pad = |(column, cell): (usize, &String)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if column == 0 { format!("{cell}{padding}") } else { format!("  {padding}{cell}") }
        };
        row.iter().enumerate().map(pad).collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
