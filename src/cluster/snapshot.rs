//! What the cluster holds before any write: the existing objects, and the checked resources.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::metadata::{remove_metadata, with_name_label};
use super::reads::{Digest, Question, Read};
use crate::kube::{self, Identity, Resource, kinds, split_api_version};
use crate::value::{Str, Value};

const DEFINITION_GROUP: &str = "apiextensions.k8s.io";
const DEFINITION_KIND: &str = "CustomResourceDefinition";

/// Shared by all threads. The checked resources stream past, so those of a kind are read again on its first lookup.
pub(crate) struct Snapshot<'a> {
    existing: Vec<Resource>,
    inputs: &'a (dyn Fn(&str) -> Vec<Resource> + Sync),
    default_namespace: Str,
    stored_existing: OnceLock<FxHashMap<Key, Value>>,
    definitions: OnceLock<Definitions>,
    shelves: Memo<Shelf>,
    kinds_by_group: Memo<BTreeSet<Str>>,
}

/// An identity without its version. The order keeps each kind, and each namespace within it, in one range.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Key {
    pub(super) kind: Str,
    pub(super) group: Str,
    pub(super) namespace: Str,
    pub(super) name: Str,
}

/// The objects whose kind has one name.
#[derive(Default)]
pub(super) struct Shelf {
    pub(super) groups: BTreeSet<Str>,
    pub(super) objects: BTreeMap<Key, Value>,
    version: OnceLock<Option<u64>>,
}

/// What a CustomResourceDefinition says of its kind.
#[derive(Hash)]
pub(super) struct Definition {
    pub(super) plural: Str,
    pub(super) namespaced: bool,
    pub(super) versions: Vec<Str>,
}

/// By group and kind.
type Definitions = BTreeMap<(Str, Str), Definition>;

impl<'a> Snapshot<'a> {
    /// Of `existing` objects with one identity, the last wins. `inputs(needle)` returns the checked resources from the
    /// documents whose text contains `needle`; it is called only for a lookup, and at most once for each needle.
    pub(crate) fn new(
        mut existing: Vec<Resource>,
        inputs: &'a (dyn Fn(&str) -> Vec<Resource> + Sync),
        default_namespace: Str,
    ) -> Self {
        let definitions = definitions_among(existing.iter().map(|resource| &resource.value));
        let mut seen = FxHashSet::default();
        existing.reverse();
        existing.retain(|resource| {
            let mut key = Key::from(&Identity::of(&resource.value));
            let namespaced = scope(&key.group, &key.kind, || &definitions).unwrap_or(true);
            key.namespace = settled(&key.namespace, namespaced, &default_namespace);
            seen.insert(key)
        });
        existing.reverse();
        Self {
            existing,
            inputs,
            default_namespace,
            stored_existing: OnceLock::new(),
            definitions: OnceLock::new(),
            shelves: Memo::default(),
            kinds_by_group: Memo::default(),
        }
    }

    /// The existing objects as written, in the given order, without duplicates.
    pub(crate) fn existing(&self) -> &[Resource] {
        &self.existing
    }

    /// The stored form of an existing object, whatever the checked resources hold: a request's `oldObject`.
    pub(crate) fn existing_object(&self, id: &Identity) -> Option<Value> {
        let stored = self.stored_existing.get_or_init(|| {
            let stored = self.existing.iter().map(|resource| self.as_stored(&resource.value));
            stored.map(|(object, identity)| (Key::from(&identity), object)).collect()
        });
        stored.get(&self.key(id.group(), id)).cloned()
    }

    /// A kind that nothing declares counts as namespaced.
    pub(crate) fn is_namespaced(&self, group: &str, kind: &str) -> bool {
        self.declared_scope(group, kind).unwrap_or(true)
    }

    pub(crate) fn plural(&self, group: &str, kind: &str) -> Str {
        let builtin = kinds::builtin(group, kind).map(|info| Str::new_static(info.plural));
        let declared = builtin.or_else(|| Some(self.definitions().get(&(group.into(), kind.into()))?.plural.clone()));
        declared.unwrap_or_else(|| kinds::guess_plural(kind).into())
    }

    /// The object as the API server would hand it to a webhook: without nulls, and in a namespace if it can have one.
    pub(crate) fn as_stored(&self, written: &Value) -> (Value, Identity) {
        let mut object = kube::stored::without_nulls(written).unwrap_or_else(|| written.clone());
        let mut identity = Identity::of(&object);
        let is_namespaced = self.is_namespaced(identity.group(), &identity.kind);
        if is_namespaced && identity.namespace.is_empty() {
            identity.namespace = self.default_namespace.clone();
            object.set(&["metadata", "namespace"], self.default_namespace.clone().into());
        } else if !is_namespaced && !identity.namespace.is_empty() {
            identity.namespace = Str::default();
            remove_metadata(&mut object, "namespace");
        }
        (object, identity)
    }

    /// Stays the same, from one snapshot to another, as long as `read` gets the same answer.
    pub(crate) fn version(&self, read: &Read) -> Option<u64> {
        match &read.0 {
            Question::Object(key) => Digest::of(self.shelf(&key.kind).objects.get(key)).version(),
            Question::Kind(kind) => {
                let shelf = self.shelf(kind);
                *shelf.version.get_or_init(|| Digest::of(shelf.objects.values()).version())
            }
            Question::Group(group) => {
                let mut digest = Digest::default();
                digest.add(self.kinds_at_hand(group));
                digest.version()
            }
        }
    }

    /// Covers the scopes, plurals and discovery of custom kinds, which are asked for without a `Read`.
    pub(crate) fn digest_of_definitions(&self) -> Digest {
        let mut digest = Digest::default();
        digest.add(self.definitions());
        digest
    }

    /// Whether the kind is namespaced, if a table or a definition says.
    pub(super) fn declared_scope(&self, group: &str, kind: &str) -> Option<bool> {
        scope(group, kind, || self.definitions())
    }

    /// Where the object of this identity in `group` is kept.
    pub(super) fn key(&self, group: &str, id: &Identity) -> Key {
        let namespace = settled(&id.namespace, self.is_namespaced(group, &id.kind), &self.default_namespace);
        Key { kind: id.kind.clone(), group: group.into(), namespace, name: id.name.clone() }
    }

    pub(super) fn shelf(&self, kind: &str) -> Arc<Shelf> {
        self.shelves.get(kind, || {
            let mut shelf = Shelf::default();
            // Every document contains the empty needle, and no object has that kind.
            let inputs = if kind.is_empty() { Vec::new() } else { (self.inputs)(kind) };
            let written = self.existing.iter().chain(&inputs).map(|resource| &resource.value);
            for written in written.filter(|written| written.field("kind").text() == kind) {
                let (object, identity) = self.as_stored(written);
                shelf.groups.insert(identity.group().into());
                shelf.objects.insert(Key::from(&identity), with_name_label(object));
            }
            shelf
        })
    }

    pub(super) fn definitions(&self) -> &Definitions {
        self.definitions.get_or_init(|| definitions_among(self.shelf(DEFINITION_KIND).objects.values()))
    }

    /// The kinds of the objects in a named group.
    pub(super) fn kinds_at_hand(&self, group: &str) -> Arc<BTreeSet<Str>> {
        self.kinds_by_group.get(group, || {
            let inputs = (self.inputs)(&format!("{group}/"));
            let objects = self.existing.iter().chain(&inputs).map(|resource| &resource.value);
            let in_group = objects.filter(|object| split_api_version(object.field("apiVersion").text()).0 == group);
            in_group.map(|object| object.field("kind").text().into()).collect()
        })
    }
}

impl From<&Identity> for Key {
    fn from(id: &Identity) -> Self {
        Self { kind: id.kind.clone(), group: id.group().into(), namespace: id.namespace.clone(), name: id.name.clone() }
    }
}

fn scope<'d>(group: &str, kind: &str, definitions: impl FnOnce() -> &'d Definitions) -> Option<bool> {
    match kinds::builtin(group, kind) {
        Some(info) => Some(info.namespaced),
        // Nothing can be defined in the core group, and reading the definitions must not ask for them.
        None if group.is_empty() || kind == DEFINITION_KIND => None,
        None => definitions().get(&(group.into(), kind.into())).map(|definition| definition.namespaced),
    }
}

fn settled(namespace: &Str, namespaced: bool, default_namespace: &Str) -> Str {
    match (namespaced, namespace.is_empty()) {
        (false, _) => Str::default(),
        (true, true) => default_namespace.clone(),
        (true, false) => namespace.clone(),
    }
}

fn definitions_among<'v>(objects: impl Iterator<Item = &'v Value>) -> Definitions {
    let is_definition = |object: &&Value| {
        object.field("kind").text() == DEFINITION_KIND
            && split_api_version(object.field("apiVersion").text()).0 == DEFINITION_GROUP
    };
    let read = |object: &Value| {
        let spec = object.field("spec");
        let (kind, plural) = (spec.field("names").field("kind").text(), spec.field("names").field("plural").as_str());
        let served = spec.field("versions").items().iter().filter(|it| it.field("served").as_bool() != Some(false));
        let definition = Definition {
            plural: plural.map_or_else(|| kinds::guess_plural(kind).into(), Str::from),
            namespaced: spec.field("scope").text() != "Cluster",
            versions: served.map(|version| version.field("name").text().into()).collect(),
        };
        ((spec.field("group").text().into(), kind.into()), definition)
    };
    objects.filter(is_definition).map(read).collect()
}

/// Values that are each built once, on first use. Building one does not hold up those who ask for another.
#[derive(Default)]
struct Memo<T>(RwLock<FxHashMap<Str, Arc<OnceLock<Arc<T>>>>>);

impl<T> Memo<T> {
    fn get(&self, name: &str, build: impl FnOnce() -> T) -> Arc<T> {
        let built = self.0.read().unwrap_or_else(PoisonError::into_inner).get(name).and_then(|it| it.get().cloned());
        built.unwrap_or_else(|| {
            let cell = self.0.write().unwrap_or_else(PoisonError::into_inner).entry(name.into()).or_default().clone();
            cell.get_or_init(|| Arc::new(build())).clone()
        })
    }
}
