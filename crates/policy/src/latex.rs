//! LaTeX commands that happen to be valid JSON escapes: `\frac` decodes to a form feed and `rac`.

use std::ops::{Range, RangeInclusive};

use jsift_lexer::{Vectors, string_end};
use memchr::{memchr_iter, memrchr_iter};

/// How sure it is that an escape and the letters after it are LaTeX.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Command {
    /// Never meant otherwise.
    Certain,
    /// LaTeX in a string that visibly is; elsewhere a tab or a line break before a short word.
    Likely,
}

/// No command, with what decides about it, is longer.
const LONGEST: usize = 20;

/// False if the backslash at `at` starts no command, whatever text may still come.
#[inline]
pub(crate) fn may_be_command(text: &[u8], at: usize) -> bool {
    has_stem(&text[at + 1..]) && is_command_so_far(text, at)
}

/// True unless the three letters that start `word` rule it out. Line breaks and tabs before a word
/// fill code, and this passes over most without a branch.
#[inline(always)]
fn has_stem(word: &[u8]) -> bool {
    const STEMS: [&[u8]; 22] = [
        b"nab", b"ne", b"nge", b"nle", b"nmi", b"noi", b"non", b"not", b"npa", b"nsu", b"nu",
        b"tag", b"tan", b"tau", b"tbi", b"tex", b"tfr", b"the", b"til", b"tim", b"to", b"tri",
    ];
    /// For a second letter, the third letters after `n` and after `t`, by their low five bits.
    const THIRDS: [[u32; 2]; 32] = {
        let mut thirds = [[0; 2]; 32];
        let mut index = 0;
        while index < STEMS.len() {
            let stem = STEMS[index];
            thirds[stem[1] as usize % 32][(stem[0] == b't') as usize] |=
                if stem.len() == 2 { u32::MAX } else { 1 << (stem[2] % 32) };
            index += 1;
        }
        thirds
    };
    let &[first @ (b'n' | b't'), second, third, ..] = word else { return true };
    THIRDS[usize::from(second % 32)][usize::from(first == b't')] >> (third % 32) & 1 == 1
}

#[cold]
fn is_command_so_far(text: &[u8], at: usize) -> bool {
    command_at(text, at).is_some()
        || (text.len() - at <= LONGEST && text[at + 1..].iter().all(u8::is_ascii_alphabetic))
}

/// The command that the backslash at `at` starts, if it is also a valid escape.
pub(crate) fn command_at(text: &[u8], at: usize) -> Option<Command> {
    let rest = &text[at + 1..];
    if !has_stem(rest) {
        return None;
    }
    let letters = rest.iter().take(LONGEST).take_while(|byte| byte.is_ascii_alphabetic()).count();
    let (word, after) = rest.split_at(letters);
    let takes_argument = matches!(after, [b'{' | b'(' | b'^' | b'_', ..] | [b' ', b'{', ..]);
    match word {
        b"backslash" | b"bar" | b"because" | b"begin" | b"beta" | b"binom" | b"bmod"
        | b"boldsymbol" | b"bottomrule" | b"bowtie" | b"boxed" | b"bullet" | b"fbox" | b"flat"
        | b"forall" | b"frac" | b"frown" | b"rangle" | b"rbrace" | b"rbrack" | b"rceil"
        | b"renewcommand" | b"rfloor" | b"rho" | b"rvert" | b"tbinom" | b"tfrac" | b"therefore"
        | b"theta" | b"tilde" | b"times" | b"toprule" => Some(Command::Certain),
        b"tan" | b"tanh" | b"tau" | b"tag" | b"text" | b"bf" | b"bm" | b"rm" | b"ref"
            if takes_argument =>
        {
            Some(Command::Certain)
        }
        // Families: `\bigcup`, `\rightarrow`, `\textbf`. A tab before `extra` or `extend` is no command.
        [b'b', b'i', b'g', ..]
        | [b'b', b'l', b'a', b'c', b'k', _, ..]
        | [b'f', b'o', b'o', b't', b'n', ..]
        | [b'r', b'i', b'g', b'h', b't', ..]
        | [b't', b'r', b'i', b'a', b'n', b'g', ..]
        | [b't', b'e', b'x', b't', b'b' | b'c' | b'd' | b'n' | b's' | b't' | b'w', ..]
        | b"textit"
        | b"textrm" => Some(Command::Certain),
        b"tan" | b"tanh" | b"tau" | b"text" | b"to" | b"top" | b"nabla" | b"newline"
        | b"nexists" | b"ngeq" | b"nleq" | b"noindent" | b"nonumber" | b"notin" | b"nparallel"
        | b"nsubseteq" => Some(Command::Likely),
        // No LaTeX string means a backspace, a form feed or a lone carriage return.
        [b'b' | b'f' | b'r', b'a'..=b'z', ..] => Some(Command::Likely),
        // A line of working or of code often starts `e = …`, `u = …` or `mid.…`.
        b"ne" | b"neg" | b"neq" | b"nmid" | b"not" | b"nu" => {
            let starts_statement =
                after.starts_with(b".") || after.trim_ascii_start().starts_with(b"=");
            match text[..at].last() {
                Some(b'$' | b'(' | b'{' | b'_' | b'^') => Some(Command::Likely),
                _ if word == b"not" && after.starts_with(b"=") => Some(Command::Likely),
                Some(b' ') if !starts_statement => Some(Command::Likely),
                Some(last) if letters > 2 && !starts_statement && !b".,:;'".contains(last) => {
                    Some(Command::Likely)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// The offsets of the backslashes in `text` that start an escape. `text` starts outside one.
fn escapes(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut escaped = None;
    memchr_iter(b'\\', text).filter(move |&at| {
        let starts = escaped != Some(at);
        escaped = starts.then_some(at + 1);
        starts
    })
}

/// True if the inside of a string, as written, is LaTeX with single backslashes: it has a certain
/// command or one that is no escape, or it has `$…$` and no sign of proper escaping.
pub(crate) fn is_visible(string: &[u8]) -> bool {
    let mut doubles_backslashes = false;
    let has_command = escapes(string).any(|at| match string[at + 1..] {
        [b'\\', ..] => {
            doubles_backslashes = true;
            false
        }
        [b'b' | b'f' | b'n' | b'r' | b't', ..] => command_at(string, at) == Some(Command::Certain),
        [b'u', next, ..] => !next.is_ascii_hexdigit(),
        [next, ..] => next.is_ascii_alphabetic() || matches!(next, b'(' | b'['),
        [] => false,
    });
    has_command || (!doubles_backslashes && memchr_iter(b'$', string).nth(1).is_some())
}

/// The first backslash in a valid `value` that decoding would rob of its command. `letters` runs
/// from the first to the last escape letter that may be one.
pub(crate) fn first_command(
    text: &[u8],
    value: Range<usize>,
    letters: RangeInclusive<usize>,
) -> Option<usize> {
    let from = letters.start() - 1;
    // Each string is judged once, however many likely commands it has.
    let mut cleared_to = 0;
    escapes(&text[from..*letters.end()]).map(|at| from + at).find(|&at| {
        match command_at(text, at) {
            Some(Command::Certain) => true,
            Some(Command::Likely) if at >= cleared_to => {
                let string = string_around(text, value.start, at);
                cleared_to = string.end;
                is_visible(&text[string])
            }
            _ => false,
        }
    })
}

/// The inside of the valid string that holds `at`, in a value that starts at `start`.
fn string_around(text: &[u8], start: usize, at: usize) -> Range<usize> {
    // Inside a string every quote follows a backslash, and the opening one does not.
    let mut quotes = memrchr_iter(b'"', &text[start..at]).map(|quote| start + quote);
    let quote = quotes.find(|&quote| text[quote - 1] != b'\\').unwrap_or(start);
    quote + 1..string_end(text, quote, Vectors::best()).map_or(at, |end| end - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_command_has_its_stem() {
        let source = include_str!("latex.rs");
        let (_, list) = source.split_once("    match word {").unwrap();
        let (list, _) = list.split_once("\n}\n").unwrap();
        let words = list.split("b\"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0));
        let words: Vec<_> =
            words.chain(["triangle"]).filter(|word| word.starts_with(['n', 't'])).collect();
        assert!(words.len() > 30);
        for word in words {
            assert!(command_at(format!("$\\{word}{{").as_bytes(), 1).is_some(), "{word}");
        }
    }
}
