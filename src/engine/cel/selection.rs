//! Decides whether `matchConstraints` or `matchResources` cover a request.

use crate::engine::explanation::shown;
use crate::engine::request::Request;
use crate::engine::selection::{require, selects};
use crate::engine::selection_trace::actual;
use crate::plan::cel::{Constraints, ResourceRule};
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
    let is_named = |rule: &ResourceRule| names(rule, request);
    require(constraints.rules.is_empty() || constraints.rules.iter().any(is_named), "resourceRules")?;
    require(!constraints.exclusions.iter().any(is_named), "excludeResourceRules")?;
    require(selects_object(constraints, request), "objectSelector")?;
    require(selects_namespace(constraints, request), "namespaceSelector")
}

fn labels(object: &Value) -> &Value {
    object.field("metadata").field("labels")
}

fn selects_object(constraints: &Constraints, request: &Request<'_>) -> bool {
    let mut objects = [&request.object, &request.old_object].into_iter().filter(|object| !object.is_null());
    constraints.object_selector.is_none()
        || objects.any(|object| selects(constraints.object_selector.as_ref(), labels(object)))
}

/// A Namespace is judged by its own labels, and any other cluster-scoped object always matches.
fn selects_namespace(constraints: &Constraints, request: &Request<'_>) -> bool {
    let (selector, trigger) = (constraints.namespace_selector.as_ref(), request.trigger);
    match (selector, trigger.identity.namespace.is_empty()) {
        (None, _) => true,
        (_, false) => selects(selector, trigger.namespace_labels()),
        (_, true) => (trigger.group, trigger.kind) != ("", "Namespace") || selects(selector, labels(request.subject())),
    }
}

fn names(rule: &ResourceRule, request: &Request<'_>) -> bool {
    let trigger = request.trigger;
    let fits = |wanted: &str, actual: &str| wanted == "*" || wanted == actual;
    let lists = |list: &[Str], actual: &str| list.iter().any(|wanted| fits(wanted, actual));
    let is_resource = |entry: &Str| {
        let (plural, subresource) = entry.split_once('/').unwrap_or((entry, ""));
        fits(subresource, trigger.subresource) && (plural == "*" || plural == trigger.plural())
    };
    let has_name = |name: &Str| match request.subject().field("metadata").field("name").text() {
        "" => trigger.identity.name.starts_with(name.as_str()),
        own => own == name,
    };
    let scope = if trigger.identity.namespace.is_empty() { "Cluster" } else { "Namespaced" };
    lists(&rule.groups, trigger.group)
        && lists(&rule.versions, trigger.version)
        && lists(&rule.operations, request.operation.name())
        && (rule.scope.is_empty() || fits(&rule.scope, scope))
        && rule.resources.iter().any(is_resource)
        && (rule.names.is_empty() || rule.names.iter().any(has_name))
}
