//! The command lines that the page states: the one that made it, and those that explain a reply.

use std::ffi::OsString;

use clap::{Args, Command};
use jsift::Builder;
use jsift::quarantine::redact;

use crate::archive_args::RecordArgs;
use crate::policy_args::Refinements;

/// The arguments after the program's name, redacted, since a page is passed around.
pub struct CommandLine(Vec<String>);

impl CommandLine {
    pub fn new(args: &[OsString]) -> Self {
        Self(args.iter().skip(1).map(|arg| redact(&arg.to_string_lossy()).into()).collect())
    }

    /// As a POSIX shell takes it.
    pub fn whole(&self) -> String {
        format!("jsift {}", join(self.0.iter().map(String::as_str)))
    }

    /// The flags with which `jsift explain` reads a record, and decides it, as `policy` did here.
    pub fn explain_flags(&self, policy: &str) -> String {
        let shared = Refinements::augment_args(RecordArgs::augment_args(Command::new("shared")));
        let preset = Builder::preset(policy.trim_end_matches("+repair"));
        let has_own_scanner = preset.is_ok_and(|preset| preset.has_own_scanner());
        let mut flags = vec!["--policy", policy];
        let mut words = self.0.iter().map(String::as_str).take_while(|&word| word != "--");
        while let Some(word) = words.next() {
            let (flag, value) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
            let known = flag.strip_prefix("--").and_then(|long| {
                shared.get_arguments().find(|argument| argument.get_long() == Some(long))
            });
            match (flag, known) {
                ("--id", _) => {
                    flags.extend(["--id-field"].into_iter().chain(value.or_else(|| words.next())))
                }
                // `compare` leaves such a baseline to choose in its own way.
                ("--within" | "--repeats", _) if has_own_scanner => {}
                (_, Some(known)) if value.is_none() && known.get_action().takes_values() => {
                    flags.extend([word].into_iter().chain(words.next()));
                }
                (_, Some(_)) => flags.push(word),
                (_, None) => {}
            }
        }
        join(flags)
    }
}

fn join<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::Quoter::new().allow_nul(true).join(words).expect("only a NUL could be refused")
}
