//! Marks the characters in which two texts differ.

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// The characters that are kept at each end of a long stretch that both texts have.
const CONTEXT: usize = 30;
/// The characters that are kept at each end of a long stretch that differs.
const CHANGE: usize = 120;
/// Aligning takes quadratic time. Past this, all from the first change to the last is marked.
const MOST_WORDS: usize = 2000;
/// Past this too, since so many marks tell less than one.
const MOST_CHANGES: usize = 24;

/// A stretch of one of two texts.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
pub enum Piece {
    /// The other text has it too.
    Same(String),
    /// The other text lacks it. If it is empty, the other has something more here.
    Changed(String),
    /// So many characters of the stretch around it are left out.
    Gap(usize),
}

impl Piece {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Same(text) | Self::Changed(text) => size_of::<Self>() + text.len(),
            Self::Gap(_) => size_of::<Self>(),
        }
    }
}

/// Each text in pieces. An empty text has none.
pub(super) fn mark(left: &str, right: &str) -> [Vec<Piece>; 2] {
    let changes = changes([left, right]);
    std::array::from_fn(|side| {
        let (text, mut done, mut pieces) = ([left, right][side], 0, Vec::new());
        for change in changes.iter().filter(|_| !text.is_empty()) {
            let (start, end) = change[side];
            pieces.extend(abridge(&text[done..start], CONTEXT, Piece::Same));
            pieces.extend(abridge(&text[start..end], CHANGE, Piece::Changed));
            done = end;
        }
        pieces.extend(abridge(&text[done..], CONTEXT, Piece::Same));
        pieces.retain(|piece| *piece != Piece::Same(String::new()));
        pieces
    })
}

/// Where a change starts and ends in each text, in bytes.
type Change = [(usize, usize); 2];

/// Whole words are aligned first, since single letters match by chance.
fn changes(texts: [&str; 2]) -> Vec<Change> {
    if texts[0] == texts[1] {
        return Vec::new();
    }
    let whole = narrow(texts, texts.map(|text| (0, text.len())));
    let words = [0, 1].map(|side| {
        let middle = &texts[side][whole[side].0..whole[side].1];
        Vec::from_iter(words(middle).take(MOST_WORDS + 1))
    });
    if words[0].len() + words[1].len() > MOST_WORDS {
        return vec![whole];
    }
    // Only the steps' lengths are used: an insertion's place in the other text may be stale.
    let (mut words_left, mut at) = (words.each_ref().map(|it| it.iter()), whole.map(|it| it.0));
    let mut changes = Vec::new();
    for step in capture_diff_slices(Algorithm::Myers, &words[0], &words[1]) {
        let stretch = [(0, step.old_range()), (1, step.new_range())].map(|(side, range)| {
            let start = at[side];
            at[side] +=
                words_left[side].by_ref().take(range.len()).map(|it| it.len()).sum::<usize>();
            (start, at[side])
        });
        if step.tag() != DiffTag::Equal {
            changes.push(narrow(texts, stretch));
        }
    }
    if changes.len() > MOST_CHANGES { vec![whole] } else { changes }
}

/// Runs of letters and digits, and each other character alone.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let run = text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
        let word;
        (word, text) = text.split_at(run.max(first.len_utf8()));
        Some(word)
    })
}

/// Leaves out of a change what both texts have at its start and at its end.
fn narrow(texts: [&str; 2], change: Change) -> Change {
    let [left, right] = [0, 1].map(|side| &texts[side][change[side].0..change[side].1]);
    let prefix = common_prefix(left, right);
    let suffix = common_bytes(left[prefix..].chars().rev(), right[prefix..].chars().rev());
    change.map(|(start, end)| (start + prefix, end - suffix))
}

pub(super) fn common_prefix(left: &str, right: &str) -> usize {
    common_bytes(left.chars(), right.chars())
}

fn common_bytes(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).map(|(c, _)| c.len_utf8()).sum()
}

fn abridge(text: &str, kept: usize, piece: fn(String) -> Piece) -> Vec<Piece> {
    let length = text.chars().count();
    if length <= 3 * kept {
        return vec![piece(text.to_owned())];
    }
    let (head, tail) = (text.chars().take(kept), text.chars().skip(length - kept));
    vec![piece(head.collect()), Piece::Gap(length - 2 * kept), piece(tail.collect())]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn draw(left: &str, right: &str) -> [String; 2] {
        let draw = |piece: Piece| match piece {
            Piece::Same(text) => text,
            Piece::Changed(text) => format!("[{text}]"),
            Piece::Gap(length) => format!("<{length}>"),
        };
        mark(left, right).map(|pieces| pieces.into_iter().map(draw).collect())
    }

    #[test]
    fn only_the_characters_that_differ_are_marked() {
        assert_eq!(
            draw("a \u{c}rac b 18", r"a \frac b 19"),
            ["a [\u{c}]rac b 1[8]", r"a [\f]rac b 1[9]"]
        );
        assert_eq!(draw("é (x)", r"é \(x)"), ["é [](x)", r"é [\](x)"]);
        assert_eq!(draw("", "7"), ["", "[7]"]);
    }

    #[test]
    fn long_stretches_keep_their_ends() {
        let (long, end) = ("x".repeat(100), "x".repeat(30));
        let [left, _] = draw(&format!("{long}1"), &format!("{long}2"));
        assert_eq!(left, format!("{end}<40>{end}[1]"));
        let [left, _] = draw(&"a ".repeat(5000), &"b,".repeat(5000));
        assert_eq!(left, format!("[{0}]<9760>[{0}]", "a ".repeat(60)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, ..Default::default() })]

        #[test]
        fn the_pieces_spell_each_text_and_the_unmarked_ones_agree(left in "[aé ,]{0,20}", right in "[aé ,]{0,20}") {
            let drawn = draw(&left, &right);
            prop_assert_eq!(drawn.each_ref().map(|it| it.replace(['[', ']'], "")), [left, right]);
            let [left, right] = drawn.map(|it| String::from_iter(it.split(['[', ']']).step_by(2)));
            prop_assert_eq!(left, right);
        }
    }
}
