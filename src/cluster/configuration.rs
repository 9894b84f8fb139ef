//! Checks the apply configuration of a mutating policy against the object's schema, and merges it.

use rustc_hash::FxHashSet;

use super::Client;
use super::merge::{item_key, key_field, merge};
use crate::kube::{Identity, kinds};
use crate::schema::{Schema, Shape};
use crate::value::{Str, Value};

impl Client<'_> {
    /// `live` with `configuration` laid over it. Nothing is written. Errors follow the API server's wording.
    ///
    /// With `refuses_repeats`, no two items of a list in `live` may share a key, as in the API server and unlike in Kyverno.
    pub(crate) fn configured(
        &self,
        live: &Value,
        configuration: &Value,
        allows_atomic: bool,
        refuses_repeats: bool,
    ) -> Result<Value, String> {
        let definition = self.definition_of(&Identity::of(live));
        let schema = Schema::of_object(live, &definition);
        let configuration = &with_nulls_settled(configuration, schema);
        let mut review = Review { refuses_repeats, ..Review::default() };
        review.value(configuration, schema, true);
        let mut unfit = "failed to convert patch object to typed object";
        if review.faults.is_empty() {
            unfit = "failed to convert original object to typed object";
            review.undeclared(live, schema);
        }
        match (review.faults.as_slice(), review.unknown_list) {
            ([fault], _) => Err(format!("{unfit}: {fault}")),
            (faults @ [_, ..], _) => Err(format!("{unfit}: errors:\n  {}", faults.join("\n  "))),
            (_, Some(path)) => Err(format!(
                "how {path} merges is unknown: supply the CustomResourceDefinition of {} with --crd-paths",
                live.field("kind").text()
            )),
            _ if allows_atomic || review.atomic.is_empty() => Ok(merge(live, configuration, schema)),
            _ => Err(format!(
                "invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: {}",
                review.atomic.join(", ")
            )),
        }
    }

    /// Null for a built-in kind, and for one whose definition is not at hand.
    fn definition_of(&self, object: &Identity) -> Value {
        let group = object.group();
        if kinds::builtin(group, &object.kind).is_some_and(|_| !group.ends_with("kyverno.io")) {
            return Value::Null;
        }
        let definition = Identity {
            api_version: "apiextensions.k8s.io/v1".into(),
            kind: "CustomResourceDefinition".into(),
            namespace: "".into(),
            name: format!("{}.{group}", self.snapshot().plural(group, &object.kind)).into(),
        };
        self.get(&definition).unwrap_or_default()
    }
}

/// A null, which `optional.none()` gives, removes a scalar field, empties a string in a map, and leaves the rest alone.
fn with_nulls_settled(value: &Value, schema: Schema<'_>) -> Value {
    let settled = |(key, child): &(Str, Value)| {
        let field = schema.field(key).unwrap_or(Schema::UNKNOWN);
        match (child, field.shape()) {
            (Value::Null, Shape::Struct | Shape::Map | Shape::List) => None,
            (Value::Null, Shape::String) if schema.shape() == Shape::Map => Some((key.clone(), "".into())),
            _ => Some((key.clone(), with_nulls_settled(child, field))),
        }
    };
    match value {
        Value::Map(map) => Value::Map(map.entries().iter().filter_map(settled).collect()),
        Value::List(items) => {
            items.iter().map(|item| with_nulls_settled(item, schema.item().unwrap_or(Schema::FREE))).collect()
        }
        _ => value.clone(),
    }
}

#[derive(Default)]
struct Review {
    refuses_repeats: bool,
    path: String,
    faults: Vec<String>,
    /// The paths of what can only be replaced as a whole.
    atomic: Vec<String>,
    /// The first list that has no schema.
    unknown_list: Option<String>,
}

impl Review {
    /// Upstream quirk: the search for atomic parts does not enter the values of a map, so `is_guarded` ends there.
    fn value(&mut self, value: &Value, schema: Schema<'_>, is_guarded: bool) {
        let shape = schema.shape();
        if let Some(expected) = unmet_type(value, shape).filter(|_| !value.is_null()) {
            return self.fault(format_args!("expected {expected}, got {}", value.type_name()));
        }
        let keys = value.as_list().and_then(|_| schema.list_keys());
        if is_guarded && (schema.is_atomic_map() || (shape == Shape::List && keys.is_none())) {
            self.atomic.push(self.path.clone());
        }
        if value.as_list().is_some() && schema == Schema::UNKNOWN {
            self.unknown_list.get_or_insert_with(|| self.path.clone());
        }
        if let Some(keys) = keys {
            self.unique(value.items(), &keys, schema);
        }
        let end = self.path.len();
        for (key, child) in value.entries() {
            self.path.extend([".", key]);
            match schema.field(key) {
                Some(field) => self.value(child, field, is_guarded && shape == Shape::Struct),
                None => self.fault(format_args!("field not declared in schema")),
            }
            self.path.truncate(end);
        }
        for (index, item) in value.items().iter().enumerate() {
            self.path.push_str(&format!("[{index}]"));
            self.value(item, schema.item().unwrap_or(Schema::FREE), is_guarded);
            self.path.truncate(end);
        }
    }

    /// Finds the fields of the object itself that its schema lacks, such as those that a JSON patch has misplaced.
    fn undeclared(&mut self, value: &Value, schema: Schema<'_>) {
        if let Some(keys) = value.items().get(1).filter(|_| self.refuses_repeats).and_then(|_| schema.list_keys()) {
            self.unique(value.items(), &keys, schema);
        }
        let end = self.path.len();
        for (key, child) in value.entries() {
            self.path.extend([".", key]);
            match schema.field(key) {
                Some(field) => self.undeclared(child, field),
                None => self.fault(format_args!("field not declared in schema")),
            }
            self.path.truncate(end);
        }
        for (index, item) in value.items().iter().enumerate() {
            self.path.extend(["[", itoa::Buffer::new().format(index), "]"]);
            self.undeclared(item, schema.item().unwrap_or(Schema::FREE));
            self.path.truncate(end);
        }
    }

    fn unique(&mut self, items: &[Value], keys: &[&str], list: Schema<'_>) {
        let schema = list.item().unwrap_or(Schema::FREE);
        let mut seen = FxHashSet::default();
        for item in items.iter().filter(|item| !seen.insert(item_key(item, keys, schema))) {
            let fields: Vec<_> = keys.iter().map(|key| format!("{key}={}", key_field(item, key).to_json())).collect();
            let key = if keys.is_empty() { format!("={}", item.to_json()) } else { fields.join(",") };
            self.fault(format_args!("duplicate entries for key [{key}]"));
        }
    }

    fn fault(&mut self, cause: std::fmt::Arguments<'_>) {
        self.faults.push(format!("{}: {cause}", self.path));
    }
}

/// What `value` should have been.
fn unmet_type(value: &Value, shape: Shape) -> Option<&'static str> {
    let (fits, expected) = match shape {
        Shape::Struct | Shape::Map => (value.as_map().is_some(), "map"),
        Shape::List => (value.as_list().is_some(), "list"),
        Shape::String => (value.as_str().is_some(), "string"),
        Shape::Integer | Shape::Number => (value.as_f64().is_some(), "numeric (int or float)"),
        Shape::Boolean => (value.as_bool().is_some(), "boolean"),
        Shape::IntOrString | Shape::Quantity => (value.as_str().is_some() || value.as_f64().is_some(), "any scalar"),
        Shape::Scalar | Shape::Any => return None,
    };
    (!fits).then_some(expected)
}
