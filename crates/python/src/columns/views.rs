//! A column of answers as JSON text, which shares the memory of the replies.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::StringViewBuilder;
use arrow_buffer::Buffer;

/// A view's offset has 31 bits, so a larger buffer is shared in windows that start this far apart.
const WINDOW: usize = 1 << 30;

pub struct Views {
    value: StringViewBuilder,
    /// The replies' buffers by address. An answer that lies in one is a view of it, and no copy.
    sources: Vec<Buffer>,
    /// For each source and window in use, its block in `value`; and the latest of those.
    blocks: HashMap<(usize, usize), u32>,
    latest: Option<((usize, usize), u32)>,
}

impl Views {
    pub fn new(rows: usize, mut sources: Vec<Buffer>) -> Self {
        sources.sort_by_key(Buffer::as_ptr);
        let value = StringViewBuilder::with_capacity(rows);
        Self { value, sources, blocks: HashMap::new(), latest: None }
    }

    pub fn push_null(&mut self) {
        self.value.append_null();
    }

    #[inline]
    pub fn push(&mut self, json: &str) {
        match self.find(json) {
            #[expect(
                unsafe_code,
                reason = "10 to 39% faster than checking each answer's UTF-8 again"
            )]
            // SAFETY: `find` returned a block of this builder and an offset at which the block's
            // memory is the answer's own, so the view is in bounds and is UTF-8.
            Some((block, offset)) => unsafe {
                self.value.append_view_unchecked(block, offset, json.len() as u32)
            },
            None => self.value.append_value(json),
        }
    }

    /// The block and the offset at which `text` lies, if it is part of a source.
    #[inline]
    fn find(&mut self, text: &str) -> Option<(u32, u32)> {
        let index = self
            .sources
            .partition_point(|source| source.as_ptr() <= text.as_ptr())
            .checked_sub(1)?;
        let source = &self.sources[index];
        let offset = text.as_ptr().addr() - source.as_ptr().addr();
        if offset + text.len() > source.len() || text.len() >= WINDOW {
            return None;
        }
        let place = (index, offset / WINDOW);
        let block = match self.latest {
            Some((latest, block)) if latest == place => block,
            _ => *self.blocks.entry(place).or_insert_with(|| {
                let start = place.1 * WINDOW;
                self.value.append_block(
                    source.slice_with_length(start, (source.len() - start).min(2 * WINDOW - 1)),
                )
            }),
        };
        self.latest = Some((place, block));
        Some((block, (offset % WINDOW) as u32))
    }

    pub fn finish(mut self) -> ArrayRef {
        Arc::new(self.value.finish())
    }
}
