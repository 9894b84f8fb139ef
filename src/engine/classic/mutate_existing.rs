//! Runs a mutate rule on the objects that its `targets` select.

use super::conditions::unmet_preconditions;
use super::mutate::mutate;
use super::scope::Scope;
use super::substitute::render;
use crate::cluster::{Client, ListQuery};
use crate::engine::error::RuleError;
use crate::engine::outcome::{Target, TargetAction, Verdict};
use crate::kube::Identity;
use crate::kube::wildcard::has_wildcard;
use crate::plan::classic::{Mutation, TargetSelection};
use crate::policy::RuleInfo;
use crate::policy::model::{self, Node};
use crate::value::{Value, object};

/// One verdict for each target, and one for each entry of `targets` that cannot be resolved.
pub(super) fn mutate_existing(rule: &RuleInfo, mutation: &Mutation, scope: Scope<'_>) -> Vec<Verdict> {
    let cluster = scope.request.trigger.cluster;
    let mut verdicts = Vec::new();
    for (index, selection) in mutation.targets.iter().enumerate() {
        let description = render(&selection.description, scope);
        let description = description
            .map_err(|cause| cause.within(format_args!("failed to substitute variables in target[{index}]")));
        match description.and_then(|description| select(&description, &rule.policy.namespace, cluster)) {
            Ok(targets) => {
                verdicts.extend(targets.iter().map(|target| mutate_target(target, selection, mutation, scope)))
            }
            Err(cause) => verdicts.push(Verdict::error(cause)),
        }
    }
    verdicts
}

fn mutate_target(target: &Value, selection: &TargetSelection, mutation: &Mutation, scope: Scope<'_>) -> Verdict {
    let trigger = scope.request.trigger;
    let served = trigger.served(target.clone());
    let mut verdict = scope.with_variables(&object! { "target" => served.clone() }, |scope| {
        scope.with_context(&selection.context, |scope| {
            unmet_preconditions(&selection.preconditions, scope).unwrap_or_else(|| mutate(mutation, &served, scope))
        })
    });
    let detail = verdict.detail_mut();
    let (action, after) = match detail.change.take().map(|change| trigger.changed_target(target, change)) {
        Some(after) if Identity::of(&after) != Identity::of(target) => {
            return Verdict::error(format!(
                "failed to update {}: its kind, namespace and name cannot change",
                Identity::of(target)
            ));
        }
        Some(after) => match trigger.cluster.update(&after) {
            Ok(_) => (TargetAction::Mutate, after),
            Err(cause) => return Verdict::error(format!("failed to update {}: {cause}", Identity::of(target))),
        },
        None => return verdict,
    };
    detail.targets.push(Target { action, before: Some(target.clone()), after });
    verdict
}

/// A namespaced policy reaches only into its own namespace.
fn select(description: &Value, policy_namespace: &str, cluster: &Client<'_>) -> Result<Vec<Value>, RuleError> {
    let description = Node::<model::Target>::of(description);
    let wanted = &description.object;
    let namespace = if policy_namespace.is_empty() { &wanted.namespace } else { policy_namespace };
    // A subresource such as `Node/status` is a part of its object.
    let kind = wanted.kind.split('/').next().unwrap_or_default();
    let api_version = if has_wildcard(&wanted.api_version) { "" } else { &wanted.api_version };
    let name = &*wanted.name;
    let is_exact = |part: &str| !part.is_empty() && !has_wildcard(part);
    if has_wildcard(kind) {
        return Err(format!("a target's kind cannot be the wildcard `{kind}`").into());
    }
    if is_exact(namespace) && is_exact(name) {
        let identity = Identity {
            api_version: api_version.into(),
            kind: kind.into(),
            namespace: namespace.into(),
            name: name.into(),
        };
        let supply = |cause| format!("{cause}: supply the target with --target-resource or --cluster-state").into();
        return cluster.get(&identity).map(|target| vec![target]).map_err(supply);
    }
    let labels = description.selector.read().transpose().map_err(|cause| cause.to_string())?;
    let one_namespace = if is_exact(namespace) { namespace } else { "" };
    let query = ListQuery {
        api_version,
        kind,
        namespace: one_namespace,
        namespace_pattern: namespace,
        name_pattern: name,
        labels: labels.as_ref(),
        ..ListQuery::default()
    };
    Ok(cluster.list(&query).to_vec())
}
