//! `matchConstraints` and `matchResources`, compiled.

use crate::kube::kinds;
use crate::kube::selector::{InvalidSelector, Selector};
use crate::policy::model::{self, LabelSelector, List, Node};
use crate::value::Str;

#[derive(Debug)]
pub(crate) struct Constraints {
    /// Without any, every resource matches.
    pub(crate) rules: Vec<ResourceRule>,
    pub(crate) exclusions: Vec<ResourceRule>,
    pub(crate) namespace_selector: Option<Result<Selector, InvalidSelector>>,
    pub(crate) object_selector: Option<Result<Selector, InvalidSelector>>,
    pub(crate) versions: Versions,
    pub(crate) source: Node<model::Constraints>,
}

/// The versions of a request that the resource rules are compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Versions {
    /// `matchPolicy: Exact`.
    Sent,
    /// `matchPolicy: Equivalent`.
    All,
    /// `matchPolicy: Equivalent` behind Kyverno's webhook, which knows only the version that it is handed.
    Converted,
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
    pub(super) fn compile(constraints: &Node<model::Constraints>) -> Self {
        let rules = |rules: &List<model::ResourceRule>| rules.iter().map(|rule| ResourceRule::compile(rule)).collect();
        let selector = |selector: &Node<LabelSelector>| selector.read().filter(|_| !selector.is_empty());
        Self {
            source: constraints.clone(),
            versions: if constraints.match_policy.is("Exact") { Versions::Sent } else { Versions::All },
            rules: rules(&constraints.rules),
            exclusions: rules(&constraints.exclusions),
            namespace_selector: selector(&constraints.namespace_selector),
            object_selector: selector(&constraints.object_selector),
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
    fn compile(rule: &model::ResourceRule) -> Self {
        Self {
            groups: rule.groups.to_strs(),
            versions: rule.versions.to_strs(),
            resources: rule.resources.to_strs(),
            operations: rule.operations.to_strs(),
            names: rule.names.to_strs(),
            scope: rule.scope.to_str(),
        }
    }
}
