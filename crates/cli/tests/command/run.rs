//! Runs the binary.

use std::io::Write;
use std::process::{Command, Stdio};

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn rows(&self) -> Vec<serde_json::Value> {
        self.out.lines().map(|line| line.parse().unwrap()).collect()
    }

    /// Asserts that the command could not run, and said why.
    #[track_caller]
    pub fn assert_fails_with(&self, cause: &str) {
        assert_eq!(self.status, 2, "{}", self.err);
        assert!(self.err.contains(cause), "{}", self.err);
    }
}

pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jsift"));
    command.args(args).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn jsift(args: &[&str], input: impl AsRef<[u8]>) -> Ran {
    finish(command(args), input.as_ref())
}

pub fn finish(mut command: Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command that fails early does not read its input.
        scope.spawn(move || _ = stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}
