//! Any file gives an error or verdicts that are JSON, in order, JSON Lines lose no record, and the
//! quick reader agrees with the general one.

#![no_main]

#[path = "../../crates/archive/tests/quick/agreement.rs"]
mod agreement;

use std::sync::LazyLock;

use jsift::Policy;
use jsift::archive::{Archive, Batch, Error, Options};
use serde::Deserialize;
use tempfile::TempDir;

static POLICY: LazyLock<Policy> = LazyLock::new(Policy::default);
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// With this before it, a text is JSON Lines whatever it holds.
const FIRST_LINE: &[u8] = b"{\"reply\": \"{}\"}\n";

#[derive(Deserialize)]
struct Verdict {
    line: usize,
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[settings, _, ref text @ ..] = input else { return };
    let options = Options {
        field: (settings & 4 != 0).then(|| "/reply".parse().unwrap()),
        max_record_bytes: if settings & 8 == 0 { 1 << 20 } else { 100 },
        threads: 1,
        ..Options::default()
    };
    let name = ["a.json", "a.csv", "a.txt", "a"][usize::from(settings & 3)];
    if let Ok(lines) = decided_lines(name, text, options.clone()) {
        assert!(lines.is_sorted());
    }

    // Repeats of the text give the quick reader a layout to learn.
    if options.max_record_bytes > 100 && !text.windows(5).any(|bytes| bytes == b"ustar") {
        agreement::check(&FOLDER.path().join("b.jsonl"), &text.repeat(3), &options);
    }

    let text = [FIRST_LINE, text].concat();
    let lines = match decided_lines("a.jsonl", &text, options) {
        Err(Error::UnclearField { .. }) => return,
        // What would be a tar file's signature stands at its place.
        Err(_) if text.get(257..262) == Some(b"ustar") => return,
        lines => lines.expect("no line stops the run"),
    };
    let is_blank = |line: &[u8]| {
        line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().is_empty()
    };
    let records = (1..).zip(text.split(|&byte| byte == b'\n')).filter(|(_, line)| !is_blank(line));
    assert!(records.map(|(number, _)| number).all(|number| lines.contains(&number)));
});

/// The `line` of each verdict.
fn decided_lines(name: &str, bytes: &[u8], options: Options) -> Result<Vec<usize>, Error> {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let mut out = Vec::new();
    let summary = Batch::new(&POLICY).run(&Archive::open([path], options).unwrap(), &mut out);
    let parse = |line| serde_json::from_str::<Verdict>(line).expect("a verdict is JSON").line;
    let lines: Vec<_> = str::from_utf8(&out).unwrap().lines().map(parse).collect();
    assert_eq!(summary?.tally.total(), lines.len() as u64);
    Ok(lines)
}
