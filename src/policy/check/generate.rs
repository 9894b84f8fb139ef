//! Checks the body of a `generate` rule.

use super::{Policy, fields, matching};
use crate::kube::{kinds, split_api_version};
use crate::pattern::Anchor;
use crate::policy::schema::{Findings, Mark};
use crate::value::Value;

pub(super) fn check(rule: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    let generate = rule.field("generate");
    let counts = |source: &str| match source {
        "clone" => !fields::is_blank(generate.field(source)),
        "cloneList" => fields::is_set(generate.field(source).field("kinds")),
        _ => fields::is_set(generate.field(source)),
    };
    fields::at_most_one_where(generate, "`generate`", &["data", "clone", "cloneList", "foreach"], counts, findings);
    match generate.field("foreach").items() {
        [] => check_target(generate, "`generate`", policy, findings),
        loops => loops.iter().for_each(|each| check_target(each, "the `foreach` entry", policy, findings)),
    }
    refuse_anchors(generate.field("data"), findings);
    let selector = generate.field("cloneList").field("selector");
    if matching::has_wildcard_label(selector) {
        let message = "the selector of a `cloneList` cannot have wildcards";
        findings.refuse(Mark::Key(selector), "invalid-selector", message, "use exact labels, or `matchExpressions`");
    }
    // Upstream quirk: the kinds under `any` and `all` are not compared.
    let kind = generate.field("kind");
    if rule.field("match").field("resources").field("kinds").items().contains(kind) {
        let message = format!("the rule generates `{}`, the kind that triggers it", kind.text());
        let help = "move `resources` under `match.any`, and see that it leaves the generated resource out";
        findings.refuse(Mark::Value(kind), "conflicting-fields", message, help);
    }
}

fn check_target(target: &Value, what: &str, policy: &Policy<'_>, findings: &mut Findings) {
    let (clone, clone_list) = (target.field("clone"), target.field("cloneList"));
    let is_list = fields::is_set(clone_list.field("kinds"));
    if !is_list {
        fields::require(target, what, &["apiVersion", "kind", "name"], findings);
    }
    // Kyverno's CLI asks a namespace of every kind, since it knows no scopes. A cluster asks it of namespaced kinds.
    if is_namespaced(target.field("apiVersion").text(), target.field("kind").text()) {
        fields::require(target, what, &["namespace"], findings);
    }
    let first_kind = clone_list.field("kinds").items().first().and_then(|kind| kind.text().rsplit_once('/'));
    if first_kind.is_some_and(|(api_version, kind)| is_namespaced(api_version, kind)) {
        fields::require(clone_list, "`cloneList`", &["namespace"], findings);
    }
    let sources = [fields::is_set(clone.field("name")).then_some(clone), is_list.then_some(clone_list)];
    for owner in std::iter::once(target).chain(sources.into_iter().flatten()) {
        if let Some(own) = policy.confined_against(owner.field("namespace").text()) {
            let message = format!("a `Policy` in `{own}` can only generate and clone within that namespace");
            let help = format!("set `namespace: {own}`, or use a `ClusterPolicy`");
            findings.refuse(fields::mark(owner, "namespace"), "outside-namespace", message, help);
        }
    }
}

/// False for a custom kind, whose scope only a cluster knows.
fn is_namespaced(api_version: &str, kind: &str) -> bool {
    kinds::builtin(split_api_version(api_version).0, kind).is_some_and(|info| info.namespaced)
}

fn refuse_anchors(data: &Value, findings: &mut Findings) {
    for (key, child) in data.entries() {
        if Anchor::parse(key).is_some() {
            let message = format!("`generate.data` cannot have an anchor such as `{key}`");
            findings.refuse(Mark::Key(child), "misplaced-anchor", message, "write the plain key");
        }
        refuse_anchors(child, findings);
    }
    data.items().iter().for_each(|item| refuse_anchors(item, findings));
}
