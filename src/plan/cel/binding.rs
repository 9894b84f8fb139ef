//! What ties an admission policy to resources and to parameters.

use std::sync::Arc;

use super::Constraints;
use crate::kube::selector::{InvalidSelector, Selector};
use crate::policy::PolicyInfo;
use crate::policy::model::{self, BindingSpec, Node};
use crate::value::Str;

/// A ValidatingAdmissionPolicyBinding or a MutatingAdmissionPolicyBinding.
#[derive(Debug)]
pub(crate) struct Binding {
    pub(crate) info: Arc<PolicyInfo>,
    pub(crate) policy_name: Node<str>,
    pub(crate) constraints: Constraints,
    pub(crate) parameters: Option<ParameterRef>,
    /// Whether a failure blocks the request.
    pub(crate) denies: bool,
}

impl Binding {
    pub(in crate::plan) fn compile(info: &Arc<PolicyInfo>, spec: &BindingSpec) -> Self {
        Self {
            info: info.clone(),
            policy_name: spec.policy_name.clone(),
            constraints: Constraints::compile(&spec.constraints),
            parameters: ParameterRef::compile(&spec.parameter_ref),
            denies: spec.actions.denies(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct ParameterRef {
    pub(crate) name: Str,
    /// Empty for the namespace of the resource.
    pub(crate) namespace: Str,
    pub(crate) selector: Option<Result<Selector, InvalidSelector>>,
    pub(crate) allows_none: bool,
}

impl ParameterRef {
    pub(in crate::plan) fn compile(reference: &Node<model::ParameterRef>) -> Option<Self> {
        reference.given().map(|reference| Self {
            name: reference.name.to_str(),
            namespace: reference.namespace.to_str(),
            selector: reference.selector.read(),
            allows_none: reference.not_found_action.is("Allow"),
        })
    }
}
