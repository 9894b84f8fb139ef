//! Checks a single value against its Go type, and spells it as the server writes it.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use crate::go::time::{RFC3339, Time};
use crate::kube::quantity::{self, Quantity};
use crate::schema::Shape;
use crate::value::Value;

pub(super) const BASE64: &str = "base64";
/// Go does not mind spare bits in the last character.
pub(super) const GO_BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));
const ZERO_TIME: &str = "0001-01-01T00:00:00Z";
const NANOS_PER_MILLI: i128 = 1_000_000;

/// The new value if it changes, or else what was expected. `name` is the type as the table writes it.
pub(super) fn decode(value: &Value, shape: Shape, name: &str) -> Result<Option<Value>, &'static str> {
    let kept_if = |fits: bool, expected| if fits { Ok(None) } else { Err(expected) };
    let respelt = |text: Option<String>, expected| {
        text.map(|text| (value.as_str() != Some(&text)).then(|| text.into())).ok_or(expected)
    };
    let is_int32 = || value.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
    match (shape, value) {
        (Shape::Any, _) => Ok(None),
        (_, Value::Null) if matches!(name, "bytes" | "time" | "micro-time") => Ok(None),
        (_, Value::Null) => Ok(Some(crate::schema::stored::zero(shape))),
        (Shape::String, _) => match name {
            "bytes" => respelt(value.as_str().and_then(bytes), BASE64),
            "time" => time(value, false).map(Some).ok_or("a time such as `2006-01-02T15:04:05Z`"),
            "micro-time" => time(value, true).map(Some).ok_or("a time such as `2006-01-02T15:04:05.000000Z`"),
            _ => kept_if(value.as_str().is_some(), "a string"),
        },
        (Shape::Quantity, _) => respelt(canonical(value, name == "milli-quantity"), "a quantity such as `512Mi`"),
        (Shape::Boolean, _) => kept_if(value.as_bool().is_some(), "a boolean"),
        (Shape::Number, _) => kept_if(value.as_f64().is_some(), "a number"),
        (Shape::IntOrString, Value::String(_)) => Ok(None),
        _ => match value.as_i64() {
            None if shape == Shape::IntOrString => Err("an integer or a string"),
            None => Err("an integer"),
            Some(_) if name != "integer" && !is_int32() => Err("an integer of 32 bits"),
            Some(number) => Ok(matches!(value, Value::Float(_)).then_some(Value::Int(number))),
        },
    }
}

fn bytes(text: &str) -> Option<String> {
    Some(GO_BASE64.encode(GO_BASE64.decode(text.replace(['\n', '\r'], "")).ok()?))
}

/// In UTC, to the second or the microsecond. Go's zero time is written as null.
fn time(value: &Value, has_micros: bool) -> Option<Value> {
    let text = value.as_str()?;
    let nanos = Time::parse(RFC3339, text).ok()?.unix_nanos;
    let whole = Time::utc(nanos).to_rfc3339()?;
    let fraction = text.split_once(['.', ',']).map_or("", |(_, rest)| crate::go::split_digits(rest).0);
    match has_micros {
        true if fraction.len() != 6 => None,
        _ if whole == ZERO_TIME => Some(Value::Null),
        true => Some(format!("{}.{fraction}Z", whole.trim_end_matches('Z')).into()),
        false => Some(whole.into()),
    }
}

/// A quantity as the server writes it. In a list of resources, it is rounded away from zero to thousandths.
pub(super) fn canonical(value: &Value, is_rounded: bool) -> Option<String> {
    let text = spelling(value)?;
    let amount = Quantity::parse(&text)?;
    let nanos = amount.nanos();
    let excess = if nanos.abs() == i128::MAX { 0 } else { nanos % NANOS_PER_MILLI };
    if is_rounded && excess != 0 {
        let rounded = nanos - excess + excess.signum() * NANOS_PER_MILLI;
        return Some(Quantity::from_nanos(rounded, amount.format()).to_string());
    }
    Some(if quantity::keeps_spelling(&text) { text } else { amount.to_string() })
}

/// The text from which the server parses a quantity.
pub(super) fn spelling(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some("0".to_owned()),
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Int(_) | Value::Float(_) => Some(value.to_json()),
        _ => None,
    }
}
