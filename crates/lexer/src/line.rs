//! White space and the edges of lines, as every rule about prose sees them.

/// The farthest that a rule looks into the prose around a span, in bytes each way.
pub const REACH: usize = 256;

/// The byte-order mark, which is white space where it starts a text.
pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// A space or a tab.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// A line feed or a carriage return.
#[inline]
pub fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// White space as JSON defines it.
#[inline]
pub fn is_space(byte: u8) -> bool {
    is_blank(byte) || is_break(byte)
}

/// An ASCII letter, digit or underscore.
#[inline]
pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The text before `at`, as far as a rule may look.
#[inline]
pub fn before(text: &[u8], at: usize) -> &[u8] {
    let before = text[..at].strip_prefix(BOM).unwrap_or(&text[..at]);
    &before[before.len().saturating_sub(REACH)..]
}

/// The text from `at` on, as far as a rule may look.
#[inline]
pub fn after(text: &[u8], at: usize) -> &[u8] {
    &text[at..text.len().min(at + REACH)]
}

/// The number of blanks between the start of its line and `at`, if nothing else stands there.
pub fn indent(text: &[u8], at: usize) -> Option<usize> {
    let before = before(text, at);
    let blanks = before.iter().rev().take_while(|&&byte| is_blank(byte)).count();
    before[..before.len() - blanks].last().is_none_or(|&byte| is_break(byte)).then_some(blanks)
}
