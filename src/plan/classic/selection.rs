//! A rule's `match` and `exclude`, compiled.

use std::sync::{Arc, OnceLock};

use crate::kube::selector::Selector;
use crate::kube::wildcard::has_wildcard;
use crate::policy::autogen::ALL_CONTROLLERS;
use crate::policy::kind_selector::KindSelector;
use crate::value::{Str, Value};

/// One entry of `any` or `all`. Every part that is given must hold.
#[derive(Debug)]
pub(crate) struct Filter {
    pub(crate) operations: Vec<Str>,
    pub(crate) kinds: Arc<[KindSelector]>,
    pub(crate) name: Option<Str>,
    pub(crate) names: Vec<Str>,
    pub(crate) namespaces: Vec<Str>,
    pub(crate) annotations: Value,
    /// A selector that does not parse matches nothing.
    pub(crate) selector: Option<Result<Selector, String>>,
    pub(crate) namespace_selector: Option<Result<Selector, String>>,
    pub(crate) roles: Vec<Str>,
    pub(crate) cluster_roles: Vec<Str>,
    pub(crate) subjects: Value,
    pub(crate) names_resources: bool,
    /// As it was written.
    pub(crate) source: Value,
}

impl Filter {
    fn compile(filter: &Value) -> Self {
        let resources = filter.field("resources");
        let is_given =
            |value: &Value| !value.text().is_empty() || !value.items().is_empty() || value.as_map().is_some();
        let selector = |key: &str| {
            Some(resources.field(key)).filter(|value| !value.is_null()).map(Selector::from_value_with_wildcards)
        };
        Self {
            operations: strings(resources.field("operations")),
            kinds: kind_selectors(resources.field("kinds")),
            name: Some(resources.field("name").text()).filter(|name| !name.is_empty()).map(Str::new),
            names: strings(resources.field("names")),
            namespaces: strings(resources.field("namespaces")),
            annotations: resources.field("annotations").clone(),
            selector: selector("selector"),
            namespace_selector: selector("namespaceSelector"),
            roles: strings(filter.field("roles")),
            cluster_roles: strings(filter.field("clusterRoles")),
            subjects: filter.field("subjects").clone(),
            source: filter.clone(),
            names_resources: resources.entries().iter().any(|(_, value)| is_given(value)),
        }
    }

    pub(crate) fn names_users(&self) -> bool {
        !(self.roles.is_empty() && self.cluster_roles.is_empty() && self.subjects.items().is_empty())
    }

    /// The kinds that it can match, or `None` if they cannot be listed.
    fn kind_names(&self) -> Option<Vec<Str>> {
        let names = self.kinds.iter().map(|selector| (!has_wildcard(&selector.kind)).then(|| selector.kind.clone()));
        names.collect::<Option<Vec<Str>>>().filter(|names| !names.is_empty())
    }
}

/// Nearly every rule has an autogen copy with the one list of all controllers, which they share.
fn kind_selectors(kinds: &Value) -> Arc<[KindSelector]> {
    static OF_CONTROLLERS: OnceLock<Arc<[KindSelector]>> = OnceLock::new();
    let parse = || kinds.items().iter().map(|kind| KindSelector::parse(kind.text())).collect();
    if *kinds == *ALL_CONTROLLERS { OF_CONTROLLERS.get_or_init(parse).clone() } else { parse() }
}

pub(crate) fn strings(list: &Value) -> Vec<Str> {
    list.items().iter().map(|item| item.text().into()).collect()
}

/// A `match` or an `exclude`.
#[derive(Debug)]
pub(crate) struct Clause {
    pub(crate) filters: Vec<Filter>,
    pub(crate) needs_all: bool,
    /// `any` or `all`, unless the one filter stands bare.
    pub(crate) group: Option<&'static str>,
}

impl Clause {
    pub(crate) fn compile(clause: &Value) -> Self {
        let (filters, group) = match (clause.field("any").items(), clause.field("all").items()) {
            _ if clause.is_null() => (&[] as &[Value], None),
            ([], []) => (std::slice::from_ref(clause), None),
            ([], all) => (all, Some("all")),
            (any, _) => (any, Some("any")),
        };
        Self { filters: filters.iter().map(Filter::compile).collect(), needs_all: group == Some("all"), group }
    }

    /// The kinds that it can match, or `None` if they cannot be listed.
    pub(crate) fn kind_names(&self) -> Option<Vec<Str>> {
        let mut lists = self.filters.iter().map(Filter::kind_names);
        if self.needs_all {
            lists.find_map(|names| names)
        } else {
            lists.collect::<Option<Vec<_>>>().map(|lists| lists.concat())
        }
    }
}
