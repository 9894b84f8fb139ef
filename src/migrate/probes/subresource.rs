//! The request that reaches a subresource, such as `Pod/exec`.

use crate::engine::Operation;
use crate::kube::{Identity, kinds};
use crate::value::{Value, object};

pub(super) struct Subresource {
    /// The only one that it takes.
    pub(super) operation: Operation,
    /// As in a values file.
    pub(super) values: Value,
}

/// Turns `object` into what is sent to its subresource `name`.
pub(super) fn enter(object: &mut Value, name: &str) -> Subresource {
    let parent = Identity::of(object);
    let (api_version, kind, operation) = match name {
        "exec" => ("v1", "PodExecOptions", Operation::Connect),
        "attach" => ("v1", "PodAttachOptions", Operation::Connect),
        "portforward" => ("v1", "PodPortForwardOptions", Operation::Connect),
        "binding" => ("v1", "Binding", Operation::Create),
        "eviction" => ("policy/v1", "Eviction", Operation::Create),
        "token" => ("authentication.k8s.io/v1", "TokenRequest", Operation::Create),
        "scale" => ("autoscaling/v1", "Scale", Operation::Update),
        _ => (&*parent.api_version, &*parent.kind, Operation::Update),
    };
    object.set(&["apiVersion"], api_version.into());
    object.set(&["kind"], kind.into());
    if kind == "Binding" {
        object.set(&["target", "name"], super::PROBE_NAME.into());
    }
    let plural = kinds::plural(parent.group(), &parent.kind);
    let described = |name: String, of: &Identity| {
        object! { "name" => name, "group" => of.group(), "version" => of.version(), "kind" => of.kind.clone() }
    };
    let entry = object! {
        "subresource" => described(format!("{plural}/{name}"), &Identity::of(object)),
        "parentResource" => described(plural, &parent),
    };
    Subresource { operation, values: object! { "subresources" => vec![entry] } }
}
