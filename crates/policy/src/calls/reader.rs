//! The one pass over a reply that may hold calls.
//!
//! It stops at each sign of punctuation. A format's marker there is read by that format, so raw text
//! in an argument is never seen as anything else. All else goes to the lexer, which finds reasoning
//! and JSON as it does for any policy.

use std::ops::Range;

use jsift_lexer::line::{self, BOM, is_word};
use jsift_lexer::{Input, Lexer, Span, Tag, next_punctuation};
use jsift_tree::Index;

use super::by_template::read_call;
use super::cursor::{Awaited, Cursor, Miss};
use super::formats::Mark;
use super::found::Found;
use super::json::Json;
use super::markers::{Marker, Markers};
use super::plain::Plain;
use super::prose;
use super::seen::Seen;
use super::unmarked::{self, add_calls};
use super::unread::{
    is_cut_off_token, is_first_on_line, is_in_header, is_mention, is_only_tags, quotes_whole_call,
};
use crate::config::compiled::Config;
use crate::config::mode::General;
use crate::decide::candidate::Candidate;
use crate::decide::context::fragment::goes_on_as_container;
use crate::decide::findings::{Finding, Findings};
use crate::decide::notes::{Flaws, NoteTaker, Notes};
use crate::decide::role::Role;
use crate::decide::scan::Scan;
use crate::repair::names::Repairs;
use crate::task::Task;
use crate::text::{trim_end, trim_start, without_last_break};
use crate::verdict::reason::Reason;
use crate::verdict::syntax::SyntaxFault;

/// A position in a reply, and what was found before it.
pub(crate) struct Reader {
    pub seen: Seen,
    /// Judges the lexer's spans. Its summary has all that is no call.
    pub scan: Scan,
    /// Kept only for an explanation.
    pub findings: Option<Findings>,
    /// How often all before has turned out to be reasoning.
    pub times_voided: usize,
    lexer: Lexer,
    notes: Notes,
    at: usize,
    /// Whether the lexer has begun a span there, and waits for its end.
    is_in_span: bool,
}

/// Where to search on from, or what to wait for in a text that is still growing.
type Next = Result<usize, Awaited>;

impl Reader {
    #[inline]
    pub fn new(config: &Config) -> Self {
        let (seen, scan, notes) = Default::default();
        let lexer = Lexer::new(config.lexing);
        Self { seen, scan, findings: None, times_voided: 0, lexer, notes, at: 0, is_in_span: false }
    }

    /// Where it reads on.
    pub fn position(&self) -> usize {
        self.at
    }

    /// Reads on to the end of the text, or to a call in it that is not complete yet. `index` must be
    /// the same each time.
    pub fn run(&mut self, task: &Task, index: &mut Index, input: Input) -> Result<(), Awaited> {
        let text = task.reply.as_bytes();
        if self.at == 0 && !matches!(text, [] | [b'<' | b'{' | b'[', ..]) {
            self.at = Pass { reader: self, task, index, input }.read_start()?;
        }
        if std::mem::take(&mut self.is_in_span) {
            let stop = self.at;
            let next = Pass { reader: self, task, index, input }.read_by_lexer(stop);
            self.at = self.note_wait(next)?;
        }
        while let Some(stop) = next_punctuation(text, self.at, task.config.lexing.vectors) {
            self.at = stop;
            // Failed repairs may read far ahead, and one fault is enough.
            let repairs = if self.seen.fault.is_none() { task.repairs } else { Repairs::NONE };
            let task = &Task { repairs, ..*task };
            let next = Pass { reader: self, task, index, input }.read_at(stop);
            self.at = self.note_wait(next)?;
        }
        self.at = text.len();
        Ok(())
    }

    #[inline(always)]
    fn note_wait(&mut self, next: Next) -> Next {
        self.is_in_span = next == Err(Awaited::Lexer);
        next
    }
}

struct Pass<'a> {
    reader: &'a mut Reader,
    task: &'a Task<'a>,
    index: &'a mut Index,
    input: Input,
}

impl<'a> Pass<'a> {
    fn text(&self) -> &'a [u8] {
        self.task.reply.as_bytes()
    }

    /// Words at the very start may open reasoning, or be Functionary's recipient.
    fn read_start(&mut self) -> Next {
        const EVERYONE: &str = "all\n";
        match self.text() {
            text if text.starts_with(EVERYONE.as_bytes()) => {
                Ok(self.pass_markup(0..EVERYONE.len()))
            }
            [b'a' | b'T', ..] => Ok(self.lex(0)?.unwrap_or(0)),
            text if text.starts_with(BOM) => Ok(self.pass_markup(0..BOM.len())),
            _ => Ok(0),
        }
    }

    #[inline(always)]
    fn read_at(&mut self, stop: usize) -> Next {
        let mut is_cut_off = false;
        for marker in Markers::all().at(self.text(), stop) {
            if is_cut_off && marker.template.is_none() {
                break;
            }
            match self.read_marker(marker, stop - marker.anchor) {
                Ok(end) => return Ok(end),
                Err(Miss::Other) => {}
                Err(Miss::Unfinished(Awaited::Header)) if self.input == Input::Complete => {
                    let follows_markup = self.reader.seen.follows_markup(stop - marker.anchor);
                    is_cut_off |= marker.is_tag() || (follows_markup && marker.text == "to=");
                }
                Err(miss) => return self.give_up(miss, stop, marker.has_raw_text()),
            }
        }
        if is_cut_off {
            return self.give_up(Miss::Unfinished(Awaited::Header), stop, false);
        }
        let read = match self.text()[stop] {
            b'{' | b'[' => self.read_bracket(stop),
            b'(' => unmarked::read_python_call(
                self.task,
                stop,
                self.input,
                self.index,
                &mut self.reader.seen,
            )
            .map(|call| self.add(call)),
            _ => Err(Miss::Other),
        };
        match read {
            Ok(end) => Ok(end),
            Err(Miss::Other) => self.read_other(stop),
            Err(Miss::Unfinished(Awaited::Header)) if self.input == Input::Complete => {
                self.read_other(stop)
            }
            Err(miss) => self.give_up(miss, stop, false),
        }
    }

    /// Acts on the marker at `start`, and returns where what it starts ends.
    #[inline(always)]
    fn read_marker(&mut self, marker: &Marker, start: usize) -> Result<usize, Miss> {
        let (task, text, seen) = (self.task, self.text(), &mut self.reader.seen);
        let span = start..start + marker.text.len();
        let (before, after) = (&text[..start], &text[span.end..]);
        let is_in_place = || marker.text.starts_with(['>', '`']) || is_first_on_line(text, start);
        let ends_thought = seen.is_thinking && matches!(marker.mark, Mark::Answer(_));
        let is_placed =
            marker.is_tag() || seen.follows_markup(start) || ends_thought || is_in_place();
        if start < seen.prose_start || !is_placed {
            return Err(Miss::Other);
        }
        if marker.is_tag() && is_mention(before, after) {
            if marker.is_about_calls() && quotes_whole_call(before, after) {
                seen.fail_at(task, start);
            }
            return Err(Miss::Other);
        }
        let is_quoted = seen.in_fence || before.ends_with(b"\n> ");
        seen.may_be_example |= is_quoted && marker.is_tag() && marker.is_about_calls();
        if let Some(template) = &marker.template {
            let call = read_call(task, template, start, self.index)?;
            seen.is_thinking |= marker.follows_thought();
            return Ok(self.add(call));
        }
        match marker.mark {
            Mark::Opens(fence) => {
                seen.open_calls(task, span.clone());
                seen.in_fence |= fence.starts_with('`');
            }
            Mark::OpensList(_) => {
                seen.open_calls(task, start..span.end - 1);
                return self.read_bracket(span.end - 1);
            }
            Mark::Closes(_) => seen.close_calls(task, span.clone()),
            Mark::ClosesTurn(_) => {
                seen.close_calls(task, span.clone());
                self.reader.scan.classifier.reasoning.end();
            }
            // Behind a call without a marker, the lexer judges whether that was a draft.
            Mark::Divides(_) if !seen.has_unmarked_call => seen.pass_markup(task, span.clone()),
            Mark::Ends(_) if is_only_tags(after) => {
                if self.input == Input::Growing {
                    return Err(Miss::Unfinished(Awaited::Header));
                }
                seen.pass_markup(task, span.clone());
            }
            Mark::Result(_) if seen.has_call() => seen.end_turn(task, span.clone()),
            Mark::Thought(_) | Mark::Answer(_) if !seen.turn_is_over => {
                let is_answer = matches!(marker.mark, Mark::Answer(_));
                seen.read_prose(task, trim_end(before, |byte| byte == b'*').len());
                if is_answer && (seen.is_thinking || !seen.has_words) {
                    let end = text.len() - trim_start(after, |byte| byte == b'*').len();
                    unmarked::take_final_answer(task, start..end, seen);
                    return Ok(self.go_on_at(end));
                } else if is_answer && seen.has_call() {
                    seen.doubt_at(task, start);
                }
                seen.is_thinking |= !is_answer && !seen.has_words;
                return Err(Miss::Other);
            }
            _ => return Err(Miss::Other),
        }
        Ok(self.go_on_at(span.end))
    }

    /// Reads calls at a bracket, unless the lexer must judge what stands there.
    #[inline]
    fn read_bracket(&mut self, bracket: usize) -> Result<usize, Miss> {
        let (task, text, seen) = (self.task, self.text(), &mut self.reader.seen);
        let is_list = text[bracket] == b'[';
        if !is_list {
            match unmarked::read_named(task, bracket, self.index, seen) {
                Err(Miss::Other) => {}
                named => return named.map(|call| self.add(call)),
            }
        }
        seen.read_prose(task, bracket);
        if let Some(call) = (!is_list).then(|| self.plain_call(bracket)).flatten() {
            return Ok(self.add_plain(call));
        }
        let seen = &mut self.reader.seen;
        if is_list {
            match unmarked::read_python_list(task, bracket, self.input, self.index, seen) {
                Err(Miss::Other) => {}
                list => {
                    let (calls, end) = list?;
                    let is_quoted = seen.in_fence && !seen.is_wrapped;
                    seen.weak_call = seen.weak_call.or(is_quoted.then_some(bracket));
                    seen.may_be_example |= !seen.is_wrapped;
                    seen.start_calls(task, bracket..end);
                    let first = seen.calls.len();
                    seen.calls.extend(calls);
                    return Ok(self.end_calls(first, bracket..end));
                }
            }
        }
        if !seen.is_wrapped || (is_list && Tag::starting(&text[bracket..]).is_some()) {
            return Err(Miss::Other);
        }
        // A stream takes a list's calls one by one, so that it can report each before the list ends.
        if self.input == Input::Growing
            && is_list
            && text[bracket + 1..].trim_ascii_start().starts_with(b"{")
        {
            return Ok(self.pass_markup(bracket..bracket + 1));
        }
        let (json, first) = (Json::at(task, bracket, self.index)?, seen.calls.len());
        add_calls(task, &json, self.index, true, seen);
        if seen.calls.len() == first {
            seen.fail_at(task, bracket);
        }
        Ok(self.end_calls(first, bracket..json.end()))
    }

    /// The usual JSON call, unless the lexer has more to say about its place.
    #[inline(always)]
    fn plain_call(&mut self, brace: usize) -> Option<Found> {
        let Reader { seen, lexer, findings, .. } = self.reader;
        let is_in_prose = lexer.position() <= brace && !self.task.config.lexing.fences;
        (seen.is_wrapped || (is_in_prose && findings.is_none()))
            .then(|| Plain::found_at(self.task, brace, self.index))?
    }

    #[inline]
    fn add_plain(&mut self, call: Found) -> usize {
        if self.reader.seen.is_wrapped {
            return self.add(call);
        }
        let (task, text, span) = (self.task, self.text(), call.span.clone());
        let Reader { seen, scan, .. } = self.reader;
        let (json, keys) = (&text[span.clone()], u64::MAX);
        match scan.classifier.value::<General>(task.config, text, span.clone(), json, keys) {
            role @ (Role::Candidate | Role::Doubtful) => {
                unmarked::take_plain(task, call, role == Role::Doubtful || seen.turn_is_over, seen);
            }
            role => {
                seen.has_broken_call = true;
                scan.summary.add(task, span.clone(), role, &Flaws::default(), None);
            }
        }
        self.go_on_at(span.end)
    }

    #[inline]
    fn add(&mut self, call: Found) -> usize {
        let (span, seen) = (call.span.clone(), &mut self.reader.seen);
        seen.start_calls(self.task, span.clone());
        seen.calls.push(call);
        let first = seen.calls.len() - 1;
        self.end_calls(first, span)
    }

    /// Judges the place of the calls from `first` on, which a format has read at `span`.
    #[inline]
    fn end_calls(&mut self, first: usize, span: Range<usize>) -> usize {
        let (config, text) = (self.task.config, self.text());
        let Reader { seen, scan, .. } = self.reader;
        let after = line::after(text, span.end);
        // A bracket that closes too soon leaves the rest of the arguments behind it.
        if !matches!(after, [] | [b'<', ..] | [b'\n', b'<', ..])
            && goes_on_as_container(after, span.end + after.len() == text.len())
        {
            seen.fail(config.reject(Reason::Malformed).about(span.start).at(span.end));
        }
        let is_doubtful = seen.turn_is_over
            || (config.lexing.fences && !seen.in_fence)
            || (seen.has_words && scan.classifier.doubts_call(config, text, span.clone()));
        seen.calls[first..].iter_mut().for_each(|call| call.is_doubtful = is_doubtful);
        if let Some(findings) = &mut self.reader.findings {
            let role = if is_doubtful { Role::Doubtful } else { Role::Candidate };
            findings.push(role, Candidate::new(span.clone(), role, Flaws::default(), None));
        }
        self.go_on_at(span.end)
    }

    /// A call at `stop` could not be read to its end.
    #[cold]
    fn give_up(&mut self, miss: Miss, stop: usize, has_raw_text: bool) -> Next {
        let end = self.text().len();
        let (reason, at) = match miss {
            Miss::Unfinished(awaited) if self.input == Input::Growing => return Err(awaited),
            Miss::Broken(reason, at) => (reason, at),
            _ => (Reason::Truncated, end),
        };
        let (text, config) = (self.text(), self.task.config);
        let brace = text[stop..at].iter().position(|&byte| byte == b'{').filter(|_| !has_raw_text);
        let syntax = brace.and_then(|brace| SyntaxFault::at(text, stop + brace, at));
        self.reader.seen.fail(config.reject(reason).about(stop).at(at).with_syntax(syntax));
        // Nobody knows where raw text ends now, so nothing behind it can void the fault.
        if has_raw_text || reason == Reason::Truncated {
            self.reader.scan.classifier.reasoning.end();
            return Ok(self.go_on_at(end));
        }
        self.read_other(stop)
    }

    /// Reads punctuation that starts no call.
    fn read_other(&mut self, stop: usize) -> Next {
        let (task, text) = (self.task, self.text());
        // A saved reply ends in a line break, even if it was cut off.
        let written = match self.input {
            Input::Complete => without_last_break(task.reply),
            Input::Growing => task.reply,
        };
        let marker = Markers::all().cut_off_at(written.as_bytes(), stop);
        if marker.is_some_and(|it| it.is_tag() || self.input == Input::Growing)
            || is_cut_off_token(&written[stop..])
        {
            return self.give_up(Miss::Unfinished(Awaited::Header), stop, false);
        }
        match text[stop] {
            b'`' | b'~' => return self.read_fence(stop),
            b'(' | b':' | b'=' | b'>' => {
                if is_in_header(text, stop, task.config.tools.as_deref()) {
                    if self.input == Input::Growing && !text[stop..].contains(&b'\n') {
                        return Err(Awaited::Header);
                    }
                    self.reader.seen.fail_at(task, stop);
                }
                return Ok(stop + 1);
            }
            _ => {}
        }
        self.read_by_lexer(stop)
    }

    fn read_by_lexer(&mut self, stop: usize) -> Next {
        let (task, text) = (self.task, self.text());
        if let Some(end) = self.lex(stop)? {
            return Ok(end);
        }
        match Tag::starting(&text[stop..]) {
            Some(tag) => Ok(prose::take_tag(task, &tag, stop, &mut self.reader.seen)),
            None => {
                // What is cut off inside a tag is likely a call.
                let seen = &mut self.reader.seen;
                if text[stop] != b'{' && line::after(text, stop + 1).iter().all(|&it| is_word(it)) {
                    seen.doubt_at(task, stop);
                    seen.attempt = seen.attempt.or(is_first_on_line(text, stop).then_some(stop));
                }
                Ok(stop + 1)
            }
        }
    }

    fn read_fence(&mut self, start: usize) -> Next {
        let mut cursor = Cursor { text: self.task.reply, at: start };
        let mark = self.text()[start];
        let is_fence = cursor.take_while(|byte| byte == mark).len() >= 3;
        if is_fence && !self.reader.seen.in_fence {
            cursor.take_while(is_word);
        }
        if cursor.rest().is_empty() && self.input == Input::Growing {
            return Err(Awaited::Header);
        }
        if self.task.config.lexing.fences {
            self.lex(start).map_err(|_| Awaited::Header)?;
        }
        if is_fence {
            self.reader.seen.pass_fence(self.task, start..cursor.at);
        }
        Ok(cursor.at)
    }

    /// Lets the lexer read what starts at `stop`. Returns where that ends, if it is a span.
    fn lex(&mut self, stop: usize) -> Result<Option<usize>, Awaited> {
        let (task, text) = (self.task, self.text());
        loop {
            let Reader { lexer, notes, .. } = self.reader;
            let taker = NoteTaker::<General>::resuming(&task.config.shape, *notes);
            let mut observers = (self.index.observer(), taker);
            let span = lexer.next_up_to(text, stop, self.input, &mut observers);
            *notes = observers.1.notes;
            drop(observers);
            let Some(span) = span else {
                let is_waiting = self.input == Input::Growing && lexer.position() <= stop;
                return if is_waiting { Err(Awaited::Lexer) } else { Ok(None) };
            };
            if let Some(end) = prose::stripped_analysis_end(text, span) {
                self.reader.scan.classifier.reasoning.end();
                self.reader.lexer.resume_at(end);
                return Ok(Some(self.pass_markup(0..end)));
            }
            let end = self.take_span(span);
            if end > stop {
                return Ok(Some(self.go_on_at(end)));
            }
        }
    }

    /// Returns where the span ends, which a repair can change.
    fn take_span(&mut self, span: Span) -> usize {
        let (task, Reader { seen, scan, notes, .. }) = (self.task, &mut *self.reader);
        let Finding { role, value } = scan.read(task, span, notes);
        let (role, end) =
            (prose::take_span(task, span.kind, role, &value, self.index, seen), value.span.end);
        self.reader.times_voided += usize::from(role == Role::VoidingCloser);
        if let Some(findings) = &mut self.reader.findings {
            findings.push(role, Candidate { doubtful: role == Role::Doubtful, ..value.clone() });
        }
        if !matches!(role, Role::Candidate | Role::Doubtful) {
            self.reader.scan.summary.add(task, value.span, role, &value.flaws, value.rewritten);
        }
        end
    }

    fn pass_markup(&mut self, markup: Range<usize>) -> usize {
        self.reader.seen.pass_markup(self.task, markup.clone());
        self.go_on_at(markup.end)
    }

    /// Keeps the lexer out of all before `end`.
    #[inline(always)]
    fn go_on_at(&mut self, end: usize) -> usize {
        let lexer = &mut self.reader.lexer;
        lexer.resume_at(end.max(lexer.position()));
        end
    }
}
