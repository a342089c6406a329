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
            write_escape(bytes[at], out);
            written = at + 1;
            stops &= stops - 1;
        }
    }
    out.push_str(&text[written..]);
    out.push('"');
}

/// Appends the escape for a quote, a backslash or a control character.
#[inline]
fn write_escape(byte: u8, out: &mut String) {
    match byte {
        b'"' => out.push_str("\\\""),
        b'\\' => out.push_str("\\\\"),
        b'\n' => out.push_str("\\n"),
        b'\r' => out.push_str("\\r"),
        b'\t' => out.push_str("\\t"),
        _ => {
            out.push_str("\\u00");
            out.extend(
                [byte >> 4, byte & 15]
                    .map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])),
            );
        }
    }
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
