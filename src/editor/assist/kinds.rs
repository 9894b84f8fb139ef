//! Kinds, plurals, groups and versions: of the document itself, and of what it names.

use super::{Offers, Part, last_key};
use crate::editor::Sort;
use crate::editor::cursor::{Cursor, Role};
use crate::kube::kinds;
use crate::kube::wildcard::matches;
use crate::schema::Schema;
use crate::schema::typed::{Definitions, Served};
use crate::value::{Step, Value};

const CLI_VERSION: &str = "cli.kyverno.io/v1alpha1";

/// The schema of a document of Kyverno's. What its header lacks is filled in, where the rest tells.
pub(super) fn identify(document: &mut Value) -> Option<Schema<'static>> {
    if document.field("kind").is_null() && matches!(document.field("apiVersion").text(), "" | CLI_VERSION) {
        let has = |key| document.get(key).is_some();
        let first = document.field("policies").items().first();
        let kind = match first {
            _ if has("results") || first.is_some_and(|first| first.as_str().is_some()) => "Test",
            _ if has("globalValues") || first.is_some() => "Values",
            _ => return None,
        };
        document.set(&["kind"], kind.into());
    }
    if document.field("apiVersion").is_null() {
        let (_, api_version) = Schema::kyverno_kinds().find(|(kind, _)| *kind == document.field("kind").text())?;
        document.set(&["apiVersion"], api_version.into());
    }
    Schema::kyverno(document.field("apiVersion").text(), document.field("kind").text())
}

/// The document's own `apiVersion` and `kind`.
pub(super) fn header(cursor: &Cursor) -> Option<Offers> {
    let (kind, api_version) = (cursor.document.field("kind").text(), cursor.document.field("apiVersion").text());
    let mut offers = Offers::new(0..cursor.text.len(), Part::Value);
    match (cursor.path.steps(), cursor.role) {
        ([], Role::Key { .. }) if kind.is_empty() || api_version.is_empty() => {
            let root = identify(&mut cursor.document.clone());
            let any = Schema::kyverno(CLI_VERSION, "Test").filter(|_| root.is_none())?;
            offers.part = Part::Key;
            for key in ["apiVersion", "kind"] {
                offers.add(key, Sort::Field, "string", any.describe(key)?);
            }
        }
        ([Step::Key(key)], Role::Value) if key == "kind" => {
            for (kind, own) in Schema::kyverno_kinds().filter(|(_, own)| api_version.is_empty() || *own == api_version)
            {
                offers.add(kind, Sort::Kind, own, "");
            }
        }
        ([Step::Key(key)], Role::Value) if key == "apiVersion" => {
            for (_, api_version) in Schema::kyverno_kinds().filter(|(own, _)| kind.is_empty() || *own == kind) {
                offers.add(api_version, Sort::Value, "", "");
            }
        }
        _ => return None,
    }
    Some(offers)
}

/// Adds what the field at the cursor can name. `owner` is the map that has the field.
pub(super) fn add_named(offers: &mut Offers, cursor: &Cursor, owner: &Value, definitions: &Definitions) {
    let key = last_key(cursor.path.steps());
    let is_in_rule =
        cursor.path.steps().iter().any(|step| matches!(step, Step::Key(key) if key.ends_with("esourceRules")));
    if key == "kinds" {
        let before = cursor.text.get(..cursor.offset).unwrap_or_default();
        offers.word = before.rfind('/').map_or(0, |slash| slash + 1)..cursor.word(|letter| letter != '/').end;
    }
    let allows = |key: &str, name: &str| {
        let listed = owner.field(key).items();
        listed.is_empty() || listed.iter().any(|pattern| matches(pattern.text(), name))
    };
    let builtin = kinds::all().filter(|info| info.group != "extensions").map(|info| Served {
        group: info.group,
        kind: info.kind,
        plural: info.plural,
        versions: info.current_versions().collect(),
    });
    for Served { group, kind, plural, versions } in definitions.kinds().chain(builtin) {
        for version in versions {
            let api_version = format!("{group}/{version}");
            let api_version = api_version.trim_start_matches('/');
            let agrees = |key: &str, own: &str| ["", own].contains(&owner.field(key).text());
            let (label, sort, detail) = match key {
                "kinds" | "kind" if agrees("apiVersion", api_version) => (kind, Sort::Kind, api_version),
                "apiVersion" if agrees("kind", kind) => (api_version, Sort::Value, ""),
                "apiGroups" => (group, Sort::Value, ""),
                "apiVersions" if allows("apiGroups", group) => (version, Sort::Value, ""),
                "resources" if is_in_rule && allows("apiGroups", group) => (plural, Sort::Kind, api_version),
                _ => continue,
            };
            let description =
                if sort == Sort::Kind { format!("The kind `{kind}`, served as `{plural}`.") } else { String::new() };
            offers.add(label, sort, detail, &description);
        }
    }
}
