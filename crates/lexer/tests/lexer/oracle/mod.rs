//! A slow, obvious lexer that reads one byte at a time.
//!
//! It needs nothing but the lexer's public types, so a fuzz target can include it with `#[path]`.

mod fence;
pub mod grammar;
mod marker;
mod opener;
mod text;

use jsift_lexer::{Broken, Dialect, Fault, FaultKind, Kind, Options, Span};

use fence::Run;
use opener::Opener;
use text::{Text, is_space};

/// The spans of a whole reply. `options.vectors` plays no part.
pub fn spans(text: &[u8], options: Options) -> Vec<Span> {
    let mut oracle =
        Oracle { text: Text(text), options, spans: Vec::new(), fence: None, string_end: 0 };
    let mut at = 0;
    while at < text.len() {
        at = (oracle.marker(at))
            .or_else(|| oracle.fence(at))
            .or_else(|| oracle.line_long_string(at))
            .or_else(|| oracle.container(at))
            .unwrap_or(at + 1);
    }
    oracle.spans
}

/// Each rule returns where prose goes on, or `None` if it does not apply at the offset.
struct Oracle<'a> {
    text: Text<'a>,
    options: Options,
    spans: Vec<Span>,
    fence: Option<Run>,
    /// Where the latest skipped string ends: its closing quote opens no other.
    string_end: usize,
}

impl Oracle<'_> {
    fn marker(&mut self, at: usize) -> Option<usize> {
        let (end, kind) = marker::span(self.text, at).filter(|_| self.options.reasoning)?;
        Some(self.report(at, end, kind))
    }

    fn fence(&mut self, at: usize) -> Option<usize> {
        let run = Run::at(self.text, at).filter(|_| self.options.fences)?;
        let (end, opens) = match self.fence {
            None => (run.content_start(self.text), true),
            Some(opener) => (run.closes(opener, self.text).then_some(run.end), false),
        };
        let Some(end) = end else { return Some(run.end) };
        self.fence = opens.then_some(run);
        Some(self.report(at, end, Kind::Fence { opens }))
    }

    fn line_long_string(&mut self, at: usize) -> Option<usize> {
        if !self.text.has(at, "\"") || !self.text.is_first_on_line(at) {
            return None;
        }
        let end = grammar::string_end(self.text.0, at).ok()?;
        self.text.ends_line(end).then(|| self.skip_string(at, end))
    }

    fn container(&mut self, at: usize) -> Option<usize> {
        if !self.text.has_any(at, &["{", "["]) {
            return None;
        }
        let fault = match grammar::value(self.text.0, at, self.options.max_depth, Dialect::Strict) {
            Ok(value) => return Some(self.report(at, value.end, Kind::Value)),
            Err(fault) => fault,
        };
        if at > self.string_end
            && opener::is_escaped_json(self.text, at)
            && let Ok(end) = grammar::string_end(self.text.0, at - 1)
        {
            return Some(self.skip_string(at - 1, end));
        }
        Some(match opener::judge(self.text, at, fault) {
            Opener::Prose { resume } => resume,
            Opener::Broken { plainly } => self.broken(at, fault, plainly),
        })
    }

    fn broken(&mut self, start: usize, mut fault: Fault, plainly: bool) -> usize {
        let (end, closed) = self.broken_end(start, fault.at);
        // The line break that ends a saved file is no fault of what was cut off there.
        if self.text.skip(fault.at, is_space) == self.text.len() {
            fault = Fault { kind: FaultKind::Truncated, at: self.text.len() };
        }
        self.report(start, end, Kind::Broken(Broken { fault, plainly, closed }))
    }

    /// Where a broken container ends, and whether its brackets balance there.
    fn broken_end(&self, start: usize, fault_at: usize) -> (usize, bool) {
        let (mut depth, mut in_string, mut escaped) = (0, false, false);
        for (at, &byte) in self.text.0.iter().enumerate().skip(start) {
            // The `[` of a closer is valid where a value is due.
            let holds_fault = at + 1 == fault_at && self.text.has(at, "[/");
            if (at >= fault_at || holds_fault) && self.is_boundary(at) {
                return (at, false);
            }
            match byte {
                // Outside strings too, so that `{\"a\": 1}` balances.
                b'"' if !escaped => in_string = !in_string,
                b'{' | b'[' if !in_string => depth += 1,
                b'}' | b']' if !in_string => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                return (at + 1, true);
            }
            escaped = byte == b'\\' && !escaped;
        }
        (self.text.len(), false)
    }

    fn is_boundary(&self, at: usize) -> bool {
        let text = self.text;
        (text.has_any(at, &["```", "~~~"]) && text.starts_line(at))
            || (self.options.reasoning && marker::ends_container(text, at))
    }

    fn skip_string(&mut self, start: usize, end: usize) -> usize {
        self.string_end = end;
        if opener::may_be_encoded(self.text, start + 1) {
            self.report(start, end, Kind::Quoted);
        }
        end
    }

    fn report(&mut self, start: usize, end: usize, kind: Kind) -> usize {
        self.spans.push(Span { start, end, kind });
        end
    }
}
