//! The `compare` command: streams every resource through two sets of policies.

use std::path::PathBuf;
use std::slice;

use super::load::{self, Cluster, Part, Targets, cluster_state, compile, exceptions, internal_error, settings};
use super::output::console::counted;
use super::schedule::contain;
use super::silence::nothing_judged;
use super::{Console, Loader};
use crate::engine::Engine;
use crate::plan::Plan;
use crate::report::compare::{Comparison, Differences};
use crate::source::{Diagnostic, Told};

pub(crate) struct Options {
    /// The old, then the new.
    pub(crate) policies: [PathBuf; 2],
    pub(crate) resources: Vec<PathBuf>,
    pub(crate) targets: Targets,
    pub(crate) cluster_state: Vec<PathBuf>,
    pub(crate) exceptions: exceptions::Sources,
    pub(crate) settings: settings::Sources,
    pub(crate) loader: Loader,
}

/// What the two sides made of one document.
#[derive(Default)]
struct Compared {
    rendered: String,
    differences: Differences,
    problems: Vec<Diagnostic>,
    resources: usize,
    /// Whether the new policies have given any.
    has_result: bool,
    skipped: usize,
    exempted: usize,
}

/// Prints the differences, and returns whether there is any. Problems with the input are told to the console.
pub(crate) fn compare(options: &Options, console: &mut Console) -> bool {
    let mut problems = Vec::new();
    let settings::Loaded { mut settings, given, existing, is_usable } = options.settings.load(&mut problems);
    let plans = options.policies.each_ref().map(|path| plan(path, options, &mut problems));
    // Both sides run whole, and the comparison picks.
    let filter = std::mem::take(&mut settings.filter);
    problems.extend(filter.problems(plans.iter().flat_map(Plan::rules).map(AsRef::as_ref)));
    let (existing, own) = cluster_state::index(existing, &options.cluster_state, &options.loader);
    problems.extend(own);
    // Both sides, and every resource, may run into the same problem.
    let mut told = Told::default();
    let mut tell = |problems: &[Diagnostic], console: &mut Console| console.diagnose_all(&told.news(problems));
    tell(&problems, console);
    // A side that lacks a policy would show differences that are none.
    if !is_usable || problems.iter().any(Diagnostic::is_error) {
        return false;
    }

    let loader = &options.loader;
    let (targets, plain) = options.targets.discover(&options.resources, loader, Loader::discover_resources);
    let ignored = plain.ignored.count();
    let clusters = Cluster::with_plain(options.targets.render(&targets, loader), plain, &options.resources, &targets);
    clusters.iter().for_each(|cluster| tell(&cluster.problems, console));
    let all_subjects = options.cluster_state.is_empty().then(|| clusters.iter().flat_map(|it| it.resources.objects()));
    tell(&given.notices(plans.iter().flat_map(Plan::rules), all_subjects), console);
    let comparison = Comparison::new(plans.each_ref(), &filter, console.out_palette);
    let (mut differences, mut compared, mut skipped, mut exempted) = (Differences::default(), 0, 0, 0);
    let (mut has_result, mut has_error) =
        (false, clusters.iter().flat_map(|it| &it.problems).any(Diagnostic::is_error));
    let mut deliver = |found: Compared| {
        tell(&found.problems, console);
        console.out(&found.rendered);
        differences += found.differences;
        compared += found.resources;
        skipped += found.skipped;
        exempted += found.exempted;
        has_result |= found.has_result;
        has_error |= found.problems.iter().any(Diagnostic::is_error);
    };
    for (cluster, existing) in clusters.iter().zip(std::iter::repeat_n(existing, clusters.len())) {
        let search = |needle: &str| cluster.resources.search(needle);
        let snapshot = settings.snapshot(existing, &search);
        let engines = plans.each_ref().map(|plan| Engine::new(plan, &settings, &snapshot));
        let inputs = load::parts(load::inputs_noting_gaps(cluster.resources.files()), loader.threads);
        loader.threads.in_order(inputs, |input| check(input, cluster, &engines, &comparison), &mut deliver);
    }
    if !has_result && !has_error {
        console.diagnose(&nothing_judged(compared > 0));
    }
    if skipped + ignored > 0 {
        console.err(&format!("documents that are no manifest: {skipped}, ignored paths: {ignored}\n"));
    }
    if exempted > 0 {
        console.err(&format!("left out {} by `--kyverno-config`\n", counted(exempted, "resource", "resources")));
    }
    console.out(&format!("resources: {compared}, {differences}\n"));
    differences != Differences::default()
}

fn check(
    part: Result<Part, Diagnostic>,
    cluster: &Cluster,
    engines: &[Engine<'_>; 2],
    comparison: &Comparison<'_>,
) -> Compared {
    let refused = |problem| Compared { problems: vec![problem], ..Compared::default() };
    let part = match part {
        Ok(part) => part,
        Err(problem) => return refused(problem),
    };
    let work = || {
        let mut objects = part.objects();
        cluster.amend(&mut objects.problems);
        let mut found = Compared { problems: objects.problems, skipped: objects.skipped, ..Compared::default() };
        for resource in &objects.resources {
            let outcomes = engines.each_ref().map(|engine| engine.evaluate(resource, &engine.client()));
            found.differences += comparison.render(resource, &outcomes, &mut found.rendered);
            found.has_result |= outcomes.last().is_some_and(|new| !new.results.is_empty());
            found.exempted += usize::from(outcomes.iter().any(|side| side.exempted_by.is_some()));
            found.problems.extend(outcomes.into_iter().flat_map(|outcome| outcome.notices));
            found.resources += 1;
        }
        found
    };
    contain(work).unwrap_or_else(|cause| refused(internal_error(&part.document, &cause)))
}

fn plan(path: &PathBuf, options: &Options, problems: &mut Vec<Diagnostic>) -> Plan {
    let policies = compile::policies(slice::from_ref(path), &options.loader);
    let sources = &options.exceptions;
    let own = policies.exceptions.iter().filter(|_| sources.within_policies);
    let exceptions = sources.load(own, &options.settings.namespace, &options.loader);
    let plan = Plan::new(policies.compiled, exceptions.compiled);
    problems.extend(policies.problems.into_iter().chain(exceptions.problems).chain(plan.diagnostics()));
    problems.extend(policies.exceptions.iter().filter_map(|object| sources.unused_among_policies(object, &plan)));
    plan
}
