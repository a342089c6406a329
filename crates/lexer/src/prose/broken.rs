//! Finds where a broken container ends.

use fearless_simd::{Simd, dispatch};

use super::cursor::Cursor;
use super::fence;
use super::marker::{self, Marker};
use super::tag::TRIANGLE;
use crate::options::{Input, Options};
use crate::record::balance::Balance;
use crate::simd::block::{Bits, Block, ByteSet, WIDTH};
use crate::simd::strings::Strings;
use crate::value::validator::FaultSite;

/// The first two bytes of what can end a broken container early: an end marker or a fence.
const FIRST_BYTES: ByteSet = ByteSet::of(&[b'<', b'[', TRIANGLE[0], b'`', b'~']);
const SECOND_BYTES: ByteSet = ByteSet::of(&[b'/', b'|', b'c', b'B', TRIANGLE[1], b'`', b'~']);

/// Counts brackets outside strings, from a container's fault on. It can pause after any byte.
#[derive(Debug, Clone, Copy)]
pub(crate) struct EndFinder {
    at: usize,
    balance: Balance,
}

pub(crate) struct Ending {
    pub end: usize,
    /// Whether the brackets balance there.
    pub closed: bool,
}

impl EndFinder {
    pub fn new(text: &[u8], mut site: FaultSite) -> Self {
        // The `[` of a `[/THINK]` is valid where a value is due, so the fault is one byte late.
        if site.depth > 1 && !site.in_string && text[site.fault.at - 1..].starts_with(b"[/") {
            site.fault.at -= 1;
            site.depth -= 1;
        }
        Self {
            at: site.fault.at,
            balance: Balance { depth: site.depth, strings: Strings::new(site.in_string) },
        }
    }

    /// The container's end, or `None` if that depends on text still to come.
    pub fn run(&mut self, text: &[u8], input: Input, options: &Options) -> Option<Ending> {
        dispatch!(options.vectors.0, simd => {
            let mut finder = *self;
            let ending = finder.find(simd, text, input, options.reasoning);
            *self = finder;
            ending
        })
    }

    #[inline(always)]
    fn find<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        input: Input,
        reasoning: bool,
    ) -> Option<Ending> {
        while let Some(block) = Block::load(simd, text, self.at) {
            let boundaries =
                block.among(&FIRST_BYTES) & block.maybe_before(block.among(&SECOND_BYTES));
            let (base, before) = (self.at, *self);
            let balanced = self.balance.pass(block).map(|end| base + end);
            self.at += block.len;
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
            if self.balance.strings.is_open_without(0) {
                self.skip_interior(simd, text);
            }
        }
        (input == Input::Complete).then_some(Ending { end: text.len(), closed: false })
    }

    /// In a string, goes to the next quote or possible boundary.
    #[inline(always)]
    fn skip_interior<S: Simd>(&mut self, simd: S, text: &[u8]) {
        let mut at = self.at;
        while let (Some(block), Some(next)) =
            (Block::full(simd, text, at), Block::full(simd, text, at + 1))
        {
            let stops = block.equal(b'"') | (block.among(&FIRST_BYTES) & next.among(&SECOND_BYTES));
            if stops != 0 {
                at += stops.trailing_zeros() as usize;
                break;
            }
            at += WIDTH;
        }
        self.balance.strings.pass_over(&text[self.at..at]);
        self.at = at;
    }
}

/// A fence at a line's start, or an end marker at a line's start or end.
fn is_boundary(cursor: &mut Cursor, reasoning: bool) -> bool {
    let start = cursor.at;
    fence::starts_line(cursor)
        || (reasoning
            && cursor.text.get(start + 1).is_none_or(|&second| SECOND_BYTES.contains(second))
            && matches!(marker::eat(cursor), Some(Marker::End(..)))
            && marker::is_at_edge(cursor, start))
}
