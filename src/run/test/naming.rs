//! Writes the lists by which an entry of `results` names its objects.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kube::Identity;
use crate::report::test::TestRun;
use crate::value::{Str, Value, object};

/// The objects of a test by their names, and then by their namespaces.
pub(in crate::run) struct Namesakes<'a>(FxHashMap<&'a str, FxHashMap<&'a str, Vec<&'a Identity>>>);

impl<'a> Namesakes<'a> {
    pub(in crate::run) fn of(test: &'a TestRun) -> Self {
        let mut all = Self(FxHashMap::default());
        for identity in test.evaluations.iter().map(|evaluation| &evaluation.outcome.identity) {
            all.0.entry(&identity.name).or_default().entry(&identity.namespace).or_default().push(identity);
        }
        all
    }

    /// The shortest item of `resources` that names this object and no other, if there is one.
    pub(in crate::run) fn name(&self, object: &Identity) -> Option<Value> {
        let Identity { namespace, name, .. } = object;
        let spread = self.0.get(name.as_str());
        let is_alone = |namesakes: &Vec<&Identity>| namesakes.iter().all(|other| *other == object);
        if spread.is_none_or(|spread| spread.values().all(is_alone)) {
            return Some(name.as_str().into());
        }
        let is_alone_in = |namespace: &str| spread.and_then(|spread| spread.get(namespace)).is_none_or(is_alone);
        (!namespace.is_empty() && is_alone_in("") && is_alone_in(namespace))
            .then(|| format!("{namespace}/{name}").into())
    }

    /// The shortest way for an entry to name this object and no other: the field, and the item for it.
    pub(in crate::run) fn pick(&self, object: &Identity) -> (&'static str, Value) {
        if let Some(name) = self.name(object) {
            return ("resources", name);
        }
        let Identity { kind, namespace, name, .. } = object;
        let spec = object! {
            "group" => object.group(), "version" => object.version(),
            "kind" => kind.as_str(), "namespace" => namespace.as_str(), "name" => name.as_str(),
        };
        let given = spec.entries().iter().filter(|(_, text)| !text.text().is_empty());
        ("resourceSpecs", Value::Map(given.cloned().collect()))
    }
}

/// Entries in the order of their first mention, each found by what it says apart from its objects.
#[derive(Default)]
pub(in crate::run) struct Drafts {
    all: Vec<Draft>,
    places: FxHashMap<String, usize>,
}

impl Drafts {
    pub(in crate::run) fn push(&mut self, head: Value, field: &str, item: Value) {
        let place = *self.places.entry(head.to_key()).or_insert_with(|| {
            self.all.push(Draft::new(head));
            self.all.len() - 1
        });
        self.all.get_mut(place).into_iter().for_each(|draft| draft.push(field, item.clone()));
    }

    pub(in crate::run) fn into_entries(self) -> Vec<Value> {
        self.all.into_iter().map(|draft| draft.entry).collect()
    }
}

/// An entry whose lists are being filled.
pub(super) struct Draft {
    pub(super) entry: Value,
    listed: FxHashSet<(Str, String)>,
}

impl Draft {
    pub(super) fn new(entry: Value) -> Self {
        Self { entry, listed: FxHashSet::default() }
    }

    /// Adds `item` to the list under `field`, unless it has been added.
    pub(super) fn push(&mut self, field: &str, item: Value) {
        if self.listed.insert((field.into(), item.to_key())) {
            match self.entry.as_map_mut().and_then(|entry| entry.get_mut(field)) {
                Some(Value::List(items)) => items.push(item),
                _ => self.entry.set(&[field], Value::from_iter([item])),
            }
        }
    }
}
