//! Two values that upstream can compute but JSON cannot hold. Stand-ins carry them until the evaluation ends.

use crate::value::{Map, Value};

/// The stand-in for a Go integer 0, between those for -1 and 1. No manifest or calculation gives this number.
const INTEGER_ZERO: i64 = i64::MIN + 0x5eed;

/// A byte that is not UTF-8 is this code point plus its value, at the end of the last private plane.
const RAW_BYTES: u32 = 0x10_ff00;

/// Upstream quirk: `compare()` gives a Go integer, which no function or operator takes for a number.
pub(super) fn integer(order: std::cmp::Ordering) -> Value {
    Value::Int(INTEGER_ZERO + order as i64)
}

pub(super) fn is_integer(value: &Value) -> bool {
    matches!(value, Value::Int(number) if number.abs_diff(INTEGER_ZERO) <= 1)
}

/// The value of a number that is no Go integer.
pub(super) fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().filter(|_| !is_integer(value))
}

/// A Go string, which may hold any bytes.
pub(super) fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(|byte| char::from_u32(RAW_BYTES + u32::from(*byte))));
    }
    text
}

pub(super) fn to_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for letter in text.chars() {
        match raw_byte(letter) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

fn raw_byte(letter: char) -> Option<u8> {
    u8::try_from(u32::from(letter).checked_sub(RAW_BYTES)?).ok().filter(|byte| !byte.is_ascii())
}

/// The value as Go writes it to JSON: an integer is a number, and each raw byte is U+FFFD.
pub(super) fn settled(value: &Value) -> Value {
    let text = |text: &str| text.replace(|letter| raw_byte(letter).is_some(), "\u{fffd}");
    match value {
        Value::Int(number) if is_integer(value) => Value::Int(number - INTEGER_ZERO),
        Value::String(own) => text(own).into(),
        Value::List(items) => items.iter().map(settled).collect(),
        Value::Map(map) => {
            map.entries().iter().map(|(key, child)| (text(key).into(), settled(child))).collect::<Map>().into()
        }
        _ => value.clone(),
    }
}
