//! Values as Go's `fmt` prints them, for upstream's messages and `jp parse`.

pub(super) use crate::go::float::format_double as float;
use crate::value::{Arrange, Map, Str, Value};

/// Go's `%v`.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => float(*number as f64),
        Value::Float(number) => float(*number),
        Value::String(text) => text.to_string(),
        Value::List(items) => format!("[{}]", joined(items.iter().map(plain), " ")),
        Value::Map(map) => {
            format!("map[{}]", joined(sorted(map).map(|(key, value)| format!("{key}:{}", plain(value))), " "))
        }
    }
}

/// Go's `%#v`.
pub(super) fn source(value: &Value) -> String {
    match value {
        Value::Null => "interface {}(nil)".into(),
        Value::String(text) => quoted(text),
        Value::List(items) => format!("[]interface {{}}{{{}}}", joined(items.iter().map(source), ", ")),
        Value::Map(map) => {
            let entries = sorted(map).map(|(key, value)| format!("{}:{}", quoted(key), source(value)));
            format!("map[string]interface {{}}{{{}}}", joined(entries, ", "))
        }
        _ => plain(value),
    }
}

/// Go's `%q`, but for control characters, which keep their JSON escapes.
pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_json()
}

pub(super) fn sorted(map: &Map) -> impl Iterator<Item = &(Str, Value)> {
    let mut entries: Vec<_> = map.entries().iter().collect();
    entries.arrange_by_key(|(key, _)| key);
    entries.into_iter()
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
