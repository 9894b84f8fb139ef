//! The CEL kinds of policy, compiled. Each policy is one rule, and each autogen copy another.

mod binding;
mod constraints;
mod deletion;
mod expression;
mod generation;
mod images;
mod mutation;
mod validation;

use std::sync::{Arc, OnceLock};

pub(crate) use binding::{Binding, ParameterRef};
pub(crate) use constraints::{Constraints, ResourceRule, Versions};
pub(crate) use deletion::Deletion;
pub(super) use expression::{Compiler, Programs};
pub(crate) use expression::{Expression, Named};
pub(crate) use generation::{GenerateEntry, Generation, TemplateNode};
pub(crate) use images::{ImageReference, ImageValidation};
pub(crate) use mutation::{Existing, Mutation, Mutations};
pub(crate) use validation::{Validation, Validations};

use crate::cel::{Dialect, Global};
use crate::policy::autogen::{PodTemplate, cel as autogen};
pub(crate) use crate::policy::model::CelKind as Kind;
use crate::policy::model::{CelBody, CelPolicy, Faults, Sited};
use crate::policy::{Phase, PolicyInfo, RuleInfo};
use crate::value::Str;

/// What Kyverno's own kinds can read.
pub(crate) const KYVERNO_GLOBALS: &[Global] = &[
    Global::Object,
    Global::OldObject,
    Global::Request,
    Global::NamespaceObject,
    Global::Authorizer,
    Global::Exceptions,
];
/// What Kubernetes' admission policies and `validate.cel` can read.
pub(crate) const ADMISSION_GLOBALS: &[Global] =
    &[Global::Object, Global::OldObject, Global::Request, Global::NamespaceObject, Global::Authorizer, Global::Params];

pub(crate) fn globals(kind: Kind) -> &'static [Global] {
    match kind {
        _ if kind.is_admission() => ADMISSION_GLOBALS,
        Kind::Deleting => &[Global::Object, Global::NamespaceObject],
        Kind::ImageValidating => images::IMAGE_GLOBALS,
        _ => KYVERNO_GLOBALS,
    }
}

pub(crate) fn dialect(kind: Kind) -> Dialect {
    match kind {
        Kind::Generating => Dialect::Generating,
        Kind::Deleting => Dialect::Deleting,
        Kind::ImageValidating => Dialect::ImageValidating,
        Kind::Validating => Dialect::Validating,
        Kind::ValidatingAdmission => Dialect::ValidatingAdmission,
        Kind::Mutating => Dialect::Mutating,
        Kind::MutatingAdmission => Dialect::MutatingAdmission,
    }
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) info: Arc<RuleInfo>,
    pub(crate) kind: Kind,
    /// As it was written, also for an autogen copy.
    pub(crate) policy: CelPolicy,
    /// `None` in JSON mode, where any document is input.
    pub(crate) constraints: Option<Constraints>,
    /// Set for an autogen copy.
    pub(crate) template: Option<PodTemplate>,
    /// An autogen copy is compiled when a resource first matches it.
    body: OnceLock<Body>,
    programs: Arc<Programs>,
}

#[derive(Debug)]
pub(crate) struct Body {
    pub(crate) conditions: Vec<Named>,
    /// `failurePolicy: Ignore`.
    pub(crate) ignores_errors: bool,
    pub(crate) variables: Vec<Named>,
    pub(crate) action: Action,
}

#[derive(Debug)]
pub(crate) enum Action {
    Generate(Generation),
    Delete(Deletion),
    VerifyImages(ImageValidation),
    Validate(Validations),
    Mutate(Box<Mutations>),
}

impl Rule {
    pub(super) fn compile_all(
        owner: &Arc<PolicyInfo>,
        policy: &CelPolicy,
        faults: &mut Faults,
    ) -> impl Iterator<Item = Self> {
        let kind = policy.kind;
        let name = if matches!(kind, Kind::Validating | Kind::Mutating) { Str::default() } else { owner.name.clone() };
        let phase = match policy.body {
            CelBody::Validate => Phase::Validate,
            CelBody::Mutate(_) => Phase::Mutate,
            CelBody::Generate(_) => Phase::Generate,
            CelBody::Delete(_) => Phase::Delete,
            CelBody::VerifyImages(_) => Phase::VerifyImages,
        };
        let info = Arc::new(RuleInfo { policy: owner.clone(), name, phase, path: policy.spec.path() });
        let mut constraints = (!policy.takes_json()).then(|| Constraints::compile(&policy.spec.constraints));
        if kind.is_admission() {
            // Upstream quirk: a rule without `operations`, which a cluster refuses, covers them all.
            let rules = constraints.iter_mut().flat_map(|constraints| &mut constraints.rules);
            rules.filter(|rule| rule.operations.is_empty()).for_each(|rule| rule.operations = vec!["*".into()]);
        } else if let Some(constraints) = constraints.as_mut().filter(|own| own.versions == Versions::All) {
            constraints.versions = Versions::Converted;
        }
        let programs = Arc::<Programs>::default();
        let body = Body::compile(policy, Some(owner), &programs, faults);
        let rule = move |constraints, template, body| Self {
            info: info.clone(),
            kind,
            policy: policy.clone(),
            constraints,
            template,
            body,
            programs: programs.clone(),
        };
        let written = rule(constraints, None, body.into());
        let copies = autogen::copies(policy).into_iter().map(move |(template, constraints)| {
            rule(Some(Constraints::compile(&constraints)), Some(template), OnceLock::new())
        });
        std::iter::once(written).chain(copies)
    }

    pub(crate) fn mutations(&self) -> Option<&Mutations> {
        // Asking for the body would compile an autogen copy.
        if self.info.phase != Phase::Mutate {
            return None;
        }
        if let Action::Mutate(mutations) = &self.body().action { Some(mutations) } else { None }
    }

    /// Whether it mutates the existing objects that it matches, as a MutatingPolicy without targets can.
    pub(crate) fn mutates_in_place(&self) -> bool {
        self.template.is_none() && self.mutations().is_some_and(|own| own.existing.is_some() && !own.has_targets)
    }

    pub(crate) fn body(&self) -> &Body {
        self.body.get_or_init(|| {
            let shifted = self.template.map(|template| autogen::shift(&self.policy, template));
            Body::compile(shifted.as_ref().unwrap_or(&self.policy), None, &self.programs, &mut Faults::default())
        })
    }
}

impl Body {
    /// Without an owner its types are not checked, as an autogen copy needs no second check.
    fn compile(policy: &CelPolicy, owner: Option<&PolicyInfo>, programs: &Programs, faults: &mut Faults) -> Self {
        let (kind, spec) = (policy.kind, &policy.spec);
        let mut compiler = Compiler::new(globals(kind), faults).sharing(programs);
        (compiler.dialect, compiler.lacks_params) = (owner.map(|_| dialect(kind)), !spec.parameter_kind.is_given());
        compiler.is_cluster_wide = owner.is_some_and(|owner| owner.namespace.is_empty());
        // Most kinds evaluate their match conditions before there are any variables. So does a
        // MutatingPolicy that a cluster turns into a MutatingAdmissionPolicy.
        let is_translated = spec.autogen.mutating_admission_policy.enabled.is_true();
        let sees_variables = kind == Kind::Mutating && !is_translated;
        let early = (!sees_variables).then(|| compiler.conditions(&spec.match_conditions));
        let variables = compiler.variables(&spec.variables);
        let conditions = early.unwrap_or_else(|| compiler.conditions(&spec.match_conditions));
        let compiler = &mut compiler;
        let action = match &policy.body {
            CelBody::Mutate(mutating) => Action::Mutate(Mutations::compile(mutating, policy, compiler).into()),
            CelBody::Generate(generating) => Action::Generate(Generation::compile(generating, spec, compiler)),
            CelBody::Delete(deleting) => Action::Delete(Deletion::compile(deleting, spec, compiler)),
            CelBody::VerifyImages(images) => Action::VerifyImages(ImageValidation::compile(images, spec, compiler)),
            CelBody::Validate => Action::Validate(Validations::of(spec, compiler)),
        };
        Self { conditions, ignores_errors: spec.failure_policy.is("Ignore"), variables, action }
    }
}
