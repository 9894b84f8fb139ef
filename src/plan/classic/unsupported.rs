//! Refuses the parts of the policy language that the engine cannot run.

use crate::kube::Resource;
use crate::source::Diagnostic;
use crate::value::{Path, Value};
use crate::yaml;

const CONTAINERS: [&str; 9] =
    ["spec", "rules", "context", "mutate", "validate", "generate", "foreach", "webhookConfiguration", "targets"];
const FEATURES: &[&str] = &["cel", "celPreconditions", "matchConditions"];

pub(crate) fn unsupported_features(policy: &Resource) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    search(&policy.value, &Path::root(), &mut |name, path| {
        let place = yaml::locate(&policy.origin, path).key;
        found.push(Diagnostic::error("unsupported", format!("`{name}` is not supported yet")).at(place));
    });
    found
}

fn search(node: &Value, at: &Path, report: &mut dyn FnMut(&str, &Path)) {
    for (index, item) in node.items().iter().enumerate() {
        search(item, &at.child(index), report);
    }
    for (key, child) in
        node.entries().iter().filter(|(_, child)| !child.entries().is_empty() || !child.items().is_empty())
    {
        if FEATURES.contains(&key.as_str()) {
            report(key, &at.child(key));
        } else if CONTAINERS.contains(&key.as_str()) {
            search(child, &at.child(key), report);
        }
    }
}
