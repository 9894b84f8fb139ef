//! Runs a ValidatingAdmissionPolicy through its bindings, and applies `failurePolicy` to both admission policies.

use std::fmt::Display;

use super::{Frame, gravest, parameters, selection, validate};
use crate::cel::Error;
use crate::engine::error::RuleError;
use crate::engine::outcome::{Status, Verdict};
use crate::engine::request::Request;
use crate::plan::BoundRule;
use crate::plan::cel::{Action, Expression, Rule};
use crate::source::Diagnostic;
use crate::value::Value;

pub(in crate::engine) const UNMET: &str = "match conditions aren't met";

/// Gives the gravest verdict of each binding and parameter. A policy without a binding runs as if bound.
pub(super) fn validate(
    rule: &Rule,
    bound: &BoundRule,
    request: &Request<'_>,
    notices: &mut Vec<Diagnostic>,
) -> Option<Verdict> {
    let bindings = bound.bindings.iter().filter(|binding| selection::covers(&binding.constraints, request));
    let uses = bindings
        .map(|binding| (binding.parameters.as_ref(), binding.denies))
        .chain(bound.bindings.is_empty().then_some((None, true)));
    let mut verdicts = Vec::new();
    for (reference, denies) in uses {
        match parameters(&rule.policy.spec.parameter_kind, reference, request.trigger) {
            Ok(found) => verdicts.extend(found.iter().filter_map(|params| {
                let frame = Frame::new(request, &rule.info, &rule.body().variables).given(params, &Value::Null);
                judge(rule, denies, &frame)
            })),
            Err(cause) => verdicts.push(without_parameters(rule, &cause, notices)),
        }
    }
    gravest(verdicts)
}

fn judge(rule: &Rule, denies: bool, frame: &Frame<'_>) -> Option<Verdict> {
    let (body, settings) = (rule.body(), frame.request.trigger.settings);
    let Action::Validate(validations) = &body.action else { return None };
    let broken = |expression: &Expression, error: &Error, denies: bool| {
        let verdict = validate::broken(expression, error, frame);
        match error {
            _ if is_ignored(rule, error) => ignored(error),
            Error::Offline(_) => verdict,
            _ if settings.audit_warn && !denies => Verdict { status: Status::Warn, ..verdict },
            _ => verdict,
        }
    };
    match frame.all_hold_at_admission(&body.conditions) {
        Ok(true) => {}
        Ok(false) => return Some(Verdict::skip(UNMET)),
        Err((expression, error)) => return Some(broken(expression, &error, denies)),
    }
    let mut verdict = Verdict::pass("");
    for check in &validations.checks {
        verdict = match frame.test(&check.expression) {
            Ok(true) => continue,
            Ok(false) => validate::denial(check, "", frame).softened(&rule.info, denies, settings),
            Err(error) => broken(&check.expression, &error, denies),
        };
        // An ignored error hides no later denial.
        if verdict.status != Status::Skip {
            break;
        }
    }
    match validate::annotate(validations, frame, &mut verdict) {
        // The API server denies for this error whatever the binding's actions are.
        Err((_, expression, error)) => gravest([verdict, broken(expression, &error, true)]),
        Ok(()) => Some(verdict),
    }
}

/// A lookup that has no answer offline is no error of the policy's, so `failurePolicy` does not cover it.
pub(super) fn is_ignored(rule: &Rule, error: &Error) -> bool {
    rule.body().ignores_errors && !matches!(error, Error::Offline(_))
}

pub(super) fn ignored(cause: impl Display) -> Verdict {
    Verdict::skip(format!("failurePolicy is Ignore: {cause}"))
}

/// The API server denies whatever the binding's actions are. A cluster may have the parameters, so a skip is not silent.
pub(super) fn without_parameters(rule: &Rule, cause: &RuleError, notices: &mut Vec<Diagnostic>) -> Verdict {
    if !rule.body().ignores_errors {
        return Verdict::error(cause.to_string());
    }
    notices.push(Diagnostic::notice("no-parameters", format!("`{}` is skipped: {cause}", rule.info.policy.key)));
    ignored(cause)
}
