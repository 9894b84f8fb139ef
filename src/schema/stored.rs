//! What becomes of nulls when the API server stores an object of a built-in kind.

use super::table::{Body, SERVER, Type};
use super::{Schema, Shape};
use crate::value::{Map, Value};

/// The object with its nulls read as the API server reads them, or `None` if that changes nothing.
///
/// A null field is absent, unless the server itself writes it as null. A null in a list or a string map is its type's
/// zero: `""`, `0`, `false`, `{}`, or the quantity `"0"`. Free-form JSON and custom resources keep their nulls.
pub(crate) fn without_nulls(object: &Value) -> Option<Value> {
    if !holds_null(object) {
        return None;
    }
    let (api_version, kind) = (object.field("apiVersion").text(), object.field("kind").text());
    let schema = Schema::builtin(api_version, kind)?;
    // A version that is no longer served is taken for its successor.
    let served =
        SERVER.find(kind, api_version).or_else(|| SERVER.find(kind, &format!("{}/v1", api_version.split_once('/')?.0)));
    Some(stored(object, Some(schema), served)).filter(|stored| stored != object)
}

fn holds_null(value: &Value) -> bool {
    // Most children are scalars, and not worth a call.
    let is_or_holds = |child: &Value| match child {
        Value::List(_) | Value::Map(_) => holds_null(child),
        _ => child.is_null(),
    };
    match value {
        Value::List(items) => items.iter().any(is_or_holds),
        Value::Map(map) => map.values().any(is_or_holds),
        _ => value.is_null(),
    }
}

/// `schema` is `None` below a field that the table lacks, which is then taken for a struct.
/// `served` is the same type in the server's table.
fn stored(value: &Value, schema: Option<Schema<'_>>, served: Option<&Type>) -> Value {
    match (value, schema.map(Schema::shape)) {
        (Value::Null, Some(shape)) => zero(shape),
        (_, shape) if shape == Some(Shape::Any) || !holds_null(value) => value.clone(),
        (Value::List(items), _) => {
            let served = if let Some(Body::List(item)) = served.map(Type::body) { Some(&**item) } else { None };
            items.iter().map(|item| stored(item, schema.and_then(Schema::item), served)).collect()
        }
        (Value::Map(map), _) => {
            let entries = map.entries().iter();
            Value::Map(
                entries
                    .filter_map(|(key, child)| Some((key.clone(), stored_entry(key, child, schema, served)?)))
                    .collect(),
            )
        }
        _ => value.clone(),
    }
}

fn stored_entry(key: &str, value: &Value, parent: Option<Schema<'_>>, served: Option<&Type>) -> Option<Value> {
    let cell = match served.map(Type::body) {
        Some(Body::Struct(_, cells)) => cells.iter().find(|cell| cell.name == key),
        _ => None,
    };
    let schema = parent.and_then(|parent| parent.field(key));
    if !value.is_null() || parent.map(Schema::shape) == Some(Shape::Map) {
        return Some(stored(value, schema, cell.map(|cell| &cell.value)));
    }
    // The server writes some fields out even when they are not set.
    if cell.is_some_and(|cell| cell.unset == Some(Value::Null)) {
        return Some(Value::Null);
    }
    (schema?.struct_name() == Some("ObjectMeta")).then(|| zero(Shape::Struct))
}

pub(super) fn zero(shape: Shape) -> Value {
    match shape {
        Shape::Struct => Value::Map(Map::new()),
        Shape::String | Shape::Scalar => "".into(),
        Shape::Quantity => "0".into(),
        Shape::Integer | Shape::Number | Shape::IntOrString => Value::Int(0),
        Shape::Boolean => false.into(),
        Shape::Map | Shape::List | Shape::Any => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(kind: &str, fields: &str) -> Value {
        let (api_version, kind) = kind.split_once(' ').unwrap();
        Value::from_json(&format!(r#"{{"apiVersion":"{api_version}","kind":"{kind}",{fields}}}"#)).unwrap()
    }

    #[test]
    fn nulls_are_dropped_or_become_zero() {
        for (kind, written, expected) in [
            ("v1 Pod", r#""metadata":{"labels":null,"name":"a"},"spec":null"#, r#""metadata":{"name":"a"}"#),
            ("v1 ConfigMap", r#""data":{"a":null}"#, r#""data":{"a":""}"#),
            ("v1 Pod", r#""spec":{"overhead":{"cpu":null}}"#, r#""spec":{"overhead":{"cpu":"0"}}"#),
            (
                "v1 Pod",
                r#""spec":{"containers":[{"args":[null],"env":[null],"resources":null}]}"#,
                r#""spec":{"containers":[{"args":[""],"env":[{}]}]}"#,
            ),
            ("v1 Pod", r#""spec":{"newer":{"a":null},"other":null}"#, r#""spec":{"newer":{}}"#),
            ("batch/v1 Job", r#""spec":{"template":{"metadata":null}}"#, r#""spec":{"template":{"metadata":{}}}"#),
            ("networking.k8s.io/v1 Ingress", r#""spec":{"rules":null}"#, r#""spec":{}"#),
        ] {
            assert_eq!(without_nulls(&object(kind, written)), Some(object(kind, expected)), "{written}");
        }
    }

    #[test]
    fn some_nulls_stay() {
        for (kind, fields) in [
            ("v1 Pod", r#""spec":{}"#),
            ("example.com/v1 Pod", r#""spec":null"#),
            ("rbac.authorization.k8s.io/v1 Role", r#""rules":null"#),
            ("rbac.authorization.k8s.io/v1 ClusterRole", r#""rules":null"#),
            ("rbac.authorization.k8s.io/v1beta1 Role", r#""rules":null"#),
            ("v1 Pod", r#""spec":{"containers":null}"#),
            ("v1 Pod", r#""spec":{"volumes":[{"projected":{"sources":null}}]}"#),
            ("apps/v1 Deployment", r#""spec":{"selector":null,"template":{"spec":{"containers":null}}}"#),
            ("apps/v1 ControllerRevision", r#""data":{"free":null}"#),
        ] {
            assert_eq!(without_nulls(&object(kind, fields)), None, "{kind}");
        }
    }
}
