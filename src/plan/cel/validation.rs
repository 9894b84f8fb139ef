//! `validations` and `auditAnnotations`, compiled.

use super::{Compiler, Expression, Named};
use crate::cel::Wanted;
use crate::policy::model::{AuditAnnotation, CelSpec, CelValidation, List, Node};
use crate::value::Str;

#[derive(Debug)]
pub(crate) struct Validations {
    pub(crate) checks: Vec<Validation>,
    pub(crate) audit_annotations: Vec<Named>,
}

#[derive(Debug)]
pub(crate) struct Validation {
    pub(crate) expression: Expression,
    pub(crate) message: Str,
    pub(crate) message_expression: Option<Expression>,
}

impl Validations {
    pub(super) fn of(spec: &CelSpec, compiler: &mut Compiler<'_>) -> Self {
        Self::compile(&spec.validations, &spec.audit_annotations, compiler)
    }

    pub(in crate::plan) fn compile(
        checks: &List<CelValidation>,
        annotations: &List<AuditAnnotation>,
        compiler: &mut Compiler<'_>,
    ) -> Self {
        let check = |check: &Node<CelValidation>| Validation {
            expression: compiler.expression(&check.expression, Wanted::Bool),
            message: check.message.to_str(),
            message_expression: compiler.optional(&check.message_expression, Wanted::Message),
        };
        let checks = checks.iter().map(check).collect();
        let annotations = annotations
            .iter()
            .map(|annotation| compiler.named(&annotation.name, &annotation.expression, Wanted::Annotation));
        Self { checks, audit_annotations: annotations.collect() }
    }
}
