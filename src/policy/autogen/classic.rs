//! The copies of a classic rule for Pod controllers.

use std::sync::LazyLock;

use super::{PodTemplate, map_strings, shift_paths};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{Clause, Edit, Filter, Model, Node, Patches, Resources, Rule, Sited};
use crate::value::{Str, Value};

pub(crate) const ANNOTATION: &str = "pod-policies.kyverno.io/autogen-controllers";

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
pub(crate) static ALL_CONTROLLERS: LazyLock<Value> = LazyLock::new(|| {
    CONTROLLERS.iter().flat_map(|(_, selectors)| *selectors).map(|it| Value::from(Str::new_static(it))).collect()
});

pub(crate) static CRON_JOBS: LazyLock<Value> = LazyLock::new(|| vec![Value::from("batch/*/CronJob")].into());

/// The `kinds` for the controllers that the annotation lists. A custom one keeps its template where a Deployment does.
fn controller_kinds(list: &str) -> Value {
    let mut kinds = Vec::new();
    for name in list.split(',').filter(|name| !matches!(*name, "" | "none" | "Pod" | "CronJob")) {
        match CONTROLLERS.iter().find(|(kind, _)| *kind == name) {
            Some((_, selectors)) => kinds.extend(selectors.iter().map(|selector| Value::from(*selector))),
            None => kinds.push(name.into()),
        }
    }
    kinds.into()
}

/// A rule as it runs: one that the author wrote, or its copy for controllers.
#[derive(Debug)]
pub(crate) struct ExpandedRule {
    pub(crate) authored: Node<Rule>,
    pub(crate) name: Str,
    /// Of a copy: where its controllers keep the template, and their `kinds`.
    controllers: Option<(PodTemplate, Value)>,
}

/// The rules of a ClusterPolicy or Policy, followed by their autogen copies.
pub(crate) fn expand(policy: &Model) -> Vec<ExpandedRule> {
    let (rules, wanted) = (policy.rules(), policy.annotation(ANNOTATION));
    let mut copies = Vec::new();
    if supports_autogen(rules) {
        let wants = |kind: &str| wanted.is_none_or(|list| list.split(',').any(|name| name == kind));
        let controllers = wanted.map_or_else(|| ALL_CONTROLLERS.clone(), |list| controller_kinds(list));
        let cron_jobs = if wants("CronJob") { CRON_JOBS.clone() } else { Value::Null };
        let targets = [(PodTemplate::Controller, controllers), (PodTemplate::CronJob, cron_jobs)];
        for rule in rules.iter().filter(|rule| is_for_pods(rule)) {
            let wanted = targets.iter().filter(|(_, kinds)| !kinds.items().is_empty());
            copies.extend(wanted.map(|(template, kinds)| ExpandedRule::copy(rule, *template, kinds)));
        }
    }
    let as_written =
        |rule: &Node<Rule>| ExpandedRule { authored: rule.clone(), name: rule.name.to_str(), controllers: None };
    let mut expanded: Vec<_> =
        rules.iter().filter(|rule| copies.is_empty() || !is_copy(rule)).map(as_written).collect();
    expanded.append(&mut copies);
    expanded
}

fn is_copy(rule: &Rule) -> bool {
    rule.name.starts_with("autogen-")
}

fn descriptions(clause: &Clause) -> impl Iterator<Item = &Resources> {
    clause.filters().map(|filter| &*filter.resources)
}

fn names_pods(resources: &Resources) -> bool {
    resources.kinds.texts().any(|kind| kind == "Pod" || KindSelector::parse(kind).kind == "Pod")
}

fn has_json_patch(patches: &Patches) -> bool {
    !patches.json.is_empty() || patches.loops.iter().any(|each| has_json_patch(&each.patches))
}

/// One rule that cannot be carried over to controllers turns autogen off for the whole policy.
fn supports_autogen(rules: &[Node<Rule>]) -> bool {
    let mut is_needed = false;
    for rule in rules {
        if rule.generates() || has_json_patch(&rule.mutate.patches) {
            return false;
        }
        for resources in descriptions(&rule.matched).chain(descriptions(&rule.excluded)) {
            let is_specific = !resources.name.is_empty()
                || !resources.names.is_empty()
                || resources.selector.is_given()
                || resources.annotations.is_given();
            if is_specific || (resources.kinds.len() > 1 && names_pods(resources)) {
                return false;
            }
            is_needed |= resources.kinds.texts().any(|kind| {
                kind == "Pod" || kind == "CronJob" || CONTROLLERS.iter().any(|(controller, _)| kind == *controller)
            });
        }
    }
    is_needed
}

fn is_for_pods(rule: &Rule) -> bool {
    let excluded = || descriptions(&rule.excluded);
    !is_copy(rule)
        && !rule.validate.manifests.is_given()
        && descriptions(&rule.matched).any(names_pods)
        && (excluded().all(|resources| resources.kinds.is_empty()) || excluded().any(names_pods))
}

impl ExpandedRule {
    fn copy(rule: &Node<Rule>, template: PodTemplate, kinds: &Value) -> Self {
        let prefix = if template == PodTemplate::CronJob { "autogen-cronjob" } else { "autogen" };
        let mut name = format!("{prefix}-{}", &*rule.name);
        name.truncate(name.floor_char_boundary(MAX_RULE_NAME));
        Self { authored: rule.clone(), name: name.into(), controllers: Some((template, kinds.clone())) }
    }

    pub(crate) fn template(&self) -> Option<PodTemplate> {
        self.controllers.as_ref().map(|(template, _)| *template)
    }

    /// The `kinds` that a copy has in place of those of `filter`, which stands in `clause`.
    pub(crate) fn own_kinds(&self, clause: &Clause, filter: &Filter) -> Option<&Value> {
        let (template, kinds) = self.controllers.as_ref()?;
        let is_replaced = match clause.group() {
            // Upstream quirk: the CronJob copy takes over every filter, also those for other kinds.
            Some(_) => *template == PodTemplate::CronJob || names_pods(&filter.resources),
            None => !filter.resources.kinds.is_empty(),
        };
        is_replaced.then_some(kinds)
    }

    /// What the rule does. In a copy, patterns, patches and paths have moved from the Pod to the Pod template.
    pub(crate) fn rule(&self) -> Node<Rule> {
        let rule = self.shifted();
        if self.template().is_none() {
            return rule;
        }
        let mut edit = Edit::of(&rule);
        edit.set(&rule.name, self.name.clone().into());
        // These are compiled already, with `own_kinds`.
        edit.remove(&rule.matched);
        edit.remove(&rule.excluded);
        for pattern in rule.validate.checks.patterns().filter(|pattern| pattern.is_given()) {
            edit.set(pattern, self.pattern(pattern));
        }
        rule.rewritten(edit.finish())
    }

    /// As `rule`, but with the name and the patterns as written. That leaves most rules alone, and spares decoding them again.
    pub(crate) fn shifted(&self) -> Node<Rule> {
        let rule = &self.authored;
        let Some(template) = self.template() else { return rule.clone() };
        let mut edit = Edit::of(rule);
        // Upstream quirk: a copy loses `targets` and `order`.
        edit.remove(&rule.mutate.targets);
        shift_patches(&rule.mutate.patches, template, &mut edit);
        // Upstream quirk: paths move by text replacement, in messages too.
        let roots = if rule.validate.cel.is_given() {
            ["object", "oldObject"]
        } else {
            ["request.object", "request.oldObject"]
        };
        let shifted = map_strings(&edit.finish(), &mut |text| shift_paths(text, &roots, template, |_| false));
        if std::ptr::eq(shifted.entries(), rule.written().entries()) { rule.clone() } else { rule.rewritten(shifted) }
    }

    /// A `pattern`, or one of `anyPattern`, as it applies.
    pub(crate) fn pattern(&self, written: &Value) -> Value {
        self.template()
            .filter(|_| !written.is_null())
            .map_or_else(|| written.clone(), |template| template.wrap(written))
    }
}

fn shift_patches(patches: &Patches, template: PodTemplate, edit: &mut Edit) {
    if let Some(overlay) = patches.strategic_merge.given() {
        edit.set(overlay, template.wrap(overlay));
    }
    for each in patches.loops.iter() {
        edit.remove(&each.order);
        shift_patches(&each.patches, template, edit);
    }
}
