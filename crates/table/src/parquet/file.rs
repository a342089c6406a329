//! A file that several threads read at once. The `parquet` crate's own reader seeks, and so
//! would move the position under another thread.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::reader::{ChunkReader, Length};

use super::guard::corrupt;

/// Enough for most headers of pages.
const HEADER_BYTES: usize = 1024;

pub(super) struct SharedFile {
    file: Arc<File>,
    len: u64,
    spare: SpareBuffers,
}

/// Buffers of pages that have been read. Fresh memory would cost more than the reading, and the
/// threads would wait for each other in the kernel.
type SpareBuffers = Arc<Mutex<Vec<Vec<u8>>>>;

/// Smaller buffers are cheap to allocate, and larger ones are not worth keeping.
const REUSED_SIZES: Range<usize> = 64 << 10..8 << 20;

struct Page {
    buffer: Vec<u8>,
    spare: SpareBuffers,
}

impl AsRef<[u8]> for Page {
    fn as_ref(&self) -> &[u8] {
        &self.buffer
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if let Ok(mut spare) = self.spare.lock()
            && REUSED_SIZES.contains(&self.buffer.len())
        {
            spare.push(std::mem::take(&mut self.buffer));
        }
    }
}

impl SharedFile {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { len: file.metadata()?.len(), file: Arc::new(file), spare: Arc::default() })
    }

    fn at(&self, offset: u64) -> ReadAt {
        ReadAt { file: Arc::clone(&self.file), offset }
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<ReadAt>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(HEADER_BYTES, self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if length as u64 > self.len.saturating_sub(start) {
            return Err(corrupt("a part of it lies past its end"));
        }
        let spare = REUSED_SIZES.contains(&length).then(|| self.spare.lock().ok()?.pop()).flatten();
        let mut page = Page { buffer: spare.unwrap_or_default(), spare: Arc::clone(&self.spare) };
        page.buffer.resize(length, 0);
        self.at(start).read_exact(&mut page.buffer)?;
        Ok(Bytes::from_owner(page))
    }
}

pub(super) struct ReadAt {
    file: Arc<File>,
    offset: u64,
}

impl Read for ReadAt {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let len = std::os::unix::fs::FileExt::read_at(&*self.file, buffer, self.offset)?;
        #[cfg(windows)]
        let len = std::os::windows::fs::FileExt::seek_read(&*self.file, buffer, self.offset)?;
        self.offset += len as u64;
        Ok(len)
    }
}
