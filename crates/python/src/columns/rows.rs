//! Builds the columns of some verdicts.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use arrow_array::RecordBatch;
use arrow_array::builder::{Int64Builder, ListBuilder, StringBuilder, StringViewBuilder};
use arrow_buffer::Buffer;
use arrow_schema::{DataType, Field, Schema, SchemaRef};

/// A view's offset has 31 bits, so a larger buffer is shared in windows that start this far apart.
const WINDOW: usize = 1 << 30;

pub fn schema() -> SchemaRef {
    static SCHEMA: LazyLock<SchemaRef> = LazyLock::new(|| {
        Arc::new(Schema::new(vec![
            Field::new("status", DataType::Utf8, false),
            Field::new("reason", DataType::Utf8, true),
            Field::new("span", DataType::new_list(DataType::Int64, true), true),
            Field::new("value", DataType::Utf8View, true),
        ]))
    });
    Arc::clone(&SCHEMA)
}

pub struct Rows {
    status: StringBuilder,
    reason: StringBuilder,
    span: ListBuilder<Int64Builder>,
    value: StringViewBuilder,
    /// The replies' buffers by address. An answer that lies in one is a view of it, and no copy.
    sources: Vec<Buffer>,
    /// For each source and window in use, its block in `value`; and the latest of those.
    blocks: HashMap<(usize, usize), u32>,
    latest: Option<((usize, usize), u32)>,
}

impl Rows {
    pub fn new(rows: usize, sources: &[Buffer]) -> Self {
        let mut sources = sources.to_vec();
        sources.sort_by_key(Buffer::as_ptr);
        Self {
            status: StringBuilder::with_capacity(rows, 6 * rows),
            reason: StringBuilder::with_capacity(rows, rows),
            span: ListBuilder::with_capacity(Int64Builder::with_capacity(2 * rows), rows),
            value: StringViewBuilder::with_capacity(rows),
            sources,
            blocks: HashMap::new(),
            latest: None,
        }
    }

    #[inline]
    pub fn push(&mut self, verdict: jsift::Verdict) {
        self.status.append_value(if verdict.is_ok() { "accept" } else { "reject" });
        self.reason
            .append_option(verdict.as_ref().err().map(|rejection| rejection.reason().code()));
        let Ok(answer) = verdict else {
            self.span.append_null();
            return self.value.append_null();
        };
        self.span.values().append_value(answer.span().start as i64);
        self.span.values().append_value(answer.span().end as i64);
        self.span.append(true);
        match self.find(answer.as_str()) {
            #[expect(
                unsafe_code,
                reason = "10 to 39% faster than checking each answer's UTF-8 again"
            )]
            // SAFETY: `find` returned a block of this builder and an offset at which the block's
            // memory is the answer's own, so the view is in bounds and is UTF-8.
            Some((block, offset)) => unsafe {
                self.value.append_view_unchecked(block, offset, answer.as_str().len() as u32)
            },
            None => self.value.append_value(answer.as_str()),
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

    pub fn finish(mut self) -> RecordBatch {
        let columns = vec![
            Arc::new(self.status.finish()) as _,
            Arc::new(self.reason.finish()) as _,
            Arc::new(self.span.finish()) as _,
            Arc::new(self.value.finish()) as _,
        ];
        RecordBatch::try_new(schema(), columns).expect("the columns are those of the schema")
    }
}
