//! One entry of a `foreach`, whatever its body.

use super::{Conditions, ContextEntry, Query};
use crate::policy::model::Gate;

#[derive(Debug)]
pub(crate) struct Each<Body> {
    pub(crate) list: Query,
    pub(crate) context: Vec<ContextEntry>,
    pub(crate) preconditions: Conditions,
    /// Whether patterns apply to the element. By default they do if it is a map.
    pub(crate) element_scope: Option<bool>,
    pub(crate) is_descending: bool,
    pub(crate) body: Body,
}

impl<Body> Each<Body> {
    pub(super) fn new(list: &str, gate: &Gate, body: Body) -> Self {
        Self {
            list: Query::compile(list),
            context: ContextEntry::compile_all(&gate.context),
            preconditions: Conditions::compile(&gate.preconditions),
            element_scope: None,
            is_descending: false,
            body,
        }
    }
}
