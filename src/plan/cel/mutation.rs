//! The `mutations` of a MutatingPolicy or a MutatingAdmissionPolicy, and their targets, compiled.

use super::{Compiler, Constraints, Expression, Named, Validations};
use crate::cel::Wanted;
use crate::policy::model::{CelMutation, CelPolicy, CelSpec, Mutating, Sited};
use crate::value::Str;

#[derive(Debug)]
pub(crate) struct Mutations {
    pub(crate) steps: Vec<Mutation>,
    /// `useServerSideApply`: an apply configuration may replace atomic lists and maps.
    pub(crate) allows_atomic: bool,
    /// `reinvocationPolicy: IfNeeded`.
    pub(crate) is_reinvoked: bool,
    /// It holds only the audit annotations.
    pub(crate) audit: Validations,
    /// Whether it reads `params.items`, and so takes all that a selector finds as one list.
    pub(crate) lists_params: bool,
    /// Whether a matching resource is only the trigger for changes to others.
    pub(crate) has_targets: bool,
    /// Set if `mutateExisting` is enabled.
    pub(crate) existing: Option<Existing>,
}

#[derive(Debug)]
pub(crate) struct Mutation {
    pub(crate) is_json_patch: bool,
    pub(crate) expression: Expression,
}

/// The existing objects that a policy mutates.
#[derive(Debug)]
pub(crate) struct Existing {
    /// `targetMatchConstraints`, or else `matchConstraints`, for any operation.
    pub(crate) constraints: Constraints,
    /// It gives an object or a list of objects, and takes the place of the constraints.
    pub(crate) expression: Option<Expression>,
    pub(crate) conditions: Vec<Named>,
}

impl Mutations {
    pub(super) fn compile(mutating: &Mutating, policy: &CelPolicy, compiler: &mut Compiler<'_>) -> Self {
        let spec = &policy.spec;
        let existing = Existing::compile(mutating, spec, compiler);
        Self {
            steps: mutating.mutations.iter().filter_map(|mutation| Mutation::compile(mutation, compiler)).collect(),
            allows_atomic: spec.evaluation.server_side_apply.is_true(),
            is_reinvoked: mutating.reinvocation.is("IfNeeded"),
            audit: Validations::of(spec, compiler),
            lists_params: policy.kind.is_admission() && spec.written().to_json().contains("params.items"),
            has_targets: mutating.has_targets(),
            existing: spec.evaluation.mutate_existing.enabled.is_true().then_some(existing),
        }
    }
}

impl Mutation {
    fn compile(mutation: &CelMutation, compiler: &mut Compiler<'_>) -> Option<Self> {
        let (text, is_json_patch) = (&mutation.patch()?.expression, mutation.is_json_patch());
        let expression = compiler.optional(text, if is_json_patch { Wanted::Patches } else { Wanted::Object })?;
        Some(Self { is_json_patch, expression })
    }
}

impl Existing {
    fn compile(mutating: &Mutating, spec: &CelSpec, compiler: &mut Compiler<'_>) -> Self {
        let written = if mutating.has_targets() { &mutating.targets } else { &spec.constraints };
        let mut constraints = Constraints::compile(written);
        for rule in constraints.rules.iter_mut().chain(&mut constraints.exclusions) {
            rule.operations = vec!["*".into()];
        }
        // A subresource such as `nodes/status` is a part of its object.
        for resource in constraints.rules.iter_mut().flat_map(|rule| &mut rule.resources) {
            *resource = Str::new(resource.split('/').next().unwrap_or_default());
        }
        Self {
            constraints,
            expression: compiler.optional(&written.expression, Wanted::Any),
            conditions: compiler.conditions(&mutating.target_conditions),
        }
    }
}
