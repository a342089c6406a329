//! Tables as people save them.

mod agreement;
mod csv;
#[cfg(feature = "parquet")]
mod parquet;

use jsift_table::{Cell, Error, Piece, Table};
use jsift_tree::quote;

/// A JSON object for each row, or `!` and what is wrong with it. Three pieces take turns, as
/// three threads would.
fn lines_of(mut table: Table) -> Result<String, Error> {
    let (mut pieces, mut lines) = (<[Piece; 3]>::default(), Vec::new());
    for turn in (0..3).cycle() {
        let piece = &mut pieces[turn];
        if !table.cut(piece)? {
            break;
        }
        assert_eq!(piece.first(), lines.len() as u64 + 1);
        let names = piece.names().clone();
        while let Some(row) = piece.next_row()? {
            let member = |(name, cell): (&String, Cell)| match cell {
                Cell::Text(text) => format!("{}:{}", quote(name), quote(text)),
                Cell::Json(json) => format!("{}:{json}", quote(name)),
            };
            lines.push(match row {
                Ok(row) => {
                    let members: Vec<_> = names.iter().zip(row.cells()).map(member).collect();
                    format!("{{{}}}\n", members.join(","))
                }
                Err(bad) => match bad.lines {
                    Some(lines) => format!("!{:?} {lines:?}\n", bad.flaw),
                    None => format!("!{:?}\n", bad.flaw),
                },
            });
        }
    }
    Ok(lines.concat())
}
