//! Evaluates preconditions and deny conditions.

use super::operators;
use super::scope::Scope;
use super::substitute::render;
use crate::engine::error::RuleError;
use crate::engine::explanation::shown;
use crate::engine::outcome::Verdict;
use crate::plan::classic::{Condition, Conditions};
use crate::value::{Path, Step, Str};

pub(super) struct Decision<'c> {
    pub(super) holds: bool,
    /// The messages of the conditions that came out as the whole did.
    pub(super) message: String,
    /// The condition that satisfied `any`.
    pub(super) chosen: Option<&'c Condition>,
}

pub(super) fn decide<'c>(conditions: &'c Conditions, scope: Scope<'_>) -> Result<Decision<'c>, RuleError> {
    let (mut when_true, mut when_false) = (String::new(), String::new());
    let mut test = |condition: &Condition| {
        let holds = evaluate(condition, scope)?;
        append(if holds { &mut when_true } else { &mut when_false }, &condition.message);
        Ok::<bool, RuleError>(holds)
    };
    let mut chosen = None;
    for condition in conditions.any.iter().flatten() {
        if test(condition)? {
            chosen = Some(condition);
            break;
        }
    }
    // Upstream quirk: `all` is evaluated, and can be an error, even when `any` is false.
    let mut holds = conditions.any.is_none() || chosen.is_some();
    for condition in &conditions.all {
        if !test(condition)? {
            holds = false;
            break;
        }
    }
    Ok(Decision { holds, message: if holds { when_true } else { when_false }, chosen })
}

/// Appends `part`, with `; ` between parts that are not empty.
pub(super) fn append(message: &mut String, part: &str) {
    if !part.is_empty() {
        message.extend([if message.is_empty() { "" } else { "; " }, part]);
    }
}

fn evaluate(condition: &Condition, scope: Scope<'_>) -> Result<bool, RuleError> {
    let unresolved =
        |side: &str, cause: RuleError| cause.within(format_args!("failed to substitute variables in condition {side}"));
    let key = render(&condition.key, scope).map_err(|cause| unresolved("key", cause))?;
    let value = render(&condition.value, scope).map_err(|cause| unresolved("value", cause))?;
    let operator = condition
        .operator
        .ok_or_else(|| format!("failed to create handler for condition operator: {}", condition.operator_name))?;
    let holds = operators::holds(operator, &key, &value);
    scope.request.trigger.trace.note(|| {
        // The rule's own place is known to the reader.
        let place: Path = condition
            .path
            .steps()
            .iter()
            .skip_while(|step| {
                matches!(step, Step::Key(key) if key == "spec" || key == "rules") || matches!(step, Step::Index(_))
            })
            .cloned()
            .collect();
        format!("{place}: {} {} {} is {holds}", shown(&key), condition.operator_name, shown(&value))
    });
    Ok(holds)
}

/// The skip or error that keeps a rule's body from running, if any.
pub(super) fn unmet_preconditions(preconditions: &Conditions, scope: Scope<'_>) -> Option<Verdict> {
    if preconditions.any.is_none() && preconditions.all.is_empty() {
        return None;
    }
    match decide(preconditions, scope) {
        Ok(Decision { holds: true, .. }) => None,
        Ok(Decision { message, .. }) if message.is_empty() => {
            Some(Verdict::skip(Str::new_static("preconditions not met")))
        }
        Ok(Decision { message, .. }) => Some(Verdict::skip(format!("preconditions not met; {message}"))),
        Err(cause) => Some(Verdict::error(format!("failed to evaluate preconditions: {cause}"))),
    }
}
