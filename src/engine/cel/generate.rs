//! Runs a GeneratingPolicy: works out the objects that it asks for, and makes or deletes them.

use std::fmt::Display;

use super::{Frame, validate};
use crate::cel::Error;
use crate::cluster::remove_metadata;
use crate::engine::error::RuleError;
use crate::engine::outcome::{Status, Verdict};
use crate::engine::request::{Operation, Request};
use crate::engine::targets::{self, Upkeep, Withdrawal, Work};
use crate::kube::{Identity, split_api_version};
use crate::plan::cel::{Action, Expression, GenerateEntry, Generation, Rule, TemplateNode};
use crate::value::{Map, Value};

const SUCCESS: &str = "policy evaluated successfully";

/// Whether the request takes away a trigger of synchronized targets. A policy that lists DELETE is triggered by it instead.
pub(super) fn loses_trigger(rule: &Rule, request: &Request<'_>) -> bool {
    let mut operations =
        rule.constraints.iter().flat_map(|constraints| &constraints.rules).flat_map(|rule| &rule.operations);
    request.operation == Operation::Delete
        && rule.template.is_none()
        && matches!(&rule.body().action, Action::Generate(generation) if generation.synchronize)
        && !operations.any(|operation| operation == "*" || operation == Operation::Delete.name())
}

pub(super) fn generate(generation: &Generation, frame: &Frame<'_>) -> Verdict {
    let wanted = match wanted(generation, frame) {
        Ok(wanted) => wanted,
        Err(verdict) => return verdict,
    };
    let mut audited = validate::as_kyverno(&generation.audit, frame);
    if audited.status == Status::Error {
        return audited;
    }
    let upkeep = Upkeep { synchronize: generation.synchronize, server_side_apply: generation.server_side_apply };
    let mut work = Work::default();
    for object in wanted {
        work.record(targets::reconcile(&with_existing_labels(object, frame), upkeep, frame.request.trigger.cluster));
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
    let withdrawal = Withdrawal { policy: &frame.rule.policy, rule: "", request: frame.request };
    let mut work = withdrawal.of_labelled();
    match wanted {
        Ok(wanted) => work.targets.extend(wanted.iter().filter_map(|named| withdrawal.of_named(named))),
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

/// Upstream quirk: offline, the targets get no management labels. Those that a cluster has put on one are no drift.
fn with_existing_labels(mut object: Value, frame: &Frame<'_>) -> Value {
    let snapshot = frame.request.trigger.cluster.snapshot();
    let existing = snapshot.existing_object(&snapshot.as_stored(&object).1).unwrap_or_default();
    for (key, value) in existing.field("metadata").field("labels").entries() {
        if key.starts_with("generate.kyverno.io/")
            || (key == "app.kubernetes.io/managed-by" && value.text() == "kyverno")
        {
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
