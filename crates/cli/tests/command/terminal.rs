use std::fs;

use crate::run::{command, finish};

#[test]
fn no_name_reaches_the_terminal_raw() {
    let folder = tempfile::tempdir().unwrap();
    let name = "\x1b]0;x\x07\u{9b}\u{202e}\nMARKER";
    let [records, text, policy, kept] =
        ["jsonl", "txt", "toml", "kept"].map(|ending| format!("{name}.{ending}"));
    let record = serde_json::json!({"reply": "no", name: 1}).to_string();
    for (file, contents) in [(&records, &*record), (&text, "no"), (&policy, "\u{202e} = 1")] {
        fs::write(folder.path().join(file), contents).unwrap();
    }
    for args in [
        &["extract", name][..],
        &["extract", &text, name],
        &["extract", &text, "--quarantine", &kept],
        &["extract", &text, "--policy", &policy],
        &["extract", &text, "--schema", name],
        &["explain", &text],
        &["batch", name],
        &["batch", &records, "-o", &records],
        &["batch", &records, "--field", "missing", "-o", "out"],
        &["batch", &records, "--quarantine", &text, "-o", "out"],
        &["batch", "--threads", name],
        &["compare", &records, "--by", name, "--against", name],
        &["policies", name],
    ] {
        let mut jsift = command(args);
        jsift.current_dir(&folder).env("CLICOLOR_FORCE", "1");
        let ran = finish(jsift, b"");
        let shown = ran.out + &ran.err;
        assert!(shown.contains("MARKER"), "{args:?}: {shown:?}");
        for raw in ["\x1b]", "\x07", "\u{9b}", "\u{202e}", "\nMARKER"] {
            assert!(!shown.contains(raw), "{args:?}: {shown:?}");
        }
    }
}
