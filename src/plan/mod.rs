//! Policies compiled into rules that are ready to run, indexed by kind.

pub(crate) mod classic;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::kube::Resource;
use crate::policy::{self, PolicyInfo, RuleInfo};
use crate::source::Diagnostic;
use crate::value::{Path, Str};
use crate::yaml;
use classic::Rule;

#[derive(Debug)]
pub(crate) struct CompiledPolicy {
    pub(crate) info: Arc<PolicyInfo>,
    rules: Vec<Rule>,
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
        if problems.is_empty() { Ok(Self { rules: Rule::compile_all(&info), info }) } else { Err(problems) }
    }
}

#[derive(Debug)]
pub(crate) struct Plan {
    policies: Vec<Arc<PolicyInfo>>,
    /// By phase, and in load order within a phase.
    rules: Vec<Rule>,
    /// For each kind that a rule names, the rules that may match it.
    by_kind: FxHashMap<Str, Vec<usize>>,
    /// The rules that may match a kind that no rule names.
    for_any_kind: Vec<usize>,
}

impl Plan {
    pub(crate) fn new(compiled: Vec<CompiledPolicy>) -> Self {
        let policies = compiled.iter().map(|policy| policy.info.clone()).collect();
        let mut rules: Vec<Rule> = compiled.into_iter().flat_map(|policy| policy.rules).collect();
        rules.sort_by_cached_key(|rule| rule.info.phase);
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
        Self { policies, rules, by_kind, for_any_kind }
    }

    pub(crate) fn policies(&self) -> impl Iterator<Item = &Arc<PolicyInfo>> {
        self.policies.iter()
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &Arc<RuleInfo>> {
        self.rules.iter().map(|rule| &rule.info)
    }

    /// The rules that may match an object of `kind`, in the order that they run.
    pub(crate) fn rules_for(&self, kind: &str) -> impl Iterator<Item = &Rule> + use<'_> {
        self.by_kind.get(kind).unwrap_or(&self.for_any_kind).iter().filter_map(|index| self.rules.get(*index))
    }
}
