//! What ties an admission policy to resources and to parameters.

use super::Constraints;
use crate::kube::Resource;
use crate::kube::selector::Selector;
use crate::value::{Str, Value};

/// A ValidatingAdmissionPolicyBinding or a MutatingAdmissionPolicyBinding.
#[derive(Debug)]
pub(crate) struct Binding {
    pub(crate) source: Resource,
    pub(crate) constraints: Constraints,
    pub(crate) parameters: Option<ParameterRef>,
    /// Whether a failure blocks the request.
    pub(crate) denies: bool,
}

impl Binding {
    pub(crate) fn compile(binding: &Resource) -> Self {
        let spec = binding.value.field("spec");
        Self {
            source: binding.clone(),
            constraints: Constraints::compile(spec.field("matchResources")),
            parameters: ParameterRef::compile(spec.field("paramRef")),
            denies: denies(spec),
        }
    }

    /// The kind and the name of the policy that it binds.
    pub(crate) fn policy(&self) -> (&str, &str) {
        let binding = &self.source.value;
        (binding.field("kind").text().trim_end_matches("Binding"), binding.field("spec").field("policyName").text())
    }
}

/// Whether the `validationActions` of `spec` block a request, as they do by default.
pub(crate) fn denies(spec: &Value) -> bool {
    let actions = spec.field("validationActions").items();
    actions.is_empty() || actions.iter().any(|action| action.text() == "Deny")
}

#[derive(Debug)]
pub(crate) struct ParameterRef {
    pub(crate) name: Str,
    /// Empty for the namespace of the resource.
    pub(crate) namespace: Str,
    pub(crate) selector: Option<Result<Selector, String>>,
    pub(crate) allows_none: bool,
}

impl ParameterRef {
    pub(crate) fn compile(reference: &Value) -> Option<Self> {
        reference.as_map().map(|_| Self {
            name: reference.field("name").text().into(),
            namespace: reference.field("namespace").text().into(),
            selector: Some(reference.field("selector"))
                .filter(|selector| !selector.is_null())
                .map(Selector::from_value),
            allows_none: reference.field("parameterNotFoundAction").text() == "Allow",
        })
    }
}
