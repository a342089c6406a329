//! Each construct at every offset across the edge of a block, and of a rule's reach.
//!
//! Blocks are counted from where a scan starts: prose, an opener, a quote or a fault. So each
//! construct is slid along inside whatever it belongs to.

use jsift_lexer::Options;
use jsift_lexer::line::REACH;

use crate::check::{BLOCK, agrees, agrees_in_chunks, is_one_value, serde_accepts, with_fences};
use crate::markers::PAIRS;

/// The texts `head`, filler, `rest`, with every amount of filler up to two blocks and a little.
fn slid(head: &str, filler: &str, rest: &str) -> impl Iterator<Item = String> {
    (0..2 * BLOCK + 4).map(move |count| [head, &filler.repeat(count), rest].concat())
}

/// The last block is loaded in its own way, so each text is tried with and without more behind it.
#[track_caller]
fn slide(head: &str, filler: &str, rest: &str) {
    for text in slid(head, filler, rest) {
        agrees(&text, with_fences());
        agrees_in_chunks(&text, with_fences(), &[BLOCK]);
        agrees(text + &" ".repeat(BLOCK), with_fences());
    }
}

#[track_caller]
fn slide_json(head: &str, filler: &str, rest: &str) {
    slide(head, filler, rest);
    for text in slid(head, filler, rest).map(String::into_bytes) {
        let accepted = is_one_value(&text, &agrees(&text, with_fences()));
        assert_eq!(accepted, serde_accepts(&text), "{}", text.escape_ascii());
    }
}

#[test]
fn backslash_runs() {
    for count in (1..=5).chain(BLOCK - 1..=BLOCK + 1).chain([2 * BLOCK, 2 * BLOCK + 1]) {
        let run = "\\".repeat(count);
        slide_json("[\"", "a", &format!("{run}\"]"));
        slide_json("[\"", "a", &format!("{run}\"]\"]"));
        slide_json("[\"", "a", &format!("{run}q\"]"));
        slide("{a: \"", "a", &format!("{run}\"}} [1] \"}} [2]"));
        slide("{a: ", " ", &format!("{run}\"}} [1] \"}} [2]"));
        slide("\"[1]", "a", &format!("{run}\""));
    }
}

#[test]
fn escapes_and_control_characters() {
    #[rustfmt::skip]
    let escapes = [
        r"\u00e9", r"\uABCD\uef01", r"\ux123", r"\u1x23", r"\u12x3", r"\u123x", r"\u", r"\u123",
        r"\u12\u1234", r"\\u12", r"\n", r"\/", r"\b", r"\f", r"\r", r"\t", r"\\t", r"\x", "\n", "😀",
    ];
    for escape in escapes {
        slide_json("[\"", "a", &format!("{escape}\"]"));
        slide_json("[\"", "a", escape);
        // The inside of a long string is skipped in a loop of its own.
        slide_json("[\"", "a", &format!("{escape}{}\"]", "z".repeat(2 * BLOCK)));
    }
}

#[test]
fn numbers_and_literals() {
    #[rustfmt::skip]
    let words = [
        "0", "-0", "10", "-12.50", "0.01", "1e5", "-1.5E+10", "0e-0", "-", "--1", "+1", "01", "-01",
        "00", "1.", ".5", "-.5", "1..2", "1.2.3", "1.23.4", "1e", "1e+", "1e1.5", "1-2", "0x1",
        "true", "false", "null", "tru", "truee", "nulL", "true1", "1true", "NaN",
    ];
    for word in words {
        slide_json("[0,", " ", &format!("{word}]"));
        slide_json("[0,", " ", word);
    }
    for rest in ["]", ".5]", ".5.5]", "e5]", "x]", "\"\"]", ""] {
        for head in ["[0,1", "[0,-", "[0,0", "[0,0.", "[0,1e"] {
            slide_json(head, "1", rest);
        }
    }
}

#[test]
fn a_bad_word_that_looks_like_an_escape_opens_no_string() {
    slide(r#"{"a":"#, " ", r#"\u"} [1]"#);
}

#[test]
fn keys() {
    for rest in [r#"":1}"#, r#"" :1}"#, r#""}"#, r#"",1}"#, r#"""b":1}"#, r#"" 1}"#, r#""::1}"#] {
        slide_json("{\"", "k", rest);
        slide_json("[{\"a\":[],\"", "k", &format!("{rest}]"));
    }
}

#[test]
fn any_token_after_any_other() {
    #[rustfmt::skip]
    let heads = [
        "[", "[1", "[1,", "[\"a\"", "[[]", "{", "{\"a\"", "{\"a\":", "{\"a\":1", "{\"a\":{},",
    ];
    for head in heads {
        for rest in ["]", "}", "1]", "1}", ",1]", ":1}", "\"b\":1}", ",\"b\":1}", "[]]", "{}}"] {
            slide_json(head, " ", rest);
        }
    }
}

#[test]
fn the_end_of_a_broken_container() {
    for rest in ["} [1]", "[{}]} [1]", "\"}\"} [1]", "\n```\n[1]", "\n ~~~\n[1]", "\n``\n[1]"] {
        slide("{\"a\": x", "x", rest);
        slide("{\"a\": \"\n", "x", rest);
        slide("{\"a\":", " ", &format!("x{rest}"));
    }
    slide("{a:", "[", &"] ".repeat(BLOCK + 2));
}

#[test]
fn markers() {
    for (opener, closer) in PAIRS {
        slide("", ".", &format!("\n{opener}[1]{closer}{opener}[2]{closer}[3]"));
        slide("", ".", &format!("{opener}[1]{closer}"));
        slide(opener, ".", &format!("{closer}[1]"));
        slide("{\"a\": x", "x", &format!("{closer}\n[1]"));
    }
}

#[test]
fn fences_and_strings_in_prose() {
    #[rustfmt::skip]
    let rests = [
        "\n```json\n[1]\n```", "\n~~~\n[1]\n~~~\n", "```json[1]```", "\n````\n```\n````", "`` ``",
        "\n\"[1]\"", "\n \t \"a [1]\" \n", "\"[1]\"", r#""{\"a\": [1]}""#,
    ];
    for rest in rests {
        slide("", ".", rest);
        slide("", " ", rest);
        slide("\u{feff}", " ", rest);
    }
    slide("", "`", "\n[1]\n`````\n");
}

#[test]
fn brackets_that_the_prose_scan_passes_over_and_their_near_misses() {
    #[rustfmt::skip]
    let rests = [
        "[x] [1]", "[t,", "[true]", "[false]", "[null]", "\n[True, 1]", "\n[False, 1]", "\n[None, 1]",
        "[/b]", "[// c", "[/* c", "[/THINK]", "\n[THINK]", "[(1, 2)]", "[[x], 1]", "[$[1]]",
        "{x} {y: 1}", "{x: 1}", "{x :}", "{x}:", "{x {}}", "{x", r"{\pi}", r#"{\"a\"}"#, "{{x}: 1}",
        r#""{\n\"a\"}" [1]"#, "\n\"{\\n}\"", "\n\"{x} [1]\"", "\n\"[x] [1]\"", "\n\"[x]\" [1]",
        "```json\n{}\n```", "\n<think>[1]</think><think>[2]",
    ];
    for rest in rests {
        slide("", ".", rest);
        // Without fences the scan has shortcuts of its own.
        for text in slid("", ".", rest) {
            agrees(&text, Options::default());
            agrees_in_chunks(&text, Options::default(), &[1]);
        }
    }
    for rest in ["} [1]", ": 1}", "}: [1]", " [1]}"] {
        slide(".{", "k", rest);
    }
}

#[test]
fn rules_look_no_farther_than_their_reach() {
    let cases = [
        ("a", " ", "<think>[1]"),
        ("a", " ", "\"[1]\""),
        ("\u{feff}", " ", "<think>[1]"),
        ("\"[1]\"", " ", "\n"),
        ("a</think>", " ", "\n"),
        ("a</think>", " ", "<think>[1]"),
        ("a ```", "j", "\n"),
        ("```\n[1]", " ", "``` a"),
        ("[0,", " ", "1)"),
        ("{", "k", ": 1}"),
        ("{'", "k", "'}"),
    ];
    for (head, filler, rest) in cases {
        for count in REACH - 6..REACH + 4 {
            let text = [head, &filler.repeat(count), rest].concat();
            agrees(&text, with_fences());
            agrees_in_chunks(&text, with_fences(), &[1]);
        }
    }
}

#[test]
fn a_byte_order_mark_inside_the_text_starts_no_line() {
    for count in REACH - 6..REACH {
        agrees(format!("a\u{feff}{}<think>", " ".repeat(count)), with_fences());
    }
}
