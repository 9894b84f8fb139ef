//! Splits dotted keys, and merges values in under them.

use crate::value::Value;

/// Splits a dotted key. Double quotes keep a part with dots together.
pub(super) fn key_parts(key: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = key.split(|letter| {
        is_quoted ^= letter == '"';
        letter == '.' && !is_quoted
    });
    parts.take(crate::value::MAX_DEPTH).map(|part| part.trim_matches('"')).collect()
}

/// Stores `value` under `keys`, merging maps into maps.
pub(super) fn merge_at(target: &mut Value, keys: &[&str], value: &Value) {
    let mut merged = keys.iter().fold(&*target, |node, key| node.field(key)).clone();
    if merged.as_map().is_some() && value.as_map().is_some() {
        value.entries().iter().for_each(|(key, child)| merge_at(&mut merged, &[key], child));
    } else {
        merged = value.clone();
    }
    target.set(keys, merged);
}
