//! The exact value of a JSON number, however many digits it has.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

/// A number as ±0.`digits` × 10^`power`. Equal values are equal, however they were written.
#[derive(Clone, PartialEq, Eq)]
pub struct Decimal<'a> {
    /// How it compares with zero.
    sign: Ordering,
    /// Without zeros at either end.
    digits: Cow<'a, str>,
    power: i64,
}

impl<'a> Decimal<'a> {
    /// The most significant digits that a divisor may have in [`Self::is_multiple_of`].
    pub const DIVISOR_DIGITS: usize = 37;

    /// Reads a valid JSON number. `None` if its exponent does not fit in 32 bits.
    pub fn new(number: &'a str) -> Option<Self> {
        let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let magnitude = mantissa.trim_start_matches('-');
        let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
        let (digits, point) = match (whole, fraction.trim_end_matches('0')) {
            ("0", "") => return Some(Self { sign: Ordering::Equal, digits: "".into(), power: 0 }),
            ("0", fraction) => {
                let digits = fraction.trim_start_matches('0');
                (digits.into(), digits.len() as i64 - fraction.len() as i64)
            }
            (_, "") => (whole.trim_end_matches('0').into(), whole.len() as i64),
            (_, fraction) => ([whole, fraction].concat().into(), whole.len() as i64),
        };
        let sign = if number.starts_with('-') { Ordering::Less } else { Ordering::Greater };
        Some(Self { sign, digits, power: point + i64::from(exponent.parse::<i32>().ok()?) })
    }

    /// The same number, free of its text.
    pub fn into_owned(self) -> Decimal<'static> {
        Decimal { sign: self.sign, digits: self.digits.into_owned().into(), power: self.power }
    }

    /// True if it has no fraction, as `1.0` and `15e1` have not.
    pub fn is_integer(&self) -> bool {
        self.last_place() >= 0
    }

    /// Its value, if that is an integer of 64 bits.
    pub fn to_i64(&self) -> Option<i64> {
        let scale = 10_i128.checked_pow(self.last_place().try_into().ok()?)?;
        let digits: i128 = if self.sign.is_eq() { 0 } else { self.digits.parse().ok()? };
        (digits.checked_mul(scale)? * self.sign as i128).try_into().ok()
    }

    /// Whether dividing by `divisor` gives an integer. `None` if that is zero, or has more than
    /// [`Self::DIVISOR_DIGITS`] significant digits.
    pub fn is_multiple_of(&self, divisor: &Decimal) -> Option<bool> {
        let fits = divisor.digits.len() <= Self::DIVISOR_DIGITS;
        let modulus: u128 = divisor.digits.parse().ok().filter(|_| fits)?;
        let Ok(zeros) = u64::try_from(self.last_place() - divisor.last_place()) else {
            return Some(self.sign.is_eq());
        };
        // Zeros add only twos and fives, and the modulus has fewer of each than it has bits.
        let zeros = std::iter::repeat_n(b'0', zeros.min(u128::BITS.into()) as usize);
        let divide = |rest: u128, digit: u8| (rest * 10 + u128::from(digit - b'0')) % modulus;
        Some(self.digits.bytes().chain(zeros).fold(0, divide) == 0)
    }

    /// The power of ten that the last digit counts.
    fn last_place(&self) -> i64 {
        self.power - self.digits.len() as i64
    }
}

impl Ord for Decimal<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = (self.power, &self.digits).cmp(&(other.power, &other.digits));
        self.sign.cmp(&other.sign).then(if self.sign.is_lt() { size.reverse() } else { size })
    }
}

impl PartialOrd for Decimal<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// One spelling for each value.
impl fmt::Display for Decimal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}0.{}0e{}", if self.sign.is_lt() { "-" } else { "" }, self.digits, self.power)
    }
}
