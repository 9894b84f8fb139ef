//! A level of the Pod Security Standards at one Kubernetes version.

use crate::value::Str;

#[derive(Clone, Debug)]
pub(crate) struct Standard {
    /// As written, and so possibly empty.
    pub(super) level: Str,
    /// As written, and so possibly empty.
    pub(super) version: Str,
    /// The `x` of `v1.x`, or the largest number for `latest`.
    pub(crate) minor: u32,
}

impl Standard {
    pub(crate) fn new(level: &str, version: &str) -> Self {
        let minor = version.strip_prefix("v1.").and_then(|minor| minor.parse().ok()).unwrap_or(u32::MAX);
        Self { level: level.into(), version: version.into(), minor }
    }

    /// Upstream quirk: every level but `baseline` runs the restricted checks, even `privileged`.
    pub(crate) fn is_restricted(&self) -> bool {
        self.level != "baseline"
    }
}
