//! A Kubernetes object, with the place that it was read from.

use crate::source::Origin;
use crate::value::{Str, Value};

/// An object exactly as the user wrote it: no namespace is filled in and no null is dropped.
#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub(crate) value: Value,
    pub(crate) origin: Origin,
}

/// What tells one object from another in a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Identity {
    pub(crate) api_version: Str,
    pub(crate) kind: Str,
    /// Empty for a cluster-scoped object.
    pub(crate) namespace: Str,
    /// `metadata.name`, else `metadata.generateName`.
    pub(crate) name: Str,
}

impl Identity {
    pub(crate) fn of(object: &Value) -> Self {
        let metadata = object.field("metadata");
        let text = |value: &Value| if let Value::String(text) = value { text.clone() } else { Str::default() };
        let name = text(metadata.field("name"));
        Self {
            api_version: text(object.field("apiVersion")),
            kind: text(object.field("kind")),
            namespace: text(metadata.field("namespace")),
            name: if name.is_empty() { text(metadata.field("generateName")) } else { name },
        }
    }

    /// What the `namespaces` of a `match` are tested against. A Namespace counts as being in itself.
    pub(crate) fn matched_namespace(&self) -> &Str {
        if self.kind == "Namespace" { &self.name } else { &self.namespace }
    }

    pub(crate) fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }

    pub(crate) fn version(&self) -> &str {
        split_api_version(&self.api_version).1
    }
}

/// Displays as `namespace/Kind/name`, or `Kind/name` without a namespace.
impl std::fmt::Display for Identity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        formatter.write_str(&[&self.namespace, slash, &self.kind, "/", &self.name].concat())
    }
}

/// Splits `apps/v1` into group and version. The core group is `""`.
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    // The text is too short for the search of `split_once` to pay.
    let slash = api_version.bytes().position(|byte| byte == b'/');
    slash.and_then(|slash| api_version.get(..slash).zip(api_version.get(slash + 1..))).unwrap_or(("", api_version))
}
