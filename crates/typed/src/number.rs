//! A JSON number in 64 bits, or the rule that it breaks.

use jsift_tree::Decimal;

/// The integer, however it is spelled: `2`, `2.0` or `20e-1`.
#[inline]
pub(crate) fn integer(number: &str) -> Result<i64, &'static str> {
    number.parse().or_else(|_| {
        let exact = Decimal::new(number).filter(Decimal::is_integer).ok_or(r#"type: "integer""#)?;
        exact.to_i64().ok_or(if number.starts_with('-') {
            "minimum: -9223372036854775808"
        } else {
            "maximum: 9223372036854775807"
        })
    })
}

/// The nearest float, as any JSON parser gives it, unless that is infinite or another integer.
#[inline]
pub(crate) fn float(number: &str) -> Result<f64, &'static str> {
    const RULE: &str = "a 64-bit float must hold it";
    /// Every integer below this is a float.
    const DENSE: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

    let nearest: f64 = number.parse().map_err(|_| RULE)?;
    let is_held = nearest.abs() < DENSE
        || number.ends_with(['N', 'y']) // Python's own NaN and Infinity
        || nearest.is_finite()
            && (number.contains(['.', 'e', 'E']) || format!("{nearest:.0}") == number);
    if is_held { Ok(nearest) } else { Err(RULE) }
}
