//! Floats as Go prints and computes them.

/// Go's `%g`: the shortest digits, with an exponent below 1e-4 and from 1e6.
pub(crate) fn format_double(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ if number.is_infinite() => if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
        _ => number.to_string(),
    }
}

/// Go's `math.Pow(10, n)`, which squares: past 1e22, `powf` differs from that in the last digit.
pub(crate) fn power_of_ten(exponent: i64) -> f64 {
    let power = |base: f64| {
        let (mut power, mut square, mut bits) = (1.0, base, exponent.unsigned_abs());
        while bits > 0 {
            if bits % 2 == 1 {
                power *= square;
            }
            (square, bits) = (square * square, bits / 2);
        }
        power
    };
    // Go keeps the twos apart, so 1e-310 is not lost to an overflow on the way.
    if exponent < 0 { power(5.0).recip() * power(0.5) } else { power(10.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_of_ten_are_those_of_go() {
        let exponents = [0, 22, 33, 309, i64::MAX, -2, -33, -310, -324, i64::MIN];
        let infinity = f64::INFINITY;
        assert_eq!(
            exponents.map(power_of_ten),
            [1.0, 1e22, 1.0000000000000001e33, infinity, infinity, 0.01, 9.999999999999999e-34, 1e-310, 0.0, 0.0,]
        );
    }
}
