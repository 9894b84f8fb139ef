//! `matchConstraints` and `matchResources`, compiled.

use crate::kube::kinds;
use crate::kube::selector::Selector;
use crate::plan::classic::strings;
use crate::value::{Str, Value};

#[derive(Debug)]
pub(crate) struct Constraints {
    /// Without any, every resource matches.
    pub(crate) rules: Vec<ResourceRule>,
    pub(crate) exclusions: Vec<ResourceRule>,
    pub(crate) namespace_selector: Option<Result<Selector, String>>,
    pub(crate) object_selector: Option<Result<Selector, String>>,
    /// As they were written.
    pub(crate) source: Value,
}

/// In each list `*` stands for anything.
#[derive(Debug)]
pub(crate) struct ResourceRule {
    pub(crate) groups: Vec<Str>,
    pub(crate) versions: Vec<Str>,
    /// Plurals, each with an optional `/subresource`.
    pub(crate) resources: Vec<Str>,
    pub(crate) operations: Vec<Str>,
    pub(crate) names: Vec<Str>,
    pub(crate) scope: Str,
}

impl Constraints {
    pub(crate) fn compile(block: &Value) -> Self {
        let rules = |key: &str| block.field(key).items().iter().map(ResourceRule::compile).collect();
        let selector =
            |key: &str| Some(block.field(key)).filter(|value| !value.entries().is_empty()).map(Selector::from_value);
        Self {
            source: block.clone(),
            rules: rules("resourceRules"),
            exclusions: rules("excludeResourceRules"),
            namespace_selector: selector("namespaceSelector"),
            object_selector: selector("objectSelector"),
        }
    }

    /// The kinds that it can match, or `None` if they cannot be listed.
    pub(crate) fn kind_names(&self) -> Option<Vec<Str>> {
        let mut names = Vec::new();
        for rule in &self.rules {
            for resource in &rule.resources {
                let plural = resource.split('/').next().unwrap_or_default();
                let known = names.len();
                for group in &rule.groups {
                    let mut of_group = kinds::all().filter(|kind| kind.group == group).peekable();
                    of_group.peek()?;
                    names.extend(of_group.filter(|kind| kind.plural == plural).map(|kind| Str::new(kind.kind)));
                }
                (names.len() > known).then_some(())?;
            }
        }
        Some(names).filter(|names| !names.is_empty())
    }
}

impl ResourceRule {
    fn compile(rule: &Value) -> Self {
        Self {
            groups: strings(rule.field("apiGroups")),
            versions: strings(rule.field("apiVersions")),
            resources: strings(rule.field("resources")),
            operations: strings(rule.field("operations")),
            names: strings(rule.field("resourceNames")),
            scope: rule.field("scope").text().into(),
        }
    }
}
