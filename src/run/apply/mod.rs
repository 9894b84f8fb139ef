//! The `apply` command: load the policies, then stream every resource through them.

mod check;
mod delivery;

use std::path::PathBuf;

use self::check::Checker;
use self::delivery::Delivery;
use super::manifests::Output;
use super::stopwatch::Stopwatch;
use super::{Console, Threads, cluster_state, exceptions, input, load};
use crate::cluster::Snapshot;
use crate::engine::{Answers, Engine, Explain, Settings, User, Values};
use crate::kube::Resource;
use crate::plan::Plan;
use crate::policy::Phase;
use crate::report::{Format, Tally};
use crate::source::Diagnostic;
use crate::value::Str;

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
    pub(crate) variables: Variables,
    pub(crate) context_file: Option<PathBuf>,
    pub(crate) user_file: Option<PathBuf>,
    pub(crate) namespace: Str,
    pub(crate) cascade: bool,
    pub(crate) audit_warn: bool,
    pub(crate) annotate: bool,
    pub(crate) remove_annotations: Vec<String>,
    pub(crate) format: Format,
    /// Stdout gets the resources, and stderr gets the results.
    pub(crate) pipe_resources: bool,
    pub(crate) output: Option<PathBuf>,
    pub(crate) statistics: bool,
    pub(crate) explain: Option<Explain>,
    pub(crate) threads: Threads,
}

pub(crate) enum Variables {
    File(PathBuf),
    Assignments(Vec<String>),
}

impl Options {
    fn edits_annotations(&self) -> bool {
        self.annotate || !self.remove_annotations.is_empty()
    }
}

/// Prints the results and returns their counts. Problems with the input are told to the console.
pub(crate) fn apply(options: &Options, console: &mut Console) -> Tally {
    let discovered = input::discover(&options.resources);
    let resources = input::Rereadable::new(discovered.files);
    let (plan, settings, mut existing) = prepare(options, &resources, console);
    // With nothing to apply, resources are still read for their errors, but none is passed on as if checked.
    let is_ready = options.policies.is_empty() || plan.policies().next().is_some();

    console.diagnose_all(&discovered.problems);
    console.diagnose_all(&resources.problems);
    let (state, problems) = cluster_state::load(&options.cluster_state, options.threads);
    existing.extend(state);
    console.diagnose_all(&problems);
    let search = |needle: &str| resources.search(needle);
    let snapshot = Snapshot::new(existing, &search, settings.namespace.clone());
    let stopwatch = options.statistics.then(Stopwatch::start);
    let output = options.output.as_deref().filter(|_| is_ready).map(Output::create);
    let output = output.and_then(|created| created.map_err(|problem| console.diagnose(&problem)).ok());
    // As upstream, `--output` holds the inputs only if the run could have changed one.
    let output_takes_inputs = options.edits_annotations()
        || plan.rules().any(|rule| matches!(rule.phase, Phase::Mutate | Phase::VerifyImages));
    let pipes = options.pipe_resources && is_ready;

    let palette = if options.pipe_resources { console.err_palette } else { console.out_palette };
    let renderer = options.format.renderer(palette, settings.now);
    let checker = Checker {
        options,
        plan: &plan,
        engine: Engine::new(&plan, &settings, &snapshot)
            .explaining(options.explain.as_ref())
            .metered(stopwatch.as_ref().map(|stopwatch| stopwatch as _)),
        renderer: &*renderer,
        keeps_inputs: pipes || (output.is_some() && output_takes_inputs),
        keeps_generated: pipes || output.is_some(),
    };
    let mut delivery = Delivery::new(console, options, renderer.assembler(), resources.files());
    delivery.send_manifests(pipes, output, output_takes_inputs);
    let inputs = load::inputs(resources.files());
    options.threads.in_order(inputs, |input| checker.check_document(input), |findings| delivery.push(findings));
    options.threads.in_order(
        options.payloads.iter(),
        |path| checker.check_payload(path),
        |findings| delivery.push(findings),
    );
    let triggers = checker.existing_triggers(&search).into_iter();
    options.threads.in_order(triggers, |trigger| checker.check_existing(trigger), |findings| delivery.push(findings));
    let tally = delivery.finish(discovered.problems.is_empty());
    if let Some(stopwatch) = stopwatch {
        console.err(&stopwatch.finish().render(plan.rules()));
    }
    tally
}

/// The plan is empty if the values, the user or the context are unusable, since verdicts without them would mislead.
/// The resources are those that the context file adds to the cluster.
fn prepare(options: &Options, resources: &input::Rereadable, console: &mut Console) -> (Plan, Settings, Vec<Resource>) {
    let values = match &options.variables {
        Variables::File(path) => load::single(path, Values::from_file),
        Variables::Assignments(assignments) => {
            let (values, problems) = Values::from_assignments(assignments);
            console.diagnose_all(&problems);
            Ok(values)
        }
    };
    let user = options.user_file.as_deref().map(|path| load::single(path, User::from_file)).transpose();
    let context = options.context_file.as_deref().map(|path| load::single(path, Answers::from_file)).transpose();
    let is_usable = values.is_ok() && user.is_ok() && context.is_ok();
    let (answers, existing) = or_default(context, console).unwrap_or_default();
    let settings = Settings {
        values: or_default(values, console),
        answers,
        user: or_default(user, console),
        namespace: options.namespace.clone(),
        audit_warn: options.audit_warn,
        now: jiff::Timestamp::now(),
    };

    let mut policies = load::Policies::default();
    if !options.policies.is_empty() {
        policies = load::policies(&options.policies, options.threads);
    }
    console.diagnose_all(&policies.problems);
    console.err(&skipped_line(policies.skipped, "policy"));

    let sources = &options.exceptions;
    let among_resources = if sources.within_resources { resources.search(exceptions::KIND) } else { Vec::new() };
    let among_policies = policies.exceptions.iter().filter(|_| sources.within_policies);
    let exceptions = sources.load(among_policies.chain(&among_resources), &options.namespace, options.threads);
    console.diagnose_all(&exceptions.problems);
    if !is_usable {
        return (Plan::new(Vec::new(), Vec::new()), settings, existing);
    }
    let plan = Plan::new(policies.compiled, exceptions.compiled);
    console.diagnose_all(&plan.warnings);
    if let Some(explain) = options.explain.as_ref().filter(|explain| !plan.rules().any(|rule| explain.covers(rule))) {
        let problem = Diagnostic::error("unknown-rule", format!("`--explain={}` names no loaded rule", explain.0));
        console.diagnose(&problem.with_help("give `POLICY` or `POLICY/RULE`; both take wildcards"));
    }
    for notice in policies.exceptions.iter().filter_map(|object| sources.unused_among_policies(object, &plan)) {
        console.diagnose(&notice);
    }
    (plan, settings, existing)
}

fn or_default<T: Default>(loaded: Result<T, Vec<Diagnostic>>, console: &mut Console) -> T {
    loaded.inspect_err(|problems| console.diagnose_all(problems)).unwrap_or_default()
}

/// Not a notice, since a folder that holds other files is no reason for `--strict` to fail.
fn skipped_line(count: usize, wanted: &str) -> String {
    match count {
        0 => String::new(),
        1 => format!("skipped 1 document that is not a {wanted}\n"),
        _ => format!("skipped {count} documents that are not a {wanted}\n"),
    }
}
