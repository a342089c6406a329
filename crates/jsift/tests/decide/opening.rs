//! The short path for a reply that starts in the usual way gives the verdict of the full scan.

use jsift::Policy;

#[test]
fn every_usual_opening_is_decided_as_the_full_scan_decides_it() {
    let reasonings = [
        "",
        "<think></think >",
        "<think>{\"a\": 0}</think>",
        "<think>\nUser: ```python\n</think>",
        "\r\n \t<think>\nUser: ```python\n{}</think>",
    ];
    let gaps = ["", " ", "\n", "\n\n", "\n\n\n", "\r\n\t \n\n\n"];
    let fences = ["", "```json\n", "``` json\n", "```\n"];
    #[rustfmt::skip]
    let values = [
        r#"{"a": 1}"#, r#"{"b": 1}"#, r#"{"a": "..."}"#, r#"{"a": "\frac"}"#, r#"{"a": 1,}"#, "{}",
        "[1]", "[ ]", "[]", r#"["a"]"#, "[0, 1)", "{a}", r#"{"a": "#, "[THINK]",
    ];
    let ends = [
        "",
        "\n",
        "  \r\n",
        "\n```",
        "\n```\n",
        "\n``` \n\n",
        "\n</think>\n{\"a\": 2}",
        ", \"b\": 2}",
        " So.",
    ];
    for settings in ["", "keys = ['a']", "repair = true", "reasoning = 'none'", "pick = 'last'"] {
        let short = Policy::from_toml(settings).unwrap();
        // A policy with tags of its own takes no short path.
        let full =
            Policy::from_toml(&format!("{settings}\nreasoning_tags = [['<x>', '</x>']]")).unwrap();
        let parts: [&[&str]; 5] = [&reasonings, &gaps, &fences, &values, &ends];
        let replies = parts.iter().fold(vec![String::new()], |starts, pieces| {
            starts
                .iter()
                .flat_map(|start| pieces.iter().map(move |it| format!("{start}{it}")))
                .collect()
        });
        for reply in replies {
            assert_eq!(short.decide(&reply), full.decide(&reply), "{reply:?} under {settings:?}");
        }
    }
}
