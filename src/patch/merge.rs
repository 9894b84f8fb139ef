//! Merges a plain overlay into a resource, as kustomize does.

use super::known_lists::{field_schema, schema_of};
use super::losses::Losses;
use super::merge_list::merge_list;
use super::{node_kind, scalar_text, wrong_kind};
use crate::schema::Schema;
use crate::value::{Map, Value};

pub(super) const DIRECTIVE_KEY: &str = "$patch";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Directive {
    Merge,
    Replace,
    Delete,
}

impl Directive {
    /// The directive of a map. Merging is the default.
    pub(super) fn of(overlay: &Value) -> Result<Self, String> {
        match overlay.get(DIRECTIVE_KEY).map(|word| scalar_text(word).unwrap_or_default()).as_deref() {
            None | Some("merge") => Ok(Self::Merge),
            Some("replace") => Ok(Self::Replace),
            Some("delete") => Ok(Self::Delete),
            Some(other) => Err(format!("unknown patch strategy '{other}'")),
        }
    }
}

pub(super) fn merge_document(resource: &Value, overlay: &Value, losses: &mut Losses<'_>) -> Result<Value, String> {
    merge(Some(resource), overlay, None, losses)?.ok_or_else(|| "filter cannot create or delete objects".to_owned())
}

/// The new value of one node, or `None` to remove it.
pub(super) fn merge(
    current: Option<&Value>,
    overlay: &Value,
    schema: Option<Schema<'static>>,
    losses: &mut Losses<'_>,
) -> Result<Option<Value>, String> {
    match (current.filter(|current| !current.is_null()), overlay) {
        (_, Value::Null) => Ok(None),
        (Some(current), _) if node_kind(current) != node_kind(overlay) => Err(wrong_kind(node_kind(current), overlay)),
        (current, Value::Map(_)) => merge_map(current, overlay, schema, losses),
        (current, Value::List(items)) => match schema.filter(|schema| schema.merges()) {
            Some(schema) => merge_list(current.map(Value::items), items, schema, losses),
            None => {
                losses.note_replacement(current.map_or(&[], Value::items), items);
                Ok(Some(overlay.clone()))
            }
        },
        // Upstream quirk: a number or boolean that replaces a string inherits its quotes.
        (Some(Value::String(_)), _) => Ok(scalar_text(overlay).map(Value::String)),
        _ => Ok(Some(overlay.clone())),
    }
}

fn merge_map(
    current: Option<&Value>,
    overlay: &Value,
    schema: Option<Schema<'static>>,
    losses: &mut Losses<'_>,
) -> Result<Option<Value>, String> {
    let schema = schema.or_else(|| schema_of(current?)).or_else(|| schema_of(overlay));
    let mut merged = match Directive::of(overlay)? {
        Directive::Delete => return Ok(None),
        Directive::Replace => Map::new(),
        Directive::Merge => current.and_then(Value::as_map).cloned().unwrap_or_default(),
    };
    for (key, child) in overlay.entries().iter().filter(|(key, _)| key != DIRECTIVE_KEY) {
        let old = merged.get(key);
        losses.keys.push(key.clone());
        let new = merge(old, child, schema.and_then(|schema| field_schema(schema, key)), losses)?;
        losses.keys.pop();
        match new {
            Some(new) if old == Some(&new) => {}
            Some(new) => merged.insert(key.clone(), new),
            None => _ = merged.remove(key),
        }
    }
    Ok(Some(Value::Map(merged)))
}
