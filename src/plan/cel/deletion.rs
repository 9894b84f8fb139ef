//! The body of a DeletingPolicy, compiled.

use super::{Compiler, Constraints, Named};
use crate::policy::model::{CelSpec, Deleting};

#[derive(Debug)]
pub(crate) struct Deletion {
    /// They hold for resources alone: every DeletingPolicy also takes JSON payloads.
    pub(crate) constraints: Option<Constraints>,
    pub(crate) conditions: Vec<Named>,
}

impl Deletion {
    pub(super) fn compile(deleting: &Deleting, spec: &CelSpec, compiler: &mut Compiler<'_>) -> Self {
        let mut constraints = Constraints::compile(&spec.constraints);
        // A schedule is no request, so it has no operation.
        constraints.rules.iter_mut().for_each(|rule| rule.operations = vec!["*".into()]);
        // Upstream quirk: an exclusion keeps its operations, so only one for all of them can hold.
        constraints.exclusions.retain(|rule| rule.operations.iter().any(|operation| operation == "*"));
        Self {
            constraints: Some(constraints).filter(|constraints| !constraints.rules.is_empty()),
            conditions: compiler.conditions(&deleting.conditions),
        }
    }
}
