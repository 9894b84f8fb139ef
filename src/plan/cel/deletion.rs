//! The body of a DeletingPolicy, compiled.

use super::{Compiler, Constraints, Named};
use crate::plan::schedule::{self, Dialect};
use crate::policy::PolicyInfo;
use crate::value::Path;

#[derive(Debug)]
pub(crate) struct Deletion {
    /// They hold for resources alone: every DeletingPolicy also takes JSON payloads.
    pub(crate) constraints: Option<Constraints>,
    pub(crate) conditions: Vec<Named>,
}

impl Deletion {
    pub(super) fn compile(policy: &PolicyInfo, at: &Path, compiler: &mut Compiler<'_>) -> Self {
        let spec = policy.value.field("spec");
        compiler.problems.extend(schedule::check(policy, Dialect::Deleting));
        let mut constraints = Constraints::compile(spec.field("matchConstraints"));
        // A schedule is no request, so it has no operation.
        constraints.rules.iter_mut().for_each(|rule| rule.operations = vec!["*".into()]);
        Self {
            constraints: Some(constraints).filter(|constraints| !constraints.rules.is_empty()),
            conditions: compiler.named(spec, "conditions", at),
        }
    }
}
