//! Warns of the fields and operators that Kyverno has deprecated.

use super::site::{Mark, Notes, Site};

/// Each old name, with what replaces it.
type Table = &'static [(&'static str, &'static str)];

const SETTINGS: Table = &[
    ("validationFailureAction", "set `validate.failureAction` in each rule"),
    ("validationFailureActionOverrides", "set `validate.failureActionOverrides` in each rule"),
    ("failurePolicy", "use `webhookConfiguration.failurePolicy`"),
    ("webhookTimeoutSeconds", "use `webhookConfiguration.timeoutSeconds`"),
    ("mutateExistingOnPolicyUpdate", "set `mutate.mutateExistingOnPolicyUpdate` in each rule"),
    ("generateExisting", "set `generate.generateExisting` in each rule"),
    ("schemaValidation", "remove it; it has no effect"),
];
const VERIFICATION: Table = &[
    ("image", "use `imageReferences`"),
    ("key", "use `keys.publicKeys` in an entry of `attestors`"),
    ("roots", "use `keyless.roots` in an entry of `attestors`"),
    ("subject", "use `keyless.subject` in an entry of `attestors`"),
    ("issuer", "use `keyless.issuer` in an entry of `attestors`"),
    ("additionalExtensions", "use `keyless.additionalExtensions` in an entry of `attestors`"),
    ("annotations", "use `annotations` in an entry of `attestors`"),
];
const OPERATORS: Table = &[
    ("Equal", "use `Equals`"),
    ("NotEqual", "use `NotEquals`"),
    ("In", "use `AllIn` or `AnyIn`"),
    ("NotIn", "use `AnyNotIn` or `AllNotIn`"),
];

pub(super) fn settings(spec: &Site<'_>, notes: &mut Notes<'_>) {
    fields(spec, SETTINGS, notes);
}

pub(super) fn rule(rule: &Site<'_>, notes: &mut Notes<'_>) {
    for clause in [rule.field("match"), rule.field("exclude")] {
        let resources = clause.field("resources");
        if !resources.value.entries().is_empty() {
            let message = format!("`resources` directly under `{}` is deprecated", clause.key);
            notes.warn(Mark::Key(&resources), "deprecated-field", message, "move it into an entry of `any`");
        }
        clause.filters().for_each(|filter| fields(&filter.field("resources"), &[("name", "use `names`")], notes));
    }
    for entry in rule.field("verifyImages").items() {
        fields(&entry, VERIFICATION, notes);
        entry.field("attestations").items().for_each(|one| fields(&one, &[("predicateType", "use `type`")], notes));
    }
    operators(rule, false, notes);
}

fn fields(owner: &Site<'_>, table: Table, notes: &mut Notes<'_>) {
    for (name, help) in table.iter().filter(|(name, _)| !owner.value.field(name).is_null()) {
        notes.warn(Mark::Key(&owner.field(name)), "deprecated-field", format!("`{name}` is deprecated"), *help);
    }
}

fn operators(site: &Site<'_>, in_conditions: bool, notes: &mut Notes<'_>) {
    match site.key {
        // These hold parts of resources, where `In` is a selector's operator.
        "pattern" | "anyPattern" | "patchStrategicMerge" | "data" | "key" | "value" => {}
        "operator" if in_conditions => {
            for (name, help) in OPERATORS.iter().filter(|(name, _)| *name == site.text()) {
                notes.warn(Mark::Value(site), "deprecated-operator", format!("`{name}` is deprecated"), *help);
            }
        }
        key => {
            let in_conditions = in_conditions || matches!(key, "preconditions" | "conditions");
            site.children().for_each(|child| operators(&child, in_conditions, notes));
        }
    }
}
