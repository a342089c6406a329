//! Opens an input as a table, or as UTF-8 text whose records are laid out in a known way.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;
use jsift_table::{CsvOptions, Table};

use crate::Options;
#[cfg(not(feature = "parquet"))]
use crate::error::unsupported;
use crate::read::cells;
use crate::read::inputs::{Extent, Input};
use crate::read::layout::{self, Layout};

pub(crate) type Text = Box<dyn Read + Send>;

/// The widest window that `zstd --long` writes. Memory is taken only as a file asks for it.
const ZSTD_WINDOW_LOG: u32 = if usize::BITS > 32 { 31 } else { 30 };

pub(crate) enum Opened {
    Text(Text, Layout),
    Table(Table),
}

/// What stands between a file's bytes and its records.
pub(crate) enum Packing {
    Gzip,
    Zstd,
    Parquet,
    Utf16,
    None,
}

impl Packing {
    /// `magic` is at least the first four bytes, if there are so many.
    pub fn of(magic: &[u8]) -> Self {
        match magic {
            [0x1f, 0x8b, ..] => Self::Gzip,
            // The second is a skippable frame, with which parallel compressors start.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [b'P', b'A', b'R', b'1', ..] => Self::Parquet,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Self::Utf16,
            _ => Self::None,
        }
    }
}

/// `bytes_read` counts what is taken from the input itself, before it is decompressed.
pub(crate) fn open(
    input: &Input,
    options: &Options,
    bytes_read: &Arc<AtomicU64>,
) -> io::Result<Opened> {
    let source: Text = match &input.path {
        Some(_) => Box::new(input.open()?),
        None => Box::new(io::stdin()),
    };
    let source = Box::new(Counted(source, Arc::clone(bytes_read)));
    if let Extent::Lines { .. } = input.extent {
        return Ok(Opened::Text(source, Layout::Lines));
    }
    let (magic, source) = peek(source, |head| head.len() >= 4)?;
    let bytes: Text = match Packing::of(&magic) {
        Packing::Gzip => Box::new(Named("gzip", Gzip::new(source))),
        Packing::Zstd => {
            let mut decoder = zstd::Decoder::new(source)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG)?;
            Box::new(Named("zstd", decoder))
        }
        Packing::Parquet if input.size.is_some() => {
            bytes_read.fetch_add(
                input.size.unwrap_or(0).saturating_sub(magic.len() as u64),
                Ordering::Relaxed,
            );
            return parquet(input, options).map(Opened::Table);
        }
        _ => source,
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let (head, text) = peek(Box::new(text), layout::is_enough)?;
    Ok(match Layout::of(&head, &input.ending(), options.field.is_some())? {
        Some(layout) => Opened::Text(text, layout),
        None => {
            let csv = CsvOptions {
                escape: options.csv_escape,
                max_row_bytes: options.max_record_bytes,
                vectors: Some(options.vectors),
            };
            Opened::Table(Table::csv(text, &cells::wanted(options), csv)?)
        }
    })
}

#[cfg(feature = "parquet")]
fn parquet(input: &Input, options: &Options) -> io::Result<Table> {
    let mut table = Table::parquet(input.open()?.into_inner(), &cells::wanted(options))?;
    if let Extent::Groups(groups) = &input.extent {
        table.keep_groups(groups.clone())?;
    }
    Ok(table)
}

#[cfg(not(feature = "parquet"))]
fn parquet(_: &Input, _: &Options) -> io::Result<Table> {
    Err(unsupported("this is Parquet, and jsift was built without its `parquet` feature"))
}

/// The start of a stream, up to where it `is_enough`, and the whole stream again.
fn peek(mut stream: Text, is_enough: fn(&[u8]) -> bool) -> io::Result<(Vec<u8>, Text)> {
    let (mut head, mut piece) = (Vec::new(), [0; 8192]);
    while !is_enough(&head) {
        match read(&mut stream, &mut piece)? {
            // A terminal would wait for a second end of input.
            0 => return Ok((head.clone(), Box::new(Cursor::new(head)))),
            len => head.extend_from_slice(&piece[..len]),
        }
    }
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// One read, however many signals arrive.
pub(crate) fn read(stream: &mut Text, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match stream.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            done => return done,
        }
    }
}

struct Counted(Text, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| _ = self.1.fetch_add(len as u64, Ordering::Relaxed))
    }
}

/// Reads gzip members one after another. Tapes and `dd` pad them with zeros, which are skipped.
struct Gzip(Option<GzDecoder<BufReader<Text>>>);

impl Gzip {
    fn new(source: Text) -> Self {
        Self(Some(GzDecoder::new(BufReader::with_capacity(32 << 10, source))))
    }
}

impl Read for Gzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let len = member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            let rest = member.get_mut().fill_buf()?;
            match rest.iter().take_while(|&&byte| byte == 0).count() {
                _ if rest.is_empty() => self.0 = None,
                0 => self.0 = self.0.take().map(|ended| GzDecoder::new(ended.into_inner())),
                zeros => member.get_mut().consume(zeros),
            }
        }
        Ok(0)
    }
}

/// A decoder whose errors say what it was decoding.
struct Named<R>(&'static str, R);

impl<R: Read> Read for Named<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let explain = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("the {} data is corrupt or cut off ({error})", self.0),
            )
        };
        self.1.read(buffer).map_err(explain)
    }
}
