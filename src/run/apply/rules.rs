//! Loads the policies and exceptions of a run once, and makes the plan for each of its clusters.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Options;
use super::memory::Memory;
use crate::engine::Settings;
use crate::kube::Resource;
use crate::plan::{CompiledPolicy, Exception, Plan};
use crate::policy::{PolicyInfo, RuleInfo, is_exception};
use crate::run::load::unused_values::Given;
use crate::run::load::{Cluster, compile, exceptions, settings};
use crate::source::Diagnostic;

pub(crate) struct Prepared {
    pub(crate) plans: Plans,
    pub(crate) settings: Settings,
    pub(crate) given: Given,
    /// What the context file adds to every cluster.
    pub(crate) existing: Vec<Resource>,
    pub(crate) problems: Vec<Diagnostic>,
    /// Documents among the policies that are none.
    pub(crate) skipped: usize,
}

pub(crate) struct Plans {
    common: Plan,
    /// For each cluster, its plan if it holds policies or exceptions of its own.
    own: Vec<Option<Plan>>,
}

impl Plans {
    /// One for each cluster.
    pub(crate) fn each(&self) -> impl Iterator<Item = &Plan> {
        self.own.iter().map(|own| own.as_ref().unwrap_or(&self.common))
    }

    fn distinct(&self) -> impl Iterator<Item = &Plan> {
        std::iter::once(&self.common).chain(self.own.iter().flatten())
    }

    pub(crate) fn policies(&self) -> impl Iterator<Item = &Arc<PolicyInfo>> {
        self.distinct().flat_map(Plan::policies)
    }

    /// Each once.
    pub(crate) fn rules(&self) -> impl Iterator<Item = &Arc<RuleInfo>> {
        let mut seen = FxHashSet::default();
        self.distinct().flat_map(Plan::rules).filter(move |rule| seen.insert(Arc::as_ptr(rule)))
    }

    /// An exception for all clusters has its use if any of them holds its policy.
    fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let has = |plan: &Plan, wanted: &Diagnostic| plan.warnings.iter().any(|own| own.diagnostic == *wanted);
        let own = || self.own.iter().flatten();
        let of_all = self.common.diagnostics().filter(move |warning| own().all(|plan| has(plan, warning)));
        of_all.chain(own().flat_map(Plan::diagnostics).filter(move |warning| !has(&self.common, warning)))
    }
}

/// What the flags name, as opposed to what a cluster holds.
struct Common<'a> {
    options: &'a Options,
    memory: Option<&'a Memory>,
    policies: Vec<CompiledPolicy>,
    exceptions: Vec<Arc<Exception>>,
}

/// The plans are empty if the values, the user or the context are unusable, since verdicts without them would mislead.
pub(super) fn prepare(options: &Options, clusters: &[Cluster], memory: Option<&Memory>) -> Prepared {
    let mut policies = compile::Policies::default();
    if !options.policies.is_empty() {
        policies = match memory {
            Some(memory) => memory.policies(options),
            None => compile::policies(&options.policies, &options.loader),
        };
    }
    prepare_with(policies, options, clusters, memory)
}

/// As `prepare`, with the policies of `options` compiled already.
pub(crate) fn prepare_with(
    policies: compile::Policies,
    options: &Options,
    clusters: &[Cluster],
    memory: Option<&Memory>,
) -> Prepared {
    let mut problems = Vec::new();
    let settings::Loaded { settings, given, existing, is_usable } = options.settings.load(&mut problems);
    problems.extend(policies.problems);
    let skipped = policies.skipped;

    let sources = &options.exceptions;
    let among_policies: Vec<_> = policies.exceptions.iter().filter(|_| sources.within_policies).collect();
    let mut common = Common { options, memory, policies: policies.compiled, exceptions: Vec::new() };
    common.exceptions = common.load_exceptions(sources, &among_policies, &mut problems);
    let mut own = Vec::new();
    if is_usable && (options.policies_within_resources || sources.within_resources) {
        options.loader.threads.in_order(
            clusters.iter(),
            |cluster| common.plan_of(cluster),
            |(plan, faults)| {
                own.push(plan);
                problems.extend(faults);
            },
        );
    }
    own.resize_with(clusters.len(), || None);
    if !is_usable {
        let plans = Plans { common: Plan::new(Vec::new(), Vec::new()), own };
        return Prepared { plans, settings, given, existing, problems, skipped };
    }
    let plans = Plans { common: Plan::new(common.policies, common.exceptions), own };
    problems.extend(plans.diagnostics());
    if options.policies_within_resources && options.policies.is_empty() && !problems.iter().any(Diagnostic::is_error) {
        problems.extend(lack_of_policies(options, clusters, &plans));
    }
    if let Some(explain) = options.explain.as_ref().filter(|explain| !plans.rules().any(|rule| explain.covers(rule))) {
        let problem = Diagnostic::error("unknown-rule", format!("`--explain={}` names no loaded rule", explain.0));
        problems.push(problem.with_help("give `POLICY` or `POLICY/RULE`; both take wildcards"));
    }
    // A share of the targets may lack the policies of the others.
    if !options.policies_within_resources || (options.files.is_none() && options.shard.is_none()) {
        problems.extend(settings.filter.problems(plans.rules().map(AsRef::as_ref)));
    }
    let unused = |object| sources.unused_among_policies(object, &plans.common);
    problems.extend(policies.exceptions.iter().filter_map(unused));
    Prepared { plans, settings, given, existing, problems, skipped }
}

impl Common<'_> {
    fn load_exceptions(
        &self,
        sources: &exceptions::Sources,
        found: &[&Resource],
        problems: &mut Vec<Diagnostic>,
    ) -> Vec<Arc<Exception>> {
        let loaded = match self.memory {
            Some(memory) => memory.exceptions(sources, self.options, found),
            None => sources.load(found.iter().copied(), &self.options.settings.namespace, &self.options.loader),
        };
        problems.extend(loaded.problems);
        loaded.compiled
    }

    fn plan_of(&self, cluster: &Cluster) -> (Option<Plan>, Vec<Diagnostic>) {
        let Options { policies_within_resources, exceptions: sources, .. } = self.options;
        // Each kind of policy, binding and exception has this in its name.
        let objects = cluster.resources.search(if *policies_within_resources { "Policy" } else { exceptions::KIND });
        let (mut policies, mut exceptions, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        if *policies_within_resources {
            let found = compile::among_resources(&objects, &self.policies);
            (policies, problems) = (found.compiled, found.problems);
        }
        let found: Vec<_> = objects.iter().filter(|it| sources.within_resources && is_exception(&it.value)).collect();
        if !found.is_empty() {
            let only_namespace = sources.only_namespace.clone();
            let sources = exceptions::Sources { paths: Vec::new(), only_namespace, ..*sources };
            exceptions = self.load_exceptions(&sources, &found, &mut problems);
        }
        let plan = || Plan::new([&self.policies[..], &policies].concat(), [&self.exceptions[..], &exceptions].concat());
        ((!policies.is_empty() || !exceptions.is_empty()).then(plan), problems)
    }
}

/// For a run whose only policies are those that its clusters hold.
fn lack_of_policies(options: &Options, clusters: &[Cluster], plans: &Plans) -> Vec<Diagnostic> {
    const HELP: &str = "name policy files too, which apply to every target";
    let is_whole = options.files.is_none() && options.shard.is_none();
    let is_broken = clusters.iter().flat_map(|cluster| &cluster.problems).any(Diagnostic::is_error);
    if plans.policies().next().is_none() && is_whole && !is_broken {
        return vec![Diagnostic::error("no-policy", "no policy found among the resources").with_help(HELP)];
    }
    let bare = clusters
        .iter()
        .zip(plans.each())
        .filter(|(cluster, plan)| plan.policies().next().is_none() && cluster.resources.objects().next().is_some());
    let notice = |(cluster, _): (&Cluster, _)| {
        let name = if cluster.target.is_some() { format!("`{}`", cluster.name) } else { "the plain files".into() };
        Diagnostic::notice("no-result", format!("there is no policy in {name}, so nothing there was checked"))
    };
    bare.map(|cluster| notice(cluster).with_help(HELP)).collect()
}
