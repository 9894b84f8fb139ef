//! The literals of protobuf's well-known types, such as `google.protobuf.Duration{seconds: 1}`. Each gives a plain value.

use super::json::with_doubles;
use super::standard::{checked_duration, checked_timestamp};
use super::{Error, Val};
use crate::go::time::Time;

pub(super) struct Message {
    name: &'static str,
    /// Each `name:type`, in the checker's notation.
    pub(super) fields: &'static str,
    /// `None` for a wrapper, whose type is its value's and yet takes null.
    pub(super) result: Option<&'static str>,
}

const fn message(name: &'static str, fields: &'static str, result: Option<&'static str>) -> Message {
    Message { name, fields, result }
}

static MESSAGES: [Message; 14] = [
    message("BoolValue", "value:bool", None),
    message("BytesValue", "value:bytes", None),
    message("DoubleValue", "value:double", None),
    message("FloatValue", "value:double", None),
    message("Int32Value", "value:int", None),
    message("Int64Value", "value:int", None),
    message("StringValue", "value:string", None),
    message("UInt32Value", "value:uint", None),
    message("UInt64Value", "value:uint", None),
    message("Duration", "seconds:int nanos:int", Some("duration")),
    message("Timestamp", "seconds:int nanos:int", Some("timestamp")),
    message("ListValue", "values:[]dyn", Some("[]dyn")),
    message("Struct", "fields:{}dyn", Some("{}dyn")),
    message(
        "Value",
        "null_value:int number_value:double string_value:string bool_value:bool struct_value:{}dyn list_value:[]dyn",
        Some("dyn"),
    ),
];

pub(super) fn named(name: &str) -> Option<&'static Message> {
    let name = name.strip_prefix("google.protobuf.")?;
    MESSAGES.iter().find(|message| message.name == name)
}

impl Message {
    /// `given` is a map of the fields that are set.
    pub(super) fn build(&self, given: &Val) -> Result<Val, Error> {
        let (mut last, mut nanos) = (None, 0);
        for (key, value) in given.as_map().ok_or(Error::NoOverload)?.iter() {
            let field = key.as_str().unwrap_or_default();
            let value = self.stored(field, value)?;
            if let Val::Int(count) = value {
                nanos += i128::from(count) * if field == "seconds" { 1_000_000_000 } else { 1 };
            }
            last = Some(value);
        }
        match self.name {
            "Duration" => checked_duration(nanos.clamp(i64::MIN.into(), i64::MAX.into())),
            "Timestamp" => checked_timestamp(Time::utc(nanos)),
            "Value" => Ok(last.unwrap_or_default()),
            _ => Ok(last.unwrap_or_else(|| zero(self.fields.split_once(':').unwrap_or_default().1))),
        }
    }

    fn stored(&self, field: &str, value: Val) -> Result<Val, Error> {
        let declared = self.fields.split(' ').find_map(|own| own.strip_prefix(field)?.strip_prefix(':'));
        let wanted = zero(declared.ok_or_else(|| Error::failed(format_args!("no such field: {field}")))?).type_name();
        let is_narrow = field == "nanos" || matches!(self.name, "Int32Value" | "UInt32Value" | "FloatValue");
        let cause = match value {
            _ if value.type_name() != wanted => {
                format!("type conversion error from '{}' to '{wanted}'", value.type_name())
            }
            Val::Int(number) if is_narrow && i32::try_from(number).is_err() => "integer overflow".into(),
            Val::Uint(number) if is_narrow && u32::try_from(number).is_err() => "unsigned integer overflow".into(),
            Val::Double(number) if is_narrow => return Ok(f64::from(number as f32).into()),
            _ if field == "null_value" => return Ok(Val::Null),
            _ if matches!(wanted, "list" | "map") => return Ok((&with_doubles(&value.to_value()?)).into()),
            _ => return Ok(value),
        };
        let name = self.name;
        Err(Error::failed(format_args!(
            "field type conversion error for google.protobuf.{name}.{field} value type: {cause}"
        )))
    }
}

/// The value of a field that is not set.
fn zero(declared: &str) -> Val {
    match declared {
        "bool" => false.into(),
        "bytes" => Val::Bytes(Default::default()),
        "double" => Val::Double(0.0),
        "int" => Val::Int(0),
        "uint" => Val::Uint(0),
        "string" => "".into(),
        "[]dyn" => Val::List(Default::default()),
        _ => Val::Map(Default::default()),
    }
}
