//! CSV as people save it.

use std::io::{self, Cursor, Read};

use jsift_table::{Columns, CsvOptions, Error, Table};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

fn read_with(text: impl Read + Send + 'static, options: CsvOptions) -> Result<String, Error> {
    let reply = vec!["reply".into(), "output".into()];
    let columns = Columns { reply, others: vec!["id".into()], is_wanted: |name, _| name == "role" };
    crate::lines_of(Table::csv(text, &columns, options)?)
}

fn read(text: impl Read + Send + 'static) -> Result<String, Error> {
    read_with(text, CsvOptions { max_row_bytes: 100, ..CsvOptions::default() })
}

fn lines(text: impl AsRef<[u8]>) -> String {
    read(Cursor::new(text.as_ref().to_vec())).unwrap()
}

fn error(text: &str) -> String {
    read(Cursor::new(text.to_owned())).unwrap_err().to_string()
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let clean = "id,reply\n1,\"{\"\"a\"\": 1}\"\n2,é\n";
    for delimiter in [",", ";", "\t", "|"] {
        for line_break in ["\n", "\r\n", "\r"] {
            for text in [
                clean.to_owned(),
                clean.trim_end().to_owned(),
                format!("sep=,\n{clean}"),
                format!("\nMarch replies\n,\n{clean},\n\n"),
                format!("Output\n{clean}"),
                clean.replace("id,reply", " ID , Reply"),
                clean.replace('\n', ",\n"),
                clean.replace("é", "é,,"),
                clean.replace("id", ",id").replace("\n1", "\n0,1").replace("\n2", "\n1,2"),
            ] {
                let text = text.replace(',', delimiter).replace('\n', line_break);
                let expected =
                    "{\"id\":\"1\",\"reply\":\"{\\\"a\\\": 1}\"}\n{\"id\":\"2\",\"reply\":\"é\"}\n";
                assert_eq!(lines(&text), expected, "{text:?}");
            }
        }
    }
}

#[test]
fn a_single_column_keeps_whole_lines() {
    assert_eq!(
        lines("reply\n\"a\r\nb\"\nc, d\n"),
        "{\"reply\":\"a\\r\\nb\"}\n{\"reply\":\"c, d\"}\n"
    );
}

#[test]
fn an_empty_reply_in_a_single_column_is_a_row() {
    assert_eq!(lines("reply\n\"\"\n\na\n"), "{\"reply\":\"\"}\n{\"reply\":\"a\"}\n");
}

#[test]
fn escapes_are_found_at_every_offset() {
    for pad in (0..90).map(|len| "x".repeat(len)) {
        assert_eq!(
            lines(format!("reply\n{pad}é\\\u{1}\n")),
            format!("{{\"reply\":\"{pad}é\\\\\\u0001\"}}\n")
        );
    }
}

#[test]
fn a_bad_row_says_its_lines_and_reading_goes_on() {
    let long = format!("1,{}", "x".repeat(99));
    for (bad, expected) in [
        (&b"1"[..], "CellCount [4, 4]"),
        (b"1,a,\"b\nc\"", "CellCount [4, 5]"),
        (b"\n\n1,\xff", "NotUtf8 [6, 6]"),
        (b"\xc3,\xa9", "NotUtf8 [4, 4]"),
        (b"\n1,\"a\n2,b\n3,\"c\"", "LacksClosingQuote [5, 7]"),
        (br#"1,"a \"b\" c""#, "BackslashEscapes [4, 4]"),
        (long.as_bytes(), "TooLong [4, 4]"),
    ] {
        for line_break in [&b"\n"[..], b"\r\n", b"\r"] {
            let text = [b"id,reply\n0,\"\"\"\n\"\n", bad, b"\n3,c"].concat();
            let found =
                lines(text.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(line_break));
            let found: Vec<_> = found.lines().skip(1).collect();
            assert_eq!(found, [&format!("!{expected}"), r#"{"id":"3","reply":"c"}"#]);
        }
    }
    assert_eq!(lines("id,reply\n1,\"torn\nhere\n"), "!LacksClosingQuote [2, 3]\n");
    assert_eq!(lines(format!("id,reply\r\n{}\r\n", &long[..100])).len(), 120);
}

#[test]
fn backslash_escapes_are_read_if_named_and_else_refused() {
    let text = "id,reply\n1,a\\b\n2,\"{\\\"a\\\",\n\\\\\"\n";
    assert!(matches!(read(text.as_bytes()), Err(Error::BackslashEscapes { line: 3 })));
    let options = CsvOptions { escape: Some(b'\\'), ..CsvOptions::default() };
    assert_eq!(
        read_with(text.as_bytes(), options).unwrap().lines().collect::<Vec<_>>(),
        [r#"{"id":"1","reply":"a\\b"}"#, r#"{"id":"2","reply":"{\"a\",\n\\"}"#]
    );
    assert_eq!(
        lines(
            r#"reply
"\""a\"""
"b\""#
        ),
        "{\"reply\":\"\\\\\\\"a\\\\\\\"\"}\n{\"reply\":\"b\\\\\"}\n"
    );
}

#[test]
fn a_wanted_name_is_found_in_any_case() {
    assert_eq!(lines(" Role,reply\na,b"), "{\"role\":\"a\",\"reply\":\"b\"}\n");
    assert_eq!(
        lines("Role,role,reply\na,b,c"),
        "{\"Role\":\"a\",\"role\":\"b\",\"reply\":\"c\"}\n"
    );
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle(Cursor<String>, u64);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(self.1).read(buffer)
    }
}

#[test]
fn an_endless_line_is_one_bad_row() {
    for byte in *b"x,\"" {
        let text = b"id,reply\n".chain(io::repeat(byte).take(1 << 20)).chain(&b"\n3,c\n"[..]);
        assert_eq!(read(text).unwrap(), "!TooLong [2, 2]\n{\"id\":\"3\",\"reply\":\"c\"}\n");
    }
}

#[test]
fn rows_and_lines_go_on_after_the_sample() {
    let text =
        format!("id,reply\r\n{}4\r\n", "1,\"a\r\n\"\"\"\r\n,\r\n2,b\"\r\n3,c\r\n".repeat(15_000));
    let rows = r#"{"id":"1","reply":"a\r\n\""}
{"id":"2","reply":"b\""}
{"id":"3","reply":"c"}
"#;
    for step in [1, 7, 1 << 20] {
        let found = read(Trickle(Cursor::new(text.clone()), step)).unwrap();
        assert!(found == rows.repeat(15_000) + "!CellCount [75002, 75002]\n", "{step}");
    }
}

#[test]
fn errors_list_names_and_never_data() {
    let start = r#"no column for the reply (looked for "reply", "output")"#;
    assert_eq!(
        error("Title\nkind;body\noutput;secret\n"),
        format!(r#"{start}: the columns are "kind", "body""#)
    );
    let no_header = format!("{start}: the file needs a header, and its first row may be data");
    assert_eq!(error("1,secret\n2,secret\n"), no_header);
    assert_eq!(error("My key is secret,yes\nSure,no\n"), no_header);
    for json in [r#"{""a"": 2}"#, "{\n  \"\"a\"\": 2}", "[1, 2]"] {
        assert_eq!(error(&format!("q1,output,\"{json}\"\nq2,output,no\n")), no_header);
    }
    assert_eq!(error("Reply,reply\na,b\n"), r#"two columns are named "reply"; rename one of them"#);
    let listed = vec![format!("\"{}\"...", "n".repeat(40)); 30].join(", ");
    assert_eq!(
        error(&vec!["n".repeat(41); 32].join(",")),
        format!("{start}: the columns are {listed} and 2 more")
    );
}

#[rustfmt::skip]
const PIECES: [&[u8]; 16] = [
    b"a", b"\"\"", b",", b"\n", b"\r\n", b"\t", b" ", b"\\\\", "é".as_bytes(), "\u{feff}".as_bytes(),
    b"brings the next byte to the edge of the block", b"\r", b"\"", b"\\", b"\\\"", b"\xc3",
];

/// Mostly regular rows, in the dialect that `settings` choose, with some that are anything.
fn body(settings: u8) -> impl Strategy<Value = Vec<u8>> {
    let text = |pieces: &'static [&[u8]]| vec(select(pieces), 0..8).prop_map(|it| it.concat());
    let cell = prop_oneof![
        8 => text(&PIECES[..12]).prop_map(|text| [b"\"", &text[..], b"\""].concat()),
        2 => text(&PIECES).prop_map(|text| [b"\"", &text[..], b"\""].concat()),
        4 => Just(b"7".to_vec()),
        1 => text(&PIECES),
    ];
    let delimiter = b",,\t "[usize::from(settings & 3)];
    let row = (vec(cell, 1..4), select(vec![&b"\n"[..], b"\r\n", b"\r", b"\n\n"]));
    let row = row.prop_map(move |(cells, end)| [&cells.join(&delimiter)[..], end].concat());
    vec(row, 0..10).prop_map(|rows| rows.concat())
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn vectors_agree_with_the_general_reader(
        (settings, body) in (0..32u8).prop_flat_map(|settings| (Just(settings), body(settings))),
    ) {
        crate::agreement::check(settings, &body);
    }
}
