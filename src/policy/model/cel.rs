//! The CEL kinds of policy, Kyverno's and Kubernetes' own, and the bindings of the latter.

use super::node::{Flag, INLINE, List, blocks};
use super::{AtSite, Constraints, LabelSelector, Node, Site, Sited};
use crate::value::Value;

/// A kind of policy, whether it is cluster-wide or `Namespaced`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CelKind {
    Generating,
    Deleting,
    ImageValidating,
    Validating,
    ValidatingAdmission,
    Mutating,
    MutatingAdmission,
}

impl CelKind {
    const ALL: [Self; 7] = [
        Self::Generating,
        Self::Deleting,
        Self::ImageValidating,
        Self::Validating,
        Self::ValidatingAdmission,
        Self::Mutating,
        Self::MutatingAdmission,
    ];

    pub(super) fn of(kind: &str) -> Option<Self> {
        let name = kind.strip_prefix("Namespaced").unwrap_or(kind);
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    /// The `kind` of the form that has no namespace.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Generating => "GeneratingPolicy",
            Self::Deleting => "DeletingPolicy",
            Self::ImageValidating => "ImageValidatingPolicy",
            Self::Validating => "ValidatingPolicy",
            Self::ValidatingAdmission => "ValidatingAdmissionPolicy",
            Self::Mutating => "MutatingPolicy",
            Self::MutatingAdmission => "MutatingAdmissionPolicy",
        }
    }

    /// Whether it is Kubernetes' own, with bindings and parameters, and with no autogen or exceptions.
    pub(crate) fn is_admission(self) -> bool {
        matches!(self, Self::ValidatingAdmission | Self::MutatingAdmission)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CelPolicy {
    pub(crate) kind: CelKind,
    pub(crate) spec: Node<CelSpec>,
    /// The fields of `spec` that only this kind has.
    pub(crate) body: CelBody,
}

#[derive(Clone, Debug)]
pub(crate) enum CelBody {
    Validate,
    Mutate(Node<Mutating>),
    Generate(Node<Generating>),
    Delete(Node<Deleting>),
    VerifyImages(Node<ImageValidating>),
}

impl CelPolicy {
    pub(super) fn at(kind: CelKind, site: Site) -> Self {
        let spec = Node::at(site.clone());
        let body = match kind {
            CelKind::Validating | CelKind::ValidatingAdmission => CelBody::Validate,
            CelKind::Mutating | CelKind::MutatingAdmission => CelBody::Mutate(Node::at(site)),
            CelKind::Generating => CelBody::Generate(Node::at(site)),
            CelKind::Deleting => CelBody::Delete(Node::at(site)),
            CelKind::ImageValidating => CelBody::VerifyImages(Node::at(site)),
        };
        Self { kind, spec, body }
    }

    /// The same policy, decoded from another `spec`.
    pub(crate) fn rewritten(&self, spec: Value) -> Self {
        Self::at(self.kind, self.spec.site().holding(spec))
    }

    /// Whether any document is its input, and not only a Kubernetes object.
    pub(crate) fn takes_json(&self) -> bool {
        self.kind == CelKind::Deleting || self.spec.evaluation.mode.is("JSON")
    }

    /// Every field that holds one expression.
    pub(crate) fn expressions(&self) -> Vec<Node<str>> {
        let found = self.spec.find_all(|key, _| matches!(key, "expression" | "messageExpression" | "valueExpression"));
        found.into_iter().map(Node::at).collect()
    }

    /// The templates that hold expressions between `((` and `))`.
    pub(crate) fn templates(&self) -> impl Iterator<Item = &Node<str>> {
        let entries = if let CelBody::Generate(generating) = &self.body { &*generating.entries } else { &[] };
        entries.iter().filter(|entry| entry.template.interpolate.is("cel")).map(|entry| &entry.template.text)
    }

    pub(crate) fn mutating(&self) -> Option<&Node<Mutating>> {
        if let CelBody::Mutate(mutating) = &self.body { Some(mutating) } else { None }
    }
}

blocks! {
    /// The fields that several kinds share.
    CelSpec {
        constraints: Constraints = "matchConstraints",
        match_conditions: List<NamedExpression> = "matchConditions",
        variables: List<NamedExpression> = "variables",
        validations: List<CelValidation> = "validations",
        audit_annotations: List<AuditAnnotation> = "auditAnnotations",
        actions: Actions = INLINE,
        failure_policy: str = "failurePolicy",
        parameter_kind: ParameterKind = "paramKind",
        evaluation: Evaluation = "evaluation",
        autogen: Autogen = "autogen",
        ..["webhookConfiguration"]
    }

    Actions {
        listed: List<str> = "validationActions",
    }

    /// A variable or a condition.
    NamedExpression {
        name: str = "name",
        expression: str = "expression",
    }

    CelValidation {
        expression: str = "expression",
        message: str = "message",
        message_expression: str = "messageExpression",
        reason: str = "reason",
    }

    AuditAnnotation {
        name: str = "key",
        expression: str = "valueExpression",
    }

    ParameterKind {
        api_version: str = "apiVersion",
        kind: str = "kind",
    }

    ParameterRef {
        name: str = "name",
        namespace: str = "namespace",
        selector: LabelSelector = "selector",
        not_found_action: str = "parameterNotFoundAction",
    }

    Evaluation {
        mode: str = "mode",
        admission: Switch = "admission",
        mutate_existing: Switch = "mutateExisting",
        generate_existing: Switch = "generateExisting",
        synchronize: Switch = "synchronize",
        server_side_apply: Flag = "useServerSideApply",
        background: Switch = "background",
        ..["orphanDownstreamOnPolicyDelete", "skipBackgroundRequests"]
    }

    Switch {
        enabled: Flag = "enabled",
    }

    Autogen {
        pod_controllers: PodControllers = "podControllers",
        mutating_admission_policy: Switch = "mutatingAdmissionPolicy",
        ..["validatingAdmissionPolicy"]
    }

    PodControllers {
        controllers: List<str> = "controllers",
    }

    Mutating {
        mutations: List<CelMutation> = "mutations",
        reinvocation: str = "reinvocationPolicy",
        targets: Constraints = "targetMatchConstraints",
        target_conditions: List<NamedExpression> = "targetMatchConditions",
    }

    CelMutation {
        patch_type: str = "patchType",
        apply_configuration: PatchExpression = "applyConfiguration",
        json_patch: PatchExpression = "jsonPatch",
    }

    PatchExpression {
        expression: str = "expression",
    }

    Generating {
        entries: List<GenerateEntry> = "generate",
        server_side_apply: Flag = "useServerSideApply",
    }

    GenerateEntry {
        expression: str = "expression",
        template: GenerateTemplate = "template",
    }

    GenerateTemplate {
        text: str = "value",
        interpolate: str = "interpolate",
    }

    Deleting {
        conditions: List<NamedExpression> = "conditions",
        schedule: str = "schedule",
        ..["deletionPropagationPolicy"]
    }

    ImageValidating {
        references: List<ImageReference> = "matchImageReferences",
        extractors: List<NamedExpression> = "images",
        attestors: List<Signer> = "attestors",
        attestations: List<NamedAttestation> = "attestations",
        settings: ImageSettings = "validationConfigurations",
        ..["credentials"]
    }

    ImageReference {
        glob: str = "glob",
        expression: str = "expression",
    }

    /// An attestor, which expressions read as it is written.
    Signer {
        name: str = "name",
        ..["cosign", "notary"]
    }

    NamedAttestation {
        name: str = "name",
        ..["intoto", "referrer"]
    }

    ImageSettings {
        mutate_digest: Flag = "mutateDigest",
        verify_digest: Flag = "verifyDigest",
        required: Flag = "required",
    }

    /// Of a ValidatingAdmissionPolicy or a MutatingAdmissionPolicy.
    BindingSpec {
        policy_name: str = "policyName",
        constraints: Constraints = "matchResources",
        parameter_ref: ParameterRef = "paramRef",
        actions: Actions = INLINE,
    }
}

impl Actions {
    /// Whether a failure blocks the request, as it does by default.
    pub(crate) fn denies(&self) -> bool {
        self.listed.is_empty() || self.listed.texts().any(|action| action == "Deny")
    }
}

impl Mutating {
    /// Whether a matching resource is only the trigger for changes to others.
    pub(crate) fn has_targets(&self) -> bool {
        !self.targets.rules.is_empty() || !self.targets.expression.is_empty()
    }
}

impl Node<Signer> {
    /// Its keys, certificates and subjects that are given as expressions.
    pub(crate) fn expressions(&self) -> Vec<Node<str>> {
        let found = self.find_all(|key, _| matches!(key, "expression" | "subjectExpression")).into_iter();
        let is_annotation = |site: &Site| site.path_within(self).steps().contains(&"annotations".into());
        found.filter(|site| !is_annotation(site)).map(Node::at).collect()
    }
}

impl CelMutation {
    pub(crate) fn is_json_patch(&self) -> bool {
        self.patch_type.is("JSONPatch")
    }

    /// The patch that `patchType` names.
    pub(crate) fn patch(&self) -> Option<&Node<PatchExpression>> {
        let configuration = self.patch_type.is("ApplyConfiguration").then_some(&self.apply_configuration);
        self.is_json_patch().then_some(&self.json_patch).or(configuration)
    }
}
