//! The functions of the CEL specification.

mod conversions;
mod optionals;
mod time;

pub(super) use conversions::to_text;
pub(super) use time::{checked_duration, checked_timestamp, go_time, unix_nanos};

use super::function::{Call, Function, functions};
use super::{Error, Val};

pub(super) static LIBRARIES: &[&[Function]] =
    &[&FUNCTIONS, &conversions::FUNCTIONS, &optionals::FUNCTIONS, &time::FUNCTIONS];

functions! {
    in Standard;
    "size(string|bytes|list<T>|map<K, V>) -> int",
    "<string|bytes|list<T>|map<K, V>>.size() -> int" => size, "counts code points, bytes, items or entries";
    "<string>.contains(string) -> bool" => |args, _| texts(args).map(|(text, part)| text.contains(part).into()),
        "looks for a substring";
    "<string>.startsWith(string) -> bool" => |args, _| texts(args).map(|(text, part)| text.starts_with(part).into()),
        "tests for a prefix";
    "<string>.endsWith(string) -> bool" => |args, _| texts(args).map(|(text, part)| text.ends_with(part).into()),
        "tests for a suffix";
    "matches(string, regex) -> bool",
    "<string>.matches(regex) -> bool" => matches, "tests for a match anywhere in the text";
}

fn only(arguments: &[Val]) -> Result<&Val, Error> {
    arguments.first().ok_or(Error::NoOverload)
}

/// Upstream quirk: these functions do not name the types that they refuse, and neither does `size`.
fn texts(arguments: &[Val]) -> Result<(&str, &str), Error> {
    let [Val::String(first), Val::String(second)] = arguments else { return Err(Error::failed(Error::NoOverload)) };
    Ok((first, second))
}

fn size(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let size = match only(arguments)? {
        Val::String(text) => text.chars().count(),
        Val::Bytes(bytes) => bytes.len(),
        Val::JsonList(items) => items.len(),
        Val::List(items) => items.len(),
        other => other.as_map().ok_or_else(|| Error::failed("no such overload: size"))?.len(),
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
