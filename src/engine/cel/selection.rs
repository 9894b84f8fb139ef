//! Decides whether `matchConstraints` or `matchResources` cover a request.

use crate::engine::explanation::shown;
use crate::engine::request::{Operation, Request};
use crate::engine::selection::{require, selects};
use crate::engine::selection_trace::actual;
use crate::plan::cel::{Constraints, ResourceRule, Versions};
use crate::value::{Str, Value, object};

pub(super) fn covers(constraints: &Constraints, request: &Request<'_>) -> bool {
    let unmet = check(constraints, request).err();
    request.trigger.trace.note(|| {
        let Some(key) = unmet else { return "constraints: hold".to_owned() };
        let trigger = request.trigger;
        let found = match key {
            "objectSelector" => actual("selector", request),
            "namespaceSelector" if trigger.kind == "Namespace" => actual("selector", request),
            "namespaceSelector" => actual(key, request),
            _ => object! {
                "apiGroup" => trigger.group,
                "apiVersion" => trigger.version,
                "operation" => request.operation.name(),
                "resource" => [trigger.plural(), trigger.subresource].join("/").trim_end_matches('/'),
                "name" => trigger.identity.name.clone(),
            },
        };
        let verb = if key == "excludeResourceRules" { "leaves out" } else { "wants" };
        format!("constraints: `{key}` {verb} {}, found {}", shown(constraints.source.wanted(key)), shown(&found))
    });
    unmet.is_none()
}

/// The error is the first field that the request does not meet.
fn check(constraints: &Constraints, request: &Request<'_>) -> Result<(), &'static str> {
    let trigger = request.trigger;
    let has_version = |rule: &ResourceRule| match constraints.versions {
        Versions::Converted => names_version(rule, request.group_version()),
        _ if names_version(rule, (trigger.group, trigger.version)) => true,
        Versions::Sent => false,
        Versions::All => trigger.equivalents().iter().any(|other| names_version(rule, other.parts())),
    };
    let is_named = |rule: &ResourceRule| has_version(rule) && names_in_any_version(rule, request);
    require(constraints.rules.is_empty() || constraints.rules.iter().any(is_named), "resourceRules")?;
    require(!constraints.exclusions.iter().any(is_named), "excludeResourceRules")?;
    require(selects_object(constraints, request), "objectSelector")?;
    require(selects_namespace(constraints, request), "namespaceSelector")
}

fn labels(object: &Value) -> &Value {
    object.field("metadata").field("labels")
}

fn selects_object(constraints: &Constraints, request: &Request<'_>) -> bool {
    // The options of a CONNECT have no metadata, so that no selector finds them.
    let can_have_labels = |object: &&Value| !object.is_null() && request.operation != Operation::Connect;
    let object = request.selected.as_ref().unwrap_or(&request.object);
    let mut objects = [object, &request.old_object].into_iter().filter(can_have_labels);
    constraints.object_selector.is_none()
        || objects.any(|object| selects(constraints.object_selector.as_ref(), labels(object)))
}

/// A Namespace is judged by its own labels, and any other cluster-scoped object always matches.
fn selects_namespace(constraints: &Constraints, request: &Request<'_>) -> bool {
    let (selector, trigger) = (constraints.namespace_selector.as_ref(), request.trigger);
    match (selector, trigger.identity.namespace.is_empty()) {
        (None, _) => true,
        (_, false) => trigger.is_in_selected_namespace(selector),
        (_, true) => !trigger.is_for_namespace() || selects(selector, labels(request.subject())),
    }
}

fn fits(wanted: &str, actual: &str) -> bool {
    wanted == "*" || wanted == actual
}

pub(super) fn lists(list: &[Str], actual: &str) -> bool {
    list.iter().any(|wanted| fits(wanted, actual))
}

pub(super) fn names_version(rule: &ResourceRule, (group, version): (&str, &str)) -> bool {
    lists(&rule.groups, group) && lists(&rule.versions, version)
}

pub(super) fn names_in_any_version(rule: &ResourceRule, request: &Request<'_>) -> bool {
    let trigger = request.trigger;
    let is_resource = |entry: &Str| {
        let (plural, subresource) = entry.split_once('/').unwrap_or((entry, ""));
        fits(subresource, trigger.subresource) && (plural == "*" || plural == trigger.plural())
    };
    let has_name = |name: &Str| match request.subject().field("metadata").field("name").text() {
        "" => trigger.identity.name.starts_with(name.as_str()),
        own => own == name,
    };
    let scope = if trigger.identity.namespace.is_empty() { "Cluster" } else { "Namespaced" };
    lists(&rule.operations, request.operation.name())
        && (rule.scope.is_empty() || fits(&rule.scope, scope))
        && rule.resources.iter().any(is_resource)
        && (rule.names.is_empty() || rule.names.iter().any(has_name))
}
