//! CSV as people save it.

use std::io::{self, Cursor, Read};

use jsift_table::{Columns, csv};

fn read(text: impl Read + Send + 'static) -> io::Result<String> {
    let columns =
        Columns { reply: vec!["reply".into(), "output".into()], others: vec!["id".into()] };
    io::read_to_string(csv(text, &columns, 100)?)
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
fn a_bad_row_is_one_line_and_reading_goes_on() {
    let long = format!("1,{}", "x".repeat(99));
    for bad in [&b"1"[..], b"1,a,b", b"1,\xff", b"\xc3,\xa9", b"1,\"a\n2,\"b\""] {
        assert_eq!(
            lines([b"id,reply\n", bad, b"\n3,c"].concat()),
            "!\n{\"id\":\"3\",\"reply\":\"c\"}\n"
        );
    }
    assert_eq!(lines(format!("id,reply\n{long}\n3,c")), "!!\n{\"id\":\"3\",\"reply\":\"c\"}\n");
    assert_eq!(lines("reply,id\n\"a,1\n\"b,2\nc,3"), "!\n{\"reply\":\"c\",\"id\":\"3\"}\n");
    assert_eq!(lines("id,reply\n1,\"torn\n"), "!\n");
    assert_eq!(lines(format!("id,reply\r\n{}\r\n", &long[..100])).len(), 120);
}

#[test]
fn an_endless_line_is_one_bad_row() {
    for byte in *b"x,\"" {
        let text = b"id,reply\n".chain(io::repeat(byte).take(1 << 20)).chain(&b"\n3,c\n"[..]);
        assert_eq!(read(text).unwrap(), "!!\n{\"id\":\"3\",\"reply\":\"c\"}\n");
    }
}

#[test]
fn rows_go_on_after_the_sample() {
    let text = format!("id,reply\n{}", "1,\"a\nb\"\n".repeat(50_000));
    assert!(lines(text) == "{\"id\":\"1\",\"reply\":\"a\\nb\"}\n".repeat(50_000));
}

#[test]
fn errors_list_names_and_never_data() {
    let start = r#"no column for the reply (looked for "reply", "output")"#;
    let end = "name the reply's column with --field";
    assert_eq!(
        error("Title\nkind;body\noutput;secret\n"),
        format!(r#"{start}: the columns are "kind", "body"; {end}"#)
    );
    assert_eq!(error("1,secret\n2,secret\n"), format!("{start}: no header was found; {end}"));
    assert_eq!(error("Reply,reply\na,b\n"), r#"two columns are named "reply"; rename one of them"#);
    let listed = vec![format!("\"{}\"...", "n".repeat(40)); 30].join(", ");
    assert_eq!(
        error(&vec!["n".repeat(41); 32].join(",")),
        format!("{start}: the columns are {listed} and 2 more; {end}")
    );
}
