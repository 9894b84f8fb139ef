//! Go's durations, such as `1h30m`, as nanoseconds.

const MICROSECOND: u64 = 1_000;
const MILLISECOND: u64 = 1_000_000;
const SECOND: u64 = 1_000_000_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;

/// Reads what Go's `time.ParseDuration` reads.
pub(crate) fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total = 0_u64;
    loop {
        let (number, tail) = rest.split_at_checked(rest.find(|letter| !is_numeric(letter))?)?;
        let (unit, tail) = tail.split_at_checked(tail.find(is_numeric).unwrap_or(tail.len()))?;
        total = total.checked_add(term(number, unit)?)?;
        if tail.is_empty() {
            break;
        }
        rest = tail;
    }
    if text.starts_with('-') { 0_i64.checked_sub_unsigned(total) } else { total.try_into().ok() }
}

fn is_numeric(letter: char) -> bool {
    letter.is_ascii_digit() || letter == '.'
}

fn term(number: &str, unit: &str) -> Option<u64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
        return None;
    }
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => MICROSECOND,
        "ms" => MILLISECOND,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    // Go drops the digits of a fraction that overflow, and scales the rest as a float.
    let (mut numerator, mut scale) = (0, 1.0);
    for digit in fraction.bytes() {
        let Some(longer) = append_digit(numerator, digit) else { break };
        (numerator, scale) = (longer, scale * 10.0);
    }
    let part = (numerator as f64 * (unit as f64 / scale)) as u64;
    whole.bytes().try_fold(0, append_digit)?.checked_mul(unit)?.checked_add(part)
}

fn append_digit(number: u64, digit: u8) -> Option<u64> {
    number.checked_mul(10)?.checked_add(u64::from(digit - b'0')).filter(|&longer| longer <= 1 << 63)
}

/// Writes what Go's `Duration.String` writes.
pub(crate) fn format(nanos: i64) -> String {
    let sign = if nanos < 0 { "-" } else { "" };
    let size = nanos.unsigned_abs();
    let seconds = || decimal(size % MINUTE, SECOND);
    match size {
        0 => "0s".to_owned(),
        1..MICROSECOND => format!("{sign}{size}ns"),
        MICROSECOND..MILLISECOND => format!("{sign}{}\u{b5}s", decimal(size, MICROSECOND)),
        MILLISECOND..SECOND => format!("{sign}{}ms", decimal(size, MILLISECOND)),
        SECOND..MINUTE => format!("{sign}{}s", seconds()),
        MINUTE..HOUR => format!("{sign}{}m{}s", size / MINUTE, seconds()),
        _ => format!("{sign}{}h{}m{}s", size / HOUR, size % HOUR / MINUTE, seconds()),
    }
}

fn decimal(size: u64, unit: u64) -> String {
    let padded = format!("{}.{:0width$}", size / unit, size % unit, width = unit.ilog10() as usize);
    padded.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_writes_as_go_does() {
        for (text, nanos, canonical) in [
            ("-0", 0, "0s"),
            ("+5ns", 5, "5ns"),
            ("1.5us", 1_500, "1.5µs"),
            (".01s", 10_000_000, "10ms"),
            ("10.s", 10_000_000_000, "10s"),
            ("30s1m", 90_000_000_000, "1m30s"),
            ("-1.5h", -5_400_000_000_000, "-1h30m0s"),
            ("0.3333333333333333333333h", 1_200_000_000_000, "20m0s"),
            ("9223372036854775807ns", i64::MAX, "2562047h47m16.854775807s"),
            ("-9223372036854775808ns", i64::MIN, "-2562047h47m16.854775808s"),
        ] {
            assert_eq!(parse(text), Some(nanos), "{text}");
            assert_eq!(format(nanos), canonical);
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in ["", "-", "1", "00", "s", ".s", "1d", "1 s", "1h30", "1.2.3s", "1h-1m", "9223372036854775808ns"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
