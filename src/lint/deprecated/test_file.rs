//! What is outdated in a test, and the tidying that only `fix test` does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Outdated, field, move_into_list, remove, replace, set};
use crate::policy::model::{Site, Sited};
use crate::source::Diagnostic;
use crate::value::Value;
use crate::yaml::Change;

/// The fields of a result that the Kyverno CLI no longer reads, with their heirs.
const REMOVED: [(&str, &str); 3] =
    [("status", "result"), ("resource", "resources"), ("patchedResource", "patchedResources")];

/// `test` is as written, and so may lack its kind.
pub(in crate::lint) fn outdated(test: &Value) -> Vec<Outdated> {
    let (root, mut found) = (Site::root(test), Vec::new());
    let [name, metadata, payload, payloads] =
        ["name", "metadata", "jsonPayload", "jsonPayloads"].map(|key| root.caseless_field(key));
    field(&name, "use `metadata.name`", &mut found, &|| {
        let mut named = metadata.written().clone();
        if !metadata.caseless_field("name").is_given() {
            named.set(&["name"], name.written().clone());
        }
        Ok([header(test, "Test"), replace(&name, &metadata, &named)].concat())
    });
    field(&payload, "list it in `jsonPayloads`", &mut found, &|| {
        Ok(if payloads.is_set() { vec![remove(&payload)] } else { move_into_list(&payload, &payloads) })
    });
    for result in root.caseless_field("results").items() {
        for [old, new] in REMOVED.map(|(old, new)| [old, new].map(|key| result.caseless_field(key))) {
            let rewrite = match new.key().eq_ignore_ascii_case("resources") {
                _ if !old.is_given() => continue,
                true if !new.is_set() => Ok(move_into_list(&old, &new)),
                false if !new.is_set() => Ok(replace(&old, &new, old.written())),
                _ => Err("both are set"),
            };
            let finding = Diagnostic::error("removed-field", format!("`{}` is no longer read", old.key()));
            found.push(Outdated { finding: finding.with_help(format!("use `{}`", new.key())), site: old, rewrite });
        }
    }
    found
}

/// Gives a file of the Kyverno CLI the `apiVersion` and `kind` that it lacks.
pub(crate) fn header(file: &Value, kind: &str) -> Vec<Change> {
    let root = Site::root(file);
    let fields = [("apiVersion", "cli.kyverno.io/v1alpha1"), ("kind", kind)];
    let fields = fields.map(|(key, value)| (root.caseless_field(key), value));
    let missing = fields.iter().filter(|(field, _)| !field.is_set() && root.is_map());
    missing.map(|(field, value)| set(field, &(*value).into())).collect()
}

/// Completes the head of a test, and drops repeated resources. To `compress` joins results that differ only in those.
pub(crate) fn tidy(test: &Value, file_name: &str, compress: bool) -> Vec<Change> {
    let (root, mut changes) = (Site::root(test), header(test, "Test"));
    let (name, results) = (root.caseless_field("metadata").caseless_field("name"), root.caseless_field("results"));
    if !name.is_given() && !root.caseless_field("name").is_given() {
        changes.push(set(&name, &file_name.into()));
    }
    let mut kept: Vec<(Site, Vec<Value>)> = Vec::new();
    let (mut places, mut listed) = (FxHashMap::default(), FxHashSet::default());
    for result in results.items() {
        let (names, mut place) = (result.caseless_field("resources"), kept.len());
        // A result that names no resource is about all of them.
        if compress && names.items().next().is_some() {
            place = *places.entry(result.without(&[&names]).written().to_key()).or_insert(place);
        }
        kept.extend((place == kept.len()).then(|| (result.clone(), Vec::new())));
        if let Some((_, own)) = kept.get_mut(place) {
            own.extend(names.written().items().iter().filter(|name| listed.insert((place, name.to_key()))).cloned());
        }
    }
    let joined = kept.into_iter().map(|(result, names)| {
        let mut joined = result.written().clone();
        if !names.is_empty() {
            joined.set(&[result.caseless_field("resources").key()], names.into());
        }
        joined
    });
    let joined: Value = joined.collect();
    changes.extend((joined.items() != results.written().items()).then(|| set(&results, &joined)));
    changes
}
