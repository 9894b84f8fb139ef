//! The type of a scalar, by the YAML 1.1 rules that kubectl applies.

use std::borrow::Cow;

use base64::Engine;

use crate::value::{Str, Value};

const LONGEST_KEYWORD: usize = "false".len();

/// What unquoted text stands for, or `None` if it is a string. Dates and `1:30` are strings to kubectl.
#[inline]
pub(crate) fn resolve(text: &str) -> Option<Value> {
    match text.as_bytes() {
        [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => number(text),
        _ if text.len() > LONGEST_KEYWORD => None,
        _ => keyword(text),
    }
}

#[inline]
pub(super) fn is_keyword(text: &str) -> bool {
    // The commonest short words, such as `name` and `type`, are ruled out by their first letters.
    let is_possible =
        !matches!(text.as_bytes(), [b'n' | b't', b'a' | b'y', ..] | [b'g'..=b'm' | b'p'..=b's' | b'a'..=b'e', ..]);
    text.len() <= LONGEST_KEYWORD && is_possible && matches!(keyword(text), Some(Value::Null | Value::Bool(_)))
}

#[inline]
fn keyword(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Some(false.into()),
        _ => None,
    }
}

fn number(text: &str) -> Option<Value> {
    // A quantity such as `128Mi` is common, and only a hexadecimal number or `.inf` ends in a letter.
    if let [b'1'..=b'9', ..] = text.as_bytes() {
        match text.parse() {
            Ok(whole) => return Some(Value::Int(whole)),
            Err(_) if text.ends_with(|last: char| last.is_ascii_alphabetic()) => return None,
            Err(_) => {}
        }
    }
    match text {
        ".nan" | ".NaN" | ".NAN" => return Some(f64::NAN.into()),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => return Some(f64::INFINITY.into()),
        "-.inf" | "-.Inf" | "-.INF" => return Some(f64::NEG_INFINITY.into()),
        _ if text.starts_with("._") => return None,
        _ => {}
    }
    let digits = if text.contains('_') { Cow::Owned(text.replace('_', "")) } else { Cow::Borrowed(text) };
    integer(&digits).or_else(|| {
        // A number too large for a float is a string, and so are the `+inf` and `-nan` that Rust would accept.
        let float = Value::Float(digits.parse().ok().filter(|number: &f64| number.is_finite())?);
        // kubectl goes through JSON, where `1e3` is written as the integer 1000.
        Some(float.as_i64().map_or(float, Value::Int))
    })
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let number = if text.starts_with('-') { -size } else { size };
    Some(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
}

/// The value of a scalar tagged `!!name`, if it is one. Under a tag that kubectl does not know, it is a string.
pub(super) fn tagged(name: &str, text: &str) -> Option<Value> {
    match name {
        "null" => resolve(text).filter(Value::is_null),
        "bool" => resolve(text).filter(|value| value.as_bool().is_some()),
        "int" => integer(&text.replace('_', "")),
        "float" => resolve(text).filter(|value| value.as_f64().is_some()),
        "binary" => {
            let bytes = base64::engine::general_purpose::STANDARD.decode(text.replace(['\n', '\r'], ""));
            bytes.ok().map(|bytes| String::from_utf8_lossy(&bytes).as_ref().into())
        }
        _ => Some(text.into()),
    }
}

/// The string that a scalar becomes when it is a key, since JSON has no other keys.
#[inline]
pub(super) fn key(value: Value) -> Option<Str> {
    match value {
        Value::String(text) => Some(text),
        Value::Float(number) if number.is_nan() => Some(".nan".into()),
        Value::Float(number) if number.is_infinite() => Some(if number > 0.0 { ".inf" } else { "-.inf" }.into()),
        // kubectl rounds a fractional key to single precision.
        Value::Float(number) => Some((number as f32).to_string().into()),
        Value::Bool(_) | Value::Int(_) => Some(value.to_json().into()),
        Value::Null | Value::List(_) | Value::Map(_) => None,
    }
}
