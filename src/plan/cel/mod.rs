//! The CEL kinds of policy, compiled. Each policy is one rule, and each autogen copy another.

mod autogen;
mod binding;
mod constraints;
mod deletion;
mod expression;
mod generation;
mod images;
mod mutation;
mod type_names;
mod validation;

use std::sync::{Arc, OnceLock};

pub(crate) use binding::{Binding, ParameterRef, denies};
pub(crate) use constraints::{Constraints, ResourceRule};
pub(crate) use deletion::Deletion;
pub(crate) use expression::{Compiler, Expression, Named};
pub(crate) use generation::{GenerateEntry, Generation, TemplateNode};
pub(crate) use images::{ImageReference, ImageValidation};
pub(crate) use mutation::{Existing, Mutation, Mutations};
pub(crate) use type_names::misnamed;
pub(crate) use validation::{Validation, Validations};

use crate::cel::Global;
use crate::policy::autogen::PodTemplate;
use crate::policy::{Phase, PolicyInfo, RuleInfo};
use crate::source::Diagnostic;
use crate::value::{Path, Str, Value};
use crate::yaml;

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

/// A kind of policy, whether it is cluster-wide or `Namespaced`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Generating,
    Deleting,
    ImageValidating,
    Validating,
    ValidatingAdmission,
    Mutating,
    MutatingAdmission,
}

impl Kind {
    pub(crate) fn of(kind: &str) -> Option<Self> {
        Some(match kind.strip_prefix("Namespaced").unwrap_or(kind) {
            "GeneratingPolicy" => Self::Generating,
            "DeletingPolicy" => Self::Deleting,
            "ImageValidatingPolicy" => Self::ImageValidating,
            "ValidatingPolicy" => Self::Validating,
            "ValidatingAdmissionPolicy" => Self::ValidatingAdmission,
            "MutatingPolicy" => Self::Mutating,
            "MutatingAdmissionPolicy" => Self::MutatingAdmission,
            _ => return None,
        })
    }

    fn phase(self) -> Phase {
        match self {
            Self::Generating => Phase::Generate,
            Self::Deleting => Phase::Delete,
            Self::ImageValidating => Phase::VerifyImages,
            Self::Validating | Self::ValidatingAdmission => Phase::Validate,
            Self::Mutating | Self::MutatingAdmission => Phase::Mutate,
        }
    }

    /// Whether it is Kubernetes' own, with bindings and parameters, and with no autogen or exceptions.
    pub(crate) fn is_admission(self) -> bool {
        matches!(self, Self::ValidatingAdmission | Self::MutatingAdmission)
    }

    fn has_autogen(self) -> bool {
        matches!(self, Self::Validating | Self::Mutating | Self::ImageValidating)
    }
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) info: Arc<RuleInfo>,
    pub(crate) kind: Kind,
    /// `None` in JSON mode, where any document is input.
    pub(crate) constraints: Option<Constraints>,
    /// Set for an autogen copy.
    pub(crate) template: Option<PodTemplate>,
    /// An autogen copy is compiled when a resource first matches it.
    body: OnceLock<Body>,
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
    pub(crate) fn compile_all(policy: &Arc<PolicyInfo>, kind: Kind) -> Result<Vec<Self>, Vec<Diagnostic>> {
        let spec = policy.value.field("spec");
        let is_named = kind.is_admission() || matches!(kind, Kind::Generating | Kind::Deleting | Kind::ImageValidating);
        let name = if is_named { policy.name.clone() } else { Str::default() };
        let info =
            Arc::new(RuleInfo { policy: policy.clone(), name, phase: kind.phase(), path: Path::of_keys(&["spec"]) });
        let (body, mut problems) = Body::compile(spec, kind, policy);
        let is_json = kind == Kind::Deleting || spec.field("evaluation").field("mode").text() == "JSON";
        problems.extend(refusal(policy, is_json));
        if !problems.is_empty() {
            return Err(problems);
        }
        let mut constraints = (!is_json).then(|| Constraints::compile(spec.field("matchConstraints")));
        if kind.is_admission() {
            // Upstream quirk: a rule without `operations`, which a cluster refuses, covers them all.
            let rules = constraints.iter_mut().flat_map(|constraints| &mut constraints.rules);
            rules.filter(|rule| rule.operations.is_empty()).for_each(|rule| rule.operations = vec!["*".into()]);
        }
        let mut rules = vec![Self { info: info.clone(), kind, constraints, template: None, body: body.into() }];
        if kind.has_autogen() && !is_json && !mutation::has_targets(spec) {
            rules.extend(autogen::copies(spec).into_iter().map(|(template, constraints)| Self {
                info: info.clone(),
                kind,
                constraints: Some(Constraints::compile(&constraints)),
                template: Some(template),
                body: OnceLock::new(),
            }));
        }
        Ok(rules)
    }

    pub(crate) fn spec(&self) -> &Value {
        self.info.policy.value.field("spec")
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
            let shift = if self.kind == Kind::Mutating { mutation::shift } else { autogen::shift };
            let spec = self.template.map_or_else(|| self.spec().clone(), |template| shift(self.spec(), template));
            Body::compile(&spec, self.kind, &self.info.policy).0
        })
    }
}

/// What keeps a policy from ever seeing its input.
fn refusal(policy: &PolicyInfo, is_json: bool) -> Option<Diagnostic> {
    let spec = policy.value.field("spec");
    let place = |keys: &[&str]| yaml::locate(&policy.origin, &Path::of_keys(keys)).value;
    match spec.field("evaluation").field("mode").text() {
        "" | "Kubernetes" | "JSON" => {
            (!is_json && spec.field("matchConstraints").field("resourceRules").items().is_empty()).then(|| {
                let message = "the policy needs `matchConstraints` with at least one entry in `resourceRules`";
                Diagnostic::error("missing-field", message).at(place(&["spec", "matchConstraints"]))
            })
        }
        mode => {
            let problem = Diagnostic::error("unsupported", format!("the evaluation mode `{mode}` is not supported"));
            Some(
                problem
                    .at(place(&["spec", "evaluation", "mode"]))
                    .with_help("only `Kubernetes` and `JSON` are; HTTP and Envoy payloads are out of scope"),
            )
        }
    }
}

impl Body {
    fn compile(spec: &Value, kind: Kind, policy: &PolicyInfo) -> (Self, Vec<Diagnostic>) {
        let at = &Path::of_keys(&["spec"]);
        let globals = match kind {
            _ if kind.is_admission() => ADMISSION_GLOBALS,
            Kind::Deleting => &[Global::Object, Global::NamespaceObject],
            Kind::ImageValidating => images::IMAGE_GLOBALS,
            _ => KYVERNO_GLOBALS,
        };
        let mut compiler = Compiler::new(&policy.origin, globals);
        // Most of Kyverno's own kinds evaluate their match conditions before there are any variables.
        let sees_variables = kind.is_admission() || (kind == Kind::Mutating && !mutation::is_translated(spec));
        let early = (!sees_variables).then(|| compiler.named(spec, "matchConditions", at));
        let variables = compiler.variables(spec, at);
        let conditions = early.unwrap_or_else(|| compiler.named(spec, "matchConditions", at));
        let action = match kind {
            Kind::Mutating | Kind::MutatingAdmission => {
                Action::Mutate(Mutations::compile(spec, kind, at, &mut compiler).into())
            }
            Kind::Generating => Action::Generate(Generation::compile(policy, at, &mut compiler)),
            Kind::Deleting => Action::Delete(Deletion::compile(policy, at, &mut compiler)),
            Kind::ImageValidating => Action::VerifyImages(ImageValidation::compile(spec, policy, at, &mut compiler)),
            Kind::Validating | Kind::ValidatingAdmission => {
                Action::Validate(Validations::compile(spec, "validations", at, &mut compiler))
            }
        };
        let ignores_errors = spec.field("failurePolicy").text() == "Ignore";
        (Self { conditions, ignores_errors, variables, action }, compiler.problems)
    }
}
