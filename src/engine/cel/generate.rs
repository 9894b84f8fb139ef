//! Runs a GeneratingPolicy: works out the objects that it asks for, and makes or deletes them.

use std::fmt::Display;

use super::{Frame, covers, is_ruled_out, validate};
use crate::cel::Error;
use crate::cluster::remove_metadata;
use crate::engine::error::RuleError;
use crate::engine::outcome::{Status, TargetAction, Verdict};
use crate::engine::request::{Operation, Request};
use crate::engine::targets::{self, MANAGED_BY, Owner, Upkeep, Work};
use crate::kube::{Identity, split_api_version};
use crate::plan::cel::{Action, Expression, GenerateEntry, Generation, Kind, Rule, TemplateNode};
use crate::source::Diagnostic;
use crate::value::{Map, Value};

const SUCCESS: &str = "policy evaluated successfully";

/// If `request` takes away a trigger of synchronized targets, a request in which it still was one.
pub(super) fn lost_trigger<'a>(rule: &Rule, request: &Request<'a>) -> Option<Request<'a>> {
    if rule.kind != Kind::Generating || !matches!(&rule.body().action, Action::Generate(own) if own.synchronize) {
        return None;
    }
    let mut operations =
        rule.constraints.iter().flat_map(|constraints| &constraints.rules).flat_map(|rule| &rule.operations);
    let triggers = |request: &Request<'_>| covers(rule, request) && !is_ruled_out(rule, request);
    match request.operation {
        // A policy that lists DELETE is triggered by it instead.
        Operation::Delete if !operations.any(|operation| operation == "*" || operation == Operation::Delete.name()) => {
            Some(request.creation_of_old_object())
        }
        Operation::Update if request.object != request.old_object && !triggers(request) => {
            let earlier = [request.creation_of_old_object(), request.with_old_object()].into_iter().find(triggers)?;
            // A policy that lists only CREATE keeps a trigger that it would still take.
            (!triggers(&request.creation_of(&request.object))).then_some(earlier)
        }
        _ => None,
    }
}

pub(super) fn generate(generation: &Generation, frame: &Frame<'_>, notices: &mut Vec<Diagnostic>) -> Verdict {
    let wanted = match wanted(generation, frame) {
        Ok(wanted) => wanted,
        Err(verdict) => return verdict,
    };
    let mut audited = validate::as_kyverno(&generation.audit, frame);
    if audited.status == Status::Error {
        return audited;
    }
    let upkeep = Upkeep { synchronize: generation.synchronize, server_side_apply: generation.server_side_apply };
    let (policy, cluster) = (&frame.rule.policy, frame.request.trigger.cluster);
    let owner = Owner::new(policy, "", frame.request);
    let drops_stale = generation.synchronize && frame.request.operation == Operation::Update;
    let mut work = if drops_stale { owner.withdraw_labelled(&wanted) } else { Work::default() };
    for object in wanted {
        let existing = cluster.get(&Identity::of(&object)).unwrap_or_default();
        // What this run has made may lack the labels, and is its own all the same.
        let is_given = || cluster.snapshot().holds(&Identity::of(&existing));
        let is_managed = || owner.manages(&existing) && targets::label(&existing, MANAGED_BY.0) == MANAGED_BY.1;
        if !existing.is_null() && !is_managed() && is_given() {
            let message = format!(
                "`{}` leaves {} alone, which it has not made for this trigger",
                policy.key,
                Identity::of(&existing)
            );
            notices.extend(generation.synchronize.then(|| Diagnostic::notice("foreign-target", message)));
            work.targets.push(targets::untouched(TargetAction::Skip, &existing));
        } else {
            let object = labelled(targets::with_usable_labels(object, policy, notices), &existing, &owner, frame);
            work.record(targets::reconcile(&object, upkeep, cluster));
        }
    }
    let mut verdict = work.verdict(SUCCESS);
    verdict.detail_mut().properties.append(&mut audited.detail_mut().properties);
    verdict
}

/// Deletes what goes with the trigger. `request` is the one that created it.
pub(super) fn withdraw(rule: &Rule, request: &Request<'_>, allowances: &Value) -> Option<Verdict> {
    let body = rule.body();
    let frame = &Frame::new(request, &rule.info, &body.variables).given(&Value::Null, allowances);
    let Action::Generate(generation) = &body.action else { return None };
    if matches!(frame.all_hold(&body.conditions), Ok(false)) {
        return None;
    }
    let wanted = wanted(generation, frame);
    let owner = Owner::new(&frame.rule.policy, "", frame.request);
    let mut work = owner.withdraw_labelled(&[]);
    match wanted {
        Ok(wanted) => work.targets.extend(wanted.iter().filter_map(|named| owner.withdraw_named(named))),
        Err(verdict) if work.targets.is_empty() => return Some(verdict),
        // The labels have found the targets, which a source that is gone cannot name.
        Err(_) => {}
    }
    Some(work.verdict(SUCCESS))
}

/// The objects that the policy asks for, each in its namespace.
fn wanted(generation: &Generation, frame: &Frame<'_>) -> Result<Vec<Value>, Verdict> {
    let failure = |cause: &dyn Display| Verdict::error(format!("failed to evaluate policy: {cause}"));
    let mut asked = Vec::new();
    let mut collect = || {
        for (namespace, object) in frame.generated.take() {
            for item in object.field("items").as_list().unwrap_or(std::slice::from_ref(&object)) {
                targets::charge(item, frame.request.trigger.cluster).map_err(|cause| failure(&cause))?;
                asked.push((namespace.clone(), item.clone()));
            }
        }
        Ok::<_, Verdict>(())
    };
    for entry in &generation.entries {
        match entry {
            GenerateEntry::Expression(expression) => {
                let done = frame.evaluate(expression);
                done.map_err(|error| failure(&error).with(frame.blame(expression)))?;
                collect()?;
            }
            GenerateEntry::Template(documents) => {
                for (number, document) in (1..).zip(documents) {
                    let object = render(document, frame).map_err(|cause| {
                        failure(&format!("failed to render generation template: document {number}: {cause}"))
                    })?;
                    let namespace = object.field("metadata").field("namespace").text().to_owned();
                    frame.generated.borrow_mut().push((namespace, object));
                    collect()?;
                }
            }
        }
    }
    // A match condition may have called the generator, in a policy without entries.
    collect()?;
    asked.iter().map(|(namespace, object)| place(object, namespace, frame).map_err(|cause| failure(&cause))).collect()
}

fn place(object: &Value, namespace: &str, frame: &Frame<'_>) -> Result<Value, RuleError> {
    if object.as_map().is_none() {
        return Err(format!("expected a mapping describing a resource, got {}", object.type_name()).into());
    }
    let (own, Identity { api_version, kind, namespace: origin, .. }) =
        (frame.rule.policy.namespace.as_str(), Identity::of(object));
    let namespace = if namespace.is_empty() { own } else { namespace };
    if !own.is_empty() && namespace != own {
        return Err(format!(
            "cross-namespace generation denied: a policy in namespace {own:?} cannot generate resources into namespace {namespace:?}"
        ).into());
    }
    if !own.is_empty()
        && !frame.request.trigger.cluster.snapshot().is_namespaced(split_api_version(&api_version).0, &kind)
    {
        return Err(format!(
            "cross-scope generation denied: a policy scoped to namespace {own:?} cannot generate cluster-scoped resource {api_version}/{kind}"
        ).into());
    }
    let mut placed = targets::placed(object.clone(), &namespace.into(), object.field("metadata").field("name"));
    if !origin.is_empty() && origin != namespace {
        // An owner must be in the namespace of what it owns.
        remove_metadata(&mut placed, "ownerReferences");
    }
    Ok(placed)
}

/// Upstream quirk: offline, a target gets no management labels. It does if its trigger has a uid, as one from a cluster
/// has. Those that a cluster has put on it are no drift.
fn labelled(mut object: Value, existing: &Value, owner: &Owner<'_>, frame: &Frame<'_>) -> Value {
    if existing.is_null() && !owner.uid.is_empty() {
        return owner.labelled(object, &[("generate.kyverno.io/trigger-name", &frame.request.trigger.identity.name)]);
    }
    for (key, value) in existing.field("metadata").field("labels").entries() {
        if key.starts_with("generate.kyverno.io/") || (key.as_str(), value.text()) == MANAGED_BY {
            object.set(&["metadata", "labels", key], value.clone());
        }
    }
    object
}

fn render(node: &TemplateNode, frame: &Frame<'_>) -> Result<Value, RuleError> {
    match node {
        TemplateNode::Literal(value) => Ok(value.clone()),
        TemplateNode::Placeholder(expression) => fill(expression, frame)
            .map_err(|error| format!("failed to evaluate placeholder {:?}: {error}", expression.text.as_str()).into()),
        TemplateNode::Text(parts) => {
            let text = |part| match render(part, frame)? {
                Value::String(text) => Ok(text.to_string()),
                other @ (Value::Null | Value::List(_) | Value::Map(_)) => Err(format!(
                    "a placeholder embedded in a string must evaluate to a scalar, got {}",
                    other.type_name()
                )
                .into()),
                scalar => Ok(scalar.to_json()),
            };
            parts.iter().map(text).collect::<Result<String, RuleError>>().map(Value::from)
        }
        TemplateNode::List(items) => {
            let item = |(index, item)| render(item, frame).map_err(|cause| cause.within(format_args!("item {index}")));
            items.iter().enumerate().map(item).collect()
        }
        TemplateNode::Map(entries) => {
            let rendered = entries.iter().map(|(key, child)| {
                Ok((key.clone(), render(child, frame).map_err(|cause| format!("field {:?}: {cause}", key.as_str()))?))
            });
            rendered.collect::<Result<Map, RuleError>>().map(Value::from)
        }
    }
}

fn fill(expression: &Expression, frame: &Frame<'_>) -> Result<Value, Error> {
    frame.evaluate(expression)?.to_value()
}
