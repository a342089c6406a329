//! The vectors give the general reader's rows. The `csv` fuzz target shares this check.

use std::io::{Cursor, Read};

use jsift_lexer::Vectors;
use jsift_table::{Columns, CsvOptions, Piece, Table};

fn rows(text: impl Read + Send + 'static, options: CsvOptions) -> Result<Vec<String>, String> {
    let columns = Columns { reply: vec!["reply".into()], ..Columns::default() };
    let mut table = Table::csv(text, &columns, options).map_err(|error| error.to_string())?;
    let (mut piece, mut rows) = (Piece::default(), Vec::new());
    while table.cut(&mut piece).unwrap() {
        while let Some(row) = piece.next_row().unwrap() {
            rows.push(format!("{:?}", row.map(|row| row.cells().collect::<Vec<_>>())));
        }
    }
    Ok(rows)
}

/// Asserts it for `body` on every set of vectors. `settings` choose a header, escape and limit.
#[track_caller]
pub fn check(settings: u8, body: &[u8]) {
    // The first row has a doubled quote, so that no `\"` below it refuses the whole file.
    let head =
        ["id,reply\n1,\"\"\"\"\n", "reply\r\"\"\"\"\r", "id\treply\t\r\n", "sep= \nid reply\n"];
    let text = [head[usize::from(settings & 3)].as_bytes(), body].concat();
    let general = CsvOptions {
        escape: [None, None, Some(b'\\'), Some(b'a')][usize::from(settings >> 2 & 3)],
        max_row_bytes: if settings & 16 == 0 { usize::MAX } else { 70 },
        vectors: None,
    };
    let expected = rows(Cursor::new(text.clone()), general);
    for vectors in Vectors::available() {
        let options = CsvOptions { vectors: Some(vectors), ..general };
        let found = rows(Cursor::new(text.clone()), options);
        assert_eq!(found, expected, "{} with {options:?}", text.escape_ascii());
    }
}
