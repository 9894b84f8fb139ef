//! Checks the kinds that Kyverno reads against their schemas: field names, types and allowed values.

mod findings;
mod respell;
mod table;

pub(super) use findings::{Findings, Mark, position};
pub(crate) use respell::respelt;
use table::{Field, Keys, Shape, ShapeId};

use crate::kube::Resource;
use crate::source::Diagnostic;
use crate::source::spelling::{nearest, suggest};
use crate::value::Value;

/// Unknown fields, wrong types, bad values and missing fields. `None` for a kind or version that Kyverno does not read.
pub(crate) fn check(object: &Resource) -> Option<Vec<Diagnostic>> {
    let root = &object.value;
    let kind = root.field("kind").text();
    let shape = ShapeId::of_kind(root.field("apiVersion").text(), kind)?;
    let mut findings = Findings::default();
    walk(root, shape, Name::Field(kind), &mut findings);
    Some(findings.into_diagnostics(object))
}

/// What a message calls a node.
#[derive(Clone, Copy)]
enum Name<'a> {
    Field(&'a str),
    ItemOf(&'a str),
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Field(name) => write!(formatter, "`{name}`"),
            Self::ItemOf(name) => write!(formatter, "an item of `{name}`"),
        }
    }
}

fn walk(node: &Value, shape: ShapeId, name: Name<'_>, findings: &mut Findings) {
    let Some(shape) = shape.shape() else { return };
    match (shape, node) {
        (_, Value::Null)
        | (Shape::Any, _)
        | (Shape::Scalar, Value::String(_) | Value::Bool(_) | Value::Int(_) | Value::Float(_))
        | (Shape::Boolean, Value::Bool(_))
        | (Shape::Number, Value::Int(_) | Value::Float(_)) => {}
        (Shape::Integer { minimum }, _) if node.as_i64().is_some() => {
            if node.as_i64() < Some(*minimum) {
                let help = format!("use {minimum} or more");
                findings.refuse(Mark::Value(node), "invalid-value", format!("{name} is too small"), help);
            }
        }
        (Shape::String { min_length, max_length }, Value::String(text)) => {
            if text.len() > *max_length && text.chars().count() > *max_length {
                let message = format!("{name} is {} characters long", text.chars().count());
                findings.refuse(Mark::Value(node), "too-long", message, format!("shorten it to {max_length}"));
            } else if text.len() < *min_length {
                let help = format!("its length must be {min_length} or more");
                findings.refuse(Mark::Value(node), "invalid-value", format!("{name} is too short"), help);
            }
        }
        (Shape::Enum(allowed), Value::String(text)) => {
            if !allowed.contains(&text.as_str()) {
                let message = format!("{name} cannot be `{text}`");
                findings.refuse(Mark::Value(node), "invalid-value", message, suggest(text, allowed));
            }
        }
        (Shape::List { item, min_items }, Value::List(items)) => {
            if items.len() < *min_items {
                let help = format!("list at least {min_items}");
                findings.refuse(Mark::Key(node), "invalid-value", format!("{name} has too few items"), help);
            }
            let (Name::Field(list) | Name::ItemOf(list)) = name;
            items.iter().for_each(|child| walk(child, *item, Name::ItemOf(list), findings));
        }
        (Shape::Map(item), Value::Map(map)) => {
            map.entries().iter().for_each(|(key, child)| walk(child, *item, Name::Field(key), findings));
        }
        (Shape::Object { fields, keys }, Value::Map(_)) => walk_object(node, fields, *keys, name, findings),
        _ => refuse_type(node, shape, name, findings),
    }
}

fn walk_object(node: &Value, fields: &[Field], keys: Keys, name: Name<'_>, findings: &mut Findings) {
    let mut misspelt = Vec::new();
    for (key, child) in node.entries() {
        match keys.find(fields, key) {
            Some(field) => walk(child, field.shape, Name::Field(key), findings),
            None if keys == Keys::Open => {}
            None => {
                let known: Vec<&str> = fields.iter().map(|field| field.name).collect();
                misspelt.extend(nearest(key, &known));
                let help = owner_of(key, fields).map_or_else(
                    || suggest(key, &known),
                    |owner| format!("`{key}` is a field of `{owner}`; check the indentation"),
                );
                findings.refuse(Mark::Key(child), "unknown-field", format!("unknown field `{key}` in {name}"), help);
            }
        }
    }
    for Field { name: field, .. } in fields.iter().filter(|field| field.is_required) {
        if node.field(field).is_null() && !misspelt.contains(field) {
            let message = format!("{name} has no `{field}`");
            findings.refuse(Mark::Key(node), "missing-field", message, format!("add `{field}`"));
        }
    }
}

/// The one field among `fields` that has `key` directly under it.
fn owner_of(key: &str, fields: &[Field]) -> Option<&'static str> {
    let mut owners = fields.iter().filter(|field| match field.shape.shape() {
        Some(Shape::Object { fields, .. }) => fields.iter().any(|inner| inner.name == key),
        _ => false,
    });
    owners.next().filter(|_| owners.next().is_none()).map(|field| field.name)
}

fn refuse_type(node: &Value, shape: &Shape, name: Name<'_>, findings: &mut Findings) {
    let is_scalar = !matches!(node, Value::List(_) | Value::Map(_));
    let (expected, help) = match shape {
        Shape::Boolean => ("a boolean", "write `true` or `false`, without quotes"),
        Shape::Integer { .. } => ("an integer", "write a whole number, without quotes"),
        Shape::Number => ("a number", "write a number, without quotes"),
        Shape::String { .. } | Shape::Enum(_) if is_scalar => ("a string", "put the value in quotes"),
        Shape::Scalar | Shape::String { .. } | Shape::Enum(_) => {
            ("a string", "write one value in quotes, or a block after `|`")
        }
        Shape::List { .. } => ("a list", "start each item with `- `"),
        Shape::Any | Shape::Map(_) | Shape::Object { .. } => ("a map", "write `key: value` lines, without `- `"),
    };
    let mark = if is_scalar { Mark::Value(node) } else { Mark::Key(node) };
    findings.refuse(mark, "wrong-type", format!("{name} must be {expected}, not {}", describe(node)), help);
}

/// The type of a value, with its article.
pub(super) fn describe(node: &Value) -> &'static str {
    crate::value::with_article(node.type_name())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::source::{Document, Origin};

    fn messages(api_version: &str, kind: &str, body: &str) -> Option<Vec<String>> {
        let document = Document::whole("a.yaml", format!("apiVersion: {api_version}\nkind: {kind}\n{body}"));
        let object = Resource { value: crate::yaml::parse(&document).unwrap(), origin: Origin::of(Arc::new(document)) };
        Some(check(&object)?.into_iter().map(|finding| finding.message).collect())
    }

    #[test]
    fn checks_every_family_of_kinds() {
        let cases = [
            ("kyverno.io/v2", "PolicyException", "spec: {exceptions: []}", "`spec` has no `match`"),
            ("kyverno.io/v2", "GlobalContextEntry", "spec: []", "`spec` must be a map, not a list"),
            (
                "policies.kyverno.io/v1",
                "ValidatingPolicy",
                "spec: {validationActions: [Block]}",
                "an item of `validationActions` cannot be `Block`",
            ),
            (
                "admissionregistration.k8s.io/v1",
                "ValidatingAdmissionPolicy",
                "spec: {rules: []}",
                "unknown field `rules` in `spec`",
            ),
            ("cli.kyverno.io/v1alpha1", "Test", "result: []", "unknown field `result` in `Test`"),
        ];
        for (api_version, kind, body, expected) in cases {
            assert_eq!(messages(api_version, kind, body).unwrap(), [expected]);
        }
    }

    #[test]
    fn the_files_of_the_cli_may_differ_in_case_and_leave_strings_unquoted() {
        let body = "Policies: [{name: 7, rules: [{values: {a: 1}}]}]";
        assert_eq!(messages("cli.kyverno.io/v1alpha1", "Values", body), Some(Vec::new()));
    }

    #[test]
    fn other_kinds_and_versions_have_no_schema() {
        for (api_version, kind) in [("v1", "Pod"), ("kyverno.io/v3", "Policy"), ("kyverno.io/v1", "Cluster"), ("", "")]
        {
            assert_eq!(messages(api_version, kind, ""), None);
        }
    }
}
