//! The `request` and `namespaceObject` that CEL expressions read.

use crate::engine::request::{Request, Trigger};
use crate::value::{Map, Value, object};

/// The AdmissionRequest. As in its JSON form, an empty name, namespace or subresource is absent.
pub(super) fn admission_request(request: &Request<'_>) -> Value {
    let trigger = request.trigger;
    let kind = object! { "group" => trigger.group, "version" => trigger.version, "kind" => trigger.kind };
    let resource = object! { "group" => trigger.group, "version" => trigger.version, "resource" => trigger.plural() };
    let user = request.user.map_or_else(|| Map::new().into(), |user| user.fields.field("userInfo").clone());
    let all = object! {
        "uid" => "",
        "kind" => kind.clone(),
        "resource" => resource.clone(),
        "subResource" => trigger.subresource,
        "requestKind" => kind,
        "requestResource" => resource,
        "requestSubResource" => trigger.subresource,
        "name" => request.subject().field("metadata").field("name").text(),
        "namespace" => trigger.identity.namespace.clone(),
        "operation" => request.operation.name(),
        "userInfo" => user,
        "object" => request.object.clone(),
        "oldObject" => request.old_object.clone(),
        "dryRun" => false,
        "options" => Value::Null,
    };
    all.entries()
        .iter()
        .filter(|(key, value)| key == "uid" || value.as_str() != Some(""))
        .cloned()
        .collect::<Map>()
        .into()
}

/// Null for a cluster-scoped object. A namespace that is not known is null too, unless `assumes_namespace`.
pub(super) fn namespace_object(trigger: &Trigger<'_>, assumes_namespace: bool) -> Value {
    let name = &trigger.identity.namespace;
    match trigger.namespace() {
        Value::Null if assumes_namespace && !name.is_empty() => {
            object! { "metadata" => object! { "name" => name.clone() }, "spec" => Map::new(), "status" => Map::new() }
        }
        known => known.clone(),
    }
}
