//! Checks on which fields of a map are set. `what` names the map in messages.

use crate::policy::schema::{Findings, Mark};
use crate::value::Value;

/// Whether a field says anything: Kyverno cannot tell an empty string or list from an absent one.
pub(super) fn is_set(node: &Value) -> bool {
    match node {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        _ => true,
    }
}

/// Whether a tree holds nothing but empty values.
pub(super) fn is_blank(node: &Value) -> bool {
    match node {
        Value::Bool(flag) => !flag,
        Value::List(items) => items.iter().all(is_blank),
        Value::Map(map) => map.values().all(is_blank),
        _ => !is_set(node),
    }
}

/// The field if it is written, and else the map that lacks it.
pub(super) fn mark<'a>(map: &'a Value, key: &str) -> Mark<'a> {
    map.get(key).map_or(Mark::Key(map), |field| if is_set(field) { Mark::Value(field) } else { Mark::Key(field) })
}

pub(super) fn require(map: &Value, what: &str, keys: &[&str], findings: &mut Findings) {
    for key in keys.iter().filter(|key| !is_set(map.field(key))) {
        findings.refuse(mark(map, key), "missing-field", format!("{what} has no `{key}`"), format!("set `{key}`"));
    }
}

pub(super) fn at_least_one(map: &Value, what: &str, keys: &[&str], findings: &mut Findings) {
    if !keys.iter().any(|key| is_set(map.field(key))) {
        refuse_none(map, what, keys, findings);
    }
}

pub(super) fn at_most_one(map: &Value, what: &str, keys: &[&str], findings: &mut Findings) {
    at_most_one_where(map, what, keys, |key| is_set(map.field(key)), findings);
}

pub(super) fn exactly_one(map: &Value, what: &str, keys: &[&str], findings: &mut Findings) {
    exactly_one_where(map, what, keys, |key| is_set(map.field(key)), findings);
}

pub(super) fn exactly_one_where(
    map: &Value,
    what: &str,
    keys: &[&str],
    counts: impl Fn(&str) -> bool,
    findings: &mut Findings,
) {
    if !at_most_one_where(map, what, keys, counts, findings) {
        refuse_none(map, what, keys, findings);
    }
}

/// Refuses each of `keys` after the first that counts, and returns whether any does.
pub(super) fn at_most_one_where(
    map: &Value,
    what: &str,
    keys: &[&str],
    counts: impl Fn(&str) -> bool,
    findings: &mut Findings,
) -> bool {
    let mut present = map.entries().iter().filter(|(key, _)| keys.contains(&key.as_str()) && counts(key));
    let Some((first, _)) = present.next() else { return false };
    for (key, field) in present {
        let message = format!("{what} has both `{first}` and `{key}`");
        findings.refuse(Mark::Key(field), "conflicting-fields", message, "keep one of them");
    }
    true
}

fn refuse_none(map: &Value, what: &str, keys: &[&str], findings: &mut Findings) {
    let message = format!("{what} has none of `{}`", keys.join("`, `"));
    findings.refuse(Mark::Key(map), "missing-field", message, "add one of them");
}
