//! Prints a table as JSON Lines: `to_lines FILE REPLY_COLUMN [COLUMN...]`.

use std::fs::File;
use std::io::{self, BufReader, Read};

fn main() -> io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().unwrap_or_default();
    let reply = arguments.next().into_iter().collect();
    let columns = jsift_table::Columns { reply, others: arguments.collect() };
    let file = File::open(&path)?;
    let lines: Box<dyn Read> = match path.rsplit('.').next() {
        #[cfg(feature = "parquet")]
        Some("parquet") => Box::new(jsift_table::parquet(file, &columns)?),
        _ => Box::new(jsift_table::csv(file, &columns, 16 << 20)?),
    };
    io::copy(&mut BufReader::with_capacity(64 << 10, lines), &mut io::stdout()).map(drop)
}
