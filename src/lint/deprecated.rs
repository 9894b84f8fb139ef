//! Warns of the fields and operators that Kyverno has deprecated.

use crate::policy::model::{ClassicSpec, Clause, Conditions, Faults, Mark, Node, Rule, Sited};

/// Each old operator, with what replaces it.
const OPERATORS: [(&str, &str); 4] = [
    ("Equal", "use `Equals`"),
    ("NotEqual", "use `NotEquals`"),
    ("In", "use `AllIn` or `AnyIn`"),
    ("NotIn", "use `AnyNotIn` or `AllNotIn`"),
];

pub(super) fn settings(spec: &ClassicSpec, faults: &mut Faults) {
    field(&spec.failure_action, "set `validate.failureAction` in each rule", faults);
    field(&spec.failure_action_overrides, "set `validate.failureActionOverrides` in each rule", faults);
    field(&spec.failure_policy, "use `webhookConfiguration.failurePolicy`", faults);
    field(&spec.timeout_seconds, "use `webhookConfiguration.timeoutSeconds`", faults);
    field(&spec.mutate_on_update, "set `mutate.mutateExistingOnPolicyUpdate` in each rule", faults);
    field(&spec.generate_existing, "set `generate.generateExisting` in each rule", faults);
    field(&spec.schema_validation, "remove it; it has no effect", faults);
}

pub(super) fn clause(clause: &Node<Clause>, faults: &mut Faults) {
    let resources = &clause.bare.resources;
    if !resources.written().entries().is_empty() {
        let message = format!("`resources` directly under `{}` is deprecated", clause.key());
        faults.warn(Mark::Key(resources), "deprecated-field", message, "move it into an entry of `any`");
    }
    clause.filters().for_each(|filter| field(&filter.resources.name, "use `names`", faults));
}

pub(super) fn rule(rule: &Rule, faults: &mut Faults) {
    for entry in rule.verify_images.iter() {
        field(&entry.image, "use `imageReferences`", faults);
        field(&entry.public_key, "use `keys.publicKeys` in an entry of `attestors`", faults);
        field(&entry.roots, "use `keyless.roots` in an entry of `attestors`", faults);
        field(&entry.subject, "use `keyless.subject` in an entry of `attestors`", faults);
        field(&entry.issuer, "use `keyless.issuer` in an entry of `attestors`", faults);
        field(&entry.additional_extensions, "use `keyless.additionalExtensions` in an entry of `attestors`", faults);
        field(&entry.annotations, "use `annotations` in an entry of `attestors`", faults);
        entry.attestations.iter().for_each(|attestation| field(&attestation.predicate_type, "use `type`", faults));
    }
    rule.conditions().into_iter().for_each(|conditions| operators(conditions, faults));
}

fn field(field: &dyn Sited, help: &str, faults: &mut Faults) {
    if field.is_given() {
        faults.warn(Mark::Key(field), "deprecated-field", format!("`{}` is deprecated", field.key()), help);
    }
}

pub(super) fn operators(conditions: &Conditions, faults: &mut Faults) {
    for operator in conditions.iter().map(|condition| &condition.operator) {
        if let Some((_, help)) = OPERATORS.iter().find(|(name, _)| operator.is(name)) {
            faults.warn(Mark::Value(operator), "deprecated-operator", format!("`{operator}` is deprecated"), *help);
        }
    }
}
