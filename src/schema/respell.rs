//! Brings a file of the CLI to one spelling, so that its readers need not know the liberties that upstream allows.

use super::{Schema, Shape};
use crate::value::Value;

/// `document` with each key in its schema's letter case, and with strings for numbers and booleans that stand for one.
pub(crate) fn respelt(document: &Value, api_version: &str, kind: &str) -> Value {
    respell(document, Schema::kyverno(api_version, kind))
}

fn respell(node: &Value, schema: Option<Schema<'_>>) -> Value {
    let Some(schema) = schema else { return node.clone() };
    match (schema.shape(), node) {
        (Shape::Scalar, Value::Bool(_) | Value::Int(_) | Value::Float(_)) => node.to_json().into(),
        (Shape::List, Value::List(items)) => items.iter().map(|child| respell(child, schema.item())).collect(),
        (Shape::Map | Shape::Struct, Value::Map(map)) => {
            let name = |key| schema.property(key).map_or(key, |property| property.name).into();
            Value::Map(
                map.entries().iter().map(|(key, child)| (name(key), respell(child, schema.field(key)))).collect(),
            )
        }
        _ => node.clone(),
    }
}
