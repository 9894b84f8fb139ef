//! The `targets` of a mutate rule, compiled.

use super::{Conditions, ContextEntry, Template};
use crate::policy::model::{Node, Sited, Target};

#[derive(Debug)]
pub(crate) struct TargetSelection {
    /// `apiVersion`, `kind`, `namespace`, `name` and `selector`.
    pub(crate) description: Template,
    pub(crate) context: Vec<ContextEntry>,
    pub(crate) preconditions: Conditions,
}

impl TargetSelection {
    pub(super) fn compile(target: &Node<Target>) -> Self {
        let gate = &target.gate;
        Self {
            description: Template::compile(target.without(&[&gate.context, &gate.preconditions]).written()),
            context: ContextEntry::compile_all(&gate.context),
            preconditions: Conditions::compile(&gate.preconditions),
        }
    }
}
