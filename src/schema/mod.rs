//! One catalogue of the types of objects' fields, and the form in which the API server stores an object.
//!
//! Built-in kinds and the kinds that Kyverno reads come from tables, and a custom resource from its definition.

mod describe;
pub(crate) mod export;
mod respell;
pub(crate) mod server;
pub(crate) mod stored;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod typed;

pub(crate) use respell::respelt;
use table::{Body, Cell, Type};

use crate::value::Value;

/// The type at one place in an object. It borrows only from a CustomResourceDefinition, and is `'static` otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Schema<'a>(Source<'a>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source<'a> {
    Table(&'static Type),
    /// A node of an `openAPIV3Schema`.
    Defined(&'a Value),
    /// A whole custom resource, with its `openAPIV3Schema` if that is at hand.
    Custom(Option<&'a Value>),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Struct,
    /// Any keys, with one type of value.
    Map,
    List,
    String,
    Integer,
    Number,
    Boolean,
    /// A string, or a number or boolean that is read as one.
    Scalar,
    IntOrString,
    Quantity,
    /// Free-form JSON.
    Any,
}

/// Which keys a struct takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keys {
    Exact,
    /// Its fields, in upper or lower case.
    Caseless,
    /// Its fields and any others.
    Open,
}

/// A field that a struct declares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Property<'a> {
    pub(crate) name: &'a str,
    /// Whether a document must have it. Built-in kinds do not say.
    pub(crate) is_required: bool,
    pub(crate) schema: Schema<'a>,
}

static NO_RULES: Value = Value::Null;

impl Schema<'static> {
    /// Any JSON.
    pub(crate) const FREE: Self = Self(Source::Defined(&NO_RULES));
    /// Takes any JSON too, but only because there is no schema to ask.
    pub(crate) const UNKNOWN: Self = Self(Source::Unknown);

    /// A whole object of a kind of Kubernetes. Kyverno's kinds are custom resources, and are not among them.
    pub(crate) fn builtin(api_version: &str, kind: &str) -> Option<Self> {
        table::KUBERNETES.find(kind, api_version).map(Self::listed)
    }

    /// A policy, an exception, a binding or a file of the CLI, as Kyverno reads it.
    pub(crate) fn kyverno(api_version: &str, kind: &str) -> Option<Self> {
        // The table's other lines have a number in place of an `apiVersion`.
        table::KYVERNO.find(kind, api_version).filter(|_| api_version.contains('/')).map(Self::listed)
    }

    /// Each kind that [`Schema::kyverno`] has, with an `apiVersion`.
    pub(crate) fn kyverno_kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
        table::KYVERNO.objects()
    }

    /// One of the Go types that Pod Security decodes an object into.
    pub(crate) fn go(name: &str) -> Option<Self> {
        table::GO.find(name, "").map(Self::listed)
    }

    fn listed(listed: &'static Type) -> Self {
        Self(Source::Table(listed))
    }
}

impl<'a> Schema<'a> {
    /// A whole custom resource. Its metadata is that of any object, and the rest is [`Schema::UNKNOWN`] unless
    /// `definition` is a CustomResourceDefinition that has the version.
    pub(crate) fn custom(api_version: &str, definition: &'a Value) -> Self {
        let (_, version) = crate::kube::split_api_version(api_version);
        let mut versions = definition.field("spec").field("versions").items().iter();
        let own = versions.find(|entry| entry.field("name").text() == version);
        Self(Source::Custom(own.and_then(|entry| entry.field("schema").get("openAPIV3Schema"))))
    }

    /// The built-in schema of `object`, or else the one in `definition`, which may be null.
    pub(crate) fn of_object(object: &Value, definition: &'a Value) -> Self {
        let api_version = object.field("apiVersion").text();
        Schema::builtin(api_version, object.field("kind").text())
            .unwrap_or_else(|| Self::custom(api_version, definition))
    }

    pub(crate) fn shape(self) -> Shape {
        match self.0 {
            Source::Table(listed) => match listed.body() {
                Body::Scalar(shape) => *shape,
                Body::List(_) => Shape::List,
                Body::Map(_) => Shape::Map,
                Body::Struct(..) => Shape::Struct,
                Body::Reference(..) => Shape::Any,
            },
            Source::Defined(node) => match node.field("type").text() {
                "object" if node.get("properties").is_some() => Shape::Struct,
                "object" => Shape::Map,
                "array" => Shape::List,
                "string" => Shape::String,
                "integer" => Shape::Integer,
                "number" => Shape::Number,
                "boolean" => Shape::Boolean,
                _ => Shape::Any,
            },
            Source::Custom(_) => Shape::Struct,
            Source::Unknown => Shape::Any,
        }
    }

    /// The type of the value under `key`, or `None` if the key is not allowed. Free-form JSON allows every key.
    pub(crate) fn field(self, key: &str) -> Option<Self> {
        match self.0 {
            Source::Table(listed) => match listed.body() {
                Body::Map(entry) => Some(Schema::listed(entry)),
                Body::Scalar(Shape::Any) => Some(Schema::FREE),
                Body::Struct(Keys::Open, _) => Some(self.property(key).map_or(Schema::FREE, |found| found.schema)),
                _ => self.property(key).map(|found| found.schema),
            },
            Source::Custom(_) if matches!(key, "apiVersion" | "kind" | "metadata") => {
                Schema::builtin("v1", "ConfigMap")?.field(key)
            }
            Source::Custom(root) => Self(root.map_or(Source::Unknown, Source::Defined)).field(key),
            Source::Defined(node) => {
                match node.field("properties").get(key).unwrap_or(node.field("additionalProperties")) {
                    declared @ (Value::Map(_) | Value::Bool(true)) => Some(Self(Source::Defined(declared))),
                    _ => (self.keys() == Keys::Open).then_some(Schema::FREE),
                }
            }
            Source::Unknown => Some(self),
        }
    }

    /// The type of a list's items. Free-form JSON may be a list too.
    pub(crate) fn item(self) -> Option<Self> {
        match self.0 {
            Source::Table(listed) if let Body::List(item) = listed.body() => Some(Schema::listed(item)),
            Source::Defined(node) if let Some(item) = node.get("items") => Some(Self(Source::Defined(item))),
            Source::Unknown => Some(self),
            _ => matches!(self.shape(), Shape::List | Shape::Any).then_some(Schema::FREE),
        }
    }

    /// The fields of a struct, or none for any other shape.
    pub(crate) fn properties(self) -> impl Iterator<Item = Property<'a>> {
        let node = self.node();
        let defined = node.field("properties").entries().iter().map(|(name, declared)| Property {
            name,
            // The API server fills in defaults before it looks for what is missing.
            is_required: declared.get("default").is_none()
                && node.field("required").items().iter().any(|required| required.text() == name),
            schema: Self(Source::Defined(declared)),
        });
        self.cells().iter().map(Property::listed).chain(defined)
    }

    /// The declared field that `key` names.
    pub(crate) fn property(self, key: &str) -> Option<Property<'a>> {
        let Source::Table(listed) = self.0 else { return self.properties().find(|found| found.name == key) };
        let found = match listed.body() {
            Body::Struct(Keys::Caseless, cells) => {
                cells.iter().find(|cell| cell.name == key || cell.name.eq_ignore_ascii_case(key))
            }
            Body::Struct(_, cells) => cells.iter().find(|cell| cell.name == key),
            _ => None,
        };
        found.map(Property::listed)
    }

    pub(crate) fn field_names(self) -> impl Iterator<Item = &'a str> {
        self.properties().map(|property| property.name)
    }

    /// Which keys a struct takes.
    pub(crate) fn keys(self) -> Keys {
        let node = self.node();
        match self.0 {
            Source::Table(listed) if let Body::Struct(keys, _) = listed.body() => *keys,
            _ if node.field("x-kubernetes-preserve-unknown-fields").as_bool() == Some(true) => Keys::Open,
            _ if node.field("properties").entries().is_empty() => Keys::Open,
            _ => Keys::Exact,
        }
    }

    /// How a table writes this type, such as `ObjectMeta` or `[]string`.
    pub(crate) fn type_name(self) -> Option<&'static str> {
        if let Source::Table(listed) = self.0 { listed.name.split('@').next() } else { None }
    }

    /// The Go name of a built-in struct, such as `ObjectMeta`.
    pub(crate) fn struct_name(self) -> Option<&'static str> {
        self.type_name().filter(|_| self.shape() == Shape::Struct)
    }

    /// The embedded Go struct that declares this field.
    pub(crate) fn embedded_in(self) -> Option<&'static str> {
        self.note("embedded")
    }

    /// The only strings that it may be, or none if it may be any.
    pub(crate) fn allowed_values(self) -> impl Iterator<Item = &'a str> {
        self.words("enum", "enum")
    }

    /// The `default` that a definition gives it.
    pub(crate) fn default_value(self) -> Option<&'a Value> {
        self.node().get("default")
    }

    pub(crate) fn minimum(self) -> Option<i64> {
        self.number("minimum")
    }

    pub(crate) fn maximum(self) -> Option<i64> {
        self.number("maximum")
    }

    pub(crate) fn min_length(self) -> Option<usize> {
        self.number("minLength")
    }

    pub(crate) fn max_length(self) -> Option<usize> {
        self.number("maxLength")
    }

    pub(crate) fn min_items(self) -> Option<usize> {
        self.number("minItems")
    }

    /// Whether a strategic merge merges this list rather than replacing it. It never does in a custom resource.
    pub(crate) fn merges(self) -> bool {
        self.note("patch").is_some_and(|strategies| strategies.split(',').any(|strategy| strategy == "merge"))
    }

    /// The field by which a strategic merge pairs this list's items.
    pub(crate) fn patch_merge_key(self) -> Option<&'static str> {
        self.note("key")
    }

    /// Whether server-side apply replaces this map or struct as a whole. An object itself is never replaced.
    pub(crate) fn is_atomic_map(self) -> bool {
        !matches!(self.0, Source::Custom(_)) && self.word("map", "x-kubernetes-map-type") == "atomic"
    }

    /// The fields by which server-side apply pairs this list's items, which are none in a set. `None` if it is atomic.
    pub(crate) fn list_keys(self) -> Option<Vec<&'a str>> {
        let keys: Vec<_> = self.words("keys", "x-kubernetes-list-map-keys").collect();
        (!keys.is_empty() || self.word("list", "x-kubernetes-list-type") == "set").then_some(keys)
    }

    fn cells(self) -> &'static [Cell] {
        match self.0 {
            Source::Table(listed) if let Body::Struct(_, cells) = listed.body() => cells,
            _ => &[],
        }
    }

    /// The node of the `openAPIV3Schema`, or null.
    fn node(self) -> &'a Value {
        if let Source::Defined(node) | Source::Custom(Some(node)) = self.0 { node } else { &NO_RULES }
    }

    fn note(self, name: &str) -> Option<&'static str> {
        if let Source::Table(listed) = self.0 { listed.note(name) } else { None }
    }

    /// A fact that a table has under `note`, and a definition under `keyword`.
    fn word(self, note: &str, keyword: &str) -> &'a str {
        self.note(note).unwrap_or_else(|| self.node().field(keyword).text())
    }

    fn words(self, note: &str, keyword: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let listed: &'a str = self.note(note).unwrap_or_default();
        listed.split_terminator(',').chain(self.node().field(keyword).items().iter().map(Value::text))
    }

    fn number<T: TryFrom<i64>>(self, keyword: &str) -> Option<T> {
        let number = self.note(keyword).map_or_else(|| self.node().field(keyword).as_i64(), |text| text.parse().ok());
        number?.try_into().ok()
    }
}

impl Property<'_> {
    fn listed(cell: &'static Cell) -> Self {
        Self { name: cell.name, is_required: cell.is_required, schema: Schema::listed(&cell.value) }
    }
}
