//! Policies compiled into rules that are ready to run, indexed by kind.

pub(crate) mod cel;
pub(crate) mod classic;
mod exceptions;
mod schedule;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use exceptions::{CelTerms, Exception};

use crate::kube::{Identity, Resource};
use crate::policy::{self, Phase, PolicyInfo, RuleInfo};
use crate::source::Diagnostic;
use crate::value::{Path, Str};
use crate::yaml;
use cel::Binding;
use exceptions::RuleExceptions;

/// A rule of either family. Clones share it, so one policy can serve many plans.
#[derive(Clone, Debug)]
pub(crate) enum Rule {
    Classic(Arc<classic::Rule>),
    Cel(Arc<cel::Rule>),
}

/// A policy with its rules, or a binding, which has none.
#[derive(Clone, Debug)]
pub(crate) struct CompiledPolicy {
    pub(crate) info: Arc<PolicyInfo>,
    rules: Vec<Rule>,
    binding: Option<Arc<Binding>>,
}

impl CompiledPolicy {
    pub(crate) fn compile(policy: &Resource) -> Result<Self, Vec<Diagnostic>> {
        let info = Arc::new(PolicyInfo::of(policy));
        let accept = |problems: Vec<Diagnostic>| if problems.is_empty() { Ok(()) } else { Err(problems) };
        let mut compiled = Self { info: info.clone(), rules: Vec::new(), binding: None };
        if matches!(info.kind.as_str(), "ClusterPolicy" | "Policy") {
            let rules = classic::Rule::compile_all(&info);
            let mut problems = policy::check::classic(policy);
            for problem in rules.iter().flat_map(classic::Rule::cel_problems) {
                if !problems.contains(problem) {
                    problems.push(problem.clone());
                }
            }
            accept(problems)?;
            compiled.rules = rules.into_iter().map(|rule| Rule::Classic(rule.into())).collect();
            return Ok(compiled);
        }
        let structure = policy::schema::check(policy).ok_or_else(|| vec![unknown_kind(policy)])?;
        if let Some(kind) = cel::Kind::of(&info.kind) {
            let rules = cel::Rule::compile_all(&info, kind);
            // What follows from a misspelt field would only bury it.
            accept(structure)?;
            compiled.rules = rules?.into_iter().map(|rule| Rule::Cel(rule.into())).collect();
        } else if info.kind.ends_with("CleanupPolicy") {
            accept(structure)?;
            compiled.rules = vec![Rule::Classic(classic::Rule::compile_cleanup(&info)?.into())];
        } else if info.kind.ends_with("AdmissionPolicyBinding") {
            accept(structure)?;
            compiled.binding = Some(Binding::compile(policy).into());
        } else {
            return Err(vec![unknown_kind(policy)]);
        }
        Ok(compiled)
    }
}

fn unknown_kind(policy: &Resource) -> Diagnostic {
    let Identity { kind, api_version, .. } = Identity::of(&policy.value);
    Diagnostic::error("not-a-policy", format!("`{kind}` of `{api_version}` is not a kind of policy"))
        .at(yaml::locate(&policy.origin, &Path::of_keys(&["kind"])).value)
        .with_help(
            "check the spelling of both, as in `apiVersion: policies.kyverno.io/v1` and `kind: ValidatingPolicy`",
        )
}

/// A rule, with the exceptions and bindings that name it in one plan.
#[derive(Debug)]
pub(crate) struct BoundRule {
    pub(crate) rule: Rule,
    pub(crate) exceptions: RuleExceptions,
    pub(crate) bindings: Vec<Arc<Binding>>,
}

impl BoundRule {
    pub(crate) fn info(&self) -> &Arc<RuleInfo> {
        match &self.rule {
            Rule::Classic(rule) => &rule.info,
            Rule::Cel(rule) => &rule.info,
        }
    }

    /// Within a phase, upstream runs classic policies, then Kubernetes' own, then Kyverno's CEL kinds.
    fn rank(&self) -> (Phase, u8) {
        let family = if let Rule::Cel(rule) = &self.rule { 2 - u8::from(rule.kind.is_admission()) } else { 0 };
        (self.info().phase, family)
    }

    /// The kinds that it can match, or `None` if they cannot be listed.
    fn kind_names(&self) -> Option<Vec<Str>> {
        match &self.rule {
            // A cleanup policy has a result for every resource.
            Rule::Classic(rule) if rule.info.phase == Phase::Delete => None,
            Rule::Classic(rule) => rule.matches.kind_names(),
            Rule::Cel(rule) => rule.constraints.as_ref()?.kind_names(),
        }
    }
}

/// Gives `binding` to the rules of its policy, or the warning that there are none.
fn bind(binding: &Arc<Binding>, rules: &mut [BoundRule]) -> Option<Diagnostic> {
    let (kind, name) = binding.policy();
    let mut bound =
        rules.iter_mut().filter(|rule| rule.info().policy.kind == kind && rule.info().policy.name == name).peekable();
    let is_unused = bound.peek().is_none();
    bound.for_each(|rule| rule.bindings.push(binding.clone()));
    is_unused.then(|| {
        let place = yaml::locate(&binding.source.origin, &Path::of_keys(&["spec", "policyName"])).value;
        Diagnostic::warning(
            "unknown-policy",
            format!("the binding names no loaded policy: there is no {kind} `{name}`"),
        )
        .at(place)
    })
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
    /// About exceptions and bindings that cannot do what was meant.
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Plan {
    pub(crate) fn new(compiled: Vec<CompiledPolicy>, mut exceptions: Vec<Arc<Exception>>) -> Self {
        let policies =
            compiled.iter().filter(|policy| policy.binding.is_none()).map(|policy| policy.info.clone()).collect();
        let bindings: Vec<_> = compiled.iter().filter_map(|policy| policy.binding.clone()).collect();
        let unbound = |rule| BoundRule { rule, exceptions: RuleExceptions::default(), bindings: Vec::new() };
        let mut rules: Vec<_> = compiled.into_iter().flat_map(|policy| policy.rules).map(unbound).collect();
        rules.sort_by_cached_key(BoundRule::rank);
        exceptions.sort_by(|left, right| order(&left.identity).cmp(&order(&right.identity)));
        let mut warnings = exceptions::bind(&mut rules, &exceptions);
        warnings.extend(bindings.iter().filter_map(|binding| bind(binding, &mut rules)));
        let mut by_kind: FxHashMap<Str, Vec<usize>> = FxHashMap::default();
        let mut for_any_kind = Vec::new();
        for (index, rule) in rules.iter().enumerate() {
            let Some(kinds) = rule.kind_names() else {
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
        self.rules.iter().map(BoundRule::info)
    }

    /// The rules that may match an object of `kind`, and the written ones that none of those stands in for.
    pub(crate) fn rules_to_explain(&self, kind: &str) -> Vec<&BoundRule> {
        let written = |rule: &BoundRule| (Arc::as_ptr(&rule.info().policy), rule.info().path.clone());
        let mut covered: FxHashSet<_> = self.rules_for(kind).map(written).collect();
        let listed: FxHashSet<_> = self.rules_for(kind).map(std::ptr::from_ref).collect();
        // A written rule comes before its autogen copies.
        self.rules
            .iter()
            .filter(|rule| listed.contains(&std::ptr::from_ref(*rule)) || covered.insert(written(rule)))
            .collect()
    }

    /// The rules that may match an object of `kind`, in the order that they run.
    pub(crate) fn rules_for(&self, kind: &str) -> impl Iterator<Item = &BoundRule> + use<'_> {
        self.by_kind.get(kind).unwrap_or(&self.for_any_kind).iter().filter_map(|index| self.rules.get(*index))
    }
}

fn order(exception: &Identity) -> (&str, &str) {
    (&exception.namespace, &exception.name)
}
