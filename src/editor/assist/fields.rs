//! Keys and values, from the catalogue for a policy's own fields, and from the matched kind inside a pattern.

use super::{Offers, Part, is_name_letter, kinds, last_key};
use crate::editor::Sort;
use crate::editor::cursor::{Cursor, Role};
use crate::schema::typed::{Definitions, Typed};
use crate::schema::{Schema, Shape};
use crate::value::{Path, Step};

pub(super) fn offers(
    cursor: &Cursor,
    root: Schema<'static>,
    subject: Option<Typed>,
    definitions: &Definitions,
) -> Option<Offers> {
    let steps = cursor.path.steps();
    let keys = || Offers::new(cursor.word(is_name_letter), Part::Key);
    let mut values = Offers::new(0..cursor.text.trim_end().len().max(cursor.offset), Part::Value);
    let is_key = |is_struct| matches!(cursor.role, Role::Key { .. }) || (cursor.role == Role::Either && is_struct);
    if let Some(subject) = subject.or_else(|| generated(cursor, definitions)) {
        if is_key(subject.structs().next().is_some()) {
            let mut keys = keys();
            add_fields(&mut keys, &subject);
            return Some(keys);
        }
        subject
            .schemas()
            .flat_map(|(schema, _)| allowed(schema))
            .for_each(|value| values.add(value, Sort::Value, "", ""));
        return Some(values);
    }
    let (owner, schema) = follow(root, steps)?;
    if is_key(schema.shape() == Shape::Struct) {
        let mut keys = keys();
        schema.field_names().for_each(|name| add_field(&mut keys, schema, name));
        return Some(keys);
    }
    let key = last_key(steps);
    if schema.shape() != Shape::List {
        for value in choices(owner, key, schema) {
            values.add(value, Sort::Value, "", owner.describe(key).unwrap_or_default());
        }
    }
    if values.list.is_empty()
        && matches!(schema.shape(), Shape::String | Shape::Scalar)
        && owner.property(key).is_some()
    {
        let length = steps.iter().rposition(|step| matches!(step, Step::Key(_)))?;
        kinds::add_named(&mut values, cursor, cursor.document.at(&first(steps, length))?, definitions);
    }
    Some(values)
}

fn first(steps: &[Step], count: usize) -> Path {
    steps.iter().take(count).cloned().collect()
}

/// The type at the cursor, if that is in the `data` of an object to generate.
fn generated(cursor: &Cursor, definitions: &Definitions) -> Option<Typed> {
    let steps = cursor.path.steps();
    let data = steps.iter().position(|step| *step == "data".into()).filter(|_| steps.contains(&"generate".into()))?;
    let blueprint = cursor.document.at(&first(steps, data))?;
    let whole = definitions.type_of(blueprint.field("apiVersion").text(), blueprint.get("kind")?.text());
    Some(steps.iter().skip(data + 1).fold(whole, |typed, step| match step {
        Step::Key(key) => typed.field(key),
        Step::Index(_) => typed.item(),
    }))
}

/// The schema at the end of `steps`, after the one that has the last key. Where a CRD leaves conditions or a
/// nested part untyped, they get the type that Kyverno reads them as.
fn follow(root: Schema<'static>, steps: &[Step]) -> Option<(Schema<'static>, Schema<'static>)> {
    let rule = Schema::kyverno("kyverno.io/v2beta1", "ClusterPolicy")?.field("spec")?.field("rules")?.item()?;
    let conditions = rule.field("preconditions")?;
    let (mut owner, mut schema, mut signers) = (root, root, None);
    let mut loops = None;
    for step in steps {
        let Step::Key(key) = step else {
            schema = if schema == conditions { schema.field("all")? } else { schema }.item()?;
            continue;
        };
        (owner, schema) = (schema, schema.field(key)?);
        match (key.as_str(), schema.shape()) {
            _ if owner.shape() != Shape::Struct => {}
            ("preconditions" | "conditions", Shape::Any) => schema = conditions,
            ("foreach", Shape::Any) => schema = loops?,
            ("foreach", _) => loops = Some(schema),
            ("attestor", _) => schema = signers?,
            ("attestors", _) => signers = schema.item(),
            _ => {}
        }
    }
    Some((owner, schema))
}

fn allowed(schema: Schema<'_>) -> Vec<&str> {
    if schema.shape() == Shape::Boolean { vec!["true", "false"] } else { schema.allowed_values().collect() }
}

fn choices<'a>(owner: Schema<'a>, key: &str, schema: Schema<'a>) -> Vec<&'a str> {
    let mut values = allowed(schema);
    if values.is_empty() {
        owner.usual_values(key).for_each(|value| values.push(value));
    }
    values
}

pub(super) fn add_fields(offers: &mut Offers, typed: &Typed) {
    for schema in typed.structs() {
        // A definition need not declare what every object has.
        let is_object = schema.field("metadata").and_then(Schema::struct_name) == Some("ObjectMeta");
        for name in schema.field_names().chain(is_object.then_some("metadata")) {
            add_field(offers, schema, name);
        }
    }
}

fn add_field(offers: &mut Offers, owner: Schema<'_>, name: &str) {
    let Some(schema) = owner.field(name) else { return };
    let mut description = owner.describe(name).unwrap_or_default().to_owned();
    if let (true, Some(owner)) = (description.is_empty(), owner.struct_name()) {
        description = format!("A field of `{owner}`.");
    }
    let values = choices(owner, name, schema.item().unwrap_or(schema));
    if !values.is_empty() && schema.shape() != Shape::Boolean {
        description += &format!("\n\nValues: `{}`.", values.join("`, `"));
    }
    let need = if owner.property(name).is_some_and(|property| property.is_required) { ", required" } else { "" };
    offers.add(name, Sort::Field, &(type_name(schema) + need), &description);
}

pub(super) fn type_name(schema: Schema<'_>) -> String {
    match schema.shape() {
        Shape::List => return format!("list<{}>", schema.item().map(type_name).unwrap_or_default()),
        // The catalogue calls a policy's structs after a field, which says nothing.
        Shape::Struct => schema.struct_name().filter(|name| name.starts_with(char::is_uppercase)).unwrap_or("object"),
        Shape::Map => "map",
        Shape::String | Shape::Scalar => "string",
        Shape::Integer => "integer",
        Shape::Number => "number",
        Shape::Boolean => "boolean",
        Shape::IntOrString => "integer or string",
        Shape::Quantity => "quantity",
        Shape::Any => "any",
    }
    .into()
}
