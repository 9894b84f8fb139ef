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

/// Without the labels that tie an object to its policy, which differ by name and by family.
pub(crate) fn without_management_labels(object: &Value) -> Value {
    let is_managing = |key: &str, value: &Value| {
        key.starts_with("generate.kyverno.io/") || (key, value.text()) == ("app.kubernetes.io/managed-by", "kyverno")
    };
    let labels = object.field("metadata").field("labels").entries().iter();
    let labels: Vec<_> = labels.filter(|(key, value)| !is_managing(key, value)).cloned().collect();
    let mut object = object.clone();
    if let Some(metadata) = object.as_map_mut().and_then(|map| map.get_mut("metadata")?.as_map_mut()) {
        if labels.is_empty() {
            metadata.remove("labels");
        } else {
            metadata.insert("labels", Value::Map(labels.into_iter().collect()));
        }
    }
    object
}
