//! The kinds that Kyverno reads, as JSON Schemas for editors.

use super::{Keys, Schema, Shape, Source, table};
use crate::value::{Map, Value, object};

const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";

/// One schema that picks by `apiVersion` and `kind`, and lets other objects pass, since a file may mix them with policies.
pub(crate) fn of_all_kinds() -> Value {
    let (mut definitions, mut cases) = (Map::new(), Vec::new());
    for kind in kinds() {
        let groups = versions(kind).iter().map(|version| crate::kube::split_api_version(version).0).collect::<Vec<_>>();
        let is_ours = object! { "pattern" => format!("^({})/", groups.join("|").replace('.', "\\.")) };
        let mut then = of_versions(kind, &mut definitions);
        then.set(&["properties", "apiVersion", "enum"], texts(&versions(kind)));
        cases.push(case(object! { "kind" => object! { "const" => kind }, "apiVersion" => is_ours }, then));
    }
    object! {
        "$schema" => DIALECT,
        "title" => "Kyverno's policies, exceptions and tests",
        "properties" => object! { "kind" => object! { "examples" => texts(&kinds()) } },
        "allOf" => cases,
        "$defs" => definitions,
    }
}

/// The schema of every version of one of [`kinds`].
pub(crate) fn of_kind(kind: &str) -> Value {
    let mut definitions = Map::new();
    let mut root = object! { "$schema" => DIALECT, "title" => kind };
    root.set(&["properties", "apiVersion", "enum"], texts(&versions(kind)));
    root.set(&["properties", "kind", "const"], kind.into());
    // The files of the CLI are known by their names, and need not say what they are.
    if versions(kind).iter().any(|version| Schema::kyverno(version, kind).is_some_and(|it| it.keys() == Keys::Exact)) {
        root.set(&["required"], texts(&["apiVersion", "kind"]));
    }
    root.set(&["allOf"], vec![of_versions(kind, &mut definitions)].into());
    root.set(&["$defs"], definitions.into());
    root
}

pub(crate) fn kinds() -> Vec<&'static str> {
    let mut kinds: Vec<_> = table::KYVERNO.objects().map(|(kind, _)| kind).collect();
    kinds.dedup();
    kinds
}

fn versions(kind: &str) -> Vec<&'static str> {
    table::KYVERNO.objects().filter(|(name, _)| *name == kind).map(|(_, version)| version).collect()
}

/// Picks by `apiVersion`, if the versions differ.
fn of_versions(kind: &str, definitions: &mut Map) -> Value {
    let (mut forms, mut cases) = (Vec::new(), Vec::new());
    for version in versions(kind) {
        let Some(schema) = Schema::kyverno(version, kind) else { continue };
        let form = of_type(schema, true, definitions);
        cases.push(case(object! { "apiVersion" => object! { "const" => version } }, form.clone()));
        forms.push(form);
    }
    match forms.first() {
        Some(first) if forms.iter().all(|form| form == first) => first.clone(),
        _ => object! { "allOf" => cases },
    }
}

fn case(properties: Value, then: Value) -> Value {
    let required: Value = properties.entries().iter().map(|(name, _)| name.clone().into()).collect();
    object! { "if" => object! { "type" => "object", "required" => required, "properties" => properties }, "then" => then }
}

/// A null stands for a field that is not set, so only what is required refuses it.
fn of_type(schema: Schema<'static>, is_required: bool, definitions: &mut Map) -> Value {
    let mut node = Map::new();
    let or_null = |words: &[&str], null: Value| -> Value {
        texts(words).items().iter().cloned().chain((!is_required).then_some(null)).collect()
    };
    let types: &[&str] = match schema.shape() {
        Shape::Any => return node.into(),
        Shape::Struct | Shape::Map => &["object"],
        Shape::List => &["array"],
        Shape::String => &["string"],
        Shape::Integer => &["integer"],
        Shape::Number => &["number"],
        Shape::Boolean => &["boolean"],
        Shape::Scalar => &["string", "number", "boolean"],
        Shape::IntOrString => &["string", "integer"],
        Shape::Quantity => &["string", "number"],
    };
    node.insert("type", or_null(types, "null".into()));
    match schema.shape() {
        Shape::Struct => node.insert("$ref", format!("#/$defs/{}", define(schema, definitions)).into()),
        Shape::List if let Some(item) = schema.item() => node.insert("items", of_type(item, false, definitions)),
        Shape::Map if let Some(entry) = schema.field("") => {
            node.insert("additionalProperties", of_type(entry, false, definitions));
        }
        _ => {}
    }
    let allowed: Vec<_> = schema.allowed_values().collect();
    if !allowed.is_empty() {
        node.insert("enum", or_null(&allowed, Value::Null));
    }
    for keyword in ["minimum", "maximum", "minLength", "maxLength", "minItems"] {
        if let Some(bound) = schema.number::<i64>(keyword) {
            node.insert(keyword, bound.into());
        }
    }
    node.into()
}

/// Adds a struct to the definitions, once, and gives its name there.
fn define(schema: Schema<'static>, definitions: &mut Map) -> String {
    let name = if let Source::Table(listed) = schema.0 { listed.line_name().replace('@', "-") } else { String::new() };
    if definitions.get(&name).is_some() {
        return name;
    }
    // The name is taken first, as a struct may contain itself.
    definitions.insert(name.as_str(), Value::Null);
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for field in schema.properties() {
        let mut node = of_type(field.schema, field.is_required, definitions);
        if let Some(description) = schema.describe(field.name) {
            node.set(&["description"], description.into());
        }
        let usual: Vec<_> = schema.usual_values(field.name).collect();
        if !usual.is_empty() {
            node.set(
                if field.schema.shape() == Shape::List { &["items", "examples"] } else { &["examples"] },
                texts(&usual),
            );
        }
        properties.insert(field.name, node);
        required.extend(field.is_required.then_some(field.name));
    }
    let mut node = object! { "properties" => properties, "additionalProperties" => schema.keys() == Keys::Open };
    if !required.is_empty() {
        node.set(&["required"], texts(&required));
    }
    if schema.keys() == Keys::Caseless {
        node.set(&["patternProperties", &in_any_case(schema)], true.into());
    }
    definitions.insert(name.as_str(), node);
    name
}

/// A pattern for the names of a struct's fields. JSON Schema's patterns have no flag that ignores case.
fn in_any_case(schema: Schema<'_>) -> String {
    let mut pattern = String::new();
    for name in schema.field_names() {
        pattern.push_str(if pattern.is_empty() { "^(" } else { "|" });
        for letter in name.chars() {
            pattern.extend(['[', letter.to_ascii_lowercase(), letter.to_ascii_uppercase(), ']']);
        }
    }
    pattern + ")$"
}

fn texts(words: &[&str]) -> Value {
    words.iter().map(|word| Value::from(*word)).collect()
}
