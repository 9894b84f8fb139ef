//! `context` entries, compiled.

use super::{Query, Staged, Template};
use crate::policy::model::{self, DataSource, List, Node, Sited};
use crate::value::Str;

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
    pub(super) fn compile_all(context: &List<model::ContextEntry>) -> Vec<Self> {
        context.iter().map(|entry| Self::compile(entry)).collect()
    }

    fn compile(entry: &model::ContextEntry) -> Self {
        let source = entry.sources().next().unwrap_or(DataSource::Variable(&entry.variable));
        let query = source.query().map(|query| Template::compile(query.written()));
        let (value, default) = match source {
            DataSource::Variable(variable) => {
                [&variable.value, &variable.default].map(|part| part.given().map(|part| Template::compile(part))).into()
            }
            // Upstream quirk: variables in the `default` of an `apiCall` are left as they are.
            DataSource::ApiCall(call) => {
                (None, call.default.given().map(|part| Template::Constant(part.written().clone())))
            }
            _ => (None, None),
        };
        Self {
            name: entry.name.to_str(),
            lookup: Lookup::compile(source),
            value,
            query: query.map(|query| Staged::new(query, |text| Query::compile(text.text()))),
            default,
        }
    }
}

impl Lookup {
    fn compile(source: DataSource<'_>) -> Option<Self> {
        let text = |field: &Node<str>| Template::compile(&field.to_str().into());
        Some(match source {
            DataSource::ConfigMap(map) => Self::ConfigMap { name: text(&map.name), namespace: text(&map.namespace) },
            DataSource::ApiCall(call) => Self::ApiCall {
                method: if call.method.is_empty() { "GET".into() } else { call.method.to_str() },
                url: text(if call.url_path.is_empty() { &call.service.url } else { &call.url_path }),
            },
            DataSource::GlobalReference(reference) => Self::GlobalReference { name: text(&reference.name) },
            DataSource::ImageRegistry(registry) => Self::ImageRegistry { reference: text(&registry.reference) },
            DataSource::Variable(_) => return None,
        })
    }
}
