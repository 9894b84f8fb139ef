//! Prunes and defaults a custom resource by the `openAPIV3Schema` of its definition.

use super::decode::{Decoder, Entry, into_map, with_room};
use super::{at, fill};
use crate::schema::table::SERVER;
use crate::value::{Map, Value};

/// Defaults within defaults can multiply. No object that the server takes has this many values.
const MAX_ADDED: usize = 1_000_000;

/// The schema of a version that `definition` serves.
pub(super) fn schema_of<'d>(definition: &'d Value, version: &str) -> Option<&'d Value> {
    let mut versions = at(definition, &["spec", "versions"]).items().iter();
    let own = versions.find(|it| it.field("name").text() == version && it.field("served").as_bool() != Some(false))?;
    own.field("schema").get("openAPIV3Schema")
}

/// Where a value stands.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Root,
    /// A list that keeps unknown fields, which its items then do too.
    OpenList,
    Other,
}

impl Decoder {
    /// With no schema, all but the metadata stays as it is.
    pub(super) fn custom_resource(&mut self, object: &Value, schema: Option<&Value>) -> Option<Value> {
        let free = crate::value::object! { "x-kubernetes-preserve-unknown-fields" => true };
        let changed = self.defined(object, schema.unwrap_or(&free), Within::Root);
        if self.added > MAX_ADDED {
            return self
                .refuse(&object.field("kind").clone(), "a kind whose defaults have fewer than a million values");
        }
        let mut object = changed.unwrap_or_else(|| object.clone());
        fill(&mut object, &["metadata"], Map::new());
        Some(object)
    }

    fn defined(&mut self, value: &Value, schema: &Value, within: Within) -> Option<Value> {
        if let Some(expected) = mismatch(value, schema) {
            return self.refuse(value, expected);
        }
        let is_open = within == Within::OpenList || is_set(schema, "x-kubernetes-preserve-unknown-fields");
        match value {
            Value::Map(map) => self.properties(map, schema, is_open, within == Within::Root),
            Value::List(items) => {
                let (schema, within) = (schema.field("items"), if is_open { Within::OpenList } else { Within::Other });
                self.items(items, |this, item| match item {
                    Value::Null if !is_set(schema, "nullable") => this.default_of(schema, within),
                    _ => this.defined(item, schema, within),
                })
            }
            _ => None,
        }
    }

    fn properties(&mut self, map: &Map, schema: &Value, is_open: bool, is_root: bool) -> Option<Value> {
        let is_resource = is_root || is_set(schema, "x-kubernetes-embedded-resource");
        let properties = schema.field("properties");
        let mut entries = self.entries(map, |this, key, child| {
            match (key, properties.get(key).or_else(|| schema.get("additionalProperties"))) {
                ("apiVersion" | "kind", _) if is_resource => Entry::Kept,
                ("metadata", _) if is_resource => {
                    SERVER.find("ObjectMeta", "meta.v1").and_then(|metadata| this.value(child, metadata)).into()
                }
                (_, Some(own @ Value::Map(_))) if child.is_null() && !is_set(own, "nullable") => {
                    this.default_of(own, Within::Other).map_or(Entry::Removed, Entry::Replaced)
                }
                (_, Some(own)) => this.defined(child, own, Within::Other).into(),
                (_, None) if is_open => Entry::Kept,
                (_, None) => this.drop_field(key, properties.entries().iter().map(|(name, _)| name.as_str())),
            }
        });
        for (name, own) in properties.entries() {
            if own.get("default").is_some()
                && map.get(name).is_none()
                && let Some(default) = self.default_of(own, Within::Other)
            {
                entries.get_or_insert_with(|| with_room(map.entries())).push((name.clone(), default));
            }
        }
        entries.map(into_map)
    }

    /// A schema's default, with the defaults within it. Its faults are the definition's, and are not reported.
    fn default_of(&mut self, schema: &Value, within: Within) -> Option<Value> {
        let default = schema.get("default").filter(|default| !default.is_null() && self.added <= MAX_ADDED)?;
        let mut quiet = Self { added: self.added + size(default), ..Self::default() };
        let completed = quiet.defined(default, schema, within);
        self.added = quiet.added;
        completed.or_else(|| Some(default.clone()))
    }
}

fn size(value: &Value) -> usize {
    1 + value.items().iter().chain(value.entries().iter().map(|(_, child)| child)).map(size).sum::<usize>()
}

fn is_set(schema: &Value, keyword: &str) -> bool {
    schema.field(keyword).as_bool() == Some(true)
}

/// What the schema expects, if `value` is something else.
fn mismatch(value: &Value, schema: &Value) -> Option<&'static str> {
    let (fits, expected) = match schema.field("type").text() {
        "object" => (value.as_map().is_some(), "a map"),
        "array" => (value.as_list().is_some(), "a list"),
        "string" => (value.as_str().is_some(), "a string"),
        "boolean" => (value.as_bool().is_some(), "a boolean"),
        "integer" => (value.as_i64().is_some(), "an integer"),
        "number" => (value.as_f64().is_some(), "a number"),
        _ if is_set(schema, "x-kubernetes-int-or-string") => {
            (value.as_i64().is_some() || value.as_str().is_some(), "an integer or a string")
        }
        _ => return None,
    };
    (!fits && !value.is_null()).then_some(expected)
}
