//! Making and opening optional values. `or`, `orValue` and `optMap` are lazy, so they are nodes of the tree.

use super::only;
use super::time::FIRST_SECOND;
use crate::cel::function::{Call, functions};
use crate::cel::{Error, ListView, Val};

functions! {
    in Extension;
    "optional.none() -> optional<T>" => |_, _| Ok(Val::Optional(None)), "makes an empty optional";
    "optional.of(T) -> optional<T>" => |args, _| Ok(Val::optional(args.first().cloned())), "wraps a value";
    "optional.ofNonZeroValue(T) -> optional<T>" =>
        |args, _| Ok(Val::optional(args.first().filter(|value| !is_zero(value)).cloned())),
        "wraps a value, unless it is null, false, zero or empty";
    "<optional<T>>.hasValue() -> bool" => |args, _| Ok(content(only(args)?)?.is_some().into()),
        "tests whether it holds a value";
    "<optional<T>>.value() -> T" => value, "takes the value out; an empty optional is an error";
    "<list<T>>.first() -> optional<T>" => |args, _| Ok(Val::optional(list(args)?.iter().next())),
        "gives the first item, if there is one";
    "<list<T>>.last() -> optional<T>" => |args, _| Ok(Val::optional(list(args)?.iter().next_back())),
        "gives the last item, if there is one";
    "optional.unwrap(list<optional<T>>) -> list<T>" => unwrap, "lists the values that are present";
    "<list<optional<T>>>.unwrapOpt() -> list<T>" => unwrap, "lists the values that are present";
}

fn content(value: &Val) -> Result<Option<&Val>, Error> {
    if let Val::Optional(content) = value { Ok(content.as_deref()) } else { Err(Error::NoOverload) }
}

fn value(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    content(only(arguments)?)?.cloned().ok_or_else(|| Error::failed("optional.none() dereference"))
}

fn list(arguments: &[Val]) -> Result<ListView<'_>, Error> {
    only(arguments)?.as_list().ok_or(Error::NoOverload)
}

fn unwrap(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let items = list(arguments)?;
    call.charge(items.len())?;
    items.iter().filter_map(|item| content(&item).map(Option::<&Val>::cloned).transpose()).collect()
}

fn is_zero(value: &Val) -> bool {
    match value {
        Val::Null | Val::Bool(false) | Val::Int(0) | Val::Uint(0) | Val::Double(0.0) => true,
        Val::String(text) => text.is_empty(),
        Val::Bytes(bytes) => bytes.is_empty(),
        Val::Duration(span) => span.is_zero(),
        Val::Timestamp(time) => time.as_second() == FIRST_SECOND && time.subsec_nanosecond() == 0,
        _ => value.as_list().is_some_and(|list| list.len() == 0) || value.as_map().is_some_and(|map| map.len() == 0),
    }
}
