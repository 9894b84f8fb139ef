//! The rules of a ClusterPolicy or Policy, compiled.

mod cel;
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
pub(crate) use selection::{Clause, Filter, Limits};
pub(crate) use targets::TargetSelection;
pub(crate) use template::{Part, Query, Staged, Template, Text, Variable, holds_text};
pub(crate) use validation::{Check, FailureAction, Validation, pod_security, waived_controls};

use super::cel::{ADMISSION_GLOBALS, Compiler, Named, Programs};
use crate::policy::autogen::classic::{self as autogen, ExpandedRule};
use crate::policy::model::{self, ClassicSpec, CleanupSpec, Faults, ImageExtractor, List, Node, Sited};
use crate::policy::{Phase, PolicyInfo, RuleInfo};
use crate::value::Str;

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) info: Arc<RuleInfo>,
    pub(crate) matches: Clause,
    pub(crate) excludes: Clause,
    /// `applyRules: One`: once it applies, the policy's later rules of this phase do not run.
    pub(crate) ends_policy: bool,
    has_image_extractors: bool,
    source: Source,
    /// Compiled when a resource first matches, since most runs never need most autogen copies.
    body: OnceLock<Box<Body>>,
}

#[derive(Debug)]
enum Source {
    Rule(ExpandedRule, Node<ClassicSpec>, Arc<Programs>),
    /// A cleanup policy is one rule.
    Cleanup(Node<CleanupSpec>),
}

#[derive(Debug)]
pub(crate) struct Body {
    /// The policy's, in CEL.
    pub(crate) match_conditions: Vec<Named>,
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
    pub(super) fn compile_all(
        policy: &Arc<PolicyInfo>,
        spec: &Node<ClassicSpec>,
        faults: &mut Faults,
    ) -> impl Iterator<Item = Self> {
        let programs = Arc::<Programs>::default();
        autogen::expand(&policy.model).into_iter().map(move |source| {
            let authored = &source.authored;
            let phase = match authored.body() {
                model::Body::Mutate(_) => Phase::Mutate,
                model::Body::Generate(_) => Phase::Generate,
                model::Body::VerifyImages(_) => Phase::VerifyImages,
                model::Body::Validate(_) => Phase::Validate,
            };
            // Only a rule in which the author wrote CEL is compiled at once, to find its errors.
            let has_cel = spec.webhook.match_conditions.is_given() || authored.validate.cel.is_given();
            let body =
                (has_cel && source.template().is_none()).then(|| Body::compile(&source, spec, &programs, faults));
            Self {
                info: Arc::new(RuleInfo {
                    policy: policy.clone(),
                    name: source.name.clone(),
                    phase,
                    path: authored.path(),
                }),
                matches: Clause::compile_for(&authored.matched, Some(&source)),
                excludes: Clause::compile_for(&authored.excluded, Some(&source)),
                ends_policy: spec.apply_rules.is("One"),
                has_image_extractors: authored.image_extractors.is_given(),
                body: body.map_or_else(OnceLock::new, |body| Box::new(body).into()),
                source: Source::Rule(source, spec.clone(), programs.clone()),
            }
        })
    }

    pub(super) fn compile_cleanup(policy: &Arc<PolicyInfo>, spec: &Node<CleanupSpec>) -> Self {
        let (name, path) = (policy.name.clone(), spec.path());
        Self {
            info: Arc::new(RuleInfo { policy: policy.clone(), name, phase: Phase::Delete, path }),
            matches: Clause::compile(&spec.matched),
            excludes: Clause::compile(&spec.excluded),
            ends_policy: false,
            has_image_extractors: false,
            source: Source::Cleanup(spec.clone()),
            body: OnceLock::new(),
        }
    }

    pub(crate) fn body(&self) -> &Body {
        self.body.get_or_init(|| {
            Box::new(match &self.source {
                Source::Rule(source, spec, programs) => Body::compile(source, spec, programs, &mut Faults::default()),
                Source::Cleanup(spec) => Body::compile_cleanup(spec),
            })
        })
    }

    /// How many keys autogen put in front of the patterns that the author wrote.
    pub(crate) fn autogen_depth(&self) -> usize {
        let Source::Rule(source, ..) = &self.source else { return 0 };
        source.template().map_or(0, |template| template.keys().len())
    }

    /// How it finds the images in an object of `kind`, if not by its containers.
    pub(crate) fn image_extractors(&self, kind: &str) -> &List<ImageExtractor> {
        let (true, Source::Rule(source, ..)) = (self.has_image_extractors, &self.source) else { return &[] };
        source.authored.image_extractors.named(kind).map_or(&[], |extractors| extractors)
    }
}

impl Body {
    fn compile(source: &ExpandedRule, spec: &ClassicSpec, programs: &Programs, faults: &mut Faults) -> Self {
        let rule = &source.shifted();
        let mut compiler = Compiler::new(ADMISSION_GLOBALS, faults).sharing(programs);
        let properties = rule.report_properties.entries().iter();
        Self {
            match_conditions: compiler.conditions(&spec.webhook.match_conditions),
            context: ContextEntry::compile_all(&rule.gate.context),
            preconditions: Conditions::compile(&rule.gate.preconditions),
            report_properties: properties.map(|(key, value)| (key.clone(), Template::compile(value))).collect(),
            action: match rule.body() {
                model::Body::Mutate(mutation) => Action::Mutate(Mutation::compile(mutation, rule)),
                model::Body::Generate(generation) => Action::Generate(Generation::compile(generation, spec)),
                model::Body::VerifyImages(entries) => Action::VerifyImages(ImageVerification::compile(entries, spec)),
                model::Body::Validate(validation) => {
                    Action::Validate(Validation::compile(validation, rule, source, spec, &mut compiler))
                }
            },
        }
    }

    fn compile_cleanup(spec: &CleanupSpec) -> Self {
        Self {
            match_conditions: Vec::new(),
            context: ContextEntry::compile_all(&spec.context),
            preconditions: Conditions::default(),
            report_properties: Vec::new(),
            action: Action::Delete(Conditions::compile(&spec.conditions)),
        }
    }
}
