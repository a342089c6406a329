//! Finds the one number in a short text, such as `$1,000.50 a month`.

use jsift_tree::Decimal;

/// What may stand between groups of three digits. The first three are LaTeX.
const SEPARATORS: [&str; 10] =
    ["{,}", ",\\!", "\\,", ",", "_", "'", " ", "\u{a0}", "\u{2009}", "\u{202f}"];
const CURRENCIES: &str = "$¢£¥€₹₩₽₺₪₫₱₦₴฿";
/// Signs that leave a number's value alone. Any other, such as `√` or `<`, may change it.
const HARMLESS_SIGNS: &str = "#%°*=:;,.()\"'`’“”/-{}。，：";
/// LaTeX that only decorates.
const HARMLESS_LATEX: [&str; 10] =
    ["\\boxed", "\\text", "\\mathrm", "^\\circ", "^{\\circ}", "\\$", "\\%", "\\(", "\\)", "\\ "];
/// Words that are a part of the number, which the digits alone would then misstate.
const NUMBER_WORDS: [&str; 20] = [
    "minus", "negative", "half", "third", "quarter", "dozen", "hundred", "thousand", "million",
    "billion", "trillion", "lakh", "crore", "bn", "k", "pi", "sqrt", "root", "squared", "cubed",
];
/// Words that make a bound, a denial or a function's argument of the number.
const OPERATOR_WORDS: [&str; 16] = [
    "not",
    "than",
    "least",
    "most",
    "or",
    "over",
    "under",
    "above",
    "below",
    "sin",
    "cos",
    "tan",
    "log",
    "ln",
    "exp",
    "factorial",
];
const NUMBER_LETTERS: &str = "π百千万萬亿億负負";

/// `None` if the text has no number, has several, or has anything that may change its value.
pub(crate) fn one_number(text: &str) -> Option<Decimal<'static>> {
    let first_digit = text.find(|letter: char| letter.is_ascii_digit())?;
    let start = match text[..first_digit].strip_suffix('.') {
        // The point ends a word in `Rs.5`, and starts the number in `$.5`.
        Some(before) if !before.ends_with(|it: char| it.is_alphabetic() || it == '.') => {
            before.len()
        }
        _ => first_digit,
    };
    let (magnitude, after) = magnitude(&text[start..]);
    let (sign, before) = sign(&text[..start])?;
    // One letter is a variable or a scale, as in `2x` and `5M`. More are a unit, as in `5kg`.
    let is_joined = text[..start].ends_with(|it: char| it.is_ascii_alphabetic())
        || after.bytes().take_while(u8::is_ascii_alphabetic).count() == 1;
    if is_joined || after.trim() == "i" || !is_harmless(before) || !is_harmless(after) {
        return None;
    }
    Decimal::new(&format!("{sign}{magnitude}")).map(Decimal::into_owned)
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The unsigned number that starts `text`, spelled as JSON, and the text after it.
fn magnitude(text: &str) -> (String, &str) {
    let (first, mut rest) = split_digits(text);
    let mut json = first.trim_start_matches('0').to_owned();
    if first.len() <= 3
        && !json.is_empty()
        && let Some(separator) = SEPARATORS.iter().find(|&separator| rest.starts_with(separator))
    {
        while let Some((group, after)) = rest.strip_prefix(separator).map(split_digits)
            && group.len() == 3
        {
            json.push_str(group);
            rest = after;
        }
    }
    if json.is_empty() {
        json.push('0');
    }
    for marks in [&["."][..], &["e", "e+", "e-", "E", "E+", "E-"]] {
        let mut parts =
            marks.iter().filter_map(|mark| Some((*mark, split_digits(rest.strip_prefix(mark)?))));
        if let Some((mark, (digits, after))) = parts.find(|(_, (digits, _))| !digits.is_empty()) {
            json.extend([mark, digits]);
            rest = after;
        }
    }
    (json, rest)
}

/// The sign that ends the text before a number, and the text before that sign. `None` for a dash
/// that may be a minus, a hyphen or a bullet, as in `x-3` and `- 3`.
fn sign(before: &str) -> Option<(&'static str, &str)> {
    let before = before.trim_end_matches(|it| it == '\\' || CURRENCIES.contains(it));
    if let Some(rest) = before.strip_suffix(['-', '−']) {
        return (!rest.ends_with(|it: char| it.is_alphabetic() || it == '-'))
            .then_some(("-", rest));
    }
    let last_word = before.rsplit(char::is_alphabetic).next().unwrap_or_default();
    let is_doubtful = last_word.contains(['-', '/'])
        || before.split_whitespace().any(|word| word.starts_with('-'));
    (!is_doubtful).then_some(("", before.strip_suffix('+').unwrap_or(before)))
}

/// True if `text` is only words and signs that say nothing of a number's value.
fn is_harmless(text: &str) -> bool {
    let text = HARMLESS_LATEX.iter().fold(text.to_lowercase(), |text, it| text.replace(it, " "));
    let is_known = |it: char| {
        (it.is_alphabetic() && !it.is_numeric() && !NUMBER_LETTERS.contains(it))
            || it.is_whitespace()
            || CURRENCIES.contains(it)
            || HARMLESS_SIGNS.contains(it)
    };
    let is_number_word =
        |word: &str| NUMBER_WORDS.contains(&word) || OPERATOR_WORDS.contains(&word);
    let mut words = text.split(|it: char| !it.is_alphabetic());
    text.chars().all(is_known)
        && !words
            .any(|word| is_number_word(word) || word.strip_suffix('s').is_some_and(is_number_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_number_among_words_and_signs() {
        for (number, texts) in [
            ("18", &["# 18", "#### 18", "18 dollars", "It is 18.", "**018**", "Rs.18", "+18"][..]),
            ("18", &["18kg", "18 km/h", "x = 18", "18%", "18.00 €", "an 18-year-old", "18元"]),
            ("18", &["\\boxed{18}", "$18^\\circ$", "\\$18", "18 \\text{ cm}"]),
            ("1000.5", &["$1,000.50", "1 000.5", "1{,}000.5", "1,\\!000.5", "1.0005e3"]),
            ("-3", &["-3", "−3", "-$3", "$-3", "-\\$3", "about -3.0 degrees"]),
            ("0.5", &[".5", "$.50", "5E-1"]),
            ("0", &["0", "-0.0", "000"]),
        ] {
            for text in texts {
                assert!(one_number(text) == Decimal::new(number), "{text}");
            }
        }
    }

    #[test]
    fn finds_none_where_the_value_is_in_doubt() {
        for texts in [
            &["", "many", "NaN", "1/2", "3 or 4", "3-4", "10:30", "1.2.3", "2½", "5²"][..],
            &["1,5", "0,500", "1234,567", "1,000 000", "1.000,50", "1e99999999999"],
            &["\\sqrt{2}", "√2", "2\\pi", "2π", "2x", "x/2", "5!", "< 5", "±5", "A4", "5M"],
            &["sin 30", "log(2)", "2 i", "not 5", "more than 5", "at least 5", "5 or more"],
            &["3 million", "2 thirds", "minus 3", "- 3", "x-3", "–3", "-(3)", "-USD 3", "3万"],
        ] {
            for text in texts {
                assert!(one_number(text).is_none(), "{text}");
            }
        }
    }
}
