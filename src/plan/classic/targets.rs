//! The `targets` of a mutate rule, compiled.

use super::{Conditions, ContextEntry, Template};
use crate::value::{Map, Path, Value};

#[derive(Debug)]
pub(crate) struct TargetSelection {
    /// `apiVersion`, `kind`, `namespace`, `name` and `selector`.
    pub(crate) description: Template,
    pub(crate) context: Vec<ContextEntry>,
    pub(crate) preconditions: Conditions,
}

impl TargetSelection {
    pub(crate) fn compile_all(mutation: &Value, at: &Path) -> Vec<Self> {
        let compile = |(index, target): (usize, &Value)| {
            let is_description = |key: &str| !matches!(key, "context" | "preconditions");
            let description: Map = target.entries().iter().filter(|(key, _)| is_description(key)).cloned().collect();
            let at = at.child("targets").child(index).child("preconditions");
            Self {
                description: Template::compile(&description.into()),
                context: ContextEntry::compile_all(target),
                preconditions: Conditions::compile(target.field("preconditions"), &at),
            }
        };
        mutation.field("targets").items().iter().enumerate().map(compile).collect()
    }
}
