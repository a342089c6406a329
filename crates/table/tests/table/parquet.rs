//! Parquet files, written by the tests.

use std::io::Write;

use jsift_table::{Columns, Error, Table};
use parquet::basic::Compression;
use parquet::data_type::{
    ByteArray, ByteArrayType, DataType, FixedLenByteArrayType, Int32Type, Int64Type,
};
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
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
!NotUtf8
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

fn read(bytes: &[u8], reply: &str) -> Result<String, Error> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    let others =
        ["id", "at", "messages", "price", "day", "counts", "grid"].map(String::from).into();
    let columns = Columns { reply: vec![reply.into()], others, ..Columns::default() };
    crate::lines_of(Table::parquet(file, &columns)?)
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
        r#"no column for the reply (looked for "text"): the columns are "ID", "at", "unread", "Reply", "messages""#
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

type Group<'a> = SerializedRowGroupWriter<'a, Vec<u8>>;

fn one_group(schema: &str, properties: WriterProperties, write: impl Fn(&mut Group)) -> Vec<u8> {
    let schema = parse_message_type(schema).unwrap().into();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, properties.into()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    write(&mut group);
    group.close().unwrap();
    writer.into_inner().unwrap()
}

fn column<T: DataType>(
    group: &mut Group,
    values: &[T::T],
    definitions: &[i16],
    repetitions: &[i16],
) {
    let mut column = group.next_column().unwrap().unwrap();
    let [definitions, repetitions] =
        [definitions, repetitions].map(|levels| (!levels.is_empty()).then_some(levels));
    column.typed::<T>().write_batch(values, definitions, repetitions).unwrap();
    column.close().unwrap();
}

#[test]
fn decimals_dates_maps_and_nested_lists_become_json() {
    let schema = "message rows {
        required binary reply (UTF8);
        required fixed_len_byte_array(2) price (DECIMAL(4, 2));
        optional int32 day (DATE);
        optional group counts (MAP) { repeated group key_value { required int32 key; optional int64 value; } }
        required group grid (LIST) { repeated group list { optional group element (LIST) {
            repeated group list { required int32 element (DECIMAL(5, 1)); }
        } } }
    }";
    let bytes = one_group(schema, WriterProperties::default(), |group| {
        column::<ByteArrayType>(group, &["a".into(), "b".into()], &[], &[]);
        let prices = [1250i16, -5].map(|cents| cents.to_be_bytes().to_vec().into());
        column::<FixedLenByteArrayType>(group, &prices, &[], &[]);
        column::<Int32Type>(group, &[19_782], &[1, 0], &[]);
        column::<Int32Type>(group, &[1, 2], &[2, 2, 1], &[0, 1, 0]);
        column::<Int64Type>(group, &[7], &[3, 2, 1], &[0, 1, 0]);
        column::<Int32Type>(group, &[15, -20, 1], &[3, 3, 2, 1, 3, 0], &[0, 2, 1, 1, 1, 0]);
    });
    assert_eq!(
        read(&bytes, "reply").unwrap().lines().collect::<Vec<_>>(),
        [
            r#"{"reply":"a","price":"12.50","day":"2024-02-29","counts":{"1":7,"2":null},"grid":[["1.5","-2.0"],[],null,["0.1"]]}"#,
            r#"{"reply":"b","price":"-0.05","day":null,"counts":{},"grid":[]}"#,
        ]
    );
}

#[test]
fn one_row_group_is_shared_out_whatever_its_pages() {
    let schema = "message rows { optional binary reply (UTF8); repeated int64 grid; }";
    let rows = 0..3000;
    // With long lists the largest column is nested, and version 1 does not count a page's rows.
    for items in [1, 12] {
        for (version, has_dictionary) in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]
            .into_iter()
            .flat_map(|version| [(version, false), (version, true)])
        {
            let properties = WriterProperties::builder()
                .set_writer_version(version)
                .set_dictionary_enabled(has_dictionary)
                .set_dictionary_page_size_limit(4000)
                .set_write_batch_size(50)
                .set_data_page_size_limit(3000);
            let reply = |row: i64| (row % 7 != 0).then(|| format!("{row} is this row's number"));
            let bytes = one_group(schema, properties.build(), |group| {
                let replies: Vec<_> =
                    rows.clone().filter_map(reply).map(|it| it.as_str().into()).collect();
                let present: Vec<_> = rows.clone().map(|row| reply(row).is_some().into()).collect();
                column::<ByteArrayType>(group, &replies, &present, &[]);
                let grid: Vec<_> = rows.clone().flat_map(|row| vec![row; items]).collect();
                let repetitions: Vec<_> =
                    (0..grid.len()).map(|at| (at % items > 0).into()).collect();
                column::<Int64Type>(group, &grid, &vec![1; grid.len()], &repetitions);
            });
            let expected = rows.clone().map(|row| {
                let reply = reply(row).map_or("null".to_owned(), |text| format!("\"{text}\""));
                format!(
                    "{{\"reply\":{reply},\"grid\":[{}]}}\n",
                    vec![row.to_string(); items].join(",")
                )
            });
            let expected: String = expected.collect();
            assert!(
                read(&bytes, "reply").unwrap() == expected,
                "{items} {version:?} {has_dictionary}"
            );
        }
    }
}

#[test]
fn a_reply_column_without_text_is_named() {
    assert_eq!(
        read(&file(Compression::SNAPPY), "unread").unwrap_err().to_string(),
        r#"the column "unread" holds numbers or times, not text: the columns are "ID", "at", "unread", "Reply", "messages""#
    );
}

/// The `parquet` crate writes no checksums, so this file is from pyarrow: `write_table` of one
/// reply, with `write_page_checksum` and no compression, dictionary, statistics or stored schema.
#[test]
fn a_changed_byte_fails_its_pages_checksum() {
    let mut bytes = include_bytes!("checksum.parquet").to_vec();
    assert_eq!(read(&bytes, "reply").unwrap(), "{\"reply\":\"[4217]\"}\n");
    let at = bytes.windows(4).position(|bytes| bytes == b"4217").unwrap();
    bytes[at + 3] = b'6';
    let error = read(&bytes, "reply").unwrap_err().to_string();
    assert!(error.contains("checksum"), "{error}");
}
