//! Deep nesting, around the depths at which the lexer's stack spills and at which it gives up.

use jsift_lexer::{Fault, FaultKind, Kind, MAX_DEPTH, Options};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::check::{agrees, agrees_in_chunks, is_one_value};
use crate::generate::{chunk_sizes, for_all};

fn limit(max_depth: usize) -> Options {
    Options { max_depth, ..Options::default() }
}

/// Objects and arrays in an order with no short period, so that a misplaced level shows.
fn is_object(level: usize) -> bool {
    level.count_ones() % 2 == 1
}

fn openers(depth: usize) -> String {
    (0..depth).map(|level| if is_object(level) { "{\"k\":" } else { "[" }).collect()
}

/// Each container has a second entry, which is valid only in a container of its kind.
fn nested(depth: usize) -> String {
    let closers = (0..depth).rev().map(|level| if is_object(level) { ",\"z\":0}" } else { ",0]" });
    openers(depth) + "0" + &closers.collect::<String>()
}

#[test]
fn a_value_may_be_as_deep_as_the_limit_and_no_deeper() {
    let limits = [1, 2, 3, 29, 32, 61, 93, 125, 512, MAX_DEPTH - 2];
    for max_depth in limits.into_iter().flat_map(|near| near.max(3) - 2..=near + 2) {
        for depth in max_depth.max(2) - 1..=max_depth + 2 {
            let text = nested(depth);
            let spans = agrees(&text, limit(max_depth));
            assert_eq!((spans.len(), spans[0].range()), (1, 0..text.len()));
            let fault = match spans[0].kind {
                Kind::Broken(broken) => Some(broken.fault),
                _ => None,
            };
            let too_deep = Fault { kind: FaultKind::TooDeep, at: openers(max_depth).len() };
            assert_eq!(fault, (depth > max_depth).then_some(too_deep), "{depth} of {max_depth}");
        }
    }
}

#[test]
fn the_limit_is_512_by_default_and_stays_within_its_range() {
    for (options, deepest) in
        [(Options::default(), 512), (limit(0), 1), (limit(usize::MAX), MAX_DEPTH)]
    {
        let accepts = |text: String| is_one_value(text.as_bytes(), &agrees(&text, options));
        assert!(accepts(nested(deepest)));
        assert!(!accepts(nested(deepest + 1)));
    }
}

#[test]
fn a_closer_of_the_wrong_kind_is_a_fault_at_every_level() {
    for depth in [29, 30, 61, 62, 93, 94, 130] {
        let valid = nested(depth);
        for (at, closer) in valid.match_indices([']', '}']) {
            let mut text = valid.clone();
            text.replace_range(at..=at, if closer == "]" { "}" } else { "]" });
            let Kind::Broken(broken) = agrees(&text, limit(512))[0].kind else { panic!("{text}") };
            assert_eq!(broken.fault, Fault { kind: FaultKind::Malformed, at });
        }
    }
}

/// A valid value whose depth goes to each of `depths` in turn.
fn wander(depths: &[usize], kinds: &[bool]) -> String {
    let (mut text, mut closers) = (String::from("[0"), vec![']']);
    let mut kinds = kinds.iter().cycle();
    for &depth in depths.iter().chain(&[0]) {
        while closers.len() < depth {
            text += if closers.last() == Some(&'}') { ",\"k\":" } else { "," };
            let object = kinds.next() == Some(&true);
            text += if object { "{\"a\":0" } else { "[0" };
            closers.push(if object { '}' } else { ']' });
        }
        text.extend(closers.drain(depth..).rev());
    }
    text
}

#[test]
fn depth_may_rise_and_fall_at_will() {
    let walks = (vec(1..140_usize, 1..8), vec(any::<bool>(), 1..40));
    for_all(300, (walks, 1..200_usize, chunk_sizes()), |((depths, kinds), max_depth, sizes)| {
        let text = wander(&depths, &kinds);
        let accepted = is_one_value(text.as_bytes(), &agrees(&text, limit(max_depth)));
        assert_eq!(accepted, depths.iter().all(|&depth| depth <= max_depth));
        // The second value meets whatever the first left in the spill.
        agrees_in_chunks(text + &nested(100), limit(max_depth), &sizes);
    });
}

#[test]
fn a_block_may_hold_nothing_but_brackets() {
    for depth in (1..200).chain([512, 513, MAX_DEPTH, MAX_DEPTH + 1]) {
        let text = "[".repeat(depth) + &"]".repeat(depth);
        for max_depth in [512, MAX_DEPTH] {
            let accepted = is_one_value(text.as_bytes(), &agrees(&text, limit(max_depth)));
            assert_eq!(accepted, depth <= max_depth);
        }
    }
}
