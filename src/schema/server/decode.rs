//! Takes a value through its Go type, as the server does: unknown fields go, and unset ones get their defaults.
//!
//! Each step returns `None` for a value that stays as it is, so that the value can be shared.

use super::{Dropped, Mistyped, rules, scalar};
use crate::schema::Shape;
use crate::schema::table::{Body, Cell, SERVER, Type};
use crate::value::{List, Map, Path, Step, Str, Value};

#[derive(Default)]
pub(super) struct Decoder {
    pub(super) dropped: Vec<Dropped>,
    pub(super) mistyped: Vec<Mistyped>,
    /// How many values a definition's defaults have added.
    pub(super) added: usize,
}

/// What becomes of one entry of a map.
pub(super) enum Entry {
    Kept,
    Replaced(Value),
    Removed,
}

impl From<Option<Value>> for Entry {
    fn from(changed: Option<Value>) -> Self {
        changed.map_or(Self::Kept, Self::Replaced)
    }
}

impl Decoder {
    pub(super) fn value(&mut self, value: &Value, of: &'static Type) -> Option<Value> {
        match (of.body(), value) {
            (Body::Struct(_, cells), Value::Map(map)) => self.fields(value, map, of.name, cells),
            (Body::Struct(..), Value::Null) => {
                let empty = Value::Map(Map::new());
                self.value(&empty, of).or(Some(empty))
            }
            (Body::List(item), Value::List(items)) => self.items(items, |this, child| this.value(child, item)),
            (Body::Map(entry), Value::Map(map)) => {
                self.entries(map, |this, _, child| this.value(child, entry).into()).map(into_map)
            }
            (Body::Scalar(Shape::Any), _) if of.name == "subschema" => self.subschema(value),
            (Body::Scalar(shape), _) => {
                scalar::decode(value, *shape, of.name).unwrap_or_else(|expected| self.refuse(value, expected))
            }
            (_, Value::Null) => None,
            (Body::List(_), _) => self.refuse(value, "a list"),
            _ => self.refuse(value, "a map"),
        }
    }

    fn fields(&mut self, written: &Value, map: &Map, name: &str, cells: &'static [Cell]) -> Option<Value> {
        // One bit for each field that is set. A test holds the structs to that many fields.
        let mut set = 0_u128;
        let mut entries = self.entries(map, |this, key, child| {
            let Some((place, cell)) = cells.iter().enumerate().find(|(_, cell)| cell.name == key) else {
                return this.drop_field(key, cells.iter().map(|cell| cell.name));
            };
            if child.is_null() || (cell.zero_is_unset && is_zero(child, &cell.value)) {
                return Entry::Removed;
            }
            set |= 1 << place;
            this.value(child, &cell.value).into()
        });
        for (place, cell) in cells.iter().enumerate() {
            if let Some(unset) = cell.unset.as_ref().filter(|_| set & (1 << place) == 0) {
                let filled = unset.as_map().and_then(|_| self.value(unset, &cell.value));
                let entry = (Str::new_static(cell.name), filled.unwrap_or_else(|| unset.clone()));
                entries.get_or_insert_with(|| with_room(map.entries())).push(entry);
            }
        }
        let changed = entries.map(into_map);
        let Some(rule) = rules::of(name) else { return changed };
        let mut decoded = changed.unwrap_or_else(|| written.clone());
        rule(&mut decoded, written);
        (!std::ptr::eq(decoded.entries(), map.entries())).then_some(decoded)
    }

    /// A place in a CustomResourceDefinition that takes a schema, or else a list or a boolean.
    fn subschema(&mut self, value: &Value) -> Option<Value> {
        let schema = SERVER.find("JSONSchemaProps", "apiextensions.v1")?;
        match value {
            Value::Map(_) => self.value(value, schema),
            Value::List(items) => self.items(items, |this, item| item.as_map().and_then(|_| this.value(item, schema))),
            _ => None,
        }
    }

    pub(super) fn items(
        &mut self,
        items: &List,
        mut decode: impl FnMut(&mut Self, &Value) -> Option<Value>,
    ) -> Option<Value> {
        let mut changed: Option<List> = None;
        for (index, item) in items.iter().enumerate() {
            if let Some(decoded) = self.below(|| index.into(), |this| decode(this, item))
                && let Some(slot) = changed.get_or_insert_with(|| items.clone()).make_mut().get_mut(index)
            {
                *slot = decoded;
            }
        }
        changed.map(Value::List)
    }

    pub(super) fn entries(
        &mut self,
        map: &Map,
        mut decode: impl FnMut(&mut Self, &str, &Value) -> Entry,
    ) -> Option<Vec<(Str, Value)>> {
        let mut changed: Option<Vec<_>> = None;
        for (index, (key, child)) in map.entries().iter().enumerate() {
            let before = || with_room(map.entries().get(..index).unwrap_or_default());
            match self.below(|| key.into(), |this| decode(this, key, child)) {
                Entry::Kept => changed.iter_mut().for_each(|entries| entries.push((key.clone(), child.clone()))),
                Entry::Replaced(decoded) => changed.get_or_insert_with(before).push((key.clone(), decoded)),
                Entry::Removed => _ = changed.get_or_insert_with(before),
            }
        }
        changed
    }

    /// Puts `step` before the paths of what `work` finds. Most objects have no fault, and so build no path.
    fn below<T>(&mut self, step: impl Fn() -> Step, work: impl FnOnce(&mut Self) -> T) -> T {
        let (dropped, mistyped) = (self.dropped.len(), self.mistyped.len());
        let result = work(self);
        if self.dropped.len() > dropped || self.mistyped.len() > mistyped {
            let paths = self.dropped.iter_mut().skip(dropped).map(|it| &mut it.path);
            for path in paths.chain(self.mistyped.iter_mut().skip(mistyped).map(|it| &mut it.path)) {
                *path = Path::root().child(step()).join(path);
            }
        }
        result
    }

    pub(super) fn drop_field<'k>(&mut self, key: &str, known: impl Iterator<Item = &'k str>) -> Entry {
        self.dropped.push(Dropped::new(Path::root(), key, &known.collect::<Vec<_>>()));
        Entry::Removed
    }

    pub(super) fn refuse(&mut self, found: &Value, expected: &'static str) -> Option<Value> {
        self.mistyped.push(Mistyped { path: Path::root(), expected, found: found.clone() });
        None
    }
}

/// A copy that can take the usual number of further entries without growing.
pub(super) fn with_room(entries: &[(Str, Value)]) -> Vec<(Str, Value)> {
    let mut copy = Vec::with_capacity(entries.len() + 12);
    copy.extend_from_slice(entries);
    copy
}

pub(super) fn into_map(mut entries: Vec<(Str, Value)>) -> Value {
    Value::Map(Map::from_drain(entries.drain(..)))
}

fn is_zero(value: &Value, of: &Type) -> bool {
    match (value, of.body()) {
        (Value::String(text), Body::Scalar(Shape::String)) => text.is_empty(),
        (Value::Bool(flag), Body::Scalar(Shape::Boolean)) => !flag,
        (_, Body::Scalar(Shape::Integer | Shape::Number)) => value.as_i64() == Some(0),
        (Value::List(items), Body::List(_)) => items.is_empty(),
        (Value::Map(map), Body::Map(_)) => map.is_empty(),
        _ => false,
    }
}
