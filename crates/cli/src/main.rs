//! The `jsift` command.

fn main() -> std::process::ExitCode {
    jsift_cli::run(std::env::args_os()).into()
}
