//! The merge of server-side apply: maps by key, and lists as their schema says.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::schema::Schema;
use crate::value::{Map, Str, Value};

/// Lays `applied` over `live`. A null removes its field. A custom resource's lists are replaced, but for its metadata's.
pub(crate) fn merge_by_field(live: &Value, applied: &Value) -> Value {
    merge(live, applied, Schema::of_object(live, &Value::Null))
}

/// The value of one of the fields that identify a list item. Ports are told apart by a protocol that has a default.
pub(super) fn key_field(item: &Value, name: &str) -> Value {
    match item.field(name) {
        Value::Null if name == "protocol" => "TCP".into(),
        value => value.clone(),
    }
}

/// What tells a list's items apart: their `keys`, or in a set the items themselves. An absent key has its default.
pub(super) fn item_key(item: &Value, keys: &[&str], schema: Schema<'_>) -> String {
    let default = |name: &str| schema.field(name)?.default_value().filter(|_| item.field(name).is_null()).cloned();
    match keys {
        [] => item.to_json(),
        _ => {
            keys.iter().map(|name| default(name).unwrap_or_else(|| key_field(item, name))).collect::<Value>().to_json()
        }
    }
}

pub(super) fn merge(live: &Value, applied: &Value, schema: Schema<'_>) -> Value {
    match (live, applied) {
        (Value::Map(live), Value::Map(applied)) if !schema.is_atomic_map() => merge_maps(live, applied, schema),
        (Value::List(old), Value::List(new)) => schema.list_keys().map_or_else(
            || applied.clone(),
            |keys| merge_lists(old, new, &keys, schema.item().unwrap_or(Schema::FREE)),
        ),
        _ => applied.clone(),
    }
}

fn merge_maps(live: &Map, applied: &Map, schema: Schema<'_>) -> Value {
    let mut sent: FxHashMap<&Str, &Value> = applied.entries().iter().map(|(key, value)| (key, value)).collect();
    let mut merged = Vec::new();
    for (key, old) in live.entries() {
        match sent.remove(key) {
            Some(Value::Null) => {}
            Some(new) => merged.push((key.clone(), merge(old, new, schema.field(key).unwrap_or(Schema::UNKNOWN)))),
            None => merged.push((key.clone(), old.clone())),
        }
    }
    merged.extend(applied.entries().iter().filter(|(key, new)| sent.contains_key(key) && !new.is_null()).cloned());
    Map::from_entries(merged).into()
}

/// As in Kubernetes, the applied items keep their order, and each other item comes as early as its old place allows.
fn merge_lists(live: &[Value], applied: &[Value], keys: &[&str], item: Schema<'_>) -> Value {
    let key_of = |value: &Value| item_key(value, keys, item);
    let [live_keys, applied_keys] = [live, applied].map(|items| items.iter().map(key_of).collect::<Vec<_>>());
    let old_by_key: FxHashMap<&String, &Value> = live_keys.iter().zip(live).collect();
    let sent: FxHashSet<&String> = applied_keys.iter().collect();
    let mut shared = applied_keys.iter().filter(|key| old_by_key.contains_key(key)).peekable();
    let mut old_items = live_keys.iter().zip(live).peekable();
    let mut merged = Vec::new();
    for (key, new) in applied_keys.iter().zip(applied) {
        while let Some((old_key, old)) = old_items.next_if(|(old_key, _)| Some(old_key) != shared.peek()) {
            merged.extend((!sent.contains(old_key)).then(|| old.clone()));
        }
        shared.next_if_eq(&key);
        merged.push(old_by_key.get(key).map_or_else(|| new.clone(), |old| merge(old, new, item)));
    }
    merged.extend(old_items.filter(|(key, _)| !sent.contains(key)).map(|(_, old)| old.clone()));
    merged.into()
}
