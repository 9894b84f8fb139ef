//! Decodes every kind of policy, exception and binding, once, into nodes that know their path.
//!
//! Only this folder knows the names of a policy's fields. Decoding goes on after a fault, and builds all that it can.

mod cel;
mod classic;
mod conditions;
mod edit;
mod exception;
mod fault;
mod images;
mod matching;
mod node;
mod site;
mod structure;
#[cfg(test)]
mod tests;

pub(crate) use cel::*;
pub(crate) use classic::*;
pub(crate) use conditions::*;
pub(crate) use edit::Edit;
pub(crate) use exception::*;
pub(crate) use fault::{Fault, Faults, Mark};
pub(crate) use images::*;
pub(crate) use matching::*;
use node::{Entries, blocks};
pub(crate) use node::{List, Node};
pub(crate) use site::{AtSite, Site, Sited};
pub(crate) use structure::{check_structure, describe};

use crate::kube::split_api_version;
use crate::value::Value;

const CLASSIC_GROUP: &str = "kyverno.io";

#[derive(Debug)]
pub(crate) struct Model {
    pub(crate) object: Node<Object>,
    pub(crate) spec: Spec,
}

#[derive(Debug)]
pub(crate) enum Spec {
    /// Of a ClusterPolicy or Policy.
    Classic(Node<ClassicSpec>),
    Cleanup(Node<CleanupSpec>),
    Cel(CelPolicy),
    Binding(Node<BindingSpec>),
    Exception(Node<ExceptionSpec>),
    CelException(Node<CelExceptionSpec>),
    /// Kyverno reads no such kind in this version.
    Unknown,
}

blocks! {
    Object {
        api_version: str = "apiVersion",
        kind: str = "kind",
        metadata: Metadata = "metadata",
        spec: Value = "spec",
        ..["status"]
    }

    Metadata {
        name: str = "name",
        generate_name: str = "generateName",
        namespace: str = "namespace",
        labels: Entries<str> = "labels",
        annotations: Entries<str> = "annotations",
        ..[
            "creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers", "generation",
            "managedFields", "ownerReferences", "resourceVersion", "selfLink", "uid",
        ]
    }
}

/// Whether `object` is a policy, a binding or an exception, of any kind.
pub(crate) fn is_policy(object: &Value) -> bool {
    let kind = object.field("kind").text();
    match split_api_version(object.field("apiVersion").text()).0 {
        CLASSIC_GROUP | "policies.kyverno.io" => kind.ends_with("Policy") || kind == "PolicyException",
        "admissionregistration.k8s.io" => kind.contains("AdmissionPolicy"),
        _ => false,
    }
}

pub(crate) fn is_exception(object: &Value) -> bool {
    object.field("kind").text() == "PolicyException" && is_policy(object)
}

impl Model {
    /// The model, and every fault in the document's structure.
    pub(crate) fn decode(written: &Value) -> (Self, Faults) {
        let object = Node::<Object>::of(written);
        let (site, is_classic) =
            (object.spec.site().clone(), split_api_version(&object.api_version).0 == CLASSIC_GROUP);
        let spec = match &*object.kind {
            "ClusterPolicy" | "Policy" => Spec::Classic(Node::at(site)),
            "ClusterCleanupPolicy" | "CleanupPolicy" => Spec::Cleanup(Node::at(site)),
            "ValidatingAdmissionPolicyBinding" | "MutatingAdmissionPolicyBinding" => Spec::Binding(Node::at(site)),
            "PolicyException" if is_classic => Spec::Exception(Node::at(site)),
            "PolicyException" => Spec::CelException(Node::at(site)),
            kind => CelKind::of(kind).map_or(Spec::Unknown, |kind| Spec::Cel(CelPolicy::at(kind, site))),
        };
        let faults = match &spec {
            Spec::Exception(spec) => structure::check_exception(&object, spec),
            Spec::Unknown => None,
            _ => check_structure(written),
        };
        match faults {
            Some(faults) => (Self { object, spec }, faults),
            None => {
                let faults = refuse_kind(&object, &spec);
                (Self { object, spec: Spec::Unknown }, faults)
            }
        }
    }

    pub(crate) fn annotation(&self, key: &str) -> Option<&Node<str>> {
        self.object.metadata.annotations.named(key)
    }

    /// The rules of a ClusterPolicy or Policy, as they are written.
    pub(crate) fn rules(&self) -> &List<Rule> {
        if let Spec::Classic(spec) = &self.spec { &spec.rules } else { &[] }
    }

    /// The cron schedule of a policy that deletes.
    pub(crate) fn schedule(&self) -> Option<&Node<str>> {
        match &self.spec {
            Spec::Cleanup(spec) => Some(&spec.schedule),
            Spec::Cel(CelPolicy { body: CelBody::Delete(deleting), .. }) => Some(&deleting.schedule),
            _ => None,
        }
    }
}

fn refuse_kind(object: &Object, spec: &Spec) -> Faults {
    let (kind, api_version, mut faults) = (&*object.kind, &*object.api_version, Faults::default());
    let (field, code, message, help) = match spec {
        Spec::Exception(_) => {
            (&object.api_version, "invalid-value", format!("`{api_version}` has no `{kind}`"), "use `kyverno.io/v2`")
        }
        _ => {
            let help = match spec {
                Spec::Classic(_) => "use `apiVersion: kyverno.io/v1`",
                _ => {
                    "check the spelling of both, as in `apiVersion: policies.kyverno.io/v1` and `kind: ValidatingPolicy`"
                }
            };
            (&object.kind, "not-a-policy", format!("`{kind}` of `{api_version}` is not a kind of policy"), help)
        }
    };
    faults.refuse(Mark::Value(field), code, message, help);
    faults
}
