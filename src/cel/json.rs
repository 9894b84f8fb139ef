//! The JSON form of CEL values.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::cost::Budget;
use super::standard::to_text;
use super::{Error, Val};
use crate::value::Value;

impl Val {
    /// As protobuf writes JSON: bytes are base64, and times and numbers that JSON lacks are strings.
    pub(crate) fn to_value(&self) -> Result<Value, Error> {
        Budget::full().charge_reading(self)?;
        self.convert()
    }

    fn convert(&self) -> Result<Value, Error> {
        Ok(match self {
            Self::Null | Self::Optional(None) => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(number) => Value::Int(*number),
            Self::Uint(number) => i64::try_from(*number).map_or(Value::Float(*number as f64), Value::Int),
            Self::Double(number) if number.is_nan() => "NaN".into(),
            Self::Double(f64::INFINITY) => "Infinity".into(),
            Self::Double(f64::NEG_INFINITY) => "-Infinity".into(),
            Self::Double(number) => Value::Float(*number),
            Self::String(text) | Self::Type(text) => text.clone().into(),
            Self::Bytes(bytes) => STANDARD.encode(bytes).into(),
            Self::JsonList(items) => items.clone().into(),
            Self::List(items) => items.iter().map(Self::convert).collect::<Result<_, _>>()?,
            Self::JsonMap(map) => map.clone().into(),
            Self::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| Ok((to_text(key)?, value.convert()?)));
                Value::Map(entries.collect::<Result<_, Error>>()?)
            }
            Self::Object(object) => Self::Map(object.fields.clone()).convert()?,
            Self::Optional(Some(value)) => value.convert()?,
            Self::Timestamp(_) | Self::Duration(_) => to_text(self)?.into(),
            Self::Opaque(value) => value.to_value(),
        })
    }
}

/// Upstream quirk: in data that passes through Go's JSON decoder, every number is a double.
pub(super) fn with_doubles(value: &Value) -> Value {
    match value {
        Value::Int(number) => Value::Float(*number as f64),
        Value::List(items) => items.iter().map(with_doubles).collect(),
        Value::Map(map) => {
            Value::Map(map.entries().iter().map(|(key, item)| (key.clone(), with_doubles(item))).collect())
        }
        other => other.clone(),
    }
}
