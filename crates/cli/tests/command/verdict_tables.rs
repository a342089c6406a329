//! `batch -o` with a table's name.

use std::io::Read;

use serde_json::json;

use crate::run::jsift;

const HEADER: &str = "line,file,id,model,choice,call,status,span_start,span_end,value,repairs,\
                      fallback,reason,offset,key,path,rule,by,cause,lines";

fn written(name: &str, flags: &[&str], archive: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let ran = jsift(&[&["batch", "-o", path.to_str().unwrap()], flags].concat(), archive);
    assert_eq!(ran.status, 0, "{}", ran.err);
    std::fs::read(path).unwrap()
}

fn text(name: &str, flags: &[&str], archive: &str) -> String {
    String::from_utf8(written(name, flags, archive)).unwrap()
}

#[test]
fn csv_has_a_column_for_each_member_and_kept_field() {
    let archive = r#"{"id": 7, "span_end": [1, NaN], "reply": "{\"a\": 1}"}
{"id": "b\nc", "reply": "[1]", "finish_reason": "length"}
{"rep"#;
    let expected = format!(
        r#"{HEADER},/span_end
1,,7,,,,accept,0,8,"{{""a"": 1}}",,false,,,,,,,,,"[1, null]"
2,,"b
c",,,,reject,,,,,,truncated,,,,,provider,,,
3,,,,,,reject,,,,,,bad_record,,,,,,cut off,,
"#
    );
    assert_eq!(text("v.CSV", &["--keep", "span_end"], archive), expected);
    let (zipped, mut unzipped) =
        (written("v.csv.gz", &["--keep", "span_end"], archive), String::new());
    flate2::read::GzDecoder::new(&*zipped).read_to_string(&mut unzipped).unwrap();
    assert_eq!(unzipped, expected);
    assert_eq!(text("v.csv", &["--values"], archive), "value\n\"{\"\"a\"\": 1}\"\n\"\"\n\"\"\n");
    assert_eq!(text("v.csv", &["--only", "accepted"], archive).lines().count(), 2);
    assert_eq!(text("v.tsv", &[], ""), HEADER.replace(',', "\t") + "\n");
}

#[test]
fn no_cell_is_a_formula_and_a_negative_number_stays_one() {
    for (field, cell) in [
        (json!("=1+1"), "'=1+1"),
        (json!("\t @SUM(A1)"), "'\t @SUM(A1)"),
        (json!("+1"), "'+1"),
        (json!("-1+1"), "'-1+1"),
        (json!("-inf"), "'-inf"),
        (json!("-2e3"), "-2e3"),
        (json!(-1.5), "-1.5"),
    ] {
        let table =
            text("v.csv", &["--keep", "=x"], &json!({"=x": field, "reply": ""}).to_string());
        let last_cells = table.lines().map(|line| line.rsplit(',').next().unwrap());
        assert_eq!(Vec::from_iter(last_cells), ["'=x", cell]);
    }
}

#[test]
fn parquet_reads_back() {
    let record = |n| json!({"id": n, "sign": "=", "reply": format!("[{n}, 0]")}).to_string() + "\n";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("v.parquet");
    let archive: String = (0..9000).map(record).collect();
    std::fs::write(&path, written("v.parquet", &["--keep", "sign"], &archive)).unwrap();
    let flags = ["--field", "value", "--keep", "sign", "--keep", "span_end", "--keep", "reason"];
    let rows = jsift(&[&["batch", path.to_str().unwrap()], &flags[..]].concat(), "").rows();
    assert_eq!(rows.len(), 9000);
    assert_eq!(
        json!(["id", "value", "sign", "span_end", "/reason"].map(|name| &rows[8999][name])),
        json!(["8999", [8999, 0], "=", 9, null])
    );
}

#[test]
fn no_file_is_mislabelled_or_partial() {
    let folder = tempfile::tempdir().unwrap();
    for (command, flag, name, cause) in [
        ("batch", "-o", "v.xlsx", "writes no .xlsx"),
        ("batch", "-o", "v.csv.xz", "writes no .xz"),
        ("batch", "-o", "v.parquet.gz", "its own compression"),
        ("batch", "-o", "v.parquet", "no record has a reply"),
        ("batch", "-o", "v.csv", "no record has a reply"),
        ("compare", "--disagreements", "v.csv", "writes JSON Lines"),
    ] {
        let path = folder.path().join(name);
        jsift(&[command, flag, path.to_str().unwrap()], "{}").assert_fails_with(cause);
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}
