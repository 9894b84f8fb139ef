//! Decides whether a `match` or `exclude` covers a request.

use super::request::Request;
use super::selection_trace::note_clause;
use super::settings::User;
use crate::kube::selector::{InvalidSelector, Selector};
use crate::kube::wildcard::matches;
use crate::plan::classic::{Clause, FailureAction, Filter, Limits, Rule};
use crate::plan::{Exception, Fact};
use crate::policy::PolicyInfo;
use crate::policy::model::Subject;
use crate::value::{Str, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Match,
    Exclude,
    /// The `match` of an exception.
    Waive,
}

pub(super) fn rule_applies(rule: &Rule, request: &Request<'_>) -> bool {
    is_in_reach(&rule.info.policy, request)
        && covers("match", &rule.matches, request, Purpose::Match)
        && !covers("exclude", &rule.excludes, request, Purpose::Exclude)
}

/// A namespaced policy sees only its own namespace.
pub(super) fn is_in_reach(policy: &PolicyInfo, request: &Request<'_>) -> bool {
    let (own, other) = (&policy.namespace, &request.trigger.identity.namespace);
    let is_in_reach = own.is_empty() || own == other;
    if !is_in_reach {
        request.trigger.trace.note(|| format!("namespace: the policy is for \"{own}\", found \"{other}\""));
    }
    is_in_reach
}

pub(super) fn exception_applies(exception: &Exception, request: &Request<'_>) -> bool {
    request.trigger.trace.note(|| format!("exception: trying `{}`", exception.key));
    covers("exception: match", &exception.matches, request, Purpose::Waive)
        && !covers("exception: exclude", &exception.excludes, request, Purpose::Exclude)
}

/// The texts that an exception's `match` tests for `fact`, as far as the resource itself tells.
pub(super) fn own_fact(fact: &Fact, request: &Request<'_>) -> Option<Vec<Str>> {
    let (identity, metadata) = (request.trigger.identity, request.subject().field("metadata"));
    Some(match fact {
        Fact::Kind => vec![request.trigger.kind.into()],
        Fact::Name => vec![identity.name.clone()],
        Fact::Namespace => vec![identity.matched_namespace().clone()],
        Fact::Annotations => pairs(metadata.field("annotations")),
        Fact::Labels => pairs(metadata.field("labels")),
        _ => return None,
    })
}

/// As `own_fact`, and what its Namespace tells.
pub(super) fn fact(fact: &Fact, request: &Request<'_>) -> Option<Vec<Str>> {
    let trigger = request.trigger;
    match fact {
        Fact::AssumedNamespaceLabels | Fact::NamespaceLabels if trigger.identity.kind == "Namespace" => None,
        // The selector must be reached, to give its notice.
        Fact::NamespaceLabels if !trigger.identity.namespace.is_empty() && trigger.namespace().is_null() => None,
        Fact::AssumedNamespaceLabels | Fact::NamespaceLabels => Some(pairs(trigger.namespace_labels())),
        _ => own_fact(fact, request),
    }
}

fn pairs(map: &Value) -> Vec<Str> {
    map.entries().iter().map(|(key, value)| [key, "=", value.text()].concat().into()).collect()
}

fn covers(title: &str, clause: &Clause, request: &Request<'_>, purpose: Purpose) -> bool {
    if request.trigger.trace.is_on() {
        note_clause(title, clause, request, purpose);
    }
    let holds = |filter: &Filter| objection(filter, request, purpose).is_none();
    if clause.needs_all { clause.filters.iter().all(holds) } else { clause.filters.iter().any(holds) }
}

/// The first field of `filter` that the request does not meet, or `""` if the filter asks for nothing.
pub(super) fn objection(filter: &Filter, request: &Request<'_>, purpose: Purpose) -> Option<&'static str> {
    check(filter, request, purpose).err()
}

fn check(filter: &Filter, request: &Request<'_>, purpose: Purpose) -> Result<(), &'static str> {
    let is_operation = |operation: &Str| operation == request.operation.name();
    require(covers_kind(filter, request), "kinds")?;
    // Upstream quirk: an exception ignores `operations`.
    require(
        purpose == Purpose::Waive || filter.operations.is_empty() || filter.operations.iter().any(is_operation),
        "operations",
    )?;
    if let Some(limits) = &filter.limits {
        check_resource(limits, request, purpose)?;
        // Upstream quirk: without a user, `match` ignores what it says about users.
        if limits.names_users() && (request.user.is_some() || purpose != Purpose::Match) {
            return check_user(limits, request.user);
        }
    }
    require(filter.names_resources, "")
}

pub(super) fn require(holds: bool, field: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(field) }
}

#[inline]
fn any_matches(patterns: &[Str], text: &Str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, text))
}

pub(super) fn selects(selector: Option<&Result<Selector, InvalidSelector>>, labels: &Value) -> bool {
    selector.is_none_or(|selector| selector.as_ref().is_ok_and(|selector| selector.matches(labels)))
}

fn check_resource(limits: &Limits, request: &Request<'_>, purpose: Purpose) -> Result<(), &'static str> {
    let identity = request.trigger.identity;
    let metadata = |key: &str| request.subject().field("metadata").field(key);
    let has_annotation = |(key, value): &(Str, Value)| {
        metadata("annotations")
            .entries()
            .iter()
            .any(|(name, text)| matches(key, name) && matches(value.text(), text.text()))
    };
    require(any_matches(limits.name.as_slice(), &identity.name), "name")?;
    require(any_matches(&limits.names, &identity.name), "names")?;
    require(
        limits.namespaces.is_empty() || any_matches(&limits.namespaces, identity.matched_namespace()),
        "namespaces",
    )?;
    require(limits.annotations.entries().iter().all(has_annotation), "annotations")?;
    require(limits.selector.is_none() || selects(limits.selector.as_ref(), metadata("labels")), "selector")?;
    let selects_namespace = || {
        if identity.kind == "Namespace" {
            // Upstream quirk: an exception ignores the selector for a Namespace.
            purpose == Purpose::Waive
        } else {
            request.trigger.is_in_selected_namespace(limits.namespace_selector.as_ref())
        }
    };
    require(limits.namespace_selector.is_none() || selects_namespace(), "namespaceSelector")
}

fn covers_kind(filter: &Filter, request: &Request<'_>) -> bool {
    let trigger = request.trigger;
    // Adding an ephemeral container is a change to the Pod, so Pod rules see it.
    let is_pod_change = trigger.subresource == "ephemeralcontainers" && (trigger.group, trigger.kind) == ("", "Pod");
    filter.kinds.is_empty()
        || filter.kinds.iter().any(|selector| {
            selector.has_kind(trigger.kind)
                && matches(&selector.group, trigger.group)
                && matches(&selector.version, trigger.version)
                && (is_pod_change || matches(&selector.subresource, trigger.subresource))
        })
}

fn check_user(limits: &Limits, user: Option<&User>) -> Result<(), &'static str> {
    let has_one_of = |wanted: &[Str], key: &str| {
        wanted.is_empty()
            || user.is_some_and(|user| {
                user.fields.field(key).items().iter().any(|role| wanted.iter().any(|name| name == role.text()))
            })
    };
    let is_subject = |subject: &Subject, user: &User| {
        let name = &*subject.name;
        match &*subject.kind {
            "ServiceAccount" => matches(&format!("system:serviceaccount:{}:{name}", subject.namespace), user.name()),
            "Group" => user.groups().iter().any(|group| matches(name, group.text())),
            "User" => matches(name, user.name()),
            _ => false,
        }
    };
    let subjects = &limits.subjects;
    require(has_one_of(&limits.roles, "roles"), "roles")?;
    require(has_one_of(&limits.cluster_roles, "clusterRoles"), "clusterRoles")?;
    require(
        subjects.is_empty() || user.is_some_and(|user| subjects.iter().any(|subject| is_subject(subject, user))),
        "subjects",
    )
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
                || trigger.is_in_selected_namespace(action.namespace_selector.as_ref()))
    };
    actions.iter().find(covers).is_some_and(|action| action.enforces)
}
