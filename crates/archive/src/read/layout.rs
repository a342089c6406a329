//! Tells from the start of a text how its records are laid out.

use std::io;
use std::mem::replace;

use jsift_lexer::{FaultKind, Options, value_end};
use jsift_tree::{Index, Type};
use memchr::memchr_iter;

use crate::error::unsupported;

const MOST_HEAD: usize = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// A record on each line.
    Lines,
    /// Records one after another, each on any number of lines.
    Documents,
    /// The same, as the elements of an array.
    Array,
    /// The whole text is one reply.
    Reply,
}

fn lines(head: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr_iter(b'\n', head).chain([head.len()]);
    ends.map(move |end| &head[replace(&mut start, end + 1)..end])
        .filter(|line| !line.trim_ascii().is_empty())
}

/// True once the head shows the layout: a whole object on the first line, or a few lines.
pub(crate) fn is_enough(head: &[u8]) -> bool {
    head.len() >= MOST_HEAD
        || lines(head).nth(8).is_some()
        || (head.ends_with(b"\n") && lines(head).next().is_some_and(is_object))
}

fn is_json(line: &[u8]) -> bool {
    str::from_utf8(line).is_ok_and(|line| Index::default().parse_python(line).is_ok())
}

fn is_object(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"{") && is_json(line)
}

impl Layout {
    /// `None` for CSV. `ending` is that of the file's name. A user who `names_field` has records.
    pub fn of(head: &[u8], ending: &str, names_field: bool) -> io::Result<Option<Self>> {
        refuse_other_formats(head)?;
        let (first, second) = (lines(head).next().unwrap_or_default(), lines(head).nth(1));
        let is_json_lines =
            lines(head).take(8).skip(1).any(|line| line.starts_with(b"{") && is_json(line));
        Ok(Some(match (ending, first.trim_ascii_start()) {
            ("csv" | "tsv", _) if !is_object(first) => return Ok(None),
            ("txt" | "md", _)
                if !(names_field || (is_record(first) && second.is_some_and(is_record))) =>
            {
                Self::Reply
            }
            (_, [b'[', ..]) if second.is_some() && is_json(first) => Self::Lines,
            (_, [b'[', rest @ ..]) if starts_with_prompt(&head.trim_ascii_start()[1..]) => {
                if second.is_none() || rest.is_empty() || !is_json_lines {
                    Self::Documents
                } else {
                    Self::Lines
                }
            }
            // A line of a log, such as `[INFO] started`.
            (_, [b'[', next, ..]) if is_json_lines && next.is_ascii_alphanumeric() => Self::Lines,
            (_, [b'[', ..]) => Self::Array,
            (_, [b'{', ..]) if !is_json_lines && spans_lines(head.trim_ascii_start(), first) => {
                Self::Documents
            }
            (_, [] | [b'{', ..]) => Self::Lines,
            _ if is_json_lines => Self::Lines,
            ("json", _) => {
                return Err(unsupported(
                    "the text does not start with JSON; remove what stands before the first bracket",
                ));
            }
            ("jsonl" | "ndjson", _) => Self::Lines,
            _ => return Ok(None),
        }))
    }
}

/// True if the first object goes on past its line, or another follows it there.
fn spans_lines(head: &[u8], first_line: &[u8]) -> bool {
    let line_len = first_line.trim_ascii_start().len();
    match value_end(head, 0, &Options::default(), &mut ()) {
        Ok(end) => {
            end > line_len
                || first_line.trim_ascii_start()[end..].trim_ascii_start().starts_with(b"{")
        }
        Err(fault) if fault.kind == FaultKind::Truncated => {
            !head[line_len..].trim_ascii().is_empty()
        }
        Err(_) => first_line.trim_ascii() == b"{",
    }
}

/// True for a line of JSON Lines that were saved as `.txt`.
fn is_record(line: &[u8]) -> bool {
    let (mut index, mut reader) = (Index::default(), jsift_provider::Reader::default());
    let record = str::from_utf8(line).ok().and_then(|line| index.parse_python(line).ok());
    record.is_some_and(|record| record.kind() == Type::Object && reader.read(record).is_ok())
}

/// True if an array is one conversation, whose turns are no records.
fn starts_with_prompt(elements: &[u8]) -> bool {
    let elements = elements.trim_ascii_start();
    let turn = value_end(elements, 0, &Options::default(), &mut ())
        .ok()
        .and_then(|end| str::from_utf8(&elements[..end]).ok());
    let mut index = Index::default();
    let role = turn.and_then(|turn| index.parse(turn).ok()?.get("role"));
    role.is_some_and(|role| {
        ["system", "developer", "user"].iter().any(|prompter| role.is(prompter))
    })
}

fn refuse_other_formats(head: &[u8]) -> io::Result<()> {
    let cause = match head {
        [b'P', b'K', 3, 4, ..] => {
            "this is a zip file or a workbook; unpack it, or save the sheet as CSV"
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            "this is bzip2 or xz; decompress it into a pipe"
        }
        [b'P', b'A', b'R', b'1', ..] if head.contains(&0) => {
            "Parquet must be a plain file, not a pipe or compressed"
        }
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => "this is compressed twice",
        [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
            "this looks like UTF-16 without a byte-order mark; save it as UTF-8"
        }
        _ if head.starts_with(b"version https://git-lfs.github.com/spec/") => {
            "this is a Git LFS pointer, not the file that it stands for; fetch that with `git lfs pull`"
        }
        _ if head.get(257..262) == Some(b"ustar") && head[..257].contains(&0) => {
            "this is a tar file; unpack it and give the folder"
        }
        _ => return Ok(()),
    };
    Err(unsupported(cause))
}
