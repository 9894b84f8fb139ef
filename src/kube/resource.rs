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
        let name = metadata.field("name").text();
        Self {
            api_version: object.field("apiVersion").text().into(),
            kind: object.field("kind").text().into(),
            namespace: metadata.field("namespace").text().into(),
            name: if name.is_empty() { metadata.field("generateName").text() } else { name }.into(),
        }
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
        if !self.namespace.is_empty() {
            write!(formatter, "{}/", self.namespace)?;
        }
        write!(formatter, "{}/{}", self.kind, self.name)
    }
}

/// Splits `apps/v1` into group and version. The core group is `""`.
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}
