//! Checks a test: its fields, the files that it names, and the policies and rules that its results name.

use crate::kube::Resource;
use crate::policy::autogen::classic::expand;
use crate::policy::is_policy;
use crate::policy::model::{Faults, Mark, Model, Site, Sited, Spec, check_structure};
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
    let (root, structure) = (Site::root(&file.value), check_structure(&file.value));
    let is_known = structure.is_some();
    let mut faults = structure.unwrap_or_default();
    let kind = field(&root, "kind");
    if !is_known {
        let message = format!("`{}` has no kind `{}`", field(&root, "apiVersion").text(), kind.text());
        let help = "use `cli.kyverno.io/v1alpha1`, with `Test`, `Values`, `UserInfo`, `Context` or `ClusterResource`";
        // Upstream quirk: it reads these files without a look at their kind.
        faults.warn(Mark::Value(&kind), "unknown-kind", message, help);
    } else if kind.text() == "Test" {
        files(&root, &FILE_FIELDS, folder, &mut faults);
        field(&root, "results").items().for_each(|result| files(&result, &RESULT_FILE_FIELDS, folder, &mut faults));
        field(&root, "globalContextEntries")
            .items()
            .for_each(|one| files(&one, &["resourceFiles"], folder, &mut faults));
        results(&root, folder, &mut faults);
    }
    faults.placed(&file.origin)
}

/// Whether a string of a test is the name of a file.
pub(crate) fn names_file(site: &Site) -> bool {
    let keys = if site.depth() > 2 { &RESULT_FILE_FIELDS[..] } else { &FILE_FIELDS };
    keys.iter().any(|key| key.eq_ignore_ascii_case(site.key()))
}

/// Upstream quirk: Go's JSON decoder reads a test, and it ignores case.
fn field(owner: &Site, name: &'static str) -> Site {
    owner.caseless_field(name)
}

fn files(owner: &Site, keys: &[&'static str], folder: &dyn TestFolder, faults: &mut Faults) {
    for file in keys.iter().map(|key| field(owner, key)).flat_map(|named| named.items().chain([named])) {
        let name = file.text();
        if name.contains("://") {
            let message = format!("`{name}` is a URL, and kyverno-rs never uses the network");
            faults.warn(Mark::Value(&file), "remote-file", message, "download it, and give its path");
        } else if !name.is_empty() && !folder.has(name) {
            let help = "give the path from the folder of the test";
            faults.refuse(Mark::Value(&file), "missing-path", format!("`{name}` does not exist"), help);
        }
    }
}

fn results(test: &Site, folder: &dyn TestFolder, faults: &mut Faults) {
    let objects: Option<Vec<_>> = field(test, "policies").items().map(|name| folder.objects(name.text())).collect();
    // What cannot be read may hold any policy.
    let Some(objects) = objects else { return };
    let policies: Vec<_> = objects
        .iter()
        .flatten()
        .filter(|object| is_policy(&object.value))
        .map(|object| Model::decode(&object.value).0)
        .collect();
    for result in field(test, "results").items() {
        let (name, rule) = (field(&result, "policy"), field(&result, "rule"));
        let own_name = name.text().rsplit('/').next().unwrap_or_default();
        let named: Vec<_> = policies.iter().filter(|policy| policy.object.metadata.name.is(own_name)).collect();
        if named.is_empty() {
            let known: Vec<_> = policies.iter().map(|policy| &*policy.object.metadata.name).collect();
            let help = if known.is_empty() { "list its file in `policies`".into() } else { suggest(own_name, &known) };
            let message = format!("the test loads no policy `{}`", name.text());
            faults.refuse(Mark::Value(&name), "unknown-result-policy", message, help);
        } else if named.iter().all(|policy| matches!(policy.spec, Spec::Classic(_))) {
            let rules: Vec<_> = named.into_iter().flat_map(expand).collect();
            let known: Vec<_> = rules.iter().map(|expanded| expanded.name.as_str()).collect();
            if !rule.text().is_empty() && !known.is_empty() && !known.contains(&rule.text()) {
                let message = format!("`{own_name}` has no rule `{}`", rule.text());
                faults.refuse(Mark::Value(&rule), "unknown-result-rule", message, suggest(rule.text(), &known));
            }
        }
    }
}
