//! Runs a MutatingPolicy or a MutatingAdmissionPolicy on the object of a request.

use std::cell::OnceCell;

use super::exceptions::{Waiver, waiver};
use super::{Frame, admission, gravest, mutate_existing, parameters, selection, validate};
use crate::cel::Error;
use crate::cluster::Existing;
use crate::engine::error::RuleError;
use crate::engine::outcome::{Change, Outcome, Status, Verdict};
use crate::engine::request::Request;
use crate::engine::stored::replay;
use crate::engine::trigger::Trigger;
use crate::kube::Identity;
use crate::patch::{JsonPatch, Leniency, PatchError};
use crate::plan::BoundRule;
use crate::plan::cel::{Expression, Mutation, Mutations, Named, Rule};
use crate::schema::{Schema, stored};
use crate::value::{Arrange, Path, Value, object};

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
    let (mut progress, mut verdicts) = (Progress::of(&request.object), Vec::new());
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
            let object = progress.object.clone();
            let frame = frame.with_object(&object).given(params, &Value::Null);
            as_kubernetes(rule, mutations, &frame, &mut progress, &mut verdicts);
        }
    }
    // No `failurePolicy` covers this. An object that names no namespace may be sent to any.
    let sent = namespace(&request.object);
    if !sent.is_empty() && namespace(&progress.object) != sent {
        verdicts.push(Verdict::error(
            "the namespace of the provided object does not match the namespace sent on the request",
        ));
    }
    let mut verdict = with_change(gravest(verdicts)?, &request.object, &progress.patched);
    if let Some(detail) = verdict.detail.as_mut().filter(|_| request.trigger.settings.as_cluster) {
        detail.defaulted = Some(request.trigger.default_again(&progress.object).object);
    }
    Some(verdict)
}

fn namespace(object: &Value) -> &str {
    object.field("metadata").field("namespace").text()
}

/// The object of a request, part way through a MutatingAdmissionPolicy.
struct Progress {
    /// What the next mutation sees.
    object: Value,
    /// The same without the defaults that were filled in on the way.
    patched: Value,
}

impl Progress {
    fn of(object: &Value) -> Self {
        Self { object: object.clone(), patched: object.clone() }
    }

    /// Takes what a mutation has made of the object. The error says why the server cannot decode that.
    fn advance(&mut self, mut after: Value, is_json_patch: bool, trigger: &Trigger<'_>) -> Result<(), Error> {
        // Until it is stored, a custom resource has no types.
        let is_typed =
            Schema::builtin(self.object.field("apiVersion").text(), self.object.field("kind").text()).is_some();
        for field in ["apiVersion", "kind"] {
            if is_typed && after.as_map().is_some() && after.field(field).text().is_empty() {
                after.set(&[field], self.object.field(field).clone());
            } else if after.field(field) != self.object.field(field) {
                return Err(Error::failed(format_args!("a mutation cannot change `{field}`")));
            }
        }
        if namespace(&after).is_empty() && !namespace(&self.object).is_empty() {
            after.set(&["metadata", "namespace"], namespace(&self.object).into());
        }
        let admitted = trigger.default_again(&after);
        let is_new = |path: &&Path| is_typed && after.at(path) != self.object.at(path);
        if let Some(path) = admitted.mistyped.iter().map(|field| &field.path).find(is_new) {
            return Err(Error::failed(format_args!("cannot decode the patched object: `{path}` has the wrong type")));
        }
        if let Some(path) = admitted.dropped.iter().map(|field| &field.path).find(is_new).filter(|_| is_json_patch) {
            return Err(Error::failed(format_args!("strict decoding error: unknown field \"{path}\"")));
        }
        self.patched = replay(&self.patched, &self.object, &after);
        // The server neither prunes nor folds `stringData` between two mutations.
        let is_deferred = if is_typed { after.get("stringData").is_some() } else { !admitted.dropped.is_empty() };
        let is_defaulted = trigger.settings.as_cluster && !is_deferred;
        self.object = if is_defaulted { admitted.object } else { after };
        Ok(())
    }
}

/// Upstream quirk: Kyverno makes one list of what a selector finds, in the order given.
fn as_list(mut found: Vec<Value>, trigger: &Trigger<'_>) -> Value {
    let snapshot = trigger.cluster.snapshot();
    found.arrange_by_key(|params| {
        let identity = Identity::of(params);
        let is_same_version = |given: &Existing| given.identity.api_version == identity.api_version;
        snapshot.position(&identity).filter(|position| snapshot.existing().get(*position).is_some_and(is_same_version))
    });
    object! { "items" => found }
}

/// Each mutation evaluates the variables anew. Under `failurePolicy: Ignore`, one that fails does not stop the others.
fn as_kubernetes(
    rule: &Rule,
    mutations: &Mutations,
    frame: &Frame<'_>,
    progress: &mut Progress,
    verdicts: &mut Vec<Verdict>,
) {
    let broken = |(expression, error): Fault<'_>| match admission::is_ignored(rule, &error) {
        true => admission::ignored(error),
        false => failed((expression, error), frame),
    };
    match frame.all_hold_at_admission(&rule.body().conditions) {
        Ok(true) if !frame.object.is_null() => {}
        Ok(_) => return verdicts.push(Verdict::skip(admission::UNMET)),
        Err(fault) => return verdicts.push(broken(fault)),
    }
    let applied = || Verdict::pass("mutation is successfully applied");
    verdicts.extend(mutations.steps.is_empty().then(applied));
    for mutation in &mutations.steps {
        let after = patched(mutation, mutations, &frame.with_object(&progress.object));
        verdicts.push(
            match after.map(|after| progress.advance(after, mutation.is_json_patch, frame.request.trigger)) {
                Ok(Ok(())) => applied(),
                // The server takes this for a fault of its own, which no `failurePolicy` covers.
                Ok(Err(error)) if mutation.is_json_patch => failed((&mutation.expression, error), frame),
                Ok(Err(error)) | Err(error) => broken((&mutation.expression, error)),
            },
        );
    }
}

/// The frame's object after one mutation.
fn patched(mutation: &Mutation, mutations: &Mutations, frame: &Frame<'_>) -> Result<Value, Error> {
    let is_native = frame.rule.policy.cel().is_some_and(|policy| policy.kind.is_admission());
    let patch = frame.evaluate(&mutation.expression)?;
    if mutation.is_json_patch {
        let after = json_patched(frame.object, &patch.to_operations(is_native)?, is_native);
        return after.map_err(|cause| Error::failed(format_args!("JSON Patch: {cause}")));
    }
    let mut patch = patch.to_configuration()?;
    let found = patch.type_name();
    let Some(fields) = patch.as_map_mut() else {
        return Err(Error::failed(format_args!("unsupported return type from ApplyConfiguration expression: {found}")));
    };
    // The object's own type wins over what the configuration says.
    fields.remove("apiVersion");
    fields.remove("kind");
    let merged = frame.request.trigger.cluster.configured(frame.object, &patch, mutations.allows_atomic, is_native);
    merged.map_err(|cause| Error::failed(format_args!("error applying patch: {cause}")))
}

fn json_patched(object: &Value, patch: &Value, is_native: bool) -> Result<Value, RuleError> {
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
        Ok(after) if !is_native && after.field("kind").text().is_empty() => Err("Object 'Kind' is missing".into()),
        Ok(after) => Ok(stored::without_nulls(&after).unwrap_or(after)),
        // An unmet `test` withdraws this patch, and is no error.
        Err(PatchError::TestFailed(_)) => Ok(object.clone()),
        Err(cause) => Err(cause.to_string().into()),
    }
}
