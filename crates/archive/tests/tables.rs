//! The same rows give the same verdicts in every format, and compressed files open as people make them.

use std::io::Write;

use jsift_archive::{Archive, Batch, Options};
use jsift_policy::Policy;
use jsift_tree::quote;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

/// The verdicts, or `None` if the run fails.
fn verdicts(name: &str, bytes: &[u8], options: &Options) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let (policy, mut out) = (Policy::default(), Vec::new());
    let batch = Batch { keep: &options.other_fields, ..Batch::new(&policy) };
    batch.run(&Archive::open([path], options.clone()).unwrap(), &mut out).ok()?;
    String::from_utf8(out).ok()
}

type Value = Option<&'static str>;

/// A column's name and its values. The first is the usual one, so that rows repeat.
#[derive(Debug, Clone, Copy)]
struct Column(&'static str, &'static [Value]);

const REPLIES: &[Value] = &[
    Some("{\"n\": 1}"),
    Some("So, \"é\":\r\n```json\n[\"a\\\"\", 2]\n```"),
    Some("no answer"),
    Some(" "),
    Some(""),
    Some(" {probe} "),
    Some(r#"{"id": 3}"#),
    Some(
        r#"{"object": "chat.completion", "choices": [{"message": {"content": "[1]"}, "finish_reason": "length"}]}"#,
    ),
];

/// Its values are JSON: a list of structs in Parquet.
const TOOL_CALLS: Column =
    Column("tool_calls", &[None, Some(r#"[{"function":{"name":"f","arguments":"{}"}}]"#)]);

const OTHERS: [Column; 10] = [
    Column("id", &[Some("a"), Some("b \"c\""), Some("")]),
    Column("custom_id", &[Some("x"), Some("y")]),
    Column("model", &[Some("m"), Some("n")]),
    Column("note", &[Some("one"), Some("two,\n")]),
    Column("role", &[Some("assistant"), Some("user"), None]),
    Column("refusal", &[None, Some("no")]),
    Column("finish_reason", &[Some("stop"), Some("length"), Some("other"), None]),
    Column("error", &[None, Some("failed")]),
    Column("text", REPLIES),
    TOOL_CALLS,
];

fn json_lines(columns: &[Column], rows: &[Vec<Value>]) -> String {
    let member = |(column, value): (&Column, &Value)| match value {
        Some(json) if column.0 == TOOL_CALLS.0 => format!("\"{}\":{json}", column.0),
        _ => format!("\"{}\":{}", column.0, value.map_or("null".to_owned(), quote)),
    };
    let members = |row: &Vec<Value>| columns.iter().zip(row).map(member).collect::<Vec<_>>();
    rows.iter().map(|row| format!("{{{}}}\n", members(row).join(","))).collect()
}

/// The unnamed index, as pandas writes it, keeps a row from being empty.
fn csv(columns: &[Column], rows: &[Vec<Value>]) -> String {
    let cell = |value: &Value| format!(",\"{}\"", value.unwrap_or_default().replace('"', "\"\""));
    let header: String = columns.iter().map(|column| format!(",{}", column.0)).collect();
    let rows = rows.iter().map(|row| format!("0{}\n", row.iter().map(cell).collect::<String>()));
    header + "\n" + &rows.collect::<String>()
}

#[cfg(feature = "parquet")]
fn parquet(columns: &[Column], rows: &[Vec<Value>]) -> Vec<u8> {
    use parquet::data_type::ByteArrayType;
    use parquet::file::writer::SerializedFileWriter;

    const CALLS: &str = "optional group tool_calls (LIST) { repeated group list { required group element {
        required group function { required binary name (UTF8); required binary arguments (UTF8); } } } }";
    let field = |column: &Column| match column.0 {
        "tool_calls" => CALLS.to_owned(),
        name => format!("optional binary {name} (UTF8);"),
    };
    let schema = format!("message rows {{ {} }}", columns.iter().map(field).collect::<String>());
    let schema = parquet::schema::parser::parse_message_type(&schema).unwrap().into();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for (at, column) in columns.iter().enumerate() {
        let (leaves, depth): (&[Value], _) =
            if column.0 == TOOL_CALLS.0 { (&[Some("f"), Some("{}")], 2) } else { (&[None], 1) };
        for leaf in leaves {
            let values = rows.iter().filter_map(|row| row[at]).map(|it| leaf.unwrap_or(it).into());
            let levels: Vec<_> = rows.iter().map(|row| row[at].map_or(0, |_| depth)).collect();
            let mut out = group.next_column().unwrap().unwrap();
            out.typed::<ByteArrayType>()
                .write_batch(&values.collect::<Vec<_>>(), Some(&levels), Some(&vec![0; rows.len()]))
                .unwrap();
            out.close().unwrap();
        }
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

fn table() -> impl Strategy<Value = (Vec<Column>, Vec<Vec<Value>>)> {
    let reply = select(&["reply", "response", "content"][..]);
    (reply, subsequence(&OTHERS[..], 0..5)).prop_flat_map(|(reply, mut columns)| {
        columns.insert(columns.len() / 2, Column(reply, REPLIES));
        let cell = |it: &Column| prop_oneof![2 => Just(it.1[0]), 1 => select(it.1)];
        let row: Vec<_> = columns.iter().map(cell).collect();
        (Just(columns), vec(row, 1..16))
    })
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_format_gives_the_same_verdicts((columns, rows) in table(), names_field: bool, names_id: bool) {
        let reply = columns.iter().find(|column| column.1 == REPLIES).unwrap().0;
        let options = Options {
            field: names_field.then(|| reply.parse().unwrap()),
            id: names_id.then(|| "note".parse().unwrap()),
            other_fields: ["note", reply].map(|name| name.parse().unwrap()).into(),
            threads: 1,
            ..Options::default()
        };
        let expected = verdicts("a.jsonl", json_lines(&columns, &rows).as_bytes(), &options);
        prop_assert_eq!(&verdicts("a.csv", csv(&columns, &rows).as_bytes(), &options), &expected);
        #[cfg(feature = "parquet")]
        prop_assert_eq!(&verdicts("a.parquet", &parquet(&columns, &rows), &options), &expected);
    }
}

#[test]
fn a_bad_row_of_csv_says_which_lines_it_swallowed() {
    let text = b"id,reply\n1,\"a\n2,b\n3,\"c\"\n4,caf\xe9\n5,[1]\n";
    let found = verdicts("a.csv", text, &Options::default()).unwrap();
    let found: Vec<_> = found.lines().collect();
    assert!(found[0].ends_with(r#""cause":"a cell lacks its closing quote","lines":[2,4]}"#));
    assert!(found[1].ends_with(r#""cause":"not UTF-8; save the file as UTF-8","lines":[5,5]}"#));
    assert!(found[2].starts_with(r#"{"line":3,"id":"5","status":"accept""#));
}

#[test]
fn a_stream_that_is_not_done_is_rejected_in_csv_too() {
    let text = b"model,response,done\nm,[1],True\nm,[1],False\nm,[1],TRUE\nm,[1],false\n";
    let found = verdicts("a.csv", text, &Options::default()).unwrap();
    let accepted: Vec<_> = found.lines().map(|line| line.contains("accept")).collect();
    assert_eq!(accepted, [true, false, true, false]);
}

const RECORD: &[u8] = b"{\"reply\": \"[1]\"}\n";

fn count(name: &str, bytes: &[u8]) -> Option<usize> {
    verdicts(name, bytes, &Options::default()).map(|lines| lines.matches("accept").count())
}

#[test]
fn gzip_may_be_padded_with_zeros_but_nothing_else() {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    member.write_all(RECORD).unwrap();
    let (member, zeros) = (&member.finish().unwrap()[..], &[0; 40_000][..]);
    assert_eq!(count("a.jsonl.gz", &[member, member, zeros, member, &[0]].concat()), Some(3));
    assert_eq!(count("a.jsonl.gz", &[member, zeros, b"something else"].concat()), None);
    assert_eq!(count("a.jsonl.gz", &[member, &member[..20]].concat()), None);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn zstd_may_have_the_widest_window() {
    // A frame with a window of 2^31 bytes, and one raw block.
    let header = [0x28, 0xb5, 0x2f, 0xfd, 0, (31 - 10) << 3, (RECORD.len() as u8) << 3 | 1, 0, 0];
    assert_eq!(count("a.jsonl.zst", &[&header, RECORD].concat()), Some(1));
}

#[test]
fn a_stop_reason_counts_as_people_type_it() {
    let text = b"Reply, Finish Reason\n[1], stop\n[1], length\n[1], \n";
    let found = verdicts("a.csv", text, &Options::default()).unwrap();
    let found: Vec<_> =
        found.lines().map(|line| (line.contains("accept"), line.contains("truncated"))).collect();
    assert_eq!(found, [(true, false), (false, true), (true, false)]);
}

#[test]
fn an_empty_table_has_no_records() {
    let named = Options {
        field: Some("/answer".parse().unwrap()),
        id: Some("/key".parse().unwrap()),
        other_fields: vec!["/task".parse().unwrap()],
        ..Options::default()
    };
    for options in [Options::default(), named] {
        assert_eq!(verdicts("a.jsonl", b"", &options).as_deref(), Some(""));
        // pandas writes an empty frame as `""`.
        for text in
            ["", "\n", "\u{feff}", "\u{feff} \r\n", "\"\"\n", ",,\r\n,,\r\n", ";;\n", "sep=;\n"]
        {
            for name in ["a.csv", "a.tsv"] {
                let found = verdicts(name, text.as_bytes(), &options);
                assert_eq!(found.as_deref(), Some(""), "{name}: {text:?}");
            }
        }
        for text in ["other\n", "\n\n1,2\n", "\"cut off"] {
            assert_eq!(verdicts("a.csv", text.as_bytes(), &options), None, "{text:?}");
        }
    }
}
