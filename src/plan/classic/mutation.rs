//! The `mutate` block of a rule, compiled.

use super::{Each, Staged, TargetSelection, Template};
use crate::patch::JsonPatch;
use crate::policy::model::{self, AtSite, MutationLoop, Node, Patches, Sited};
use crate::value::{Value, object};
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
    /// The error is the message of a result.
    Json(Staged<Result<JsonPatch, String>>),
    ForEach(Vec<Each<Patch>>),
}

impl Mutation {
    pub(super) fn compile(mutation: &model::Mutation, rule: &Node<model::Rule>) -> Self {
        let targets = mutation.targets.iter().map(TargetSelection::compile).collect();
        if mutation.patches.loops.is_given() {
            return Self { patch: Patch::compile_loops(&mutation.patches), targets, rest_of_rule: None };
        }
        let (context, preconditions) = (&rule.gate.context, &rule.gate.preconditions);
        let rest = object! {
            context.key() => context.written().clone(),
            preconditions.key() => preconditions.only(&[&preconditions.any]).written().clone(),
        };
        let rest_of_rule = Some(Template::compile(&rest)).filter(|rest| rest.constant().is_none());
        Self { patch: Patch::compile_single(&mutation.patches, rule), targets, rest_of_rule }
    }
}

impl Patch {
    fn compile_loops(patches: &Patches) -> Self {
        let compile = |each: &Node<MutationLoop>| {
            let own = &each.patches;
            let body = if own.loops.is_empty() { Self::compile_single(own, each) } else { Self::compile_loops(own) };
            // A strategic merge moves each patched item to the front, so going backwards keeps their order.
            let is_descending =
                each.order.given().map_or(own.strategic_merge.is_given(), |order| order.is("Descending"));
            Each { is_descending, ..Each::new(&each.list, &each.gate, body) }
        };
        Self::ForEach(patches.loops.iter().map(compile).collect())
    }

    /// The references in a patch can reach all of `owner`.
    fn compile_single(patches: &Patches, owner: &dyn AtSite) -> Self {
        let template = |patch: &dyn AtSite| Template::compile_at(owner.written(), &patch.path_within(owner));
        if patches.strategic_merge.is_given() {
            return Self::StrategicMerge(template(&patches.strategic_merge));
        }
        let build = |text: &Value| match text {
            Value::String(text) if !text.is_empty() => {
                JsonPatch::from_value(&yaml::parse_str(text).map_err(|fault| fault.to_string())?)
            }
            _ => Err("empty mutate rule".to_owned()),
        };
        Self::Json(Staged::new(template(&patches.json), build))
    }
}
