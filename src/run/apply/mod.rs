//! The `apply` command: load the policies, then stream every resource through them.

mod baseline;
mod changes;
mod check;
mod delivery;
mod files;
mod fix;
mod memory;
mod shard;
mod staged;
mod stopwatch;
mod watched;

use std::path::PathBuf;

use self::baseline::Baseline;
pub(crate) use self::baseline::BaselineFile;
use self::check::Checker;
use self::delivery::Delivery;
pub(crate) use self::fix::Fix;
use self::fix::Fixer;
use self::memory::Memory;
pub(crate) use self::shard::Shard;
use self::stopwatch::Stopwatch;
pub(crate) use self::watched::Watched;
use super::load::unused_values::Given;
use super::load::{self, cluster_state, compile, exceptions, settings};
use super::output::console::counted;
use super::output::guard::Guard;
use super::output::manifests::Output;
use super::output::reports::{Report, Reports};
use super::silence::nothing_judged;
use super::{Console, Loader};
use crate::engine::{Engine, Explain, Settings};
use crate::kube::{Identity, Resource};
use crate::plan::Plan;
use crate::policy::Phase;
use crate::report::{Format, Renderer, Tally};
use crate::source::Diagnostic;

/// The flags, checked against each other.
pub(crate) struct Options {
    /// Empty when the run only removes annotations.
    pub(crate) policies: Vec<PathBuf>,
    pub(crate) resources: Vec<PathBuf>,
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
    fn is_in_shard(&self, resource: &Resource) -> bool {
        self.shard.is_none_or(|shard| shard.has_resource(&Identity::of(&resource.value)))
    }

    /// Whether stdout is kept for resources, for a patch, or for an output that names it.
    fn results_go_to_stderr(&self) -> bool {
        self.pipe_resources
            || (!self.format.is_for_machines() && (self.fix == Some(Fix::Check) || self.has_output_on_stdout()))
    }

    /// The notice for a run without a result. One that only removes annotations needs none.
    fn silence(&self, has_resources: bool) -> Option<Diagnostic> {
        (!has_resources || !self.policies.is_empty()).then(|| nothing_judged(has_resources))
    }

    fn unused_values(&self, given: &Given, plan: &Plan, resources: impl Iterator<Item = Resource>) -> Vec<Diagnostic> {
        if plan.rules().next().is_none() {
            return Vec::new();
        }
        let has_others =
            self.cascade || self.files.is_some() || !self.cluster_state.is_empty() || !self.payloads.is_empty();
        given.notices(plan.rules(), (!has_others).then_some(resources))
    }

    fn edits_annotations(&self) -> bool {
        self.annotate || !self.remove_annotations.is_empty()
    }

    /// As upstream, `--output` holds the inputs only if the run could have changed one.
    fn output_takes_inputs(&self, plan: &Plan) -> bool {
        self.edits_annotations() || plan.rules().any(|rule| matches!(rule.phase, Phase::Mutate | Phase::VerifyImages))
    }
}

/// Prints the results and returns their counts. Problems with the input are told to the console.
pub(crate) fn apply(options: &Options, console: &mut Console) -> Tally {
    let Ok(guard) = options.guard().map_err(|refusals| console.diagnose_all(&refusals)) else {
        return Tally::default();
    };
    let (reporters, mut reports) = Reports::open(&options.reports, &guard, console);
    let tally = check_all(options, &guard, &reporters, &mut reports, console);
    reports.finish(
        tally,
        if options.results_go_to_stderr() { Console::err_verbatim } else { Console::out_verbatim },
        console,
    );
    tally
}

fn check_all(
    options: &Options,
    guard: &Guard,
    reporters: &[Box<dyn Renderer>],
    reports: &mut Reports,
    console: &mut Console,
) -> Tally {
    let baseline = options.baseline.as_ref().map(Baseline::open).transpose();
    let Ok(baseline) = baseline.map_err(|problems| console.diagnose_all(&problems)) else { return Tally::default() };
    let (discovered, staged) = options.find_resources(guard);
    let resources = load::Rereadable::new(discovered.files);
    let search = |needle: &str| resources.search(needle);
    let Prepared { plan, settings, given, existing, mut problems, skipped } = prepare(options, &search, None);
    problems.extend(options.unused_values(&given, &plan, resources.objects()));
    console.diagnose_all(&problems);
    console.err(&skipped_line(skipped, "policy"));
    let mut are_rules_usable = !problems.iter().any(Diagnostic::is_error);
    let mut is_usable =
        ![&problems, &discovered.problems, &resources.problems].into_iter().flatten().any(Diagnostic::is_error);
    // With nothing to apply, resources are still read for their errors, but none is passed on as if checked.
    let is_ready = options.policies.is_empty() || plan.policies().next().is_some();

    console.diagnose_all(&discovered.problems);
    console.diagnose_all(&resources.problems);
    console.err(&left_out_line("ignored", discovered.ignored.count(), "path", "by `.gitignore` or `ignore`"));
    if let Some(staged) = &staged {
        console.diagnose_all(&staged.problems);
        console.err(&left_out_line(
            "skipped",
            staged.skipped,
            "file",
            "as no manifest, a template, or outside the resources",
        ));
    }
    let files = staged.as_ref().map_or(resources.files(), |staged| &staged.files);
    let fixer = options.fix.map(|fix| Fixer::new(fix, files, options));
    let (existing, problems) = cluster_state::index(existing, &options.cluster_state, &options.loader);
    are_rules_usable &= !problems.iter().any(Diagnostic::is_error);
    is_usable &= are_rules_usable;
    console.diagnose_all(&problems);
    let snapshot = settings.snapshot(existing, &search);
    let stopwatch = options.statistics.then(Stopwatch::start);
    let output = options.output.as_deref().filter(|_| is_ready).map(|path| Output::create(path, guard));
    let output = output.and_then(|created| created.map_err(|problem| console.diagnose(&problem)).ok());
    let output_takes_inputs = options.output_takes_inputs(&plan);
    let pipes = options.pipe_resources && is_ready;

    let palette = if options.results_go_to_stderr() { console.err_palette } else { console.out_palette };
    let renderer = options.format.renderer(palette, settings.now);
    let checker = Checker {
        options,
        plan: &plan,
        engine: Engine::new(&plan, &settings, &snapshot)
            .explaining(options.explain.as_ref())
            .metered(stopwatch.as_ref().map(|stopwatch| stopwatch as _)),
        renderer: &*renderer,
        reporters,
        keeps_inputs: pipes || (output.is_some() && output_takes_inputs),
        keeps_generated: pipes || output.is_some(),
        conditions: None,
        baseline: baseline.as_ref(),
    };
    let mut delivery = Delivery::new(console, options, renderer.assembler(), reports, files);
    delivery.send_manifests(pipes, output, output_takes_inputs);
    let inputs = load::inputs_noting_gaps(files);
    options.loader.threads.in_order(inputs, |input| checker.check_document(input), |found| delivery.push(found));
    options.loader.threads.in_order(
        options.payloads.iter().filter(|path| options.shard.is_none_or(|shard| shard.has(&path.to_string_lossy()))),
        |path| checker.check_payload(path),
        |found| delivery.push(found),
    );
    let triggers = checker.existing_triggers(&search);
    let has_other_subjects = !triggers.is_empty() || !options.payloads.is_empty();
    let triggers =
        triggers.into_iter().filter(|trigger| options.shard.is_none_or(|shard| shard.has_resource(&trigger.identity)));
    options.loader.threads.in_order(triggers, |trigger| checker.check_existing(trigger), |found| delivery.push(found));
    is_usable &= !delivery.saw_error;
    // A document that cannot be read may be an exception.
    are_rules_usable &= is_usable || !options.exceptions.within_resources;
    let edits = std::mem::take(&mut delivery.edits);
    // An error has said what is wrong, and a commit may well touch nothing that a rule is about.
    let silence = delivery.checked_in_vain().filter(|_| is_usable && staged.is_none()).and_then(|checked| {
        if options.shard.is_none() {
            return options.silence(checked > 0);
        }
        // A share may rightly be idle, so the whole input is asked for one result.
        let (engine, mut all) = (Engine::new(&plan, &settings, &snapshot), resources.objects().peekable());
        let silence = options.silence(all.peek().is_some()).filter(|_| !has_other_subjects);
        silence.filter(|_| all.all(|resource| engine.evaluate(&resource, &engine.client()).results.is_empty()))
    });
    let tally = delivery.finish(silence);
    if let Some(baseline) = baseline {
        baseline.finish(&plan, is_usable.then_some(files), guard, console);
    }
    if let Some(fixer) = fixer {
        fixer.finish(&edits, are_rules_usable, console);
    }
    if let Some(stopwatch) = stopwatch {
        console.err(&stopwatch.finish().render(plan.rules()));
    }
    // The process ends next, and freeing every rule would only delay that.
    std::mem::forget(plan);
    tally
}

struct Prepared {
    plan: Plan,
    settings: Settings,
    given: Given,
    /// What the context file adds to the cluster.
    existing: Vec<Resource>,
    problems: Vec<Diagnostic>,
    /// Documents among the policies that are none.
    skipped: usize,
}

/// The plan is empty if the values, the user or the context are unusable, since verdicts without them would mislead.
fn prepare(options: &Options, search: &dyn Fn(&str) -> Vec<Resource>, memory: Option<&Memory>) -> Prepared {
    let mut problems = Vec::new();
    let settings::Loaded { settings, given, existing, is_usable } = options.settings.load(&mut problems);

    let mut policies = compile::Policies::default();
    if !options.policies.is_empty() {
        policies = match memory {
            Some(memory) => memory.policies(options),
            None => compile::policies(&options.policies, &options.loader),
        };
    }
    problems.extend(policies.problems);
    let skipped = policies.skipped;

    let sources = &options.exceptions;
    let among_resources = if sources.within_resources { search(exceptions::KIND) } else { Vec::new() };
    let among_policies = policies.exceptions.iter().filter(|_| sources.within_policies);
    let found = among_policies.chain(&among_resources);
    let exceptions = match memory {
        Some(memory) => memory.exceptions(options, &found.collect::<Vec<_>>()),
        None => sources.load(found, &options.settings.namespace, &options.loader),
    };
    problems.extend(exceptions.problems);
    if !is_usable {
        return Prepared { plan: Plan::new(Vec::new(), Vec::new()), settings, given, existing, problems, skipped };
    }
    let plan = Plan::new(policies.compiled, exceptions.compiled);
    problems.extend(plan.diagnostics());
    if let Some(explain) = options.explain.as_ref().filter(|explain| !plan.rules().any(|rule| explain.covers(rule))) {
        let problem = Diagnostic::error("unknown-rule", format!("`--explain={}` names no loaded rule", explain.0));
        problems.push(problem.with_help("give `POLICY` or `POLICY/RULE`; both take wildcards"));
    }
    problems.extend(policies.exceptions.iter().filter_map(|object| sources.unused_among_policies(object, &plan)));
    Prepared { plan, settings, given, existing, problems, skipped }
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
