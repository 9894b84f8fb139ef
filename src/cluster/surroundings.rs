//! What the API server looks up while it gives an object its form.

use super::snapshot::{DEFINITION_GROUP, DEFINITION_KIND, Key};
use super::{Client, Snapshot};
use crate::schema::server::Surroundings;
use crate::value::{Str, Value};

fn definition_key(snapshot: &Snapshot<'_>, group: &str, kind: &str) -> Option<Key> {
    let name = snapshot.definition(group, kind)?.name.clone();
    Some(Key { kind: DEFINITION_KIND.into(), group: DEFINITION_GROUP.into(), namespace: Str::default(), name })
}

fn account_key(namespace: &str, name: &str) -> Key {
    Key { kind: "ServiceAccount".into(), group: Str::default(), namespace: namespace.into(), name: name.into() }
}

impl Surroundings for Snapshot<'_> {
    fn custom_definition(&self, group: &str, kind: &str) -> Option<Value> {
        self.kept_object(&definition_key(self, group, kind)?)
    }

    fn service_account(&self, namespace: &str, name: &str) -> Option<Value> {
        self.kept_object(&account_key(namespace, name))
    }

    fn is_namespaced(&self, group: &str, kind: &str) -> bool {
        Snapshot::is_namespaced(self, group, kind)
    }

    fn default_namespace(&self) -> Str {
        self.default_namespace.clone()
    }
}

/// As the snapshot, but it notes what it reads, and sees the trigger's writes.
impl Surroundings for Client<'_> {
    fn custom_definition(&self, group: &str, kind: &str) -> Option<Value> {
        let key = definition_key(self.snapshot(), group, kind)?;
        // Keeps the definition parsed, since every object of the kind needs it.
        self.snapshot().kept_object(&key);
        self.at(&key)
    }

    fn service_account(&self, namespace: &str, name: &str) -> Option<Value> {
        self.at(&account_key(namespace, name))
    }

    fn is_namespaced(&self, group: &str, kind: &str) -> bool {
        self.snapshot().is_namespaced(group, kind)
    }

    fn default_namespace(&self) -> Str {
        self.snapshot().default_namespace.clone()
    }
}
