//! The `validate` block of a rule, compiled.

use super::selection::strings;
use super::{CelCheck, Conditions, Each, Staged, Template};
use crate::kube::selector::Selector;
use crate::pattern::Pattern;
use crate::plan::cel::Compiler;
use crate::pss::PodSecurity;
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
    PodSecurity(Result<PodSecurity, String>),
    Cel(Box<CelCheck>),
    /// `manifests`, which verifies a signature.
    Signature,
}

#[derive(Debug)]
pub(crate) struct FailureAction {
    pub(crate) enforces: bool,
    pub(crate) namespaces: Option<Vec<Str>>,
    pub(crate) namespace_selector: Option<Result<Selector, String>>,
}

impl Validation {
    pub(crate) fn compile(rule: &Value, spec: &Value, at: &Path, compiler: &mut Compiler<'_>) -> Self {
        let block = rule.field("validate");
        let check = match block.field("cel").entries() {
            [] => Check::compile(block, &at.child("validate")),
            _ => Check::Cel(Box::new(CelCheck::compile(rule, at, compiler))),
        };
        let initial = if matches!(check, Check::PodSecurity(_) | Check::Cel(_)) { 'V' } else { 'v' };
        let own = FailureAction::compile_all(block, "failureActionOverrides", "failureAction");
        let inherited = FailureAction::of_policy(spec);
        Self {
            check,
            message: block.field("message").text().into(),
            message_template: Template::compile(block.field("message")),
            passed: format!("{initial}alidation rule '{}' passed.", rule.field("name").text()).into(),
            actions: own.chain(inherited).collect(),
            allows_existing_violations: block.field("allowExistingViolations").as_bool().unwrap_or(true),
        }
    }
}

impl Check {
    fn compile(block: &Value, at: &Path) -> Self {
        let given = |key: &str| block.get(key).filter(|value| !value.is_null());
        if given("manifests").is_some() {
            Self::Signature
        } else if let Some(standard) = given("podSecurity") {
            Self::PodSecurity(PodSecurity::compile(standard).map_err(|(_, cause)| cause))
        } else if let Some(deny) = given("deny") {
            Self::Deny(Conditions::compile(deny.field("conditions"), &at.child("deny").child("conditions")))
        } else if let Some(pattern) = given("pattern") {
            Self::Pattern(Staged::new(Template::compile(pattern), Pattern::compile), at.child("pattern"))
        } else if let Some(patterns) = given("anyPattern") {
            let build =
                |patterns: &Value| patterns.as_list().map(|patterns| patterns.iter().map(Pattern::compile).collect());
            Self::AnyPattern(Staged::new(Template::compile(patterns), build), at.child("anyPattern"))
        } else {
            Self::ForEach(Each::compile_all(block, at, &Self::compile))
        }
    }
}

impl FailureAction {
    pub(super) fn of_policy(spec: &Value) -> impl Iterator<Item = Self> + use<'_> {
        Self::compile_all(spec, "validationFailureActionOverrides", "validationFailureAction")
    }

    fn compile_all<'a>(owner: &'a Value, overrides: &str, fallback: &str) -> impl Iterator<Item = Self> + use<'a> {
        let enforces = |action: &Value| action.text().eq_ignore_ascii_case("enforce");
        let overrides = owner.field(overrides).items().iter().map(move |entry| Self {
            enforces: enforces(entry.field("action")),
            namespaces: entry.field("namespaces").as_list().map(|_| strings(entry.field("namespaces"))),
            namespace_selector: entry.get("namespaceSelector").map(Selector::from_value_with_wildcards),
        });
        let fallback = Some(owner.field(fallback)).filter(|action| !action.is_null());
        let everywhere =
            fallback.map(|action| Self { enforces: enforces(action), namespaces: None, namespace_selector: None });
        overrides.chain(everywhere)
    }
}
