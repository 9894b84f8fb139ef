//! What a cluster refuses, though Kyverno's CLI runs it: it depends on the scope of a kind, or on a default setting.
//!
//! Only `lint` asks, so a policy that is written for that CLI still runs. A custom kind has no known scope, and passes.

use crate::cel;
use crate::kube::wildcard::matches;
use crate::kube::{kinds, split_api_version};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{AtSite, Blueprint, CelPolicy, Faults, Filter, Mark, Model, Node, Rule, Sited, Spec};

pub(crate) fn check(model: &Model, faults: &mut Faults) {
    let kind = &*model.object.kind;
    let is_confined = matches!(kind, "Policy" | "CleanupPolicy") || kind.starts_with("Namespaced");
    match &model.spec {
        Spec::Classic(spec) => {
            for rule in spec.rules.iter() {
                if is_confined {
                    check_confined_filters(rule.filters(), faults);
                }
                if rule.validates() && !spec.background.is_false() {
                    check_background_kinds(rule, &spec.background, faults);
                }
                let generate = &rule.generate;
                for blueprint in generate.loops.iter().map(|each| &each.blueprint).chain([&generate.blueprint]) {
                    check_target(blueprint, is_confined, faults);
                    check_clone_list(blueprint, is_confined, faults);
                }
            }
        }
        Spec::Cleanup(spec) if is_confined => {
            check_confined_filters(spec.matched.filters().chain(spec.excluded.filters()), faults);
        }
        Spec::Cel(policy) if is_confined => check_http(policy, faults),
        _ => {}
    }
}

/// Whether a built-in kind is cluster-wide. `None` for any other.
fn is_cluster_wide(api_version: &str, kind: &str) -> Option<bool> {
    let (group, version) = split_api_version(api_version);
    let info = kinds::builtin(group, kind).filter(|info| info.versions().any(|known| known == version))?;
    Some(!info.namespaced)
}

/// The same for `Kind` or `group/version/Kind`.
fn names_cluster_wide(entry: &str) -> Option<bool> {
    match entry.rsplit_once('/') {
        Some((api_version, kind)) => is_cluster_wide(api_version, kind),
        None => kinds::named(entry).map(|info| !info.namespaced),
    }
}

fn refuse_cluster_wide(kind: &Node<str>, verb: &str, faults: &mut Faults) {
    let message = format!("`{kind}` is cluster-wide, so a namespaced policy cannot {verb} it");
    let help = "name a namespaced kind, or use the cluster-wide kind of policy";
    faults.refuse(Mark::Value(kind), "outside-namespace", message, help);
}

fn check_confined_filters<'a>(filters: impl Iterator<Item = &'a Node<Filter>>, faults: &mut Faults) {
    let named = filters.flat_map(|filter| filter.resources.kinds.iter());
    for kind in named.filter(|kind| names_cluster_wide(kind) == Some(true)) {
        refuse_cluster_wide(kind, "name", faults);
    }
}

fn check_background_kinds(rule: &Rule, background: &dyn AtSite, faults: &mut Faults) {
    for entry in rule.filters().flat_map(|filter| filter.resources.kinds.iter()) {
        let KindSelector { group, kind, subresource, .. } = KindSelector::parse(entry);
        // Only a cluster knows whether it has a custom kind, and accepts a policy for one that it lacks.
        let is_served = kinds::all().any(|info| matches(&kind, info.kind) && matches(&group, info.group));
        if (is_served && !subresource.is_empty()) || (kind == "Scale" && matches(&group, "autoscaling")) {
            let message = format!("`{entry}` is a subresource, which cannot be scanned in the background");
            let help = "set `spec.background: false`";
            faults.refuse(Mark::Value(entry), "conflicting-fields", message, help).rests_on([background]);
        }
    }
}

fn check_target(blueprint: &Blueprint, is_confined: bool, faults: &mut Faults) {
    let object = &blueprint.object;
    if is_cluster_wide(&object.api_version, &object.kind) != Some(true) {
        return;
    }
    if is_confined {
        refuse_cluster_wide(&object.kind, "generate", faults);
    } else {
        refuse_namespace(&object.namespace, &object.kind, faults);
    }
}

fn check_clone_list(blueprint: &Blueprint, is_confined: bool, faults: &mut Faults) {
    let sources = &blueprint.sources;
    let of_scope = |scope: bool| sources.kinds.iter().filter(move |kind| names_cluster_wide(kind) == Some(scope));
    let Some(wide) = of_scope(true).next() else { return };
    if is_confined {
        of_scope(true).for_each(|kind| refuse_cluster_wide(kind, "clone", faults));
    } else if let Some(namespaced) = of_scope(false).next() {
        let message = format!("`cloneList` mixes the cluster-wide `{wide}` with the namespaced `{namespaced}`");
        faults.refuse(Mark::Value(wide), "conflicting-fields", message, "clone each in a rule of its own");
    } else {
        refuse_namespace(&sources.namespace, wide, faults);
    }
}

fn refuse_namespace(namespace: &Node<str>, kind: &str, faults: &mut Faults) {
    if namespace.is_set() {
        let message = format!("`{kind}` is cluster-wide, so it has no namespace");
        faults.refuse(Mark::Key(namespace), "conflicting-fields", message, "remove `namespace`");
    }
}

fn check_http(policy: &CelPolicy, faults: &mut Faults) {
    let expressions = policy.expressions().into_iter().map(|node| (cel::find_receiver(&node, "http"), node));
    let templates = policy.templates().map(|node| {
        let mut starts = node.match_indices("((").filter_map(|(start, _)| {
            let (before, rest) = node.split_at(start);
            let span = cel::find_receiver(enclosed(rest), "http").filter(|_| !before.ends_with('\\'))?;
            Some(start + span.start..start + span.end)
        });
        (starts.next(), node.clone())
    });
    for (span, node) in expressions.chain(templates) {
        let Some(span) = span else { continue };
        let help = "use the cluster-wide kind of policy; only a Kyverno that runs with \
                    `--allowHTTPInNamespacedPolicies` accepts this one";
        faults.refuse(Mark::Span(&node, span), "outside-namespace", "a namespaced policy cannot use `http`", help);
    }
}

/// `text` up to the parenthesis that closes its first, and at most to the end of the line.
fn enclosed(text: &str) -> &str {
    let mut depth = 0_usize;
    let is_end = |letter: char| {
        depth = (depth + usize::from(letter == '(')).saturating_sub(usize::from(letter == ')'));
        depth == 0 || letter == '\n'
    };
    text.split(is_end).next().unwrap_or_default()
}
