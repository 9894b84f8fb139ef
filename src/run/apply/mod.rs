//! The `apply` command: load the policies, then stream every resource through them.

mod baseline;
mod changes;
mod check;
mod delivery;
mod files;
pub(super) mod fix;
mod memory;
mod offenders;
mod rules;
mod shard;
mod staged;
mod stopwatch;
mod watched;

use std::borrow::Cow;
use std::path::PathBuf;

pub(super) use self::baseline::Baseline;
pub(crate) use self::baseline::BaselineFile;
use self::check::{Checker, search_all};
use self::delivery::Delivery;
use self::files::Gathered;
pub(crate) use self::fix::Fix;
use self::fix::Fixer;
pub(super) use self::memory::Memory;
use self::rules::{Plans, prepare};
pub(super) use self::rules::{Prepared, prepare_with};
pub(crate) use self::shard::Shard;
use self::staged::Staged;
use self::stopwatch::Stopwatch;
pub(super) use self::watched::Renderings;
pub(crate) use self::watched::Watched;
use super::load::unused_values::Given;
use super::load::{Cluster, Source, Targets, cluster_state, exceptions, inputs_noting_gaps, parts, settings};
use super::output::console::counted;
use super::output::guard::Guard;
use super::output::manifests::Output;
use super::output::reports::{Report, Reports};
use super::silence::nothing_judged;
use super::{Console, Loader};
use crate::engine::{Engine, Explain};
use crate::kube::Resource;
use crate::policy::Phase;
use crate::report::{Format, Renderer, Tally};
use crate::source::{Diagnostic, Told};

/// The flags, checked against each other.
pub(crate) struct Options {
    pub(crate) policies: Vec<PathBuf>,
    pub(crate) policies_within_resources: bool,
    pub(crate) resources: Vec<PathBuf>,
    pub(crate) targets: Targets,
    /// Documents that are no Kubernetes objects, for policies in JSON mode.
    pub(crate) payloads: Vec<PathBuf>,
    /// Objects that exist but are not checked: the cluster state, mutate targets, parameters and CRDs.
    pub(crate) cluster_state: Vec<PathBuf>,
    pub(crate) exceptions: exceptions::Sources,
    pub(crate) settings: settings::Sources,
    pub(crate) cascade: bool,
    pub(crate) baseline: Option<BaselineFile>,
    pub(crate) annotate: bool,
    pub(crate) remove_annotations: Vec<String>,
    pub(crate) format: Format,
    pub(crate) reports: Vec<Report>,
    /// Stdout gets the resources, and stderr gets the results.
    pub(crate) pipe_resources: bool,
    pub(crate) output: Option<PathBuf>,
    pub(crate) fix: Option<Fix>,
    pub(crate) statistics: bool,
    pub(crate) explain: Option<Explain>,
    /// What a commit hook hands over. Only these are checked, while lookups see all `resources`.
    pub(crate) files: Option<Vec<PathBuf>>,
    pub(crate) shard: Option<Shard>,
    /// The configuration file in force.
    pub(crate) config: Option<PathBuf>,
    pub(crate) loader: Loader,
}

impl Options {
    /// False when the run only removes annotations.
    fn has_policies(&self) -> bool {
        !self.policies.is_empty() || self.policies_within_resources
    }

    /// Whether stdout is kept for resources, for a patch, or for an output that names it.
    fn results_go_to_stderr(&self) -> bool {
        self.pipe_resources
            || (!self.format.is_for_machines() && (self.fix == Some(Fix::Check) || self.has_output_on_stdout()))
    }

    /// The notice for a run without a result. One that only removes annotations needs none.
    fn silence(&self, has_resources: bool) -> Option<Diagnostic> {
        (!has_resources || self.has_policies()).then(|| nothing_judged(has_resources))
    }

    fn unused_values(
        &self,
        given: &Given,
        plans: &Plans,
        resources: impl Iterator<Item = Resource>,
    ) -> Vec<Diagnostic> {
        if plans.rules().next().is_none() {
            return Vec::new();
        }
        let has_others =
            self.cascade || self.files.is_some() || !self.cluster_state.is_empty() || !self.payloads.is_empty();
        let has_others = has_others || (self.shard.is_some() && !self.targets.is_empty());
        given.notices(plans.rules(), (!has_others).then_some(resources))
    }

    fn edits_annotations(&self) -> bool {
        self.annotate || !self.remove_annotations.is_empty()
    }

    /// As upstream, `--output` holds the inputs only if the run could have changed one.
    fn output_takes_inputs(&self, plans: &Plans) -> bool {
        self.edits_annotations() || plans.rules().any(|rule| matches!(rule.phase, Phase::Mutate | Phase::VerifyImages))
    }
}

/// Prints the results and returns their counts. Problems with the input are told to the console.
pub(crate) fn apply(options: &Options, console: &mut Console) -> Tally {
    let Ok((gathered, guard)) = options.gather().map_err(|refusals| console.diagnose_all(&refusals)) else {
        return Tally::default();
    };
    let (reporters, mut reports) = Reports::open(&options.reports, &guard, console);
    let tally = check_all(options, &gathered, &guard, &reporters, &mut reports, console);
    reports.finish(
        tally,
        if options.results_go_to_stderr() { Console::err_verbatim } else { Console::out_verbatim },
        console,
    );
    tally
}

fn check_all(
    options: &Options,
    Gathered { clusters, ignored, staged, is_whole }: &Gathered,
    guard: &Guard,
    reporters: &[Box<dyn Renderer>],
    reports: &mut Reports,
    console: &mut Console,
) -> Tally {
    let baseline = options.baseline.as_ref().map(|file| Baseline::open(file, clusters)).transpose();
    let Ok(baseline) = baseline.map_err(|problems| console.diagnose_all(&problems)) else { return Tally::default() };
    let Prepared { plans, settings, given, existing, mut problems, skipped } = prepare(options, clusters, None);
    let all_resources = || clusters.iter().flat_map(|cluster| cluster.resources.objects());
    problems.extend(options.unused_values(&given, &plans, all_resources()));
    console.diagnose_all(&problems);
    console.err(&skipped_line(skipped, "policy"));
    let mut are_rules_usable = !problems.into_iter().any(|problem| problem.is_error());
    let mut is_usable = !clusters.iter().flat_map(|cluster| &cluster.problems).any(Diagnostic::is_error);
    // With nothing to apply, resources are still read for their errors, but none is passed on as if checked.
    let is_ready = !options.has_policies() || plans.policies().next().is_some();

    let mut told = Told::default();
    clusters.iter().for_each(|cluster| console.diagnose_all(&told.news(&cluster.problems)));
    console.err(&left_out_line("ignored", *ignored, "path", "by `.gitignore` or `ignore`"));
    if let Some(staged) = &staged {
        console.diagnose_all(&staged.problems);
        console.err(&left_out_line(
            "skipped",
            staged.skipped,
            "file",
            "as no manifest, a template, or outside the resources",
        ));
    }
    let checked = |cluster| checked_sources(cluster, staged.as_ref());
    let files: &[Source] = &match clusters.as_slice() {
        [only] => Cow::Borrowed(checked(only)),
        all => all.iter().flat_map(checked).cloned().collect(),
    };
    let fixer = options.fix.map(|fix| Fixer::new(fix, files, options));
    let (existing, problems) = cluster_state::index(existing, &options.cluster_state, &options.loader);
    are_rules_usable &= !problems.iter().any(Diagnostic::is_error);
    is_usable &= are_rules_usable;
    console.diagnose_all(&problems);
    let stopwatch = options.statistics.then(Stopwatch::start);
    let output = options.output.as_deref().filter(|_| is_ready).map(|path| Output::create(path, guard));
    let output = output.and_then(|created| created.map_err(|problem| console.diagnose(&problem)).ok());
    let output_takes_inputs = options.output_takes_inputs(&plans);
    let pipes = options.pipe_resources && is_ready;

    let palette = if options.results_go_to_stderr() { console.err_palette } else { console.out_palette };
    let renderer = options.format.renderer(palette, settings.now);
    let mut delivery = Delivery::new(console, options, renderer.assembler(), reports, files);
    let (keeps_inputs, keeps_generated) =
        (pipes || (output.is_some() && output_takes_inputs), pipes || output.is_some());
    delivery.send_manifests(pipes, output, output_takes_inputs);
    let (threads, mut has_other_subjects) = (options.loader.threads, !options.payloads.is_empty());
    // A share may rightly be idle, so the whole input is asked for one result.
    let mut has_result_elsewhere = !is_whole;
    let states = std::iter::repeat_n(existing, clusters.len());
    for ((cluster, plan), existing) in clusters.iter().zip(plans.each()).zip(states) {
        let search = |needle: &str| cluster.resources.search(needle);
        let snapshot = settings.snapshot(existing, &search);
        let checker = Checker {
            options,
            cluster,
            plan,
            engine: Engine::new(plan, &settings, &snapshot)
                .explaining(options.explain.as_ref())
                .metered(stopwatch.as_ref().map(|stopwatch| stopwatch as _)),
            renderer: &*renderer,
            reporters,
            keeps_inputs,
            keeps_generated,
            conditions: None,
            baseline: baseline.as_ref(),
        };
        delivery.start_cluster();
        let inputs = parts(inputs_noting_gaps(checked(cluster)), threads);
        threads.in_order(inputs, |input| checker.check_part(input), |found| delivery.push(found));
        // What belongs to no target is checked once, with the plain files.
        if cluster.target.is_none() {
            let is_ours = |path: &&PathBuf| options.shard.is_none_or(|shard| shard.has(&path.to_string_lossy()));
            let payloads = options.payloads.iter().filter(is_ours);
            threads.in_order(payloads, |path| checker.check_payload(path), |found| delivery.push(found));
            let mut triggers = checker.existing_triggers(&|needle| search_all(clusters, needle));
            has_other_subjects |= !triggers.is_empty();
            triggers.retain(|trigger| options.shard.is_none_or(|shard| shard.has_resource(&trigger.identity)));
            threads.in_order(triggers.into_iter(), |it| checker.check_existing(it), |found| delivery.push(found));
        }
        if options.shard.is_some() && !has_result_elsewhere && delivery.checked_in_vain().is_some() {
            let engine = Engine::new(plan, &settings, &snapshot);
            let has_result = |resource| !engine.evaluate(&resource, &engine.client()).results.is_empty();
            has_result_elsewhere = cluster.resources.objects().any(has_result);
        }
    }
    is_usable &= !delivery.saw_error;
    // A document that cannot be read may be a policy or an exception.
    are_rules_usable &= is_usable || !(options.exceptions.within_resources || options.policies_within_resources);
    let edits = std::mem::take(&mut delivery.edits);
    // An error has said what is wrong, and a commit may well touch nothing that a rule is about.
    let silence = delivery.checked_in_vain().filter(|_| is_usable && staged.is_none()).and_then(|checked| {
        if options.shard.is_none() {
            return options.silence(checked > 0);
        }
        options.silence(all_resources().next().is_some()).filter(|_| !has_other_subjects && !has_result_elsewhere)
    });
    let tally = delivery.finish(silence);
    if let Some(baseline) = baseline {
        baseline.finish(&plans, is_usable.then_some(files), guard, console);
    }
    if let Some(fixer) = fixer {
        fixer.finish(&edits, are_rules_usable, console);
    }
    if let Some(stopwatch) = stopwatch {
        console.err(&stopwatch.finish().render(plans.rules().filter(|rule| settings.filter.picks(rule))));
    }
    // The process ends next, and freeing every rule would only delay that.
    std::mem::forget(plans);
    tally
}

/// Lookups see all of a cluster, of which `--files` may pick some plain files to check.
fn checked_sources<'a>(cluster: &'a Cluster, staged: Option<&'a Staged>) -> &'a [Source] {
    staged.filter(|_| cluster.target.is_none()).map_or(cluster.resources.files(), |staged| &staged.files)
}

fn left_out_line(verb: &str, count: usize, noun: &str, reason: &str) -> String {
    if count == 0 { String::new() } else { format!("{verb} {} {reason}\n", counted(count, noun, &format!("{noun}s"))) }
}

/// Not a notice, since a folder that holds other files is no reason for `--strict` to fail.
fn skipped_line(count: usize, wanted: &str) -> String {
    match count {
        0 => String::new(),
        1 => format!("skipped 1 document that is not a {wanted}\n"),
        _ => format!("skipped {count} documents that are not a {wanted}\n"),
    }
}
