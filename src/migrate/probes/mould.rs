//! Makes objects of one kind from a rule's clues, and varies them.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::clues::Clue;
use super::samples::{self, IMAGE, WORD};
use crate::kube::names::is_qualified_name;
use crate::migrate::term::Sort;
use crate::schema::{Schema, Shape};
use crate::value::{Map, Path, Step, Value};

pub(super) struct Mould {
    schema: Schema<'static>,
    /// With the type and the name, and all that the rule's match asks for.
    seed: Value,
    /// Their paths fit the schema, and their values fit the paths.
    fields: Vec<Clue>,
    /// The fields that each struct must have, by its name.
    required: RefCell<FxHashMap<&'static str, Vec<&'static str>>>,
}

/// Puts `new` at a path, or removes what is there if it is null. A path that runs into another type of value is left alone.
fn put(node: &Value, steps: &[Step], new: &Value) -> Value {
    match (steps.split_first(), node) {
        (None, _) => new.clone(),
        (Some(_), Value::Null) if new.is_null() => Value::Null,
        (Some((Step::Key(key), rest)), Value::Null | Value::Map(_)) => {
            let mut map = node.as_map().cloned().unwrap_or_default();
            match put(node.field(key), rest, new) {
                Value::Null => drop(map.remove(key)),
                child => map.insert(key.clone(), child),
            }
            map.into()
        }
        (Some((Step::Index(_), rest)), Value::Null | Value::List(_)) => {
            let first = put(node.items().first().unwrap_or(&Value::Null), rest, new);
            [first].into_iter().filter(|item| !item.is_null()).chain(node.items().iter().skip(1).cloned()).collect()
        }
        _ => node.clone(),
    }
}

/// The path as the schema has it, since a clue may lack an index or have one too many.
fn fit(mut schema: Schema<'static>, steps: &[Step]) -> Option<(Path, Shape)> {
    let mut path = Path::root();
    for step in steps {
        if schema.shape() == Shape::List || (schema.shape() == Shape::Any && matches!(step, Step::Index(_))) {
            schema = schema.item()?;
            path.push(0);
        }
        if let Step::Key(key) = step {
            let key = samples::fitting(key);
            if schema.shape() == Shape::Map && !is_qualified_name(&key) {
                return None;
            }
            schema = schema.field(&key)?;
            path.push(key.as_str());
        }
    }
    // A constant that meets a list or a map is meant for what it holds.
    if schema.shape() == Shape::List {
        schema = schema.item()?;
        path.push(0);
    }
    Some((path, schema.shape()))
}

impl Mould {
    /// Takes the clues whose path starts with `root`.
    pub(super) fn new(seed: Value, clues: &[Clue], root: &[Step]) -> Self {
        let schema = Schema::of_object(&seed, &Value::Null);
        let mut fields: Vec<Clue> = Vec::new();
        for clue in clues {
            let Some((path, shape)) = clue.path.steps().strip_prefix(root).and_then(|steps| fit(schema, steps)) else {
                continue;
            };
            let is_parent = |other: &Clue| other.path != clue.path && other.path.steps().starts_with(clue.path.steps());
            // Without a schema, what one clue takes for a list and another for a map is a map.
            let disputes = |other: &Clue| {
                let parting = clue.path.steps().iter().zip(other.path.steps()).find(|(own, other)| own != other);
                matches!(parting, Some((Step::Index(_), Step::Key(_)))) && other.path.steps().starts_with(root)
            };
            let is_type = ["apiVersion", "kind"].iter().any(|key| path.steps().first() == Some(&(*key).into()));
            if path.steps().is_empty()
                || is_type
                || (shape == Shape::Any && clues.iter().any(|other| is_parent(other) || disputes(other)))
            {
                continue;
            }
            let mut add = |path: Path, shape, hints: &[Value]| {
                fields.push(Clue { values: samples::typed(&path, shape, hints), path, is_rare: clue.is_rare });
            };
            if shape == Shape::Map {
                let keys = clue.values.iter().map(Value::text).take(2).chain([WORD]);
                let entries = keys.filter_map(|key| fit(schema, path.child(key).steps()));
                entries.for_each(|(entry, shape)| add(entry, shape, &clue.values));
            }
            add(path, shape, &clue.values);
        }
        Self { schema, seed, fields, required: RefCell::default() }
    }

    /// An object in which each field has the value that `pick` chooses among so many, or is absent.
    pub(super) fn cast(&self, pick: &mut dyn FnMut(usize) -> Option<usize>) -> Value {
        let mut object = self.seed.clone();
        for field in self.fields.iter().filter(|field| !field.is_rare) {
            if let Some(value) = pick(field.values.len()).and_then(|index| field.values.get(index))
                && object.at(&field.path).is_none()
            {
                object = put(&object, field.path.steps(), value);
            }
        }
        self.finished(&object)
    }

    /// Each object that differs from `base` in one place. They are yet to be `finished`.
    pub(super) fn variations(&self, base: &Value) -> Vec<Value> {
        let (mut all, mut seen) = (Vec::new(), Vec::new());
        for field in &self.fields {
            let steps = field.path.steps();
            let mut changed: Vec<_> = field.values.iter().map(|value| put(base, steps, value)).collect();
            for outer in (1..=steps.len()).filter_map(|length| steps.get(..length)) {
                if seen.contains(&outer) || outer == [Step::from("metadata")] {
                    continue;
                }
                seen.push(outer);
                changed.push(put(base, outer, &Value::Null));
                if let Some(Value::Map(_)) = base.at(&outer.iter().cloned().collect()) {
                    changed.push(put(base, outer, &Map::new().into()));
                }
            }
            changed.retain(|object| object != base);
            // Lists of several, in which the changed item stands before or after the other.
            let lists = steps.iter().enumerate().filter(|(_, step)| matches!(step, Step::Index(_)));
            for list in lists.map(|(length, _)| steps.iter().take(length).cloned().collect::<Path>()) {
                for (turn, object) in changed.iter().enumerate().filter(|(turn, _)| turn % 3 != 2) {
                    let pair = if turn % 3 == 0 { [base, object] } else { [object, base] };
                    let items = pair.into_iter().filter_map(|side| side.at(&list)?.items().first().cloned());
                    all.push(put(object, list.steps(), &items.collect()));
                }
            }
            all.extend(changed);
        }
        all
    }

    /// Adds what an API server demands.
    pub(super) fn finished(&self, object: &Value) -> Value {
        let mut object = object.clone();
        for key in ["name", "namespace"] {
            let own = self.seed.field("metadata").field(key);
            if own.is_null() || object.field("metadata").field(key).is_null() {
                object = put(&object, &["metadata".into(), key.into()], own);
            }
        }
        // What the seed has beside its metadata, such as the target of a Binding, is required too.
        for (key, own) in self.seed.entries() {
            if object.field(key).entries().is_empty() && !own.entries().is_empty() {
                object.set(&[key], own.clone());
            }
        }
        let has_spec = self.fields.iter().any(|field| field.path.steps().first() == Some(&"spec".into()));
        if has_spec && object.field("spec").is_null() {
            object.set(&["spec"], Map::new().into());
        }
        self.complete(&object, self.schema, "", &mut Vec::new())
    }

    fn required_of(&self, schema: Schema<'static>) -> Vec<&'static str> {
        let Some(name) = schema.struct_name() else { return Vec::new() };
        let is_required =
            |key: &&str| Sort::Schema(schema).field(key).1 || (name, *key) == ("LocalObjectReference", "name");
        self.required
            .borrow_mut()
            .entry(name)
            .or_insert_with(|| schema.field_names().filter(is_required).collect())
            .clone()
    }

    /// What identifies a list's item must not repeat, nor a container's name in any of the lists of `containers`.
    fn complete(&self, node: &Value, schema: Schema<'static>, key: &str, containers: &mut Vec<Value>) -> Value {
        if let Value::List(items) = node {
            let mut done: Vec<Value> = Vec::new();
            for item in items {
                let mut item = self.complete(item, schema.item().unwrap_or(Schema::UNKNOWN), "", containers);
                let is_container = key.ends_with("ontainers");
                let others = if is_container { &*containers } else { &done };
                for id in ["name", "mountPath", "containerPort", "port"] {
                    while others.iter().any(|other| other.field(id) == item.field(id)) {
                        match item.field(id).clone() {
                            Value::String(text) => item.set(&[id], format!("{text}-2").into()),
                            Value::Int(number) => item.set(&[id], Value::Int(number.wrapping_add(1))),
                            _ => break,
                        }
                    }
                }
                containers.extend(is_container.then(|| item.clone()));
                done.push(item);
            }
            return done.into();
        }
        let Some(mut map) = node.as_map().cloned() else { return node.clone() };
        for key in self.required_of(schema) {
            let is_empty = |value: &Value| value.as_str() == Some("") || value.as_list().is_some_and(<[_]>::is_empty);
            if map.get(key).is_none_or(is_empty) {
                map.insert(key, plain(schema.field(key).unwrap_or(Schema::UNKNOWN), key));
            }
        }
        let child = |(key, child): &(crate::value::Str, Value)| {
            (key.clone(), self.complete(child, schema.field(key).unwrap_or(Schema::UNKNOWN), key, containers))
        };
        Value::Map(map.entries().iter().map(child).collect())
    }
}

/// A value for a field that must be there, and of which the rule says nothing.
fn plain(schema: Schema<'static>, key: &str) -> Value {
    match (schema.shape(), key) {
        (Shape::List, _) => schema.item().into_iter().map(|item| plain(item, "")).collect(),
        (Shape::Struct | Shape::Map | Shape::Any, _) => Map::new().into(),
        (Shape::Boolean, _) => true.into(),
        (Shape::Integer | Shape::Number | Shape::IntOrString, _) => Value::Int(1),
        (Shape::Quantity, _) => "1".into(),
        (_, "image") => IMAGE.into(),
        (_, "schedule") => "@daily".into(),
        (_, "path" | "mountPath") => "/probe".into(),
        _ => WORD.into(),
    }
}
