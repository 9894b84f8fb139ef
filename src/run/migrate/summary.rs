//! What `migrate` says of each policy, and of the whole run.

use rustc_hash::FxHashMap;

use super::{Case, stream};
use crate::kube::Identity;
use crate::migrate::Probe;
use crate::policy::model::Sited;
use crate::run::Console;
use crate::run::load::place_of;
use crate::run::output::console::counted;
use crate::source::Diagnostic;
use crate::yaml;

/// The request, for a person to repeat it.
fn witness(probe: &Probe) -> String {
    let user = probe.user.field("userInfo").field("username").text();
    let mut text = format!("  They differ on the {} of this resource by `{user}`:\n", probe.operation.name());
    let mut show = |heading: &str, documents: &[_]| {
        text.push_str(heading);
        stream(documents).lines().for_each(|line| text.push_str(&format!("    {line}\n")));
    };
    show("", std::slice::from_ref(&probe.object));
    // Every cluster has the probe's own Namespace.
    if let Some(others) = probe.cluster.items().get(1..).filter(|others| !others.is_empty()) {
        show("  The cluster holds:\n", others);
    }
    text + "\n"
}

pub(super) fn report(Case { old, proof, .. }: &Case, console: &mut Console) {
    let title = |rule: &str| format!("`{}{}{rule}`", old.key, if rule.is_empty() { "" } else { "/" });
    for (rule, refusal) in &proof.migration.refusals {
        let message = format!("{} is not converted: {}", title(rule), refusal.reason);
        let place = yaml::locate(&old.origin, &refusal.path.clone().unwrap_or_default()).key;
        console.diagnose(&Diagnostic::error("not-converted", message).at(place));
        proof.witnesses.iter().filter(|(name, _)| name == rule).for_each(|(_, probe)| console.err(&witness(probe)));
    }
    for name in &proof.idle {
        let path = old.model.rules().iter().find(|rule| rule.name.is(name)).map(|rule| rule.name.path());
        let message = format!("{} is converted but not proven: no probe failed it or set it off", title(name));
        let notice =
            Diagnostic::notice("unproven", message).at(yaml::locate(&old.origin, &path.unwrap_or_default()).value);
        console.diagnose(&notice.with_help("pass a resource that does with `-r`, or test the new policy in a cluster"));
    }
    let name = |new: &crate::migrate::Migrated| {
        let Identity { kind, name, .. } = Identity::of(&new.document);
        format!("{kind} {name}")
    };
    let names: Vec<_> = proof.migration.policies.iter().map(name).collect();
    if !names.is_empty() {
        console.out(&format!("{} -> {}\n  {}\n", old.key, names.join(", "), agreement(proof.agreed, proof.exercised)));
    }
}

fn agreement(agreed: usize, exercised: usize) -> String {
    format!("{} agreed, and {exercised} of them failed a rule or led to a change", counted(agreed, "probe", "probes"))
}

/// A cluster would keep only one of two new policies that got the same name from different old ones.
pub(super) fn shared_names(cases: &[Case]) -> Vec<Diagnostic> {
    let (mut owners, mut problems) = (FxHashMap::default(), Vec::new());
    for Case { old, proof, .. } in cases {
        for identity in proof.migration.policies.iter().map(|new| Identity::of(&new.document)) {
            let first = *owners.entry(identity.to_string()).or_insert(&old.key);
            if *first != old.key {
                let message = format!("`{first}` and `{}` both become `{identity}`", old.key);
                let warning =
                    Diagnostic::warning("shared-name", message).at(place_of(&old.origin, &["metadata", "name"]));
                problems.push(warning.with_help("a cluster keeps only one: rename a policy or a rule"));
            }
        }
    }
    problems
}

pub(super) fn totals(cases: &[Case], passed_over: usize, exceptions: usize, tests: usize) -> String {
    let sum = |count: fn(&Case) -> usize| cases.iter().map(count).sum::<usize>();
    let whole = sum(|case| usize::from(case.proof.migration.refusals.is_empty()));
    let mut text = String::from(if cases.is_empty() { "" } else { "\n" });
    if passed_over > 0 {
        text +=
            &format!("passed over {} in CEL already\n", counted(passed_over, "policy that is", "policies that are"));
    }
    text += &format!(
        "policies converted: {whole} of {}, rules refused: {}, rules unproven: {}, exceptions: {exceptions}, tests: {tests}\n",
        cases.len(),
        sum(|case| case.proof.migration.refusals.len()),
        sum(|case| case.proof.idle.len()),
    );
    text + &agreement(sum(|case| case.proof.agreed), sum(|case| case.proof.exercised)) + "\n"
}
