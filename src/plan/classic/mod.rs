//! The rules of a ClusterPolicy or Policy, compiled.

mod cel;
mod cleanup;
mod conditions;
mod context;
mod each;
mod generation;
mod images;
mod mutation;
mod selection;
mod targets;
mod template;
mod validation;

use std::sync::{Arc, OnceLock};

pub(crate) use cel::CelCheck;
pub(crate) use conditions::{Comparison, Condition, Conditions, Operator};
pub(crate) use context::{ContextEntry, Lookup};
pub(crate) use each::Each;
pub(crate) use generation::{Blueprint, Blueprints, Content, Generation};
pub(crate) use images::{ImageCheck, ImageVerification};
pub(crate) use mutation::{Mutation, Patch};
pub(crate) use selection::{Clause, Filter, strings};
pub(crate) use targets::TargetSelection;
pub(crate) use template::{Part, Query, Staged, Template, Text, Variable, holds_text};
pub(crate) use validation::{Check, FailureAction, Validation};

use super::cel::{ADMISSION_GLOBALS, Compiler, Named};
use crate::policy::autogen::{self, ExpandedRule};
use crate::policy::{Phase, PolicyInfo, RuleInfo};
use crate::source::Diagnostic;
use crate::value::{Path, Str, Value};

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) info: Arc<RuleInfo>,
    pub(crate) matches: Clause,
    pub(crate) excludes: Clause,
    /// `applyRules: One`: once it applies, the policy's later rules of this phase do not run.
    pub(crate) ends_policy: bool,
    source: ExpandedRule,
    /// Compiled when a resource first matches, since most runs never need most autogen copies.
    body: OnceLock<Box<Body>>,
}

#[derive(Debug)]
pub(crate) struct Body {
    /// The policy's, in CEL.
    pub(crate) match_conditions: Vec<Named>,
    cel_problems: Vec<Diagnostic>,
    pub(crate) context: Vec<ContextEntry>,
    pub(crate) preconditions: Conditions,
    pub(crate) report_properties: Vec<(Str, Template)>,
    pub(crate) action: Action,
}

#[derive(Debug)]
pub(crate) enum Action {
    Mutate(Mutation),
    VerifyImages(ImageVerification),
    Validate(Validation),
    Generate(Generation),
    Delete(Conditions),
}

impl Rule {
    pub(crate) fn compile_all(policy: &Arc<PolicyInfo>) -> Vec<Self> {
        let ends_policy = policy.value.field("spec").field("applyRules").text() == "One";
        let compile = |source: ExpandedRule| {
            let has = |key: &str| !source.rule.field(key).entries().is_empty();
            let phase = if has("mutate") {
                Phase::Mutate
            } else if has("generate") {
                Phase::Generate
            } else if !has("validate") && !source.rule.field("verifyImages").items().is_empty() {
                Phase::VerifyImages
            } else {
                Phase::Validate
            };
            let name = source.rule.field("name").text().into();
            let path = Path::of_keys(&["spec", "rules"]).child(source.position);
            Self {
                info: Arc::new(RuleInfo { policy: policy.clone(), name, phase, path }),
                matches: Clause::compile(source.rule.field("match")),
                excludes: Clause::compile(source.rule.field("exclude")),
                ends_policy,
                source,
                body: OnceLock::new(),
            }
        };
        autogen::expand(policy).into_iter().map(compile).collect()
    }

    pub(crate) fn body(&self) -> &Body {
        self.body.get_or_init(|| {
            let shifted = self.source.template.map(|template| autogen::shift(&self.source.rule, template));
            Box::new(Body::compile(shifted.as_ref().unwrap_or(&self.source.rule), &self.info))
        })
    }

    /// The errors in the CEL that the author wrote. Only a rule that has some is compiled to find them.
    pub(crate) fn cel_problems(&self) -> &[Diagnostic] {
        let conditions = self.info.policy.value.field("spec").field("webhookConfiguration").field("matchConditions");
        let has_cel = !conditions.is_null() || !self.source.rule.field("validate").field("cel").is_null();
        if has_cel && self.source.template.is_none() { &self.body().cel_problems } else { &[] }
    }

    /// How many keys autogen put in front of the patterns that the author wrote.
    pub(crate) fn autogen_depth(&self) -> usize {
        self.source.template.map_or(0, |template| template.keys().len())
    }

    pub(crate) fn image_extractors(&self) -> &Value {
        self.source.rule.field("imageExtractors")
    }
}

impl Body {
    fn compile(rule: &Value, info: &RuleInfo) -> Self {
        let at = &info.path;
        let mut compiler = Compiler::new(&info.policy.origin, ADMISSION_GLOBALS);
        let properties = rule.field("reportProperties").entries().iter();
        Self {
            match_conditions: cel::match_conditions(info.policy.value.field("spec"), &mut compiler),
            context: ContextEntry::compile_all(rule),
            preconditions: Conditions::compile(rule.field("preconditions"), &at.child("preconditions")),
            report_properties: properties.map(|(key, value)| (key.clone(), Template::compile(value))).collect(),
            action: match info.phase {
                Phase::Mutate => Action::Mutate(Mutation::compile(rule, at)),
                Phase::Generate => Action::Generate(Generation::compile(rule, info.policy.value.field("spec"), at)),
                Phase::Delete => Action::Delete(Conditions::compile(rule.field("conditions"), &at.child("conditions"))),
                Phase::VerifyImages => {
                    Action::VerifyImages(ImageVerification::compile(rule, info.policy.value.field("spec"), at))
                }
                Phase::Validate => {
                    Action::Validate(Validation::compile(rule, info.policy.value.field("spec"), at, &mut compiler))
                }
            },
            cel_problems: compiler.problems,
        }
    }
}
