//! Nicolas Seriot's JSONTestSuite, read from beside the workspace.

use std::fs;
use std::path::Path;

use jsift_lexer::Options;

use crate::check::{agrees, is_one_value};

/// The name and text of each case whose name starts with `prefix`.
fn cases(prefix: &str) -> Vec<(String, Vec<u8>)> {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/json-test-suite/test_parsing");
    let cases: Vec<_> = fs::read_dir(&folder)
        .unwrap_or_else(|error| panic!("{}: {error}", folder.display()))
        .map(Result::unwrap)
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .filter(|(name, _)| name.starts_with(prefix))
        .map(|(name, path)| (name, fs::read(path).unwrap()))
        .collect();
    assert!(!cases.is_empty(), "no {prefix} cases in {}", folder.display());
    cases
}

#[test]
#[ignore = "needs ../shared/json-test-suite"]
fn shared_every_valid_text_in_an_array_is_one_value() {
    for (name, text) in cases("y_") {
        // A bare scalar is prose.
        let text = [b"[", &text[..], b"]"].concat();
        assert!(is_one_value(&text, &agrees(&text, Options::default())), "{name}");
    }
}

#[test]
#[ignore = "needs ../shared/json-test-suite"]
fn shared_no_invalid_text_is_one_value() {
    for (name, text) in cases("n_") {
        assert!(!is_one_value(&text, &agrees(&text, Options::default())), "{name}");
    }
}
