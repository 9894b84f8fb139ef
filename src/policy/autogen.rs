//! Autogen: a rule for Pods also applies to the controllers that hold a Pod template.

use super::PolicyInfo;
use super::kind_selector::KindSelector;
use crate::value::{Map, Str, Value};

/// Any version counts, since the API server converts an older one. A custom kind of the same name does not.
const CONTROLLERS: [(&str, &[&str]); 6] = [
    ("DaemonSet", &["apps/*/DaemonSet", "extensions/*/DaemonSet"]),
    ("Deployment", &["apps/*/Deployment", "extensions/*/Deployment"]),
    ("Job", &["batch/*/Job"]),
    ("StatefulSet", &["apps/*/StatefulSet"]),
    ("ReplicaSet", &["apps/*/ReplicaSet", "extensions/*/ReplicaSet"]),
    ("ReplicationController", &["v1/ReplicationController"]),
];
const MAX_RULE_NAME: usize = 63;

/// Where a controller keeps its Pod template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PodTemplate {
    Controller,
    CronJob,
}

impl PodTemplate {
    pub(crate) fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Controller => &["spec", "template"],
            Self::CronJob => &["spec", "jobTemplate", "spec", "template"],
        }
    }

    fn wrap(self, pod: &Value) -> Value {
        let mut controller = Value::Null;
        controller.set(self.keys(), pod.clone());
        controller
    }
}

/// A rule as it runs: one that the author wrote, or its copy for controllers.
#[derive(Debug)]
pub(crate) struct ExpandedRule {
    /// The place in `spec.rules` of the rule that the author wrote.
    pub(crate) position: usize,
    pub(crate) template: Option<PodTemplate>,
    /// The rule with its final name and kinds. `shift` moves its body to the template.
    pub(crate) rule: Value,
}

/// The rules of a ClusterPolicy or Policy, followed by their autogen copies.
pub(crate) fn expand(policy: &PolicyInfo) -> Vec<ExpandedRule> {
    let rules = policy.value.field("spec").field("rules").items();
    let annotation =
        policy.value.field("metadata").field("annotations").get("pod-policies.kyverno.io/autogen-controllers");
    let wanted = annotation.map(Value::text);
    let mut copies = Vec::new();
    if supports_autogen(rules) {
        for (position, rule) in rules.iter().enumerate().filter(|(_, rule)| is_for_pods(rule)) {
            let wants = |kind: &str| wanted.is_none_or(|list| list.split(',').any(|name| name == kind));
            let controllers = CONTROLLERS
                .iter()
                .filter(|(kind, _)| wants(kind))
                .flat_map(|(_, selectors)| selectors.iter().map(|selector| Value::from(*selector)));
            let cron_jobs = wants("CronJob").then(|| Value::from("batch/*/CronJob"));
            let targets: [(PodTemplate, Value); 2] = [
                (PodTemplate::Controller, controllers.collect()),
                (PodTemplate::CronJob, cron_jobs.into_iter().collect()),
            ];
            for (template, kinds) in targets.into_iter().filter(|(_, kinds)| !kinds.items().is_empty()) {
                copies.push(ExpandedRule {
                    position,
                    template: Some(template),
                    rule: retarget(rule, template, &kinds),
                });
            }
        }
    }
    let written = rules.iter().enumerate().filter(|(_, rule)| copies.is_empty() || !is_copy(rule));
    let mut expanded: Vec<ExpandedRule> =
        written.map(|(position, rule)| ExpandedRule { position, template: None, rule: rule.clone() }).collect();
    expanded.append(&mut copies);
    expanded
}

fn is_copy(rule: &Value) -> bool {
    rule.field("name").text().starts_with("autogen-")
}

/// The `resources` blocks of a `match` or `exclude`.
fn descriptions(clause: &Value) -> impl Iterator<Item = &Value> {
    let filters = clause.field("any").items().iter().chain(clause.field("all").items());
    std::iter::once(clause).chain(filters).map(|filter| filter.field("resources"))
}

fn kinds(description: &Value) -> &[Value] {
    description.field("kinds").items()
}

fn names_pods(description: &Value) -> bool {
    kinds(description).iter().any(|kind| kind.text().contains("Pod") && KindSelector::parse(kind.text()).kind == "Pod")
}

fn has_json_patch(mutation: &Value) -> bool {
    !mutation.field("patchesJson6902").text().is_empty() || mutation.field("foreach").items().iter().any(has_json_patch)
}

/// One rule that cannot be carried over to controllers turns autogen off for the whole policy.
fn supports_autogen(rules: &[Value]) -> bool {
    let mut is_needed = false;
    for rule in rules {
        if !rule.field("generate").entries().is_empty() || has_json_patch(rule.field("mutate")) {
            return false;
        }
        for description in descriptions(rule.field("match")).chain(descriptions(rule.field("exclude"))) {
            let is_specific = !description.field("name").text().is_empty()
                || !description.field("names").items().is_empty()
                || !description.field("selector").is_null()
                || !description.field("annotations").is_null();
            if is_specific || (kinds(description).len() > 1 && names_pods(description)) {
                return false;
            }
            is_needed |= kinds(description).iter().map(Value::text).any(|kind| {
                kind == "Pod" || kind == "CronJob" || CONTROLLERS.iter().any(|(controller, _)| kind == *controller)
            });
        }
    }
    is_needed
}

fn is_for_pods(rule: &Value) -> bool {
    let excluded = || descriptions(rule.field("exclude"));
    !is_copy(rule)
        && rule.field("validate").field("manifests").is_null()
        && descriptions(rule.field("match")).any(names_pods)
        && (excluded().all(|description| kinds(description).is_empty()) || excluded().any(names_pods))
}

fn retarget(rule: &Value, template: PodTemplate, new_kinds: &Value) -> Value {
    let prefix = if template == PodTemplate::CronJob { "autogen-cronjob" } else { "autogen" };
    let mut name = format!("{prefix}-{}", rule.field("name").text());
    name.truncate(name.floor_char_boundary(MAX_RULE_NAME));
    let mut copy = rule.clone();
    copy.set(&["name"], name.into());
    for clause_name in ["match", "exclude"] {
        let clause = rule.field(clause_name);
        if let Some(group) = ["any", "all"].into_iter().find(|group| !clause.field(group).items().is_empty()) {
            let filters = clause.field(group).items().iter().cloned().map(|mut filter| {
                // Upstream quirk: the CronJob copy takes over every filter, also those for other kinds.
                if template == PodTemplate::CronJob || names_pods(filter.field("resources")) {
                    filter.set(&["resources", "kinds"], new_kinds.clone());
                }
                filter
            });
            copy.set(&[clause_name, group], filters.collect());
        } else if !kinds(clause.field("resources")).is_empty() {
            copy.set(&[clause_name, "resources", "kinds"], new_kinds.clone());
        }
    }
    copy
}

/// Moves a rule's patterns, patches and paths from the Pod to the Pod template.
pub(crate) fn shift(rule: &Value, template: PodTemplate) -> Value {
    let mut shifted = rule.clone();
    let validation = rule.field("validate");
    if let Some(pattern) = validation.get("pattern").filter(|pattern| !pattern.is_null()) {
        shifted.set(&["validate", "pattern"], template.wrap(pattern));
    }
    if let Some(patterns) = validation.field("anyPattern").as_list() {
        shifted.set(&["validate", "anyPattern"], patterns.iter().map(|pattern| template.wrap(pattern)).collect());
    }
    if !rule.field("mutate").is_null() {
        shifted.set(&["mutate"], shift_mutation(rule.field("mutate"), template));
    }
    // Upstream quirk: paths move by text replacement, in messages too.
    let roots: &[&str] = if validation.field("cel").is_null() {
        &["request.object", "request.oldObject"]
    } else {
        &["object", "oldObject"]
    };
    map_strings(&shifted, &mut |text| shift_paths(text, roots, template))
}

fn shift_mutation(mutation: &Value, template: PodTemplate) -> Value {
    // Upstream quirk: a copy loses `order` and `targets`.
    let entries =
        mutation.entries().iter().filter(|(key, value)| !value.is_null() && key != "order" && key != "targets");
    let shifted = entries.map(|(key, value)| match key.as_str() {
        "patchStrategicMerge" => (key.clone(), template.wrap(value)),
        "foreach" => (key.clone(), value.items().iter().map(|inner| shift_mutation(inner, template)).collect()),
        _ => (key.clone(), value.clone()),
    });
    shifted.collect::<Map>().into()
}

/// Turns `root.spec` and `root.metadata` into the template's, or gives `None` if `text` has neither.
fn shift_paths(text: &str, roots: &[&str], template: PodTemplate) -> Option<Str> {
    if !roots.iter().any(|root| text.contains(root)) {
        return None;
    }
    let inner = template.keys().join(".");
    let mut shifted = text.to_owned();
    for part in ["spec", "metadata"] {
        for root in roots {
            shifted = shifted.replace(&format!("{root}.{part}"), &format!("{root}.{inner}.{part}"));
        }
    }
    Some(shifted.into())
}

/// Rewrites the strings and keys for which `rewrite` gives new text.
pub(crate) fn map_strings(value: &Value, rewrite: &mut dyn FnMut(&str) -> Option<Str>) -> Value {
    match value {
        Value::String(text) => rewrite(text).map_or_else(|| value.clone(), Value::String),
        Value::List(items) => items.iter().map(|item| map_strings(item, rewrite)).collect(),
        Value::Map(map) => {
            let entries = map.entries().iter();
            let rewritten =
                entries.map(|(key, child)| (rewrite(key).unwrap_or_else(|| key.clone()), map_strings(child, rewrite)));
            rewritten.collect::<Map>().into()
        }
        _ => value.clone(),
    }
}
