//! Holds a document against its schema in the catalogue: field names, types and allowed values.

use super::fault::Part;
use super::{ExceptionSpec, Faults, Node, Object, Sited};
use crate::schema::{Schema, Shape};
use crate::source::spelling::{nearest, suggest};
use crate::source::{Diagnostic, Help, Remedy};
use crate::value::{Path, Step, Value};

/// Unknown fields, wrong types, bad values and missing fields. `None` for a kind or version that Kyverno does not read.
pub(crate) fn check_structure(document: &Value) -> Option<Faults> {
    let kind = document.field("kind").text();
    let schema = Schema::kyverno(document.field("apiVersion").text(), kind)?;
    let mut walk = Walk::default();
    walk.node(document, schema, Name::Field(kind));
    Some(walk.faults)
}

/// The CRD has no `exclude`, so that is held against the schema of `match`.
pub(super) fn check_exception(object: &Node<Object>, spec: &Node<ExceptionSpec>) -> Option<Faults> {
    let (matched, excluded) = (&spec.matched, &spec.excluded);
    let mut rest = object.written().clone();
    if let Some(spec) = rest.as_map_mut().and_then(|root| root.get_mut(spec.key())?.as_map_mut()) {
        spec.remove(excluded.key());
    }
    let mut walk = Walk { faults: check_structure(&rest)?, path: excluded.path() };
    let schema = Schema::kyverno(&object.api_version, &object.kind)?.field(spec.key())?.field(matched.key())?;
    walk.node(excluded.written(), schema, Name::Field(excluded.key()));
    Some(walk.faults)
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

#[derive(Default)]
struct Walk {
    faults: Faults,
    path: Path,
}

impl Walk {
    fn node(&mut self, node: &Value, schema: Schema<'_>, name: Name<'_>) {
        match (schema.shape(), node) {
            (_, Value::Null)
            | (Shape::Any, _)
            | (Shape::Scalar, Value::String(_) | Value::Bool(_) | Value::Int(_) | Value::Float(_))
            | (Shape::Boolean, Value::Bool(_))
            | (Shape::Number, Value::Int(_) | Value::Float(_)) => {}
            (Shape::Integer, _) if let Some(number) = node.as_i64() => {
                if let Some(minimum) = schema.minimum().filter(|minimum| number < *minimum) {
                    self.refuse(
                        Part::Value,
                        "invalid-value",
                        format!("{name} is too small"),
                        format!("use {minimum} or more"),
                    );
                }
            }
            (Shape::String, Value::String(text)) => self.text(text, schema, name),
            (Shape::List, Value::List(items)) if let Some(item) = schema.item() => {
                if let Some(min_items) = schema.min_items().filter(|least| items.len() < *least) {
                    let help = format!("list at least {min_items}");
                    self.refuse(Part::Key, "invalid-value", format!("{name} has too few items"), help);
                }
                let (Name::Field(list) | Name::ItemOf(list)) = name;
                for (index, child) in items.iter().enumerate() {
                    self.child(index.into(), child, item, Name::ItemOf(list));
                }
            }
            (Shape::Map | Shape::Struct, Value::Map(_)) => self.object(node, schema, name),
            (shape, _) => self.refuse_type(node, shape, name),
        }
    }

    fn child(&mut self, step: Step, node: &Value, schema: Schema<'_>, name: Name<'_>) {
        self.path.push(step);
        self.node(node, schema, name);
        self.path.pop();
    }

    fn text(&mut self, text: &str, schema: Schema<'_>, name: Name<'_>) {
        let allowed: Vec<&str> = schema.allowed_values().collect();
        if !allowed.is_empty() && !allowed.contains(&text) {
            self.refuse(Part::Value, "invalid-value", format!("{name} cannot be `{text}`"), suggest(text, &allowed));
        } else if let Some(max_length) = schema.max_length().filter(|most| text.chars().count() > *most) {
            let message = format!("{name} is {} characters long", text.chars().count());
            self.refuse(Part::Value, "too-long", message, format!("shorten it to {max_length}"));
        } else if let Some(min_length) = schema.min_length().filter(|least| text.len() < *least) {
            let help = format!("its length must be {min_length} or more");
            self.refuse(Part::Value, "invalid-value", format!("{name} is too short"), help);
        }
    }

    fn object(&mut self, node: &Value, schema: Schema<'_>, name: Name<'_>) {
        let mut misspelt = Vec::new();
        for (key, child) in node.entries() {
            match schema.field(key) {
                Some(field) => self.child(key.into(), child, field, Name::Field(key)),
                None => misspelt.extend(self.refuse_key(key, node, schema, name)),
            }
        }
        for field in schema.properties().filter(|field| field.is_required).map(|field| field.name) {
            if node.field(field).is_null() && !misspelt.contains(&field) {
                let fault = error("missing-field", format!("{name} has no `{field}`"), format!("add `{field}`"));
                self.faults.add_structural(self.path.clone(), Part::Key, fault, Some(&self.path.child(field)));
            }
        }
    }

    /// Gives the field that `key` is a slip for.
    fn refuse_key<'s>(&mut self, key: &str, node: &Value, schema: Schema<'s>, name: Name<'_>) -> Option<&'s str> {
        let known: Vec<&str> = schema.field_names().collect();
        let (near, path) = (nearest(key, &known), self.path.child(key));
        let (help, meant) = match owner_of(key, schema) {
            Some(owner) => {
                let parent = self.path.child(owner);
                let meant = if node.field(owner).is_null() { parent } else { parent.child(key) };
                (format!("`{key}` is a field of `{owner}`; check the indentation").into(), Some(meant))
            }
            // A field that is also written in its right spelling has been read.
            None => {
                let meant = |near| if node.field(near).is_null() { self.path.child(near) } else { path.clone() };
                (suggest(key, &known), near.map(meant))
            }
        };
        let fault = error("unknown-field", format!("unknown field `{key}` in {name}"), help);
        self.faults.add_structural(path, Part::Key, fault, meant.as_ref());
        near
    }

    fn refuse_type(&mut self, node: &Value, shape: Shape, name: Name<'_>) {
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
        let part = if is_scalar { Part::Value } else { Part::Key };
        let remedy = match shape {
            Shape::Boolean if matches!(node.text(), "true" | "false") => Some(Remedy::Unquote),
            Shape::Integer | Shape::Number if node.text().parse::<i64>().is_ok() => Some(Remedy::Unquote),
            Shape::String if is_scalar => Some(Remedy::Quote),
            _ => None,
        };
        let help = remedy.into_iter().fold(help.into(), Help::by);
        self.refuse(part, "wrong-type", format!("{name} must be {expected}, not {}", describe(node)), help);
    }

    fn refuse(&mut self, part: Part, code: &'static str, message: String, help: impl Into<Help>) {
        self.faults.add_structural(self.path.clone(), part, error(code, message, help), Some(&self.path));
    }
}

fn error(code: &'static str, message: String, help: impl Into<Help>) -> Diagnostic {
    Diagnostic::error(code, message).with_help(help)
}

/// The one field of `schema` that has `key` directly under it.
fn owner_of<'a>(key: &str, schema: Schema<'a>) -> Option<&'a str> {
    let mut owners = schema.properties().filter(|field| field.schema.field_names().any(|inner| inner == key));
    owners.next().filter(|_| owners.next().is_none()).map(|field| field.name)
}

/// The type of a value, with its article.
pub(crate) fn describe(node: &Value) -> &'static str {
    crate::value::with_article(node.type_name())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::source::{Document, Origin};

    fn messages(api_version: &str, kind: &str, body: &str) -> Option<Vec<String>> {
        let document = Document::whole("a.yaml", format!("apiVersion: {api_version}\nkind: {kind}\n{body}"));
        let faults = check_structure(&crate::yaml::parse(&document).unwrap())?;
        Some(faults.placed(&Origin::of(Arc::new(document))).into_iter().map(|finding| finding.message).collect())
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
