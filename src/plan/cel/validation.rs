//! `validations` and `auditAnnotations`, compiled.

use super::{Compiler, Expression, Named};
use crate::value::{Path, Str, Value};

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
    /// `key` is what `owner` calls its list of validations.
    pub(crate) fn compile(owner: &Value, key: &str, at: &Path, compiler: &mut Compiler<'_>) -> Self {
        Self {
            checks: compiler.each(owner, key, at, |compiler, check, at| Validation {
                expression: compiler.expression(check, "expression", at),
                message: check.field("message").text().into(),
                message_expression: compiler.optional(check, "messageExpression", at),
            }),
            audit_annotations: compiler.each(owner, "auditAnnotations", at, |compiler, annotation, at| Named {
                name: annotation.field("key").text().into(),
                expression: compiler.expression(annotation, "valueExpression", at),
            }),
        }
    }
}
