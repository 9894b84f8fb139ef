//! The annotation key of a policy.

use sha2::{Digest, Sha256};

use crate::kube::names::is_label_value;
use crate::value::Str;

pub(super) const PREFIX: &str = "policies.kyverno.io/";

/// What is left of the 63 characters of a key's name beside a dash and the hash.
const STEM_LENGTH: usize = 52;
const HASH_BYTES: usize = 5;

/// Takes `name` or `namespace/name`. A Policy applies only in its own namespace, so the key leaves that out.
///
/// A name that a key cannot hold is cut short, and ends in a hash of the whole.
pub(super) fn for_policy(policy: &str) -> Str {
    let name = policy.split_once('/').map_or(policy, |(_, name)| name);
    if !name.is_empty() && is_label_value(name) {
        return [PREFIX, name].concat().into();
    }
    let legal = |letter: char| if letter.is_ascii_alphanumeric() || letter == '.' { letter } else { '-' };
    let stem: String = name.chars().map(legal).take(STEM_LENGTH).collect();
    let stem = stem.trim_matches(['-', '.']);
    let hash: String = Sha256::digest(name).iter().take(HASH_BYTES).map(|byte| format!("{byte:02x}")).collect();
    [PREFIX, stem, if stem.is_empty() { "" } else { "-" }, &hash].concat().into()
}
