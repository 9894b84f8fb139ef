//! Which lists a strategic merge can merge.
//!
//! Upstream quirk: it knows the API of Kubernetes 1.21. Lists that came later, and all lists of the kinds
//! that came later, are replaced whole, as in a custom resource.

use crate::kube::split_api_version;
use crate::schema::{Schema, Shape};
use crate::value::Value;

const LATER_LISTS: [&str; 5] =
    ["hostIPs", "matchConditions", "resourceClaimStatuses", "resourceClaims", "schedulingGates"];

/// The schema of a map that names a built-in kind, even inside a custom resource.
pub(super) fn schema_of(object: &Value) -> Option<Schema<'static>> {
    schema_of_kind(object.get("apiVersion")?.as_str()?, object.get("kind")?.as_str()?)
}

pub(crate) fn schema_of_kind(api_version: &str, kind: &str) -> Option<Schema<'static>> {
    if is_known(api_version, kind) { Schema::builtin(api_version, kind) } else { None }
}

/// `None` inside free-form JSON too, where a map may name a kind of its own.
pub(crate) fn field_schema(parent: Schema<'static>, name: &str) -> Option<Schema<'static>> {
    if LATER_LISTS.contains(&name) || parent.shape() == Shape::Any { None } else { parent.field(name) }
}

fn is_known(api_version: &str, kind: &str) -> bool {
    let (group, version) = split_api_version(api_version);
    let is_current = matches!(version, "v1" | "v1beta1");
    match group.strip_suffix(".k8s.io").unwrap_or(group) {
        "" | "apps" => version == "v1",
        "autoscaling" => version != "v2",
        "extensions" => kind == "Ingress",
        "flowcontrol.apiserver" => version == "v1beta1",
        "admissionregistration" => is_current && kind.ends_with("WebhookConfiguration"),
        "certificates" => is_current && kind == "CertificateSigningRequest",
        "coordination" => is_current && kind == "Lease",
        "networking" => is_current && matches!(kind, "Ingress" | "IngressClass" | "NetworkPolicy"),
        "storage" => is_current && kind != "VolumeAttributesClass" && (kind, version) != ("CSIStorageCapacity", "v1"),
        "apiextensions" | "apiregistration" | "authentication" | "authorization" | "batch" | "discovery" | "events"
        | "node" | "policy" | "rbac.authorization" | "scheduling" => is_current,
        _ => false,
    }
}
