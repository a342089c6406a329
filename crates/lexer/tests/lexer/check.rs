//! Ways to run the lexer, and the comparisons that the tests share.

use jsift_lexer::{Input, Kind, Lexer, Observer, Options, Span, Vectors};
use serde::de::IgnoredAny;

use crate::oracle;

/// The bytes that the lexer reads at once.
pub const BLOCK: usize = 64;

/// Options under which every kind of span is reported.
pub fn with_fences() -> Options {
    Options { fences: true, ..Options::default() }
}

/// `options` with each set of vector instructions that this processor has.
pub fn each_vectors(options: Options) -> impl Iterator<Item = Options> {
    Vectors::available().map(move |vectors| Options { vectors, ..options })
}

pub fn lex(text: &[u8], options: Options) -> Vec<Span> {
    drain(&mut Lexer::new(options), text, Input::Complete, &mut ())
}

/// Every span that the lexer has to report of `text`.
pub fn drain(
    lexer: &mut Lexer,
    text: &[u8],
    input: Input,
    observer: &mut impl Observer,
) -> Vec<Span> {
    std::iter::from_fn(|| lexer.next(text, input, observer)).collect()
}

/// Lets the text grow by each of `sizes` in turn, over and over, and then completes it.
pub fn lex_in_chunks(
    text: &[u8],
    options: Options,
    sizes: &[usize],
    observer: &mut impl Observer,
) -> Vec<Span> {
    let mut lexer = Lexer::new(options);
    let (mut spans, mut len) = (Vec::new(), 0);
    for size in sizes.iter().cycle() {
        len = text.len().min(len + size);
        spans.extend(drain(&mut lexer, &text[..len], Input::Growing, observer));
        if len == text.len() {
            break;
        }
    }
    spans.extend(drain(&mut lexer, text, Input::Complete, observer));
    spans
}

/// Asserts that every set of vectors gives the oracle's spans, and returns them.
#[track_caller]
pub fn agrees(text: impl AsRef<[u8]>, options: Options) -> Vec<Span> {
    let text = text.as_ref();
    let expected = oracle::spans(text, options);
    for options in each_vectors(options) {
        assert_eq!(lex(text, options), expected, "`{}` with {options:?}", text.escape_ascii());
    }
    expected
}

/// Asserts that a text which grows in chunks of `sizes` gives the oracle's spans.
#[track_caller]
pub fn agrees_in_chunks(text: impl AsRef<[u8]>, options: Options, sizes: &[usize]) {
    let text = text.as_ref();
    let expected = oracle::spans(text, options);
    for options in each_vectors(options) {
        let found = lex_in_chunks(text, options, sizes, &mut ());
        assert_eq!(found, expected, "`{}` by {sizes:?} with {options:?}", text.escape_ascii());
    }
}

/// True if the text, but for white space around it, is one value.
pub fn is_one_value(text: &[u8], spans: &[Span]) -> bool {
    let is_space = |bytes: &[u8]| bytes.iter().all(|byte| b" \t\n\r".contains(byte));
    matches!(*spans, [Span { start, end, kind: Kind::Value }]
        if is_space(&text[..start]) && is_space(&text[end..]))
}

/// True if `serde_json` reads the text as one object or array.
///
/// Ignoring the content checks the grammar alone, and not the range of numbers or surrogates.
pub fn serde_accepts(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [b'{' | b'[', ..])
        && serde_json::from_slice::<IgnoredAny>(text).is_ok()
}
