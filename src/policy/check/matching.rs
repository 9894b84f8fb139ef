//! Checks a rule's `match` and `exclude`.

use super::{Policy, fields};
use crate::kube::selector::Selector;
use crate::kube::wildcard;
use crate::policy::model::{AtSite, Clause, Faults, Filter, LabelSelector, List, Mark, Node, Resources, Rule, Sited};
use crate::source::spelling::suggest;

pub(super) fn check(rule: &Rule, policy: &Policy<'_>, faults: &mut Faults) {
    let (matched, excluded) = (&rule.matched, &rule.excluded);
    for (clause, what) in [(matched, "`match`"), (excluded, "`exclude`")] {
        let (any, all, bare) = (&clause.any, &clause.all, &clause.bare.resources);
        fields::at_most_one_where(
            clause,
            what,
            &[(any, any.is_set()), (all, all.is_set()), (bare, !bare.is_blank())],
            faults,
        );
        for filter in clause.filters() {
            check_filter(filter, policy.namespace.is_some(), faults);
            check_any_kind(&filter.resources.kinds, rule, policy, faults);
        }
    }
    for filter in matched.deciding_filters() {
        let resources = &filter.resources;
        if filter.is_given() && !resources.kinds.is_set() {
            let help = "list the kinds that the rule is for in `resources.kinds`";
            let lacked: [&dyn AtSite; 4] = [&resources.kinds, resources, &matched.any, &matched.all];
            faults.refuse(Mark::Key(resources), "missing-field", "`match` names no kinds here", help).rests_on(lacked);
        }
    }
    if let Some(exclusion) = total_exclusion(matched, excluded) {
        let help = "narrow the exclusion, and write both `match` and `exclude` with `any`";
        faults.refuse(Mark::Key(exclusion), "empty-match", "Kyverno takes this to exclude all that is matched", help);
    }
}

/// `is_confined` holds in a Policy, which sees only its own namespace.
pub(super) fn check_filter(filter: &Filter, is_confined: bool, faults: &mut Faults) {
    check_users(filter, faults);
    check_resources(&filter.resources, is_confined, faults);
}

fn check_users(filter: &Filter, faults: &mut Faults) {
    const KINDS: [&str; 3] = ["User", "Group", "ServiceAccount"];
    for subject in filter.subjects.iter() {
        fields::require("the subject", &[&subject.kind, &subject.name], faults);
        match &*subject.kind {
            "ServiceAccount" => fields::require("the service account", &[&subject.namespace], faults),
            kind if kind.is_empty() || KINDS.contains(&kind) => {}
            kind => {
                let message = format!("a subject's `kind` cannot be `{kind}`");
                faults.refuse(Mark::Value(&subject.kind), "invalid-value", message, suggest(kind, &KINDS));
            }
        }
    }
    for role in filter.roles.iter().filter(|role| role.matches(':').count() != 1) {
        let message = format!("`{role}` does not name a role in a namespace");
        faults.refuse(Mark::Value(role), "invalid-value", message, "write `namespace:name`, or use `clusterRoles`");
    }
}

pub(super) fn check_resources(resources: &Node<Resources>, is_confined: bool, faults: &mut Faults) {
    fields::at_most_one(resources, "`resources`", &[&resources.name, &resources.names], faults);
    if is_confined && resources.namespaces.is_set() {
        let (message, help) = (
            "a namespaced policy cannot filter by namespace",
            "remove `namespaces`, or use the cluster-wide kind of policy",
        );
        faults.refuse(Mark::Key(&resources.namespaces), "outside-namespace", message, help);
    }
    let selector = &resources.selector;
    if !selector.is_given() || has_wildcard_label(selector) {
        return;
    }
    if selector.is_empty() {
        let help = "add `matchLabels` or `matchExpressions`, or remove `selector`";
        let lacked: [&dyn AtSite; 2] = [&selector.labels, &selector.expressions];
        faults.refuse(Mark::Key(selector), "missing-field", "the selector is empty", help).rests_on(lacked);
    } else if let Err(cause) = Selector::from_value(selector.written()) {
        let help = "use valid label keys and values, with `In` or `NotIn` and values, or `Exists` or `DoesNotExist`";
        faults.refuse(Mark::Key(selector), "invalid-selector", format!("invalid selector: {cause}"), help);
    }
}

pub(super) fn has_wildcard_label(selector: &LabelSelector) -> bool {
    selector.labels.iter().any(|label| wildcard::has_wildcard(label.key()) || wildcard::has_wildcard(label))
}

/// A rule for the kind `*` is held to what every kind has.
fn check_any_kind(kinds: &List<str>, rule: &Rule, policy: &Policy<'_>, faults: &mut Faults) {
    let Some(star) = kinds.iter().find(|kind| kind.is("*")) else { return };
    let mut refuse =
        |mark: Mark<'_>, message: &str, help: &str| _ = faults.refuse(mark, "wildcard-kind", message, help);
    if policy.is_background() {
        refuse(Mark::Value(star), "the kind `*` cannot be scanned in the background", "set `spec.background: false`");
    }
    if kinds.len() > 1 {
        refuse(Mark::Value(star), "the kind `*` is listed with other kinds", "keep either `*` or the others");
    }
    let checks = &rule.validate.checks;
    if rule.generates() || rule.verifies_images() || checks.loops.is_set() {
        let message = "the kind `*` cannot be used with `generate`, `verifyImages` or `validate.foreach`";
        refuse(Mark::Value(star), message, "name the kinds");
    }
    let patterns = checks.patterns().chain([&rule.mutate.patches.strategic_merge]);
    for field in patterns.flat_map(|pattern| pattern.site().entries()).filter(|field| field.key() != "metadata") {
        let message = format!("a rule for the kind `*` can only use `metadata`, not `{}`", field.key());
        refuse(Mark::Key(&field), &message, "name the kinds");
    }
    // Upstream quirk: only conditions written as a plain list are held to this.
    for key in checks.deny.conditions.bare.iter().map(|condition| &condition.left) {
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
fn total_exclusion<'a>(matched: &Clause, excluded: &'a Node<Clause>) -> Option<&'a Node<Filter>> {
    if (excluded.is_blank() && excluded.any.is_empty()) || matched.all.is_set() || excluded.all.is_set() {
        return None;
    }
    if !matched.any.is_empty() && !excluded.any.is_empty() {
        return repeated_filter(matched, excluded);
    }
    // Upstream quirk: from here on only the old flat fields are compared, so an `exclude.any` beside a flat
    // `match` reads as an exclusion without limits. Operations are not compared either.
    flat_filter_covers(&excluded.bare, &matched.bare).then_some(&excluded.bare)
}

/// An entry of `exclude.any` that `match.any` has too.
pub(super) fn repeated_filter<'a>(matched: &Clause, excluded: &'a Clause) -> Option<&'a Node<Filter>> {
    excluded.any.iter().find(|filter| matched.any.iter().any(|own| own.written() == filter.written()))
}

fn flat_filter_covers(excluded: &Filter, matched: &Filter) -> bool {
    let covers_list =
        |excluded: &dyn AtSite, matched: &dyn AtSite| covers(excluded.written().items(), matched.written().items());
    let covers_selector = |excluded: &Node<LabelSelector>, matched: &Node<LabelSelector>| {
        excluded.is_given() == matched.is_given()
            && covers_list(&excluded.expressions, &matched.expressions)
            && covers(excluded.labels.written().entries(), matched.labels.written().entries())
    };
    let covers_users = covers_list(&excluded.roles, &matched.roles)
        && covers_list(&excluded.cluster_roles, &matched.cluster_roles)
        && covers_list(&excluded.subjects, &matched.subjects);
    let (excluded, matched) = (&excluded.resources, &matched.resources);
    if !covers_users || (!excluded.name.is_empty() && !wildcard::matches(&excluded.name, &matched.name)) {
        return false;
    }
    if !excluded.names.is_empty() {
        return matched
            .names
            .texts()
            .any(|name| excluded.names.texts().any(|pattern| wildcard::matches(pattern, name)));
    }
    covers_list(&excluded.namespaces, &matched.namespaces)
        && covers_list(&excluded.kinds, &matched.kinds)
        && covers_selector(&excluded.selector, &matched.selector)
        && covers_selector(&excluded.namespace_selector, &matched.namespace_selector)
        && *excluded.annotations == *matched.annotations
}

/// An empty list sets no limit.
fn covers<T: PartialEq>(excluded: &[T], matched: &[T]) -> bool {
    excluded.is_empty() || (!matched.is_empty() && matched.iter().all(|item| excluded.contains(item)))
}
