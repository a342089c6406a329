//! The directory, the file and its records.

use std::collections::BTreeSet;
use std::error::Error as _;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use jsift_policy::{Reason, Rejection};
use jsift_quarantine::{Origin, Quarantine, Step};
use serde_json::{Value, json};
use tempfile::tempdir;

const MARKER: &str = "planted-marker";

fn no_json() -> Rejection {
    Rejection::new(Reason::NoJson)
}

fn contents(quarantine: &Quarantine) -> String {
    fs::read_to_string(quarantine.path().unwrap()).unwrap()
}

fn replies(quarantine: &Quarantine) -> Vec<String> {
    let reply = |line: &str| line.parse::<Value>().unwrap()["reply"].as_str().unwrap().to_owned();
    contents(quarantine).lines().map(reply).collect()
}

fn kept_in(dir: &Path) -> Quarantine {
    let quarantine = Quarantine::new(dir);
    quarantine.keep(&no_json(), MARKER).unwrap();
    quarantine
}

#[test]
fn nothing_is_touched_before_the_first_reply() {
    let temp = tempdir().unwrap();
    assert_eq!(Quarantine::new(temp.path().join("q")).path(), None);
    assert_eq!(fs::read_dir(&temp).unwrap().count(), 0);
}

#[test]
fn the_record_format() {
    let temp = tempdir().unwrap();
    let quarantine = Quarantine::new(temp.path());
    let keep = |id: Option<&str>, verdict, reply| {
        let mut origin = Origin::default();
        origin.id = id.map(str::to_owned);
        quarantine.keep_record(&origin, verdict, reply).unwrap();
    };
    quarantine.keep(&no_json(), "a\nb").unwrap();
    keep(Some("[1,\n 2]"), r#"{"reason":"no_json"}"#, "password=hunter2");
    keep(None, r#"{"id":"password=hunter2"}"#, "");
    keep(Some(r#""password=hunter2""#), "{}", "");
    assert_eq!(
        contents(&quarantine),
        r#"{"format":1,"verdict":{"status":"reject","reason":"no_json"},"redacted":false,"reply":"a\nb"}
{"format":1,"id":[1,2],"verdict":{"reason":"no_json"},"redacted":true,"reply":"password=REDACTED"}
{"format":1,"verdict":{"id":"password=REDACTED"},"redacted":true,"reply":""}
{"format":1,"id":"password=REDACTED","verdict":{},"redacted":true,"reply":""}
"#
    );
    let path = quarantine.path().unwrap();
    let name = regex::bytes::Regex::new(r"(?-u)^jsift-\d{8}T\d{6}Z-\w{8}\.jsonl$").unwrap();
    assert!(name.is_match(path.file_name().unwrap().as_encoded_bytes()), "{path:?}");
    assert_eq!(path.parent(), Some(temp.path()));
}

#[test]
fn odd_text_comes_back() {
    let temp = tempdir().unwrap();
    let quarantine = Quarantine::new(temp.path());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut texts: Vec<String> = vec![('\0'..='ÿ').collect(), "\u{feff}\u{2028}😀\\".into()];
    texts.extend((0..100).map(|len| (0..len).map(|_| rng.char(..)).collect()));
    texts.push(json!({ "nested": "\"\r\n" }).to_string());
    for text in &texts {
        quarantine.keep(&no_json(), text).unwrap();
    }
    assert_eq!(replies(&quarantine), texts);
}

#[test]
fn threads_share_a_file_and_instances_do_not() {
    let temp = tempdir().unwrap();
    let dir = temp.path().join("q");
    let shared = Quarantine::new(&dir);
    let reply = |thread, turn| format!("{thread} {turn:02} {}", "word ".repeat(1000));
    thread::scope(|scope| {
        for thread in 0..8 {
            let (shared, dir) = (&shared, &dir);
            scope.spawn(move || {
                assert_eq!(replies(&kept_in(dir)), [MARKER]);
                (0..20).for_each(|turn| shared.keep(&no_json(), &reply(thread, turn)).unwrap());
            });
        }
    });
    let expected = (0..8).flat_map(|thread| (0..20).map(move |turn| reply(thread, turn)));
    assert_eq!(BTreeSet::from_iter(replies(&shared)), expected.collect());
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 8 + 1 + 1);
    assert_eq!(fs::read_to_string(dir.join(".gitignore")).unwrap(), "*\n");
}

#[cfg(unix)]
#[test]
fn only_what_is_created_is_made_private() {
    use std::os::unix::fs::PermissionsExt;

    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let temp = tempdir().unwrap();
    fs::set_permissions(&temp, fs::Permissions::from_mode(0o755)).unwrap();
    for dir in [&temp.path().join("a/b"), temp.path()] {
        assert_eq!(mode(&kept_in(dir).path().unwrap()), 0o600);
    }
    assert_eq!(["", "a", "a/b"].map(|dir| mode(&temp.path().join(dir))), [0o755, 0o700, 0o700]);
}

#[test]
fn git_ignores_the_records_and_not_the_project() {
    let temp = tempdir().unwrap();
    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        // A git hook that runs the tests sets this to the real repository.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        git.args(args).current_dir(&temp).output().unwrap().status.code().unwrap()
    };
    assert_eq!(git(&["init"]), 0);
    fs::write(temp.path().join("main.py"), "").unwrap();
    // `new/..` does not exist beforehand, yet it is the project.
    for dir in ["q", "new/..", "."] {
        let path = kept_in(&temp.path().join(dir)).path().unwrap();
        let path = path.strip_prefix(&temp).unwrap().to_str().unwrap();
        assert_eq!(git(&["check-ignore", path]), 0, "{dir}");
    }
    assert_eq!(git(&["check-ignore", "q/.gitignore"]), 0);
    assert_eq!(git(&["check-ignore", "main.py"]), 1);
    assert_eq!(fs::read_to_string(temp.path().join(".gitignore")).unwrap(), "jsift-*.jsonl\n");
}

#[test]
fn an_existing_gitignore_stays() {
    let temp = tempdir().unwrap();
    let gitignore = temp.path().join(".gitignore");
    fs::write(&gitignore, "target\n").unwrap();
    kept_in(temp.path());
    assert_eq!(fs::read_to_string(gitignore).unwrap(), "target\n");
}

#[test]
fn a_failure_names_only_the_directory_and_the_step() {
    let temp = tempdir().unwrap();
    let dir = temp.path().join("q");
    fs::write(&dir, "a file is in the way").unwrap();
    let quarantine = Quarantine::new(&dir);
    let error = quarantine
        .keep_record(&Origin::default(), &json!({"id": MARKER}).to_string(), MARKER)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        format!("cannot quarantine in {}: creating the directory failed", dir.display()),
    );
    assert_eq!(format!("{error:?}"), format!("Error {{ dir: {dir:?}, step: CreateDir }}"));
    assert_eq!((error.dir(), error.step()), (&*dir, Step::CreateDir));
    assert!(error.source().is_none());
    assert_eq!(quarantine.path(), None);

    fs::remove_file(&dir).unwrap();
    quarantine.keep(&no_json(), MARKER).unwrap();
    assert_eq!(replies(&quarantine), [MARKER]);
    assert!(!format!("{quarantine:?}").contains(MARKER));
}

/// Runs itself again under a limit on file size, where a long write stops halfway.
#[cfg(unix)]
#[test]
fn a_failed_write_leaves_no_torn_record() {
    if std::env::var_os("JSIFT_TEST_LIMITED").is_none() {
        let output = Command::new("sh")
            .args(["-c", r#"trap "" XFSZ; ulimit -f 8; exec "$0" --exact "$1""#])
            .arg(std::env::current_exe().unwrap())
            .arg("a_failed_write_leaves_no_torn_record")
            .env("JSIFT_TEST_LIMITED", "1")
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
        return;
    }
    let temp = tempdir().unwrap();
    let quarantine = kept_in(temp.path());
    let error = quarantine.keep(&no_json(), &MARKER.repeat(2000)).unwrap_err();
    assert_eq!(error.step(), Step::WriteRecord);
    assert!(!format!("{error} {error:?} {quarantine:?}").contains(MARKER));
    assert_eq!(replies(&quarantine), [MARKER]);
    quarantine.keep(&no_json(), "next").unwrap();
    assert_eq!(replies(&quarantine), [MARKER, "next"]);
}
