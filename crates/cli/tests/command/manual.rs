//! Each `console` block of the manual prints what it shows.

use std::fs;
use std::path::Path;
use std::process::Command;

#[cfg(unix)]
#[test]
fn the_examples_print_what_they_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.is_file()).chain([root.join("README.md")]);
    let mut examples = 0;
    for page in pages.map(|path| fs::read_to_string(path).unwrap()) {
        let blocks =
            page.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let script = format!("jsift() {{ \"$0\" \"$@\"; }}; {command} 2>&1");
            let ran = Command::new("sh")
                .args(["-c", &script, env!("CARGO_BIN_EXE_jsift")])
                .current_dir(&root)
                .output();
            assert_eq!(
                String::from_utf8(ran.unwrap().stdout).unwrap().trim_end(),
                shown,
                "{command}"
            );
            examples += 1;
        }
    }
    assert!(examples >= 8);
}

#[cfg(unix)]
#[test]
fn bash_completes_a_flag() {
    let script = r#"eval "$("$0" completions bash)"
        COMP_WORDS=(jsift batch --min); COMP_CWORD=2; _jsift jsift --min batch; echo "$COMPREPLY""#;
    let ran = Command::new("bash").args(["-c", script, env!("CARGO_BIN_EXE_jsift")]).output();
    assert_eq!(ran.unwrap().stdout, b"--min-accepted\n");
}
