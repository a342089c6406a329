//! The `jsift` command: arguments and rendering. All else is in the `jsift` library.

mod archive_args;
mod ask;
mod batch;
mod compare;
mod events;
mod explain;
mod extract;
mod input;
mod keep;
mod outputs;
mod policies;
mod policy_args;
mod signals;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};
use jsift_render::printable;

use terminal::{note, note_error};

/// The one JSON answer in a language model's reply, or a precise reason why there is none.
#[derive(Parser)]
#[command(name = "jsift", bin_name = "jsift", version)]
#[command(after_help = "Exit status: 0 accepted or ran to the end, 1 rejected, 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the answer in one reply
    Extract(extract::Args),
    /// Show why a reply is accepted or rejected
    Explain(explain::Args),
    /// Print the answer, or why there is none, for each reply in files or folders
    Batch(batch::Args),
    /// Run several policies over saved replies, and count where they differ
    Compare(compare::Args),
    /// Ask a model, and print its answer
    Ask(ask::Args),
    /// List the presets, or print one
    Policies(policies::Args),
    /// Print a script that completes the commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

const SUCCESS: u8 = 0;
const REJECTED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

const FALLBACK: &str = "fallback: no value has the wanted shape, so this is the first that parses";

/// Runs the command with these arguments, its own name first, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let args = Vec::from_iter(args);
    let command = match Cli::try_parse_from(&args) {
        Ok(cli) => cli.command,
        Err(error) => {
            // The message quotes an argument, so it is worded again for printable ones.
            let shown = args.iter().map(|arg| printable(&arg.to_string_lossy()));
            let error = Cli::try_parse_from(shown).err().unwrap_or(clap::Error::new(error.kind()));
            _ = error.print();
            return if error.use_stderr() { COULD_NOT_RUN } else { SUCCESS };
        }
    };
    silence_caught_panics();
    let outcome = match command {
        Command::Extract(args) => extract::run(&args),
        Command::Batch(args) => batch::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Compare(parsed) => compare::run(&parsed, &args),
        Command::Ask(args) => ask::run(&args),
        Command::Policies(args) => policies::run(&args),
        Command::Completions { shell } => print_completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return SUCCESS;
        }
        note_error(&error);
        COULD_NOT_RUN
    })
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<u8> {
    // `generate` panics if a write fails, as it does into a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "jsift", &mut script);
    io::stdout().write_all(&script)?;
    Ok(SUCCESS)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// For output that comes before a rejection, which a closed pipe must not turn into success.
fn despite_closed_pipe(printed: io::Result<()>) -> io::Result<()> {
    printed.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

/// The Parquet library panics on some corrupt files. Those panics are caught and become errors.
fn silence_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !jsift::archive::is_catching_panics() {
            report(panic);
        }
    }));
}
