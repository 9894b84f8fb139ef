//! Runs the CEL inside a ClusterPolicy or Policy.

use crate::engine::cel::{Frame, gravest, parameters, validate};
use crate::engine::outcome::{Status, Verdict};
use crate::engine::request::Request;
use crate::plan::classic::{CelCheck, Rule, Validation};
use crate::source::Diagnostic;
use crate::value::Value;
use crate::yaml;

/// Whether the policy's `matchConditions` hold. Those that cannot be evaluated do not, with a warning.
pub(super) fn policy_applies(rule: &Rule, request: &Request<'_>, notices: &mut Vec<Diagnostic>) -> bool {
    let conditions = &rule.body().match_conditions;
    conditions.is_empty()
        || Frame::new(request, &rule.info, &[]).all_hold(conditions).unwrap_or_else(|(expression, error)| {
            let policy = &rule.info.policy;
            let message = format!("`{}` does not run where its match condition fails to evaluate: {error}", policy.key);
            notices.push(
                Diagnostic::warning("match-condition", message)
                    .at(yaml::locate(&policy.origin, &expression.path).value),
            );
            false
        })
}

pub(super) fn validate(check: &CelCheck, rule: &Rule, validation: &Validation, request: &Request<'_>) -> Verdict {
    let found = match parameters(&check.parameter_kind, check.parameters.as_ref(), request.trigger) {
        Ok(found) => found,
        Err(cause) => return Verdict::error(format!("error in parameterized resource: {cause}")),
    };
    let run = |params: &Value| {
        let frame = &Frame::new(request, &rule.info, &check.variables).given(params, &Value::Null);
        let verdict = match frame.all_hold(&check.preconditions) {
            Ok(true) => validate::as_kubernetes(&check.validations, &validation.message, frame),
            Ok(false) => Verdict::skip("cel preconditions not met"),
            Err((expression, error)) => validate::broken(expression, &error, frame),
        };
        match verdict.status {
            // Upstream quirk: an expression that has no value is a failure here, not an error.
            Status::Error => Verdict { status: Status::Fail, ..verdict },
            Status::Pass => Verdict { message: validation.passed.clone(), ..verdict },
            _ => verdict,
        }
    };
    gravest(found.iter().map(run)).unwrap_or_else(|| Verdict::pass(validation.passed.clone()))
}
