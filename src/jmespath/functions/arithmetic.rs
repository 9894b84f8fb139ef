//! Kyverno's arithmetic, on numbers, quantities and durations.

use super::{Arguments, Returned, functions, number};
use crate::go::duration;
use crate::go::float::power_of_ten;
use crate::jmespath::{go_text, go_values};
use crate::kube::quantity::{Format, Quantity};
use crate::value::Value;
use Operand::{Amount, Duration, Scalar};

functions! {
    add(Any, Any) -> Any => |it| binary(it, add), "adds two numbers, quantities or durations";
    divide(Any, Any) -> Any => |it| binary(it, divide),
        "divides a number, quantity or duration by a number, or by its own kind to give a ratio";
    modulo(Any, Any) -> Any => |it| binary(it, modulo),
        "gives the remainder of two whole numbers, two whole quantities or two durations";
    multiply(Any, Any) -> Any => |it| binary(it, multiply), "scales a number, quantity or duration by a number";
    round(Number, Number) -> Number => round, "rounds to so many decimals, halves away from zero";
    subtract(Any, Any) -> Any => |it| binary(it, subtract),
        "takes the second number, quantity or duration from the first";
    sum(Array) -> Any => sum, "adds up one or more numbers, quantities or durations";
}

const MISMATCH: &str = "Types mismatch";
const ZERO_DIVISOR: &str = "Zero divisor passed";
const NOT_WHOLE: &str = "Non-integer argument(s) passed for modulo";
const OVERFLOW: &str = "the result is out of range";

const NANO_DECIMALS: i32 = 9;
const NANOS_PER_UNIT: i64 = 1_000_000_000;

type Computed<T = Value> = Result<T, &'static str>;

#[derive(Clone, Copy)]
enum Operand<'a> {
    Scalar(f64),
    /// A quantity and its text, whose precision bears on division.
    Amount(Quantity, &'a str),
    /// In nanoseconds.
    Duration(i64),
}

impl<'a> Operand<'a> {
    /// Upstream quirk: a quantity is tried first, so `30m` is 0.03 and not half an hour.
    fn read(value: &'a Value) -> Computed<Self> {
        let operand = match value.as_str() {
            Some(text) => {
                Quantity::parse(text).map(|amount| Amount(amount, text)).or_else(|| duration::parse(text).map(Duration))
            }
            None => go_values::as_number(value).map(Scalar),
        };
        operand.ok_or("invalid operand")
    }
}

type Operator = fn(Operand<'_>, Operand<'_>) -> Computed;

fn apply(operator: Operator, left: &Value, right: &Value) -> Computed {
    operator(Operand::read(left)?, Operand::read(right)?)
}

fn binary(arguments: &Arguments<'_>, operator: Operator) -> Returned {
    apply(operator, arguments.value(0), arguments.value(1)).map_err(|cause| arguments.error(cause))
}

fn sum(arguments: &Arguments<'_>) -> Returned {
    let total = match arguments.items(0) {
        [] => Err("at least one element in the array is required"),
        // Upstream quirk: a lone element comes back unchecked.
        [first, rest @ ..] => rest.iter().try_fold(first.clone(), |total, item| apply(add, &total, item)),
    };
    total.map_err(|cause| arguments.error(cause))
}

fn round(arguments: &Arguments<'_>) -> Returned {
    match arguments.value(1).as_i64() {
        None => Err(arguments.error("Non-integer argument(s) passed for round off")),
        Some(..0) => Err(arguments.error("the number of decimals is out of bounds")),
        Some(decimals) => {
            let shift = power_of_ten(decimals);
            Ok(number((arguments.number(0) * shift).round() / shift))
        }
    }
}

fn add(left: Operand<'_>, right: Operand<'_>) -> Computed {
    match (left, right) {
        (Scalar(left), Scalar(right)) => Ok(number(left + right)),
        (Amount(left, _), Amount(right, _)) => amount(left.checked_add(right)),
        (Duration(left), Duration(right)) => span(left.checked_add(right)),
        _ => Err(MISMATCH),
    }
}

fn subtract(left: Operand<'_>, right: Operand<'_>) -> Computed {
    match (left, right) {
        (Scalar(left), Scalar(right)) => Ok(number(left - right)),
        (Amount(left, _), Amount(right, _)) => amount(left.checked_sub(right)),
        (Duration(left), Duration(right)) => span(left.checked_sub(right)),
        _ => Err(MISMATCH),
    }
}

fn multiply(left: Operand<'_>, right: Operand<'_>) -> Computed {
    match (left, right) {
        (Scalar(left), Scalar(right)) => Ok(number(left * right)),
        (Amount(size, _), Scalar(factor)) | (Scalar(factor), Amount(size, _)) => amount(scale(size, factor)),
        (Duration(nanos), Scalar(factor)) | (Scalar(factor), Duration(nanos)) => span_of(seconds(nanos) * factor),
        _ => Err(MISMATCH),
    }
}

fn divide(left: Operand<'_>, right: Operand<'_>) -> Computed {
    let ratio = |left: f64, right: f64| if right == 0.0 { Err(ZERO_DIVISOR) } else { Ok(left / right) };
    match (left, right) {
        (Scalar(left), Scalar(right)) => ratio(left, right).map(number),
        (Amount(left, left_text), Amount(right, right_text)) => {
            ratio(approximate(left, left_text), approximate(right, right_text)).map(number)
        }
        (Amount(..), Scalar(0.0)) => Err(ZERO_DIVISOR),
        (Amount(size, text), Scalar(divisor)) => amount(share(size, text, divisor)),
        (Duration(left), Duration(right)) => ratio(seconds(left), seconds(right)).map(number),
        (Duration(nanos), Scalar(divisor)) => span_of(ratio(seconds(nanos), divisor)?),
        _ => Err(MISMATCH),
    }
}

fn modulo(left: Operand<'_>, right: Operand<'_>) -> Computed {
    let remainder = |left: Option<i64>, right: Option<i64>| match left.zip(right) {
        None => Err(NOT_WHOLE),
        Some((_, 0)) => Err(ZERO_DIVISOR),
        Some((left, right)) => Ok(left.wrapping_rem(right)),
    };
    match (left, right) {
        (Scalar(left), Scalar(right)) => {
            remainder(Value::Float(left).as_i64(), Value::Float(right).as_i64()).map(Value::Int)
        }
        (Amount(left, _), Amount(right, _)) => {
            let units = Quantity::from_i64(remainder(left.as_i64(), right.as_i64())?);
            amount(Some(Quantity::from_nanos(units.nanos(), left.format())))
        }
        (Duration(left), Duration(right)) => span(Some(remainder(Some(left), Some(right))?)),
        _ => Err(MISMATCH),
    }
}

fn amount(result: Option<Quantity>) -> Computed {
    Ok(result.ok_or(OVERFLOW)?.to_string().into())
}

fn span(nanos: Option<i64>) -> Computed {
    Ok(duration::format(nanos.ok_or(OVERFLOW)?).into())
}

fn span_of(seconds: f64) -> Computed {
    let nanos = seconds * NANOS_PER_UNIT as f64;
    span((nanos.abs() < i64::MAX as f64).then_some(nanos as i64))
}

fn seconds(nanos: i64) -> f64 {
    (nanos / NANOS_PER_UNIT) as f64 + (nanos % NANOS_PER_UNIT) as f64 / NANOS_PER_UNIT as f64
}

/// `None` where the count has saturated.
fn exact_nanos(size: Quantity) -> Option<i128> {
    Some(size.nanos()).filter(|nanos| nanos.abs() < i128::MAX)
}

/// The product, rounded away from zero to a whole nano.
fn scale(size: Quantity, factor: f64) -> Option<Quantity> {
    let (nanos, factor) = (exact_nanos(size)?, exact_nanos(Quantity::parse(&go_text::float(factor))?)?);
    let unit = i128::from(NANOS_PER_UNIT);
    let (whole, part) = ((nanos / unit).checked_mul(factor)?, (nanos % unit).checked_mul(factor)?);
    Some(Quantity::from_nanos(whole.checked_add(part / unit + (part % unit).signum())?, size.format()))
}

/// Upstream quirk: the quotient is cut to as many decimals as an operand has, so `1` by 2 is `0` but `1.0` by 2 is `500m`.
fn share(size: Quantity, text: &str, divisor: f64) -> Option<Quantity> {
    let divisor_text = go_text::float(divisor);
    let divisor = Quantity::parse(&divisor_text)?;
    let nanos = exact_nanos(size)?.checked_mul(NANOS_PER_UNIT.into())?.checked_div(exact_nanos(divisor)?)?;
    let step = nanos_per_digit(decimals(size, text).max(decimals(divisor, &divisor_text)))?;
    Some(Quantity::from_nanos(nanos - nanos % step, size.format()))
}

/// Kubernetes' `AsApproximateFloat64`, whose rounding a comparison can see: `700m` is 700 times 0.001.
fn approximate(size: Quantity, text: &str) -> f64 {
    let decimals = decimals(size, text);
    let power = power_of_ten(decimals.unsigned_abs().into());
    match exact_nanos(size).zip(nanos_per_digit(decimals)) {
        Some((nanos, step)) => (nanos / step) as f64 * if decimals > 0 { power.recip() } else { power },
        None => size.as_f64(),
    }
}

fn nanos_per_digit(decimals: i32) -> Option<i128> {
    10_i128.checked_pow(NANO_DECIMALS.checked_sub(decimals)?.try_into().ok()?)
}

/// How many decimals Kubernetes keeps for `size` when written as `text`: 3 for `5m`, -3 for `5k`.
/// What does not fit its 64-bit form is kept to the nano.
fn decimals(size: Quantity, text: &str) -> i32 {
    let text = text.trim_start_matches(['+', '-']);
    let (digits, suffix) =
        text.split_at(text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count());
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let length = whole.trim_start_matches('0').len().max(1) + fraction.len();
    let rank = |suffixes: &str| suffix.chars().next().and_then(|first| suffixes.find(first));
    if suffix.ends_with('i') {
        let fits = fraction.is_empty() && length + 3 * (rank("KMGTPE").unwrap_or(0) + 1) < 15;
        return if fits { 0 } else { NANO_DECIMALS };
    }
    let exponent = match size.format() {
        Format::DecimalExponent => suffix.get(1..).and_then(|power| power.parse().ok()).unwrap_or(0),
        _ => rank("num kMGTPE").map_or(0, |rank| 3 * rank as i32 - NANO_DECIMALS),
    };
    if length > 18 { NANO_DECIMALS } else { (fraction.len() as i32).saturating_sub(exponent).min(NANO_DECIMALS) }
}
