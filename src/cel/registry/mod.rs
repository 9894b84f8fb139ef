//! The names that every expression knows: the functions of all libraries, and the types.

#[cfg(test)]
pub(super) mod tests;

use super::function::Function;
use super::{extensions, kubernetes, kyverno, standard};

pub(super) const TYPES: [&str; 18] = [
    "bool",
    "bytes",
    "double",
    "int",
    "list",
    "map",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "kubernetes.Quantity",
    "kubernetes.Semver",
    "kubernetes.URL",
    "net.CIDR",
    "net.IP",
];

pub(crate) fn functions() -> impl Iterator<Item = &'static Function> {
    let groups = [standard::LIBRARIES, extensions::LIBRARIES, kubernetes::LIBRARIES, kyverno::LIBRARIES];
    groups.into_iter().flatten().copied().flatten()
}

/// The functions of that name, in the order of their libraries.
pub(super) fn named(name: &str) -> impl Iterator<Item = &'static Function> {
    functions().filter(move |function| function.name == name || function.alias == Some(name))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    functions().flat_map(Function::names)
}
