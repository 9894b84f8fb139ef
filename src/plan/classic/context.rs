//! `context` entries, compiled.

use super::{Query, Staged, Template};
use crate::value::{Str, Value};

#[derive(Debug)]
pub(crate) struct ContextEntry {
    pub(crate) name: Str,
    /// `None` for a `variable`.
    pub(crate) lookup: Option<Lookup>,
    pub(crate) value: Option<Template>,
    pub(crate) query: Option<Staged<Query>>,
    pub(crate) default: Option<Template>,
}

/// Where an entry gets its data, other than from the request.
#[derive(Debug)]
pub(crate) enum Lookup {
    ConfigMap {
        name: Template,
        namespace: Template,
    },
    /// `url` is a path on the API server, or the URL of a service.
    ApiCall {
        method: Str,
        url: Template,
    },
    GlobalReference {
        name: Template,
    },
    ImageRegistry {
        reference: Template,
    },
}

impl ContextEntry {
    /// Compiles the `context` list of a rule or a `foreach`.
    pub(crate) fn compile_all(owner: &Value) -> Vec<Self> {
        owner.field("context").items().iter().map(Self::compile).collect()
    }

    fn compile(entry: &Value) -> Self {
        let (lookup, block) = Lookup::compile(entry).unzip();
        let block = block.unwrap_or_else(|| entry.field("variable"));
        let given = |key: &str| Some(block.field(key)).filter(|value| !value.is_null());
        let query = given("jmesPath").filter(|query| !query.text().is_empty()).map(Template::compile);
        // Upstream quirk: variables in the `default` of an `apiCall` are left as they are.
        let default = |value: &Value| match lookup {
            Some(_) => Template::Constant(value.clone()),
            None => Template::compile(value),
        };
        Self {
            name: entry.field("name").text().into(),
            value: given("value").map(Template::compile),
            query: query.map(|query| Staged::new(query, |text| Query::compile(text.text()))),
            default: given("default").map(default),
            lookup,
        }
    }
}

impl Lookup {
    /// Also returns the block that describes the lookup.
    fn compile(entry: &Value) -> Option<(Self, &Value)> {
        let text = |value: &Value| Template::compile(&value.text().into());
        entry.entries().iter().filter(|(_, block)| !block.is_null()).find_map(|(key, block)| {
            let field = |key: &str| text(block.field(key));
            let lookup = match key.as_str() {
                "configMap" => Self::ConfigMap { name: field("name"), namespace: field("namespace") },
                "apiCall" => Self::ApiCall {
                    method: block.field("method").as_str().filter(|method| !method.is_empty()).unwrap_or("GET").into(),
                    url: match block.field("urlPath").text() {
                        "" => text(block.field("service").field("url")),
                        _ => field("urlPath"),
                    },
                },
                "globalReference" => Self::GlobalReference { name: field("name") },
                "imageRegistry" => Self::ImageRegistry { reference: field("reference") },
                _ => return None,
            };
            Some((lookup, block))
        })
    }
}
