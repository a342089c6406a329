//! The lexer gives its oracle's spans, on every set of vectors, whole and in chunks.

#![no_main]
#![expect(dead_code, reason = "the lexer's tests use more of their helpers")]

#[path = "../../crates/lexer/tests/lexer/check.rs"]
mod check;
#[path = "../../crates/lexer/tests/lexer/oracle/mod.rs"]
mod oracle;

use jsift_lexer::Options;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[settings, chunk, ref text @ ..] = input else { return };
    let options = Options {
        reasoning: settings & 1 == 0,
        fences: settings & 2 != 0,
        max_depth: [512, 1, 3, 70][usize::from(settings >> 2 & 3)],
        ..Options::default()
    };
    check::agrees(text, options);
    check::agrees_in_chunks(text, options, &[usize::from(chunk) + 1]);
});
