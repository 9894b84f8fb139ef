//! Kubernetes' libraries.

mod cidr;
mod format;
mod ip;
mod jsonpatch;
mod lists;
mod quantity;
mod regex;
mod semver;
mod url;

use super::function::{Call, Function};
use super::opaque::Opaque;
use super::{Error, Val};

pub(super) const LIBRARIES: &[&[Function]] = &[
    lists::FUNCTIONS,
    regex::FUNCTIONS,
    quantity::FUNCTIONS,
    url::FUNCTIONS,
    ip::FUNCTIONS,
    cidr::FUNCTIONS,
    format::FUNCTIONS,
    semver::FUNCTIONS,
    jsonpatch::FUNCTIONS,
];

/// The argument at `index`, if it is a library value of type `T`.
fn argument<T: Opaque>(args: &[Val], index: usize) -> Result<&T, Error> {
    args.get(index).and_then(Val::downcast).ok_or(Error::NoOverload)
}

/// The first argument, if it is a string, with one pass over it paid for.
fn text<'a>(args: &'a [Val], call: &Call<'_>) -> Result<&'a str, Error> {
    let text = args.first().and_then(Val::as_str).ok_or(Error::NoOverload)?;
    call.charge(text.len() / 10)?;
    Ok(text)
}
