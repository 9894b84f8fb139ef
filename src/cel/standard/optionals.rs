//! Making and opening optional values. `or`, `orValue` and `optMap` are lazy, so they are nodes of the tree.

use super::only;
use super::time::FIRST_SECOND;
use crate::cel::function::{Call, Function, global, method};
use crate::cel::{Error, ListView, Val};

pub(super) const FUNCTIONS: &[Function] = &[
    global("optional.none", 0, |_, _| Ok(Val::Optional(None))),
    global("optional.of", 1, |arguments, _| Ok(Val::optional(arguments.first().cloned()))),
    global("optional.ofNonZeroValue", 1, |arguments, _| {
        Ok(Val::optional(arguments.first().filter(|value| !is_zero(value)).cloned()))
    }),
    method("hasValue", 1, |arguments, _| Ok(content(only(arguments)?)?.is_some().into())),
    method("value", 1, |arguments, _| {
        content(only(arguments)?)?.cloned().ok_or_else(|| Error::failed("optional.none() dereference"))
    }),
    method("first", 1, |arguments, _| Ok(Val::optional(list(arguments)?.iter().next()))),
    method("last", 1, |arguments, _| Ok(Val::optional(list(arguments)?.iter().next_back()))),
    global("optional.unwrap", 1, unwrap),
    method("unwrapOpt", 1, unwrap),
];

fn content(value: &Val) -> Result<Option<&Val>, Error> {
    if let Val::Optional(content) = value { Ok(content.as_deref()) } else { Err(Error::NoOverload) }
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
