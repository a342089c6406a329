//! Lists the files behind the paths that the user gave.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::Error;
use crate::error::unsupported;

/// The endings of the files that are read from a folder, before any `.gz` or `.zst`.
const ENDINGS: [&str; 8] = ["jsonl", "ndjson", "json", "csv", "tsv", "parquet", "txt", "md"];
const COMPRESSED: [&str; 3] = ["gz", "zst", "zstd"];

#[derive(Debug, Clone)]
pub(crate) struct Input {
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub name: String,
    /// Its length, if it is a regular file.
    pub size: Option<u64>,
    pub extent: Extent,
}

/// How much of a file is read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Extent {
    Whole,
    /// Whole lines of plain JSON Lines, and the number of the first once that is known.
    Lines {
        bytes: Range<u64>,
        first: Option<u64>,
    },
    /// Row groups of Parquet.
    Groups(Range<usize>),
}

impl Input {
    pub fn file(path: &Path, metadata: &std::fs::Metadata) -> Self {
        Self {
            path: Some(path.to_owned()),
            name: path.display().to_string(),
            size: metadata.is_file().then_some(metadata.len()),
            extent: Extent::Whole,
        }
    }

    /// The stored bytes of its lines, or else of the whole file.
    pub fn open(&self) -> io::Result<io::Take<File>> {
        let path = self.path.as_ref().ok_or_else(|| unsupported("this must be a file"))?;
        let mut file = File::open(path)?;
        let Extent::Lines { bytes, .. } = &self.extent else { return Ok(file.take(u64::MAX)) };
        file.seek(SeekFrom::Start(bytes.start))?;
        Ok(file.take(bytes.end - bytes.start))
    }

    /// The ending that tells its format, in small letters.
    pub fn ending(&self) -> String {
        self.path.as_deref().map(format_ending).unwrap_or_default()
    }

    pub fn error(&self, source: io::Error) -> Error {
        let name = self.name.clone();
        match source.downcast() {
            Ok(problem) => Error::Wrapper { name, problem },
            Err(source) => Error::Input { name, source },
        }
    }
}

pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The ending before any that names a compression.
pub(crate) fn format_ending(path: &Path) -> String {
    if is_compressed(path) { ending(&path.with_extension("")) } else { ending(path) }
}

pub(crate) fn is_compressed(path: &Path) -> bool {
    COMPRESSED.contains(&&*ending(path))
}

#[derive(Debug, Default)]
pub(crate) struct Inputs {
    pub files: Vec<Input>,
    /// Files in folders that are not read, by their endings.
    pub skipped: Vec<PathBuf>,
    pub has_folder: bool,
    /// True if they are a part of an archive, which is known to have replies.
    pub are_slices: bool,
}

impl Inputs {
    pub fn add(&mut self, path: &Path) -> Result<(), Error> {
        if path == "-" {
            let name = "standard input".to_owned();
            self.files.push(Input { path: None, name, size: None, extent: Extent::Whole });
            return Ok(());
        }
        let error = |source| Error::Input { name: path.display().to_string(), source };
        let metadata = path.metadata().map_err(error)?;
        if !metadata.is_dir() {
            self.files.push(Input::file(path, &metadata));
            return Ok(());
        }
        self.has_folder = true;
        let known = self.files.len();
        self.add_folder(path).map_err(|cause| error(cause.into()))?;
        if self.files.len() == known {
            return Err(error(unsupported(&format!(
                "the folder has no file that ends in .{}",
                ENDINGS.join(", .")
            ))));
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> walkdir::Result<()> {
        let is_visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_visible)
        {
            let entry = entry?;
            if entry.file_type().is_file() {
                let input = Input::file(entry.path(), &entry.metadata()?);
                if is_compressed(entry.path()) || ENDINGS.contains(&&*input.ending()) {
                    self.files.push(input);
                } else {
                    self.skipped.push(entry.into_path());
                }
            }
        }
        Ok(())
    }
}
