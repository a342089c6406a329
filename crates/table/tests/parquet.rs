//! Parquet files, written by the tests.
#![cfg(feature = "parquet")]

use std::io::{self, Write};

use jsift_table::Columns;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

const SCHEMA: &str = "message rows {
    required int64 ID;
    required int64 at (TIMESTAMP_MILLIS);
    required int64 unread;
    optional binary Reply (UTF8);
    optional group messages (LIST) { repeated group list { optional group element {
        required binary role (UTF8);
        optional binary content (UTF8);
    } } }
}";

const ROWS: &str = r#"{"id":1,"at":"1970-01-01T00:00:00.001Z","reply":"a\n","messages":[{"role":"user","content":"hi"},{"role":"assistant","content":null}]}
!
{"id":3,"at":"1970-01-01T00:00:00.003Z","reply":null,"messages":[]}
"#;

/// Two row groups, each of `ROWS`.
fn file(compression: Compression) -> Vec<u8> {
    let schema = parse_message_type(SCHEMA).unwrap().into();
    let properties = WriterProperties::builder().set_compression(compression).build().into();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, properties).unwrap();
    for _ in 0..2 {
        let mut group = writer.next_row_group().unwrap();
        for _ in 0..3 {
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<Int64Type>().write_batch(&[1, 2, 3], None, None).unwrap();
            column.close().unwrap();
        }
        let mut write = |values: &[&[u8]], definitions: &[i16], repetitions: Option<&[i16]>| {
            let values: Vec<_> = values.iter().map(|&value| ByteArray::from(value)).collect();
            let mut column = group.next_column().unwrap().unwrap();
            column
                .typed::<ByteArrayType>()
                .write_batch(&values, Some(definitions), repetitions)
                .unwrap();
            column.close().unwrap();
        };
        write(&[b"a\n", b"\xff"], &[1, 1, 0], None);
        write(&[b"user", b"assistant"], &[3, 3, 0, 1], Some(&[0, 1, 0, 0]));
        write(&[b"hi"], &[4, 3, 0, 1], Some(&[0, 1, 0, 0]));
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

fn read(bytes: &[u8], reply: &str) -> io::Result<String> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    let others = ["id", "at", "messages"].map(String::from).into();
    io::read_to_string(jsift_table::parquet(file, &Columns { reply: vec![reply.into()], others })?)
}

#[test]
fn every_codec_gives_the_asked_columns() {
    use Compression::*;
    for codec in [UNCOMPRESSED, SNAPPY, LZ4_RAW, GZIP(<_>::default()), ZSTD(<_>::default())] {
        assert_eq!(read(&file(codec), "reply").unwrap(), ROWS.repeat(2));
    }
}

#[test]
fn a_missing_reply_lists_the_columns() {
    assert_eq!(
        read(&file(Compression::SNAPPY), "text").unwrap_err().to_string(),
        r#"no column for the reply (looked for "text"): the columns are "ID", "at", "unread", "Reply", "messages"; name the reply's column with --field"#
    );
}

#[test]
fn damage_neither_panics_nor_drops_rows() {
    let clean = file(Compression::UNCOMPRESSED);
    let error = read(&clean[..clean.len() / 2], "reply").unwrap_err().to_string();
    assert!(error.starts_with("cannot read the Parquet file: "), "{error}");
    for at in 0..clean.len() {
        let mut bytes = clean.clone();
        bytes[at] ^= 0x55;
        if let Ok(lines) = read(&bytes, "reply") {
            assert_eq!(lines.lines().count(), 6, "byte {at}");
        }
    }
}
