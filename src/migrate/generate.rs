//! Turns a generate rule into the fields of a GeneratingPolicy.

use super::draft::Draft;
use super::scope::Scope;
use super::{Converted, Refusal};
use crate::policy::model::{ClassicSpec, Node, Rule};

pub(super) fn draft(rule: &Node<Rule>, spec: &ClassicSpec, scope: &Scope<'_>) -> Converted<Draft> {
    let _ = (rule, spec, scope);
    Err(Refusal::new("this is not converted yet"))
}
