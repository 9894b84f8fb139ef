//! Checks the body of a `mutate` rule.

use super::{Policy, conditions, fields, json_patch, validate};
use crate::policy::model::{AtSite, Faults, List, Mark, Mutation, MutationLoop, Node, Patches, Sited};

pub(super) fn check(mutate: &Node<Mutation>, policy: &Policy<'_>, faults: &mut Faults) {
    let patches = &mutate.patches;
    fields::at_most_one(mutate, "`mutate`", &bodies(patches), faults);
    check_loops(&patches.loops, faults);
    patches.loops.iter().for_each(|each| check_loop_conditions(each, faults));
    let owners = std::iter::once(patches).chain(patches.loops.iter().map(|each| &each.patches));
    if let Some(patch) = owners.map(|owner| &owner.strategic_merge).find(|patch| patch.is_map()) {
        validate::check_label_types(patch, faults);
    }
    // Upstream quirk: a JSON patch inside a `foreach` is not checked, and so may have variables in its paths.
    json_patch::check(&patches.json, faults);
    check_targets(mutate, policy, faults);
}

fn bodies(patches: &Patches) -> [&dyn AtSite; 3] {
    [&patches.strategic_merge, &patches.json, &patches.loops]
}

fn check_loops(loops: &List<MutationLoop>, faults: &mut Faults) {
    for each in loops {
        fields::exactly_one(each, "the `foreach` entry", &bodies(&each.patches), faults);
        if !each.patches.loops.is_empty() {
            let gate: [&dyn AtSite; 2] = [&each.gate.context, &each.gate.preconditions];
            for field in gate.into_iter().filter(|field| field.is_set()) {
                let message = format!("a `foreach` entry that holds another cannot have `{}`", field.key());
                faults.refuse(Mark::Key(field), "conflicting-fields", message, "move it to the inner one");
            }
            // Upstream quirk: the entries after the first nested one are not checked.
            return check_loops(&each.patches.loops, faults);
        }
    }
}

fn check_loop_conditions(each: &MutationLoop, faults: &mut Faults) {
    conditions::check_operators(&each.gate.preconditions, faults);
    validate::require_list(&each.patches.loops, faults);
    each.patches.loops.iter().for_each(|inner| check_loop_conditions(inner, faults));
}

fn check_targets(mutate: &Node<Mutation>, policy: &Policy<'_>, faults: &mut Faults) {
    if mutate.targets.is_empty() && (mutate.on_update.is_true() || policy.spec.mutate_on_update.is_true()) {
        let message = "`mutateExistingOnPolicyUpdate` is set, but `mutate` has no `targets`";
        let help = "list the resources to change in `targets`";
        faults.refuse(Mark::Key(mutate), "missing-field", message, help).rests_on([&mutate.targets as &dyn AtSite]);
    }
    for namespace in mutate.targets.iter().map(|target| &target.object.namespace).filter(|name| name.is_set()) {
        if let Some(own) = policy.confined_against(namespace) {
            let message = format!("a `Policy` in `{own}` cannot change resources in `{namespace}`");
            let help = "remove `namespace`, or use a `ClusterPolicy`";
            faults.refuse(Mark::Value(namespace), "outside-namespace", message, help);
        }
    }
}
