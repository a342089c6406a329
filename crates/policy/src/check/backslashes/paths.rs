//! Windows paths with single backslashes.

use std::ops::Range;

use super::escape::{Notation, Reading, is_valid, letters};

/// Names joined by backslashes, which may be a path or lines of one word each.
#[derive(Default)]
pub(super) struct Chain {
    pub span: Range<usize>,
    pub is_path: Likelihood,
    /// It is all of its string.
    is_whole: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Likelihood {
    #[default]
    No,
    Maybe,
    Yes,
}

impl Chain {
    /// The chain that holds the backslash at `at`. In a `formula`, commands follow names too. With
    /// `has_lines`, the string has other escapes that are line breaks or tabs.
    pub fn around(string: &[u8], at: usize, formula: bool, has_lines: bool) -> Self {
        let in_chain = |byte: &&u8| in_name(**byte) || **byte == b'\\';
        let start = at - string[..at].iter().rev().take_while(in_chain).count();
        let end = at + string[at..].iter().take_while(in_chain).count();
        let (before, chain, after) = (&string[..start], &string[start..end], &string[end..]);
        let drive = drive(before).filter(|_| matches!(chain, [b'\\', next, ..] if *next != b'\\'));
        let is_whole = after.is_empty() && start == if drive.is_some() { 2 } else { 0 };

        let is_share = chain.starts_with(br"\\") && !name_at(chain, 2).is_empty();
        let mut names = chain[if is_share { 2 } else { 0 }..].split(|&byte| byte == b'\\');
        let first = names.next().unwrap_or_default();
        let signs = Signs::of(first, names, after);
        let is_rooted = drive.is_some() || is_share || is_root(first);
        let is_usual_drive = matches!(drive, Some(b'C'..=b'H' | b'c' | b'd'));
        let is_named = is_rooted || letters(first).len() > 1 || signs.has_file;

        let is_path = if matches!(after, [b'{' | b'^', ..]) && drive.is_none() {
            Likelihood::No
        } else if signs.has_no_escape {
            let is_likely = if formula {
                signs.has_file
                    || (drive.is_some_and(|letter| letter.is_ascii_uppercase()) && signs.names > 1)
            } else {
                is_named
            };
            if is_likely || is_whole { Likelihood::Yes } else { Likelihood::No }
        } else if !signs.all_may_be_names {
            let is_likely =
                is_usual_drive && is_whole && chain.get(2).is_some_and(u8::is_ascii_lowercase);
            if is_likely || (signs.has_usual_name && !formula) {
                Likelihood::Maybe
            } else {
                Likelihood::No
            }
        } else if (signs.has_file && (signs.has_usual_name || drive.is_some()))
            || (is_rooted && !is_share && signs.has_usual_name)
            || (is_usual_drive && is_whole)
        {
            Likelihood::Yes
        } else if (signs.has_file && is_named && !first.is_empty() && (is_whole || !has_lines))
            || (signs.has_usual_name && !formula)
            || (is_rooted && is_whole && (drive.is_none() || signs.names > 1))
            || (is_usual_drive && !has_lines && !formula && !is_label(before))
        {
            Likelihood::Maybe
        } else {
            Likelihood::No
        };
        Self { span: start..end, is_path, is_whole }
    }

    /// Reads the valid escape at `at`, if the chain may be a path.
    pub fn read(&self, string: &[u8], at: usize) -> Option<Reading> {
        let rest = &string[at + 1..];
        let is_literal = match (self.is_path, rest) {
            (Likelihood::No, _) | (_, [b'"' | b'/', ..]) => return None,
            // `\\server`, and elsewhere one backslash that the model did escape.
            (_, [b'\\', next, ..])
                if at == self.span.start && *next != b'\\' && !string[..at].ends_with(b":") =>
            {
                let is_doubled = string[at + 2..self.span.end].windows(2).any(|two| two == br"\\");
                self.is_path == Likelihood::Yes && !is_doubled
            }
            (_, [b'\\', ..]) => return Some(Reading::Escape),
            (Likelihood::Maybe, _) | (_, [b'u', ..]) => false,
            (_, [b'r', b'\\', b'n', ..]) => false,
            (_, [b'n' | b't', b'a'..=b'z', ..]) => {
                may_be_name(rest) || (self.is_whole && self.span.start > 0)
            }
            (_, [b'n' | b't', b'0'..=b'9' | b'_', ..]) => self.is_whole,
            (_, [b'n' | b't', ..]) => false,
            _ => true,
        };
        Some(if is_literal {
            Reading::Literal(Notation::Other)
        } else {
            Reading::Doubtful(Notation::Other)
        })
    }
}

/// What the names behind a chain's backslashes show.
#[derive(Default)]
struct Signs {
    names: usize,
    /// A backslash is no escape that anyone means.
    has_no_escape: bool,
    /// No backslash is doubled, and none is plainly a line break or a tab.
    all_may_be_names: bool,
    has_usual_name: bool,
    /// The last name, and no other, is a file's.
    has_file: bool,
}

impl Signs {
    fn of<'a>(first: &'a [u8], names: impl Iterator<Item = &'a [u8]>, after: &[u8]) -> Self {
        let mut signs = Self { all_may_be_names: true, ..Self::default() };
        let (mut previous, mut is_escaped, mut lists_files) = (first, false, false);
        for name in names {
            lists_files |= is_file(previous);
            if is_escaped || name.is_empty() {
                // A last backslash may end a folder's path, or escape a quote.
                signs.all_may_be_names &= !is_escaped;
                is_escaped = !is_escaped;
            } else {
                signs.has_no_escape |= match name {
                    [b'b' | b'f', b'a'..=b'z', ..] => true,
                    [b'_' | b'.', ..] => is_root(previous),
                    _ => name[0].is_ascii_alphanumeric() && !is_valid(name),
                };
                signs.all_may_be_names &=
                    may_be_name(name) || matches!(name, [b'r', b'a'..=b'z', ..]);
                // Behind `\n` or `\t` a tab indents.
                signs.has_usual_name |= is_usual(name) && !matches!(previous, b"n" | b"t");
                signs.names += 1;
            }
            previous = name;
        }
        signs.has_file = is_file(previous) && !lists_files && !after.starts_with(b"(");
        signs
    }
}

/// True if the names on either side of the backslash at `at` give cause to look for a path.
pub(super) fn is_suspect(text: &[u8], at: usize) -> bool {
    let (before, name) = (&text[..at], name_at(text, at + 1));
    // Most often a line starts with a plain word, and then the name before it need not be read.
    let may_be_rooted = matches!(before, [.., b'.' | b'~' | b'%'])
        || matches!(text[at + 1 + name.len()..], [] | [b'"' | b'\\', ..]);
    let is_rooted = || {
        let previous = before.iter().rev().take_while(|&&byte| in_name(byte)).count();
        let (lead, previous) = before.split_at(at - previous);
        is_root(previous) || lead == br"\\" || lead.ends_with(br#""\\"#)
    };
    drive(before).is_some()
        || is_usual(name)
        || (is_file(name) && (may_be_name(name) || !matches!(name[0], b'n' | b't')))
        || (may_be_rooted && may_be_name(name) && is_rooted())
}

/// The name that starts at `at`.
pub(super) fn name_at(text: &[u8], at: usize) -> &[u8] {
    &text[at..][..text[at..].iter().take_while(|&&byte| in_name(byte)).count()]
}

fn in_name(byte: u8) -> bool {
    const IN_NAME: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte < 0x80 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'~' | b'%');
            byte += 1;
        }
        table
    };
    IN_NAME[usize::from(byte)]
}

/// The letter of the drive that `before` ends with.
pub(super) fn drive(before: &[u8]) -> Option<u8> {
    let [lead @ .., letter, b':'] = before else { return None };
    let stands_alone = lead.ends_with(br"\n")
        || !lead
            .last()
            .is_some_and(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\'));
    (letter.is_ascii_alphabetic() && stands_alone).then_some(*letter)
}

/// True for the `C:` of `Option C:`.
fn is_label(before: &[u8]) -> bool {
    let word = before.rsplit(|byte| !byte.is_ascii_alphabetic()).nth(2).unwrap_or_default();
    [
        "answer", "appendix", "case", "choice", "class", "group", "option", "part", "plan",
        "section", "step", "vitamin",
    ]
    .iter()
    .any(|label| word.eq_ignore_ascii_case(label.as_bytes()))
}

fn is_root(name: &[u8]) -> bool {
    matches!(name, b"." | b".." | b"~" | [b'%', _, .., b'%'])
}

/// True if a name can start like `name`, which starts with `n` or `t`: `nodes` can, `nmain` not.
fn may_be_name(name: &[u8]) -> bool {
    matches!(
        name,
        [b'n' | b't', b'a' | b'e' | b'i' | b'o' | b'u', ..] | [b't', b'h' | b'r' | b'w' | b'y', ..]
    ) || is_usual(name)
}

/// True for the usual names of folders and files that without their first letter are no word.
fn is_usual(name: &[u8]) -> bool {
    let word = letters(name);
    matches!(
        word.strip_suffix(b"s").unwrap_or(word),
        b"name"
            | b"native"
            | b"network"
            | b"new"
            | b"nginx"
            | b"nightly"
            | b"node"
            | b"nodej"
            | b"note"
            | b"notebook"
            | b"npm"
            | b"number"
            | b"target"
            | b"team"
            | b"temp"
            | b"template"
            | b"test"
            | b"testing"
            | b"theme"
            | b"tmp"
            | b"todo"
            | b"tool"
            | b"training"
            | b"tutorial"
            | b"type"
    )
}

fn is_file(name: &[u8]) -> bool {
    // A full stop may end the sentence.
    let mut parts = name.strip_suffix(b".").unwrap_or(name).rsplit(|&byte| byte == b'.');
    let (Some(extension), Some([_, ..])) = (parts.next(), parts.next()) else { return false };
    matches!(
        extension,
        b"bak"
            | b"bat"
            | b"bin"
            | b"c"
            | b"cfg"
            | b"cmd"
            | b"conf"
            | b"cpp"
            | b"cs"
            | b"css"
            | b"csv"
            | b"dat"
            | b"db"
            | b"dll"
            | b"doc"
            | b"docx"
            | b"exe"
            | b"gif"
            | b"go"
            | b"gz"
            | b"h"
            | b"html"
            | b"ini"
            | b"ipynb"
            | b"jar"
            | b"java"
            | b"jpeg"
            | b"jpg"
            | b"js"
            | b"json"
            | b"jsonl"
            | b"jsx"
            | b"kt"
            | b"log"
            | b"md"
            | b"mp3"
            | b"mp4"
            | b"pdf"
            | b"php"
            | b"png"
            | b"pptx"
            | b"ps1"
            | b"py"
            | b"rb"
            | b"rs"
            | b"sh"
            | b"sql"
            | b"svg"
            | b"tmp"
            | b"toml"
            | b"ts"
            | b"tsv"
            | b"tsx"
            | b"txt"
            | b"wav"
            | b"xls"
            | b"xlsx"
            | b"xml"
            | b"yaml"
            | b"yml"
            | b"zip"
    )
}
