//! Finds the values that reach no rule, since they name a policy, a rule, a resource or a variable that is not there.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kube::{Identity, Resource};
use crate::policy::RuleInfo;
use crate::source::spelling::{did_you_mean, nearest, suggest};
use crate::source::{Diagnostic, Help, Origin};
use crate::value::{Path, Value};
use crate::yaml;

const OPERATIONS: [&str; 4] = ["CREATE", "UPDATE", "DELETE", "CONNECT"];

/// The values as the user gave them.
#[derive(Default)]
pub(crate) enum Given {
    #[default]
    Nothing,
    Assignments(Vec<String>),
    /// A values file or the `values` of a test, with its path in that document.
    Written(Value, Origin, Path),
}

impl Given {
    /// `resources` is read only as far as needed. It is `None` if values may be for objects that are not among them.
    pub(crate) fn notices<'a>(
        &self,
        rules: impl Iterator<Item = &'a Arc<RuleInfo>>,
        resources: Option<impl Iterator<Item = Resource>>,
    ) -> Vec<Diagnostic> {
        match self {
            Self::Nothing => Vec::new(),
            Self::Assignments(assignments) => {
                let rules: Vec<_> = rules.collect();
                let pairs = assignments.iter().filter_map(|assignment| assignment.split_once('='));
                pairs.filter_map(|(key, text)| unread_variable(key.trim(), text.trim(), &rules)).collect()
            }
            Self::Written(values, origin, root) => {
                let mut found = unknown_names(values, &rules.collect::<Vec<_>>(), resources);
                for (key, value) in values.field("globalValues").entries() {
                    let path = Path::of_keys(&["globalValues", key]);
                    found.extend(misspelt_operation(key, value.text()).map(|notice| (path, notice)));
                }
                found
                    .into_iter()
                    .map(|(path, notice)| notice.at(yaml::locate(origin, &root.join(&path)).value))
                    .collect()
            }
        }
    }
}

fn unused(message: String, help: Option<Help>) -> Diagnostic {
    Diagnostic::notice("unused-value", message).with_any_help(help)
}

/// The request would be a `CREATE`, and the rules for the operation that was meant would not run.
fn misspelt_operation(key: &str, text: &str) -> Option<Diagnostic> {
    const KEY: &str = "request.operation";
    if key == KEY {
        // Policies fall back on `BACKGROUND` where there is no request.
        let is_known = OPERATIONS.contains(&text) || ["", "BACKGROUND"].contains(&text);
        return (!is_known).then(|| unused(format!("`{text}` is no operation"), Some(suggest(text, &OPERATIONS))));
    }
    (strsim::osa_distance(key, KEY) <= 2)
        .then(|| unused(format!("no request has `{key}`"), Some(Help::did_you_mean(key, KEY))))
}

fn unread_variable(key: &str, text: &str, rules: &[&Arc<RuleInfo>]) -> Option<Diagnostic> {
    let variable = key.split('.').next().unwrap_or_default().trim_matches('"');
    let is_read = variable == "request" || rules.iter().any(|rule| rule.policy.origin.document.text.contains(variable));
    let help = || nearest(variable, &["request"]).map(|name| Help::did_you_mean(variable, name));
    misspelt_operation(key, text)
        .or_else(|| (!is_read).then(|| unused(format!("no policy reads `{variable}`, which `--set` gives"), help())))
}

fn unknown_names(
    values: &Value,
    rules: &[&Arc<RuleInfo>],
    resources: Option<impl Iterator<Item = Resource>>,
) -> Vec<(Path, Diagnostic)> {
    let (mut found, mut awaited) = (Vec::new(), Vec::new());
    let mut by_policy: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    rules.iter().for_each(|rule| by_policy.entry(&rule.policy.name).or_default().push(&rule.name));
    for (at, policy, entry) in named(values, &Path::root(), "policies") {
        let Some(own) = by_policy.get(policy) else {
            let message = format!("these values are not used: no policy is named `{policy}`");
            found.push((at.child("name"), unused(message, did_you_mean(policy, by_policy.keys().copied()))));
            continue;
        };
        // A policy of a CEL kind has one rule, which has no name.
        for (at, rule, _) in named(entry, &at, "rules").filter(|(_, rule, _)| !own.contains(rule) && !own.contains(&""))
        {
            let message = format!("these values are not used: `{policy}` has no rule `{rule}`");
            found.push((at.child("name"), unused(message, did_you_mean(rule, own.iter().copied()))));
        }
        awaited.extend(named(entry, &at, "resources"));
    }
    let Some(mut resources) = resources else { return found };
    let mut missing: FxHashSet<&str> = awaited.iter().map(|(_, name, _)| *name).collect();
    while !missing.is_empty()
        && let Some(resource) = resources.next()
    {
        missing.remove(Identity::of(&resource.value).name.as_str());
    }
    for (at, name, _) in awaited.into_iter().filter(|(_, name, _)| missing.contains(name)) {
        let help = "give the `metadata.name` of a resource, without its namespace".into();
        found.push((
            at.child("name"),
            unused(format!("these values are not used: no resource is named `{name}`"), Some(help)),
        ));
    }
    found
}

/// The path, the name and the whole of each entry in the list under `key`.
fn named<'a>(owner: &'a Value, at: &Path, key: &str) -> impl Iterator<Item = (Path, &'a str, &'a Value)> + use<'a> {
    let list = at.child(key);
    let entries = owner.field(key).items().iter().enumerate();
    entries.map(move |(index, entry)| (list.child(index), entry.field("name").text(), entry))
}
