//! The quick reader gives the general reader's entries. The `records` fuzz target shares this check.

use std::path::Path;

use jsift_archive::{Archive, Options};
use jsift_lexer::Vectors;

fn entries(path: &Path, lines: &[u8], options: Options) -> Result<Vec<String>, ()> {
    std::fs::write(path, lines).unwrap();
    let (mut all, other) = (Vec::new(), "/meta".parse().unwrap());
    let outcome = Archive::open([path], options).unwrap().process(
        |entry, part: &mut Vec<String>| {
            let labels =
                [entry.id, entry.model, entry.field(&other)].map(|it| it.map(|it| it.json()));
            let place = (entry.line, entry.choice, entry.call);
            part.push(format!("{place:?} {labels:?} {:?} {:?}", entry.missing, entry.text));
        },
        |part| {
            all.append(part);
            Ok(())
        },
    );
    outcome.map(|()| all).map_err(drop)
}

/// Asserts it for `lines` on every set of vectors. They are written to `path`, which ends in `.jsonl`.
#[track_caller]
pub fn check(path: &Path, lines: &[u8], options: &Options) {
    const FIRST: &[u8] = b"{\"reply\": \"{}\", \"first\": true}\n";
    // No template matches a line that starts with a byte-order mark, and the general reader skips one.
    let marked = lines.split_inclusive(|&byte| byte == b'\n').flat_map(|line| {
        let mark = "\u{feff}".as_bytes();
        [if line.starts_with(mark) { &[] } else { mark }, line]
    });
    let general = [FIRST].into_iter().chain(marked).collect::<Vec<_>>().concat();
    let expected = entries(path, &general, options.clone());
    for vectors in Vectors::available() {
        let found = entries(path, &[FIRST, lines].concat(), Options { vectors, ..options.clone() });
        assert_eq!(found, expected, "{} with {options:?}", lines.escape_ascii());
    }
}
