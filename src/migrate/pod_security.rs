//! Spells out a level of the Pod Security Standards as validations.

use super::draft::Draft;
use super::scope::Scope;
use super::{Converted, Refusal};
use crate::policy::model::{Node, PodSecurity, Rule};

pub(super) fn draft(standard: &Node<PodSecurity>, rule: &Node<Rule>, scope: &Scope<'_>) -> Converted<Draft> {
    let _ = (standard, rule, scope);
    Err(Refusal::new("this is not converted yet"))
}
