//! Compares a patched or generated object with the files that an entry names for it.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::discover::beside;
use super::fixture::{Fixture, names};
use crate::cluster::Snapshot;
use crate::kube::{Identity, Resource};
use crate::report::test::Comparison;
use crate::value::Value;

/// For each expected file, the first object of each identity, as written and as stored.
pub(super) struct Expected<'a>(FxHashMap<&'a Path, FxHashMap<Identity, (&'a Resource, Value)>>);

impl<'a> Expected<'a> {
    pub(super) fn new(fixture: &'a Fixture, snapshot: &Snapshot<'_>) -> Self {
        let by_identity = |object: &'a Resource| {
            let (stored, identity) = snapshot.as_stored(&object.value);
            (identity, (object, stored))
        };
        let files = fixture.expected.iter();
        Self(files.map(|(file, objects)| (&**file, objects.iter().rev().map(by_identity).collect())).collect())
    }
}

pub(super) struct Expectation<'a> {
    pub(super) test: &'a Path,
    pub(super) entry: &'a Value,
    pub(super) expected: &'a Expected<'a>,
    pub(super) snapshot: &'a Snapshot<'a>,
}

impl Expectation<'_> {
    /// The key of the entry that names the expected files, if one does.
    pub(super) fn key(&self) -> Option<&'static str> {
        let keys = ["patchedResources", "generatedResources", "generatedResource"];
        keys.into_iter().find(|key| self.entry.get(key).is_some_and(|field| !names(field).is_empty()))
    }

    /// The comparison with the file that suits `actual` best.
    pub(super) fn compare(&self, actual: &Value) -> Option<Comparison> {
        let key = self.key()?;
        let (stored, identity) = self.snapshot.as_stored(actual);
        let got = comparable(&stored);
        let comparisons = names(self.entry.field(key)).into_iter().map(|name| {
            let file = beside(self.test, name);
            let found = self.expected.0.get(&*file).and_then(|objects| objects.get(&identity));
            let wanted = found.map(|(_, stored)| comparable(stored));
            let difference =
                wanted.filter(|wanted| *wanted != got).map(|wanted| (in_order_of(&wanted, &got), got.clone()));
            Comparison {
                key,
                file,
                expected: found.map(|(object, _)| (*object).clone()),
                actual: actual.clone(),
                difference,
            }
        });
        comparisons.min_by_key(|comparison| (comparison.expected.is_none(), comparison.difference.is_some()))
    }
}

/// Upstream quirk: the labels that Kyverno puts on what it generates are ignored, on any object.
fn comparable(object: &Value) -> Value {
    let is_own = |key: &str, text: &str| {
        key.starts_with("generate.kyverno.io/") || (key, text) == ("app.kubernetes.io/managed-by", "kyverno")
    };
    let mut object = object.clone();
    let labels = object.field("metadata").field("labels").entries().iter();
    let labels = labels.filter(|(key, value)| !is_own(key, value.text())).cloned().collect();
    object.set(&["metadata", "labels"], Value::Map(labels));
    without_blanks(&object).unwrap_or_default()
}

/// Upstream quirk: nulls, empty maps and empty lists count as absent.
fn without_blanks(node: &Value) -> Option<Value> {
    let kept = match node {
        Value::Null => return None,
        Value::List(items) => items.iter().filter_map(without_blanks).collect(),
        Value::Map(map) => Value::Map(
            map.entries().iter().filter_map(|(key, child)| Some((key.clone(), without_blanks(child)?))).collect(),
        ),
        scalar => return Some(scalar.clone()),
    };
    (!kept.items().is_empty() || !kept.entries().is_empty()).then_some(kept)
}

/// `node` with its keys in the order that `model` has them, so that a diff shows only what differs.
fn in_order_of(node: &Value, model: &Value) -> Value {
    match node {
        Value::List(items) => {
            let model_at = |index| model.items().get(index).unwrap_or(&Value::Null);
            items.iter().enumerate().map(|(index, item)| in_order_of(item, model_at(index))).collect()
        }
        Value::Map(map) => {
            let shared = model
                .entries()
                .iter()
                .filter_map(|(key, model)| Some((key.clone(), in_order_of(map.get(key)?, model))));
            Value::Map(
                shared.chain(map.entries().iter().filter(|(key, _)| model.get(key).is_none()).cloned()).collect(),
            )
        }
        scalar => scalar.clone(),
    }
}
