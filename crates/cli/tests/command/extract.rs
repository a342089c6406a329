use crate::run::jsift;

#[test]
fn prints_the_exact_bytes() {
    let ran = jsift(&["extract", "--key", "a"], "Sure! { \"a\" :\n1.50 } Bye.");
    assert_eq!((ran.status, &*ran.out, &*ran.err), (0, "{ \"a\" :\n1.50 }\n", ""));
}

#[test]
fn a_rejection_goes_to_standard_error() {
    let ran = jsift(&["extract", "-"], "{\"a\": 1} {\"a\": 2}");
    assert_eq!((ran.status, &*ran.out), (1, ""));
    assert!(ran.err.starts_with("jsift: ambiguous"));
}

#[test]
fn reports_are_json() {
    let ran = jsift(&["extract", "--report", "--type", "array"], "So: [1,\n  2]");
    assert_eq!(ran.out, "{\"status\":\"accept\",\"span\":[4,12],\"value\":[1,2]}\n");
    let ran = jsift(&["extract", "--report"], "");
    assert_eq!((ran.status, &*ran.out), (1, "{\"status\":\"reject\",\"reason\":\"empty\"}\n"));
}

#[test]
fn what_keeps_it_from_running_is_named() {
    jsift(&["extract", "no-such-file"], "").assert_fails_with("no-such-file: No such file");
    jsift(&["extract", "--colour"], "").assert_fails_with("--colour");
    jsift(&["extract", "--key", "a:list"], "").assert_fails_with("a:list");
    jsift(&["extract"], b"{\"a\": \"\xff\"}").assert_fails_with("not UTF-8 text, at byte 7");
}
