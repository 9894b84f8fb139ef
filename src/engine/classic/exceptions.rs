//! Decides which of a rule's exceptions apply to a request, and words the skip.

use super::conditions::decide;
use super::scope::Scope;
use super::substitute::render;
use crate::engine::error::RuleError;
use crate::engine::outcome::{Detail, Verdict};
use crate::engine::selection;
use crate::kube::wildcard::has_wildcard;
use crate::plan::classic::{Action, Check, Rule, Validation};
use crate::plan::{BoundRule, Exception, Fact};
use crate::policy::model::Mark;
use crate::pss::Violations;
use crate::source::Diagnostic;
use crate::value::{Str, Value};

const ONE: &str = "rule is skipped due to policy exception ";
const SOME: &str = "rule is skipped due to policy exceptions ";

/// The exceptions that apply to one rule and request, by namespace and name.
pub(super) struct Waivers<'a>(Vec<&'a Exception>);

impl<'a> Waivers<'a> {
    pub(super) fn of(rule: &'a BoundRule, scope: Scope<'_>, notices: &mut Vec<Diagnostic>) -> Self {
        let read = |fact: &Fact| match fact {
            // A key may be a pattern too.
            Fact::Variable(key) => {
                Some(vec![render(key, scope).ok()?.as_str().filter(|text| !has_wildcard(text))?.into()])
            }
            _ => selection::fact(fact, scope.request),
        };
        // A trace tells why each of them does not apply.
        let trigger = scope.request.trigger;
        let mut exceptions = rule.exceptions.candidates(trigger.identity, (!trigger.trace.is_on()).then_some(&read));
        exceptions.retain(|exception| {
            selection::exception_applies(exception, scope.request)
                && meets_conditions(exception, scope).unwrap_or_else(|cause| {
                    notices.push(undecided(exception, &cause));
                    false
                })
        });
        Self(exceptions)
    }

    /// Whether the whole rule is waived, as opposed to nothing or some Pod Security controls.
    pub(super) fn cover_rule(&self, rule: &Rule) -> bool {
        self.0.iter().any(|exception| exception.controls.is_empty() || !is_pod_security(rule))
    }

    /// The skip that takes the place of a covered rule's body. Pod Security has nothing to say under DELETE.
    pub(super) fn skip_rule(&self, rule: &Rule, scope: Scope<'_>) -> Option<Verdict> {
        match &rule.body().action {
            _ if is_pod_security(rule) => {
                let whole = self.0.iter().find(|exception| exception.controls.is_empty())?;
                (!scope.request.object.is_null()).then(|| skip(ONE, &[whole]))
            }
            Action::Generate(_) => Some(skip(ONE, &self.0)),
            // Upstream quirk: no space comes before the first name.
            _ => Some(skip(SOME.trim_end(), &self.0)),
        }
    }

    /// Drops the waived controls from `violations`, and gives the skip if that leaves none.
    pub(super) fn skip_controls(&self, violations: &mut Violations, object: &Value) -> Option<Verdict> {
        self.0.iter().for_each(|exception| violations.waive(&exception.controls, object));
        violations.is_empty().then(|| skip(SOME, &self.0))
    }
}

fn is_pod_security(rule: &Rule) -> bool {
    matches!(rule.body().action, Action::Validate(Validation { check: Check::PodSecurity(_), .. }))
}

fn meets_conditions(exception: &Exception, scope: Scope<'_>) -> Result<bool, RuleError> {
    let [all, any] = &exception.conditions;
    Ok(decide(all, scope)?.holds && decide(any, scope)?.holds)
}

fn undecided(exception: &Exception, cause: &RuleError) -> Diagnostic {
    let message =
        format!("exception `{}` waives nothing where its conditions fail to evaluate: {cause}", exception.key);
    let help = "give a field that may be absent a default, as in `{{ request.object.metadata.labels.app || '' }}`";
    let warning = Diagnostic::warning("exception-condition", message).with_help(help);
    Mark::Key(&exception.spec.conditions).place(warning, &exception.info.origin)
}

fn skip(opening: &str, exceptions: &[&Exception]) -> Verdict {
    let mut keys: Vec<Str> = exceptions.iter().map(|exception| exception.key.clone()).collect();
    keys.dedup();
    Verdict::skip([opening, &keys.join(", ")].concat()).with(Detail { exceptions: keys, ..Detail::default() })
}
