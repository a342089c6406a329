//! Reads a landmark that may be more than a bracket: a marker, a fence, or part of a string.

use memchr::memrchr2;

use super::bracket;
use super::cursor::Cursor;
use super::fence::Fence;
use super::line::{self, is_blank, is_break};
use super::marker::{self, Marker, Topic};
use super::reasoning::Reasoning;
use super::tag::Style;
use crate::options::Options;
use crate::simd::strings::string_end;
use crate::span::{FaultKind, Kind};
use crate::work;

/// What stands at a landmark, and where it ends.
pub(crate) enum Found {
    /// A `{` or `[` that may start a value.
    Bracket,
    Prose {
        end: usize,
    },
    /// A string that is skipped whole. It starts before the landmark.
    String {
        start: usize,
        end: usize,
    },
    /// A marker that starts reasoning.
    StartMarker {
        reasoning: Reasoning,
        end: usize,
    },
    /// Any marker that starts no reasoning.
    Marker {
        end: usize,
        kind: Kind,
    },
    Fence {
        end: usize,
        opened: Option<Fence>,
    },
}

/// What the text so far means for later landmarks.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ProseContext {
    /// The fence of the block that is open.
    pub fence: Option<Fence>,
    /// The look back for a string around a landmark stops here, so no text is checked twice.
    pub strings_checked_to: usize,
}

impl ProseContext {
    /// Reads the landmark under the cursor.
    #[inline(always)]
    pub fn read(&mut self, cursor: &mut Cursor, follows_quote: bool, options: &Options) -> Found {
        let (text, at) = (cursor.text, cursor.at);
        if follows_quote && let Some(string) = self.enclosing_string(cursor, options) {
            return string;
        }
        if !cursor.met_end {
            // A landmark that has to wait for more text does not look back again.
            self.strings_checked_to = at;
        }
        cursor.at = at;
        match text[at] {
            b'{' => Found::Bracket,
            b'`' | b'~' => self.read_fence(cursor),
            byte => match options.reasoning.then(|| read_marker(cursor)).flatten() {
                Some(marker) => marker,
                None if byte == b'[' => Found::Bracket,
                None => Found::Prose { end: at + 1 },
            },
        }
    }

    /// The string around the landmark, if it is alone on its line or opens with escaped JSON.
    /// Landmarks are rarer than quotes, so looking back is cheaper than tracking every string.
    #[inline(never)]
    fn enclosing_string(&mut self, cursor: &mut Cursor, options: &Options) -> Option<Found> {
        let (text, at) = (cursor.text, cursor.at);
        let unchecked = &text[self.strings_checked_to..at];
        work::count(unchecked.len());
        self.strings_checked_to +=
            memrchr2(b'\n', b'\r', unchecked).map_or(0, |line_break| line_break + 1);
        if let Some(start) = leading_quote(text, self.strings_checked_to)
            && let Some(end) = eat_string(cursor, start, options)
            && cursor.eat_to_line_end()
        {
            return Some(Found::String { start, end });
        }
        cursor.at = at;
        let end =
            bracket::is_escaped_json(cursor).then(|| eat_string(cursor, at - 1, options))??;
        Some(Found::String { start: at - 1, end })
    }

    #[inline(never)]
    fn read_fence(&self, cursor: &mut Cursor) -> Found {
        let last_before = line::before(cursor.text, cursor.at).iter().rfind(|&&b| !is_blank(b));
        let follows_container = matches!(last_before, Some(b'}' | b']'));
        let run = Fence::eat_run(cursor);
        let end = cursor.at;
        match self.fence {
            None if run.opens(cursor) => Found::Fence { end: cursor.at, opened: Some(run) },
            Some(opening) if run.closes(opening, follows_container, cursor) => {
                Found::Fence { end, opened: None }
            }
            _ => Found::Prose { end },
        }
    }
}

#[inline(never)]
fn read_marker(cursor: &mut Cursor) -> Option<Found> {
    let (start, before) = (cursor.at, line::before(cursor.text, cursor.at));
    let marker = marker::eat(cursor)?;
    let end = cursor.at;
    let kind = match marker {
        Marker::End(style, topic) => {
            // Models write the other start markers themselves; no chat template does.
            let may_be_prompted =
                style == Style::Special || matches!(topic, Topic::Think | Topic::FinalAnswer);
            Kind::Closer { ends_prompted: may_be_prompted && marker::is_at_edge(cursor, start) }
        }
        // In a code span, the model only speaks of the marker.
        _ if before.ends_with(b"`") && !before.ends_with(b"``") => return None,
        Marker::Start(style, topic) => {
            let counts = style == Style::Special || marker::starts_sentence(before);
            return counts
                .then_some(Found::StartMarker { reasoning: Reasoning::Tagged(style, topic), end });
        }
        Marker::TurnEnd => {
            // Some servers pad a reply with thousands of these.
            let token = &cursor.text[start..end];
            while cursor.eat(token) {}
            return Some(Found::Marker { end: cursor.at, kind: Kind::TurnEnd });
        }
        Marker::Divider { .. } => Kind::Divider,
    };
    Some(Found::Marker { end, kind })
}

/// The quote that comes next after `from`, if only blanks stand before it on its line.
fn leading_quote(text: &[u8], from: usize) -> Option<usize> {
    let text_start = if text.starts_with(line::BOM) { line::BOM.len() } else { 0 };
    let from = from.max(text_start);
    let first = from + text[from..].iter().position(|&byte| !is_blank(byte))?;
    work::count(first - from);
    let last_before = || {
        text[text_start..from].iter().inspect(|_| work::count(1)).rfind(|&&byte| !is_blank(byte))
    };
    (text[first] == b'"' && last_before().is_none_or(|&byte| is_break(byte))).then_some(first)
}

fn eat_string(cursor: &mut Cursor, quote: usize, options: &Options) -> Option<usize> {
    let end = string_end(cursor.text, quote, options.vectors);
    cursor.met_end |= end.is_err_and(|fault| fault.kind == FaultKind::Truncated);
    cursor.at = end.ok()?;
    end.ok()
}
