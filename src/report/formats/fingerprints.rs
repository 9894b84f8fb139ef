//! Fingerprints that no two findings of a report share, since code hosts merge those that do.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::report::finding::Finding;

/// Adds the file, so that fixing a resource in one overlay does not renumber its twin in another.
pub(super) fn key(finding: &Finding<'_>) -> String {
    let digest = Sha256::digest(finding.fingerprint() + finding.path.as_deref().unwrap_or_default());
    format!("{:016x}", digest.iter().take(8).fold(0, |key, byte| key << 8 | u64::from(*byte)))
}

/// How often each key has come so far.
#[derive(Default)]
pub(super) struct Fingerprints(FxHashMap<u64, usize>);

impl Fingerprints {
    pub(super) fn next(&mut self, key: &str) -> String {
        let count = self.0.entry(u64::from_str_radix(key, 16).unwrap_or_default()).or_default();
        *count += 1;
        format!("{key}:{count}")
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
