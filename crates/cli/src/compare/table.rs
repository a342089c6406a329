//! A comparison as tables for the terminal.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jsift::archive::compare::{Column, Group, Pair, Rate, Report, Score};
use jsift_render::printable;
use unicode_width::UnicodeWidthStr;

type Row = Vec<String>;

/// A long table of groups shows so many at its top, and as many at its bottom.
const GROUPS_AT_EACH_END: usize = 5;
/// With more pairs, only those with the first column are shown.
const MOST_PAIRS: usize = 6;

/// The findings, and then the tables. Long ones are cut unless `is_full`.
pub fn render(report: &Report, is_full: bool) -> String {
    let mut tables = vec![findings(report), align(&verdicts(report))];
    if !report.pairs.is_empty() {
        tables.push(pairs(report, is_full));
    }
    if report.groups.len() > 1 {
        tables.push(groups(report, is_full));
    }
    tables.join("\n")
}

/// Which column does best, and where answers change most.
fn findings(report: &Report) -> String {
    let noun = if report.records == 1 { "reply" } else { "replies" };
    let mut lines =
        vec![format!("{} {noun}, {} with a disagreement", report.records, report.disagreements)];
    let (measure, whole) = match report.labelled {
        0 => ("accepted", report.records),
        labelled => ("right", labelled),
    };
    let count = |column: &Column| column.truth.map_or(column.share.accepted, |it| it.right.count);
    if let [first, _, ..] = &report.policies[..]
        && let Some(best) = report.policies.iter().min_by_key(|column| Reverse(count(column)))
        && count(best) > 0
    {
        let mark = if best.is_unsafe { " (unsafe)" } else { "" };
        let mut line =
            format!("most {measure}: {}{mark}, {}", best.name, percent(count(best), whole));
        if count(best) > count(first) {
            line += &format!(", against {} for {}", percent(count(first), whole), first.name);
        }
        lines.push(line);
    }
    if let Some(pair) = report.pairs.iter().min_by_key(|pair| Reverse(pair.different.count))
        && let Some(example) = pair.different.examples.first()
    {
        lines.push(format!(
            "most DIFFERENT answers: {} between {} and {}, such as {example}",
            pair.different.count, pair.first, pair.second
        ));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// What to change if the scores are likely not the ones that the user is after.
pub fn hints(report: &Report) -> impl Iterator<Item = String> {
    let select = report.needs_select.then(|| {
        "many answers are objects, and their expected values are not; name the part to score with --select, such as --select /answer".to_owned()
    });
    let matching = report.better_match.as_ref().map(|better| {
        format!(
            "with --match {}, {} would have {} right, which is {} more",
            better.matching,
            printable(&better.policy),
            percent(better.right.count, report.labelled),
            better.gain
        )
    });
    select.into_iter().chain(matching)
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
    rows.extend(scores(report));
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
    rows
}

/// Nothing without expected values.
fn scores(report: &Report) -> Vec<Row> {
    let scores: Vec<_> = report.policies.iter().filter_map(|column| column.truth).collect();
    let Some(matching) = report.matching else { return Vec::new() };
    let share = |rate: Rate| format!("{:.1}%", 100.0 * rate.share);
    let interval =
        |Rate { interval: [low, high], .. }| format!("{:.1}-{:.1}%", 100.0 * low, 100.0 * high);
    let line = |head: &str, cell: &dyn Fn(&Score) -> String| row(head, scores.iter().map(cell));
    let mut rows = vec![
        line(&format!("right of {} ({matching})", report.labelled), &|it| {
            it.right.count.to_string()
        }),
        line("  accuracy", &|it| share(it.right)),
        line("  95% interval", &|it| interval(it.right)),
        line(
            "  of those extracted",
            &|it| match it.right_of_extracted.count + it.wrong_answer.count {
                0 => "-".to_owned(),
                _ => share(it.right_of_extracted),
            },
        ),
        line("wrong answer", &|it| it.wrong_answer.count.to_string()),
        line("no answer extracted", &|it| it.wrongly_rejected.count.to_string()),
    ];
    if scores.iter().any(|score| score.not_rejected.count > 0) {
        rows.push(line("accepted, must reject", &|it| it.not_rejected.count.to_string()));
    }
    rows.push(Row::new());
    rows
}

/// Each group's accuracy, or else how much is accepted, from the first column's best to its worst.
fn groups(report: &Report, is_full: bool) -> String {
    let is_scored = report.labelled > 0;
    let counts = |group: &Group| -> (Vec<u64>, u64) {
        if is_scored {
            (group.truth.iter().map(|score| score.right.count).collect(), group.labelled)
        } else {
            (group.policies.iter().map(|share| share.accepted).collect(), group.records)
        }
    };
    let rank = |(counts, whole): &(Vec<u64>, u64)| {
        counts.first().map_or(-1.0, |&count| count as f64 / *whole as f64)
    };
    let mut groups: Vec<_> = report.groups.iter().map(|it| (&it.name, counts(it))).collect();
    groups.sort_by(|left, right| rank(&right.1).total_cmp(&rank(&left.1)));
    let line = |(name, (counts, whole)): &(&String, (Vec<u64>, u64))| {
        row(&format!("{name} ({whole})"), counts.iter().map(|&count| percent(count, *whole)))
    };
    let mut lines: Vec<_> = groups.iter().map(line).collect();
    let hidden = lines.len().saturating_sub(2 * GROUPS_AT_EACH_END);
    if !is_full && hidden > 2 {
        let gap = row(&format!("… {hidden} more with --full"), []);
        lines.splice(GROUPS_AT_EACH_END..GROUPS_AT_EACH_END + hidden, [gap]);
    }
    let measure = if is_scored { "accuracy" } else { "accepted" };
    align(&[headings(&format!("{measure} by {}", report.by), report), lines].concat())
}

fn pairs(report: &Report, is_full: bool) -> String {
    let is_cut = !is_full && report.pairs.len() > MOST_PAIRS;
    let (shown, hidden) =
        report.pairs.split_at(if is_cut { report.policies.len() - 1 } else { report.pairs.len() });
    let mut rows = vec![row(
        "first / second",
        ["same", "DIFFERENT", "only first", "only second", "for example"].map(str::to_owned),
    )];
    for Pair { first, second, same, different, only_first, only_second, .. } in shown {
        let counts = [same, different, only_first, only_second].map(|cell| cell.count.to_string());
        let example =
            [different, only_first, only_second].into_iter().find_map(|cell| cell.examples.first());
        rows.push(row(
            &format!("{first} / {second}"),
            counts.into_iter().chain(example.map(ToString::to_string)),
        ));
    }
    if is_cut {
        rows.push(row(&format!("… {} more with --full", hidden.len()), []));
    }
    align(&rows)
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
