//! Cuts an archive into slices that separate processes can read, with the entries of the whole.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use jsift_lexer::Vectors;
use jsift_lexer::line::{BOM, count_breaks};
use serde::{Deserialize, Serialize};

use crate::engine::MAX_RECORDS_BEFORE_A_REPLY;
use crate::error::unsupported;
use crate::read::inputs::{Extent, Input, Inputs};
use crate::read::layout::Layout;
use crate::read::ollama;
use crate::read::open::{Opened, Packing, open};
use crate::read::wrapper::probe;
use crate::{Archive, Error, Missing, Options};

/// A file, or some whole records of one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slice {
    /// The file.
    pub path: PathBuf,
    /// About how many of its stored bytes the slice has.
    pub bytes: u64,
    /// The file's size when it was cut. The cuts fit no other file.
    file_bytes: u64,
    extent: Extent,
}

impl Archive {
    /// Its slices, in order. A plain file of JSON Lines or Parquet is cut into slices of about
    /// `bytes`. Any other file is one slice.
    ///
    /// Lines are not counted here, since that means reading them all. Before the slices are read,
    /// give each one's [`Slice::count_lines`] to [`Slice::number_lines`].
    ///
    /// # Errors
    /// If an input is no regular file or cannot be opened, or the first records have no reply.
    pub fn slices(&self, bytes: u64) -> Result<Vec<Slice>, Error> {
        let mut slices = Vec::new();
        for input in &self.inputs.files {
            let (Some(path), Some(file_bytes)) = (&input.path, input.size) else {
                return Err(input.error(unsupported("only a regular file can be shared out")));
            };
            let count = (file_bytes + bytes / 2) / bytes.max(1);
            let mut extents = match count {
                0 | 1 => Vec::new(),
                _ => self.cut(input, file_bytes / count).map_err(|error| input.error(error))?,
            };
            if extents.len() < 2 {
                extents = vec![(Extent::Whole, file_bytes)];
            }
            let slice = |(extent, bytes)| Slice { path: path.clone(), bytes, file_bytes, extent };
            slices.extend(extents.into_iter().map(slice));
        }
        self.check_for_replies()?;
        Ok(slices)
    }

    /// Some slices of an archive, which was opened with the same `options`. Each entry has its
    /// `file`, and the `line` that it has in the whole file.
    ///
    /// # Errors
    /// If a file is missing, or has another size than it had.
    pub fn of_slices(slices: &[Slice], options: Options) -> Result<Self, Error> {
        let files = slices.iter().map(Slice::input).collect::<Result<_, _>>()?;
        let inputs = Inputs { files, has_folder: true, are_slices: true, ..Inputs::default() };
        Ok(Self { inputs, options, bytes_read: Arc::default() })
    }

    /// The extents of a file with their sizes, or none if its records must be read from the start.
    fn cut(&self, input: &Input, bytes: u64) -> io::Result<Vec<(Extent, u64)>> {
        let options = &self.options;
        let (mut file, mut magic) = (BufReader::new(input.open()?), Vec::new());
        file.by_ref().take(4).read_to_end(&mut magic)?;
        Ok(match (Packing::of(&magic), open(input, options, &Arc::default())?) {
            (Packing::Parquet, Opened::Table(table)) => cut_groups(&table.group_bytes(), bytes),
            (Packing::None, Opened::Text(mut text, Layout::Lines)) if options.records.is_none() => {
                let (field, limit) = (options.field.as_ref(), options.max_record_bytes);
                if probe(&mut text, Layout::Lines, field, limit)?.is_some() {
                    return Ok(Vec::new());
                }
                let start = if magic.starts_with(BOM) { BOM.len() as u64 } else { 0 };
                cut_lines(file, start..input.size.unwrap_or(start), bytes, limit as u64)?
            }
            _ => Vec::new(),
        })
    }

    /// One slice may well have no reply, so this is judged once, on the archive's first records.
    fn check_for_replies(&self) -> Result<(), Error> {
        let mut seen = 0;
        let outcome = self.process(
            |entry, (count, has_reply): &mut (usize, bool)| {
                *count += 1;
                *has_reply |= !matches!(entry.missing, Some(Missing::BadRecord(_)));
            },
            |part| {
                let (count, has_reply) = std::mem::take(part);
                seen += count;
                if has_reply || seen > MAX_RECORDS_BEFORE_A_REPLY {
                    return Err(Error::Stopped);
                }
                Ok(())
            },
        );
        outcome.or_else(|error| if matches!(error, Error::Stopped) { Ok(()) } else { Err(error) })
    }
}

impl Slice {
    /// True if a later slice's line numbers depend on how many lines this one has.
    pub fn needs_counting(&self) -> bool {
        matches!(&self.extent, Extent::Lines { bytes, .. } if bytes.end < self.file_bytes)
    }

    /// How many lines it has, if it [needs counting](Self::needs_counting), or else 0.
    ///
    /// # Errors
    /// If the file cannot be read, or has another size than it had.
    pub fn count_lines(&self) -> Result<u64, Error> {
        if !self.needs_counting() {
            return Ok(0);
        }
        let input = self.input()?;
        let count = || {
            let (mut text, mut lines) = (BufReader::with_capacity(256 << 10, input.open()?), 0);
            loop {
                let piece = text.fill_buf()?;
                let len = piece.len();
                if len == 0 {
                    return Ok(lines);
                }
                lines += count_breaks(piece, Vectors::best()) as u64;
                text.consume(len);
            }
        };
        count().map_err(|error| input.error(error))
    }

    /// Tells all of an archive's `slices` where they start, from the `counts` of their lines.
    pub fn number_lines(slices: &mut [Self], counts: impl IntoIterator<Item = u64>) {
        let mut next = 1;
        for (slice, count) in slices.iter_mut().zip(counts) {
            if let Extent::Lines { first, .. } = &mut slice.extent {
                *first = Some(next);
            }
            next = if slice.needs_counting() { next + count } else { 1 };
        }
    }

    fn input(&self) -> Result<Input, Error> {
        let error = |source| Error::Input { name: self.path.display().to_string(), source };
        let input = Input::file(&self.path, &self.path.metadata().map_err(error)?);
        if input.size != Some(self.file_bytes) {
            let cause = format!("it is not the file of {} bytes that was listed", self.file_bytes);
            return Err(error(unsupported(&cause)));
        }
        Ok(Input { extent: self.extent.clone(), ..input })
    }
}

/// Runs of row groups, given the `sizes` of all.
fn cut_groups(sizes: &[u64], bytes: u64) -> Vec<(Extent, u64)> {
    let (mut extents, mut start, mut taken) = (Vec::new(), 0, 0u64);
    for (end, &size) in (1..).zip(sizes) {
        taken = taken.saturating_add(size);
        if sizes.get(end).is_none_or(|next| taken.saturating_add(next / 2) >= bytes) {
            extents.push((Extent::Groups(start..end), taken));
            (start, taken) = (end, 0);
        }
    }
    extents
}

fn cut_lines(
    mut file: impl BufRead + Seek,
    Range { mut start, end: last }: Range<u64>,
    bytes: u64,
    record_limit: u64,
) -> io::Result<Vec<(Extent, u64)>> {
    let mut extents = Vec::new();
    while start < last {
        let mut end = start + bytes;
        if end < last {
            file.seek(SeekFrom::Start(end))?;
            end += skip_to_cut(&mut file, record_limit)?;
        }
        end = end.min(last);
        extents.push((Extent::Lines { bytes: start..end, first: None }, end - start));
        start = end;
    }
    Ok(extents)
}

/// Passes lines until the next one's verdict cannot depend on them, and returns their length.
fn skip_to_cut(text: &mut impl BufRead, record_limit: u64) -> io::Result<u64> {
    let (mut len, mut line) = (text.skip_until(b'\n')?, Vec::new());
    while !text.fill_buf()?.is_empty() {
        line.clear();
        len += text.by_ref().take(record_limit).read_until(b'\n', &mut line)?;
        let record = line.strip_prefix(BOM).unwrap_or(&line).trim_ascii();
        if !line.ends_with(b"\n") {
            len += text.skip_until(b'\n')?;
        } else if !record.is_empty() && !ollama::is_unfinished(record) {
            break;
        }
    }
    Ok(len as u64)
}
