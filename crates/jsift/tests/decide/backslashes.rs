//! Strings whose backslashes the model did not escape, against those in which it did.

use jsift::{Policy, Reason};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

/// Each means what it says, letter for letter.
const LITERAL: &[&str] = &[
    r"C:\temp",
    r"D:\builds\nightly\report.txt",
    r"c:\new\table",
    r"Z:\notes\today.md",
    r"C:\Users\tom\new folder\notes.txt",
    r"C:\Program Files\nodejs",
    r"C:\Program Files (x86)\tools",
    r"C:\data\_old\t1.csv",
    r"Saved to C:\temp\new.txt just now.",
    r"copy C:\Data\a.txt D:\tmp\nets",
    r"\\server\share\tools",
    r"\\nas\team\notes.txt",
    r"%APPDATA%\npm",
    r"..\tests\run.py",
    r".\_build\html",
    r"src\test\new.py",
    r"lib\util\tests\Main.kt",
    r"open docs\notes.txt first",
    r"App\Models\table",
    r"HKLM\Software\tools",
    r"\bkite\b",
    r"\b[A-Z]+\b",
    r"\b(cat|dog)\b",
    r"^\d+\t\w+\r\n$",
    r"[^\n]+\.txt",
    r"x \neq 0",
    r"x \ne 0",
    r"a\neq0",
    r"\tan x",
    r"2\tan(x)",
    r"n \to 0",
    r"\neg p",
    r"\nabla f",
    r"x \notin S",
    r"5 \rm cm",
    r"5 \text{ cm}",
    r"\bf x",
    r"\fancyhead",
    r"$\lVert v \rVert$",
    r"$E = h\nu$",
    r"\(\mu,\nu\)",
    r"$\text{a\_b}$",
    r"\begin{matrix}a&b\\c&d \\ e&f\end{matrix}",
];

/// Each is either what it says or has an escape.
const DOUBTFUL: &[&str] = &[
    r"one\rtwo",
    r"docs\notes",
    r"lib\tiles.png",
    r"Look in C:\nowhere",
    r"C:\Users\tom\nDone",
    r"see\nsrc\Main.kt",
    r"pkg\__init__.py and my_file",
    r"LIKE 'a\_b'",
    r"\*\*bold\*\*",
    r"\alpha \thing",
    r"x\ne 0",
    r"\tau",
    r"\d+ apples\tpears",
];

/// Each is escaped as it should be.
const ESCAPED: &[&str] = &[
    r"d = 2,\ne = 3\r\nnext\tto it",
    r"a = 1\nu = 2\ni = 3\neq = a + u",
    r"def f(x):\n\tif x:\n\t\treturn x\n\temp = 1\n\top = 2\n\tan = 3\nelse_ = 0",
    r"for k in D:\n    print(k)\nimport os\nos.path",
    r"name\tage\nAnn\t3\neve\t4",
    r"x\to\tx\no\tx\to",
    r"1.\tan apple\n2.\tan egg",
    r"apples\noranges\neggs",
    r"main.py\nutils.py\nindex.js",
    r"Files:\nindex.js\napp.py",
    r"README\nsetup.py",
    r"src\npackage.json",
    r"Q:\nwhat is it?\nA:\nan owl",
    r"Option C:\nan owl",
    r"cd ..\necho hi\ngit add .\nexit",
    r"C:\\temp\\new\nis the folder",
    r"\\bkite\\b\t\\d+",
    r"$\\frac{1}{2}$\nand \\neq\ne is $2$",
    r"$5\tapples\n$6\tan egg",
    r"10%\r20%\r\n",
    r"page\fTwo",
    r"\b\f\n\r\t",
];

fn decide(policy: &Policy, written: &str) -> Result<String, Reason> {
    let reply = format!(r#"{{"a": "{written}"}}"#);
    let answer = policy.decide(&reply).map_err(|rejection| rejection.reason())?;
    let value: serde_json::Value = answer.as_str().parse().unwrap();
    Ok(value["a"].as_str().unwrap().to_owned())
}

fn repairing() -> Policy {
    Policy::builder().repair(true).build().unwrap()
}

fn decoded(written: &str) -> Result<String, Reason> {
    serde_json::from_str(&format!(r#""{written}""#)).map_err(|_| Reason::Malformed)
}

#[track_caller]
fn assert_all(strings: &[&str], holds: impl Fn(&str) -> bool) {
    let wrong: Vec<_> = strings.iter().filter(|string| !holds(string)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn unescaped_backslashes_are_rejected() {
    assert_all(&[LITERAL, DOUBTFUL].concat(), |written| {
        decide(&Policy::default(), written).is_err()
    });
    assert_eq!(decide(&Policy::default(), r"x \neq 0"), Err(Reason::LatexEscape));
    assert_eq!(decide(&Policy::default(), r"C:\temp\bar"), Err(Reason::LostBackslash));
    assert_eq!(decide(&Policy::default(), r"\b[a-z]"), Err(Reason::LostBackslash));
}

#[test]
fn repair_keeps_those_with_one_reading() {
    assert_all(LITERAL, |written| decide(&repairing(), written).as_deref() == Ok(written));
}

#[test]
fn repair_rejects_those_with_two() {
    assert_all(DOUBTFUL, |written| decide(&repairing(), written).is_err());
}

#[test]
fn escapes_are_decoded() {
    assert_all(ESCAPED, |written| {
        [Policy::default(), repairing()]
            .iter()
            .all(|policy| decide(policy, written) == decoded(written))
    });
}

#[test]
fn the_check_can_be_turned_off() {
    let policy = Policy::builder().latex_check(false).build().unwrap();
    assert_all(&[LITERAL, DOUBTFUL].concat(), |written| {
        decide(&policy, written) == decoded(written)
    });
}

#[test]
fn a_string_may_mix_both() {
    for (written, meant) in [
        (r"\(x\)\nwhere\n\tx is 1", "\\(x\\)\nwhere\n\tx is 1"),
        (r"It is in C:\Users\tom now.\nDone.", "It is in C:\\Users\\tom now.\nDone."),
        (r"import re\nre.find('\d+', s)\nend()", "import re\nre.find('\\d+', s)\nend()"),
        (r"\\d+\.\\d+", r"\d+\.\d+"),
        (r"\begin{array} a \\\\ b \end{array}", r"\begin{array} a \\ b \end{array}"),
        (r"read\_file", "read_file"),
        ("x = 1\nprint(\"a\\n\")\ny = 2", "x = 1\nprint(\"a\\n\")\ny = 2"),
        ("one\\ntwo\nthree", "one\ntwo\nthree"),
        ("steps:\\n\\\n1. Add", "steps:\n1. Add"),
    ] {
        assert_eq!(decide(&repairing(), written).as_deref(), Ok(meant));
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), cases: 3000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_stream_agrees_and_a_repair_is_final(
        pieces in prop::collection::vec(prop_oneof![
            select([LITERAL, DOUBTFUL, ESCAPED].concat()),
            select(vec![" ", "\\", "\\n", "\"", "'", "\n", "$", "é", ":", "C:", "\", \"b\": \"", "\"x\"", "}"]),
        ], 1..5),
        size in 1..40_usize,
    ) {
        let reply = format!(r#"{{"a": "{}"}}"#, pieces.concat());
        for policy in [Policy::default(), repairing()] {
            let mut stream = policy.stream();
            for chunk in reply.as_bytes().chunks(size) {
                stream.push(chunk);
            }
            let verdict = policy.decide(&reply);
            prop_assert_eq!(&stream.finish(), &verdict);
            if let Ok(answer) = verdict {
                prop_assert!(Policy::default().decide(answer.as_str()).is_ok());
            }
        }
    }
}
