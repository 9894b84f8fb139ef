//! The type at one place in an object, from the built-in tables or from a CustomResourceDefinition.

use crate::schema::builtin::{Schema, Shape};
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) enum Layout<'a> {
    Builtin(Schema),
    /// A node of an `openAPIV3Schema`.
    Defined(&'a Value),
    /// A whole custom resource, with its schema if that is at hand. Its metadata is that of any object.
    Custom(Option<&'a Value>),
    /// The schema allows any JSON.
    Free,
    /// There is no schema to ask.
    Unknown,
}

impl<'a> Layout<'a> {
    /// `definition` is the CustomResourceDefinition of the object's kind, or null.
    pub(super) fn of(object: &Value, definition: &'a Value) -> Self {
        let api_version = object.field("apiVersion").text();
        let custom = || {
            let mut versions = definition.field("spec").field("versions").items().iter();
            let own =
                versions.find(|version| version.field("name").text() == crate::kube::split_api_version(api_version).1);
            Self::Custom(own.and_then(|version| version.field("schema").get("openAPIV3Schema")))
        };
        Schema::of(api_version, object.field("kind").text()).map_or_else(custom, Self::Builtin)
    }

    /// `None` if the schema does not allow the field.
    pub(super) fn field(self, name: &str) -> Option<Self> {
        match self {
            Self::Builtin(schema) if schema.shape() == Shape::Any => Some(Self::Free),
            Self::Builtin(schema) => schema.field(name).map(Self::Builtin),
            Self::Custom(_) if matches!(name, "apiVersion" | "kind" | "metadata") => {
                Schema::of("v1", "ConfigMap")?.field(name).map(Self::Builtin)
            }
            Self::Custom(schema) => schema.map_or(Self::Unknown, Self::Defined).field(name),
            Self::Defined(node) => {
                match node.field("properties").get(name).unwrap_or(node.field("additionalProperties")) {
                    declared @ Value::Map(_) => Some(Self::Defined(declared)),
                    Value::Bool(true) => Some(Self::Free),
                    _ => {
                        let keeps_unknown = node.field("x-kubernetes-preserve-unknown-fields").as_bool() == Some(true);
                        (keeps_unknown || node.field("properties").entries().is_empty()).then_some(Self::Free)
                    }
                }
            }
            Self::Free | Self::Unknown => Some(self),
        }
    }

    pub(super) fn item(self) -> Self {
        match self {
            Self::Builtin(schema) => schema.item().map_or(Self::Free, Self::Builtin),
            Self::Defined(node) => node.get("items").map_or(Self::Free, Self::Defined),
            _ => self,
        }
    }

    pub(super) fn shape(self) -> Shape {
        match self {
            Self::Builtin(schema) => schema.shape(),
            Self::Defined(node) => match node.field("type").text() {
                "object" if node.get("properties").is_some() => Shape::Struct,
                "object" => Shape::Map,
                "array" => Shape::List,
                "string" => Shape::String,
                "integer" | "number" => Shape::Number,
                "boolean" => Shape::Boolean,
                _ => Shape::Any,
            },
            Self::Custom(_) => Shape::Struct,
            Self::Free | Self::Unknown => Shape::Any,
        }
    }

    pub(super) fn is_atomic_map(self) -> bool {
        match self {
            Self::Builtin(schema) => schema.is_atomic_map(),
            Self::Defined(node) => node.field("x-kubernetes-map-type").text() == "atomic",
            _ => false,
        }
    }

    /// The fields that identify an item of this list, which are none in a set. `None` for an atomic list.
    pub(super) fn list_keys(self) -> Option<Vec<&'a str>> {
        let (is_set, keys): (bool, Vec<&str>) = match self {
            Self::Builtin(schema) => (schema.is_set(), schema.list_map_keys().collect()),
            Self::Defined(node) => (
                node.field("x-kubernetes-list-type").text() == "set",
                node.field("x-kubernetes-list-map-keys").items().iter().map(Value::text).collect(),
            ),
            _ => return None,
        };
        (is_set || !keys.is_empty()).then_some(keys)
    }
}
