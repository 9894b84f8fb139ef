//! Kubernetes quantities, such as `100m` and `1.5Gi`.

use std::cmp::Ordering;
use std::fmt;

use crate::go::split_digits;

const NANOS_PER_UNIT: i128 = 1_000_000_000;
const NANO_DIGITS: i64 = 9;
/// The first amount that has too many digits to be kept exactly.
const DIGITS_LIMIT: i128 = 10_i128.pow(38);
const BINARY_CAP: i128 = i64::MAX as i128 * NANOS_PER_UNIT;
/// One suffix for each power of 1000, from nano up.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// One suffix for each power of 1024.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// How a quantity is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// `12e6`
    DecimalExponent,
    /// `12Mi`
    BinarySi,
    /// `12M`
    DecimalSi,
}

/// An amount that is exact to the nano below 1e29, and to 38 digits beyond. The format plays no part in comparison.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantity {
    /// The amount is `digits * 10^shift` nanos. `shift` is positive only when all 38 digits are in use.
    digits: i128,
    shift: i64,
    format: Format,
}

impl Quantity {
    /// Reads what `resource.ParseQuantity` reads, rounding away from zero to a whole nano.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (whole, fraction, suffix) = split_number(text);
        let (format, exponent) = read_suffix(suffix)?;
        // Upstream quirk: a number with no digits, such as `Mi` or `-`, is zero, but for the most extreme suffixes.
        let needs_digits = if format == Format::BinarySi { exponent >= 50 } else { exponent < -NANO_DIGITS };
        if text.is_empty() || (whole.is_empty() && fraction.is_empty() && needs_digits) {
            return None;
        }
        let size = match format {
            Format::BinarySi => Self::binary(whole, fraction, exponent),
            _ => Self::decimal(whole, fraction, exponent, format),
        };
        Some(if text.starts_with('-') { Self { digits: -size.digits, ..size } } else { size })
    }

    fn decimal(whole: &str, fraction: &str, exponent: i64, format: Format) -> Self {
        // How many of the digits yet to come stand for whole nanos.
        let mut places = whole.len() as i64 + exponent + NANO_DIGITS;
        let (mut digits, mut inexact) = (0, false);
        for digit in digit_values(whole).chain(digit_values(fraction)) {
            if places > 0 && digits < DIGITS_LIMIT / 10 {
                (digits, places) = (digits * 10 + digit, places - 1);
            } else {
                inexact |= digit != 0;
            }
        }
        Self::normalized(digits + i128::from(inexact), places.max(0), format)
    }

    fn binary(whole: &str, fraction: &str, exponent: i64) -> Self {
        let unit = NANOS_PER_UNIT << exponent;
        // Long multiplication from the last digit keeps a fraction of any length exact.
        let (part, inexact) = digit_values(fraction).rev().fold((0, false), |(carry, inexact), digit| {
            let product = digit * unit + carry;
            (product / 10, inexact || product % 10 != 0)
        });
        let units = digit_values(whole).fold(0_i128, |sum, digit| sum.saturating_mul(10).saturating_add(digit));
        let nanos = units.saturating_mul(unit).saturating_add(part + i128::from(inexact)).min(BINARY_CAP);
        Self::from_nanos(nanos, if (1..NANOS_PER_UNIT).contains(&nanos) { Format::DecimalSi } else { Format::BinarySi })
    }

    fn normalized(mut digits: i128, mut shift: i64, format: Format) -> Self {
        if digits == 0 {
            shift = 0;
        } else if digits.unsigned_abs() >= DIGITS_LIMIT.unsigned_abs() {
            (digits, shift) = (digits / 10, shift + 1);
        }
        while shift > 0 && digits.abs() < DIGITS_LIMIT / 10 {
            (digits, shift) = (digits * 10, shift - 1);
        }
        Self { digits, shift, format }
    }

    pub(crate) fn from_nanos(nanos: i128, format: Format) -> Self {
        Self::normalized(nanos, 0, format)
    }

    pub(crate) fn from_i64(number: i64) -> Self {
        Self::from_nanos(i128::from(number) * NANOS_PER_UNIT, Format::DecimalSi)
    }

    pub(crate) fn format(self) -> Format {
        self.format
    }

    /// The amount in billionths. From 1e29 on it saturates at `±i128::MAX`.
    pub(crate) fn nanos(self) -> i128 {
        if self.shift == 0 { self.digits } else { self.digits.signum() * i128::MAX }
    }

    /// The nearest float, which is infinite for a huge amount.
    pub(crate) fn as_f64(self) -> f64 {
        match self.as_i64() {
            Some(number) => number as f64,
            None => format!("{}e{}", self.digits, self.shift - NANO_DIGITS).parse().unwrap_or(f64::NAN),
        }
    }

    /// The amount, if it is whole and fits.
    pub(crate) fn as_i64(self) -> Option<i64> {
        let nanos = self.nanos();
        if nanos % NANOS_PER_UNIT == 0 { (nanos / NANOS_PER_UNIT).try_into().ok() } else { None }
    }

    /// The sum, in this quantity's format unless it is zero. `None` when the sum cannot be kept exactly.
    pub(crate) fn checked_add(self, other: Self) -> Option<Self> {
        if self.digits == 0 {
            return Some(other);
        }
        if other.digits == 0 {
            return Some(self);
        }
        let terms = [self.trimmed(), other.trimmed()];
        let shift = terms[0].1.min(terms[1].1);
        let [left, right] =
            terms.map(|(digits, own)| digits.checked_mul(10_i128.checked_pow((own - shift).try_into().ok()?)?));
        let sum = left?.checked_add(right?).filter(|sum| sum.unsigned_abs() < DIGITS_LIMIT.unsigned_abs())?;
        Some(Self::normalized(sum, shift, self.format))
    }

    pub(crate) fn checked_sub(self, other: Self) -> Option<Self> {
        self.checked_add(Self { digits: -other.digits, ..other })
    }

    /// The digits and the shift, with no trailing zero left in the digits.
    fn trimmed(self) -> (i128, i64) {
        let Self { mut digits, mut shift, .. } = self;
        while digits != 0 && digits % 10 == 0 {
            (digits, shift) = (digits / 10, shift + 1);
        }
        (digits, shift)
    }
}

/// Kubernetes' words for why `text` is no quantity.
pub(crate) fn parse_error(text: &str) -> &'static str {
    let (_, _, suffix) = split_number(text);
    let exponent = suffix.trim_start_matches(|letter| "eEinumkKMGTP".contains(letter));
    if text.is_empty() || !split_digits(exponent.strip_prefix(['-', '+']).unwrap_or(exponent)).1.is_empty() {
        "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"
    } else if read_suffix(suffix).is_none() {
        "unable to parse quantity's suffix"
    } else {
        "unable to parse numeric part of quantity"
    }
}

/// The power of ten that Kubernetes counts the quantity `text` in, which it decides from the spelling.
/// `None` if it resorts to a big decimal.
pub(crate) fn stored_scale(text: &str) -> Option<i64> {
    let (whole, fraction, suffix) = split_number(text);
    let (whole, fraction) = (whole.trim_start_matches('0').len().max(1) as i64, fraction.len() as i64);
    match read_suffix(suffix)? {
        (Format::BinarySi, exponent) => (fraction == 0 && whole + exponent * 3 / 10 < 15).then_some(0),
        (_, exponent) => Some(exponent - fraction).filter(|scale| whole + fraction <= 18 && *scale >= -NANO_DIGITS),
    }
}

/// Whether Kubernetes writes the quantity `text` back as it is, since a quick test takes it for canonical.
/// Upstream quirk: `+2` and `1.500` pass that test.
pub(crate) fn keeps_spelling(text: &str) -> bool {
    let (whole, fraction, suffix) = split_number(text);
    let whole = whole.trim_start_matches('0');
    let digits = digit_values(whole).chain(digit_values(fraction));
    let Some(scale) = stored_scale(text).filter(|_| !whole.is_empty()) else { return false };
    let number = digits.fold(0, |sum, digit| sum * 10 + digit);
    match read_suffix(suffix) {
        Some((Format::BinarySi, _)) => number % 8 != 0,
        _ => scale % 3 == 0 && number % 1000 != 0,
    }
}

/// The digits before the point, those after it, and the suffix.
fn split_number(text: &str) -> (&str, &str, &str) {
    let (whole, rest) = split_digits(text.strip_prefix(['-', '+']).unwrap_or(text));
    let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
    (whole, fraction, suffix)
}

fn digit_values(digits: &str) -> impl DoubleEndedIterator<Item = i128> {
    digits.bytes().map(|digit| i128::from(digit - b'0'))
}

/// The format, with a power of two for a binary suffix and a power of ten for any other.
fn read_suffix(suffix: &str) -> Option<(Format, i64)> {
    let rank = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix).map(|rank| rank as i64);
    if let Some(rank) = rank(&DECIMAL_SUFFIXES) {
        return Some((Format::DecimalSi, 3 * rank - NANO_DIGITS));
    }
    if let Some(rank) = rank(&BINARY_SUFFIXES) {
        return Some((Format::BinarySi, 10 * rank));
    }
    // Upstream quirk: the exponent is read as 64 bits and cut to 32.
    let exponent = suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32;
    Some((Format::DecimalExponent, exponent.into()))
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |quantity: &Self| (quantity.digits.signum() * i128::from(quantity.shift), quantity.digits);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Quantity {}

/// The canonical form: a whole number with the largest suffix that loses nothing.
impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.digits == 0 {
            return formatter.write_str("0");
        }
        let units = self.nanos() / NANOS_PER_UNIT;
        if self.format == Format::BinarySi && self.nanos() % NANOS_PER_UNIT == 0 && units.abs() >= 1024 {
            let rank = (units.trailing_zeros() as usize / 10).min(BINARY_SUFFIXES.len() - 1);
            return write!(formatter, "{}{}", units >> (10 * rank), BINARY_SUFFIXES.get(rank).unwrap_or(&""));
        }
        let (digits, shift) = self.trimmed();
        write!(formatter, "{digits}{}", "0".repeat((shift % 3) as usize))?;
        let exponent = shift / 3 * 3 - NANO_DIGITS;
        match DECIMAL_SUFFIXES.get((shift / 3) as usize) {
            Some(suffix) if self.format != Format::DecimalExponent || exponent == 0 => formatter.write_str(suffix),
            _ => write!(formatter, "e{exponent}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantity(text: &str) -> Quantity {
        Quantity::parse(text).unwrap()
    }

    #[test]
    fn writes_the_canonical_form() {
        for (text, canonical) in [
            ("0.1", "100m"),
            ("1000", "1k"),
            ("+01.50k", "1500"),
            ("1.G", "1G"),
            ("1.5Gi", "1536Mi"),
            ("-1024Mi", "-1Gi"),
            ("0.5Ki", "512"),
            ("1.1Ki", "1126400m"),
            ("12E4", "120e3"),
            ("1e0", "1"),
            ("1E", "1E"),
            ("1e100", "10e99"),
            ("0.1n", "1n"),
            ("-1e-2000000000", "-1e-9"),
            ("1.0000000001", "1000000001n"),
            ("9Ei", "9223372036854775807"),
            ("Mi", "0"),
            ("0e2000000000", "0"),
        ] {
            assert_eq!(quantity(text).to_string(), canonical, "{text}");
        }
    }

    #[test]
    fn refuses_what_kubernetes_refuses() {
        for text in ["", "1K", "1ki", "1 Mi", "1MB", "1e", "1e1.5", "1.2.3", "--1", "0x10", "1Mi5", "Ei", "e-10"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }

    #[test]
    fn orders_by_amount() {
        let rising = ["-1e99", "-9e40", "-1", "0", "1n", "1G", "1Gi", "9e28", "1e29", "9e40", "10e40", "1e2000000000"];
        assert!(rising.map(quantity).is_sorted_by(|left, right| left < right));
        assert_eq!(quantity("1Ki"), Quantity::from_i64(1024));
        assert_eq!(quantity("1e40"), quantity(&format!("1{}", "0".repeat(40))));
    }

    #[test]
    fn sums_keep_the_first_format_and_are_exact() {
        let sum = |left, right| quantity(left).checked_add(quantity(right)).map(|sum| sum.to_string());
        assert_eq!(sum("1Gi", "1024").unwrap(), "1048577Ki");
        assert_eq!(sum("0", "1Gi").unwrap(), "1Gi");
        assert_eq!(sum("1e60", "2e60").unwrap(), "3e60");
        assert_eq!(sum("1e60", "1"), None);
        assert_eq!(quantity("1").checked_sub(quantity("1500m")).unwrap().to_string(), "-500m");
    }

    #[test]
    fn converts_to_numbers() {
        assert_eq!(["2k", "1500m", "10E"].map(|text| quantity(text).as_i64()), [Some(2000), None, None]);
        assert_eq!(["300m", "-2Ki", "1e50"].map(|text| quantity(text).as_f64()), [0.3, -2048.0, 1e50]);
        assert_eq!((quantity("1u").nanos(), quantity("1Mi").format()), (1000, Format::BinarySi));
    }
}
