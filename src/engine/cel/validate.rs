//! Runs `validations`. Kyverno's kinds and Kubernetes' word their results differently.

use super::Frame;
use crate::cel::{Error, Val};
use crate::engine::outcome::{Status, Verdict};
use crate::plan::cel::{Expression, Validation, Validations};
use crate::value::Str;

/// Kubernetes does not use a longer result of a `messageExpression`.
const MAX_MESSAGE_BYTES: usize = 5 * 1024;

/// The first validation that does not hold, with its place in the list, and the error if it is one.
fn first_unmet<'v>(validations: &'v Validations, frame: &Frame<'_>) -> Option<(usize, &'v Validation, Option<Error>)> {
    validations.checks.iter().enumerate().find_map(|(index, check)| match frame.test(&check.expression) {
        Ok(true) => None,
        result => Some((index, check, result.err())),
    })
}

/// For a ValidatingPolicy.
pub(super) fn as_kyverno(validations: &Validations, frame: &Frame<'_>) -> Verdict {
    let unmet = first_unmet(validations, frame);
    let mut verdict = match &unmet {
        None => Verdict::pass("success"),
        Some((_, check, Some(error))) => Verdict::error(format!("error: {error}")).with(frame.blame(&check.expression)),
        Some((index, check, None)) => {
            let message = match check.message_expression.as_ref().map(|message| frame.evaluate(message)) {
                None => check.message.clone(),
                Some(Ok(Val::String(message))) => message,
                Some(Ok(other)) => {
                    format!("failed to convert message expression to string: got {}", other.type_name()).into()
                }
                Some(Err(error)) => format!("failed to evaluate message expression: {error}").into(),
            };
            let fallback = || format!("CEL expression validation failed at index {index}").into();
            Verdict::fail(if message.is_empty() { fallback() } else { message }).with(frame.blame(&check.expression))
        }
    };
    if verdict.status != Status::Error
        && let Err((key, expression, error)) = annotate(validations, frame, &mut verdict)
    {
        return Verdict::error(format!("failed to evaluate auditAnnotation '{key}': {error}"))
            .with(frame.blame(expression));
    }
    if let Some((index, ..)) = unmet {
        verdict.detail_mut().properties.push(("cel.validationIndex".into(), index.to_string().into()));
    }
    verdict
}

/// For `validate.cel`. `default_message` serves a validation that has none.
pub(in crate::engine) fn as_kubernetes(validations: &Validations, default_message: &str, frame: &Frame<'_>) -> Verdict {
    let mut verdict = match first_unmet(validations, frame) {
        None => Verdict::pass(""),
        Some((_, check, Some(error))) => return broken(&check.expression, &error, frame),
        Some((_, check, None)) => denial(check, default_message, frame),
    };
    // Upstream quirk: here nothing looks at an audit annotation that fails.
    _ = annotate(validations, frame, &mut verdict);
    verdict
}

/// Kubernetes' wording for a validation that is false.
pub(super) fn denial(check: &Validation, default_message: &str, frame: &Frame<'_>) -> Verdict {
    let computed = check.message_expression.as_ref().and_then(|message| frame.evaluate(message).ok());
    let computed = computed.as_ref().and_then(Val::as_str).map(str::trim);
    let computed = computed.filter(|text| text.len() <= MAX_MESSAGE_BYTES && !text.contains('\n'));
    let given = [computed.unwrap_or_default(), check.message.trim(), default_message.trim()];
    let message = given.into_iter().find(|text| !text.is_empty()).map(Str::new);
    let fallback = || format!("failed expression: {}", check.expression.text.trim()).into();
    Verdict::fail(message.unwrap_or_else(fallback)).with(frame.blame(&check.expression))
}

/// Kubernetes' wording for an expression that has no value.
pub(in crate::engine) fn broken(expression: &Expression, error: &Error, frame: &Frame<'_>) -> Verdict {
    let mut detail = frame.blame(expression);
    detail.headline = Some(format!("the expression resulted in error: {error}").into());
    Verdict::error(format!("expression '{}' resulted in error: {error}", expression.text)).with(detail)
}

/// Adds the audit annotations to the result's properties.
pub(super) fn annotate<'v>(
    validations: &'v Validations,
    frame: &Frame<'_>,
    verdict: &mut Verdict,
) -> Result<(), (&'v str, &'v Expression, Error)> {
    for annotation in &validations.audit_annotations {
        let fault = |error| (annotation.name.as_str(), &annotation.expression, error);
        match frame.evaluate(&annotation.expression).map_err(fault)? {
            Val::String(text) if !text.is_empty() => {
                verdict.detail_mut().properties.push((annotation.name.clone(), text))
            }
            Val::String(_) | Val::Null => {}
            other => return Err(fault(Error::failed(format_args!("expected a string, got {}", other.type_name())))),
        }
    }
    Ok(())
}
