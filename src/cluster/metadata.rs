//! The metadata that the API server sets, and a client cannot.

use crate::value::Value;

const SERVER_SET: [&str; 8] = [
    "uid",
    "resourceVersion",
    "generation",
    "selfLink",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
];

pub(crate) fn without_server_metadata(object: &Value) -> Value {
    with_server_metadata_of(&Value::Null, object)
}

pub(super) fn with_server_metadata_of(live: &Value, object: &Value) -> Value {
    let mut result = object.clone();
    for key in SERVER_SET {
        match live.field("metadata").get(key) {
            kept if kept == object.field("metadata").get(key) => {}
            Some(kept) => result.set(&["metadata", key], kept.clone()),
            None => remove_metadata(&mut result, key),
        }
    }
    result
}

pub(crate) fn remove_metadata(object: &mut Value, key: &str) {
    object.as_map_mut().and_then(|root| root.get_mut("metadata")?.as_map_mut()?.remove(key));
}

/// Gives a Namespace the label by which selectors can name it.
pub(crate) fn label_with_name(mut namespace: Value) -> Value {
    let name = namespace.field("metadata").field("name").clone();
    if !name.text().is_empty() {
        namespace.set(&["metadata", "labels", "kubernetes.io/metadata.name"], name);
    }
    namespace
}
