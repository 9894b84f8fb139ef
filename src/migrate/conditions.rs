//! Translates preconditions and the conditions of `deny`.

use super::scope::Scope;
use super::{Converted, Refusal};
use crate::cel::Expr;
use crate::policy::model::{Conditions, Node};

/// Whether `conditions` hold.
pub(super) fn translate(conditions: &Node<Conditions>, scope: &Scope<'_>) -> Converted<Expr> {
    let _ = scope;
    if conditions.iter().next().is_none() { Ok(true.into()) } else { Err(Refusal::new("this is not converted yet")) }
}
