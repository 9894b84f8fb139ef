//! Checks a rule's `match` and `exclude`.

use super::{Policy, fields, has_body};
use crate::kube::selector::Selector;
use crate::kube::wildcard;
pub(super) use crate::policy::autogen::filters;
use crate::policy::schema::{Findings, Mark};
use crate::source::spelling::suggest;
use crate::value::{Str, Value};

pub(super) const USER_FIELDS: [&str; 3] = ["roles", "clusterRoles", "subjects"];

pub(super) fn check(rule: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    let (matched, excluded) = (rule.field("match"), rule.field("exclude"));
    for (block, what) in [(matched, "`match`"), (excluded, "`exclude`")] {
        let counts = |key: &str| match key {
            "resources" => !fields::is_blank(block.field(key)),
            _ => fields::is_set(block.field(key)),
        };
        fields::at_most_one_where(block, what, &["any", "all", "resources"], counts, findings);
        for filter in filters(block) {
            check_users(filter, findings);
            check_resources(filter.field("resources"), policy, findings);
            check_any_kind(filter.field("resources").field("kinds"), rule, policy, findings);
        }
    }
    let is_flat = filters(matched).count() == 1;
    for filter in filters(matched).skip(usize::from(!is_flat)) {
        let resources = filter.get("resources").unwrap_or(filter);
        if !filter.is_null() && !fields::is_set(resources.field("kinds")) {
            let help = "list the kinds that the rule is for in `resources.kinds`";
            findings.refuse(Mark::Key(resources), "missing-field", "`match` names no kinds here", help);
        }
    }
    if let Some(exclusion) = total_exclusion(matched, excluded) {
        let help = "narrow the exclusion, and write both `match` and `exclude` with `any`";
        findings.refuse(Mark::Key(exclusion), "empty-match", "Kyverno takes this to exclude all that is matched", help);
    }
}

pub(super) fn check_users(filter: &Value, findings: &mut Findings) {
    const KINDS: [&str; 3] = ["User", "Group", "ServiceAccount"];
    for subject in filter.field("subjects").items() {
        fields::require(subject, "the subject", &["kind", "name"], findings);
        match subject.field("kind").text() {
            "ServiceAccount" => fields::require(subject, "the service account", &["namespace"], findings),
            kind if kind.is_empty() || KINDS.contains(&kind) => {}
            kind => {
                let message = format!("a subject's `kind` cannot be `{kind}`");
                findings.refuse(fields::mark(subject, "kind"), "invalid-value", message, suggest(kind, &KINDS));
            }
        }
    }
    for role in filter.field("roles").items().iter().filter(|role| role.text().matches(':').count() != 1) {
        let message = format!("`{}` does not name a role in a namespace", role.text());
        findings.refuse(Mark::Value(role), "invalid-value", message, "write `namespace:name`, or use `clusterRoles`");
    }
}

pub(super) fn check_resources(resources: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    fields::at_most_one(resources, "`resources`", &["name", "names"], findings);
    let namespaces = resources.field("namespaces");
    if policy.namespace.is_some() && fields::is_set(namespaces) {
        let help = "remove `namespaces`, or use a `ClusterPolicy`";
        findings.refuse(Mark::Key(namespaces), "outside-namespace", "a `Policy` cannot filter by namespace", help);
    }
    let selector = resources.field("selector");
    if selector.is_null() || has_wildcard_label(selector) {
        return;
    }
    if selector.field("matchLabels").entries().is_empty() && selector.field("matchExpressions").items().is_empty() {
        let help = "add `matchLabels` or `matchExpressions`, or remove `selector`";
        findings.refuse(Mark::Key(selector), "missing-field", "the selector is empty", help);
    } else if let Err(cause) = Selector::from_value(selector) {
        let help = "use valid label keys and values, with `In` or `NotIn` and values, or `Exists` or `DoesNotExist`";
        findings.refuse(Mark::Key(selector), "invalid-selector", format!("invalid selector: {cause}"), help);
    }
}

pub(super) fn has_wildcard_label(selector: &Value) -> bool {
    let is_wild = |(key, value): &(Str, Value)| wildcard::has_wildcard(key) || wildcard::has_wildcard(value.text());
    selector.field("matchLabels").entries().iter().any(is_wild)
}

/// A rule for the kind `*` is held to what every kind has.
fn check_any_kind(kinds: &Value, rule: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    let Some(star) = kinds.items().iter().find(|kind| kind.text() == "*") else { return };
    let mut refuse = |mark, message: &str, help: &str| findings.refuse(mark, "wildcard-kind", message, help);
    if policy.is_background {
        refuse(Mark::Value(star), "the kind `*` cannot be scanned in the background", "set `spec.background: false`");
    }
    if kinds.items().len() > 1 {
        refuse(Mark::Value(star), "the kind `*` is listed with other kinds", "keep either `*` or the others");
    }
    let (validate, mutate) = (rule.field("validate"), rule.field("mutate"));
    if has_body(rule, "generate") || has_body(rule, "verifyImages") || fields::is_set(validate.field("foreach")) {
        let message = "the kind `*` cannot be used with `generate`, `verifyImages` or `validate.foreach`";
        refuse(Mark::Value(star), message, "name the kinds");
    }
    let patterns = [validate.field("pattern"), mutate.field("patchStrategicMerge")];
    for (key, field) in patterns.into_iter().chain(validate.field("anyPattern").items()).flat_map(Value::entries) {
        if key != "metadata" {
            let message = format!("a rule for the kind `*` can only use `metadata`, not `{key}`");
            refuse(Mark::Key(field), &message, "name the kinds");
        }
    }
    // Upstream quirk: only conditions written as a plain list are held to this.
    for key in validate.field("deny").field("conditions").items().iter().map(|condition| condition.field("key")) {
        if key.as_str().is_some_and(|key| !suits_any_kind(key)) {
            let message = "a rule for the kind `*` can only test the request and the object's `metadata`";
            refuse(Mark::Value(key), message, "name the kinds");
        }
    }
}

fn suits_any_kind(key: &str) -> bool {
    let reads_request = key
        .split("{{")
        .skip(1)
        .any(|variable| ["request.", "serviceAccountName"].iter().any(|name| variable.trim_start().starts_with(name)));
    key.contains("request.object.metadata.") || (reads_request && !key.contains("request.object.spec"))
}

/// The part of `exclude` that leaves nothing of `match`, as Kyverno judges it.
fn total_exclusion<'a>(matched: &Value, excluded: &'a Value) -> Option<&'a Value> {
    let is_empty = fields::is_blank(excluded) && excluded.field("any").items().is_empty();
    if is_empty || fields::is_set(matched.field("all")) || fields::is_set(excluded.field("all")) {
        return None;
    }
    let (any_matched, any_excluded) = (matched.field("any").items(), excluded.field("any").items());
    if !any_matched.is_empty() && !any_excluded.is_empty() {
        return any_excluded.iter().find(|filter| any_matched.contains(filter));
    }
    // Upstream quirk: from here on only the old flat fields are compared, so an `exclude.any` beside a flat
    // `match` reads as an exclusion without limits. Operations are not compared either.
    flat_filter_covers(excluded, matched).then_some(excluded)
}

fn flat_filter_covers(excluded: &Value, matched: &Value) -> bool {
    if !USER_FIELDS.iter().all(|key| covers(excluded.field(key).items(), matched.field(key).items())) {
        return false;
    }
    let (excluded, matched) = (excluded.field("resources"), matched.field("resources"));
    let name = excluded.field("name").text();
    if !name.is_empty() && !wildcard::matches(name, matched.field("name").text()) {
        return false;
    }
    if let patterns @ [_, ..] = excluded.field("names").items() {
        let is_excluded = |name: &Value| patterns.iter().any(|pattern| wildcard::matches(pattern.text(), name.text()));
        return matched.field("names").items().iter().any(is_excluded);
    }
    let covers_selector = |key: &&str| {
        let (excluded, matched) = (excluded.field(key), matched.field(key));
        excluded.is_null() == matched.is_null()
            && covers(excluded.field("matchExpressions").items(), matched.field("matchExpressions").items())
            && covers(excluded.field("matchLabels").entries(), matched.field("matchLabels").entries())
    };
    ["namespaces", "kinds"].iter().all(|key| covers(excluded.field(key).items(), matched.field(key).items()))
        && ["selector", "namespaceSelector"].iter().all(covers_selector)
        && excluded.field("annotations") == matched.field("annotations")
}

/// An empty list sets no limit.
fn covers<T: PartialEq>(excluded: &[T], matched: &[T]) -> bool {
    excluded.is_empty() || (!matched.is_empty() && matched.iter().all(|item| excluded.contains(item)))
}
