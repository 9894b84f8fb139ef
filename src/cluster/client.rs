//! One trigger's view of the cluster: the snapshot under its own writes.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use super::listing::Listing;
use super::metadata::with_server_metadata_of;
use super::reads::{Question, Read};
use super::snapshot::Key;
use super::{Error, ListQuery, Snapshot, merge_by_field, ownership, without_server_metadata};
use crate::kube::{Identity, kinds, split_api_version};
use crate::value::{Arrange, List, Str, Value};

/// Returns objects in their stored form. Versions are ignored, so an object comes back in the one it was written in.
pub(crate) struct Client<'a> {
    snapshot: &'a Snapshot<'a>,
    /// `None` marks a deleted object.
    writes: RefCell<BTreeMap<Key, Option<Value>>>,
    /// `None` unless they are asked for.
    reads: RefCell<Option<Vec<Read>>>,
    /// How many objects, and how many bytes, the trigger's rules have asked to generate.
    pub(crate) generated: Cell<(usize, usize)>,
}

impl<'a> Client<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot<'a>) -> Self {
        Self { snapshot, writes: RefCell::default(), reads: RefCell::default(), generated: Cell::default() }
    }

    /// What `work` asks of the snapshot through this client.
    pub(crate) fn reads_during(&self, work: impl FnOnce()) -> Vec<Read> {
        self.reads.replace(Some(Vec::new()));
        work();
        self.reads.take().unwrap_or_default()
    }

    pub(crate) fn has_writes(&self) -> bool {
        !self.writes.borrow().is_empty()
    }

    fn note(&self, question: impl FnOnce() -> Question) {
        if let Some(reads) = self.reads.borrow_mut().as_mut() {
            let read = Read(question());
            if reads.last() != Some(&read) {
                reads.push(read);
            }
        }
    }

    pub(crate) fn snapshot(&self) -> &'a Snapshot<'a> {
        self.snapshot
    }

    /// An empty `api_version` means the built-in kind of that name, else any group. An empty namespace is the default.
    pub(crate) fn get(&self, id: &Identity) -> Result<Value, Error> {
        self.find(id).map(|(_, object)| object)
    }

    /// Sorted by namespace, then name. Triggers that ask alike share one list, unless they have written to it.
    pub(crate) fn list(&self, query: &ListQuery<'_>) -> List {
        self.note(|| Question::Kind(query.kind.into()));
        let groups = self.groups(query.api_version, query.kind);
        if let (1, Some(only)) = (groups.len(), groups.first()) {
            return self.list_in(only, query);
        }
        let mut found: List = groups.iter().flat_map(|group| self.list_in(group, query)).collect();
        found.make_mut().arrange_by_key(|object| {
            let Identity { namespace, name, .. } = Identity::of(object);
            (namespace, name)
        });
        found
    }

    fn list_in(&self, group: &Str, query: &ListQuery<'_>) -> List {
        let namespace = if self.snapshot.is_namespaced(group, query.kind) { query.namespace } else { "" };
        let (shelf, writes) = (self.snapshot.shelf(query.kind), self.writes.borrow());
        let Listing { positions, objects } = self.snapshot.listing(&shelf, group, &ListQuery { namespace, ..*query });
        let first = Key { kind: query.kind.into(), group: group.clone(), namespace: namespace.into(), name: "".into() };
        let is_within = |key: &Key| {
            key.kind == first.kind && key.group == first.group && (namespace.is_empty() || key.namespace == namespace)
        };
        let key_at = |position: &usize| shelf.objects.get(*position).map(|(key, _)| key);
        // Set by the first write that shows in the list, with how many of `objects` are dealt with.
        let mut merged: Option<(List, usize)> = None;
        for (key, written) in writes.range(&first..).take_while(|(key, _)| is_within(key)) {
            let place = positions.partition_point(|position| key_at(position) < Some(key));
            let replaces = positions.get(place).and_then(key_at) == Some(key);
            let own = written.clone().filter(|_| query.fits(key)).and_then(|object| query.take(object));
            if replaces || own.is_some() {
                let (list, done) = merged.get_or_insert_with(|| (List::with_capacity(objects.len() + 1), 0));
                list.extend_from_slice(objects.get(*done..place).unwrap_or_default());
                list.extend(own);
                *done = place + usize::from(replaces);
            }
        }
        let Some((mut list, done)) = merged else { return objects };
        list.extend_from_slice(objects.get(done..).unwrap_or_default());
        list
    }

    /// The kind behind a plural: built in, defined, or guessed from the objects at hand.
    pub(crate) fn kind_of(&self, group: &str, plural: &str) -> Option<Str> {
        let builtin = kinds::all().find(|info| info.plural == plural && info.group == group);
        if builtin.is_some() || group.is_empty() {
            return builtin.map(|info| Str::new_static(info.kind));
        }
        let mut definitions = self.snapshot.definitions().iter();
        let defined = definitions.find(|((own, _), definition)| own == group && definition.plural == plural);
        defined.map(|((_, kind), _)| kind.clone()).or_else(|| {
            self.note(|| Question::Group(group.into()));
            let (shared, writes) = (self.snapshot.kinds_at_hand(group), self.writes.borrow());
            let own = writes.keys().filter(|key| key.group == group).map(|key| &key.kind);
            shared.iter().chain(own).find(|kind| self.snapshot.plural(group, kind) == plural).cloned()
        })
    }

    pub(crate) fn create(&self, object: &Value) -> Result<Value, Error> {
        let (object, key) = self.admit(object)?;
        if self.at(&key).is_some() {
            return Err(Error::AlreadyExists(format!("{} already exists", self.describe(&key))));
        }
        Ok(self.store(key, without_server_metadata(&object)))
    }

    /// Replaces an object. What the server set stays: its metadata, and a `status` that `object` leaves out.
    pub(crate) fn update(&self, object: &Value) -> Result<Value, Error> {
        let (mut object, key) = self.admit(object)?;
        let live = self.at(&key).ok_or_else(|| self.not_found(&key))?;
        if let (Some(status), None) = (live.get("status"), object.get("status")) {
            object.set(&["status"], status.clone());
        }
        Ok(self.store(key, with_server_metadata_of(&live, &object)))
    }

    /// A forced server-side apply, which creates an absent object. It reads `managedFields` and does not rewrite them.
    pub(crate) fn apply(&self, object: &Value, manager: &str) -> Result<Value, Error> {
        let (object, key) = self.admit(object)?;
        let applied = without_server_metadata(&object);
        let merged = match self.at(&key) {
            Some(live) => merge_by_field(&ownership::without_abandoned(&live, &applied, manager), &applied),
            None => applied,
        };
        Ok(self.store(key, merged))
    }

    /// Returns the object as it was.
    pub(crate) fn delete(&self, id: &Identity) -> Result<Value, Error> {
        let (key, object) = self.find(id)?;
        self.writes.borrow_mut().insert(key, None);
        Ok(object)
    }

    fn find(&self, id: &Identity) -> Result<(Key, Value), Error> {
        let groups = self.groups(&id.api_version, &id.kind);
        let mut keys = groups.iter().map(|group| self.snapshot.key(group, id));
        let found = keys.find_map(|key| self.at(&key).map(|object| (key, object)));
        found.ok_or_else(|| self.not_found(&self.snapshot.key(groups.first().map_or("", Str::as_str), id)))
    }

    /// The groups in which to look for a kind.
    fn groups(&self, api_version: &str, kind: &str) -> BTreeSet<Str> {
        if !api_version.is_empty() {
            return [split_api_version(api_version).0.into()].into();
        }
        if let Some(info) = kinds::named(kind) {
            return [Str::new_static(info.group)].into();
        }
        self.note(|| Question::Kind(kind.into()));
        let mut groups = self.snapshot.shelf(kind).groups.clone();
        groups.extend(self.writes.borrow().keys().filter(|key| key.kind == kind).map(|key| key.group.clone()));
        groups
    }

    fn at(&self, key: &Key) -> Option<Value> {
        self.note(|| Question::Object(key.clone()));
        let written = self.writes.borrow().get(key).cloned();
        written.unwrap_or_else(|| self.snapshot.object(key))
    }

    fn admit(&self, object: &Value) -> Result<(Value, Key), Error> {
        let (object, id) = self.snapshot.as_stored(object);
        let required = [("apiVersion", &id.api_version), ("kind", &id.kind), ("metadata.name", &id.name)];
        match required.iter().find(|(_, text)| text.is_empty()) {
            Some((field, _)) => {
                let kind = if id.kind.is_empty() { "Object" } else { &id.kind };
                Err(Error::Invalid(format!("{kind} \"{}\" is invalid: {field}: Required value", id.name)))
            }
            None => Ok((object, Key::from(&id))),
        }
    }

    fn store(&self, key: Key, object: Value) -> Value {
        self.writes.borrow_mut().insert(key, Some(object.clone()));
        object
    }

    fn not_found(&self, key: &Key) -> Error {
        Error::NotFound(format!("{} not found", self.describe(key)))
    }

    /// As in `deployments.apps "web"`.
    fn describe(&self, key: &Key) -> String {
        let dot = if key.group.is_empty() { "" } else { "." };
        format!("{}{dot}{} \"{}\"", self.snapshot.plural(&key.group, &key.kind), key.group, key.name)
    }
}
