//! Policies compiled into rules that are ready to run, indexed by kind.

pub(crate) mod classic;
mod exceptions;

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use exceptions::Exception;

use crate::kube::{Identity, Resource};
use crate::policy::{self, PolicyInfo, RuleInfo};
use crate::source::Diagnostic;
use crate::value::{Path, Str};
use crate::yaml;
use classic::Rule;
use exceptions::RuleExceptions;

/// Clones share their rules, so one policy can serve many plans.
#[derive(Clone, Debug)]
pub(crate) struct CompiledPolicy {
    pub(crate) info: Arc<PolicyInfo>,
    rules: Vec<Arc<Rule>>,
}

impl CompiledPolicy {
    pub(crate) fn compile(policy: &Resource) -> Result<Self, Vec<Diagnostic>> {
        let info = Arc::new(PolicyInfo::of(policy));
        let problems = match info.kind.as_str() {
            "ClusterPolicy" | "Policy" => {
                [policy::check::classic(policy), classic::unsupported_features(policy)].concat()
            }
            kind => {
                let place = yaml::locate(&policy.origin, &Path::of_keys(&["kind"])).value;
                vec![Diagnostic::error("unsupported", format!("`{kind}` is not supported yet")).at(place)]
            }
        };
        if problems.is_empty() {
            Ok(Self { rules: Rule::compile_all(&info).into_iter().map(Arc::new).collect(), info })
        } else {
            Err(problems)
        }
    }
}

/// A rule, with the exceptions that name it in one plan.
#[derive(Debug)]
pub(crate) struct BoundRule {
    rule: Arc<Rule>,
    pub(crate) exceptions: RuleExceptions,
}

impl Deref for BoundRule {
    type Target = Rule;

    fn deref(&self) -> &Rule {
        &self.rule
    }
}

#[derive(Debug)]
pub(crate) struct Plan {
    policies: Vec<Arc<PolicyInfo>>,
    /// By phase, and in load order within a phase.
    rules: Vec<BoundRule>,
    /// For each kind that a rule names, the rules that may match it.
    by_kind: FxHashMap<Str, Vec<usize>>,
    /// The rules that may match a kind that no rule names.
    for_any_kind: Vec<usize>,
    /// By namespace, then name.
    exceptions: Vec<Arc<Exception>>,
    /// About exceptions that cannot do what was meant.
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Plan {
    pub(crate) fn new(compiled: Vec<CompiledPolicy>, mut exceptions: Vec<Arc<Exception>>) -> Self {
        let policies = compiled.iter().map(|policy| policy.info.clone()).collect();
        let unbound = |rule| BoundRule { rule, exceptions: RuleExceptions::default() };
        let mut rules: Vec<_> = compiled.into_iter().flat_map(|policy| policy.rules).map(unbound).collect();
        rules.sort_by_cached_key(|rule| rule.info.phase);
        exceptions.sort_by(|left, right| order(&left.identity).cmp(&order(&right.identity)));
        let warnings = exceptions::bind(&mut rules, &exceptions);
        let mut by_kind: FxHashMap<Str, Vec<usize>> = FxHashMap::default();
        let mut for_any_kind = Vec::new();
        for (index, rule) in rules.iter().enumerate() {
            let Some(kinds) = rule.matches.kind_names() else {
                by_kind.values_mut().chain([&mut for_any_kind]).for_each(|list| list.push(index));
                continue;
            };
            for kind in kinds {
                let list = by_kind.entry(kind).or_insert_with(|| for_any_kind.clone());
                if list.last() != Some(&index) {
                    list.push(index);
                }
            }
        }
        Self { policies, rules, by_kind, for_any_kind, exceptions, warnings }
    }

    pub(crate) fn has_exception(&self, identity: &Identity) -> bool {
        self.exceptions.binary_search_by_key(&order(identity), |exception| order(&exception.identity)).is_ok()
    }

    pub(crate) fn policies(&self) -> impl Iterator<Item = &Arc<PolicyInfo>> {
        self.policies.iter()
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &Arc<RuleInfo>> {
        self.rules.iter().map(|rule| &rule.info)
    }

    /// The rules that may match an object of `kind`, in the order that they run.
    pub(crate) fn rules_for(&self, kind: &str) -> impl Iterator<Item = &BoundRule> + use<'_> {
        self.by_kind.get(kind).unwrap_or(&self.for_any_kind).iter().filter_map(|index| self.rules.get(*index))
    }
}

fn order(exception: &Identity) -> (&str, &str) {
    (&exception.namespace, &exception.name)
}
