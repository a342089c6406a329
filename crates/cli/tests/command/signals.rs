use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// A batch that has made its partial file in `folder`, and waits for input.
fn waiting_batch(mut launcher: Command, folder: &Path) -> Child {
    launcher.args([env!("CARGO_BIN_EXE_jsift"), "batch", "-q", "-o"]).arg(folder.join("out"));
    let mut child = launcher.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    while fs::read_dir(folder).unwrap().count() == 0 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

fn send(signal: i32, child: &Child) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// Sends the signals, and gives the exit status. No file may be left.
fn status_after(launcher: &str, signals: &[i32]) -> Option<i32> {
    let folder = tempfile::tempdir().unwrap();
    let mut child = waiting_batch(Command::new(launcher), folder.path());
    let _open_input = child.stdin.take();
    signals.iter().for_each(|&signal| send(signal, &child));
    let status = child.wait().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    status.code()
}

#[test]
fn a_stopped_run_leaves_no_file() {
    assert_eq!(status_after("env", &[libc::SIGINT]), Some(130));
    assert_eq!(status_after("env", &[libc::SIGTERM]), Some(143));
    // The tests themselves may run with SIGHUP ignored.
    let heeds_hangup = !Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap().success();
    if heeds_hangup {
        assert_eq!(status_after("env", &[libc::SIGHUP]), Some(129));
    }
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    assert_eq!(status_after("nohup", &[libc::SIGHUP, libc::SIGTERM]), Some(143));
}
