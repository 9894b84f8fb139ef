//! Checks the body of a `generate` rule.

use super::{Policy, fields, matching};
use crate::kube::{kinds, split_api_version};
use crate::pattern::Anchor;
use crate::policy::model::{AtSite, Blueprint, Faults, Generation, Mark, Node, Rule, Sited};

pub(super) fn check(generate: &Node<Generation>, rule: &Rule, policy: &Policy<'_>, faults: &mut Faults) {
    let (own, loops) = (&generate.blueprint, &generate.loops);
    let sources: [(&dyn AtSite, bool); 4] = [
        (&own.data, own.data.is_set()),
        (&own.source, !own.source.is_blank()),
        (&own.sources, own.sources.kinds.is_set()),
        (loops, loops.is_set()),
    ];
    fields::at_most_one_where(generate, "`generate`", &sources, faults);
    if loops.is_empty() {
        check_blueprint(own, "`generate`", policy, faults);
    }
    loops.iter().for_each(|each| check_blueprint(&each.blueprint, "the `foreach` entry", policy, faults));
    for entry in own.data.find_all(|key, _| Anchor::parse(key).is_some()) {
        let message = format!("`generate.data` cannot have an anchor such as `{}`", entry.key());
        faults.refuse(Mark::Key(&entry), "misplaced-anchor", message, "write the plain key");
    }
    let selector = &own.sources.selector;
    if matching::has_wildcard_label(selector) {
        let message = "the selector of a `cloneList` cannot have wildcards";
        faults.refuse(Mark::Key(selector), "invalid-selector", message, "use exact labels, or `matchExpressions`");
    }
    // Upstream quirk: the kinds under `any` and `all` are not compared.
    let kind = &own.object.kind;
    if rule.matched.bare.resources.kinds.iter().any(|trigger| trigger.written() == kind.written()) {
        let message = format!("the rule generates `{kind}`, the kind that triggers it");
        let help = "move `resources` under `match.any`, and see that it leaves the generated resource out";
        faults.refuse(Mark::Value(kind), "conflicting-fields", message, help);
    }
}

fn check_blueprint(blueprint: &Blueprint, what: &str, policy: &Policy<'_>, faults: &mut Faults) {
    let (object, source, sources) = (&blueprint.object, &blueprint.source, &blueprint.sources);
    let is_list = sources.kinds.is_set();
    if !is_list {
        for field in [&object.api_version, &object.kind, &object.name].into_iter().filter(|field| !field.is_set()) {
            fields::refuse_absent(what, field, faults).rests_on([sources as &dyn AtSite, &sources.kinds]);
        }
    }
    // Kyverno's CLI asks a namespace of every kind, since it knows no scopes. A cluster asks it of namespaced kinds.
    if is_namespaced(&object.api_version, &object.kind) {
        fields::require(what, &[&object.namespace], faults);
    }
    let first_kind = sources.kinds.first().and_then(|kind| kind.rsplit_once('/'));
    if first_kind.is_some_and(|(api_version, kind)| is_namespaced(api_version, kind)) {
        fields::require("`cloneList`", &[&sources.namespace], faults);
    }
    let cloned = [source.name.is_set().then_some(&source.namespace), is_list.then_some(&sources.namespace)];
    for namespace in std::iter::once(&object.namespace).chain(cloned.into_iter().flatten()) {
        if let Some(own) = policy.confined_against(namespace) {
            let message = format!("a `Policy` in `{own}` can only generate and clone within that namespace");
            let help = format!("set `namespace: {own}`, or use a `ClusterPolicy`");
            faults.refuse(Mark::field(namespace), "outside-namespace", message, help);
        }
    }
}

/// False for a custom kind, whose scope only a cluster knows.
fn is_namespaced(api_version: &str, kind: &str) -> bool {
    kinds::builtin(split_api_version(api_version).0, kind).is_some_and(|info| info.namespaced)
}
