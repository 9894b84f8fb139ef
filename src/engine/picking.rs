//! Runs the rules that a `Filter` picks, so that each gives the result that it gives in a whole run.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outcome::{DROPPED_ITEMS, Mutated};
use super::record::Recorder;
use super::{Engine, Outcome, RuleResult};
use crate::cluster::Client;
use crate::kube::Resource;
use crate::plan::{BoundRule, Filter, Plan};
use crate::policy::{Phase, RuleInfo};
use crate::value::Value;

/// The rules that are not picked, by their addresses.
#[derive(Default)]
pub(super) struct Unpicked(FxHashMap<usize, Role>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Idle,
    /// It runs unreported, since a picked rule may depend on it.
    Silent,
}

fn address(rule: &RuleInfo) -> usize {
    std::ptr::from_ref(rule).addr()
}

impl Unpicked {
    pub(super) fn of(plan: &Plan, filter: &Filter) -> Self {
        let role = |rule: &BoundRule| {
            let mutates = rule.info().phase <= Phase::VerifyImages && !rule.info().has_targets();
            (address(rule.info()), if mutates || rule.ends_policy() { Role::Silent } else { Role::Idle })
        };
        Self(plan.bound_rules().iter().filter(|rule| !filter.picks(rule.info())).map(role).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, rule: &RuleInfo) -> bool {
        self.0.contains_key(&address(rule))
    }
}

impl Engine<'_> {
    /// The rules that the filter leaves out, whose silence says nothing about a resource.
    pub(crate) fn unpicked(&self) -> impl Iterator<Item = &Arc<RuleInfo>> {
        self.plan.rules().take_while(|_| !self.unpicked.is_empty()).filter(|rule| self.unpicked.has(rule))
    }

    /// Gives `rules` the results that `evaluate` gives them, and runs no other rule that they cannot depend on.
    pub(crate) fn evaluate_only(&self, resource: &Resource, rules: &[&RuleInfo]) -> Outcome {
        let mut wanted: FxHashSet<_> = rules.iter().map(|rule| address(rule)).collect();
        let policies: FxHashSet<_> = rules.iter().map(|rule| Arc::as_ptr(&rule.policy).addr()).collect();
        let may_end =
            |rule: &&BoundRule| rule.ends_policy() && policies.contains(&Arc::as_ptr(&rule.info().policy).addr());
        wanted.extend(self.plan.bound_rules().iter().filter(may_end).map(|rule| address(rule.info())));
        // From validation on, only the later phases write to the cluster.
        let writes = rules.iter().any(|rule| rule.phase > Phase::Validate);
        let only = |rule: &RuleInfo| writes || rule.phase < Phase::Validate || wanted.contains(&address(rule));
        self.run_with(resource, None, &self.client(), &only, None)
    }

    /// Runs the rules that pass `only`. For `background`, see `Trigger`.
    /// Rules judge the object with every mutation, while `patched` has only those that are picked.
    pub(super) fn run_with(
        &self,
        resource: &Resource,
        background: Option<&Value>,
        cluster: &Client<'_>,
        only: &dyn Fn(&RuleInfo) -> bool,
        recorder: Option<Recorder<'_>>,
    ) -> Outcome {
        if self.unpicked.is_empty() {
            return self.run_rules(resource, background, cluster, only, recorder);
        }
        let is_needed = |rule: &RuleInfo| only(rule) && self.unpicked.0.get(&address(rule)) != Some(&Role::Idle);
        let mut outcome = self.run_rules(resource, background, cluster, &is_needed, recorder);
        let changes: Vec<_> = outcome.results.iter().filter(|result| result.change().is_some()).cloned().collect();
        if changes.iter().any(|change| self.unpicked.has(&change.rule)) {
            let has_changed = |rule: &RuleInfo| {
                !self.unpicked.has(rule) && changes.iter().any(|change| std::ptr::eq(&*change.rule, rule))
            };
            let unobserved = Engine {
                meter: None,
                explain: None,
                unpicked: Unpicked::default(),
                listed: self.listed.clone(),
                ..*self
            };
            let picked = unobserved.run_rules(resource, background, cluster, &has_changed, None);
            outcome.notices.retain(|notice| notice.code != DROPPED_ITEMS);
            outcome.notices.extend(picked.notices.into_iter().filter(|notice| notice.code == DROPPED_ITEMS));
            let object = std::mem::replace(&mut outcome.patched, picked.patched);
            outcome.fully_mutated = object.map(|object| Box::new(Mutated { object, changes }));
        }
        let is_picked = |result: &&RuleResult| !self.unpicked.has(&result.rule);
        outcome.explanations.retain(|explanation| !self.unpicked.has(&explanation.rule));
        for explanation in &mut outcome.explanations {
            let start = outcome.results.iter().take(explanation.results.start).filter(is_picked).count();
            explanation.results = start..start + explanation.results.len();
        }
        outcome.results.retain(|result| is_picked(&result));
        outcome
    }
}
