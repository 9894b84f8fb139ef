//! What Kubernetes asks of the value of a mutation. Kyverno uses the same library.
//!
//! It converts an `Object{}` field by field, and looks only one level into a list or a map that the expression has
//! built. What comes from a manifest needs no conversion, and so may have any depth.

use super::{Error, Val};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Configuration,
    JsonPatch,
}

impl Val {
    /// The value of an `ApplyConfiguration`.
    pub(crate) fn to_configuration(&self) -> Result<Value, Error> {
        // This comes first, since it limits the depth.
        let value = self.to_value()?;
        check_object(self, Target::Configuration).map(|()| value)
    }

    /// The operations of a `JSONPatch`. `is_native` is set for a MutatingAdmissionPolicy.
    pub(crate) fn to_operations(&self, is_native: bool) -> Result<Value, Error> {
        let operations = self.to_value()?;
        for value in children(self).filter_map(|operation| operation.as_map()?.get(&"value".into())) {
            check_object(value_of(&value), Target::JsonPatch)?;
            check_plain(value_of(&value), is_native)?;
        }
        Ok(operations)
    }
}

/// Looks through optionals.
fn value_of(value: &Val) -> &Val {
    if let Val::Optional(Some(inner)) = value { value_of(inner) } else { value }
}

/// The items of a built list, or the values of a built map.
fn children(value: &Val) -> impl Iterator<Item = &Val> {
    let (items, entries): (&[_], &[_]) = match value {
        Val::List(items) => (items, &[]),
        Val::Map(entries) => (&[], entries),
        _ => (&[], &[]),
    };
    items.iter().chain(entries.iter().map(|(_, child)| child)).map(value_of)
}

fn check_object(value: &Val, target: Target) -> Result<(), Error> {
    let Val::Object(object) = value else { return Ok(()) };
    check_names(value, &object.name)?;
    check_fields(value, &object.name, false, target).map_err(|cause| match target {
        Target::Configuration => {
            Error::failed(format_args!("error applying patch: failed to convert patch object to typed object: {cause}"))
        }
        Target::JsonPatch => not_json(&cause),
    })
}

/// Each literal is named by the path of the field that holds it.
fn check_names(value: &Val, path: &str) -> Result<(), Error> {
    match value {
        Val::Object(object) if *object.name != *path => Err(Error::failed(format_args!(
            "type mismatch: unexpected type name {:?}, expected {path:?}, which matches field name path from root Object type",
            &*object.name
        ))),
        Val::Object(object) => {
            object.fields.iter().try_for_each(|(name, field)| check_names(field, &below(path, name)))
        }
        _ => children(value_of(value)).try_for_each(|child| check_names(child, path)),
    }
}

fn below(path: &str, field: &Val) -> String {
    format!("{path}.{}", field.as_str().unwrap_or_default())
}

/// `is_nested` is set inside a built list or map.
fn check_fields(value: &Val, path: &str, is_nested: bool, target: Target) -> Result<(), String> {
    let refuse = |cause: &str| Err(format!("{}: {cause}", path.trim_start_matches("Object")));
    match value {
        Val::Object(object) => {
            let mut fields = object.fields.iter();
            fields.try_for_each(|(name, field)| check_fields(value_of(field), &below(path, name), false, target))
        }
        Val::Map(_) if is_nested => refuse(&format!("a map cannot be inside a list or a map; write `{path}{{}}`")),
        Val::List(_) if is_nested => refuse(&format!("a list cannot be inside a list or a map; write `{path}{{}}`")),
        _ if has_odd_key(value) => refuse(ODD_KEY),
        Val::Bytes(_) | Val::Uint(_) if target == Target::JsonPatch => Ok(()),
        Val::Bytes(_) => refuse("bytes are not converted; write them as a base64 string"),
        Val::Null | Val::Uint(_) | Val::Timestamp(_) | Val::Duration(_) => refuse(&unconverted(value)),
        _ if is_library_value(value) => refuse(&unconverted(value)),
        _ => children(value).try_for_each(|child| check_fields(child, path, true, target)),
    }
}

/// Outside an `Object{}`, the `value` of an operation may nest lists and maps freely.
fn check_plain(value: &Val, is_native: bool) -> Result<(), Error> {
    if has_odd_key(value) {
        return Err(not_json(ODD_KEY));
    }
    if is_library_value(value) {
        return Err(not_json(&unconverted(value)));
    }
    children(value).try_for_each(|child| match child {
        // The API server drops the connection.
        Val::Object(_) if is_native => Err(not_json("an `Object{}` cannot be inside a list or a map; write a map")),
        _ => check_plain(child, is_native),
    })
}

const ODD_KEY: &str = "the keys of a map must be strings";

fn has_odd_key(value: &Val) -> bool {
    matches!(value, Val::Map(entries) if entries.iter().any(|(key, _)| key.as_str().is_none()))
}

/// A quantity, a URL, an address and the like.
fn is_library_value(value: &Val) -> bool {
    ["kubernetes.", "net."].iter().any(|prefix| value.type_name().starts_with(prefix))
}

fn unconverted(value: &Val) -> String {
    format!("a value of type {} is not converted", value.type_name())
}

fn not_json(cause: &str) -> Error {
    Error::failed(format_args!("the value of a JSONPatch cannot be written as JSON: {cause}"))
}
