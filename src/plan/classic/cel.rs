//! The `validate.cel` of a classic rule, compiled.

use crate::plan::cel::{Compiler, Named, ParameterRef, Validations};
use crate::policy::model::{self, Node, ParameterKind, Sited};

#[derive(Debug)]
pub(crate) struct CelCheck {
    pub(crate) variables: Vec<Named>,
    pub(crate) preconditions: Vec<Named>,
    pub(crate) validations: Validations,
    pub(crate) parameter_kind: Node<ParameterKind>,
    pub(crate) parameters: Option<ParameterRef>,
}

impl CelCheck {
    pub(super) fn compile(cel: &model::CelCheck, rule: &model::Rule, compiler: &mut Compiler<'_>) -> Self {
        Self {
            variables: compiler.variables(&cel.variables),
            preconditions: compiler.conditions(&rule.cel_preconditions),
            validations: Validations::compile(&cel.validations, &cel.audit_annotations, compiler),
            // A clone would keep all of an autogen copy alive.
            parameter_kind: Node::of(cel.parameter_kind.written()),
            parameters: ParameterRef::compile(&cel.parameter_ref),
        }
    }
}
