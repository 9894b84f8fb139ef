//! Runs a MutatingPolicy or a MutatingAdmissionPolicy on the object of a request.

use std::cell::OnceCell;

use super::exceptions::{Waiver, waiver};
use super::{Frame, admission, gravest, mutate_existing, parameters, selection, validate};
use crate::cel::Error;
use crate::cluster::Existing;
use crate::engine::error::RuleError;
use crate::engine::outcome::{Change, Outcome, Status, Verdict};
use crate::engine::request::Request;
use crate::engine::trigger::Trigger;
use crate::kube::Identity;
use crate::patch::{JsonPatch, Leniency, PatchError};
use crate::plan::BoundRule;
use crate::plan::cel::{Expression, Mutation, Mutations, Named, Rule, misnamed};
use crate::schema::stored;
use crate::value::{Value, object};

/// The expression that failed, and why.
type Fault<'m> = (&'m Expression, Error);

/// For a request that the policy's constraints cover.
pub(super) fn evaluate(
    rule: &Rule,
    mutations: &Mutations,
    bound: &BoundRule,
    request: &Request<'_>,
    outcome: &mut Outcome,
) -> Option<Verdict> {
    let frame = &Frame::new(request, &rule.info, &rule.body().variables);
    if rule.kind.is_admission() {
        through_bindings(rule, mutations, bound, frame, outcome)
    } else if mutations.has_targets {
        unmet(&rule.body().conditions, frame)
            .or_else(|| mutate_existing::targets(rule, mutations, bound, frame, outcome))
    } else if *rule.policy.spec.evaluation.admission.enabled == Some(false) {
        Some(Verdict::skip("the policy changes only existing objects, since evaluation.admission is not enabled"))
    } else {
        Some(as_kyverno(mutations, &rule.body().conditions, waiver(bound, request, false), frame))
    }
}

/// Mutates the frame's object, unless an exception or a condition says otherwise.
pub(super) fn as_kyverno(
    mutations: &Mutations,
    conditions: &[Named],
    waiver: Result<Waiver, Error>,
    frame: &Frame<'_>,
) -> Verdict {
    let allowances = match waiver {
        Ok(Waiver::Allowances(allowances)) => allowances,
        Ok(Waiver::Whole(verdict)) => return verdict,
        Err(error) => return Verdict::error(format!("failed to evaluate policy: {error}")),
    };
    // Upstream quirk: a variable keeps the value of its first use, while `object` follows the mutations.
    let versions: Vec<OnceCell<Value>> = mutations.steps.iter().map(|_| OnceCell::new()).collect();
    let before = frame.object;
    let mut frame = frame.with_object(before).given(&Value::Null, &allowances);
    if let Some(verdict) = unmet(conditions, &frame).or_else(|| before.is_null().then(|| Verdict::skip("skip"))) {
        return verdict;
    }
    for (mutation, version) in mutations.steps.iter().zip(&versions) {
        match patched(mutation, mutations, &frame) {
            Ok(object) => frame.object = version.get_or_init(|| object),
            Err(error) => return failed((&mutation.expression, error), &frame),
        }
    }
    with_change(validate::as_kyverno(&mutations.audit, &frame), before, frame.object)
}

/// Upstream quirk: an error is reported whatever the `failurePolicy` says.
fn unmet(conditions: &[Named], frame: &Frame<'_>) -> Option<Verdict> {
    match frame.all_hold(conditions) {
        Ok(holds) => (!holds).then(|| Verdict::skip("skip")),
        Err(fault) => Some(failed(fault, frame)),
    }
}

pub(super) fn failed((expression, error): Fault<'_>, frame: &Frame<'_>) -> Verdict {
    Verdict::error(format!("failed to evaluate policy: {error}")).with(frame.blame(expression))
}

fn with_change(mut verdict: Verdict, before: &Value, after: &Value) -> Verdict {
    if verdict.status == Status::Pass && before != after {
        verdict.detail_mut().change = Some(Change { before: before.clone(), after: after.clone() });
    }
    verdict
}

/// Each binding and parameter gets the object as the one before left it. A policy without a binding runs as if bound.
fn through_bindings(
    rule: &Rule,
    mutations: &Mutations,
    bound: &BoundRule,
    frame: &Frame<'_>,
    outcome: &mut Outcome,
) -> Option<Verdict> {
    let request = frame.request;
    let bindings = bound.bindings.iter().filter(|binding| selection::covers(&binding.constraints, request));
    let references =
        bindings.map(|binding| binding.parameters.as_ref()).chain(bound.bindings.is_empty().then_some(None));
    let (mut object, mut verdicts) = (request.object.clone(), Vec::new());
    for reference in references {
        let mut found =
            parameters(&rule.policy.spec.parameter_kind, reference, request.trigger).unwrap_or_else(|cause| {
                verdicts.push(admission::without_parameters(rule, &cause, &mut outcome.notices));
                Vec::new()
            });
        if mutations.lists_params && !found.is_empty() && reference.is_some_and(|own| own.selector.is_some()) {
            found = vec![as_list(found, request.trigger)];
        }
        for params in &found {
            let frame = frame.with_object(&object).given(params, &Value::Null);
            let (verdict, after) = match as_kubernetes(rule, mutations, &frame) {
                Ok(None) => (Verdict::skip(admission::UNMET), None),
                Ok(after) => (Verdict::pass("mutation is successfully applied"), after),
                Err((_, error)) if admission::is_ignored(rule, &error) => (admission::ignored(error), None),
                Err(fault) => (failed(fault, &frame), None),
            };
            verdicts.push(verdict);
            object = after.unwrap_or(object);
        }
    }
    gravest(verdicts).map(|verdict| with_change(verdict, &request.object, &object))
}

/// Upstream quirk: Kyverno makes one list of what a selector finds, in the order given.
fn as_list(mut found: Vec<Value>, trigger: &Trigger<'_>) -> Value {
    let snapshot = trigger.cluster.snapshot();
    found.sort_by_cached_key(|params| {
        let identity = Identity::of(params);
        let is_same_version = |given: &Existing| given.identity.api_version == identity.api_version;
        snapshot.position(&identity).filter(|position| snapshot.existing().get(*position).is_some_and(is_same_version))
    });
    object! { "items" => found }
}

/// `None` if a match condition is false. Each mutation evaluates the variables anew.
fn as_kubernetes<'m>(rule: &'m Rule, mutations: &'m Mutations, frame: &Frame<'_>) -> Result<Option<Value>, Fault<'m>> {
    if !frame.all_hold_at_admission(&rule.body().conditions)? || frame.object.is_null() {
        return Ok(None);
    }
    let step = |object: Value, mutation: &'m Mutation| {
        patched(mutation, mutations, &frame.with_object(&object)).map_err(|error| (&mutation.expression, error))
    };
    mutations.steps.iter().try_fold(frame.object.clone(), step).map(Some)
}

/// The frame's object after one mutation.
fn patched(mutation: &Mutation, mutations: &Mutations, frame: &Frame<'_>) -> Result<Value, Error> {
    let mut patch = frame.evaluate(&mutation.expression)?.to_value()?;
    if let Some(cause) = mutation.may_be_misnamed.then(|| misnamed(&patch)).flatten() {
        return Err(Error::failed(format_args!("type mismatch: {cause}")));
    }
    if mutation.is_json_patch {
        return json_patched(frame.object, &patch).map_err(|cause| Error::failed(format_args!("JSON Patch: {cause}")));
    }
    let found = patch.type_name();
    let Some(fields) = patch.as_map_mut() else {
        return Err(Error::failed(format_args!("unsupported return type from ApplyConfiguration expression: {found}")));
    };
    // The object's own type wins over what the configuration says.
    fields.remove("apiVersion");
    fields.remove("kind");
    let merged = frame.request.trigger.cluster.configured(frame.object, &patch, mutations.allows_atomic);
    merged.map_err(|cause| Error::failed(format_args!("error applying patch: {cause}")))
}

fn json_patched(object: &Value, patch: &Value) -> Result<Value, RuleError> {
    let complete = |operation: &Value| match operation.field("op").text() {
        // A `JSONPatch{}` without a `value` or a `path` has null or the empty text there.
        "add" | "remove" | "replace" | "move" | "copy" | "test" => {
            let mut complete = operation.clone();
            complete.set(&["value"], operation.field("value").clone());
            complete.set(&["path"], operation.field("path").text().into());
            Ok(complete)
        }
        other => Err(format!("Unexpected kind: {other}")),
    };
    let operations =
        patch.as_list().ok_or_else(|| format!("expected a list of JSONPatch, got {}", patch.type_name()))?;
    let operations = operations.iter().map(complete).collect::<Result<Value, _>>()?;
    match JsonPatch::from_value(&operations)?.apply(object, Leniency::Strict) {
        Ok(after) if after.field("kind").text().is_empty() => Err("Object 'Kind' is missing".into()),
        Ok(after) => Ok(stored::without_nulls(&after).unwrap_or(after)),
        // An unmet `test` withdraws this patch, and is no error.
        Err(PatchError::TestFailed(_)) => Ok(object.clone()),
        Err(cause) => Err(cause.to_string().into()),
    }
}
