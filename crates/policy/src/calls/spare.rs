//! The index that a thread keeps from one reply to the next, which spares two allocations for each.

use std::cell::Cell;

use jsift_tree::Index;

/// An index that has grown past so many tokens is freed.
const MOST_TOKENS: usize = 1 << 16;

#[inline(always)]
pub(super) fn with_index<T>(work: impl FnOnce(&mut Index) -> T) -> T {
    thread_local!(static SPARE: Cell<Option<Box<Index>>> = const { Cell::new(None) });
    let mut index = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let result = work(&mut index);
    if index.capacity() <= MOST_TOKENS {
        _ = SPARE.try_with(|spare| spare.set(Some(index)));
    }
    result
}
