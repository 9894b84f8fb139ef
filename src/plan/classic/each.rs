//! One entry of a `foreach`, whatever its body.

use super::{Conditions, ContextEntry, Query};
use crate::value::{Path, Value};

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
    /// Compiles the `foreach` list of `owner`, which stands at `at` in the policy.
    pub(crate) fn compile_all(owner: &Value, at: &Path, body: &dyn Fn(&Value, &Path) -> Body) -> Vec<Self> {
        let compile = |(index, entry): (usize, &Value)| {
            let at = at.child("foreach").child(index);
            // A strategic merge moves each patched item to the front, so going backwards keeps their order.
            let merges = !entry.field("patchStrategicMerge").is_null();
            Self {
                list: Query::compile(entry.field("list").text()),
                context: ContextEntry::compile_all(entry),
                preconditions: Conditions::compile(entry.field("preconditions"), &at.child("preconditions")),
                element_scope: entry.field("elementScope").as_bool(),
                is_descending: entry.field("order").as_str().map_or(merges, |order| order == "Descending"),
                body: body(entry, &at),
            }
        };
        owner.field("foreach").items().iter().enumerate().map(compile).collect()
    }
}
