//! Wherever an archive is cut, its slices give the verdicts of the whole.

use std::fs;
use std::io::Write;
use std::path::Path;

use jsift_archive::{Archive, Batch, Error, Options, Slice};
use jsift_policy::Policy;

const RECORD: &str = r#"{"id": 7, "reply": "So {\"answer\": \"風\"}"}"#;

fn options() -> Options {
    Options { max_record_bytes: 200, threads: 1, ..Options::default() }
}

fn folder_with(name: &str, bytes: impl AsRef<[u8]>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    folder
}

fn verdicts(archive: &Archive) -> Result<String, Error> {
    let mut out = Vec::new();
    Batch::new(&Policy::default()).run(archive, &mut out)?;
    Ok(String::from_utf8(out).unwrap())
}

fn slices(folder: &Path, bytes: u64) -> Result<Vec<Slice>, Error> {
    let mut slices = Archive::open([folder], options())?.slices(bytes)?;
    let counts: Vec<_> = slices.iter().map(Slice::count_lines).collect::<Result<_, _>>()?;
    Slice::number_lines(&mut slices, counts);
    Ok(slices)
}

/// Returns the most slices that any size gave.
fn assert_slices_agree(folder: &Path) -> usize {
    let whole = verdicts(&Archive::open([folder], options()).unwrap()).unwrap();
    assert!(whole.contains("accept"));
    let counts = (1..300).step_by(7).map(|bytes| {
        let slices = slices(folder, bytes).unwrap();
        let read = |slice| verdicts(&Archive::of_slices(slice, options()).unwrap()).unwrap();
        assert_eq!(slices.chunks(1).map(read).collect::<String>(), whole, "{bytes} bytes");
        assert_eq!(read(&slices), whole, "{bytes} bytes");
        slices.len()
    });
    counts.max().unwrap()
}

#[test]
fn lines_are_cut_anywhere() {
    let oversized = format!(r#"{{"reply": "{}"}}"#, "x".repeat(300));
    let lines = [
        RECORD,
        "",
        r#"{"model": "m", "response": "[1", "done": false}"#,
        " ",
        r#"{"model": "m", "response": "[2]", "done": true}"#,
        r#"{"other": 1}"#,
        r#"{"other": 2}"#,
        r#"{"results": [{"reply": "[1]"}, {"reply": "[2]"}]}"#,
        &oversized,
        "PAR1 is no JSON",
        &format!("\u{feff}{RECORD}"),
        RECORD,
    ];
    for (start, newline, end) in [("", "\n", "\n"), ("\u{feff}", "\r\n", ""), ("", "\n", "\n{\"re")]
    {
        let text = format!("{start}{}{end}", lines.repeat(2).join(newline));
        let folder = folder_with("a.jsonl", &text);
        fs::write(folder.path().join("b.jsonl"), "").unwrap();
        fs::write(folder.path().join("c.jsonl"), format!("{RECORD}\n").repeat(5)).unwrap();
        assert!(assert_slices_agree(folder.path()) > 10);
    }
}

#[test]
fn what_must_be_read_from_its_start_is_one_slice() {
    let lines = format!("{RECORD}\n").repeat(9);
    let elements = [RECORD; 9].join(",\n");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    gzip.write_all(lines.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{lines}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(_, Vec<u8>); 7] = [
        ("gzip.jsonl", gzip.finish().unwrap()),
        ("zstd.jsonl", zstd::encode_all(lines.as_bytes(), 0).unwrap()),
        ("utf16.jsonl", utf16),
        ("array.json", format!("[\n{elements}\n]").into()),
        ("wrapper.json", format!("{{\"results\": [\n{elements}\n]}}").into()),
        ("a.csv", format!("reply\n{}", "\"So\n[1]\n\"\n".repeat(9)).into()),
        ("a.txt", "So\nit\nis\n[1]\n".into()),
    ];
    for (name, bytes) in files {
        assert_eq!(assert_slices_agree(folder_with(name, bytes).path()), 1, "{name}");
    }
}

#[test]
fn an_archive_without_replies_is_refused_when_it_is_cut() {
    let folder = folder_with("a.jsonl", "{\"other\": 1}\n".repeat(9));
    assert!(matches!(slices(folder.path(), 20), Err(Error::NoReplies { .. })));
}

#[test]
fn slices_fit_no_other_file() {
    let folder = folder_with("a.jsonl", format!("{RECORD}\n").repeat(9));
    let slices = slices(folder.path(), 20).unwrap();
    fs::write(folder.path().join("a.jsonl"), RECORD).unwrap();
    assert!(matches!(Archive::of_slices(&slices, options()), Err(Error::Input { .. })));
}

#[test]
fn lines_are_not_read_before_they_are_numbered() {
    let folder = folder_with("a.jsonl", format!("{RECORD}\n").repeat(9));
    let slices = Archive::open([folder.path()], options()).unwrap().slices(20).unwrap();
    assert!(verdicts(&Archive::of_slices(&slices, options()).unwrap()).is_err());
}
