//! Tells which rendered objects belong in a namespace.

use rustc_hash::FxHashMap;

use crate::kube::{kinds, split_api_version};
use crate::value::{Str, Value};

/// Which custom kinds are namespaced, by group and kind.
#[derive(Default)]
pub(super) struct Scopes(FxHashMap<(Str, Str), bool>);

impl Scopes {
    pub(super) fn learn_from<'a>(&mut self, objects: impl Iterator<Item = &'a Value>) {
        for definition in objects.filter(|object| object.field("kind").text() == "CustomResourceDefinition") {
            let spec = definition.field("spec");
            let key = (spec.field("group").text().into(), spec.field("names").field("kind").text().into());
            self.0.insert(key, spec.field("scope").text() != "Cluster");
        }
    }

    /// Without its CRD, a custom kind is taken to be namespaced, unless its name starts with `Cluster`.
    pub(super) fn is_namespaced(&self, object: &Value) -> bool {
        let (group, kind) = (split_api_version(object.field("apiVersion").text()).0, object.field("kind").text());
        let defined = || self.0.get(&(group.into(), kind.into())).copied();
        let known = kinds::builtin(group, kind).map(|info| info.namespaced).or_else(defined);
        known.unwrap_or(kind == "Cluster" || !kind.starts_with("Cluster"))
    }
}
