//! All 256 bytes at each place, since a table look-up or a folded case can let a wrong one in.

use crate::check::{BLOCK, agrees, is_one_value, serde_accepts, with_fences};

/// `sample` with each byte inserted at, and put in place of, each of its own.
fn variants(sample: &str) -> impl Iterator<Item = Vec<u8>> {
    let sample = sample.as_bytes();
    (0..sample.len()).flat_map(move |at| {
        (0..=u8::MAX).flat_map(move |byte| {
            [at, at + 1].map(|rest| [&sample[..at], &[byte], &sample[rest..]].concat())
        })
    })
}

#[test]
fn every_byte_at_every_place_in_the_grammar() {
    let samples = [
        r#"{"k": "v", "": {}}"#,
        r#"[[], {"a":[1]}, 2]"#,
        r#"["a\n\u12aF\\"]"#,
        "[0,-10.25,1e+5,0E7]",
        "[true,false,null]",
    ];
    for mut text in samples.into_iter().flat_map(variants) {
        for padding in [0, BLOCK] {
            text.resize(text.len() + padding, b' ');
            let accepted = is_one_value(&text, &agrees(&text, with_fences()));
            assert_eq!(accepted, serde_accepts(&text), "{}", text.escape_ascii());
        }
    }
}

#[test]
fn every_byte_at_every_place_in_prose() {
    let samples = [
        "<think>[]</think> a",
        "◁/think▷[THINK]",
        "```j\n[]\n```\n",
        "a ```{r}\n",
        "\n \"[]\" \n",
        r#"a"{\"[]""#,
        "'{'a:}",
        "[a,[/b]",
        r"{a}{\b}:",
        "\"[a[]\"",
        "\"{a}[]\"",
        "[-1,a)",
        "{a :\"}\"}[]",
    ];
    for text in samples.into_iter().flat_map(variants) {
        agrees(text, with_fences());
    }
}

#[test]
fn every_byte_deep_inside_a_long_string() {
    let filler = [b'a'; 2 * BLOCK + 8];
    for byte in 0..=u8::MAX {
        for middle in [&[byte][..], &[b'\\', byte]] {
            let text = [b"[\"", &filler[..], middle, &filler, b"\"]"].concat();
            assert_eq!(is_one_value(&text, &agrees(&text, with_fences())), serde_accepts(&text));
        }
    }
}
