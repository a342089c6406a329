//! Opens the files that a command writes, and none that it also reads.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Result, ensure};
use jsift::archive::{Archive, Output};

use crate::signals;

/// An output that is neither in the archive nor among `other_inputs`, and whose partial file does
/// not outlive Ctrl-C, SIGTERM or SIGHUP.
pub fn create(path: &Path, archive: &Archive, other_inputs: &[PathBuf]) -> Result<Output> {
    static WATCH: Once = Once::new();
    let is_input = other_inputs.iter().any(|input| is_same(input, path));
    ensure!(!is_input, "the output is also an input: {}", path.display());
    // These have no partial file, and opening a pipe may wait.
    if path == "-" || path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Ok(Output::create(path, archive)?);
    }
    // Should this fail, only a hidden file is left.
    WATCH.call_once(|| _ = signals::on_stop(remove_partials_and_exit));
    let mut partials = partials();
    let output = Output::create(path, archive)?;
    partials.extend(output.partial_path().map(Path::to_owned));
    Ok(output)
}

/// Locked while a partial file is made, and from a signal until the exit, so that none is missed.
fn partials() -> MutexGuard<'static, Vec<PathBuf>> {
    static PARTIALS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PARTIALS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_partials_and_exit(status: i32) -> ! {
    let partials = partials();
    for path in partials.iter() {
        _ = std::fs::remove_file(path);
    }
    std::process::exit(status)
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
