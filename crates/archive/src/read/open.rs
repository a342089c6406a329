//! Turns an input into UTF-8 text, and finds out how its records are laid out.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use jsift_provider::{REPLY_FIELDS, STOP_FIELDS};
use jsift_table::Columns;

use crate::Options;
use crate::error::unsupported;
use crate::read::inputs::Input;
use crate::read::layout::{self, Layout};

pub(crate) type Text = Box<dyn Read + Send>;

/// `bytes_read` counts what is taken from the input itself, before it is decompressed.
pub(crate) fn open(
    input: &Input,
    options: &Options,
    bytes_read: &Arc<AtomicU64>,
) -> io::Result<(Text, Layout)> {
    let source: Text = match &input.path {
        Some(path) => Box::new(File::open(path)?),
        None => Box::new(io::stdin()),
    };
    let (magic, source) =
        peek(Box::new(Counted(source, Arc::clone(bytes_read))), |head| head.len() >= 4)?;
    let bytes: Text = match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(Named("gzip", flate2::read::MultiGzDecoder::new(source))),
        // The second is a skippable frame, with which parallel compressors start.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(Named("zstd", zstd::Decoder::new(source)?))
        }
        [b'P', b'A', b'R', b'1', ..] if input.size.is_some() => {
            bytes_read.fetch_add(
                input.size.unwrap_or(0).saturating_sub(magic.len() as u64),
                Ordering::Relaxed,
            );
            return Ok((parquet(input, options)?, Layout::Lines));
        }
        _ => source,
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let (head, text) = peek(Box::new(text), layout::is_enough)?;
    Ok(match Layout::of(&head, &input.ending(), options.field.is_some())? {
        Some(layout) => (text, layout),
        None => (
            Box::new(jsift_table::csv(text, &columns(options), options.max_record_bytes)?),
            Layout::CsvRows,
        ),
    })
}

#[cfg(feature = "parquet")]
fn parquet(input: &Input, options: &Options) -> io::Result<Text> {
    let path = input.path.as_ref().ok_or_else(|| unsupported("Parquet must be a file"))?;
    Ok(Box::new(jsift_table::parquet(File::open(path)?, &columns(options))?))
}

#[cfg(not(feature = "parquet"))]
fn parquet(_: &Input, _: &Options) -> io::Result<Text> {
    Err(unsupported("this is Parquet, and jsift was built without its `parquet` feature"))
}

fn columns(options: &Options) -> Columns {
    let column = |pointer: &jsift_tree::Pointer| pointer.steps().first().cloned();
    let usual =
        REPLY_FIELDS.into_iter().chain(["messages", "conversations", "choices", "candidates"]);
    let reply = options
        .field
        .as_ref()
        .and_then(column)
        .map_or_else(|| usual.map(str::to_owned).collect(), |named| vec![named]);
    let about_reply = [
        "id",
        "custom_id",
        "model",
        "done",
        "object",
        "type",
        "status",
        "incomplete_details",
        "error",
    ]
    .into_iter()
    .chain(STOP_FIELDS)
    .map(str::to_owned);
    let others = options
        .id
        .iter()
        .chain(&options.other_fields)
        .filter_map(column)
        .chain(about_reply)
        .collect();
    Columns { reply, others }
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
