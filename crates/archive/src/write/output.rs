//! Where results go: standard output, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use same_file::Handle;
use tempfile::TempPath;

use crate::read::inputs::ending;
use crate::{Archive, Error};

/// An output that is never one of the archive's inputs. Dropped before [`Self::finish`], it leaves
/// no file, and an earlier one unharmed.
pub struct Output {
    writer: Writer,
    /// The file that is being written, and the name that it will take.
    rename: Option<(TempPath, PathBuf)>,
}

enum Writer {
    Stdout(io::Stdout),
    Plain(File),
    Gzip(GzEncoder<File>),
    Zstd(zstd::Encoder<'static, File>),
}

impl Output {
    /// Standard output.
    ///
    /// # Errors
    /// If it is redirected to one of the archive's files.
    pub fn stdout(archive: &Archive) -> Result<Self, Error> {
        refuse_input(Handle::stdout(), archive)?;
        Ok(Self { writer: Writer::Stdout(io::stdout()), rename: None })
    }

    /// A file, compressed if its name ends in `.gz` or `.zst`. `-` is standard output.
    ///
    /// # Errors
    /// If it is one of the archive's files, or cannot be made.
    pub fn create(path: &Path, archive: &Archive) -> Result<Self, Error> {
        if path == "-" {
            return Self::stdout(archive);
        }
        let unusable = |error: io::Error| {
            Error::Settings(format!("cannot write {}: {}", path.display(), error.kind()))
        };
        let (file, rename) = match path.metadata() {
            // A device or a pipe cannot be replaced, and has no earlier contents to protect.
            Ok(existing) if !existing.is_file() => {
                (File::options().write(true).open(path).map_err(unusable)?, None)
            }
            existing => {
                refuse_input(Handle::from_path(path), archive)?;
                let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
                let (file, partial) = partial_file(&target, existing.ok()).map_err(unusable)?;
                (file, Some((partial, target)))
            }
        };
        let writer = match &*ending(path) {
            "gz" => Writer::Gzip(GzEncoder::new(file, flate2::Compression::default())),
            "zst" | "zstd" => {
                let mut encoder = zstd::Encoder::new(file, 0)?;
                encoder.include_checksum(true)?;
                Writer::Zstd(encoder)
            }
            _ => Writer::Plain(file),
        };
        Ok(Self { writer, rename })
    }

    /// The hidden file that is written until [`Self::finish`], for a signal handler to remove.
    pub fn partial_path(&self) -> Option<&Path> {
        self.rename.as_ref().map(|(partial, _)| &**partial)
    }

    /// Ends the output, and gives a file its name.
    ///
    /// # Errors
    /// If the last bytes cannot be written.
    pub fn finish(self) -> Result<(), Error> {
        let file = match self.writer {
            Writer::Stdout(mut stdout) => return Ok(stdout.flush()?),
            Writer::Plain(file) => file,
            Writer::Gzip(encoder) => encoder.finish()?,
            Writer::Zstd(encoder) => encoder.finish()?,
        };
        let Some((partial, target)) = self.rename else { return Ok(()) };
        // An earlier output is given up only for one that is on the disk.
        if target.exists() {
            file.sync_data()?;
        }
        Ok(partial.persist(target).map_err(io::Error::from)?)
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.writer {
            Writer::Stdout(writer) => writer,
            Writer::Plain(writer) => writer,
            Writer::Gzip(writer) => writer,
            Writer::Zstd(writer) => writer,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

fn refuse_input(output: io::Result<Handle>, archive: &Archive) -> Result<(), Error> {
    match output.ok().and_then(|output| archive.input_that_is(&output)) {
        Some(name) => Err(Error::Settings(format!("the output is also an input: {name}"))),
        None => Ok(()),
    }
}

/// A hidden file beside `target`, with the permissions of the file that it replaces, or a new one's.
fn partial_file(target: &Path, replaced: Option<fs::Metadata>) -> io::Result<(File, TempPath)> {
    let folder = target.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let create = |path: &Path| File::create_new(path);
    let (file, path) = tempfile::Builder::new()
        .prefix(".jsift-")
        .suffix(".partial")
        .make_in(folder, create)?
        .into_parts();
    if let Some(replaced) = replaced {
        file.set_permissions(replaced.permissions())?;
    }
    Ok((file, path))
}
