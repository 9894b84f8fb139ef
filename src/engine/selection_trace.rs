//! Words why a `match` or `exclude` does or does not cover a request.

use super::explanation::shown;
use super::request::Request;
use super::selection::{Purpose, objection};
use crate::plan::classic::Clause;
use crate::policy::model::Sited;
use crate::value::Value;

/// Notes each filter up to the one that decides.
pub(super) fn note_clause(title: &str, clause: &Clause, request: &Request<'_>, purpose: Purpose) {
    let group = if clause.needs_all { "all" } else { "any" };
    for (index, filter) in clause.filters.iter().enumerate() {
        let place = if clause.is_bare { title.to_owned() } else { format!("{title}.{group}[{index}]") };
        let unmet = objection(filter, request, purpose);
        request.trigger.trace.note(|| match unmet {
            None => format!("{place}: holds: {}", shown(filter.source().written())),
            Some("") => format!("{place}: names no resource, and the request has no user"),
            Some(key) => {
                let source = filter.source();
                let wanted = source.wanted(key);
                format!("{place}: `{key}` wants {}, found {}", shown(wanted), shown(&actual(key, request)))
            }
        });
        if unmet.is_some() == clause.needs_all {
            break;
        }
    }
}

/// What the request has for one field of a filter.
pub(super) fn actual(key: &str, request: &Request<'_>) -> Value {
    let (trigger, metadata) = (request.trigger, request.subject().field("metadata"));
    let user = |key: &str| request.user.map_or("no user".into(), |user| user.fields.field(key).clone());
    match key {
        "operations" => request.operation.name().into(),
        "kinds" => {
            let parts = [trigger.group, trigger.version, trigger.kind, trigger.subresource].into_iter();
            parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/").into()
        }
        "name" | "names" => trigger.identity.name.clone().into(),
        "namespaces" if trigger.identity.kind == "Namespace" => trigger.identity.name.clone().into(),
        "namespaces" => trigger.identity.namespace.clone().into(),
        "annotations" => metadata.field("annotations").clone(),
        "selector" => metadata.field("labels").clone(),
        "namespaceSelector" if trigger.identity.namespace.is_empty() => "a cluster-scoped object".into(),
        "namespaceSelector" if trigger.namespace().is_null() => {
            format!("no Namespace {} among the inputs, the cluster state or the values", trigger.identity.namespace)
                .into()
        }
        "namespaceSelector" => trigger.namespace_labels().clone(),
        "subjects" => user("userInfo"),
        roles => user(roles),
    }
}
