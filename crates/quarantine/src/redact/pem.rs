//! The body of a PEM private key. It is read line by line, since it may be cut off, or be spread
//! over several string literals whose quotes must stay.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{REDACTED, compile, looks_random};

/// The most bytes before or between lines: enough for headers such as `DEK-Info`.
const REACH: usize = 160;

static BEGIN: LazyLock<Regex> =
    LazyLock::new(|| compile(r"-----BEGIN\ [A-Z0-9\ ]{0,20}PRIVATE\ KEY(?:\ BLOCK)?-----"));

/// A run of base64, which JSON may have escaped; any other escape; or the next boundary.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"((?: [A-Za-z0-9+/=] | \\+/ | \\+u00(?i:2b|2f|3d) )+)
        | \\+(?: [bfnrt] | u[[:xdigit:]]{4} ) | -----",
    )
});

static LINE_BREAK: LazyLock<Regex> = LazyLock::new(|| compile(r"^(?:\s|\\+[nrt])*$"));

static BEFORE_END: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"^(?:[\s"',+>]|\\+[nrt"])*-----END"#));

pub(super) fn find(text: &[u8], secrets: &mut Vec<Range<usize>>) {
    for begin in BEGIN.find_iter(text) {
        find_lines(text, begin.end(), secrets);
    }
}

fn find_lines(text: &[u8], body: usize, secrets: &mut Vec<Range<usize>>) {
    let (mut at, mut last) = (body, body);
    while let Some(groups) = PIECE.captures_at(text, at) {
        let piece = groups.get_match();
        if piece.as_bytes() == b"-----" || piece.start() - last > REACH {
            return;
        }
        at = piece.end();
        let Some(line) = groups.get(1).map(|line| line.as_bytes()) else { continue };
        let (gap, after) = (&text[last..piece.start()], &text[at..text.len().min(at + REACH)]);
        let (adjacent, first) = (LINE_BREAK.is_match(gap), last == body);

        let is_number = line.iter().all(|byte| byte.is_ascii_digit() || b"+eE".contains(byte));
        let is_full = line.len() >= 20 && looks_random(line) && !is_number;
        let is_last = !first && (adjacent || !is_number) && BEFORE_END.is_match(after);
        let is_cut = adjacent && (!first || line.len() >= 8) && !after.starts_with(b" ");
        if line == REDACTED.as_bytes() || !(is_full || is_last && is_in_string(gap) || is_cut) {
            continue;
        }
        // Overlapping ranges become one replacement.
        secrets.push(if adjacent && !first { last - 1 } else { piece.start() }..at);
        last = at;
    }
}

/// Whether what follows `gap` is in a string if what precedes it was.
fn is_in_string(gap: &[u8]) -> bool {
    gap.ends_with(b"\"") || !gap.contains(&b'"')
}
