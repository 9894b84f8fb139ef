//! Feeds generated objects back in as triggers, until nothing more follows.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Engine;
use super::outcome::{Outcome, RuleResult, Target, TargetAction, Verdict};
use super::targets::NODE_BYTES;
use crate::cluster::Client;
use crate::kube::{Identity, Resource};
use crate::policy::{PolicyInfo, RuleInfo};
use crate::source::{Document, Origin, Place, Rendered, Traced, Tracer};
use crate::value::{MAX_DEPTH, Path, Str, Value};
use crate::yaml;

/// The longest chain, and the most objects, that may follow from one trigger.
const MAX_GENERATIONS: usize = 32;
const MAX_OBJECTS: usize = 10_000;
/// The most that those objects may weigh together, with each value at about its size in memory.
const MAX_BYTES: usize = 32 << 20;

/// The pairs of a policy and an object that have run, each at its version.
#[derive(Default)]
struct Processed(FxHashSet<(PolicyVersion, ObjectVersion)>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct PolicyVersion(Str, Version);

#[derive(Clone, PartialEq, Eq, Hash)]
struct ObjectVersion(Identity, Version);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Version {
    Stated(Str),
    Content(u64),
}

impl Processed {
    /// Records that `policies` run on `object`, and returns those that have not done so before.
    fn claim<'a>(
        &mut self,
        policies: impl Iterator<Item = &'a Arc<PolicyInfo>>,
        object: &Value,
    ) -> Vec<&'a Arc<PolicyInfo>> {
        let object = ObjectVersion(Identity::of(object), Version::of(object));
        let pair =
            |policy: &PolicyInfo| (PolicyVersion(policy.key.clone(), Version::of(policy.written())), object.clone());
        let fresh = policies.map(|policy| (policy, pair(policy))).filter(|(_, pair)| !self.0.contains(pair));
        let (policies, pairs): (Vec<_>, Vec<_>) = fresh.unzip();
        self.0.extend(pairs);
        policies
    }
}

impl Version {
    fn of(object: &Value) -> Self {
        match object.field("metadata").field("resourceVersion").text() {
            "" => Self::Content(content_hash(object)),
            stated => Self::Stated(stated.into()),
        }
    }
}

/// The order of keys does not count.
fn content_hash(value: &Value) -> u64 {
    fn hash(parts: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        parts.hash(&mut hasher);
        hasher.finish()
    }
    let content = match value {
        Value::Map(map) => {
            map.entries().iter().map(|(key, child)| hash((key, content_hash(child)))).fold(0, u64::wrapping_add)
        }
        Value::List(items) => items.iter().fold(0, |earlier, item| hash((earlier, content_hash(item)))),
        scalar => hash((scalar.as_str(), scalar.as_bool(), scalar.as_i64(), scalar.as_f64().map(f64::to_bits))),
    };
    hash((value.type_name(), content))
}

/// A generated object, evaluated as a trigger.
pub(crate) struct Consequence {
    /// Its origin is its own YAML, since no file holds it.
    pub(crate) resource: Resource,
    pub(crate) outcome: Outcome,
    /// How it came about: `trigger -> [policy/rule] target -> ...`.
    pub(crate) chain: String,
}

impl Engine<'_> {
    /// Evaluates all that follows from `outcome`, which came from `cluster`, each object before those that it leads to.
    pub(crate) fn cascade(&self, trigger: &Resource, outcome: &Outcome, cluster: &Client<'_>) -> Vec<Consequence> {
        let mut cascade = Cascade {
            engine: self,
            trigger: &trigger.origin,
            cluster,
            processed: Processed::default(),
            found: Vec::new(),
            room: Some(MAX_BYTES),
        };
        if generated(outcome).next().is_some() {
            let policies = self
                .plan
                .policies()
                .filter(|policy| outcome.results.iter().any(|result| Arc::ptr_eq(&result.rule.policy, policy)));
            cascade.processed.claim(policies, &trigger.value);
        }
        if let Err(runaway) = cascade.follow(outcome, &outcome.identity.to_string(), 1) {
            cascade.found.push(*runaway);
        }
        cascade.found
    }
}

struct Cascade<'a> {
    engine: &'a Engine<'a>,
    trigger: &'a Origin,
    cluster: &'a Client<'a>,
    processed: Processed,
    found: Vec<Consequence>,
    /// What is left of `MAX_BYTES`.
    room: Option<usize>,
}

impl Cascade<'_> {
    /// Goes depth first, so that a loop that branches meets the limit along one chain.
    fn follow(&mut self, outcome: &Outcome, chain: &str, generation: usize) -> Result<(), Box<Consequence>> {
        let charge = |room, (_, target): (_, &Target)| target.after.room_after(room, NODE_BYTES, MAX_DEPTH);
        self.room = self.room.and_then(|room| generated(outcome).try_fold(room, charge));
        for (rule, target) in generated(outcome) {
            let policies = self.processed.claim(self.engine.plan.policies(), &target.after);
            if policies.is_empty() {
                continue;
            }
            let identity = Identity::of(&target.after);
            let chain = format!("{chain} -> [{}/{}] {identity}", rule.policy.key, rule.name);
            let resource = as_resource(&identity, &target.after, self.trigger);
            if let Some(limit) = self.exceeded_limit(generation) {
                let error = Verdict::error(format!("the cascade does not end within {limit}: {chain}")).of(rule);
                let outcome = Outcome { identity, results: vec![error], ..Outcome::default() };
                return Err(Box::new(Consequence { resource, outcome, chain }));
            }
            let is_fresh = |rule: &RuleInfo| policies.iter().any(|policy| Arc::ptr_eq(policy, &rule.policy));
            let replaced = target.before.clone().unwrap_or_default();
            let outcome = self.engine.run_with(&resource, Some(&replaced), self.cluster, &is_fresh, None);
            if let Some(patched) = outcome.mutated() {
                // It fails only if a mutation has renamed the object, which leaves the stored one as it was.
                let _ = self.cluster.update(patched);
            }
            self.found.push(Consequence { resource, outcome: outcome.clone(), chain: chain.clone() });
            self.follow(&outcome, &chain, generation + 1)?;
        }
        Ok(())
    }

    fn exceeded_limit(&self, generation: usize) -> Option<String> {
        if generation > MAX_GENERATIONS {
            Some(format!("{MAX_GENERATIONS} generations"))
        } else if self.room.is_none() {
            Some(format!("{} MiB", MAX_BYTES >> 20))
        } else {
            (self.found.len() >= MAX_OBJECTS).then(|| format!("{MAX_OBJECTS} objects"))
        }
    }
}

fn generated(outcome: &Outcome) -> impl Iterator<Item = (&Arc<RuleInfo>, &Target)> {
    let is_generated = |target: &Target| matches!(target.action, TargetAction::Create | TargetAction::Update);
    outcome
        .targets()
        .filter(move |(_, target)| is_generated(target))
        .map(|(RuleResult { rule, .. }, target)| (rule, target))
}

fn as_resource(identity: &Identity, object: &Value, trigger: &Origin) -> Resource {
    let mut text = String::new();
    yaml::emit(object, &mut text);
    let in_target =
        |own: &Rendered| Rendered { target: own.target.clone(), tracer: Arc::new(Generated(trigger.clone())) };
    let rendered = trigger.document.rendered.as_ref().map(in_target);
    let document = Document { rendered, ..Document::whole(&format!("<generated {identity}>"), text) };
    Resource { value: object.clone(), origin: Origin::of(Arc::new(document)) }
}

/// What follows from a rendered trigger belongs to the same target, and is placed at that trigger.
#[derive(Debug)]
struct Generated(Origin);

impl Tracer for Generated {
    fn home(&self, _: &Value) -> Place {
        yaml::start(&self.0)
    }

    fn field(&self, _: &Value, _: &Path) -> Option<Traced> {
        None
    }
}
