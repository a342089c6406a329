//! A text with its escaped ASCII written out, so that `p\u0061ssword` is found as `password` is.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::compile;

/// JSON's or Python's escape for printable ASCII, with all the backslashes before it.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| compile(r"\\+(?:u00|x)[2-7][[:xdigit:]]"));

/// If the written text is valid JSON, so is this, and it has the same strings.
#[derive(Default)]
pub(super) struct Decoded {
    pub text: String,
    /// Where each escape ends, here and in the written text.
    ends: Vec<(usize, usize)>,
}

impl Decoded {
    /// `None` if there is nothing to decode.
    pub fn of(written: &str) -> Option<Self> {
        let (mut decoded, mut copied) = (Self::default(), 0);
        for found in ESCAPE.find_iter(written.as_bytes()) {
            let backslashes = found.as_bytes().iter().take_while(|&&byte| byte == b'\\').count();
            // Each encoding as a string doubles the escape's backslash. Any more are escaped ones.
            let own = 1 << backslashes.trailing_zeros();
            let (kept, byte) = match u8::from_str_radix(&written[found.end() - 2..found.end()], 16)
            {
                // .NET writes the quotes in a string so.
                Ok(b'"') if own == 1 => (backslashes, b'"'),
                Ok(b'"' | b'\\') | Err(_) => continue,
                Ok(byte) => (backslashes - own, byte),
            };
            decoded.text.push_str(&written[copied..found.start() + kept]);
            decoded.text.push(byte.into());
            copied = found.end();
            decoded.ends.push((decoded.text.len(), copied));
        }
        (copied > 0).then(|| {
            decoded.text.push_str(&written[copied..]);
            decoded
        })
    }

    /// Where a part of it stands in the written text.
    pub fn in_written(&self, part: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let earlier = &self.ends[..self.ends.partition_point(|&(end, _)| end <= at)];
            earlier.last().map_or(at, |&(end, written_end)| written_end + (at - end))
        };
        place(part.start)..place(part.end)
    }
}
