//! Counts the bytes that are read, so that tests can check for linear time without a clock.
//!
//! Only tests turn on the `count-work` feature. Without it, counting compiles to nothing.

#[cfg(feature = "count-work")]
extern crate std;

#[cfg(feature = "count-work")]
std::thread_local! {
    static BYTES_READ: core::cell::Cell<usize> = const { core::cell::Cell::new(0) };
}

/// Notes that `bytes` were read. Every loop that can run over a long stretch of text calls this,
/// itself or through a block or a cursor.
#[inline(always)]
#[cfg_attr(not(feature = "count-work"), expect(unused_variables))]
pub fn count(bytes: usize) {
    #[cfg(feature = "count-work")]
    BYTES_READ.set(BYTES_READ.get() + bytes);
}

/// Runs `read` on a text from `text_of`, and on one that is four times as long.
///
/// # Panics
/// If the second takes over five times the work, or the first counts less work than its length.
#[cfg(feature = "count-work")]
#[track_caller]
pub fn assert_linear(
    name: &str,
    text_of: impl Fn(usize) -> std::string::String,
    read: impl Fn(&str),
) {
    const LEN: usize = 1 << 14;
    let [short, long] = [LEN, 4 * LEN].map(|len| {
        let text = text_of(len);
        BYTES_READ.set(0);
        read(&text);
        BYTES_READ.get()
    });
    assert!(short >= LEN, "{name:?}: only {short} of {LEN} bytes were counted");
    assert!(long <= 5 * short, "{name:?}: the work grew from {short} to {long}");
}
