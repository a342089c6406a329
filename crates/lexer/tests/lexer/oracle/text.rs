//! Questions about the bytes around an offset.

/// The farthest that a rule looks into prose.
const REACH: usize = 256;

pub fn is_blank(byte: u8) -> bool {
    b" \t".contains(&byte)
}

pub fn is_break(byte: u8) -> bool {
    b"\n\r".contains(&byte)
}

pub fn is_space(byte: u8) -> bool {
    is_blank(byte) || is_break(byte)
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[derive(Clone, Copy)]
pub struct Text<'a>(pub &'a [u8]);

impl<'a> Text<'a> {
    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn get(self, at: usize) -> Option<u8> {
        self.0.get(at).copied()
    }

    pub fn has(self, at: usize, word: &str) -> bool {
        word.bytes().enumerate().all(|(index, byte)| self.get(at + index) == Some(byte))
    }

    pub fn has_any(self, at: usize, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(at, word))
    }

    pub fn follows(self, at: usize, word: &str) -> bool {
        self.0[..at].ends_with(word.as_bytes())
    }

    /// The first offset from `at` on that holds no wanted byte.
    pub fn skip(self, at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        at + self.0[at..].iter().take_while(|&&byte| wanted(byte)).count()
    }

    /// Like [`Self::skip`], but no farther than a rule may look.
    pub fn skip_near(self, at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        at + self.0[at..].iter().take(REACH).take_while(|&&byte| wanted(byte)).count()
    }

    /// The last byte in reach before `at` that is no blank, and the number of blanks after it.
    pub fn last_before(self, at: usize) -> (Option<u8>, usize) {
        let before = self.in_reach_before(at);
        let blanks = before.iter().rev().take_while(|&&byte| is_blank(byte)).count();
        (before.iter().rev().nth(blanks).copied(), blanks)
    }

    fn in_reach_before(self, at: usize) -> &'a [u8] {
        let before = self.before(at);
        &before[before.len().saturating_sub(REACH)..]
    }

    /// A byte-order mark is white space only at the start of the text.
    fn before(self, at: usize) -> &'a [u8] {
        let before = &self.0[..at];
        before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before)
    }

    /// The number of blanks before `at`, if nothing else stands before it on its line.
    pub fn indent(self, at: usize) -> Option<usize> {
        let (last, blanks) = self.last_before(at);
        last.is_none_or(is_break).then_some(blanks)
    }

    pub fn starts_line(self, at: usize) -> bool {
        self.indent(at).is_some()
    }

    /// Like [`Self::starts_line`], but however far back the line starts.
    pub fn is_first_on_line(self, at: usize) -> bool {
        self.before(at).iter().rfind(|&&byte| !is_blank(byte)).is_none_or(|&byte| is_break(byte))
    }

    pub fn ends_line(self, at: usize) -> bool {
        self.get(self.skip_near(at, is_blank)).is_none_or(is_break)
    }
}
