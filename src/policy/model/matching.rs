//! The parts that choose resources: `match` and `exclude`, constraints, and label selectors.

use super::node::{Entries, INLINE, List, blocks};
use super::{AtSite, Node, Sited};
use crate::kube::selector::{InvalidSelector, Selector};
use crate::value::Value;

blocks! {
    /// A `match` or an `exclude`.
    Clause {
        any: List<Filter> = "any",
        all: List<Filter> = "all",
        /// The old form, in which one filter stands bare.
        bare: Filter = INLINE,
    }

    Filter {
        resources: Resources = "resources",
        roles: List<str> = "roles",
        cluster_roles: List<str> = "clusterRoles",
        subjects: List<Subject> = "subjects",
    }

    Resources {
        kinds: List<str> = "kinds",
        name: str = "name",
        names: List<str> = "names",
        namespaces: List<str> = "namespaces",
        operations: List<str> = "operations",
        annotations: Value = "annotations",
        selector: LabelSelector = "selector",
        namespace_selector: LabelSelector = "namespaceSelector",
    }

    Subject {
        kind: str = "kind",
        name: str = "name",
        namespace: str = "namespace",
        ..["apiGroup"]
    }

    LabelSelector {
        labels: Entries<str> = "matchLabels",
        expressions: List<Value> = "matchExpressions",
    }

    /// `matchConstraints`, `targetMatchConstraints` or `matchResources`.
    Constraints {
        rules: List<ResourceRule> = "resourceRules",
        exclusions: List<ResourceRule> = "excludeResourceRules",
        namespace_selector: LabelSelector = "namespaceSelector",
        object_selector: LabelSelector = "objectSelector",
        /// Only targets can be chosen by an expression.
        expression: str = "expression",
        match_policy: str = "matchPolicy",
    }

    ResourceRule {
        groups: List<str> = "apiGroups",
        versions: List<str> = "apiVersions",
        resources: List<str> = "resources",
        operations: List<str> = "operations",
        names: List<str> = "resourceNames",
        scope: str = "scope",
    }
}

impl Clause {
    /// The bare filter, and then those that it lists.
    pub(crate) fn filters(&self) -> impl Iterator<Item = &Node<Filter>> {
        std::iter::once(&self.bare).chain(self.any.iter()).chain(self.all.iter())
    }

    /// The list that counts, unless the one filter stands bare.
    pub(crate) fn group(&self) -> Option<&Node<List<Filter>>> {
        [&self.any, &self.all].into_iter().find(|group| !group.is_empty())
    }

    /// The filters of the list that counts, or else the bare one.
    pub(crate) fn deciding_filters(&self) -> &List<Filter> {
        self.group().map_or(std::slice::from_ref(&self.bare), |group| group)
    }

    pub(crate) fn needs_all(&self) -> bool {
        self.any.is_empty() && !self.all.is_empty()
    }
}

impl Filter {
    /// The fields that ask who makes the request, and are set.
    pub(crate) fn user_fields(&self) -> impl Iterator<Item = &dyn AtSite> {
        let fields: [&dyn AtSite; 3] = [&self.roles, &self.cluster_roles, &self.subjects];
        fields.into_iter().filter(|field| field.is_set())
    }
}

impl Node<Filter> {
    /// What is written for a field of the filter or of its `resources`.
    pub(crate) fn wanted(&self, key: &str) -> &Value {
        self.written().get(key).unwrap_or(self.resources.written().field(key))
    }
}

impl Node<Constraints> {
    /// What is written for one of its fields.
    pub(crate) fn wanted(&self, key: &str) -> &Value {
        self.written().field(key)
    }
}

impl Node<LabelSelector> {
    /// `None` if none is given.
    pub(crate) fn read(&self) -> Option<Result<Selector, InvalidSelector>> {
        self.given().map(|selector| Selector::from_value(selector.written()))
    }
}

impl LabelSelector {
    pub(crate) fn is_empty(&self) -> bool {
        self.labels.iter().next().is_none() && self.expressions.is_empty()
    }
}

impl Node<Resources> {
    /// Whether it sets any limit.
    pub(crate) fn names_any(&self) -> bool {
        self.written().entries().iter().any(|(_, limit)| super::site::is_set(limit))
    }
}
