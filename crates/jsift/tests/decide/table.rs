//! The decision table: each case gets its labelled verdict, and insta locks the details.

use jsift::{Policy, Preset, Reason, Verdict};

use crate::cases::{self, SNAPSHOTS};

#[test]
fn every_case_gets_its_labelled_verdict() {
    let mut wrong = Vec::new();
    for case in cases::all() {
        let verdict = case.policy().decide(&case.reply);
        let is_right = match &verdict {
            Ok(answer) => {
                case.value.is_some() && serde_json::from_str(answer.as_str()).ok() == case.value
            }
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
    let mut table = String::from(
        "| case | reply | policy | verdict | repair would save it with |\n|---|---|---|---|---|\n",
    );
    for case in cases::all() {
        let policy = case.policy.to_string().trim().replace('\n', "; ");
        let verdict = case.policy().decide(&case.reply);
        let saving = verdict.as_ref().err().and_then(|rejection| {
            case.policy().repairs_that_would_save(&case.reply, rejection.reason(), &[])
        });
        let saving = saving.map(|repairs| repairs.to_string()).unwrap_or_default();
        let (reply, verdict) = (cell(&case.reply), describe(&verdict));
        table += &format!("| {} | {reply} | {policy} | {verdict} | {saving} |\n", case.name);
    }
    snapshot("decisions", &table);
}

/// Each case's reply and keys under every preset. Equal letters in a row are equal answers.
#[test]
fn presets() {
    let name = |preset: Preset| {
        format!("{}{}", preset.name(), if preset.is_baseline() { " (unsafe)" } else { "" })
    };
    let mut table =
        format!("| case | {} |\n{}|\n", Preset::ALL.map(name).join(" | "), "|---".repeat(9));
    for case in cases::all() {
        let mut answers = Vec::new();
        let cells = Preset::ALL.map(|preset| {
            let mut fields = toml::Table::from_iter([("preset".to_owned(), preset.name().into())]);
            if preset.is_baseline() || preset.name() == "unique" {
                fields.extend(
                    case.policy
                        .clone()
                        .into_iter()
                        .filter(|(field, _)| field == "keys" || field == "type"),
                );
            }
            match Policy::from_toml(&fields.to_string()).unwrap().decide(&case.reply) {
                Ok(answer) => {
                    answers.push(answer.to_string());
                    let letter = b'A'
                        + answers.iter().position(|other| other == answer.as_str()).unwrap() as u8;
                    format!(
                        "accept {}{}",
                        char::from(letter),
                        if answer.is_fallback() { " (fallback)" } else { "" }
                    )
                }
                Err(rejection) => rejection.reason().to_string(),
            }
        });
        table += &format!("| {} | {} |\n", case.name, cells.join(" | "));
    }
    snapshot("presets", &table);
}

#[test]
fn feedback() {
    let mut rows: Vec<(Reason, String)> = Vec::new();
    for case in cases::all() {
        if let Err(rejection) = case.policy().decide(&case.reply)
            && rows.iter().all(|row| row.0 != rejection.reason())
        {
            rows.push((
                rejection.reason(),
                format!("| {rejection} | {} |\n", rejection.feedback()),
            ));
        }
    }
    rows.sort();
    snapshot(
        "feedback",
        &rows
            .into_iter()
            .fold("| message | feedback |\n|---|---|\n".to_owned(), |table, row| table + &row.1),
    );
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
