//! The `validate` block of a rule, compiled.

use super::{CelCheck, Conditions, Each, Staged, Template};
use crate::kube::selector::{InvalidSelector, Selector};
use crate::pattern::Pattern;
use crate::plan::cel::Compiler;
use crate::policy::autogen::classic::ExpandedRule;
use crate::policy::model::{self, ActionOverride, ClassicSpec, ControlExclusion, List, Node, Sited, enforces};
use crate::pss::{Exclusion, PodSecurity};
use crate::value::{Path, Str, Value};

#[derive(Debug)]
pub(crate) struct Validation {
    pub(crate) check: Check,
    pub(crate) message: Str,
    pub(crate) message_template: Template,
    /// The message of a pass, which most results are.
    pub(crate) passed: Str,
    /// The first that covers the resource's namespace decides. Without one, failures are audited.
    pub(crate) actions: Vec<FailureAction>,
    /// Whether an UPDATE may keep a violation that the old object had.
    pub(crate) allows_existing_violations: bool,
}

#[derive(Debug)]
pub(crate) enum Check {
    Deny(Conditions),
    /// With its place in the policy.
    Pattern(Staged<Pattern>, Path),
    AnyPattern(Staged<Option<Vec<Pattern>>>, Path),
    ForEach(Vec<Each<Check>>),
    PodSecurity(PodSecurity),
    Cel(Box<CelCheck>),
    /// `manifests`, which verifies a signature.
    Signature,
}

#[derive(Debug)]
pub(crate) struct FailureAction {
    pub(crate) enforces: bool,
    pub(crate) namespaces: Option<Vec<Str>>,
    pub(crate) namespace_selector: Option<Result<Selector, InvalidSelector>>,
}

impl Validation {
    pub(super) fn compile(
        validation: &model::Validation,
        rule: &model::Rule,
        source: &ExpandedRule,
        spec: &ClassicSpec,
        compiler: &mut Compiler<'_>,
    ) -> Self {
        let check = Check::compile(validation.check(), rule, &|pattern| source.pattern(pattern), compiler);
        let initial = if matches!(check, Check::PodSecurity(_) | Check::Cel(_)) { 'V' } else { 'v' };
        let own = FailureAction::compile_all(&validation.failure_action_overrides, &validation.failure_action);
        Self {
            check,
            message: validation.message.to_str(),
            message_template: Template::compile(validation.message.written()),
            passed: format!("{initial}alidation rule '{}' passed.", source.name).into(),
            actions: own.chain(FailureAction::of_policy(spec)).collect(),
            allows_existing_violations: !validation.allow_existing_violations.is_false(),
        }
    }
}

impl Check {
    /// `place` moves a pattern to where it applies.
    fn compile(
        check: model::Check<'_>,
        rule: &model::Rule,
        place: &dyn Fn(&Value) -> Value,
        compiler: &mut Compiler<'_>,
    ) -> Self {
        match check {
            model::Check::Cel(cel) => Self::Cel(Box::new(CelCheck::compile(cel, rule, compiler))),
            model::Check::Signature => Self::Signature,
            model::Check::PodSecurity(standard) => Self::PodSecurity(pod_security(standard)),
            model::Check::Deny(conditions) => Self::Deny(Conditions::compile(conditions)),
            model::Check::Pattern(pattern) => {
                Self::Pattern(Staged::new(Template::compile(&place(pattern)), Pattern::compile), pattern.path())
            }
            model::Check::AnyPattern(patterns) => {
                let build = |patterns: &Value| {
                    patterns.as_list().map(|patterns| patterns.iter().map(Pattern::compile).collect())
                };
                let written = patterns.written();
                let placed = written.as_list().map_or_else(|| written.clone(), |all| all.iter().map(place).collect());
                Self::AnyPattern(Staged::new(Template::compile(&placed), build), patterns.path())
            }
            model::Check::ForEach(loops) => {
                let compile = |each: &Node<model::ValidationLoop>| {
                    let body = Self::compile(each.checks.check(), rule, &Value::clone, compiler);
                    Each { element_scope: *each.element_scope, ..Each::new(&each.list, &each.gate, body) }
                };
                Self::ForEach(loops.iter().map(compile).collect())
            }
        }
    }
}

pub(crate) fn pod_security(standard: &model::PodSecurity) -> PodSecurity {
    PodSecurity::new(&standard.level, &standard.version, waived_controls(&standard.exclusions))
}

pub(crate) fn waived_controls(exclusions: &List<ControlExclusion>) -> Vec<Exclusion> {
    let compile = |exclusion: &Node<ControlExclusion>| Exclusion {
        control: exclusion.control.to_str(),
        images: exclusion.images.to_strs(),
        restricted_field: exclusion.restricted_field.to_str(),
        values: exclusion.values.to_strs(),
    };
    exclusions.iter().map(compile).collect()
}

impl FailureAction {
    pub(super) fn everywhere(enforces: bool) -> Self {
        Self { enforces, namespaces: None, namespace_selector: None }
    }

    pub(super) fn of_policy(spec: &ClassicSpec) -> impl Iterator<Item = Self> {
        Self::compile_all(&spec.failure_action_overrides, &spec.failure_action)
    }

    fn compile_all(overrides: &List<ActionOverride>, fallback: &Node<str>) -> impl Iterator<Item = Self> {
        let overrides = overrides.iter().map(|entry| Self {
            enforces: enforces(&entry.action),
            namespaces: entry.namespaces.given().map(Node::to_strs),
            namespace_selector: super::selection::selector(&entry.namespace_selector),
        });
        overrides.chain(fallback.given().map(|action| Self::everywhere(enforces(action))))
    }
}
