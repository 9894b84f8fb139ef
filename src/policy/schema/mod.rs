//! Checks the kinds that Kyverno reads against their schemas: field names, types and allowed values.

mod findings;

pub(super) use findings::{Findings, Mark, position};

use crate::kube::Resource;
use crate::schema::{Schema, Shape};
use crate::source::Diagnostic;
use crate::source::spelling::{nearest, suggest};
use crate::value::Value;

/// Unknown fields, wrong types, bad values and missing fields. `None` for a kind or version that Kyverno does not read.
pub(crate) fn check(object: &Resource) -> Option<Vec<Diagnostic>> {
    let root = &object.value;
    let kind = root.field("kind").text();
    let schema = Schema::kyverno(root.field("apiVersion").text(), kind)?;
    let mut findings = Findings::default();
    walk(root, schema, Name::Field(kind), &mut findings);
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

fn walk(node: &Value, schema: Schema<'_>, name: Name<'_>, findings: &mut Findings) {
    match (schema.shape(), node) {
        (_, Value::Null)
        | (Shape::Any, _)
        | (Shape::Scalar, Value::String(_) | Value::Bool(_) | Value::Int(_) | Value::Float(_))
        | (Shape::Boolean, Value::Bool(_))
        | (Shape::Number, Value::Int(_) | Value::Float(_)) => {}
        (Shape::Integer, _) if let Some(number) = node.as_i64() => {
            if let Some(minimum) = schema.minimum().filter(|minimum| number < *minimum) {
                let help = format!("use {minimum} or more");
                findings.refuse(Mark::Value(node), "invalid-value", format!("{name} is too small"), help);
            }
        }
        (Shape::String, Value::String(text)) => {
            let allowed: Vec<&str> = schema.allowed_values().collect();
            if !allowed.is_empty() && !allowed.contains(&text.as_str()) {
                let message = format!("{name} cannot be `{text}`");
                findings.refuse(Mark::Value(node), "invalid-value", message, suggest(text, &allowed));
            } else if let Some(max_length) = schema.max_length().filter(|most| text.chars().count() > *most) {
                let message = format!("{name} is {} characters long", text.chars().count());
                findings.refuse(Mark::Value(node), "too-long", message, format!("shorten it to {max_length}"));
            } else if let Some(min_length) = schema.min_length().filter(|least| text.len() < *least) {
                let help = format!("its length must be {min_length} or more");
                findings.refuse(Mark::Value(node), "invalid-value", format!("{name} is too short"), help);
            }
        }
        (Shape::List, Value::List(items)) if let Some(item) = schema.item() => {
            if let Some(min_items) = schema.min_items().filter(|least| items.len() < *least) {
                let help = format!("list at least {min_items}");
                findings.refuse(Mark::Key(node), "invalid-value", format!("{name} has too few items"), help);
            }
            let (Name::Field(list) | Name::ItemOf(list)) = name;
            items.iter().for_each(|child| walk(child, item, Name::ItemOf(list), findings));
        }
        (Shape::Map | Shape::Struct, Value::Map(_)) => walk_object(node, schema, name, findings),
        (shape, _) => refuse_type(node, shape, name, findings),
    }
}

fn walk_object(node: &Value, schema: Schema<'_>, name: Name<'_>, findings: &mut Findings) {
    let mut misspelt = Vec::new();
    for (key, child) in node.entries() {
        match schema.field(key) {
            Some(field) => walk(child, field, Name::Field(key), findings),
            None => {
                let known: Vec<&str> = schema.field_names().collect();
                misspelt.extend(nearest(key, &known));
                let help = owner_of(key, schema).map_or_else(
                    || suggest(key, &known),
                    |owner| format!("`{key}` is a field of `{owner}`; check the indentation"),
                );
                findings.refuse(Mark::Key(child), "unknown-field", format!("unknown field `{key}` in {name}"), help);
            }
        }
    }
    for field in schema.properties().filter(|field| field.is_required).map(|field| field.name) {
        if node.field(field).is_null() && !misspelt.contains(&field) {
            let message = format!("{name} has no `{field}`");
            findings.refuse(Mark::Key(node), "missing-field", message, format!("add `{field}`"));
        }
    }
}

/// The one field of `schema` that has `key` directly under it.
fn owner_of<'a>(key: &str, schema: Schema<'a>) -> Option<&'a str> {
    let mut owners = schema.properties().filter(|field| field.schema.field_names().any(|inner| inner == key));
    owners.next().filter(|_| owners.next().is_none()).map(|field| field.name)
}

fn refuse_type(node: &Value, shape: Shape, name: Name<'_>, findings: &mut Findings) {
    let is_scalar = !matches!(node, Value::List(_) | Value::Map(_));
    let (expected, help) = match shape {
        Shape::Boolean => ("a boolean", "write `true` or `false`, without quotes"),
        Shape::Integer => ("an integer", "write a whole number, without quotes"),
        Shape::Number => ("a number", "write a number, without quotes"),
        Shape::String if is_scalar => ("a string", "put the value in quotes"),
        Shape::Scalar | Shape::String | Shape::IntOrString | Shape::Quantity => {
            ("a string", "write one value in quotes, or a block after `|`")
        }
        Shape::List => ("a list", "start each item with `- `"),
        Shape::Any | Shape::Map | Shape::Struct => ("a map", "write `key: value` lines, without `- `"),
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
