//! `context` entries, compiled.

use super::{Query, Staged, Template};
use crate::value::{Str, Value};

#[derive(Debug)]
pub(crate) struct ContextEntry {
    pub(crate) name: Str,
    pub(crate) value: Option<Template>,
    pub(crate) query: Option<Staged<Query>>,
    pub(crate) default: Option<Template>,
}

impl ContextEntry {
    /// Compiles the `context` list of a rule or a `foreach`.
    pub(crate) fn compile_all(owner: &Value) -> Vec<Self> {
        owner.field("context").items().iter().map(Self::compile).collect()
    }

    fn compile(entry: &Value) -> Self {
        let variable = entry.field("variable");
        let template = |key: &str| Some(variable.field(key)).filter(|value| !value.is_null()).map(Template::compile);
        let query = template("jmesPath").filter(|_| !variable.field("jmesPath").text().is_empty());
        Self {
            name: entry.field("name").text().into(),
            value: template("value"),
            query: query.map(|query| Staged::new(query, |text| Query::compile(text.text()))),
            default: template("default"),
        }
    }
}
