//! The `generate` block of a rule, compiled.

use super::{Each, Template};
use crate::policy::model::{self, ClassicSpec, Node, Sited};
use crate::value::Map;

#[derive(Debug)]
pub(crate) struct Generation {
    pub(crate) synchronize: bool,
    pub(crate) server_side_apply: bool,
    pub(crate) blueprints: Blueprints,
}

#[derive(Debug)]
pub(crate) enum Blueprints {
    Single(Blueprint),
    ForEach(Vec<Each<Blueprint>>),
}

#[derive(Debug)]
pub(crate) struct Blueprint {
    /// The target's `apiVersion`, `kind`, `namespace` and `name`.
    pub(crate) identity: Template,
    /// `None` if the rule names neither a kind nor any content, and so makes nothing.
    pub(crate) content: Option<Content>,
}

#[derive(Debug)]
pub(crate) enum Content {
    Data(Template),
    Clone(Template),
    CloneList(Template),
}

impl Generation {
    pub(super) fn compile(generation: &model::Generation, spec: &ClassicSpec) -> Self {
        let each =
            |each: &Node<model::GenerationLoop>| Each::new(&each.list, &each.gate, Blueprint::compile(&each.blueprint));
        Self {
            synchronize: generation.synchronize.is_true(),
            server_side_apply: spec.server_side_apply.is_true(),
            blueprints: match &*generation.loops {
                [] => Blueprints::Single(Blueprint::compile(&generation.blueprint)),
                loops => Blueprints::ForEach(loops.iter().map(each).collect()),
            },
        }
    }
}

impl Blueprint {
    fn compile(blueprint: &Node<model::Blueprint>) -> Self {
        let content = if !blueprint.source.name.is_empty() {
            Some(Content::Clone(Template::compile(blueprint.source.written())))
        } else if !blueprint.sources.kinds.is_empty() {
            Some(Content::CloneList(Template::compile(blueprint.sources.written())))
        } else if blueprint.data.is_given() {
            Some(Content::Data(Template::compile(&blueprint.data)))
        } else {
            // Upstream quirk: a target without content is made all the same, with only its identity.
            (!blueprint.object.kind.is_empty()).then(|| Content::Data(Template::compile(&Map::new().into())))
        };
        Self { identity: Template::compile(blueprint.only(&blueprint.object.fields()).written()), content }
    }
}
