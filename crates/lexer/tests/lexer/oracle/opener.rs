//! Whether an opener that starts no valid value is broken or prose.

use jsift_lexer::{Fault, FaultKind, Marker};

use super::text::{Text, is_blank, is_break, is_space, is_word};

const QUOTES: [&str; 12] =
    ["\"", "'", "\\\"", "“", "”", "‘", "&quot;", "&apos;", "&#34;", "&#39;", "&#x22;", "&#x27;"];

pub enum Opener {
    Prose { resume: usize },
    Broken { plainly: bool },
}

pub fn judge(text: Text, at: usize, fault: Fault) -> Opener {
    if is_quoted_alone(text, at) || (text.follows(at, r"\boxed") && text.has(at, "{{")) {
        return Opener::Prose { resume: at + 1 };
    }
    if is_plainly_json(text, at) {
        return Opener::Broken { plainly: true };
    }
    let is_array = text.has(at, "[");
    if is_array && (text.follows(at, "\\") || is_interval(text, at)) {
        return Opener::Prose { resume: at + 1 };
    }
    let next = text.skip(at, |byte| byte == text.0[at] || is_space(byte));
    if is_array && next - 1 > at && Marker::at(text.0, next - 1).is_some() {
        return Opener::Prose { resume: next - 1 };
    }
    let nearly_json = fault.kind != FaultKind::Malformed
        || text.has_any(next, &["//", "/*", "# "])
        || if is_array {
            text.has(next, "{")
                || text.has_any(next, &QUOTES)
                || is_decorated_list(text, at)
                || text.0[at..fault.at].contains(&b',')
                || (text.starts_line(at) && text.has_any(next, &["True,", "False,", "None,"]))
        } else {
            next == text.len()
                || text.has(next, "...")
                || is_key(text, next)
                || holds_quoted_key(text, at)
        };
    if nearly_json { Opener::Broken { plainly: false } } else { Opener::Prose { resume: next } }
}

/// Whether a string whose inside starts at `at` may be JSON that was encoded once more.
pub fn may_be_encoded(text: Text, at: usize) -> bool {
    let next = text.0[at..].get(1);
    (text.has(at, "{") && next.is_some_and(|&byte| !is_word(byte)))
        || (text.has(at, "[") && next.is_some_and(|byte| b"0123456789-\\{[ '".contains(byte)))
}

/// The opener in `"{\"`, also with more openers and escaped white space before the `\"`.
pub fn is_escaped_json(text: Text, mut at: usize) -> bool {
    if !text.follows(at, "\"") || text.follows(at, "\\\"") {
        return false;
    }
    let lead = ["{", "[", " ", r"\n", r"\r", r"\t"];
    while let Some(word) = lead.iter().find(|word| text.has(at, word)) {
        at += word.len();
    }
    text.has(at, "\\\"")
}

/// `"["`, but not the `"{"` of `"{"key": …`.
fn is_quoted_alone(text: Text, at: usize) -> bool {
    ["\"", "'", "`"].iter().any(|quote| text.follows(at, quote) && text.has(at + 1, quote))
        && !text.get(at + 2).is_some_and(is_word)
}

fn is_plainly_json(text: Text, at: usize) -> bool {
    let brace = text.skip(at, |byte| byte == b'[' || is_space(byte));
    text.has(brace, "{") && matches!(text.get(text.skip(brace + 1, is_space)), Some(b'"') | None)
}

fn is_interval(text: Text, at: usize) -> bool {
    let sign = text.skip_near(at + 1, is_blank);
    let number = sign + usize::from(text.has(sign, "-"));
    let number_end = text.skip_near(number, |byte| byte.is_ascii_digit() || byte == b'.');
    let comma = text.skip_near(number_end, is_blank);
    number_end > number
        && text.has(comma, ",")
        && text.has(text.skip_near(comma + 1, |byte| !b"()[]{}\"'".contains(&byte)), ")")
}

fn holds_quoted_key(text: Text, at: usize) -> bool {
    let end = text.skip_near(at + 1, |byte| !b"{}".contains(&byte));
    let ends = ["\":", "':", "”:", "&quot;:"];
    ends.iter()
        .any(|key_end| (at + 1..end).any(|at| at + key_end.len() <= end && text.has(at, key_end)))
}

fn is_decorated_list(text: Text, opener: usize) -> bool {
    let enclosed = |at: usize, last: &str| {
        let end = text.skip_near(at + 1, |byte| is_word(byte) || b"#/ =\"-".contains(&byte));
        (end > at + 1 && text.has(end, last)).then_some(end + 1)
    };
    let spaces = [
        "\u{a0}", "\u{2002}", "\u{2003}", "\u{2009}", "\u{200b}", "\u{202f}", "\u{3000}",
        "\u{feff}", r"\t", r"\r",
    ];
    let tags = ["<br", "<p>", "<div", "<span", "</p>", "</div", "</span"];
    let (mut at, mut in_margin) = (opener + 1, false);
    while at - opener <= 256 && !text.has_any(at, &QUOTES) {
        let line_break = Some(text.skip_near(at, is_break))
            .filter(|&end| end > at)
            .or(text.has(at, r"\n").then_some(at + 2))
            .or(text.has_any(at, &tags).then(|| enclosed(at, ">")).flatten());
        in_margin |= line_break.is_some();
        let is_sign = |byte: u8| !byte.is_ascii_alphabetic() && !b"[]{}\\".contains(&byte);
        let next = line_break
            .or(Some(text.skip_near(at, is_blank)).filter(|&end| end > at))
            .or(spaces.iter().find(|space| text.has(at, space)).map(|space| at + space.len()))
            .or(text.has(at, "&").then(|| enclosed(at, ";")).flatten())
            .or((in_margin && text.get(at).is_some_and(is_sign)).then_some(at + 1));
        let Some(next) = next else { break };
        at = next;
    }
    text.skip(opener + 1, is_space) < at
        && (text.has_any(at, &["{", "[", "]", "-", "true", "false", "null"])
            || text.has_any(at, &QUOTES)
            || text.get(at).is_some_and(|byte| byte.is_ascii_digit()))
}

/// `name:`, `name":` or `'name':`, but not the `'a'` of the set `{'a', 'b'}`.
fn is_key(text: Text, at: usize) -> bool {
    if let Some(quote) = QUOTES.iter().find(|quote| text.has(at, quote)) {
        return !text.has(text.skip_near(at + quote.len(), |byte| !b":}".contains(&byte)), "}");
    }
    let end = text.skip_near(at, |byte| is_word(byte) || b"-$".contains(&byte) || !byte.is_ascii());
    end > at && text.has(text.skip_near(end, |byte| b" \t\"'".contains(&byte)), ":")
}
