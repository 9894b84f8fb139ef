//! Turns a validate rule into the `validations` of a ValidatingPolicy.

use super::draft::Draft;
use super::scope::Scope;
use super::{Converted, Refusal};
use crate::policy::model::{Node, Rule};

pub(super) fn draft(rule: &Node<Rule>, scope: &Scope<'_>) -> Converted<Draft> {
    match rule.validate.check() {
        crate::policy::model::Check::PodSecurity(standard) => super::pod_security::draft(standard, rule, scope),
        _ => Err(Refusal::new("this is not converted yet")),
    }
}
