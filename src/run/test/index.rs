//! Finds the rules, objects and results that an entry may mean, without a look at all the others.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::cleaned;
use crate::cluster::Snapshot;
use crate::engine::RuleResult;
use crate::kube::{Identity, Resource};
use crate::plan::Plan;
use crate::policy::RuleInfo;
use crate::report::test::Evaluation;
use crate::value::{Arrange, Str, ordered};

/// Places in a list of objects, by name and then by namespace.
#[derive(Default)]
pub(super) struct ByName {
    places: FxHashMap<Str, FxHashMap<Str, Vec<usize>>>,
    has_payloads: bool,
}

impl ByName {
    fn add(&mut self, Identity { api_version, namespace, name, .. }: &Identity, place: usize) {
        let mut add =
            |name: Str| self.places.entry(name).or_default().entry(namespace.clone()).or_default().push(place);
        add(name.clone());
        if api_version.is_empty() {
            add(as_path(name));
            self.has_payloads = true;
        }
    }

    /// In order. An empty `namespace` is any, and an object that has none is in all.
    pub(super) fn get(&self, namespace: &str, name: &str) -> Vec<usize> {
        let (Some(spread), mut found) = (self.places.get(name), Vec::new()) else { return Vec::new() };
        match namespace {
            "" => spread.values().for_each(|list| found.extend_from_slice(list)),
            _ => [namespace, ""].iter().flat_map(|it| spread.get(*it)).for_each(|list| found.extend_from_slice(list)),
        }
        if found.len() > 1 { ordered(found.into_iter()) } else { found }
    }

    /// For `name`, `namespace/name`, or the path of a payload.
    pub(super) fn get_written(&self, text: &str) -> Vec<usize> {
        let (namespace, name) = text.split_once('/').unwrap_or(("", text));
        let found = self.get(namespace, name);
        if self.has_payloads { ordered(found.into_iter().chain(self.get("", &as_path(text)))) } else { found }
    }
}

fn as_path(name: &str) -> Str {
    cleaned(name.as_ref()).to_string_lossy().into()
}

/// The objects of `targetResources`.
pub(super) struct Targets {
    pub(super) all: Vec<Identity>,
    pub(super) named: ByName,
}

impl Targets {
    pub(super) fn new(objects: &[Resource], snapshot: &Snapshot<'_>) -> Self {
        let all: Vec<_> = objects.iter().map(|object| snapshot.identity_of(&object.value)).collect();
        let mut named = ByName::default();
        all.iter().enumerate().for_each(|(place, identity)| named.add(identity, place));
        Self { all, named }
    }
}

/// The evaluations of one operation.
pub(super) struct Evaluations<'a> {
    pub(super) all: &'a [Evaluation],
    /// Each under the name of its object, and those of its targets.
    pub(super) named: ByName,
    /// For each, the address of each result's rule with the result's place, in order.
    by_rule: Vec<OnceCell<Vec<(usize, usize)>>>,
}

impl<'a> Evaluations<'a> {
    pub(super) fn new(all: &'a [Evaluation], snapshot: &Snapshot<'_>) -> Self {
        let mut named = ByName::default();
        for (place, Evaluation { resource, outcome }) in all.iter().enumerate() {
            named.add(&outcome.identity, place);
            if resource.value.field("metadata").field("name").text().is_empty() {
                named.add(&Identity { name: "".into(), ..outcome.identity.clone() }, place);
            }
            outcome.targets().for_each(|(_, target)| named.add(&snapshot.identity_of(&target.after), place));
        }
        Self { all, named, by_rule: vec![OnceCell::new(); all.len()] }
    }

    /// The results that `rules` have in the evaluation at `place`, in order.
    pub(super) fn results(&self, place: usize, rules: &[&RuleInfo]) -> Vec<&'a RuleResult> {
        let Some((evaluation, by_rule)) = self.all.get(place).zip(self.by_rule.get(place)) else { return Vec::new() };
        let results = &evaluation.outcome.results;
        let by_rule = by_rule.get_or_init(|| {
            let mut pairs: Vec<_> = results.iter().map(|result| Arc::as_ptr(&result.rule).addr()).zip(0..).collect();
            pairs.arrange();
            pairs
        });
        let of_rule = |rule: &&RuleInfo| {
            let address = std::ptr::from_ref(*rule).addr();
            let from = by_rule.iter().skip(by_rule.partition_point(|(other, _)| *other < address));
            from.take_while(move |(other, _)| *other == address).map(|(_, index)| *index)
        };
        ordered(rules.iter().flat_map(of_rule)).into_iter().filter_map(|index| results.get(index)).collect()
    }
}

pub(super) struct Rules<'a> {
    /// The key and the name of each policy.
    policies: FxHashSet<&'a str>,
    /// By the policy's key or name, and by each name of the rule. `None` has them all.
    named: FxHashMap<(&'a str, Option<&'a str>), Vec<&'a RuleInfo>>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let policies = plan.policies().flat_map(|policy| [policy.key.as_str(), policy.name.as_str()]).collect();
        let mut named: FxHashMap<_, Vec<&RuleInfo>> = FxHashMap::default();
        for rule in plan.rules() {
            let (policy, authored) = (&rule.policy, Some(rule.authored_name()).filter(|name| *name != rule.name));
            for policy in [policy.name.as_str()].into_iter().chain(Some(&*policy.key).filter(|key| *key != policy.name))
            {
                for name in [None, Some(rule.name.as_str())].into_iter().chain(authored.map(Some)) {
                    named.entry((policy, name)).or_default().push(rule);
                }
            }
        }
        Self { policies, named }
    }

    pub(super) fn has_policy(&self, key_or_name: &str) -> bool {
        self.policies.contains(key_or_name)
    }

    pub(super) fn get<'s>(&'s self, policy: &'s str, name: Option<&'s str>) -> &'s [&'s RuleInfo] {
        self.named.get(&(policy, name)).map_or(&[], Vec::as_slice)
    }
}
