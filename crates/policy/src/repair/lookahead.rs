//! Looks ahead for where a string ends, and for whether a member starts.

use jsift_lexer::line::{is_space, is_word};
use jsift_lexer::work;
use memchr::{memchr, memchr2};

/// Looks ahead in a text, and remembers how far.
pub(super) struct Lookahead<'a> {
    text: &'a [u8],
    pub looked_to: usize,
}

impl<'a> Lookahead<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, looked_to: 0 }
    }

    pub fn reach(&mut self, at: usize) -> usize {
        self.looked_to = self.looked_to.max(at);
        at
    }

    pub fn skip_space(&mut self, at: usize) -> usize {
        let len = self.text[at..].iter().take_while(|&&byte| is_space(byte)).count();
        work::count(len);
        self.reach(at + len)
    }

    /// The first `quote` from `at` on that no backslash escapes, or the end of the text.
    pub fn closing_quote(&mut self, mut at: usize, quote: &[u8]) -> usize {
        let start = at;
        while let Some(found) = memchr(quote[0], &self.text[at..]).map(|found| at + found) {
            let backslashes =
                self.text[start..found].iter().rev().take_while(|&&byte| byte == b'\\');
            if backslashes.count() % 2 == 0 && self.text[found..].starts_with(quote) {
                work::count(found - start);
                return self.reach(found);
            }
            at = found + 1;
        }
        work::count(self.text.len() - start);
        self.reach(self.text.len())
    }

    /// True if a key and its colon start at `at`.
    pub fn is_member(&mut self, at: usize) -> bool {
        let end = match &self.text[at..] {
            [quote @ (b'"' | b'\''), rest @ ..] => {
                let len = rest
                    .iter()
                    .take_while(|&byte| byte != quote && !b"\"\n".contains(byte))
                    .count();
                work::count(len);
                if rest.get(len) != Some(quote) {
                    self.reach(at + len);
                    return false;
                }
                at + len + 2
            }
            rest => at + rest.iter().take_while(|&&byte| is_word(byte)).count(),
        };
        let colon = self.skip_space(end);
        end > at && self.text.get(colon) == Some(&b':')
    }

    /// True if the text could go on as JSON, repaired or not, from a string that ends at `quote`.
    fn can_end(&mut self, quote: usize, in_list: bool) -> bool {
        let next = self.skip_space(quote + 1);
        match self.text[next..] {
            [] | [b'/', b'/' | b'*', ..] | [b'#', b' ', ..] => true,
            [b',' | b']', ..] if in_list => true,
            _ if in_list => false,
            [b'}', ..] => true,
            [b',', ..] => {
                let key = self.skip_space(next + 1);
                matches!(self.text[key..], [] | [b'}' | b'/' | b'#', ..]) || self.is_member(key)
            }
            _ => has_line_break(&self.text[quote..next]) && self.is_member(next),
        }
    }

    /// The closing quote of the string value that starts at `inside`, if its `first` unescaped
    /// quote cannot end it, and all up to the next that can are pairs around a quotation.
    pub fn end_behind_pairs(
        &mut self,
        inside: usize,
        first: usize,
        in_list: bool,
    ) -> Option<usize> {
        let text = self.text;
        let (mut from, mut open) = (inside, first);
        // Braces that are open on this line. In them the string may quote an object.
        let mut braces = 0;
        loop {
            let opens = opens_quotation(&text[inside..open]);
            if self.can_end(open, in_list) {
                // In `say "}" now`, and in `""text""`, another reading is as good.
                let is_tight = matches!(text[open + 1..], [b'}' | b']', ..])
                    || (in_list && matches!(text[open + 1..], [b',', ..]));
                let is_doubled = first == inside && from == open;
                return (open > first && !(opens && is_tight) && !is_doubled).then_some(open);
            }
            braces = open_braces(braces, &text[from..open]);
            let close = self.closing_quote(open + 1, b"\"");
            let (quoted, after) = (&text[open + 1..close], text.get(close + 1..)?);
            let is_key = after.trim_ascii_start().starts_with(b":");
            let in_object = braces > 0 && (is_key || text[..open].trim_ascii_end().ends_with(b":"));
            let is_pair = opens
                && is_quotation(&text[inside..open], quoted, after)
                && (in_object || !(is_key || self.can_end(close, in_list)));
            self.skip_space(close + 1);
            if !is_pair {
                return None;
            }
            (from, open) = (close + 1, self.closing_quote(close + 1, b"\""));
            if open == text.len() {
                return None;
            }
        }
    }
}

pub(super) fn has_line_break(text: &[u8]) -> bool {
    memchr2(b'\n', b'\r', text).is_some()
}

fn open_braces(open: usize, text: &[u8]) -> usize {
    text.iter().fold(open, |open, byte| match byte {
        b'{' => open + 1,
        b'}' => open.saturating_sub(1),
        b'\n' => 0,
        _ => open,
    })
}

/// True if a quotation can start behind `before`. An inch mark follows a digit, and the end of a
/// string most often a word or a full stop.
fn opens_quotation(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n'] | [.., b' ' | b'(', b'f' | b'r' | b'b'] => true,
        [.., last] => {
            is_space(*last) || b"([{`'=*".contains(last) || before.ends_with("—".as_bytes())
        }
    }
}

/// False if what the quotes enclose may lie between two strings, as in `"a " + b + " c"`.
fn is_quotation(before: &[u8], quoted: &[u8], after: &[u8]) -> bool {
    let is_padded = matches!(quoted, [b' '] | [b' ', .., b' ']);
    let is_set_off =
        matches!(before, [.., b'(' | b'[' | b'`']) || matches!(after, [b')' | b'`', ..]);
    let joins = matches!(quoted.trim_ascii(), [b'+', .., b'+'] | [b'.', .., b'('])
        || (quoted.len() > 1 && quoted.trim_ascii() == b"+");
    let is_triple = before.is_empty() && quoted.is_empty();
    let touches_word = after.first().is_some_and(u8::is_ascii_alphanumeric);
    !(has_line_break(quoted) || joins || is_triple || touches_word || (is_padded && !is_set_off))
}
