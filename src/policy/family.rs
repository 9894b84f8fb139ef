//! Tells policies from other objects.

use crate::kube::split_api_version;
use crate::value::Value;

/// Whether `object` is a policy, a binding or an exception, of any kind.
pub(crate) fn is_policy(object: &Value) -> bool {
    let kind = object.field("kind").text();
    match split_api_version(object.field("apiVersion").text()).0 {
        "kyverno.io" | "policies.kyverno.io" => kind.ends_with("Policy") || kind == "PolicyException",
        "admissionregistration.k8s.io" => kind.contains("AdmissionPolicy"),
        _ => false,
    }
}
