//! Finds a wrongly typed field, as Go's decoder does.
//!
//! Upstream decodes the whole object before any check, so a number in `env[].value` makes the result an error.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::kube::quantity::Quantity;
use crate::value::Value;

static TYPES: LazyLock<FxHashMap<&str, Definition>> = LazyLock::new(|| parse(include_str!("field_types.txt")));

enum Definition {
    Alias(&'static str),
    Struct(Vec<Field>),
}

struct Field {
    name: &'static str,
    go_type: &'static str,
    /// The embedded struct that declares it, which Go counts as a step of its path.
    embedded_in: Option<&'static str>,
}

enum Mismatch {
    Quantity,
    Type {
        found: String,
        go_type: &'static str,
        /// The innermost struct.
        owner: Option<&'static str>,
        /// Innermost first.
        steps: Vec<&'static str>,
    },
}

/// `Err` is Go's message for the first field, in sorted order, that does not fit `go_type`.
pub(super) fn check(object: &Value, go_type: &'static str) -> Result<(), String> {
    match mismatch(object, go_type) {
        None => Ok(()),
        Some(Mismatch::Quantity) => {
            Err("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'".into())
        }
        Some(Mismatch::Type { found, go_type, owner, mut steps }) => {
            steps.extend(owner);
            steps.reverse();
            let (field, go_type) = (steps.join("."), qualified(go_type));
            Err(format!("json: cannot unmarshal {found} into Go struct field {field} of type {go_type}"))
        }
    }
}

fn mismatch(value: &Value, go_type: &'static str) -> Option<Mismatch> {
    mismatch_as(value, go_type, go_type)
}

/// `shown` is the type's name before aliases are followed.
fn mismatch_as(value: &Value, go_type: &'static str, shown: &'static str) -> Option<Mismatch> {
    let wrong = |found: String| Some(Mismatch::Type { found, go_type: shown, owner: None, steps: Vec::new() });
    let wrong_kind = || wrong(if value.as_bool().is_some() { "bool" } else { value.type_name() }.into());
    match (go_type, value) {
        (_, Value::Null)
        | ("string" | "IntOrString", Value::String(_))
        | ("bool", Value::Bool(_))
        | ("Quantity", Value::Int(_) | Value::Float(_)) => None,
        ("Quantity", _) => Quantity::parse(value.text().trim()).is_none().then_some(Mismatch::Quantity),
        ("IntOrString", _) => mismatch(value, "int32"),
        ("int32" | "int64", Value::Int(_) | Value::Float(_)) => match value.as_i64() {
            Some(number) if go_type == "int64" || i32::try_from(number).is_ok() => None,
            _ => wrong(format!("number {}", value.to_json())),
        },
        (_, Value::List(items)) if let Some(item_type) = go_type.strip_prefix("[]") => {
            items.iter().find_map(|item| mismatch(item, item_type))
        }
        (_, Value::Map(_)) if let Some(entry_type) = go_type.strip_prefix("map[string]") => {
            first_by_key(value, |_, entry| mismatch(entry, entry_type))
        }
        _ => match (TYPES.get(go_type), value) {
            (Some(Definition::Alias(target)), _) => mismatch_as(value, target, shown),
            (Some(Definition::Struct(fields)), Value::Map(_)) => struct_mismatch(value, go_type, fields),
            _ => wrong_kind(),
        },
    }
}

fn struct_mismatch(value: &Value, name: &'static str, fields: &[Field]) -> Option<Mismatch> {
    first_by_key(value, |key, entry| {
        let field = fields.iter().find(|field| field.name.eq_ignore_ascii_case(key))?;
        let mut found = mismatch(entry, field.go_type)?;
        if let Mismatch::Type { owner, steps, .. } = &mut found {
            owner.get_or_insert(name);
            steps.push(field.name);
            steps.extend(field.embedded_in);
        }
        Some(found)
    })
}

fn first_by_key(map: &Value, test: impl Fn(&str, &Value) -> Option<Mismatch>) -> Option<Mismatch> {
    let all = map.entries().iter().filter_map(|(key, entry)| Some((key, test(key, entry)?)));
    all.min_by_key(|(key, _)| *key).map(|(_, found)| found)
}

/// Puts Go's package name before a named type.
fn qualified(go_type: &str) -> String {
    match go_type.find(|letter: char| letter.is_ascii_uppercase()).map(|start| go_type.split_at(start)) {
        Some((collection, name)) => format!("{collection}v1.{name}"),
        None => go_type.into(),
    }
}

fn parse(table: &'static str) -> FxHashMap<&'static str, Definition> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    let bodies: FxHashMap<_, _> = lines.map(|line| line.split_once(' ').unwrap_or((line, ""))).collect();
    let declared = |body: &'static str, embedded_in| {
        let pairs = body.split(' ').filter_map(|word| word.split_once(':'));
        pairs.map(move |(name, go_type)| Field { name, go_type, embedded_in })
    };
    let define = |body: &'static str| {
        if let Some(target) = body.strip_prefix("= ") {
            return Definition::Alias(target);
        }
        let embedded = body.split(' ').filter_map(|word| bodies.get_key_value(word.strip_prefix('+')?));
        let inherited = embedded.flat_map(|(name, body)| declared(body, Some(*name)));
        Definition::Struct(declared(body, None).chain(inherited).collect())
    };
    bodies.iter().map(|(name, body)| (*name, define(body))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_in_the_table_is_defined() {
        let used = TYPES.values().flat_map(|definition| match definition {
            Definition::Alias(target) => vec![*target],
            Definition::Struct(fields) => fields.iter().map(|field| field.go_type).collect(),
        });
        for go_type in used {
            let name = go_type.rsplit(']').next().unwrap();
            let built_in = ["string", "bool", "int32", "int64", "Quantity", "IntOrString"].contains(&name);
            assert!(built_in || TYPES.contains_key(name), "{go_type}");
        }
    }
}
