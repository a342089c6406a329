//! A stream gives the verdict of `decide`, and its pieces make up the answer, however the reply
//! is split.

#![no_main]

#[path = "../../crates/jsift/tests/decide/agreement.rs"]
mod agreement;

use agreement::POLICIES;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[policy, chunk, ref text @ ..] = input else { return };
    let policy = &POLICIES[usize::from(policy) % POLICIES.len()];
    agreement::check(policy, &String::from_utf8_lossy(text), &[usize::from(chunk) + 1]);
});
