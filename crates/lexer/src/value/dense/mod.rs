//! A quicker proof that a value with many tokens is valid.
//!
//! Walking such a value is slow, because no processor can predict where its brackets are. Here
//! `pack` gathers the tokens of several blocks into one, and `rules` and `levels` check that block
//! on masks, with no loop over tokens.
//!
//! ```text
//! text     {"name": "Ada", "tags": ["a", "b"], "age": 36}
//! packed   {":",":[","],":36}
//! ```
//!
//! This pass only accepts. It leaves a value that it cannot prove valid to the walk in `grammar`,
//! which finds the exact fault.

mod levels;
mod pack;
mod rules;

use fearless_simd::{dispatch, prelude::*};

use self::pack::{Batch, Packer};
use self::rules::Rules;
use super::observer::Observer;
use super::scalars::Dialect;
use crate::simd::block::{Bits, Block, WIDTH, unlikely};
use crate::simd::vectors::Vectors;

/// True if this pass is likely to beat the walk on the value at `start`, whose block at `base` has
/// these `tokens`. The numbers come from timing both on real replies.
#[inline(always)]
pub(super) fn suits<S: Simd>(
    block: Block<S>,
    tokens: u64,
    text: &[u8],
    start: usize,
    base: usize,
) -> bool {
    // The pass is slow to start, and reads the value from its start.
    if text.len() - base < 4 * WIDTH + 3 * (base - start) {
        return false;
    }
    match tokens.count_ones() {
        ..8 => false,
        // Objects in objects are dense, unless a long string follows, as in a call that writes a file.
        8..20 => {
            block.equal(b'{') & tokens != 0
                && Block::full(block.vector().token(), text, base + 2 * WIDTH).is_some_and(
                    #[inline(always)]
                    |ahead| ahead.equal(b'"') << 1 & ahead.equal(b':') != 0,
                )
        }
        20.. => true,
    }
}

/// The end of the container at `start`, if it is valid and at most 64 levels deep. It may also give
/// up at a number of 64 bytes or more. `observer` is shown no tokens, and may be shown parts of a
/// value that then fails.
#[inline(always)]
pub fn valid_end<O: Observer>(
    text: &[u8],
    start: usize,
    max_depth: usize,
    vectors: Vectors,
    observer: &mut O,
) -> Option<usize> {
    let job = Job { text, start, max_depth, dialect: O::DIALECT, members: O::MEMBERS };
    job.run(vectors, &mut |event| match event {
        Event::Member { key, value } => observer.member(text, key, value),
        Event::WordEscape(at) if O::WORD_ESCAPES => observer.word_escape(text, at),
        Event::WordEscape(_) => {}
    })
}

/// Events are few, so one copy of the pass serves every observer.
enum Event {
    Member { key: usize, value: usize },
    WordEscape(usize),
}

struct Job<'a> {
    text: &'a [u8],
    start: usize,
    max_depth: usize,
    dialect: Dialect,
    members: bool,
}

impl Job<'_> {
    #[inline(never)]
    fn run(&self, vectors: Vectors, report: &mut dyn FnMut(Event)) -> Option<usize> {
        dispatch!(vectors.0, simd => self.run_on(simd, report))
    }

    #[inline(always)]
    fn run_on<S: Simd>(&self, simd: S, report: &mut dyn FnMut(Event)) -> Option<usize> {
        let (mut packer, mut rules) = (Packer::new(self.start), Rules::new(self.max_depth));
        let (mut batch, mut key, mut end) = (Batch::new(), self.start, None);
        while end.is_none() {
            packer.fill(simd, self.text, &mut batch)?;
            let packed = batch.bytes();
            for (bytes, base) in packed.as_chunks().0.iter().zip((0..).step_by(WIDTH)) {
                let found = rules.check(Block::whole(simd, bytes), packed, base, self.dialect)?;
                for index in Bits(if self.members { found.keys | found.values } else { 0 }) {
                    match batch.offset_of(simd, base + index) {
                        at if found.keys >> index & 1 == 1 => key = at,
                        value => report(Event::Member { key, value }),
                    }
                }
                if let Some(index) = found.closer {
                    end = Some(batch.offset_of(simd, base + index) + 1);
                    break;
                }
            }
            if batch.has_word_escapes {
                unlikely();
                let inside = batch.word_escapes().take_while(|&at| end.is_none_or(|end| at < end));
                inside.for_each(|at| report(Event::WordEscape(at)));
            }
        }
        end
    }
}
