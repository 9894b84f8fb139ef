//! Runs a MutatingPolicy on objects that exist already.

use super::exceptions::waiver;
use super::mutate::{as_kyverno, failed};
use super::{Frame, selection};
use crate::cel::Error;
use crate::cluster::{Client, ListQuery};
use crate::engine::Engine;
use crate::engine::outcome::{Outcome, Status, Target, TargetAction, Verdict};
use crate::engine::request::Request;
use crate::engine::targets::no_target;
use crate::engine::trigger::Trigger;
use crate::kube::Identity;
use crate::plan::BoundRule;
use crate::plan::cel::{Constraints, Existing, Mutations, Rule};
use crate::value::{Arrange, Map, Value};

/// Mutates the targets of the frame's trigger. All verdicts but the last go straight into `outcome`.
pub(super) fn targets(
    rule: &Rule,
    mutations: &Mutations,
    bound: &BoundRule,
    frame: &Frame<'_>,
    outcome: &mut Outcome,
) -> Option<Verdict> {
    let Some(existing) = &mutations.existing else {
        return Some(Verdict::skip("the policy has targets, but evaluation.mutateExisting is not enabled"));
    };
    let cluster = frame.request.trigger.cluster;
    let candidates = match &existing.expression {
        None => listed(&existing.constraints, frame),
        Some(expression) => match frame.evaluate(expression).and_then(|found| named(&found.to_value()?, cluster)) {
            Ok(found) => found,
            Err(error) => return Some(failed((expression, error), frame)),
        },
    };
    let mut verdicts: Vec<_> =
        candidates.iter().filter_map(|target| mutate_target(target, mutations, existing, bound, frame)).collect();
    let last = verdicts.pop();
    if last.is_none() {
        outcome.notices.push(no_target(&rule.info.policy.key));
    }
    outcome.results.extend(verdicts.into_iter().map(|verdict| verdict.of(&rule.info)));
    last
}

/// Runs a policy without targets on an object of the cluster, as earlier policies have left it.
pub(in crate::engine) fn mutate_in_place(
    rule: &Rule,
    bound: &BoundRule,
    identity: &Identity,
    engine: &Engine<'_>,
    cluster: &Client<'_>,
) -> Option<Verdict> {
    let (mutations, object) = (rule.mutations()?, cluster.get(identity).ok()?);
    // Kyverno's own request is an UPDATE.
    let trigger = Trigger::new(engine.settings, &engine.listed, identity, Some(&object), cluster);
    let request = Request::new(&trigger, &trigger.served(object.clone()), &Map::new());
    let frame = Frame::new(&request, &rule.info, &rule.body().variables);
    mutate_target(&object, mutations, mutations.existing.as_ref()?, bound, &frame)
}

/// The objects that `constraints` may cover. A wildcard stands for the kinds in the cluster state.
fn listed(constraints: &Constraints, frame: &Frame<'_>) -> Vec<Value> {
    let Trigger { settings, cluster, .. } = *frame.request.trigger;
    // The server gives some kinds labels by default, and an index knows only those that are written.
    let selector = constraints.object_selector.as_ref().filter(|_| !settings.as_cluster);
    let labels = selector.and_then(|selector| selector.as_ref().ok());
    let within = ListQuery { namespace: &frame.rule.policy.namespace, labels, ..ListQuery::default() };
    // An object without a name is covered if its `generateName` starts with one.
    let mut names: Vec<_> =
        constraints.rules.iter().flat_map(|rule| &rule.names).map(|name| format!("{name}*")).collect();
    if constraints.rules.iter().any(|rule| rule.names.is_empty()) {
        names = vec![String::new()];
    }
    let mut found = Vec::new();
    for rule in &constraints.rules {
        if rule.groups.iter().chain(&rule.resources).any(|name| name == "*") {
            let existing = cluster.snapshot().existing().iter();
            found.extend(existing.filter_map(|object| cluster.get(&object.identity).ok()));
            continue;
        }
        for group in &rule.groups {
            // A listing ignores the version.
            let api_version = &if group.is_empty() { "v1".to_owned() } else { format!("{group}/v1") };
            for kind in rule.resources.iter().filter_map(|plural| cluster.kind_of(group, plural)) {
                for name_pattern in &names {
                    found.extend(cluster.list(&ListQuery { api_version, kind: &kind, name_pattern, ..within }));
                }
            }
        }
    }
    distinct(found)
}

/// The objects that a target expression gave, as the cluster holds them if it does.
fn named(found: &Value, cluster: &Client<'_>) -> Result<Vec<Value>, Error> {
    let current = |object: &Value| {
        let (stored, identity) = cluster.snapshot().as_stored(object);
        if identity.kind.is_empty() || identity.name.is_empty() {
            return Err(Error::failed(
                "the target expression must give an object, or a list with objects as its items",
            ));
        }
        Ok(cluster.get(&identity).unwrap_or(stored))
    };
    let objects = found.field("items").as_list().unwrap_or(std::slice::from_ref(found));
    objects.iter().map(current).collect::<Result<_, _>>().map(distinct)
}

/// In the order of their identities. Of two forms of one object, the later counts.
fn distinct(mut objects: Vec<Value>) -> Vec<Value> {
    objects.reverse();
    objects.arrange_by_key(Identity::of);
    objects.dedup_by_key(|object| Identity::of(object));
    objects
}

/// `None` if the policy does not reach `target`. A namespaced policy reaches only into its own namespace.
///
/// Upstream quirk: a target answers to `targetMatchConditions` alone, also in a policy that names no targets.
fn mutate_target(
    target: &Value,
    mutations: &Mutations,
    existing: &Existing,
    bound: &BoundRule,
    frame: &Frame<'_>,
) -> Option<Verdict> {
    let (identity, namespace) = (Identity::of(target), &frame.rule.policy.namespace);
    let Trigger { settings, listed, cluster, .. } = *frame.request.trigger;
    let trigger = Trigger::new(settings, listed, &identity, Some(&Value::Null), cluster);
    let served = trigger.served(target.clone());
    let request = Request::new(&trigger, &served, &Map::new());
    if !(namespace.is_empty() || *namespace == identity.namespace)
        || (existing.expression.is_none() && !selection::covers(&existing.constraints, &request))
    {
        return None;
    }
    let mut verdict =
        as_kyverno(mutations, &existing.conditions, waiver(bound, &request, false), &frame.with_target(&served));
    let (action, after) = match verdict.detail_mut().change.take().map(|change| trigger.changed_target(target, change))
    {
        Some(after) if Identity::of(&after) != identity => {
            return Some(Verdict::error(format!(
                "failed to update {identity}: its kind, namespace and name cannot change"
            )));
        }
        // A target from a prepared answer is not in the cluster yet.
        Some(after) => match cluster.update(&after).or_else(|_| cluster.create(&after)) {
            Ok(_) => (TargetAction::Mutate, after),
            Err(cause) => return Some(Verdict::error(format!("failed to update {identity}: {cause}"))),
        },
        None if verdict.status == Status::Pass => (TargetAction::Unchanged, target.clone()),
        None => {
            let headline = format!("{identity}: {}", verdict.message);
            let detail = verdict.detail_mut();
            // The fields are the target's, and a result points into its trigger.
            (detail.fields, detail.headline) = (Vec::new(), Some(headline.into()));
            return Some(verdict);
        }
    };
    verdict.detail_mut().targets.push(Target { action, before: Some(target.clone()), after });
    Some(verdict)
}
