//! A ClusterPolicy or Policy and its rules, and a cleanup policy.

use super::node::{Entries, Flag, INLINE, Integer, List, blocks};
use super::{
    AtSite, AuditAnnotation, CelValidation, Clause, Conditions, ContextEntry, Denial, ImageExtractor,
    ImageVerification, LabelSelector, NamedExpression, Node, ParameterKind, ParameterRef, Sited,
};
use crate::value::Value;

blocks! {
    ClassicSpec {
        rules: List<Rule> = "rules",
        apply_rules: str = "applyRules",
        admission: Flag = "admission",
        background: Flag = "background",
        server_side_apply: Flag = "useServerSideApply",
        webhook: Webhook = "webhookConfiguration",
        failure_action: str = "validationFailureAction",
        failure_action_overrides: List<ActionOverride> = "validationFailureActionOverrides",
        failure_policy: str = "failurePolicy",
        timeout_seconds: Integer = "webhookTimeoutSeconds",
        mutate_on_update: Flag = "mutateExistingOnPolicyUpdate",
        generate_existing: Flag = "generateExisting",
        generate_on_update: Flag = "generateExistingOnPolicyUpdate",
        schema_validation: Flag = "schemaValidation",
        emit_warning: Flag = "emitWarning",
    }

    Webhook {
        failure_policy: str = "failurePolicy",
        timeout_seconds: Integer = "timeoutSeconds",
        match_conditions: List<NamedExpression> = "matchConditions",
    }

    ActionOverride {
        action: str = "action",
        namespaces: List<str> = "namespaces",
        namespace_selector: LabelSelector = "namespaceSelector",
    }

    CleanupSpec {
        matched: Clause = "match",
        excluded: Clause = "exclude",
        context: List<ContextEntry> = "context",
        conditions: Conditions = "conditions",
        schedule: str = "schedule",
        propagation: str = "deletionPropagationPolicy",
    }

    Rule {
        name: str = "name",
        matched: Clause = "match",
        excluded: Clause = "exclude",
        gate: Gate = INLINE,
        cel_preconditions: List<NamedExpression> = "celPreconditions",
        report_properties: Value = "reportProperties",
        image_extractors: Entries<List<ImageExtractor>> = "imageExtractors",
        validate: Validation = "validate",
        mutate: Mutation = "mutate",
        generate: Generation = "generate",
        verify_images: List<ImageVerification> = "verifyImages",
        skip_background_requests: Flag = "skipBackgroundRequests",
    }

    /// What a rule, a `foreach` entry or a target works out before it goes on.
    Gate {
        context: List<ContextEntry> = "context",
        preconditions: Conditions = "preconditions",
    }

    Validation {
        checks: Checks = INLINE,
        pod_security: PodSecurity = "podSecurity",
        cel: CelCheck = "cel",
        manifests: Value = "manifests",
        assert: Value = "assert",
        message: str = "message",
        failure_action: str = "failureAction",
        failure_action_overrides: List<ActionOverride> = "failureActionOverrides",
        allow_existing_violations: Flag = "allowExistingViolations",
    }

    /// The checks that a `foreach` entry can make too.
    Checks {
        pattern: Value = "pattern",
        any_pattern: List<Value> = "anyPattern",
        deny: Denial = "deny",
        loops: List<ValidationLoop> = "foreach",
    }

    ValidationLoop {
        list: str = "list",
        gate: Gate = INLINE,
        element_scope: Flag = "elementScope",
        checks: Checks = INLINE,
    }

    PodSecurity {
        level: str = "level",
        version: str = "version",
        exclusions: List<ControlExclusion> = "exclude",
    }

    /// An entry of a rule's `podSecurity.exclude`, or of an exception's `podSecurity`.
    ControlExclusion {
        control: str = "controlName",
        images: List<str> = "images",
        restricted_field: str = "restrictedField",
        values: List<str> = "values",
    }

    CelCheck {
        variables: List<NamedExpression> = "variables",
        validations: List<CelValidation> = "expressions",
        audit_annotations: List<AuditAnnotation> = "auditAnnotations",
        parameter_kind: ParameterKind = "paramKind",
        parameter_ref: ParameterRef = "paramRef",
        ..["generate"]
    }

    Mutation {
        patches: Patches = INLINE,
        targets: List<Target> = "targets",
        on_update: Flag = "mutateExistingOnPolicyUpdate",
    }

    /// The patches that a `foreach` entry can have too.
    Patches {
        strategic_merge: Value = "patchStrategicMerge",
        json: str = "patchesJson6902",
        loops: List<MutationLoop> = "foreach",
    }

    MutationLoop {
        list: str = "list",
        gate: Gate = INLINE,
        order: str = "order",
        patches: Patches = INLINE,
    }

    Target {
        object: ObjectName = INLINE,
        selector: LabelSelector = "selector",
        gate: Gate = INLINE,
    }

    ObjectName {
        api_version: str = "apiVersion",
        kind: str = "kind",
        namespace: str = "namespace",
        name: str = "name",
        ..["uid"]
    }

    Generation {
        blueprint: Blueprint = INLINE,
        loops: List<GenerationLoop> = "foreach",
        synchronize: Flag = "synchronize",
        generate_existing: Flag = "generateExisting",
        orphans: Flag = "orphanDownstreamOnPolicyDelete",
    }

    GenerationLoop {
        list: str = "list",
        gate: Gate = INLINE,
        blueprint: Blueprint = INLINE,
    }

    /// What to generate, and from what.
    Blueprint {
        object: ObjectName = INLINE,
        data: Value = "data",
        source: CloneSource = "clone",
        sources: CloneList = "cloneList",
    }

    CloneSource {
        name: str = "name",
        namespace: str = "namespace",
    }

    CloneList {
        kinds: List<str> = "kinds",
        namespace: str = "namespace",
        selector: LabelSelector = "selector",
    }
}

/// What a rule does.
#[derive(Clone, Copy)]
pub(crate) enum Body<'a> {
    Mutate(&'a Node<Mutation>),
    Generate(&'a Node<Generation>),
    Validate(&'a Node<Validation>),
    VerifyImages(&'a Node<List<ImageVerification>>),
}

impl Rule {
    /// A sound rule has one. Blank ones do not count, since policies read back from a cluster carry them.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        let bodies = [
            self.mutates().then_some(Body::Mutate(&self.mutate)),
            self.generates().then_some(Body::Generate(&self.generate)),
            self.validates().then_some(Body::Validate(&self.validate)),
            self.verifies_images().then_some(Body::VerifyImages(&self.verify_images)),
        ];
        bodies.into_iter().flatten()
    }

    /// The one body of a sound rule.
    pub(crate) fn body(&self) -> Body<'_> {
        self.bodies().next().unwrap_or(Body::Validate(&self.validate))
    }

    /// An empty `deny` or `pattern` is meant.
    pub(crate) fn validates(&self) -> bool {
        self.validate.checks.deny.is_given() || self.validate.checks.pattern.is_given() || !self.validate.is_blank()
    }

    pub(crate) fn mutates(&self) -> bool {
        self.mutate.patches.strategic_merge.is_given() || !self.mutate.is_blank()
    }

    pub(crate) fn generates(&self) -> bool {
        !self.generate.is_blank()
    }

    pub(crate) fn verifies_images(&self) -> bool {
        !self.verify_images.is_blank()
    }

    pub(crate) fn filters(&self) -> impl Iterator<Item = &Node<super::Filter>> {
        self.matched.filters().chain(self.excluded.filters())
    }

    /// Those of the rule itself, of its outermost `foreach` entries and of its targets.
    pub(crate) fn gates(&self) -> impl Iterator<Item = &Node<Gate>> {
        std::iter::once(&self.gate)
            .chain(self.validate.checks.loops.iter().map(|each| &each.gate))
            .chain(self.mutate.patches.loops.iter().map(|each| &each.gate))
            .chain(self.mutate.targets.iter().map(|target| &target.gate))
            .chain(self.generate.loops.iter().map(|each| &each.gate))
    }

    /// Every block of conditions, at any depth.
    pub(crate) fn conditions(&self) -> Vec<&Node<Conditions>> {
        let mut blocks = vec![&self.gate.preconditions];
        let (mut checks, mut patches) = (vec![&self.validate.checks], vec![&self.mutate.patches]);
        while let Some(outer) = checks.pop() {
            blocks.push(&outer.deny.conditions);
            blocks.extend(outer.loops.iter().map(|each| &each.gate.preconditions));
            checks.extend(outer.loops.iter().map(|each| &each.checks));
        }
        while let Some(outer) = patches.pop() {
            blocks.extend(outer.loops.iter().map(|each| &each.gate.preconditions));
            patches.extend(outer.loops.iter().map(|each| &each.patches));
        }
        blocks.extend(self.mutate.targets.iter().map(|target| &target.gate.preconditions));
        blocks.extend(self.generate.loops.iter().map(|each| &each.gate.preconditions));
        for entry in self.verify_images.iter() {
            blocks.push(&entry.validate.deny.conditions);
            blocks.extend(entry.attestations.iter().flat_map(|attestation| attestation.conditions.iter()));
        }
        blocks
    }
}

/// What a validation checks.
pub(crate) enum Check<'a> {
    Cel(&'a Node<CelCheck>),
    /// `manifests`, which verifies a signature.
    Signature,
    PodSecurity(&'a Node<PodSecurity>),
    Deny(&'a Node<Conditions>),
    Pattern(&'a Node<Value>),
    AnyPattern(&'a Node<List<Value>>),
    ForEach(&'a Node<List<ValidationLoop>>),
}

impl Validation {
    pub(crate) fn check(&self) -> Check<'_> {
        if !self.cel.written().entries().is_empty() {
            Check::Cel(&self.cel)
        } else if self.manifests.is_given() {
            Check::Signature
        } else {
            self.pod_security.given().map_or_else(|| self.checks.check(), Check::PodSecurity)
        }
    }
}

impl Checks {
    pub(crate) fn check(&self) -> Check<'_> {
        (self.deny.given().map(|deny| Check::Deny(&deny.conditions)))
            .or(self.pattern.given().map(Check::Pattern))
            .or(self.any_pattern.given().map(Check::AnyPattern))
            .unwrap_or(Check::ForEach(&self.loops))
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Node<Value>> {
        std::iter::once(&self.pattern).chain(self.any_pattern.iter())
    }
}

impl ObjectName {
    pub(crate) fn fields(&self) -> [&dyn AtSite; 4] {
        [&self.api_version, &self.kind, &self.namespace, &self.name]
    }
}

impl ClassicSpec {
    /// Whether a change to the policy makes `rule` mutate its targets.
    pub(crate) fn mutates_on_update(&self, rule: &Rule) -> bool {
        rule.mutates() && rule.mutate.on_update.or(*self.mutate_on_update) == Some(true)
    }
}

/// Whether a failure action blocks the request.
pub(crate) fn enforces(action: &str) -> bool {
    action.eq_ignore_ascii_case("enforce")
}
