//! What the API server looks up while it gives an object its form.

use super::Snapshot;
use super::snapshot::{DEFINITION_GROUP, DEFINITION_KIND, Key};
use crate::schema::server::Surroundings;
use crate::value::{Str, Value};

impl Surroundings for Snapshot<'_> {
    fn custom_definition(&self, group: &str, kind: &str) -> Option<Value> {
        let name = self.definition(group, kind)?.name.clone();
        self.kept_object(&Key { kind: DEFINITION_KIND.into(), group: DEFINITION_GROUP.into(), name, ..Key::default() })
    }

    fn service_account(&self, namespace: &str, name: &str) -> Option<Value> {
        let (namespace, name) = (namespace.into(), name.into());
        self.kept_object(&Key { kind: "ServiceAccount".into(), namespace, name, ..Key::default() })
    }

    fn is_namespaced(&self, group: &str, kind: &str) -> bool {
        Snapshot::is_namespaced(self, group, kind)
    }

    fn default_namespace(&self) -> Str {
        self.default_namespace.clone()
    }
}
