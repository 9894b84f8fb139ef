//! What the cluster holds before any write: the existing objects, and the checked resources.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{Indexes, Listing, ListingKey};
use super::metadata::{label_with_name, remove_metadata};
use super::reads::{Digest, Question, Read};
use super::{Existing, Recent};
use crate::kube::conversion::{self, GroupVersion};
use crate::kube::{Identity, Resource, kinds, split_api_version};
use crate::value::{Arrange, Str, Value};

pub(super) const DEFINITION_GROUP: &str = "apiextensions.k8s.io";
pub(super) const DEFINITION_KIND: &str = "CustomResourceDefinition";

/// Shared by all threads. The checked resources stream past, so those of a kind are read again on its first lookup.
pub(crate) struct Snapshot<'a> {
    existing: Vec<Existing>,
    inputs: &'a (dyn Fn(&str) -> Vec<Resource> + Sync),
    pub(super) default_namespace: Str,
    /// Positions in `existing`.
    by_key: OnceLock<FxHashMap<Key, usize>>,
    by_label: Memo<FxHashMap<Str, Vec<usize>>>,
    /// The objects that were parsed last, so that one that every trigger looks up is seldom parsed again.
    recent: Recent<usize, Value>,
    pub(super) listings: Recent<ListingKey, Listing>,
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
    /// In the order of the keys.
    pub(super) objects: Vec<(Key, Slot)>,
    pub(super) indexes: Indexes,
    version: OnceLock<Option<u64>>,
}

impl Shelf {
    fn slot(&self, key: &Key) -> Option<&Slot> {
        let position = self.objects.binary_search_by(|(own, _)| own.cmp(key)).ok()?;
        self.objects.get(position).map(|(_, slot)| slot)
    }
}

pub(super) enum Slot {
    Parsed(Value),
    /// An existing object that is kept as text: its position, and its value once it has been kept.
    Unparsed(usize, OnceLock<Value>),
}

/// What a CustomResourceDefinition says of its kind.
#[derive(Hash)]
pub(super) struct Definition {
    /// That of the CustomResourceDefinition.
    pub(super) name: Str,
    pub(super) plural: Str,
    pub(super) namespaced: bool,
    pub(super) versions: Vec<Str>,
    /// The API server converts to these too.
    unserved_versions: Vec<Str>,
    has_conversion_webhook: bool,
}

/// By group and kind.
type Definitions = BTreeMap<(Str, Str), Definition>;

impl<'a> Snapshot<'a> {
    /// Of `existing` objects with one identity, the last wins. `inputs(needle)` returns the checked resources from the
    /// documents whose text contains `needle`; it is called only for a lookup, and at most once for each needle.
    pub(crate) fn new(
        mut existing: Vec<Existing>,
        inputs: &'a (dyn Fn(&str) -> Vec<Resource> + Sync),
        default_namespace: Str,
    ) -> Self {
        let mut is_last = last_of_each_identity(&existing, &default_namespace).into_iter();
        existing.retain(|_| is_last.next() == Some(true));
        Self {
            existing,
            inputs,
            default_namespace,
            by_key: OnceLock::new(),
            by_label: Memo::default(),
            recent: Recent::default(),
            listings: Recent::default(),
            definitions: OnceLock::new(),
            shelves: Memo::default(),
            kinds_by_group: Memo::default(),
        }
    }

    /// The existing objects as written, in the given order, without duplicates.
    pub(crate) fn existing(&self) -> &[Existing] {
        &self.existing
    }

    /// The stored form of an existing object, whatever the checked resources hold: a request's `oldObject`.
    pub(crate) fn existing_object(&self, id: &Identity) -> Option<Value> {
        self.position(id).map(|position| self.stored_at(position))
    }

    /// Whether the existing objects or the checked resources have one of this identity.
    pub(crate) fn holds(&self, id: &Identity) -> bool {
        self.shelf(&id.kind).slot(&self.key(id.group(), id)).is_some()
    }

    /// Where an object is among the `existing` ones.
    pub(crate) fn position(&self, id: &Identity) -> Option<usize> {
        let by_key = self.by_key.get_or_init(|| {
            self.existing.iter().map(|object| self.key(object.identity.group(), &object.identity)).zip(0..).collect()
        });
        by_key.get(&self.key(id.group(), id)).copied()
    }

    /// The existing objects, as written, whose label `key` is `text`. None has the empty text.
    pub(crate) fn existing_with_label(&self, key: &str, text: &str) -> Vec<Value> {
        if text.is_empty() {
            return Vec::new();
        }
        let by_text = self.by_label.get(key, || {
            let mut by_text = FxHashMap::<Str, Vec<usize>>::default();
            for (position, object) in self.existing.iter().enumerate() {
                if let Some(text) = object.value().field("metadata").field("labels").field(key).as_str() {
                    by_text.entry(text.into()).or_default().push(position);
                }
            }
            by_text
        });
        let positions = by_text.get(text).into_iter().flatten();
        positions.filter_map(|position| self.existing.get(*position)).map(Existing::value).collect()
    }

    fn stored_at(&self, position: usize) -> Value {
        let parse =
            |object: &Existing| self.recent.keep(position, self.as_stored(&object.value()).0, object.unparsed_bytes());
        self.recent.find(&position).or_else(|| self.existing.get(position).map(parse)).unwrap_or_default()
    }

    pub(super) fn unparsed_bytes(&self, slot: &Slot) -> usize {
        let Slot::Unparsed(position, _) = slot else { return 0 };
        self.existing.get(*position).map_or(0, Existing::unparsed_bytes)
    }

    /// The object as a lookup finds it. With `keep`, it stays parsed for the rest of the run.
    pub(super) fn open(&self, slot: &Slot, keep: bool) -> Value {
        match slot {
            Slot::Parsed(object) => object.clone(),
            Slot::Unparsed(position, kept) => {
                let parse = || self.stored_at(*position);
                if keep { kept.get_or_init(parse).clone() } else { kept.get().cloned().unwrap_or_else(parse) }
            }
        }
    }

    pub(super) fn object(&self, key: &Key) -> Option<Value> {
        self.shelf(&key.kind).slot(key).map(|slot| self.open(slot, false))
    }

    /// As `object`, for one that is needed again and again.
    pub(super) fn kept_object(&self, key: &Key) -> Option<Value> {
        self.shelf(&key.kind).slot(key).map(|slot| self.open(slot, true))
    }

    pub(super) fn objects<'s>(&'s self, shelf: &'s Shelf) -> impl Iterator<Item = Value> {
        shelf.objects.iter().map(|(_, slot)| self.open(slot, false))
    }

    /// A kind that nothing declares counts as namespaced.
    pub(crate) fn is_namespaced(&self, group: &str, kind: &str) -> bool {
        self.declared_scope(group, kind).unwrap_or(true)
    }

    pub(crate) fn plural(&self, group: &str, kind: &str) -> Str {
        let builtin = kinds::builtin(group, kind).map(|info| Str::new_static(info.plural));
        let declared = builtin.or_else(|| Some(self.definition(group, kind)?.plural.clone()));
        declared.unwrap_or_else(|| kinds::guess_plural(kind).into())
    }

    /// The other versions of a kind, which `matchPolicy: Equivalent` takes for the same resource.
    pub(crate) fn equivalents(&self, group: &str, version: &str, kind: &str) -> Vec<GroupVersion> {
        if let Some(info) = kinds::builtin(group, kind) {
            return conversion::equivalents(info, version);
        }
        let own = self.definition(group, kind).filter(|own| own.versions.iter().any(|served| served == version));
        let all = own.into_iter().flat_map(|own| own.versions.iter().chain(&own.unserved_versions));
        all.filter(|other| *other != version).map(|other| GroupVersion::new(group, other)).collect()
    }

    /// Whether a webhook converts between the versions of a kind. `None` if nothing declares the kind.
    pub(crate) fn has_conversion_webhook(&self, group: &str, kind: &str) -> Option<bool> {
        let builtin = kinds::builtin(group, kind).map(|_| false);
        builtin.or_else(|| Some(self.definition(group, kind)?.has_conversion_webhook))
    }

    pub(super) fn definition(&self, group: &str, kind: &str) -> Option<&Definition> {
        self.definitions().get(&(group.into(), kind.into()))
    }

    /// The object as the API server would hand it to a webhook: without nulls, and in a namespace if it can have one.
    /// A Namespace has its name as a label.
    pub(crate) fn as_stored(&self, written: &Value) -> (Value, Identity) {
        let mut object = crate::schema::stored::without_nulls(written).unwrap_or_else(|| written.clone());
        let identity = self.identity_of(&object);
        match (object.field("metadata").field("namespace").text().is_empty(), identity.namespace.is_empty()) {
            (true, false) => object.set(&["metadata", "namespace"], identity.namespace.clone().into()),
            (false, true) => remove_metadata(&mut object, "namespace"),
            _ => {}
        }
        if identity.kind == "Namespace" && identity.api_version == "v1" {
            object = label_with_name(object);
        }
        (object, identity)
    }

    /// That of the object as it is stored.
    pub(crate) fn identity_of(&self, written: &Value) -> Identity {
        let mut identity = Identity::of(written);
        if !self.is_namespaced(identity.group(), &identity.kind) {
            identity.namespace = Str::default();
        } else if identity.namespace.is_empty() {
            identity.namespace = self.default_namespace.clone();
        }
        identity
    }

    /// Stays the same, from one snapshot to another, as long as `read` gets the same answer.
    pub(crate) fn version(&self, read: &Read) -> Option<u64> {
        match &read.0 {
            Question::Object(key) => Digest::of(&self.object(key)).version(),
            Question::Kind(kind) => {
                let shelf = self.shelf(kind);
                *shelf.version.get_or_init(|| Digest::of(&self.objects(&shelf).collect::<Vec<_>>()).version())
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
            let parsed = |written: &Value| Slot::Parsed(self.as_stored(written).0);
            let mut put = |identity: &Identity, slot| {
                shelf.groups.insert(identity.group().into());
                shelf.objects.push((self.key(identity.group(), identity), slot));
            };
            for (position, object) in self.existing.iter().enumerate().filter(|(_, it)| it.identity.kind == kind) {
                let is_text = object.unparsed_bytes() > 0;
                put(
                    &object.identity,
                    if is_text { Slot::Unparsed(position, OnceLock::new()) } else { parsed(&object.value()) },
                );
            }
            for input in inputs.iter().filter(|input| input.value.field("kind").text() == kind) {
                put(&Identity::of(&input.value), parsed(&input.value));
            }
            // Of two with one key, the later counts.
            shelf.objects.reverse();
            shelf.objects.arrange_by(|(left, _), (right, _)| left.cmp(right));
            shelf.objects.dedup_by(|(left, _), (right, _)| left == right);
            shelf
        })
    }

    pub(super) fn definitions(&self) -> &Definitions {
        self.definitions.get_or_init(|| definitions_among(self.objects(&self.shelf(DEFINITION_KIND))))
    }

    /// The kinds of the objects in a named group.
    pub(super) fn kinds_at_hand(&self, group: &str) -> Arc<BTreeSet<Str>> {
        self.kinds_by_group.get(group, || {
            let inputs = (self.inputs)(&format!("{group}/"));
            let existing = self.existing.iter().map(|object| object.identity.clone());
            let all = existing.chain(inputs.iter().map(|input| Identity::of(&input.value)));
            all.filter(|identity| identity.group() == group).map(|identity| identity.kind).collect()
        })
    }
}

impl From<&Identity> for Key {
    fn from(id: &Identity) -> Self {
        Self { kind: id.kind.clone(), group: id.group().into(), namespace: id.namespace.clone(), name: id.name.clone() }
    }
}

/// For each object, whether no later one has its identity.
fn last_of_each_identity(existing: &[Existing], default_namespace: &Str) -> Vec<bool> {
    let definitions = LazyCell::new(|| {
        definitions_among(existing.iter().filter(|it| it.identity.kind == DEFINITION_KIND).map(Existing::value))
    });
    let mut seen = FxHashSet::with_capacity_and_hasher(existing.len(), Default::default());
    let is_new = |object: &Existing| {
        let mut key = Key::from(&object.identity);
        let namespaced = scope(&key.group, &key.kind, || &definitions).unwrap_or(true);
        key.namespace = settled(&key.namespace, namespaced, default_namespace);
        seen.insert(key)
    };
    let mut is_last: Vec<bool> = existing.iter().rev().map(is_new).collect();
    is_last.reverse();
    is_last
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

fn definitions_among(objects: impl Iterator<Item = Value>) -> Definitions {
    let is_definition = |object: &Value| {
        object.field("kind").text() == DEFINITION_KIND
            && split_api_version(object.field("apiVersion").text()).0 == DEFINITION_GROUP
    };
    let read = |object: Value| {
        let spec = object.field("spec");
        let (kind, plural) = (spec.field("names").field("kind").text(), spec.field("names").field("plural").as_str());
        let versions = |are_served: bool| {
            let all = spec.field("versions").items().iter();
            let chosen = all.filter(|it| it.field("served").as_bool().unwrap_or(true) == are_served);
            chosen.map(|version| version.field("name").text().into()).collect()
        };
        let definition = Definition {
            name: object.field("metadata").field("name").text().into(),
            plural: plural.map_or_else(|| kinds::guess_plural(kind).into(), Str::from),
            namespaced: spec.field("scope").text() != "Cluster",
            versions: versions(true),
            unserved_versions: versions(false),
            has_conversion_webhook: spec.field("conversion").field("strategy").text() == "Webhook",
        };
        ((spec.field("group").text().into(), kind.into()), definition)
    };
    objects.filter(is_definition).map(read).collect()
}

/// Values that are each built once, on first use. Building one does not hold up those who ask for another.
#[derive(Default)]
pub(super) struct Memo<T>(RwLock<FxHashMap<Str, Arc<OnceLock<Arc<T>>>>>);

impl<T> Memo<T> {
    pub(super) fn has_room_for(&self, name: &str, most: usize) -> bool {
        let built = self.0.read().unwrap_or_else(PoisonError::into_inner);
        built.len() < most || built.contains_key(name)
    }

    pub(super) fn get(&self, name: &str, build: impl FnOnce() -> T) -> Arc<T> {
        let built = self.0.read().unwrap_or_else(PoisonError::into_inner).get(name).and_then(|it| it.get().cloned());
        built.unwrap_or_else(|| {
            let cell = self.0.write().unwrap_or_else(PoisonError::into_inner).entry(name.into()).or_default().clone();
            cell.get_or_init(|| Arc::new(build())).clone()
        })
    }
}
