//! A level of the Pod Security Standards at one Kubernetes version.

use std::ops::RangeInclusive;

use super::{Refusal, refuse};
use crate::value::Str;

/// The minor versions that the policy CRDs accept beside `latest`.
const MINOR_VERSIONS: RangeInclusive<u32> = 19..=32;

#[derive(Clone, Debug)]
pub(super) struct Standard {
    /// As written, and so possibly empty.
    pub(super) level: Str,
    /// As written, and so possibly empty.
    pub(super) version: Str,
    /// The `x` of `v1.x`, or the largest number for `latest`.
    pub(super) minor: u32,
}

impl Standard {
    pub(super) fn parse(level: &str, version: &str) -> Result<Self, Refusal> {
        if !matches!(level, "" | "privileged" | "baseline" | "restricted") {
            return refuse("level", format!("unknown level `{level}`; use `privileged`, `baseline` or `restricted`"));
        }
        let minor = match version {
            "" | "latest" => Some(u32::MAX),
            _ => MINOR_VERSIONS.into_iter().find(|minor| format!("v1.{minor}") == version),
        };
        let Some(minor) = minor else {
            let (first, last) = MINOR_VERSIONS.into_inner();
            return refuse(
                "version",
                format!("unknown version `{version}`; use `latest`, or `v1.{first}` to `v1.{last}`"),
            );
        };
        Ok(Self { level: level.into(), version: version.into(), minor })
    }

    /// Upstream quirk: every level but `baseline` runs the restricted checks, even `privileged`.
    pub(super) fn is_restricted(&self) -> bool {
        self.level != "baseline"
    }
}
