//! The names that every expression knows: the functions of all libraries, and the types.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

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

pub(super) fn functions() -> impl Iterator<Item = &'static Function> {
    let groups = [standard::LIBRARIES, extensions::LIBRARIES, kubernetes::LIBRARIES, kyverno::LIBRARIES];
    groups.into_iter().flatten().copied().flatten()
}

/// The functions of that name, in the order of their libraries.
pub(super) fn named(name: &str) -> &'static [&'static Function] {
    static BY_NAME: LazyLock<FxHashMap<&str, Vec<&Function>>> = LazyLock::new(|| {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        functions().for_each(|function| by_name.entry(function.name).or_default().push(function));
        by_name
    });
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}
