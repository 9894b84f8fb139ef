//! The discovery documents: which groups, versions and kinds the cluster serves.

use std::collections::BTreeMap;

use super::{Error, Snapshot};
use crate::kube::kinds::{self, is_stable};
use crate::kube::split_api_version;
use crate::value::{Arrange, Map, Value, object};

struct Served<'s> {
    group: &'s str,
    version: &'s str,
    kind: &'s str,
    plural: &'s str,
    namespaced: bool,
}

/// Each built-in kind in its preferred version, since the table also holds removed ones, and each defined kind.
fn served<'s>(snapshot: &'s Snapshot<'_>) -> Vec<Served<'s>> {
    let mut all = Vec::new();
    for info in kinds::all().filter(|info| info.group != "extensions") {
        let kinds::KindInfo { group, kind, plural, namespaced, .. } = *info;
        all.extend(info.current_versions().map(|version| Served { group, version, kind, plural, namespaced }));
    }
    for ((group, kind), definition) in snapshot.definitions() {
        if kinds::builtin(group, kind).is_none() {
            let (plural, namespaced) = (definition.plural.as_str(), definition.namespaced);
            all.extend(definition.versions.iter().map(|version| Served { group, version, kind, plural, namespaced }));
        }
    }
    all
}

/// `/apis`
pub(super) fn groups(snapshot: &Snapshot<'_>) -> Value {
    let groups: Value = described_groups(snapshot).values().cloned().collect();
    object! { "apiVersion" => "v1", "kind" => "APIGroupList", "groups" => groups }
}

/// `/apis/GROUP`
pub(super) fn group(snapshot: &Snapshot<'_>, name: &str) -> Result<Value, Error> {
    let mut group = described_groups(snapshot).remove(name).ok_or_else(Error::unknown_path)?;
    group.set(&["apiVersion"], "v1".into());
    group.set(&["kind"], "APIGroup".into());
    Ok(group)
}

fn described_groups(snapshot: &Snapshot<'_>) -> Map {
    let mut versions_by_group: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for served in served(snapshot).iter().filter(|served| !served.group.is_empty()) {
        versions_by_group.entry(served.group).or_default().push(served.version);
    }
    let describe = |(name, mut versions): (&str, Vec<&str>)| {
        versions.arrange_by_key(|version| std::cmp::Reverse((is_stable(version), version.contains("beta"), *version)));
        versions.dedup();
        let entry = |version| object! { "groupVersion" => format!("{name}/{version}"), "version" => version };
        let versions: Vec<Value> = versions.into_iter().map(entry).collect();
        let preferred = versions.first().cloned().unwrap_or_default();
        (name.into(), object! { "name" => name, "versions" => versions, "preferredVersion" => preferred })
    };
    versions_by_group.into_iter().map(describe).collect()
}

/// `/api/v1` and `/apis/GROUP/VERSION`
pub(super) fn resources(snapshot: &Snapshot<'_>, api_version: &str) -> Result<Value, Error> {
    let mut kinds = served(snapshot);
    kinds.retain(|served| (served.group, served.version) == split_api_version(api_version));
    if kinds.is_empty() {
        return Err(Error::unknown_path());
    }
    kinds.arrange_by_key(|served| served.plural);
    let describe = |served: &Served<'_>| {
        object! {
            "name" => served.plural,
            "singularName" => served.kind.to_lowercase(),
            "namespaced" => served.namespaced,
            "kind" => served.kind,
        }
    };
    let resources: Value = kinds.iter().map(describe).collect();
    Ok(
        object! { "apiVersion" => "v1", "kind" => "APIResourceList", "groupVersion" => api_version, "resources" => resources },
    )
}
