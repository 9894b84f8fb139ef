//! Brings a file of the CLI to one spelling, so that its readers need not know the liberties that upstream allows.

use super::table::{Shape, ShapeId};
use crate::value::Value;

/// `document` with each key in its schema's letter case, and with strings for numbers and booleans that stand for one.
pub(crate) fn respelt(document: &Value, api_version: &str, kind: &str) -> Value {
    ShapeId::of_kind(api_version, kind).map_or_else(|| document.clone(), |shape| respell(document, shape))
}

fn respell(node: &Value, shape: ShapeId) -> Value {
    match (shape.shape(), node) {
        (Some(Shape::Scalar), Value::Bool(_) | Value::Int(_) | Value::Float(_)) => node.to_json().into(),
        (Some(Shape::List { item, .. }), Value::List(items)) => {
            items.iter().map(|child| respell(child, *item)).collect()
        }
        (Some(Shape::Map(item)), Value::Map(map)) => {
            Value::Map(map.entries().iter().map(|(key, child)| (key.clone(), respell(child, *item))).collect())
        }
        (Some(Shape::Object { fields, keys }), Value::Map(map)) => {
            let entries = map.entries().iter().map(|(key, child)| match keys.find(fields, key) {
                Some(field) => (field.name.into(), respell(child, field.shape)),
                None => (key.clone(), child.clone()),
            });
            Value::Map(entries.collect())
        }
        _ => node.clone(),
    }
}
