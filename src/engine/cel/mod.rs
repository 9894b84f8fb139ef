//! Runs one policy of a CEL kind: constraints, bindings, exceptions, match conditions, then its action.

mod admission;
mod delete;
mod equivalent;
mod exceptions;
mod frame;
mod generate;
mod host;
mod images;
mod mutate;
mod mutate_existing;
mod parameters;
mod selection;
pub(super) mod validate;

pub(super) use admission::UNMET;
pub(super) use frame::Frame;
pub(super) use mutate_existing::mutate_in_place;
pub(super) use parameters::parameters;

use super::error::Unanswered;
use super::outcome::{Outcome, Status, Verdict};
use super::request::Request;
use super::selection::is_in_reach;
use crate::plan::BoundRule;
use crate::plan::cel::{Action, Kind, Rule};
use crate::policy::Phase;
use crate::source::Diagnostic;
use crate::value::Value;
use exceptions::Waiver;

/// Returns `None` when the policy has nothing to say.
pub(super) fn evaluate(
    rule: &Rule,
    bound: &BoundRule,
    request: &Request<'_>,
    outcome: &mut Outcome,
) -> Option<Verdict> {
    // The CEL of an earlier classic rule may have left one.
    request.trigger.missing_image.take();
    let verdict = match equivalent::converted(rule, request, &mut outcome.notices) {
        None => decide(rule, bound, request, outcome),
        Some(converted) => decide(rule, bound, &converted, outcome)
            .map(|verdict| equivalent::converted_back(verdict, &converted, request)),
    };
    // Even if the error was absorbed, the verdict lacks a fact. A policy for images weighs that check by check.
    let is_weighed =
        || rule.info.phase == Phase::VerifyImages && verdict.as_ref().is_some_and(|own| own.status != Status::Pass);
    let Some(image) = request.trigger.missing_image.take().filter(|_| !is_weighed()) else {
        return verdict;
    };
    let cause = Unanswered::Image(image);
    outcome
        .notices
        .push(Diagnostic::notice("needs-registry", format!("`{}` is skipped: {cause}", rule.info.policy.key)));
    Some(Verdict::skip(cause.to_string()))
}

fn covers(rule: &Rule, request: &Request<'_>) -> bool {
    match &rule.constraints {
        Some(constraints) => is_in_reach(&rule.info.policy, request) && selection::covers(constraints, request),
        None => rule.kind != Kind::Deleting || delete::covers(rule, request),
    }
}

/// Whether a match condition is false.
fn is_ruled_out(rule: &Rule, request: &Request<'_>) -> bool {
    matches!(Frame::new(request, &rule.info, &[]).all_hold(&rule.body().conditions), Ok(false))
}

fn decide(rule: &Rule, bound: &BoundRule, request: &Request<'_>, outcome: &mut Outcome) -> Option<Verdict> {
    let lost = generate::lost_trigger(rule, request);
    let request = lost.as_ref().unwrap_or(request);
    if !covers(rule, request) {
        return None;
    }
    if let Some(mutations) = rule.mutations() {
        return mutate::evaluate(rule, mutations, bound, request, outcome);
    }
    if rule.kind.is_admission() {
        return admission::validate(rule, bound, request, &mut outcome.notices);
    }
    let verdict = match exceptions::waiver(bound, request, rule.body().ignores_errors) {
        Ok(Waiver::Allowances(allowances)) if lost.is_some() => generate::withdraw(rule, request, &allowances)?,
        Ok(Waiver::Allowances(allowances)) => run(rule, request, &allowances, outcome)?,
        // Only this kind asks its match conditions before its exceptions.
        Ok(Waiver::Whole(_)) if rule.kind == Kind::ImageValidating && is_ruled_out(rule, request) => return None,
        Ok(Waiver::Whole(verdict)) => verdict,
        Err(error) => Verdict::error(format!("failed to load context: {error}")),
    };
    Some(verdict.softened(&rule.info, rule.policy.spec.actions.denies(), request.trigger.settings))
}

/// The first of the verdicts that weigh most.
pub(super) fn gravest(verdicts: impl IntoIterator<Item = Verdict>) -> Option<Verdict> {
    const BY_WEIGHT: [Status; 5] = [Status::Fail, Status::Error, Status::Warn, Status::Pass, Status::Skip];
    verdicts.into_iter().min_by_key(|verdict| BY_WEIGHT.iter().position(|status| *status == verdict.status))
}

fn run(rule: &Rule, request: &Request<'_>, allowances: &Value, outcome: &mut Outcome) -> Option<Verdict> {
    let body = rule.body();
    let frame = &Frame::new(request, &rule.info, &body.variables).given(&Value::Null, allowances);
    match frame.all_hold(&body.conditions) {
        Ok(true) => {}
        Err((expression, error)) if !body.ignores_errors => {
            let step = if rule.kind == Kind::Validating { "load context" } else { "evaluate policy" };
            return Some(Verdict::error(format!("failed to {step}: {error}")).with(frame.blame(expression)));
        }
        _ if matches!(rule.kind, Kind::Generating | Kind::ImageValidating) => return None,
        _ => return Some(Verdict::skip("skip")),
    }
    Some(match &body.action {
        Action::Generate(generation) => generate::generate(generation, frame, &mut outcome.notices),
        Action::Delete(deletion) => delete::delete(deletion, &frame.with_object(request.subject()))?,
        Action::VerifyImages(validation) => images::verify(validation, &body.variables, frame, outcome),
        Action::Validate(validations) => validate::as_kyverno(validations, frame),
        Action::Mutate(_) => return None,
    })
}
