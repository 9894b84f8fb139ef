//! Conversions between types.

use super::{only, time};
use crate::cel::function::{Call, functions};
use crate::cel::operators::overflow;
use crate::cel::{Error, Val};
use crate::go::float::format_double;
use crate::value::Str;

functions! {
    in Standard;
    "dyn(T) -> dyn" => |args, _| only(args).cloned(), "hides a value's type from the type checker";
    "type(T) -> type<T>" => |args, _| Ok(Val::Type(Str::new_static(only(args)?.type_name()))), "gives a value's type";
    "bool(bool|string) -> bool" => |args, _| to_bool(only(args)?).map(Val::Bool),
        "reads `true`, `t`, `1` or their opposites";
    "int(int|uint|double|string|timestamp|duration) -> int" => |args, _| to_int(only(args)?).map(Val::Int),
        "converts, towards zero; a timestamp gives Unix seconds, and a duration nanoseconds";
    "uint(uint|int|double|string) -> uint" => |args, _| to_uint(only(args)?).map(Val::Uint),
        "converts, towards zero; a negative number is an error";
    "double(double|int|uint|string) -> double" => |args, _| to_double(only(args)?).map(Val::Double),
        "converts to the nearest double";
    "string(string|bool|int|uint|double|bytes|timestamp|duration) -> string" =>
        |args, _| to_text(only(args)?).map(Val::String), "writes a value as text; bytes must be UTF-8";
    "bytes(bytes|string) -> bytes" => to_bytes, "encodes text as UTF-8";
}

pub(super) fn unreadable(wanted: &str) -> Error {
    Error::failed(format_args!("type conversion error from 'string' to '{wanted}'"))
}

fn to_bytes(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    match only(arguments)? {
        Val::String(text) => Ok(Val::Bytes(text.as_bytes().into())),
        bytes @ Val::Bytes(_) => Ok(bytes.clone()),
        _ => Err(Error::NoOverload),
    }
}

fn to_bool(value: &Val) -> Result<bool, Error> {
    match value {
        Val::Bool(flag) => Ok(*flag),
        Val::String(text) => match text.as_str() {
            "1" | "t" | "T" | "true" | "TRUE" | "True" => Ok(true),
            "0" | "f" | "F" | "false" | "FALSE" | "False" => Ok(false),
            _ => Err(unreadable("bool")),
        },
        _ => Err(Error::NoOverload),
    }
}

fn to_int(value: &Val) -> Result<i64, Error> {
    match value {
        Val::Int(number) => Ok(*number),
        Val::Uint(number) => i64::try_from(*number).map_err(|_| overflow()),
        Val::Double(number) if number.abs() < i64::MAX as f64 => Ok(*number as i64),
        Val::Double(_) => Err(overflow()),
        Val::String(text) => text.parse().map_err(|_| unreadable("int")),
        Val::Duration(span) => i64::try_from(span.as_nanos()).map_err(|_| overflow()),
        _ => Ok(time::unix_nanos(value).ok_or(Error::NoOverload)?.div_euclid(time::NANOS_PER_SECOND) as i64),
    }
}

fn to_uint(value: &Val) -> Result<u64, Error> {
    match value {
        Val::Uint(number) => Ok(*number),
        Val::Int(number) if *number >= 0 => Ok(number.unsigned_abs()),
        Val::Double(number) if (0.0..u64::MAX as f64).contains(number) => Ok(*number as u64),
        Val::Int(_) | Val::Double(_) => Err(Error::failed("unsigned integer overflow")),
        Val::String(text) => text.parse().ok().filter(|_| !text.starts_with('+')).ok_or_else(|| unreadable("uint")),
        _ => Err(Error::NoOverload),
    }
}

fn to_double(value: &Val) -> Result<f64, Error> {
    match value {
        Val::Double(number) => Ok(*number),
        Val::Int(number) => Ok(*number as f64),
        Val::Uint(number) => Ok(*number as f64),
        Val::String(text) => {
            // Digits that are too large for a double are an error, but `Inf` is not.
            let is_in_range =
                |number: &f64| number.is_finite() || !text.contains(|letter: char| letter.is_ascii_digit());
            text.parse().ok().filter(is_in_range).ok_or_else(|| unreadable("double"))
        }
        _ => Err(Error::NoOverload),
    }
}

/// What `string()` gives.
pub(in crate::cel) fn to_text(value: &Val) -> Result<Str, Error> {
    Ok(match value {
        Val::String(text) => text.clone(),
        Val::Bool(flag) => flag.to_string().into(),
        Val::Int(number) => itoa::Buffer::new().format(*number).into(),
        Val::Uint(number) => itoa::Buffer::new().format(*number).into(),
        Val::Double(number) => format_double(*number).into(),
        Val::Bytes(bytes) => {
            str::from_utf8(bytes).map_err(|_| Error::failed("invalid UTF-8 in bytes, cannot convert to string"))?.into()
        }
        Val::Duration(span) => format!("{}s", span.as_secs_f64()).into(),
        _ => time::format(time::go_time(value).ok_or(Error::NoOverload)?)?.into(),
    })
}
