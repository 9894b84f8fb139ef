//! Warns of a match that its exclude cancels.

use crate::kube::wildcard::{has_wildcard, matches};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{AtSite, Clause, Constraints, Faults, Filter, List, Mark, Node, ResourceRule, Sited};

pub(super) fn clause(matched: &Clause, excluded: &Node<Clause>, faults: &mut Faults) {
    // A cluster refuses the plainest cases, and loading has said so.
    if faults.has("empty-match") {
        return;
    }
    let is_excluded = |filter: &&Node<Filter>| {
        let mut covering = excluded.deciding_filters().iter().map(|exclusion| covers_filter(exclusion, filter));
        if excluded.needs_all() { covering.all(|covers| covers) } else { covering.any(|covers| covers) }
    };
    for filter in matched.filters().filter(|filter| filter.resources.is_given()).filter(is_excluded) {
        warn(&filter.resources, excluded, faults);
    }
}

pub(super) fn constraints(constraints: &Constraints, faults: &mut Faults) {
    for rule in constraints.rules.iter() {
        if constraints.exclusions.iter().any(|exclusion| covers_rule(exclusion, rule)) {
            warn(rule, &constraints.exclusions, faults);
        }
    }
}

fn warn(cancelled: &dyn AtSite, exclude: &dyn AtSite, faults: &mut Faults) {
    let message = format!("`{}` removes everything that this matches", exclude.key());
    let help = format!("narrow `{}`, or remove this entry", exclude.key());
    faults.warn(Mark::Key(cancelled), "cancelled-match", message, help);
}

/// Whether a limit of an exclusion follows from the same field of the match. `None` if it sets no limit.
type Term = Option<bool>;

/// Whether the exclusion asks for something, and all of that follows from the match.
fn all_follow(terms: &[Term]) -> bool {
    terms.contains(&Some(true)) && !terms.contains(&Some(false))
}

fn covers_filter(exclusion: &Filter, filter: &Filter) -> bool {
    let (wanted, given) = (&exclusion.resources, &filter.resources);
    let anything = |list: &Node<List<str>>| list.texts().any(|item| item == "*").then_some(true);
    all_follow(&[
        anything(&wanted.kinds).or(listed(&wanted.kinds, &given.kinds, includes_kind)),
        anything(&wanted.names).or(listed(&wanted.names, &given.names, includes)),
        listed(&wanted.namespaces, &given.namespaces, includes),
        listed(&wanted.operations, &given.operations, includes),
        same(&wanted.name, &given.name),
        same(&wanted.annotations, &given.annotations),
        same(&wanted.selector, &given.selector),
        same(&wanted.namespace_selector, &given.namespace_selector),
        listed(&exclusion.roles, &filter.roles, |_, _| false),
        listed(&exclusion.cluster_roles, &filter.cluster_roles, |_, _| false),
        listed(&exclusion.subjects, &filter.subjects, |_, _| false),
    ])
}

fn covers_rule(wanted: &ResourceRule, given: &ResourceRule) -> bool {
    let includes_resource =
        |pattern: &str, item: &str| pattern.contains('/') == item.contains('/') && includes(pattern, item);
    all_follow(&[
        listed(&wanted.groups, &given.groups, includes),
        listed(&wanted.versions, &given.versions, includes),
        listed(&wanted.operations, &given.operations, includes),
        listed(&wanted.resources, &given.resources, includes_resource),
        listed(&wanted.names, &given.names, |_, _| false),
        same(&wanted.scope, &given.scope),
    ])
}

fn same(wanted: &dyn AtSite, given: &dyn AtSite) -> Term {
    wanted.is_given().then(|| wanted.written() == given.written())
}

/// Each given item must equal a wanted one, or be included in it.
fn listed(wanted: &dyn AtSite, given: &dyn AtSite, includes: fn(&str, &str) -> bool) -> Term {
    let (wanted, given) = (wanted.written().items(), given.written().items());
    let follows = given.iter().all(|item| wanted.iter().any(|one| one == item || includes(one.text(), item.text())));
    (!wanted.is_empty()).then_some(follows && !given.is_empty())
}

/// A `?` would match an item's `*` as a letter.
fn includes(pattern: &str, item: &str) -> bool {
    !(pattern.contains('?') && has_wildcard(item)) && matches(pattern, item)
}

fn includes_kind(pattern: &str, item: &str) -> bool {
    let parts = |text| {
        let KindSelector { group, version, kind, subresource, .. } = KindSelector::parse(text);
        [group, version, kind, subresource]
    };
    parts(pattern).iter().zip(&parts(item)).all(|(pattern, item)| includes(pattern, item))
}
