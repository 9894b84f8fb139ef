//! Autogen: a rule for Pods also applies to the controllers that hold a Pod template.

use std::sync::LazyLock;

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

/// The `kinds` of a copy for controllers, unless the policy names fewer.
pub(crate) static ALL_CONTROLLERS: LazyLock<Value> = LazyLock::new(|| controller_kinds(|_| true));

fn controller_kinds(wants: impl Fn(&str) -> bool) -> Value {
    let selectors = CONTROLLERS.iter().filter(|(kind, _)| wants(kind)).flat_map(|(_, selectors)| *selectors);
    selectors.map(|selector| Value::from(Str::new_static(selector))).collect()
}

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
        let wants = |kind: &str| wanted.is_none_or(|list| list.split(',').any(|name| name == kind));
        let controllers = if wanted.is_none() { ALL_CONTROLLERS.clone() } else { controller_kinds(wants) };
        let cron_jobs = wants("CronJob").then(|| Value::from("batch/*/CronJob")).into_iter().collect();
        let targets = [(PodTemplate::Controller, controllers), (PodTemplate::CronJob, cron_jobs)];
        for (position, rule) in rules.iter().enumerate().filter(|(_, rule)| is_for_pods(rule)) {
            for (template, kinds) in targets.iter().filter(|(_, kinds)| !kinds.items().is_empty()) {
                copies.push(ExpandedRule {
                    position,
                    template: Some(*template),
                    rule: retarget(rule, *template, kinds),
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

/// The block itself, which is the old form of a filter, and then the filters that it lists.
pub(super) fn filters(block: &Value) -> impl Iterator<Item = &Value> {
    std::iter::once(block).chain(block.field("any").items()).chain(block.field("all").items())
}

/// The `resources` blocks of a `match` or `exclude`.
fn descriptions(clause: &Value) -> impl Iterator<Item = &Value> {
    filters(clause).map(|filter| filter.field("resources"))
}

fn kinds(description: &Value) -> &[Value] {
    description.field("kinds").items()
}

fn names_pods(description: &Value) -> bool {
    kinds(description).iter().any(|kind| kind.text() == "Pod" || KindSelector::parse(kind.text()).kind == "Pod")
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
    if text.len() < "object.spec".len() {
        return None;
    }
    let dots = memchr::memchr_iter(b'.', text.as_bytes());
    let mut cuts = dots
        .filter(|dot| {
            let (before, after) = text.split_at(*dot);
            (after.starts_with(".spec") || after.starts_with(".metadata"))
                && roots.iter().any(|root| before.ends_with(root))
        })
        .peekable();
    cuts.peek()?;
    let (mut shifted, mut done) = (String::with_capacity(2 * text.len()), 0);
    for cut in cuts {
        shifted.push_str(text.get(done..cut)?);
        shifted.extend(template.keys().iter().flat_map(|key| [".", key]));
        done = cut;
    }
    shifted.push_str(text.get(done..)?);
    Some(shifted.into())
}

/// Rewrites the strings and keys for which `rewrite` gives new text.
pub(crate) fn map_strings(value: &Value, rewrite: &mut dyn FnMut(&str) -> Option<Str>) -> Value {
    rewritten(value, rewrite).unwrap_or_else(|| value.clone())
}

/// `None` if nothing changes, so that such a part stays shared.
fn rewritten(value: &Value, rewrite: &mut dyn FnMut(&str) -> Option<Str>) -> Option<Value> {
    match value {
        Value::String(text) => rewrite(text).map(Value::String),
        Value::List(items) => changed(items, |item| rewritten(item, rewrite)).map(Value::from),
        Value::Map(map) => {
            let entries = changed(map.entries(), |(key, child)| match (rewrite(key), rewritten(child, rewrite)) {
                (None, None) => None,
                (new_key, new_child) => {
                    Some((new_key.unwrap_or_else(|| key.clone()), new_child.unwrap_or_else(|| child.clone())))
                }
            });
            entries.map(|entries| Map::from_entries(entries).into())
        }
        _ => None,
    }
}

/// A copy of `items` with the replacements that `change` gives, if it gives any.
fn changed<T: Clone>(items: &[T], mut change: impl FnMut(&T) -> Option<T>) -> Option<Vec<T>> {
    let mut copy: Option<Vec<T>> = None;
    for (index, item) in items.iter().enumerate() {
        if let Some(new) = change(item) {
            *copy.get_or_insert_with(|| items.to_vec()).get_mut(index)? = new;
        }
    }
    copy
}
