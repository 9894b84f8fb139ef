//! Policies compiled into rules that are ready to run, indexed by kind.

pub(crate) mod cel;
pub(crate) mod classic;
mod exceptions;
mod filter;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use exceptions::{CelTerms, Exception, Fact};
pub(crate) use filter::{Filter, SEVERITIES, names_rule, severity_rank};

use crate::kube::{Identity, Resource};
use crate::policy::model::{Faults, Mark, Spec};
use crate::policy::{Phase, PolicyInfo, RuleInfo, autogen};
use crate::source::Diagnostic;
use crate::value::{Arrange, Str};
use cel::Binding;
use exceptions::RuleExceptions;

/// With policies in more namespaces than this, a resource meets only those of its own.
const MANY_NAMESPACES: usize = 16;
const CLUSTER_WIDE: &str = "";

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
        let (info, mut faults) = PolicyInfo::decode(policy);
        let compiled = Self::of(&info, &mut faults);
        faults.unless_refused(compiled, &policy.origin)
    }

    /// The policy with only those of its classic rules that are `wanted`.
    pub(crate) fn with_rules(&self, wanted: &dyn Fn(&RuleInfo) -> bool) -> Self {
        let mut part = self.clone();
        part.rules.retain(|rule| matches!(rule, Rule::Classic(own) if wanted(&own.info)));
        part
    }

    /// Adds the faults in its CEL to `faults`. It must not run if there are any.
    pub(crate) fn of(info: &Arc<PolicyInfo>, faults: &mut Faults) -> Self {
        let mut compiled = Self { info: info.clone(), rules: Vec::new(), binding: None };
        let classic = |rule: classic::Rule| Rule::Classic(rule.into());
        match &info.model.spec {
            Spec::Classic(spec) => compiled.rules.extend(classic::Rule::compile_all(info, spec, faults).map(classic)),
            Spec::Cleanup(spec) => compiled.rules.push(classic(classic::Rule::compile_cleanup(info, spec))),
            Spec::Cel(policy) => {
                compiled.rules.extend(cel::Rule::compile_all(info, policy, faults).map(|rule| Rule::Cel(rule.into())));
            }
            Spec::Binding(spec) => compiled.binding = Some(Binding::compile(info, spec).into()),
            Spec::Exception(_) | Spec::CelException(_) | Spec::Unknown => {}
        }
        compiled
    }
}

/// Says that a policy, an exception or a binding cannot do what was meant.
#[derive(Debug)]
pub(crate) struct Warning {
    pub(crate) diagnostic: Diagnostic,
    /// The policy that it names, if the cause is that this is not loaded.
    pub(crate) absent_policy: Option<Str>,
}

impl Warning {
    fn at(owner: &PolicyInfo, mark: Mark<'_>, diagnostic: Diagnostic) -> Self {
        Self { diagnostic: mark.place(diagnostic, &owner.origin), absent_policy: None }
    }

    fn for_want_of(self, policy: &str) -> Self {
        Self { absent_policy: Some(policy.into()), ..self }
    }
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

    /// Whether the later rules of its policy run only if it does not apply.
    pub(crate) fn ends_policy(&self) -> bool {
        matches!(&self.rule, Rule::Classic(own) if own.ends_policy)
    }

    /// Whether the API server runs it, and not Kyverno.
    pub(crate) fn is_native(&self) -> bool {
        matches!(&self.rule, Rule::Cel(own) if own.kind.is_admission())
    }

    /// Within a phase, upstream runs classic policies, then Kubernetes' own, then Kyverno's CEL kinds.
    fn rank(&self) -> (Phase, u8) {
        let family = if let Rule::Cel(rule) = &self.rule { 2 - u8::from(rule.kind.is_admission()) } else { 0 };
        (self.info().phase, family)
    }

    /// Its policy's namespace, if it has nothing to say outside that.
    fn only_namespace(&self) -> Option<&Str> {
        let is_for_payloads = matches!(&self.rule, Rule::Cel(rule) if rule.constraints.is_none());
        (self.info().phase != Phase::Delete && !is_for_payloads).then(|| &self.info().policy.namespace)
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

/// The positions of the rules of the CEL kinds, by their policy's kind and name.
type CelRules = FxHashMap<(Str, Str), Vec<usize>>;

fn cel_rules(rules: &[BoundRule]) -> CelRules {
    let mut positions = CelRules::default();
    for (position, rule) in rules.iter().enumerate().filter(|(_, rule)| matches!(rule.rule, Rule::Cel(_))) {
        let policy = &rule.info().policy;
        positions.entry((Str::new(&policy.kind), Str::new(&policy.name))).or_default().push(position);
    }
    positions
}

/// Gives `binding` to the rules of its policy, or the warning that there are none.
fn bind(binding: &Arc<Binding>, rules: &mut [BoundRule], named: &CelRules) -> Option<Warning> {
    let (kind, name) = (binding.info.kind.trim_end_matches("Binding"), &binding.policy_name);
    let positions = named.get(&(kind.into(), name.to_str()));
    for position in positions.into_iter().flatten() {
        rules.get_mut(*position).into_iter().for_each(|rule| rule.bindings.push(binding.clone()));
    }
    let is_unused = positions.is_none();
    is_unused.then(|| {
        let message = format!("the binding names no loaded policy: there is no {kind} `{name}`");
        Warning::at(&binding.info, Mark::Value(name), Diagnostic::warning("unknown-policy", message)).for_want_of(name)
    })
}

fn unknown_controllers(policy: &PolicyInfo) -> impl Iterator<Item = Warning> {
    policy.cel().into_iter().flat_map(autogen::cel::unknown_controllers).map(|name| {
        let message = format!("`{name}` gets no autogen copy, here or in a cluster");
        let help =
            "name a built-in controller by its plural, such as `deployments`; a custom one needs a policy of its own";
        Warning::at(policy, Mark::Value(name), Diagnostic::warning("unknown-controller", message).with_help(help))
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
    /// The rules that see only one namespace, by that. The others are under `CLUSTER_WIDE`.
    by_namespace: FxHashMap<Str, Vec<usize>>,
    /// By namespace, then name.
    exceptions: Vec<Arc<Exception>>,
    pub(crate) warnings: Vec<Warning>,
}

impl Plan {
    pub(crate) fn new(compiled: Vec<CompiledPolicy>, mut exceptions: Vec<Arc<Exception>>) -> Self {
        let policies: Vec<Arc<PolicyInfo>> =
            compiled.iter().filter(|policy| policy.binding.is_none()).map(|policy| policy.info.clone()).collect();
        let bindings: Vec<_> = compiled.iter().filter_map(|policy| policy.binding.clone()).collect();
        let unbound = |rule| BoundRule { rule, exceptions: RuleExceptions::default(), bindings: Vec::new() };
        let mut rules: Vec<_> = compiled.into_iter().flat_map(|policy| policy.rules).map(unbound).collect();
        rules.arrange_by_key(BoundRule::rank);
        exceptions.arrange_by(|left, right| order(&left.identity).cmp(&order(&right.identity)));
        let named = if exceptions.is_empty() && bindings.is_empty() { CelRules::default() } else { cel_rules(&rules) };
        let mut warnings = exceptions::bind(&mut rules, &named, &exceptions);
        warnings.extend(bindings.iter().filter_map(|binding| bind(binding, &mut rules, &named)));
        warnings.extend(policies.iter().flat_map(|policy| unknown_controllers(policy)));
        let mut by_kind: FxHashMap<Str, Vec<usize>> = FxHashMap::default();
        let mut for_any_kind = Vec::new();
        let mut by_namespace: FxHashMap<Str, Vec<usize>> = FxHashMap::default();
        for (index, rule) in rules.iter().enumerate() {
            by_namespace.entry(rule.only_namespace().cloned().unwrap_or_default()).or_default().push(index);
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
        Self { policies, rules, by_kind, for_any_kind, by_namespace, exceptions, warnings }
    }

    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.warnings.iter().map(|warning| warning.diagnostic.clone())
    }

    pub(crate) fn has_exception(&self, identity: &Identity) -> bool {
        self.exceptions.binary_search_by_key(&order(identity), |exception| order(&exception.identity)).is_ok()
    }

    pub(crate) fn policies(&self) -> impl Iterator<Item = &Arc<PolicyInfo>> {
        self.policies.iter()
    }

    pub(crate) fn bound_rules(&self) -> &[BoundRule] {
        &self.rules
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
        self.places_for(kind).iter().filter_map(|index| self.rules.get(*index))
    }

    /// As `rules_for`, less the rules of other namespaces. `None` if those are too few to be worth sorting out.
    pub(crate) fn rules_within(&self, kind: &str, namespace: &str) -> Option<Vec<&BoundRule>> {
        let by_namespace = Some(&self.by_namespace).filter(|all| all.len() > MANY_NAMESPACES)?;
        let own = by_namespace.get(namespace).filter(|_| namespace != CLUSTER_WIDE);
        let (of_kind, near) = (self.places_for(kind), by_namespace.get(CLUSTER_WIDE).into_iter().chain(own).flatten());
        let mut places: Vec<_> = near.copied().filter(|index| of_kind.binary_search(index).is_ok()).collect();
        places.arrange();
        Some(places.into_iter().filter_map(|index| self.rules.get(index)).collect())
    }

    pub(crate) fn count_for(&self, kind: &str) -> usize {
        self.places_for(kind).len()
    }

    fn places_for(&self, kind: &str) -> &[usize] {
        self.by_kind.get(kind).unwrap_or(&self.for_any_kind)
    }
}

fn order(exception: &Identity) -> (&str, &str) {
    (&exception.namespace, &exception.name)
}
