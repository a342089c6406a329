//! Ways to run the lexer, and the comparisons that the tests share.

use jsift_lexer::{
    Dialect, Input, Kind, Lexer, Observer, Opening, Options, Span, Vectors, dense_end,
};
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
        dense_pass_agrees(text, options);
        if !options.fences {
            assert_eq!(
                lex_behind_opening(text, options),
                expected,
                "`{}` with {options:?}",
                text.escape_ascii()
            );
        }
    }
    expected
}

fn lex_behind_opening(text: &[u8], options: Options) -> Vec<Span> {
    let opening = Opening::read(text, &options, &mut ());
    let start = text.len() - text.trim_ascii_start().len();
    let reasoning =
        Span { start, end: opening.reasoning_end, kind: Kind::Reasoning { closed: true } };
    let mut spans = Vec::from_iter((reasoning.end > 0).then_some(reasoning));
    spans.extend(drain(&mut Lexer::behind(&opening, options), text, Input::Complete, &mut ()));
    spans
}

#[derive(Default)]
struct Members(Vec<(usize, usize)>);

impl Observer for Members {
    const MEMBERS: bool = true;

    fn member(&mut self, _: &[u8], key: usize, value: usize) {
        self.0.push((key, value));
    }
}

/// Holds the dense pass to the oracle on a text's first container, however short or sparse that
/// is. It may give up on a valid value only beyond its stated limits.
#[track_caller]
fn dense_pass_agrees(text: &[u8], options: Options) {
    let Some(start) = text.iter().position(|byte| b"{[".contains(byte)) else { return };
    let expected = oracle::grammar::value(text, start, options.max_depth.min(64), Dialect::Strict);
    let mut members = Members::default();
    let end = dense_end(text, start, options.max_depth, options.vectors, &mut members);
    let is_long_number = |run: &[u8]| run.iter().all(|byte| b"0123456789+-.eE".contains(byte));
    if end.is_some() || !text.windows(BLOCK).any(is_long_number) {
        assert_eq!(
            end.map(|end| (end, members.0)),
            expected.ok().map(|value| (value.end, value.members)),
            "`{}` with {options:?}",
            text.escape_ascii()
        );
    }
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
