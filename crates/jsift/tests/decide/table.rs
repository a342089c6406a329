//! The decision table: each case gets its labelled verdict, and insta locks the details.

use jsift::Verdict;

use crate::cases::{self, SNAPSHOTS};

#[test]
fn every_case_gets_its_labelled_verdict() {
    let mut wrong = Vec::new();
    for case in cases::all() {
        let verdict = case.policy().decide(&case.reply);
        let is_right = match &verdict {
            Ok(answer) => serde_json::from_str(answer.as_str()).ok() == case.value,
            Err(rejection) => case.reasons.iter().any(|code| code == rejection.reason().code()),
        };
        if !is_right {
            wrong.push(format!("{}: {}", case.name, describe(&verdict)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn decisions() {
    let mut table = String::from("| case | reply | policy | verdict |\n|---|---|---|---|\n");
    for case in cases::all() {
        let policy = case.policy.to_string().trim().replace('\n', "; ");
        let verdict = describe(&case.policy().decide(&case.reply));
        table += &format!("| {} | {} | {policy} | {verdict} |\n", case.name, cell(&case.reply));
    }
    snapshot("decisions", &table);
}

fn snapshot(name: &str, table: &str) {
    insta::with_settings!({snapshot_path => SNAPSHOTS, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, table);
    });
}

fn describe(verdict: &Verdict) -> String {
    match verdict {
        Ok(answer) => format!("accept {:?} {}", answer.span(), cell(answer.as_str())),
        Err(rejection) => match rejection.offset() {
            Some(offset) => format!("{} at {offset}", rejection.reason()),
            None => rejection.reason().to_string(),
        },
    }
}

/// A text on one short line.
fn cell(text: &str) -> String {
    let shown =
        text.replace('\n', "⏎").replace('\r', "␍").replace('\t', "␉").replace('\u{feff}', "‹BOM›");
    let chars: Vec<_> = shown.chars().collect();
    match chars.len().checked_sub(40).filter(|&tail| tail > 160) {
        Some(tail) => chars[..60].iter().chain(&['…']).chain(&chars[tail..]).collect(),
        None => shown,
    }
}
