//! Shows a reply as a compiler shows source: the marked places, with all else folded away.

use std::fmt::Write;
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::printable::printable;

/// The most bytes of a line that one row shows, of a mark, and beside a mark.
const ROW: usize = 100;
const MARK: usize = 56;
const MARGIN: usize = 22;
/// So many lines between two marks are shown, not folded.
const GAP: usize = 3;
const GUTTER: Style = AnsiColor::Blue.on_default().bold();

#[derive(Clone)]
pub struct Mark {
    pub span: Range<usize>,
    pub label: String,
    pub style: Style,
}

/// The line and the column, in characters, of a byte. Both start at 1.
pub fn position(text: &str, at: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(at)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    (before.bytes().filter(|&byte| byte == b'\n').count() + 1, line.chars().count() + 1)
}

/// The line that holds `at`, without its line break.
fn line_at(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |line_break| line_break + 1);
    let end = text[at..].find('\n').map_or(text.len(), |len| at + len);
    start..start + text[start..end].trim_end_matches('\r').len()
}

pub fn render(text: &str, marks: Vec<Mark>) -> String {
    let mut marks: Vec<_> = marks.into_iter().flat_map(|mark| ends(text, mark)).collect();
    marks.sort_by_key(|mark| mark.span.start);
    let mut page = Page {
        text,
        out: String::new(),
        digits: position(text, text.len()).0.to_string().len(),
        next: (1, 0),
    };
    let mut rest = &marks[..];
    while let [first, ..] = rest {
        let line = line_at(text, first.span.start);
        let fits = |mark: &&Mark| {
            mark.span.start <= line.end.max(first.span.start)
                && mark.span.end - first.span.start <= ROW
        };
        let (row, later) = rest.split_at(rest.iter().take_while(fits).count().max(1));
        page.lines_up_to(line.start);
        page.row(line, row);
        rest = later;
    }
    page.lines_up_to(text.len());
    page.out
}

/// A long mark becomes two: where it starts, and where it ends.
fn ends(text: &str, mark: Mark) -> Vec<Mark> {
    let Range { start, end } = mark.span;
    let end = start + text[start..end].trim_end().len();
    if end - start <= MARK && !text[start..end].contains('\n') {
        return vec![Mark { span: start..end, ..mark }];
    }
    let head = start..line_at(text, start).end.min(text.floor_char_boundary(start + MARGIN));
    let tail = line_at(text, end).start.max(text.ceil_char_boundary(end.saturating_sub(MARGIN)));
    let tail = end - text[tail..end].trim_start().len()..end;
    vec![
        Mark { span: head, ..mark.clone() },
        Mark { span: tail, label: "to here".to_owned(), ..mark },
    ]
}

struct Page<'a> {
    text: &'a str,
    out: String,
    digits: usize,
    /// The number and the offset of the first line that is not shown yet.
    next: (usize, usize),
}

impl Page<'_> {
    /// Shows the unmarked lines before `offset`, or a few of them and a fold.
    fn lines_up_to(&mut self, offset: usize) {
        let Some(between) = self.text.get(self.next.1..offset) else { return };
        let count = between.lines().count();
        for _ in 0..if count <= GAP { count } else { 1 } {
            self.row(line_at(self.text, self.next.1), &[]);
        }
        if count > GAP {
            _ = writeln!(
                self.out,
                "{GUTTER}{:>digits$} ┆{GUTTER:#} {} lines",
                "",
                count - 1,
                digits = self.digits
            );
            self.next = (self.next.0 + count - 1, offset);
        }
    }

    /// Shows the part of a line that holds `marks`, and underlines each.
    fn row(&mut self, line: Range<usize>, marks: &[Mark]) {
        let (text, digits) = (self.text, self.digits);
        if line.start >= self.next.1 {
            self.next = (
                self.next.0 + 1,
                text[line.end..].find('\n').map_or(text.len() + 1, |len| line.end + len + 1),
            );
        }
        let first = marks.first().map_or(line.start, |mark| mark.span.start.min(line.end));
        let last = marks.iter().map(|mark| mark.span.end).max().unwrap_or(first);
        let from = if last <= line.start + ROW - MARGIN {
            line.start
        } else {
            text.floor_char_boundary(first.saturating_sub(MARGIN)).max(line.start)
        };
        let to = text.floor_char_boundary((last + MARGIN).max(from + ROW)).min(line.end);
        let fold = |is_folded: bool| if is_folded { "…" } else { "" };
        let shown = |to: usize| {
            format!("{}{}", fold(from > line.start), printable(&text[from..to.min(line.end)]))
        };
        _ = writeln!(
            self.out,
            "{GUTTER}{:>digits$} │{GUTTER:#} {}{}",
            self.next.0 - 1,
            shown(to),
            fold(to < line.end)
        );
        for Mark { span, label, style } in marks {
            let indent = shown(span.start).width();
            let carets = "^".repeat(shown(span.end).width().saturating_sub(indent).max(1));
            _ = writeln!(
                self.out,
                "{GUTTER}{:>digits$} │{GUTTER:#} {:indent$}{style}{carets} {label}{style:#}",
                "", ""
            );
        }
    }
}
