//! The stack of open containers, one bit for each.

use crate::simd::block::unlikely;

/// The highest nesting limit that can be set.
pub const MAX_DEPTH: usize = 4096;

/// How many levels are kept in a word, and how many move to or from the [`Spill`] at once.
const HELD: usize = 61;
const MOVED: usize = 32;

/// The outer levels of a deeply nested value. Few replies need it, so it is cleared on first use.
#[derive(Debug, Clone, Default)]
pub(crate) struct Spill(Option<[u32; MAX_DEPTH / MOVED]>);

#[derive(Debug, Clone, Copy)]
pub(super) struct Nesting {
    /// A one, then a bit for each level, innermost last: one for an object, zero for an array.
    stack: u64,
    /// Below `floor` a pop ends the value or needs the spill. From `ceiling` on, a push
    /// passes the limit or needs it.
    floor: u64,
    ceiling: u64,
    /// The number of levels in the [`Spill`].
    spilled: u16,
    max_depth: u16,
}

impl Nesting {
    #[inline(always)]
    pub fn new(object: bool, max_depth: usize) -> Self {
        let stack = 0b10 | u64::from(object);
        if (HELD..=MAX_DEPTH).contains(&max_depth) {
            return Self { max_depth: max_depth as u16, ..Self::with(stack, 0, HELD as u16) };
        }
        unlikely();
        Self::with(stack, 0, max_depth.clamp(1, MAX_DEPTH) as u16)
    }

    #[inline(always)]
    fn with(stack: u64, spilled: u16, max_depth: u16) -> Self {
        // While levels are spilled two stay held, so that one held level means the top level.
        let floor = if spilled == 0 { 0b100 } else { 0b1000 };
        let ceiling = 1 << HELD.min(usize::from(max_depth - spilled));
        Self { stack, floor, ceiling, spilled, max_depth }
    }

    #[inline(always)]
    pub fn depth(self) -> usize {
        usize::from(self.spilled) + self.stack.ilog2() as usize
    }

    #[inline(always)]
    pub fn max_depth(self) -> usize {
        self.max_depth.into()
    }

    #[inline(always)]
    pub fn is_at_top(self) -> bool {
        self.stack < 0b100
    }

    #[inline(always)]
    pub fn is_in_object(self) -> bool {
        self.stack & 1 == 1
    }

    /// Opens a container, unless that would pass the limit.
    #[inline(always)]
    pub fn push(&mut self, object: bool, spill: &mut Spill) -> bool {
        if self.stack >= self.ceiling {
            unlikely();
            if self.depth() == usize::from(self.max_depth) {
                return false;
            }
            let stack = spill.store(self.stack, self.spilled);
            *self = Self::with(stack, self.spilled + MOVED as u16, self.max_depth);
        }
        self.stack = self.stack * 2 + u64::from(object);
        true
    }

    /// Closes a container, unless it is the outermost.
    #[inline(always)]
    pub fn pop(&mut self, spill: &Spill) -> bool {
        if self.stack < self.floor {
            let Some(spilled) = self.spilled.checked_sub(MOVED as u16) else { return false };
            unlikely();
            *self = Self::with(spill.restore(self.stack, spilled), spilled, self.max_depth);
        }
        self.stack >>= 1;
        true
    }
}

impl Spill {
    /// Takes the outer levels of a full `stack`, and returns the rest.
    #[cold]
    fn store(&mut self, stack: u64, spilled: u16) -> u64 {
        const KEPT: usize = HELD - MOVED;
        self.0.get_or_insert([0; _])[usize::from(spilled) / MOVED] = (stack >> KEPT) as u32;
        1 << KEPT | stack & ((1 << KEPT) - 1)
    }

    /// Puts the latest stored levels back under the two that are left of `stack`.
    #[cold]
    fn restore(&self, stack: u64, spilled: u16) -> u64 {
        let outer = self.0.as_ref().map_or(0, |words| words[usize::from(spilled) / MOVED]);
        (1 << MOVED | u64::from(outer)) << 2 | stack & 0b11
    }
}
