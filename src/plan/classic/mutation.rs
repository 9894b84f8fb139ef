//! The `mutate` block of a rule, compiled.

use super::{Each, Staged, TargetSelection, Template};
use crate::patch::JsonPatch;
use crate::value::{Path, Value, object};
use crate::yaml;

#[derive(Debug)]
pub(crate) struct Mutation {
    pub(crate) patch: Patch,
    /// The existing objects to patch in place of the request's.
    pub(crate) targets: Vec<TargetSelection>,
    /// Upstream quirk: a mutate rule without `foreach` is substituted whole, so a variable that cannot be
    /// resolved is an error even in a context entry or a precondition that nothing needs.
    pub(crate) rest_of_rule: Option<Template>,
}

#[derive(Debug)]
pub(crate) enum Patch {
    StrategicMerge(Template),
    Json(Staged<Result<JsonPatch, String>>),
    ForEach(Vec<Each<Patch>>),
}

impl Mutation {
    pub(crate) fn compile(rule: &Value, at: &Path) -> Self {
        let block = rule.field("mutate");
        let targets = TargetSelection::compile_all(block, &at.child("mutate"));
        if block.field("foreach").as_list().is_some() {
            return Self { patch: Patch::compile_loops(block, &at.child("mutate")), targets, rest_of_rule: None };
        }
        let rest = object! {
            "context" => rule.field("context").clone(),
            "preconditions" => object! { "any" => rule.field("preconditions").field("any").clone() },
        };
        let rest_of_rule = Some(Template::compile(&rest)).filter(|rest| rest.constant().is_none());
        Self { patch: Patch::compile_single(rule, &Path::of_keys(&["mutate"])), targets, rest_of_rule }
    }
}

impl Patch {
    fn compile_loops(block: &Value, at: &Path) -> Self {
        Self::ForEach(Each::compile_all(block, at, &|entry, at| match entry.field("foreach").items() {
            [] => Self::compile_single(entry, &Path::root()),
            _ => Self::compile_loops(entry, at),
        }))
    }

    /// Compiles the patch of the block at `at` in `document`.
    fn compile_single(document: &Value, at: &Path) -> Self {
        let overlay = at.child("patchStrategicMerge");
        if document.at(&overlay).is_some_and(|overlay| !overlay.is_null()) {
            return Self::StrategicMerge(Template::compile_at(document, &overlay));
        }
        let build = |text: &Value| match text {
            Value::String(text) if !text.is_empty() => JsonPatch::from_value(&yaml::parse_str(text)?),
            _ => Err("empty mutate rule".to_owned()),
        };
        Self::Json(Staged::new(Template::compile_at(document, &at.child("patchesJson6902")), build))
    }
}
