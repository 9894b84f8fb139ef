//! Turns a cleanup policy into the fields of a DeletingPolicy.

use super::draft::Draft;
use super::scope::Scope;
use super::{Converted, Refusal};
use crate::policy::model::{CleanupSpec, Node};

pub(super) fn draft(spec: &Node<CleanupSpec>, scope: &Scope<'_>) -> Converted<Draft> {
    let _ = (spec, scope);
    Err(Refusal::new("this is not converted yet"))
}
