//! On any CSV, every set of vectors gives the general reader's rows.

#![no_main]

#[path = "../../crates/table/tests/table/agreement.rs"]
mod agreement;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let [settings, _, body @ ..] = input {
        agreement::check(*settings, body);
    }
});
