//! Runs one rule of a ClusterPolicy or Policy: context, preconditions, then its body.

mod blame;
mod cel;
mod cleanup;
mod conditions;
mod context;
mod each;
mod exceptions;
mod generate;
mod lookups;
mod mutate;
mod mutate_existing;
pub(super) mod operators;
mod scope;
mod substitute;
mod validate;
mod verify_images;

use super::dotted::merge_at;
use super::error::Unanswered;
use super::outcome::{Outcome, Status, Verdict};
use super::request::{Operation, Request};
use super::settings::User;
use super::targets::no_target;
use super::{images, selection};
use crate::plan::BoundRule;
use crate::plan::classic::{Action, Check, Rule, Validation};
use crate::policy::Phase;
use crate::value::{Value, object};
use conditions::unmet_preconditions;
use exceptions::Waivers;
use scope::{Gaps, Scope};

/// Returns `None` when the rule has nothing to say.
pub(super) fn evaluate(
    rule: &Rule,
    bound: &BoundRule,
    request: &Request<'_>,
    outcome: &mut Outcome,
) -> Option<Verdict> {
    if rule.info.phase == Phase::Delete {
        return cleanup::clean_up(rule, request, &mut outcome.notices);
    }
    let applies = selection::rule_applies(rule, request);
    let lost = generate::lost_trigger(rule, applies, request);
    if !(applies || lost.is_some()) || !cel::policy_applies(rule, request, &mut outcome.notices) {
        return None;
    }
    let body = rule.body();
    let gaps = Gaps::default();
    let scope = Scope::new(lost.as_ref().unwrap_or(request), &rule.info, &gaps);
    let images = match &body.action {
        Action::VerifyImages(verification) => match verify_images::covered_images(rule, verification, scope) {
            Ok(images) if images.is_empty() => return None,
            Ok(images) => images,
            Err(cause) => return Some(Verdict::error(format!("failed to extract images: {cause}"))),
        },
        _ => Vec::new(),
    };
    // A generate rule alone asks its exceptions before its context and preconditions.
    let is_generate = rule.info.phase == Phase::Generate;
    let early = is_generate.then(|| Waivers::of(bound, scope, &mut outcome.notices));
    if let Some(waivers) = early.as_ref().filter(|waivers| waivers.cover_rule(rule)) {
        let verdict = waivers.skip_rule(rule, scope).map(|verdict| with_properties(verdict, rule, scope));
        return gaps.settle(verdict, &mut outcome.notices);
    }
    let verdict = in_rule_scope(rule, scope, |scope| {
        let waivers = early.unwrap_or_else(|| Waivers::of(bound, scope, &mut outcome.notices));
        let verdict = match &body.action {
            _ if waivers.cover_rule(rule) => waivers.skip_rule(rule, scope)?,
            Action::Mutate(mutation) if !mutation.targets.is_empty() => {
                let mut verdicts = mutate_existing::mutate_existing(&rule.info, mutation, scope);
                let last = verdicts.pop();
                if last.is_none() {
                    outcome.notices.push(no_target(&format!("{}/{}", rule.info.policy.key, rule.info.name)));
                }
                outcome.results.extend(verdicts.into_iter().map(|verdict| verdict.of(&rule.info)));
                last?
            }
            Action::Mutate(_) if request.object.is_null() => Verdict::skip("no patches applied"),
            Action::Mutate(mutation) => mutate::mutate(mutation, &request.object, scope),
            Action::Generate(generation) if lost.is_some() => generate::withdraw(&rule.info, generation, scope),
            Action::Generate(generation) => generate::generate(&rule.info, generation, scope, &mut outcome.notices),
            Action::Delete(_) => return None,
            Action::VerifyImages(verification) => {
                let is_enforced = selection::is_enforced(&verification.actions, request);
                verify_images::verify(&images, scope)?.softened(&rule.info, is_enforced, request.trigger.settings)
            }
            Action::Validate(validation) => {
                if matches!(validation.check, Check::Signature) {
                    scope.note_network_need(&format!("is skipped: {}", validate::NEEDS_SIGNATURE));
                }
                soften(validate::validate(rule, validation, &waivers, scope)?, rule, validation, &waivers, request)
            }
        };
        Some(with_properties(verdict, rule, scope))
    });
    if let Some(image) = request.trigger.missing_image.take() {
        scope.skip_for(&Unanswered::Image(image).to_string());
    }
    gaps.settle(verdict, &mut outcome.notices)
}

fn with_properties(mut verdict: Verdict, rule: &Rule, scope: Scope<'_>) -> Verdict {
    for (key, template) in &rule.body().report_properties {
        let text = substitute::render(template, scope).map(|value| value.to_text());
        verdict.detail_mut().properties.extend(text.ok().map(|text| (key.clone(), text.into())));
    }
    verdict
}

/// Runs `run` with the rule's variables in sight, if its preconditions hold.
fn in_rule_scope(rule: &Rule, scope: Scope<'_>, run: impl FnOnce(Scope<'_>) -> Option<Verdict>) -> Option<Verdict> {
    let (body, request) = (rule.body(), scope.request);
    let enter = |scope: Scope<'_>| {
        scope
            .with_context(&body.context, |scope| unmet_preconditions(&body.preconditions, scope).or_else(|| run(scope)))
    };
    match rule.image_extractors(&request.trigger.identity.kind) {
        [] => enter(scope),
        extractors => match images::of_extractors(&request.object, extractors, request.trigger) {
            Ok(found) => {
                let mut images = request.images().clone().unwrap_or_default();
                merge_at(&mut images, &[], &found.into());
                scope.with_variables(&object! { "images" => images }, enter)
            }
            Err(cause) => Some(Verdict::error(format!("failed to extract images: {cause}"))),
        },
    }
}

/// Turns a failure that the old object already had into a skip, and one that is only audited into a warning.
fn soften(
    verdict: Verdict,
    rule: &Rule,
    validation: &Validation,
    waivers: &Waivers<'_>,
    request: &Request<'_>,
) -> Verdict {
    if verdict.status != Status::Fail {
        return verdict;
    }
    let is_enforced = selection::is_enforced(&validation.actions, request);
    if is_enforced
        && request.operation == Operation::Update
        && validation.allows_existing_violations
        && !matches!(validation.check, Check::Cel(_))
    {
        let stranger = User { fields: Value::Null };
        let mut earlier = request.creation_of_old_object();
        earlier.user = Some(&stranger);
        let unheard = Gaps::default();
        let revalidate = || {
            in_rule_scope(rule, Scope::new(&earlier, &rule.info, &unheard), |scope| {
                validate::validate(rule, validation, waivers, scope)
            })
        };
        if selection::rule_applies(rule, &earlier) && revalidate().is_some_and(|old| old.status == Status::Fail) {
            return Verdict::skip("skipping the rule evaluation as pre-existing violations are allowed")
                .with(super::Detail { is_old_violation: true, ..Default::default() });
        }
    }
    verdict.softened(&rule.info, is_enforced, request.trigger.settings)
}
