//! An archive: some files, and how to find the replies in them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jsift_lexer::Vectors;
use jsift_tree::Pointer;
use same_file::Handle;

use crate::Error;
use crate::read::inputs::Inputs;

/// How to read an archive.
#[derive(Debug, Clone)]
pub struct Options {
    /// Where the reply is in each record. By default its format is recognised.
    pub field: Option<Pointer>,
    /// Where the id is. By default it is the format's own.
    pub id: Option<Pointer>,
    /// Where the records are in a JSON file; `*` is every element or member. By default they are found.
    pub records: Option<Pointer>,
    /// The byte that escapes a quote in CSV. By default a quote is doubled.
    pub csv_escape: Option<u8>,
    /// Other fields that the job will ask for. Of a Parquet file only known columns are read.
    pub other_fields: Vec<Pointer>,
    /// The longest record, in bytes. 256 MiB by default.
    pub max_record_bytes: usize,
    /// How many threads work. By default, one for each core.
    pub threads: usize,
    /// The instructions to read records with. Every set gives the same entries.
    pub vectors: Vectors,
}

impl Default for Options {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            field: None,
            id: None,
            records: None,
            csv_escape: None,
            other_fields: Vec::new(),
            max_record_bytes: 256 << 20,
            threads,
            vectors: Vectors::best(),
        }
    }
}

/// Files and folders of replies.
#[derive(Debug)]
pub struct Archive {
    pub(crate) inputs: Inputs,
    pub(crate) options: Options,
    pub(crate) bytes_read: Arc<AtomicU64>,
}

impl Archive {
    /// Lists the files behind `paths`, a folder's in sorted order. `-` is standard input.
    ///
    /// # Errors
    /// If a path is missing, or a folder has no file to read.
    pub fn open(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: Options,
    ) -> Result<Self, Error> {
        let mut inputs = Inputs::default();
        paths.into_iter().try_for_each(|path| inputs.add(path.as_ref()))?;
        Ok(Self { inputs, options, bytes_read: Arc::default() })
    }

    /// The files in its folders that are not read, since their endings are of no known format.
    pub fn skipped(&self) -> &[PathBuf] {
        &self.inputs.skipped
    }

    /// Its size as stored, unless it has a pipe.
    pub fn size(&self) -> Option<u64> {
        self.inputs.files.iter().map(|input| input.size).sum()
    }

    /// How many of its stored bytes have been read so far. Another thread may ask.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

    /// The name of the input that is the same regular file as `file`, under whatever path.
    pub(crate) fn input_that_is(&self, file: &Handle) -> Option<&str> {
        let metadata = file.as_file().metadata().ok().filter(std::fs::Metadata::is_file)?;
        let same = self.inputs.files.iter().find(|input| match &input.path {
            // Only files of the same size are opened, and so no pipe is.
            Some(path) => {
                input.size == Some(metadata.len())
                    && Handle::from_path(path).is_ok_and(|input| input == *file)
            }
            None => Handle::stdin().is_ok_and(|input| input == *file),
        });
        same.map(|input| &*input.name)
    }
}
