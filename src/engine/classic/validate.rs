//! Runs a rule's `validate` block.

use super::blame;
use super::conditions::{append, decide, unmet_preconditions};
use super::each::{self, Visits};
use super::exceptions::Waivers;
use super::scope::Scope;
use super::substitute::{render, with_staged};
use crate::engine::error::RuleError;
use crate::engine::explanation::shown;
use crate::engine::outcome::{Detail, Offence, Status, Verdict};
use crate::pattern::{Mismatch, Pattern};
use crate::plan::classic::{Check, Conditions, Each, Rule, Template, Validation};
use crate::pss::PodSecurity;
use crate::value::{Path, Str, Value};

/// The result of a rule that would have to check a signature.
pub(super) const NEEDS_SIGNATURE: &str = "signatures cannot be verified offline";

pub(super) fn validate(
    rule: &Rule,
    validation: &Validation,
    waivers: &Waivers<'_>,
    scope: Scope<'_>,
) -> Option<Verdict> {
    Validator { rule, validation, waivers, visits: Visits::default() }.check(&validation.check, scope, None, 0)
}

struct Validator<'a> {
    rule: &'a Rule,
    validation: &'a Validation,
    waivers: &'a Waivers<'a>,
    visits: Visits,
}

impl Validator<'_> {
    /// `element` is what patterns apply to in place of the resource.
    fn check(&mut self, check: &Check, scope: Scope<'_>, element: Option<&Value>, nesting: usize) -> Option<Verdict> {
        // Under DELETE there is no object, and nothing to say about it.
        let object = Some(&scope.request.object).filter(|object| !object.is_null());
        let subject = element.or(object);
        let site = Site {
            scope,
            is_element: element.is_some(),
            autogen_depth: if nesting == 0 { self.rule.autogen_depth() } else { 0 },
        };
        let checked = match check {
            Check::Deny(conditions) => Ok(Some(self.deny(conditions, scope))),
            Check::Pattern(pattern, at) => {
                with_staged(pattern, scope, |pattern| Some(self.pattern(pattern, subject?, at, site)))
            }
            Check::AnyPattern(patterns, at) => with_staged(patterns, scope, |patterns| match patterns {
                Some(patterns) => Some(self.any_pattern(patterns, subject?, at, site)),
                None => Some(Verdict::error("failed to deserialize anyPattern, expected type array")),
            }),
            Check::ForEach(loops) => Ok(self.for_each(loops, scope, element, nesting)),
            Check::PodSecurity(standard) => Ok(object.map(|object| self.pod_security(standard, object))),
            Check::Cel(check) => Ok(Some(super::cel::validate(check, self.rule, self.validation, scope.request))),
            Check::Signature => Ok(Some(Verdict::skip(NEEDS_SIGNATURE))),
        };
        checked.unwrap_or_else(|cause| Some(Verdict::error(format!("variable substitution failed: {cause}"))))
    }

    fn deny(&self, conditions: &Conditions, scope: Scope<'_>) -> Verdict {
        let decision = match decide(conditions, scope) {
            Ok(decision) if decision.holds => decision,
            Ok(_) => return Verdict::pass(self.validation.passed.clone()),
            Err(cause) => return Verdict::error(format!("failed to check deny conditions: {cause}")),
        };
        let joined = (!decision.message.is_empty()).then(|| {
            let mut joined = self.validation.message.to_string();
            append(&mut joined, &decision.message);
            Template::compile(&joined.into())
        });
        let mut headline = None;
        let message: Str = match render(joined.as_ref().unwrap_or(&self.validation.message_template), scope).as_deref()
        {
            _ if joined.is_none() && self.validation.message.is_empty() => {
                format!("validation error: rule {} failed", self.rule.info.name).into()
            }
            Ok(Value::String(message)) => message.clone(),
            Ok(_) => "the produced message didn't resolve to a string, check your policy definition.".into(),
            Err(_) => {
                headline = Some(self.validation.message.clone());
                decision.message.into()
            }
        };
        let culprits = || decision.chosen.into_iter().chain(conditions.all.iter().rev());
        let blamed = culprits().find_map(|condition| Some((condition, blame::condition_field(condition, scope)?)));
        let policy_path = blamed
            .as_ref()
            .map(|(condition, _)| *condition)
            .or_else(|| culprits().next())
            .map(|condition| condition.path.clone());
        let element = || blame::current_element(scope).map(|path| Offence { path, label: String::new() });
        let fields = blamed.map(|(_, field)| field).or_else(element).into_iter().collect();
        Verdict::fail(message).with(Detail { headline, fields, policy_path, ..Detail::default() })
    }

    fn pattern(&self, pattern: &Pattern, subject: &Value, at: &Path, site: Site<'_>) -> Verdict {
        let mismatch = match site.check(pattern, subject, None) {
            Ok(()) => return Verdict::pass(self.validation.passed.clone()),
            Err(mismatch) if mismatch.skip => return Verdict::skip(mismatch.cause()),
            Err(mismatch) => mismatch,
        };
        let name = &self.rule.info.name;
        let finding = match mismatch.pointer.as_str() {
            "" => format!("rule {name} execution error: {}", mismatch.cause()),
            pointer => ["rule ", name, " failed at path ", pointer].concat(),
        };
        let mut verdict = self.pattern_failure(&finding, || mismatch.cause().to_string(), site.scope);
        if mismatch.pointer.is_empty() {
            verdict.status = Status::Error;
        }
        verdict.detail_mut().policy_path = Some(site.policy_path(at, &mismatch));
        verdict.detail_mut().fields.extend(site.field(&mismatch));
        verdict
    }

    fn any_pattern(&self, patterns: &[Pattern], subject: &Value, at: &Path, site: Site<'_>) -> Verdict {
        let name = &self.rule.info.name;
        let passed = |index: usize| {
            let parts =
                ["validation rule '", name, "' anyPattern[", itoa::Buffer::new().format(index), "] passed."].concat();
            Verdict::pass(parts)
        };
        // Only an explanation tells why the patterns before the one that holds do not.
        if !site.scope.request.trigger.trace.is_on()
            && let Some(index) = patterns.iter().position(|pattern| pattern.matches(subject))
        {
            return passed(index);
        }
        let mut mismatches = Vec::new();
        for (index, pattern) in patterns.iter().enumerate() {
            match site.check(pattern, subject, Some(index)) {
                Ok(()) => return passed(index),
                Err(mismatch) => mismatches.push((index, mismatch)),
            }
        }
        let describe = |(index, mismatch): &(usize, Mismatch)| match (mismatch.skip, mismatch.pointer.as_str()) {
            (true, _) => format!("rule {name}[{index}] skipped: {}", mismatch.cause()),
            (false, "") => format!("rule {name}[{index}] failed: {}", mismatch.cause()),
            (false, pointer) => format!("rule {name}[{index}] failed at path {pointer}"),
        };
        let (skips, failures): (Vec<_>, Vec<_>) = mismatches.into_iter().partition(|(_, mismatch)| mismatch.skip);
        let findings = |group: &[(usize, Mismatch)]| group.iter().map(describe).collect::<Vec<_>>().join(" ");
        match (skips.is_empty(), failures.is_empty()) {
            (true, true) => Verdict::pass(self.validation.message.clone()),
            (false, true) => Verdict::skip(findings(&skips)),
            (_, false) => {
                let findings = findings(&failures);
                let mut verdict = self.pattern_failure(&findings, || findings.clone(), site.scope);
                verdict.detail_mut().policy_path = Some(at.clone());
                verdict.detail_mut().fields =
                    failures.iter().filter_map(|(_, mismatch)| site.field(mismatch)).collect();
                verdict
            }
        }
    }

    /// Wraps the author's message and `finding` in upstream's wording.
    fn pattern_failure(&self, finding: &str, cause: impl Fn() -> String, scope: Scope<'_>) -> Verdict {
        if self.validation.message.is_empty() {
            return Verdict::fail(format!("validation error: {finding}"));
        }
        let Ok(own) = render(&self.validation.message_template, scope) else {
            let name = &self.rule.info.name;
            return Verdict::fail(format!(
                "validation error: variables substitution error in rule {name} execution error: {}",
                cause()
            ));
        };
        let own: Str = if let Value::String(text) = &*own { text.clone() } else { own.to_json().into() };
        let stop = if own.ends_with('.') { "" } else { "." };
        Verdict::fail(["validation error: ", &own, stop, " ", finding].concat())
            .with(Detail { headline: Some(own), ..Detail::default() })
    }

    fn for_each(
        &mut self,
        loops: &[Each<Check>],
        scope: Scope<'_>,
        outer: Option<&Value>,
        nesting: usize,
    ) -> Option<Verdict> {
        let mut has_applied = false;
        let mut broken_list = None;
        let mut first_error = None;
        for each in loops {
            let elements = each::elements(each, scope).unwrap_or_else(|cause| {
                broken_list =
                    Some(cause).filter(|cause| !matches!(cause, RuleError::MissingKey(_))).or(broken_list.take());
                Default::default()
            });
            for (index, value) in each::present(&elements) {
                let is_map = value.as_map().is_some();
                if let Err(cause) = self.visits.count() {
                    return Some(Verdict::error(cause));
                } else if each.element_scope == Some(true) && !is_map {
                    let cause = "cannot use elementScope=true foreach rules for elements that are not maps";
                    return Some(Verdict::error(format!(
                        "failed to process foreach: {cause}, got type={}",
                        value.type_name()
                    )));
                }
                let element = if each.element_scope.unwrap_or(is_map) { Some(value) } else { outer };
                let verdict = each::enter(each, (index, value), nesting, scope, |scope| {
                    // Upstream quirk: an element whose preconditions cannot be evaluated is passed over.
                    unmet_preconditions(&each.preconditions, scope)
                        .is_none()
                        .then(|| self.check(&each.body, scope, element, nesting + 1))?
                });
                match verdict {
                    None | Some(Verdict { status: Status::Skip, .. }) => {}
                    Some(Verdict { status: Status::Pass, .. }) => has_applied = true,
                    Some(mut failure) => {
                        let message = failure.message.clone();
                        failure.message = ["validation failure: ", &message].concat().into();
                        failure.detail_mut().headline.get_or_insert(message);
                        if failure.status != Status::Error {
                            return Some(failure);
                        }
                        // An element that cannot be evaluated hides no violation of a later one.
                        first_error.get_or_insert(failure);
                    }
                }
            }
        }
        if first_error.is_some() {
            first_error
        } else if has_applied {
            Some(Verdict::pass(Str::new_static("rule passed")))
        } else {
            broken_list.map(|cause| Verdict::error(format!("failed to evaluate list: {cause}")))
        }
    }

    fn pod_security(&self, standard: &PodSecurity, object: &Value) -> Verdict {
        let mut violations = match standard.check(object) {
            Ok(violations) if violations.is_empty() => return Verdict::pass(self.validation.passed.clone()),
            Ok(violations) => violations,
            Err(cause) => return Verdict::error(cause),
        };
        if let Some(skip) = self.waivers.skip_controls(&mut violations, object) {
            return skip;
        }
        Verdict::fail(violations.message(&self.rule.info.name)).with(Detail {
            headline: Some(violations.headline().into()),
            fields: violations.fields().into_iter().map(|(path, label)| Offence { path, label }).collect(),
            policy_path: Some(self.rule.info.path.child("validate").child("podSecurity")),
            has_all_fields: !violations.may_hide_others(),
            properties: violations.properties(),
            ..Detail::default()
        })
    }
}

/// Where a pattern is applied, to turn a mismatch's paths into the resource's and the policy's.
#[derive(Clone, Copy)]
struct Site<'a> {
    scope: Scope<'a>,
    is_element: bool,
    autogen_depth: usize,
}

impl Site<'_> {
    /// `alternative` is the pattern's place in `anyPattern`.
    fn check(self, pattern: &Pattern, subject: &Value, alternative: Option<usize>) -> Result<(), Mismatch> {
        let result = pattern.check(subject);
        self.scope.request.trigger.trace.note(|| {
            let name = alternative.map_or("pattern".to_owned(), |index| format!("anyPattern[{index}]"));
            let Err(mismatch) = &result else { return format!("{name}: holds") };
            let (place, found) = (
                self.policy_path(&Path::root(), mismatch),
                subject.at(&mismatch.path).map_or("nothing".to_owned(), shown),
            );
            let verdict = if mismatch.skip { "an anchor skips it" } else { "fails" };
            format!("{name}: {verdict} at `{place}`: {}; `{}` is {found}", mismatch.label, mismatch.path)
        });
        result
    }

    fn field(self, mismatch: &Mismatch) -> Option<Offence> {
        let base = if self.is_element { blame::current_element(self.scope)? } else { Path::root() };
        let is_inside = self.scope.request.subject().at(&base).is_some_and(|node| node.as_map().is_some());
        Some(Offence { path: if is_inside { base.join(&mismatch.path) } else { base }, label: mismatch.label.clone() })
    }

    fn policy_path(self, pattern: &Path, mismatch: &Mismatch) -> Path {
        pattern.steps().iter().chain(mismatch.pattern_path.steps().iter().skip(self.autogen_depth)).cloned().collect()
    }
}
