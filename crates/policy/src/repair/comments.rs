//! Tells a comment that explains from one that is part of the answer.

/// Where a comment stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Where an item would be written: on a line of its own, or behind an open bracket or a comma and
    /// closed before the line is.
    pub like_item: bool,
    pub in_list: bool,
    /// No item comes after it in its container.
    pub is_last: bool,
    /// No item comes before it in its container.
    pub is_first: bool,
    pub after_digit: bool,
}

/// Say anywhere that something was left out. Each is how a word starts, or with a final space a
/// whole word.
const LEFT_OUT: &[&str] = &[
    "abbreviated",
    "abridg",
    "brevity",
    "elid",
    "ellips",
    "etc ",
    "etcetera",
    "et cetera",
    "excerpt",
    "incomplete",
    "left out",
    "not included",
    "not listed",
    "not shown",
    "omit",
    "placeholder",
    "shorten",
    "snip ",
    "snipped",
    "so forth",
    "so on ",
    "tbd ",
    "todo ",
    "trimmed",
    "truncat",
    "usw ",
    "weitere",
    "autres ",
    "más ",
    "resto ",
];

/// Say so too, except as a remark on a member that has others behind it.
const MAY_BE_LEFT_OUT: &[&str] = &[
    "additional",
    "continu",
    "cut ",
    "fill in",
    "further",
    "likewise",
    "more ",
    "others ",
    "partial ",
    "remaining",
    "repeat",
    "rest ",
    "showing",
    "similarly",
    "skip",
    "go here",
    "goes here",
    "goes on",
];

/// Say so in a list, or where an item would be written.
const MORE_ITEMS: &[&str] = &[
    "add ",
    "all ",
    "as above",
    "as before",
    "ditto",
    "elements",
    "entries",
    "existing",
    "fields",
    "follow",
    "hidden",
    "insert",
    "items",
    "many ",
    "missing",
    "objects",
    "only ",
    "other ",
    "plus ",
    "previous",
    "records",
    "remainder",
    "removed",
    "rows ",
    "same ",
    "several",
    "similar",
    "through ",
    "unchanged",
    "until ",
    "up to ",
];

/// Say so without being a word between spaces.
const SIGNS: &[&str] =
    &["..", ". . .", "…", "⋯", "⋮", "省略", "其他", "其余", "更多", "等等", "以下略"];

/// True if dropping the comment could change the answer: `// 98 more` stands for values, and
/// `10 // 3` is Python's arithmetic.
pub(super) fn is_part_of_value(comment: &str, place: Place) -> bool {
    let text = comment.trim_matches(['/', '*', '#', ' ']);
    let words: String = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .flat_map(|word| word.chars().flat_map(char::to_lowercase).chain([' ']))
        .collect();
    let says = |phrases: &[&str]| {
        words
            .match_indices(' ')
            .map(|(at, _)| at + 1)
            .chain([0])
            .any(|at| phrases.iter().any(|phrase| words[at..].starts_with(phrase)))
    };
    let is_among_items = place.like_item || place.in_list;
    (place.is_last && (place.like_item || place.is_first))
        || SIGNS.iter().any(|sign| text.contains(sign))
        || says(LEFT_OUT)
        || (says(MAY_BE_LEFT_OUT) && (is_among_items || place.is_last || says(MORE_ITEMS)))
        || (is_among_items && (says(MORE_ITEMS) || words.starts_with("and ")))
        || (is_among_items && is_count(text, place))
        || (place.after_digit && comment.starts_with("//") && is_divisor(text))
}

/// True for `+98`, `x100` or `48 towns` in an item's place, or behind the last.
fn is_count(text: &str, place: Place) -> bool {
    let number = text.trim_start_matches(['+', 'x', '×', '~', '(', ' ']);
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    (number.starts_with(|c: char| c.is_ascii_digit()) && (place.like_item || place.is_last))
        || (has_digit && place.is_last && text.contains("total"))
}

fn is_divisor(text: &str) -> bool {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    after_number.len() < text.len()
        && (after_number.starts_with(',') || !after_number.contains(char::is_alphabetic))
}
