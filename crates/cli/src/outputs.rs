//! Opens the files that a command writes, and none that it also reads.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, ensure};
use jsift::archive::{Archive, Output};

/// An output that is neither in the archive nor among `other_inputs`, and whose partial file does
/// not outlive Ctrl-C.
pub fn create(path: &Path, archive: &Archive, other_inputs: &[PathBuf]) -> Result<Output> {
    static PARTIAL: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let is_input = other_inputs.iter().any(|input| is_same(input, path));
    ensure!(!is_input, "the output is also an input: {}", path.display());
    let output = Output::create(path, archive)?;
    if let (Some(partial), Ok(mut partials)) = (output.partial_path(), PARTIAL.lock()) {
        partials.push(partial.to_owned());
        // This fails if a handler is there already. Without one, only a hidden file is left.
        _ = ctrlc::set_handler(|| {
            for path in PARTIAL.lock().iter().flat_map(|paths| paths.iter()) {
                _ = std::fs::remove_file(path);
            }
            std::process::exit(130);
        });
    }
    Ok(output)
}

/// True if both name one file, which need not exist yet.
pub fn is_same(left: &Path, right: &Path) -> bool {
    let resolve = |path: &Path| {
        let in_folder =
            || Some(path.with_file_name(".").canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(in_folder)
    };
    resolve(left).is_some_and(|left| Some(left) == resolve(right))
}
