//! Finds where a broken container ends.

use fearless_simd::{Simd, dispatch};

use crate::block::{Bits, Block};
use crate::cursor::Cursor;
use crate::strings::Strings;
use crate::value::Failure;
use crate::{Input, Options, fence, marker};

/// Counts brackets outside strings, from a container's fault on. It can pause after any byte.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Skimmer {
    at: usize,
    depth: usize,
    strings: Strings,
}

pub(crate) struct Ending {
    pub end: usize,
    /// Whether the brackets balance there.
    pub closed: bool,
}

impl Skimmer {
    pub fn new(failure: Failure) -> Self {
        Self {
            at: failure.fault.at,
            depth: failure.depth,
            strings: Strings::new(failure.in_string),
        }
    }

    /// The container's end, or `None` if that depends on text still to come.
    pub fn run(&mut self, text: &[u8], input: Input, options: &Options) -> Option<Ending> {
        dispatch!(options.vectors.0, simd => {
            let mut skimmer = *self;
            let ending = skimmer.skim(simd, text, input, options.reasoning);
            *self = skimmer;
            ending
        })
    }

    #[inline(always)]
    fn skim<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        input: Input,
        reasoning: bool,
    ) -> Option<Ending> {
        while let Some(block) = Block::load(simd, text, self.at) {
            let mut boundaries = fence::possible_starts(block);
            if reasoning {
                boundaries |= marker::possible_starts(block)
                    | (block.equal(b'[') & block.maybe_before(block.equal(b'/')));
            }
            let (base, before) = (self.at, *self);
            let balanced = self.count_brackets(block);
            for at in Bits(boundaries).map(|index| base + index) {
                if balanced.is_some_and(|end| end <= at) {
                    break;
                }
                let mut cursor = Cursor::new(text, at);
                let ends_here = is_boundary(&mut cursor, reasoning);
                if cursor.met_end && input == Input::Growing {
                    *self = before;
                    return None;
                }
                if ends_here {
                    return Some(Ending { end: at, closed: false });
                }
            }
            if let Some(end) = balanced {
                return Some(Ending { end, closed: true });
            }
        }
        (input == Input::Complete).then_some(Ending { end: text.len(), closed: false })
    }

    /// Passes over a block, and returns the offset just past the bracket that balances, if any.
    #[inline(always)]
    fn count_brackets<S: Simd>(&mut self, block: Block<S>) -> Option<usize> {
        let outside = !self.strings.scan(block).inside;
        let openers = block.folded().equal(b'{') & outside;
        let closers = block.folded().equal(b'}') & outside;
        let (opened, closed) = (openers.count_ones() as usize, closers.count_ones() as usize);
        if closed >= self.depth {
            for (count, index) in Bits(closers).enumerate() {
                let opened_before = (openers & ((1 << index) - 1)).count_ones() as usize;
                if count + 1 == self.depth + opened_before {
                    return Some(self.at + index + 1);
                }
            }
        }
        self.depth = self.depth + opened - closed;
        self.at += block.len;
        None
    }
}

/// A fence at a line's start, or a reasoning closer at a line's start or end.
fn is_boundary(cursor: &mut Cursor, reasoning: bool) -> bool {
    fence::starts_line(cursor)
        || (reasoning
            && marker::may_start(cursor.text, cursor.at)
            && marker::lone_closer(cursor).is_some_and(|closer| closer.at_line_edge))
}
