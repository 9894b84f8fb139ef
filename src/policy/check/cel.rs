//! Checks the settings of the CEL kinds of policy.

use super::schedule::{self, Dialect};
use crate::policy::model::{AtSite, CelBody, CelPolicy, Faults, Generating, Mark, Mutating, Sited};

pub(super) fn check(policy: &CelPolicy, faults: &mut Faults) {
    check_input(policy, faults);
    match &policy.body {
        CelBody::Mutate(mutating) => check_mutating(policy, mutating, faults),
        CelBody::Generate(generating) => check_generating(generating, faults),
        CelBody::Delete(deleting) => schedule::check(&deleting.schedule, Dialect::Deleting, faults),
        CelBody::Validate | CelBody::VerifyImages(_) => {}
    }
}

/// What keeps a policy from ever seeing its input.
fn check_input(policy: &CelPolicy, faults: &mut Faults) {
    let (mode, constraints) = (&policy.spec.evaluation.mode, &policy.spec.constraints);
    if !matches!(&**mode, "" | "Kubernetes" | "JSON") {
        let help = "only `Kubernetes` and `JSON` are; HTTP and Envoy payloads are out of scope";
        faults.refuse(Mark::Value(mode), "unsupported", format!("the evaluation mode `{mode}` is not supported"), help);
    } else if !policy.takes_json() && constraints.rules.is_empty() {
        let message = "the policy needs `matchConstraints` with at least one entry in `resourceRules`";
        let lacked: [&dyn AtSite; 4] = [constraints, &constraints.rules, &policy.spec.evaluation, mode];
        faults.refuse(Mark::Value(constraints), "missing-field", message, "add the field").rests_on(lacked);
    }
}

fn check_mutating(policy: &CelPolicy, mutating: &Mutating, faults: &mut Faults) {
    let evaluation = &policy.spec.evaluation;
    if evaluation.admission.enabled.is_false() && !evaluation.mutate_existing.enabled.is_true() {
        let message = "the policy never runs: enable `admission` or `mutateExisting`";
        let fault =
            faults.refuse(Mark::Key(evaluation), "invalid-policy", message, "set `enabled: true` in one of them");
        fault.rests_on([&evaluation.mutate_existing as &dyn AtSite, &evaluation.mutate_existing.enabled]);
    }
    if evaluation.mode.is("JSON") {
        let message = "a MutatingPolicy cannot run in JSON mode";
        faults.refuse(Mark::Key(&evaluation.mode), "unsupported", message, "remove the setting");
    }
    if policy.kind.is_admission() && mutating.mutations.is_empty() {
        let message = "the policy needs at least one entry in `mutations`";
        let fault = faults.refuse(Mark::Key(&policy.spec), "missing-field", message, "add the field");
        fault.rests_on([&mutating.mutations as &dyn AtSite]);
    }
    for mutation in mutating.mutations.iter() {
        match mutation.patch() {
            None => {
                let message = "`patchType` must be `ApplyConfiguration` or `JSONPatch`";
                let fault = faults.refuse(Mark::Key(mutation), "invalid-policy", message, "set `patchType`");
                fault.rests_on([&mutation.patch_type as &dyn AtSite]);
            }
            Some(patch) if patch.expression.trim().is_empty() => {
                let message = format!("`patchType: {}` needs `{}.expression`", mutation.patch_type, patch.key());
                let fault = faults.refuse(Mark::Key(mutation), "missing-field", message, "add the field");
                fault.rests_on([patch as &dyn AtSite, &patch.expression]);
            }
            Some(_) => {}
        }
    }
}

fn check_generating(generating: &Generating, faults: &mut Faults) {
    for entry in generating.entries.iter() {
        let (code, help) = match (entry.expression.trim().is_empty(), entry.template.is_given()) {
            (true, false) => ("missing-field", "add the field"),
            (false, true) => ("conflicting-fields", "keep one of the fields"),
            _ => continue,
        };
        let message = "an entry of `generate` needs exactly one of `expression` and `template`";
        faults
            .refuse(Mark::Key(entry), code, message, help)
            .rests_on([&entry.expression as &dyn AtSite, &entry.template]);
    }
}
