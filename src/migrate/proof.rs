//! Runs a policy and its translation side by side, and refuses each rule on which they differ.

use std::sync::Arc;

use super::difference::{self, Difference};
use super::exception::waived_apart;
use super::probes::{Probe, Prober, Reaction};
use super::{Migration, Refusal, convert_apart};
use crate::cluster::{Existing, Snapshot};
use crate::engine::{Engine, Operation, Outcome, RuleResult, Settings, Status, User, Values};
use crate::kube::Resource;
use crate::plan::{CompiledPolicy, Plan};
use crate::policy::PolicyInfo;
use crate::policy::model::Sited;
use crate::source::{Document, Origin};
use crate::value::{Str, Value};

/// The probes of one rule, and of one policy, before each is also sent in other ways.
const RULE_BUDGET: usize = 160;
const POLICY_BUDGET: usize = 800;
const LEAST_BUDGET: usize = 24;

/// What the proofs of a run share.
pub(crate) struct Bench<'a> {
    /// The user's resources, which are tried beside the probes.
    pub(crate) resources: &'a [Resource],
    /// The resources of the policy's own tests, likewise.
    pub(crate) examples: &'a [Resource],
    /// The cluster that those are sent to.
    pub(crate) cluster: &'a Snapshot<'a>,
    /// The rules that these name get policies of their own.
    pub(crate) exceptions: &'a [Arc<PolicyInfo>],
    /// Whether the user accepts that a GeneratingPolicy leaves alone an object that it did not make.
    pub(crate) keeps_foreign: bool,
    pub(crate) now: jiff::Timestamp,
}

/// The conversion of one policy, less the rules that the proof refused.
#[derive(Default)]
pub(crate) struct Proof {
    pub(crate) migration: Migration,
    /// For each rule that the proof refused, the request that shows the difference.
    pub(crate) witnesses: Vec<(Str, Probe)>,
    /// How many requests reached a rule, and were treated alike by both sides.
    pub(crate) agreed: usize,
    /// How many of those failed a rule or led to a change.
    pub(crate) exercised: usize,
    /// Those of them that were built from the rules.
    pub(crate) probes: Vec<Probe>,
    /// The converted rules that nothing failed or set off.
    pub(crate) idle: Vec<Str>,
}

/// Rules, and the new policies that stand for just those.
struct Group {
    rules: Vec<Str>,
    policies: Vec<CompiledPolicy>,
}

struct Fault {
    rules: Vec<Str>,
    reason: String,
    probe: Option<Probe>,
}

pub(crate) fn prove(old: &CompiledPolicy, bench: &Bench<'_>) -> Proof {
    let mut refused = if bench.keeps_foreign { Vec::new() } else { takeovers(&old.info) };
    let mut apart = waived_apart(&old.info, bench.exceptions);
    apart.extend(refused.iter().flat_map(|fault| fault.rules.clone()));
    // Each round sets rules apart or refuses one, so there is an end.
    loop {
        let mut migration = convert_apart(&old.info, &|rule| apart.iter().any(|name| name == rule));
        // A cleanup policy counts as one rule without a name.
        if old.info.model.rules().is_empty() {
            migration.policies.iter_mut().for_each(|new| new.rules = vec![Str::default()]);
        }
        let is_refused = |rule: &Str| refused.iter().any(|fault| fault.rules.contains(rule));
        migration.policies.retain(|new| !new.rules.iter().any(is_refused));
        let mut proof = Proof::default();
        let faults = attempt(old, &migration, bench, &mut proof);
        if faults.is_empty() {
            for Fault { rules, reason, probe } in refused {
                for name in rules {
                    if migration.refusals.iter().any(|(known, _)| *known == name) {
                        continue;
                    }
                    let path = old.info.model.rules().iter().find(|rule| rule.name.is(&name)).map(Sited::path);
                    proof.witnesses.extend(probe.clone().map(|probe| (name.clone(), probe)));
                    migration.refusals.push((name, Refusal { reason: reason.clone(), path }));
                }
            }
            return Proof { migration, ..proof };
        }
        for fault in faults {
            let is_shared = fault.rules.len() > 1 && !fault.rules.iter().all(|rule| apart.contains(rule));
            apart.extend(fault.rules.iter().cloned());
            refused.extend((!is_shared).then_some(fault));
        }
    }
}

/// The rules that would overwrite an object of their target's name, which no GeneratingPolicy does.
fn takeovers(old: &PolicyInfo) -> Vec<Fault> {
    const REASON: &str = "with `synchronize` it takes over an object that it did not make, and a GeneratingPolicy leaves \
                          that alone; pass `--keep-foreign` to accept this";
    let rules = old.model.rules().iter().filter(|rule| rule.generate.synchronize.is_true());
    rules.map(|rule| Fault { rules: vec![rule.name.to_str()], reason: REASON.into(), probe: None }).collect()
}

fn unwritten(value: &Value) -> Resource {
    Resource { value: value.clone(), origin: Origin::of(Arc::new(Document::whole("probe", ""))) }
}

fn groups(migration: &Migration, faults: &mut Vec<Fault>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for new in &migration.policies {
        let rules = new.rules.clone();
        match CompiledPolicy::compile(&unwritten(&new.document)) {
            Ok(policy) => match groups.iter_mut().find(|group| group.rules.iter().any(|rule| rules.contains(rule))) {
                Some(group) => {
                    let added: Vec<_> = rules.into_iter().filter(|rule| !group.rules.contains(rule)).collect();
                    group.rules.extend(added);
                    group.policies.push(policy);
                }
                None => groups.push(Group { rules, policies: vec![policy] }),
            },
            Err(problems) => {
                let cause = problems.first().map_or("", |problem| &problem.message);
                faults.push(Fault {
                    rules,
                    reason: format!("a cluster would refuse its translation: {cause}"),
                    probe: None,
                });
            }
        }
    }
    groups
}

/// The old plan and the new, of just `groups`.
fn plans(old: &CompiledPolicy, groups: &[Group]) -> [Plan; 2] {
    let old = old.with_rules(&|rule| groups.iter().any(|group| group.has(rule.authored_name())));
    [vec![old], groups.iter().flat_map(|group| group.policies.clone()).collect()].map(|it| Plan::new(it, Vec::new()))
}

impl Group {
    fn has(&self, rule: &str) -> bool {
        self.rules.iter().any(|own| own == rule)
    }

    fn verdict(&self, [old, new]: &[Outcome; 2]) -> Option<Difference> {
        let is_own = |result: &&RuleResult| self.policies.iter().any(|it| Arc::ptr_eq(&it.info, &result.rule.policy));
        let before: Vec<_> = old.results.iter().filter(|result| self.has(result.rule.authored_name())).collect();
        difference::of_verdicts(&before, &new.results.iter().filter(is_own).collect::<Vec<_>>())
    }
}

impl Probe {
    /// `cluster` stands in for its own. The seed of `random` is the same for every call.
    fn send(
        &self,
        plans: &[Plan; 2],
        cluster: Option<&Snapshot<'_>>,
        now: jiff::Timestamp,
        seed: fn() -> u64,
    ) -> [Outcome; 2] {
        let mut values = Values::from_spec(&self.values);
        values.set_operation(self.operation.name());
        let settings = Settings::at(now, seed, values, Some(User::of(&self.user)));
        let resource = unwritten(&self.object);
        let existing = self.cluster.items().iter().map(|value| Resource { value: value.clone(), ..resource.clone() });
        let own = Snapshot::new(existing.map(Existing::from).collect(), &|_| Vec::new(), settings.namespace.clone());
        plans.each_ref().map(|plan| {
            let engine = Engine::new(plan, &settings, cluster.unwrap_or(&own));
            engine.evaluate(&resource, &engine.client())
        })
    }
}

struct Trial<'a> {
    old: &'a CompiledPolicy,
    groups: &'a [Group],
    plans: [Plan; 2],
    now: jiff::Timestamp,
    faults: Vec<Fault>,
    proof: &'a mut Proof,
}

impl Trial<'_> {
    /// How the objects that `plans` leave differ, but for what `random` made.
    fn objects(
        &self,
        plans: &[Plan; 2],
        probe: &Probe,
        cluster: Option<&Snapshot<'_>>,
        sides: &[Outcome; 2],
    ) -> Option<Difference> {
        difference::of_objects(&probe.object, sides, &|| {
            let [old, _] = probe.send(plans, cluster, self.now, || 2);
            old
        })
    }

    fn blame(&mut self, group: &Group, difference: &Difference, probe: &Probe) {
        if !self.faults.iter().any(|fault| fault.rules == group.rules) {
            self.faults.push(Fault {
                rules: group.rules.clone(),
                reason: difference.to_string(),
                probe: Some(probe.clone()),
            });
        }
    }

    fn run(&mut self, rule: &str, probe: &Probe, cluster: Option<&Snapshot<'_>>) -> Reaction {
        let sides = probe.send(&self.plans, cluster, self.now, || 1);
        let ([old, _], groups) = (&sides, self.groups);
        if old.results.iter().any(difference::is_beyond_comparison) {
            return Reaction::default();
        }
        let own = |group: &&Group| probe.operation != Operation::Delete || group.has(rule);
        let verdicts = groups.iter().filter(own).filter_map(|group| Some((group, group.verdict(&sides)?)));
        let mut found: Vec<_> = verdicts.collect();
        if let Some(joint) = self.objects(&self.plans, probe, cluster, &sides) {
            // Other verdicts may only follow from that, so the rules that cause it are looked for.
            found.retain(|(_, difference)| matches!(difference, Difference::Error(_)));
            for group in groups.iter().filter(|_| self.faults.is_empty()) {
                let alone = plans(self.old, std::slice::from_ref(group));
                let sides = probe.send(&alone, cluster, self.now, || 1);
                found.extend(self.objects(&alone, probe, cluster, &sides).map(|difference| (group, difference)));
            }
            if found.is_empty() && self.faults.is_empty() {
                let last = old.results.iter().rfind(|result| difference::has_acted(result));
                let name = last.map_or(rule, |result| result.rule.authored_name());
                found.extend(groups.iter().find(|group| group.has(name)).map(|group| (group, joint)));
            }
        }
        found.iter().for_each(|(group, difference)| self.blame(group, difference, probe));
        let acting = || old.results.iter().filter(|result| difference::has_acted(result));
        self.proof.idle.retain(|name| !acting().any(|result| result.rule.authored_name() == name));
        if !old.results.is_empty() {
            self.proof.agreed += 1;
            self.proof.exercised += usize::from(acting().next().is_some());
            self.proof.probes.extend(cluster.is_none().then(|| probe.clone()));
        }
        let Some(result) = old.results.iter().find(|it| it.rule.authored_name() == rule) else {
            return Reaction::default();
        };
        let depth = if difference::has_acted(result) { 3 } else { 1 + u8::from(result.status == Status::Pass) };
        Reaction { depth, field: result.detail.as_ref().and_then(|it| it.fields.first()).map(|it| it.path.clone()) }
    }
}

fn attempt(old: &CompiledPolicy, migration: &Migration, bench: &Bench<'_>, proof: &mut Proof) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut groups = groups(migration, &mut faults);
    if !faults.is_empty() {
        return faults;
    }
    proof.idle = groups.iter().flat_map(|group| group.rules.clone()).collect();
    let rule_named = |name: &Str| old.info.model.rules().iter().find(|rule| rule.name.is(name));
    // No signature can be checked offline.
    groups.retain(|group| !group.rules.iter().filter_map(rule_named).any(|rule| rule.verifies_images()));
    let budget = (POLICY_BUDGET / proof.idle.len().max(1)).clamp(LEAST_BUDGET, RULE_BUDGET);
    let mut trial = Trial { old, groups: &groups, plans: plans(old, &groups), now: bench.now, faults, proof };
    for (index, name) in groups.iter().flat_map(|group| &group.rules).enumerate() {
        let Some(prober) = Prober::new(&old.info, rule_named(name)) else { continue };
        prober.explore(budget, &mut |probe| trial.run(name, probe, None));
        // A request that an earlier rule has sent is not sent again.
        for user in &prober.users {
            let is_usual = |operation| operation != Operation::Delete && prober.users.first() == Some(user);
            for operation in prober.operations.iter().copied().filter(|operation| index == 0 || !is_usual(*operation)) {
                for resource in bench.resources.iter().chain(bench.examples) {
                    let probe = Probe {
                        object: resource.value.clone(),
                        operation,
                        user: user.clone(),
                        cluster: Value::Null,
                        values: Value::Null,
                    };
                    trial.run(name, &probe, Some(bench.cluster));
                }
            }
        }
    }
    trial.faults
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiled(kind: &str, body: &str) -> CompiledPolicy {
        let text = format!(
            "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{background: false, \
             rules: [{{name: r, match: {{any: [{{resources: {{kinds: [{kind}]}}}}]}}, {body}}}]}}}}"
        );
        CompiledPolicy::compile(&unwritten(&crate::yaml::parse_str(&text).unwrap())).unwrap()
    }

    /// Each rule is held against its own translation, and against that of a rule with a small change.
    #[test]
    fn finds_a_translation_that_is_slightly_off() {
        let cluster = Snapshot::new(Vec::new(), &|_| Vec::new(), "default".into());
        let bench = Bench {
            keeps_foreign: false,
            resources: &[],
            examples: &[],
            cluster: &cluster,
            exceptions: &[],
            now: jiff::Timestamp::UNIX_EPOCH,
        };
        let each = "validate: {foreach: [{list: request.object.spec.containers, deny: {conditions: {all: [
            {key: \"{{ element.workingDir || '' }}\", operator: AnyIn, value: [/a, /b]}]}}}]}";
        let generate = "generate: {apiVersion: v1, kind: ConfigMap, name: c, namespace: ns, data: {data: {a: one}}}";
        for (kind, body, from, to, reason) in [
            ("Deployment", "validate: {pattern: {spec: {replicas: '>2'}}}", ">2", ">=2", "lets a resource through"),
            ("Pod", "validate: {pattern: {spec: {=(hostPID): false}}}", "=(hostPID)", "hostPID", "fails a resource"),
            ("Pod", each, ", /b", "", "lets a resource through"),
            ("Pod", each, "spec.containers", "'spec.containers[:1]'", ""),
            ("Pod", "mutate: {patchStrategicMerge: {metadata: {labels: {+(a): b}}}}", "+(a)", "a", "metadata.labels.a"),
            ("Namespace", generate, "one", "two", "at `data.a` of ns/ConfigMap/c"),
        ] {
            let old = compiled(kind, body);
            let faults = |new: &str| {
                attempt(&old, &convert_apart(&compiled(kind, new).info, &|_| false), &bench, &mut Proof::default())
            };
            assert!(faults(body).is_empty(), "{body}");
            let changed = body.replace(from, to).replace("request.object.'", "'request.object.");
            let found = faults(&changed);
            assert!(
                found.first().is_some_and(|fault| fault.reason.contains(reason) && fault.probe.is_some()),
                "{changed}"
            );
        }
    }
}
