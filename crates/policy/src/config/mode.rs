//! What the compiler may assume of a policy. The scan is compiled once for each mode, so that the
//! usual policies do not pay for the options of the others.

pub(crate) trait Mode {
    /// Whether the shape may have keys.
    const HAS_KEYS: bool = true;
    /// Whether `Config::is_simple` holds, and no findings are kept.
    const IS_SIMPLE: bool = true;
}

/// A simple policy that asks for no keys.
pub(crate) struct Keyless;

/// A simple policy.
pub(crate) struct Keyed;

/// Any policy.
pub(crate) struct General;

impl Mode for Keyless {
    const HAS_KEYS: bool = false;
}

impl Mode for Keyed {}

impl Mode for General {
    const IS_SIMPLE: bool = false;
}
