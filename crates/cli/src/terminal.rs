//! Messages on standard error. They may quote file names, flags and fields, so all are made printable.

use std::fmt::Display;
use std::io::{self, Write};

use jsift::PolicyError;
use jsift_render::printable;

/// Tells the user something, on one line.
pub fn note(message: impl Display) {
    note_lines([message.to_string()]);
}

/// Tells the user something, on several lines. Unlike `eprintln!`, it survives a closed pipe.
pub fn note_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) {
    let lines: Vec<_> = lines.into_iter().map(|line| printable(line.as_ref())).collect();
    _ = writeln!(io::stderr(), "jsift: {}", lines.join("\n"));
}

/// Tells the user an error, its causes and the flags that help.
/// Only an excerpt of a policy file keeps its line breaks.
pub fn note_error(error: &anyhow::Error) {
    let show = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref() {
        Some(PolicyError::Toml(_)) => cause.to_string(),
        _ => printable(&cause.to_string()),
    };
    let mut message = error.chain().map(show).collect::<Vec<_>>().join(": ");
    if let Some(error) = error.downcast_ref::<jsift::archive::Error>() {
        message += &error.hint(|setting| format!("--{}", setting.replace('_', "-")));
    }
    note_lines(message.lines());
}
