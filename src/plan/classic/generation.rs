//! The `generate` block of a rule, compiled.

use super::{Each, Template};
use crate::value::{Map, Path, Value};

#[derive(Debug)]
pub(crate) enum Generation {
    /// The target's identity and its `data`.
    Single(Template),
    ForEach(Vec<Each<Template>>),
}

impl Generation {
    pub(crate) fn compile(rule: &Value, at: &Path) -> Self {
        let block = rule.field("generate");
        match block.field("foreach").as_list() {
            Some(_) => Self::ForEach(Each::compile_all(block, &at.child("generate"), &|entry, _| target(entry))),
            None => Self::Single(target(block)),
        }
    }
}

fn target(block: &Value) -> Template {
    let is_target_key = |key: &str| matches!(key, "apiVersion" | "kind" | "namespace" | "name" | "data");
    let fields: Map = block.entries().iter().filter(|(key, _)| is_target_key(key)).cloned().collect();
    Template::compile(&fields.into())
}
