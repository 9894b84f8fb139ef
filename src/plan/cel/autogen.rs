//! Autogen for CEL policies: one for Pods also applies to the controllers that hold a Pod template.

use crate::policy::autogen::{PodTemplate, map_strings};
use crate::value::{Str, Value, object};

const CONTROLLERS: [(&str, &str, PodTemplate); 6] = [
    ("apps", "daemonsets", PodTemplate::Controller),
    ("apps", "deployments", PodTemplate::Controller),
    ("apps", "replicasets", PodTemplate::Controller),
    ("apps", "statefulsets", PodTemplate::Controller),
    ("batch", "jobs", PodTemplate::Controller),
    ("batch", "cronjobs", PodTemplate::CronJob),
];

/// The `matchConstraints` of each copy that a policy with this `spec` gets.
pub(super) fn copies(spec: &Value) -> Vec<(PodTemplate, Value)> {
    let constraints = spec.field("matchConstraints");
    let [rule] = constraints.field("resourceRules").items() else { return Vec::new() };
    let is_only = |key: &str, wanted: &str| matches!(rule.field(key).items(), [only] if only.text() == wanted);
    let is_specific = !rule.field("resourceNames").items().is_empty()
        || !constraints.field("excludeResourceRules").items().is_empty()
        || constraints
            .field("objectSelector")
            .entries()
            .iter()
            .any(|(_, part)| part.items().len() + part.entries().len() > 0);
    if is_specific || !(is_only("apiGroups", "") && is_only("apiVersions", "v1") && is_only("resources", "pods")) {
        return Vec::new();
    }
    let wanted = spec.field("autogen").field("podControllers").field("controllers").as_list();
    let one = |text: &str| Value::from(vec![text.into()]);
    let copy = |template: PodTemplate| {
        let controllers = CONTROLLERS.iter().filter(|(_, plural, own)| {
            *own == template && wanted.is_none_or(|wanted| wanted.iter().any(|name| name.text() == *plural))
        });
        let rules: Value = controllers
            .map(|(group, plural, _)| {
                let operations = rule.field("operations").clone();
                object! { "apiGroups" => one(group), "apiVersions" => one("v1"), "resources" => one(plural), "operations" => operations }
            })
            .collect();
        let selector = constraints.field("namespaceSelector").clone();
        (!rules.items().is_empty())
            .then(|| (template, object! { "resourceRules" => rules, "namespaceSelector" => selector }))
    };
    [PodTemplate::Controller, PodTemplate::CronJob].into_iter().filter_map(copy).collect()
}

/// Moves the paths in `spec` from the Pod to the Pod template.
pub(super) fn shift(spec: &Value, template: PodTemplate) -> Value {
    let inner = template.keys().join(".");
    // Upstream quirk: paths move by text replacement, in messages too.
    map_strings(spec, &mut |text| {
        text.contains("bject.").then(|| {
            let roots = ["object", "oldObject"].into_iter();
            let moves = ["spec", "metadata"].into_iter().flat_map(|part| roots.clone().map(move |root| (root, part)));
            Str::from(moves.fold(text.to_owned(), |text, (root, part)| {
                replace_path(&text, &format!("{root}.{part}"), &format!("{root}.{inner}.{part}"))
            }))
        })
    })
}

/// A template has no namespace of its own, so a path to that stays.
fn replace_path(text: &str, from: &str, to: &str) -> String {
    let mut pieces = text.split(from);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let is_namespace = piece.strip_prefix(".namespace").is_some_and(|rest| !rest.starts_with(is_word));
        replaced.push_str(if is_namespace { from } else { to });
        replaced.push_str(piece);
    }
    replaced
}
