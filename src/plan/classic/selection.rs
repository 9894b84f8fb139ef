//! A rule's `match` and `exclude`, compiled.

use std::sync::{Arc, OnceLock};

use crate::kube::selector::{InvalidSelector, Selector};
use crate::kube::wildcard::has_wildcard;
use crate::policy::autogen::classic::{ALL_CONTROLLERS, CRON_JOBS, ExpandedRule};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{self, Edit, LabelSelector, List, Node, Sited, Subject};
use crate::value::{Str, Value};

/// One entry of `any` or `all`. Every part that is given must hold.
#[derive(Debug)]
pub(crate) struct Filter {
    pub(crate) operations: Vec<Str>,
    pub(crate) kinds: Arc<[KindSelector]>,
    /// `None` if it asks for nothing else, as most do.
    pub(crate) limits: Option<Box<Limits>>,
    pub(crate) names_resources: bool,
    pub(in crate::plan) source: Node<model::Filter>,
    /// Of an autogen copy, in place of the written ones.
    pub(in crate::plan) own_kinds: Option<Value>,
}

/// All that a filter asks but for its kinds and operations.
#[derive(Debug)]
pub(crate) struct Limits {
    pub(crate) name: Option<Str>,
    pub(crate) names: Vec<Str>,
    pub(crate) namespaces: Vec<Str>,
    pub(crate) annotations: Value,
    /// A selector that does not parse matches nothing.
    pub(crate) selector: Option<Result<Selector, InvalidSelector>>,
    pub(crate) namespace_selector: Option<Result<Selector, InvalidSelector>>,
    pub(crate) roles: Vec<Str>,
    pub(crate) cluster_roles: Vec<Str>,
    pub(crate) subjects: Node<List<Subject>>,
}

impl Limits {
    fn compile(filter: &model::Filter) -> Self {
        let resources = &filter.resources;
        Self {
            name: resources.name.is_set().then(|| resources.name.to_str()),
            names: resources.names.to_strs(),
            namespaces: resources.namespaces.to_strs(),
            annotations: resources.annotations.written().clone(),
            selector: selector(&resources.selector),
            namespace_selector: selector(&resources.namespace_selector),
            roles: filter.roles.to_strs(),
            cluster_roles: filter.cluster_roles.to_strs(),
            subjects: filter.subjects.clone(),
        }
    }

    fn is_empty(&self) -> bool {
        self.deciding_names().is_empty()
            && self.namespaces.is_empty()
            && self.annotations.is_null()
            && self.selector.is_none()
            && self.namespace_selector.is_none()
            && !self.names_users()
    }

    /// The patterns of `name`, or else of `names`.
    pub(in crate::plan) fn deciding_names(&self) -> &[Str] {
        if self.name.is_some() { self.name.as_slice() } else { &self.names }
    }

    pub(crate) fn names_users(&self) -> bool {
        !(self.roles.is_empty() && self.cluster_roles.is_empty() && self.subjects.is_empty())
    }
}

impl Filter {
    fn compile(filter: &Node<model::Filter>, own_kinds: Option<&Value>) -> Self {
        let resources = &filter.resources;
        Self {
            operations: resources.operations.to_strs(),
            kinds: kind_selectors(own_kinds.unwrap_or(resources.kinds.written())),
            limits: Some(Limits::compile(filter)).filter(|limits| !limits.is_empty()).map(Box::new),
            source: filter.clone(),
            own_kinds: own_kinds.cloned(),
            names_resources: own_kinds.is_some() || resources.names_any(),
        }
    }

    /// One that is written nowhere, and asks only for these names and namespaces.
    pub(in crate::plan) fn of_names(names: Vec<Str>, namespaces: Vec<Str>) -> Self {
        let blank = Node::of(&Value::Null);
        Self {
            limits: Some(Box::new(Limits { names, namespaces, ..Limits::compile(&blank) })),
            ..Self::compile(&blank, None)
        }
    }

    /// The filter as it would be written.
    pub(crate) fn source(&self) -> Node<model::Filter> {
        let (mut edit, resources) = (Edit::of(&self.source), &self.source.resources);
        self.own_kinds.iter().for_each(|kinds| edit.set_within(resources, &resources.kinds, kinds.clone()));
        self.source.rewritten(edit.finish())
    }

    /// The kinds that it can match, or `None` if they cannot be listed.
    fn kind_names(&self) -> Option<Vec<Str>> {
        let names = self.kinds.iter().map(|selector| (!has_wildcard(&selector.kind)).then(|| selector.kind.clone()));
        names.collect::<Option<Vec<Str>>>().filter(|names| !names.is_empty())
    }
}

/// Nearly every rule is for Pods and has two autogen copies, so those three lists are shared.
fn kind_selectors(kinds: &Value) -> Arc<[KindSelector]> {
    static SHARED: [OnceLock<Arc<[KindSelector]>>; 3] = [const { OnceLock::new() }; 3];
    let [of_pods, of_controllers, of_cron_jobs] = &SHARED;
    let parse = || kinds.items().iter().map(|kind| KindSelector::parse(kind.text())).collect();
    let shared = match kinds.items() {
        [only] if only.text() == "Pod" => of_pods,
        _ if *kinds == *ALL_CONTROLLERS => of_controllers,
        _ if *kinds == *CRON_JOBS => of_cron_jobs,
        _ => return parse(),
    };
    shared.get_or_init(parse).clone()
}

pub(super) fn selector(selector: &Node<LabelSelector>) -> Option<Result<Selector, InvalidSelector>> {
    selector.given().map(|selector| Selector::from_value_with_wildcards(selector.written()))
}

/// A `match` or an `exclude`.
#[derive(Debug)]
pub(crate) struct Clause {
    pub(crate) filters: Vec<Filter>,
    pub(crate) needs_all: bool,
    /// Whether its one filter stands under neither `any` nor `all`.
    pub(crate) is_bare: bool,
}

impl Clause {
    pub(in crate::plan) fn compile(clause: &Node<model::Clause>) -> Self {
        Self::compile_for(clause, None)
    }

    /// As `compile`, for a clause of a `rule` that may be an autogen copy.
    pub(super) fn compile_for(clause: &Node<model::Clause>, rule: Option<&ExpandedRule>) -> Self {
        let compile = |filter: &Node<_>| Filter::compile(filter, rule.and_then(|rule| rule.own_kinds(clause, filter)));
        let filters = if clause.is_given() { clause.deciding_filters() } else { &[] };
        Self {
            filters: filters.iter().map(compile).collect(),
            needs_all: clause.needs_all(),
            is_bare: clause.group().is_none(),
        }
    }

    /// The groups of filters, of which one must hold in full.
    pub(in crate::plan) fn alternatives(&self) -> impl Iterator<Item = &[Filter]> {
        self.filters.chunks(if self.needs_all { self.filters.len().max(1) } else { 1 })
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
