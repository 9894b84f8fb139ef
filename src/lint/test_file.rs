//! Checks a test: its fields, the files that it names, and the policies and rules that its results name.

use super::site::{Mark, Notes, Site};
use crate::kube::Resource;
use crate::policy::schema;
use crate::policy::{self, PolicyInfo, autogen};
use crate::source::Diagnostic;
use crate::source::spelling::suggest;

/// The fields that name files, of a test and of the entries of its lists.
const FILE_FIELDS: [&str; 13] = [
    "policies",
    "resources",
    "exceptions",
    "variables",
    "userinfo",
    "context",
    "clusterResources",
    "paramResources",
    "targetResources",
    "jsonPayload",
    "jsonPayloads",
    "httpPayloads",
    "envoyPayloads",
];
const RESULT_FILE_FIELDS: [&str; 4] =
    ["patchedResources", "generatedResource", "generatedResources", "cloneSourceResource"];

/// The files beside a test, by the names that it gives them.
pub(crate) trait TestFolder {
    fn has(&self, name: &str) -> bool;

    /// `None` if some of it cannot be read.
    fn objects(&self, name: &str) -> Option<Vec<Resource>>;
}

pub(super) fn check(file: &Resource, folder: &dyn TestFolder) -> Vec<Diagnostic> {
    let (root, structure) = (Site::root(&file.value), schema::check(file));
    let is_known = structure.is_some();
    let mut notes = Notes::new(&file.origin, structure.unwrap_or_default());
    let kind = root.field("kind");
    if !is_known {
        let message = format!("`{}` has no kind `{}`", root.field("apiVersion").text(), kind.text());
        let help = "use `cli.kyverno.io/v1alpha1`, with `Test`, `Values`, `UserInfo`, `Context` or `ClusterResource`";
        // Upstream quirk: it reads these files without a look at their kind.
        notes.warn(Mark::Value(&kind), "unknown-kind", message, help);
    } else if kind.text() == "Test" {
        files(&root, &FILE_FIELDS, folder, &mut notes);
        field(&root, "results").items().for_each(|result| files(&result, &RESULT_FILE_FIELDS, folder, &mut notes));
        field(&root, "globalContextEntries")
            .items()
            .for_each(|one| files(&one, &["resourceFiles"], folder, &mut notes));
        results(&root, folder, &mut notes);
    }
    notes.finish()
}

/// Upstream quirk: Go's JSON decoder reads a test, and it ignores case.
fn field<'a>(owner: &Site<'a>, name: &'a str) -> Site<'a> {
    owner.entries().find(|entry| entry.key.eq_ignore_ascii_case(name)).unwrap_or_else(|| owner.field(name))
}

fn files<'a>(owner: &Site<'a>, keys: &[&'a str], folder: &dyn TestFolder, notes: &mut Notes<'_>) {
    for file in keys.iter().map(|key| field(owner, key)).flat_map(|named| named.items().chain([named])) {
        let name = file.text();
        if name.contains("://") {
            let message = format!("`{name}` is a URL, and kyverno-rs never uses the network");
            notes.warn(Mark::Value(&file), "remote-file", message, "download it, and give its path");
        } else if !name.is_empty() && !folder.has(name) {
            let help = "give the path from the folder of the test";
            notes.refuse(Mark::Value(&file), "missing-path", format!("`{name}` does not exist"), help);
        }
    }
}

fn results(test: &Site<'_>, folder: &dyn TestFolder, notes: &mut Notes<'_>) {
    let objects: Option<Vec<_>> = field(test, "policies").items().map(|name| folder.objects(name.text())).collect();
    // What cannot be read may hold any policy.
    let Some(objects) = objects else { return };
    let policies: Vec<_> =
        objects.iter().flatten().filter(|object| policy::is_policy(&object.value)).map(PolicyInfo::of).collect();
    for result in field(test, "results").items() {
        let (name, rule) = (field(&result, "policy"), field(&result, "rule"));
        let own_name = name.text().rsplit('/').next().unwrap_or_default();
        let named: Vec<_> = policies.iter().filter(|policy| policy.name == own_name).collect();
        if named.is_empty() {
            let known: Vec<_> = policies.iter().map(|policy| policy.name.as_str()).collect();
            let help = if known.is_empty() { "list its file in `policies`".into() } else { suggest(own_name, &known) };
            let message = format!("the test loads no policy `{}`", name.text());
            notes.refuse(Mark::Value(&name), "unknown-result-policy", message, help);
        } else if named.iter().all(|policy| matches!(policy.kind.as_str(), "ClusterPolicy" | "Policy")) {
            let rules: Vec<_> = named.into_iter().flat_map(autogen::expand).collect();
            let known: Vec<_> = rules.iter().map(|expanded| expanded.rule.field("name").text()).collect();
            if !rule.text().is_empty() && !known.is_empty() && !known.contains(&rule.text()) {
                let message = format!("`{own_name}` has no rule `{}`", rule.text());
                notes.refuse(Mark::Value(&rule), "unknown-result-rule", message, suggest(rule.text(), &known));
            }
        }
    }
}
