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

use super::function::{Function, first_text};
use super::opaque::Opaque;
use super::{Error, Val};

pub(super) static LIBRARIES: &[&[Function]] = &[
    &lists::FUNCTIONS,
    &regex::FUNCTIONS,
    &quantity::FUNCTIONS,
    &url::FUNCTIONS,
    &ip::FUNCTIONS,
    &cidr::FUNCTIONS,
    &format::FUNCTIONS,
    &semver::FUNCTIONS,
    &jsonpatch::FUNCTIONS,
];

/// The argument at `index`, if it is a library value of type `T`.
fn argument<T: Opaque>(args: &[Val], index: usize) -> Result<&T, Error> {
    args.get(index).and_then(Val::downcast).ok_or(Error::NoOverload)
}
