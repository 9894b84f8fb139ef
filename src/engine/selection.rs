//! Decides whether a `match` or `exclude` covers a request.

use super::request::Request;
use super::settings::User;
use crate::kube::selector::Selector;
use crate::kube::wildcard::matches;
use crate::plan::Exception;
use crate::plan::classic::{Clause, FailureAction, Filter, Rule};
use crate::value::{Str, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Match,
    Exclude,
    /// The `match` of an exception.
    Waive,
}

pub(super) fn rule_applies(rule: &Rule, request: &Request<'_>) -> bool {
    let namespace = &rule.info.policy.namespace;
    (namespace.is_empty() || *namespace == request.trigger.identity.namespace)
        && covers(&rule.matches, request, Purpose::Match)
        && !covers(&rule.excludes, request, Purpose::Exclude)
}

pub(super) fn exception_applies(exception: &Exception, request: &Request<'_>) -> bool {
    covers(&exception.matches, request, Purpose::Waive) && !covers(&exception.excludes, request, Purpose::Exclude)
}

fn covers(clause: &Clause, request: &Request<'_>, purpose: Purpose) -> bool {
    let holds = |filter: &Filter| {
        // Upstream quirk: without a user, `match` ignores what it says about users.
        let checks_user = filter.names_users() && (request.user.is_some() || purpose != Purpose::Match);
        (filter.names_resources || checks_user)
            && covers_resource(filter, request, purpose)
            && (!checks_user || request.user.is_some_and(|user| covers_user(filter, user)))
    };
    if clause.needs_all { clause.filters.iter().all(holds) } else { clause.filters.iter().any(holds) }
}

fn any_matches(patterns: &[Str], text: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, text))
}

pub(super) fn selects(selector: Option<&Result<Selector, String>>, labels: &Value) -> bool {
    selector.is_none_or(|selector| selector.as_ref().is_ok_and(|selector| selector.matches(labels)))
}

fn covers_resource(filter: &Filter, request: &Request<'_>, purpose: Purpose) -> bool {
    let identity = request.trigger.identity;
    let is_namespace = identity.kind == "Namespace";
    let metadata = |key: &str| request.subject().field("metadata").field(key);
    let has_annotation = |(key, value): &(Str, Value)| {
        metadata("annotations")
            .entries()
            .iter()
            .any(|(name, text)| matches(key, name) && matches(value.text(), text.text()))
    };
    // Upstream quirk: an exception ignores `operations`, and for a Namespace also `namespaceSelector`.
    let waives = purpose == Purpose::Waive;
    (waives
        || filter.operations.is_empty()
        || filter.operations.iter().any(|operation| operation == request.operation.name()))
        && covers_kind(filter, request)
        && any_matches(filter.name.as_slice(), &identity.name)
        && any_matches(&filter.names, &identity.name)
        && any_matches(&filter.namespaces, if is_namespace { &identity.name } else { &identity.namespace })
        && filter.annotations.entries().iter().all(has_annotation)
        && (filter.selector.is_none() || selects(filter.selector.as_ref(), metadata("labels")))
        && (filter.namespace_selector.is_none()
            || (waives && is_namespace)
            || (!is_namespace && selects(filter.namespace_selector.as_ref(), request.trigger.namespace_labels())))
}

fn covers_kind(filter: &Filter, request: &Request<'_>) -> bool {
    let trigger = request.trigger;
    // Adding an ephemeral container is a change to the Pod, so Pod rules see it.
    let is_pod_change = trigger.subresource == "ephemeralcontainers" && (trigger.group, trigger.kind) == ("", "Pod");
    filter.kinds.is_empty()
        || filter.kinds.iter().any(|selector| {
            matches(&selector.kind, trigger.kind)
                && matches(&selector.group, trigger.group)
                && matches(&selector.version, trigger.version)
                && (is_pod_change || matches(&selector.subresource, trigger.subresource))
        })
}

fn covers_user(filter: &Filter, user: &User) -> bool {
    let has_one_of = |wanted: &[Str], key: &str| {
        wanted.is_empty()
            || user.fields.field(key).items().iter().any(|role| wanted.iter().any(|name| name == role.text()))
    };
    let is_subject = |subject: &Value| {
        let name = subject.field("name").text();
        match subject.field("kind").text() {
            "ServiceAccount" => {
                matches(&format!("system:serviceaccount:{}:{name}", subject.field("namespace").text()), user.name())
            }
            "Group" => user.groups().iter().any(|group| matches(name, group.text())),
            "User" => matches(name, user.name()),
            _ => false,
        }
    };
    let subjects = filter.subjects.items();
    has_one_of(&filter.roles, "roles")
        && has_one_of(&filter.cluster_roles, "clusterRoles")
        && (subjects.is_empty() || subjects.iter().any(is_subject))
}

/// Whether a failure blocks the request, rather than being audited.
pub(super) fn is_enforced(actions: &[FailureAction], request: &Request<'_>) -> bool {
    let trigger = request.trigger;
    let covers = |action: &&FailureAction| {
        action
            .namespaces
            .as_ref()
            .is_none_or(|names| names.iter().any(|name| matches(name, &trigger.identity.namespace)))
            && (action.namespace_selector.is_none()
                || selects(action.namespace_selector.as_ref(), trigger.namespace_labels()))
    };
    actions.iter().find(covers).is_some_and(|action| action.enforces)
}
