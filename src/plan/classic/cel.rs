//! The CEL inside a ClusterPolicy or Policy, compiled: `validate.cel` and `matchConditions`.

use crate::plan::cel::{Compiler, Named, ParameterRef, Validations};
use crate::value::{Path, Value};

#[derive(Debug)]
pub(crate) struct CelCheck {
    pub(crate) variables: Vec<Named>,
    pub(crate) preconditions: Vec<Named>,
    pub(crate) validations: Validations,
    pub(crate) parameter_kind: Value,
    pub(crate) parameters: Option<ParameterRef>,
}

impl CelCheck {
    /// `rule` stands at `at` in the policy.
    pub(super) fn compile(rule: &Value, at: &Path, compiler: &mut Compiler<'_>) -> Self {
        let (block, block_at) = (rule.field("validate").field("cel"), &at.child("validate").child("cel"));
        Self {
            variables: compiler.variables(block, block_at),
            preconditions: compiler.named(rule, "celPreconditions", at),
            validations: Validations::compile(block, "expressions", block_at, compiler),
            parameter_kind: block.field("paramKind").clone(),
            parameters: ParameterRef::compile(block.field("paramRef")),
        }
    }
}

/// The conditions under which the policy runs at all.
pub(super) fn match_conditions(spec: &Value, compiler: &mut Compiler<'_>) -> Vec<Named> {
    compiler.named(
        spec.field("webhookConfiguration"),
        "matchConditions",
        &Path::of_keys(&["spec", "webhookConfiguration"]),
    )
}
