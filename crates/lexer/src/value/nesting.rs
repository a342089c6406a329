//! The stack of open containers, one bit for each.

use crate::block::unlikely;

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
    /// `stack` needs attention when it leaves `floor..floor + room`.
    floor: u64,
    room: u64,
    /// The number of levels in the [`Spill`].
    spilled: u16,
    max_depth: u16,
}

/// Where each byte of a block stands. A bracket counts with the level that it leaves.
pub(super) struct Levels {
    pub in_object: u64,
    /// Directly inside the outermost container.
    pub top_level: u64,
    /// The closer that ends the value or the opener that passes the limit, if either is here.
    pub stop: u64,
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
        let floor = if spilled == 0 { 0b10 } else { 0b100 };
        let ceiling = 2 << HELD.min(usize::from(max_depth - spilled));
        Self { stack, floor, room: ceiling - floor, spilled, max_depth }
    }

    #[inline(always)]
    pub fn depth(self) -> usize {
        usize::from(self.spilled) + self.stack.ilog2() as usize
    }

    /// Follows a block's brackets, up to the one that ends the value or passes the limit.
    #[inline(always)]
    pub fn walk(&mut self, openers: u64, closers: u64, braces: u64, spill: &mut Spill) -> Levels {
        use core::hint::select_unpredictable as select;

        let brackets = openers | closers;
        let (began_in_object, began_at_top) = (self.stack & 1, u64::from(self.stack < 0b100));
        let (mut into_object, mut into_top, mut rest) = (0, 0, brackets);
        let stop = loop {
            if rest == 0 {
                break 0;
            }
            let bit = rest & rest.wrapping_neg();
            let pushed = self.stack * 2 + u64::from(braces & bit != 0);
            self.stack = select(openers & bit != 0, pushed, self.stack >> 1);
            if self.stack.wrapping_sub(self.floor) >= self.room {
                if self.stack == 1 {
                    break bit;
                }
                match Self::shift(self.stack, self.spilled, self.max_depth, spill) {
                    Some((stack, spilled)) => *self = Self::with(stack, spilled, self.max_depth),
                    None => break bit,
                }
            }
            into_object = select(self.stack & 1 != 0, into_object | bit, into_object);
            into_top = select(self.stack < 0b100, into_top | bit, into_top);
            rest &= rest - 1;
        };
        // The carry runs from each marked bracket through the next one.
        let spread =
            |marks: u64, began: u64| (marks << 1 | began).wrapping_add(!brackets) ^ !brackets;
        Levels {
            in_object: spread(into_object, began_in_object),
            top_level: spread(into_top, began_at_top),
            stop,
        }
    }

    /// Moves levels to or from the spill, and returns the new stack and count. `None` past the limit.
    #[cold]
    fn shift(stack: u64, spilled: u16, max_depth: u16, spill: &mut Spill) -> Option<(u64, u16)> {
        let held = stack.ilog2() as usize;
        if usize::from(spilled) + held > usize::from(max_depth) {
            return None;
        }
        let words = spill.0.get_or_insert([0; _]);
        let used = usize::from(spilled) / MOVED;
        if held > HELD {
            let kept = held - MOVED;
            words[used] = (stack >> kept) as u32;
            Some((1 << kept | stack & ((1 << kept) - 1), spilled + MOVED as u16))
        } else {
            let outer = 1 << MOVED | u64::from(words[used - 1]);
            Some((outer << 1 | stack & 1, spilled - MOVED as u16))
        }
    }
}
