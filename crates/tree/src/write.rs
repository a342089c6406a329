//! Writes JSON.

use jsift_lexer::{Vectors, copy_one_line, string_stops};

/// Appends `text` as a JSON string.
pub fn write_string(text: &str, out: &mut String) {
    out.push('"');
    let (bytes, vectors) = (text.as_bytes(), Vectors::best());
    let mut written = 0;
    for block in (0..bytes.len()).step_by(64) {
        let mut stops = string_stops(bytes, block, b'"', vectors);
        while stops != 0 {
            let at = block + stops.trailing_zeros() as usize;
            out.push_str(&text[written..at]);
            write_escape(bytes[at], |byte| out.push(byte.into()));
            written = at + 1;
            stops &= stops - 1;
        }
    }
    out.push_str(&text[written..]);
    out.push('"');
}

/// Gives `push` the ASCII bytes of the escape for a quote, a backslash or a control character.
#[inline]
pub fn write_escape(byte: u8, mut push: impl FnMut(u8)) {
    let letter = match byte {
        b'"' | b'\\' => byte,
        b'\n' => b'n',
        b'\r' => b'r',
        b'\t' => b't',
        _ => return unicode_escape(byte).into_iter().for_each(push),
    };
    push(b'\\');
    push(letter);
}

/// The long escape for an ASCII character, such as `\u000a`.
#[inline]
pub fn unicode_escape(byte: u8) -> [u8; 6] {
    let [high, low] = [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
    [b'\\', b'u', b'0', b'0', high, low]
}

/// Appends valid JSON without its line breaks and the indentation after them. No string holds a
/// raw line break, so strings and numbers keep every byte.
#[inline]
#[expect(
    unsafe_code,
    reason = "a batch is 14% faster without checks of UTF-8 here and in `TextBuffer`"
)]
pub fn write_one_line(json: &str, out: &mut String) {
    // SAFETY: the bytes that stay are those of `json` without some ASCII ones, so they are UTF-8.
    // Until the scratch behind them is cut off, nothing panics: there is room for every store.
    let bytes = unsafe { out.as_mut_vec() };
    let start = bytes.len();
    bytes.resize(start + json.len() + 64, 0);
    let len = copy_one_line(json.as_bytes(), &mut bytes[start..], Vectors::best());
    bytes.truncate(start + len);
}

/// `text` as a JSON string, quotes included.
pub fn quote(text: &str) -> String {
    let mut quoted = String::new();
    write_string(text, &mut quoted);
    quoted
}
