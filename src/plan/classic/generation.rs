//! The `generate` block of a rule, compiled.

use super::{Each, Template};
use crate::value::{Map, Path, Value};

const IDENTITY_KEYS: [&str; 4] = ["apiVersion", "kind", "namespace", "name"];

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
    pub(crate) fn compile(rule: &Value, spec: &Value, at: &Path) -> Self {
        let block = rule.field("generate");
        let blueprints = match block.field("foreach").items() {
            [] => Blueprints::Single(Blueprint::compile(block)),
            _ => Blueprints::ForEach(Each::compile_all(block, &at.child("generate"), &|entry, _| {
                Blueprint::compile(entry)
            })),
        };
        Self {
            synchronize: block.field("synchronize").as_bool() == Some(true),
            server_side_apply: spec.field("useServerSideApply").as_bool() == Some(true),
            blueprints,
        }
    }
}

impl Blueprint {
    fn compile(block: &Value) -> Self {
        let identity: Map =
            block.entries().iter().filter(|(key, _)| IDENTITY_KEYS.contains(&key.as_str())).cloned().collect();
        let (clone, clone_list, data) = (block.field("clone"), block.field("cloneList"), block.field("data"));
        let content = if !clone.field("name").text().is_empty() {
            Some(Content::Clone(Template::compile(clone)))
        } else if !clone_list.field("kinds").items().is_empty() {
            Some(Content::CloneList(Template::compile(clone_list)))
        } else if data.is_null() {
            // Upstream quirk: a target without content is made all the same, with only its identity.
            (!block.field("kind").text().is_empty()).then(|| Content::Data(Template::compile(&Map::new().into())))
        } else {
            Some(Content::Data(Template::compile(data)))
        };
        Self { identity: Template::compile(&identity.into()), content }
    }
}
