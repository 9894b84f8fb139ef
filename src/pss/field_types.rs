//! Finds a wrongly typed field, as Go's decoder does.
//!
//! Upstream decodes the whole object before any check, so a number in `env[].value` makes the result an error.

use crate::kube::quantity::Quantity;
use crate::schema::{Schema, Shape};
use crate::value::Value;

enum Mismatch {
    Quantity,
    Type {
        found: String,
        expected: Schema<'static>,
        /// The innermost struct.
        owner: Option<&'static str>,
        /// Innermost first.
        steps: Vec<&'static str>,
    },
}

/// `Err` is Go's message for the first field, in sorted order, that does not fit `go_type`.
pub(super) fn check(object: &Value, go_type: &str) -> Result<(), String> {
    match Schema::go(go_type).and_then(|schema| mismatch(object, schema)) {
        None => Ok(()),
        Some(Mismatch::Quantity) => {
            Err("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'".into())
        }
        Some(Mismatch::Type { found, expected, owner, mut steps }) => {
            steps.extend(owner);
            steps.reverse();
            let (field, go_type) = (steps.join("."), go_name(expected));
            Err(format!("json: cannot unmarshal {found} into Go struct field {field} of type {go_type}"))
        }
    }
}

fn mismatch(value: &Value, schema: Schema<'static>) -> Option<Mismatch> {
    let wrong = |found: String| Some(Mismatch::Type { found, expected: schema, owner: None, steps: Vec::new() });
    match (schema.shape(), value) {
        (_, Value::Null)
        | (Shape::String | Shape::IntOrString, Value::String(_))
        | (Shape::Boolean, Value::Bool(_))
        | (Shape::Quantity, Value::Int(_) | Value::Float(_)) => None,
        (Shape::Quantity, _) => Quantity::parse(value.text().trim()).is_none().then_some(Mismatch::Quantity),
        (Shape::IntOrString, _) => mismatch(value, Schema::go("int32")?),
        (Shape::Integer, Value::Int(_) | Value::Float(_)) => {
            let range = schema.minimum().unwrap_or(i64::MIN)..=schema.maximum().unwrap_or(i64::MAX);
            let fits = value.as_i64().is_some_and(|number| range.contains(&number));
            if fits { None } else { wrong(format!("number {}", value.to_json())) }
        }
        (Shape::List, Value::List(items)) => items.iter().find_map(|item| mismatch(item, schema.item()?)),
        (Shape::Map, Value::Map(_)) => first_by_key(value, |key, entry| mismatch(entry, schema.field(key)?)),
        (Shape::Struct, Value::Map(_)) => first_by_key(value, |key, entry| field_mismatch(key, entry, schema)),
        _ => wrong(if value.as_bool().is_some() { "bool" } else { value.type_name() }.into()),
    }
}

fn field_mismatch(key: &str, value: &Value, parent: Schema<'static>) -> Option<Mismatch> {
    let field = parent.property(key)?;
    let mut found = mismatch(value, field.schema)?;
    if let Mismatch::Type { owner, steps, .. } = &mut found {
        *owner = owner.or(parent.struct_name());
        steps.push(field.name);
        // Go counts an embedded struct as a step of the path.
        steps.extend(field.schema.embedded_in());
    }
    Some(found)
}

fn first_by_key(map: &Value, test: impl Fn(&str, &Value) -> Option<Mismatch>) -> Option<Mismatch> {
    let mut first: Option<(&str, Mismatch)> = None;
    for (key, entry) in map.entries() {
        if let Some(found) = test(key, entry).filter(|_| first.as_ref().is_none_or(|(least, _)| key.as_str() < *least))
        {
            first = Some((key, found));
        }
    }
    first.map(|(_, found)| found)
}

/// The type as Go writes it, with the package before a named type.
fn go_name(schema: Schema<'_>) -> String {
    let mut name = schema.type_name().unwrap_or_default().replace("{}", "map[string]");
    if let Some(start) = name.find(|letter: char| letter.is_ascii_uppercase()) {
        name.insert_str(start, "v1.");
    }
    name
}
