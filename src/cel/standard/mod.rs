//! The functions of the CEL specification.

mod conversions;
mod optionals;
mod time;

pub(super) use conversions::to_text;
pub(super) use time::{checked_duration, checked_timestamp, go_time, unix_nanos};

use super::function::{Call, Function, global, method};
use super::{Error, Val};

pub(super) const LIBRARIES: &[&[Function]] =
    &[FUNCTIONS, conversions::FUNCTIONS, optionals::FUNCTIONS, time::FUNCTIONS];

const FUNCTIONS: &[Function] = &[
    global("size", 1, size),
    method("size", 1, size),
    method("contains", 2, |arguments, _| texts(arguments).map(|(text, part)| text.contains(part).into())),
    method("startsWith", 2, |arguments, _| texts(arguments).map(|(text, part)| text.starts_with(part).into())),
    method("endsWith", 2, |arguments, _| texts(arguments).map(|(text, part)| text.ends_with(part).into())),
    global("matches", 2, matches).regex_at(1),
    method("matches", 2, matches).regex_at(1),
];

fn only(arguments: &[Val]) -> Result<&Val, Error> {
    arguments.first().ok_or(Error::NoOverload)
}

fn texts(arguments: &[Val]) -> Result<(&str, &str), Error> {
    if let [Val::String(first), Val::String(second)] = arguments { Ok((first, second)) } else { Err(Error::NoOverload) }
}

fn size(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let size = match only(arguments)? {
        Val::String(text) => text.chars().count(),
        Val::Bytes(bytes) => bytes.len(),
        Val::JsonList(items) => items.len(),
        Val::List(items) => items.len(),
        other => other.as_map().ok_or(Error::NoOverload)?.len(),
    };
    Ok(Val::Int(size as i64))
}

fn matches(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    /// The cost of compiling one byte of a pattern.
    const COMPILING: usize = 10;
    let (text, pattern) = texts(arguments)?;
    call.charge(if call.ready_regex.is_some() { 0 } else { pattern.len() * COMPILING })?;
    call.charge((text.len() / 10).saturating_mul(pattern.len() / 100))?;
    Ok(call.regex(pattern)?.is_match(text).into())
}
