//! Changes to a resource: strategic merge, JSON Patch, and the patch between two values.

mod anchors;
mod diff;
mod json_patch;
mod known_lists;
mod lines;
mod losses;
mod merge;
mod merge_list;
#[cfg(test)]
mod tests;

pub(crate) use self::json_patch::{JsonPatch, Leniency, PatchError};
pub(crate) use anchors::unmet_anchors;
pub(crate) use diff::diff;
pub(crate) use known_lists::{field_schema, schema_of_kind};
pub(crate) use lines::line_changes;
pub(crate) use losses::{Cause, Loss};

use crate::value::{Str, Value};

/// Applies a `patchStrategicMerge`. If its conditions are unmet, the resource comes back as it was.
///
/// The losses are the list items that went through a quirk of upstream's, and not at the overlay's wish.
pub(crate) fn strategic_merge(resource: &Value, overlay: &Value) -> Result<(Value, Vec<Loss>), String> {
    let mut losses = losses::Losses::new(resource, overlay);
    let merged =
        match anchors::resolve(overlay, resource).map_err(|cause| format!("failed to preProcess rule: {cause}"))? {
            Some(overlay) => merge::merge_document(resource, &overlay, &mut losses)?,
            None => resource.clone(),
        };
    Ok((merged, losses.found))
}

/// A scalar as it is spelt, which is how conditions and merge keys compare it. `None` for a map or a list.
fn scalar_text(value: &Value) -> Option<Str> {
    match value {
        Value::Map(_) | Value::List(_) => None,
        Value::String(text) => Some(text.clone()),
        _ => Some(value.to_json().into()),
    }
}

/// Roughly the bytes that a value would take if nothing in it were shared.
fn weight(value: &Value) -> usize {
    let items: usize = value.items().iter().map(weight).sum();
    let entries: usize = value.entries().iter().map(|(key, child)| key.len() + weight(child)).sum();
    size_of::<Value>() + value.text().len() + items + entries
}

fn node_kind(value: &Value) -> &'static str {
    match value {
        Value::Map(_) => "MappingNode",
        Value::List(_) => "SequenceNode",
        _ => "ScalarNode",
    }
}

fn wrong_kind(expected: &str, found: &Value) -> String {
    format!("wrong node kind: expected {expected} but got {}: node contents:\n{}\n", node_kind(found), found.to_json())
}
