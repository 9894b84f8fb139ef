//! `apply` as a job for `--watch`: each run gives data, which is compared with that of the run before.

mod renderings;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub(crate) use self::renderings::Renderings;
use super::changes::{self, Evaluated};
use super::check::{Checker, DocumentResults, search_all};
use super::memory::{Memory, Parsed};
use super::{Options, Prepared, prepare};
use crate::engine::Engine;
use crate::kube::Resource;
use crate::report::{Format, Palette, Tally};
use crate::run::Console;
use crate::run::load::{Cluster, Loader, Source};
use crate::run::output::guard::Guard;
use crate::run::output::manifests::{Ledger, Output, Role};
use crate::run::watch::{Job, Round, error_count, new_problems};
use crate::source::Diagnostic;

pub(crate) struct Watched {
    options: Options,
    inputs: Vec<PathBuf>,
    memory: Memory,
    renderings: Renderings,
    latest: Option<Run>,
}

#[derive(Default)]
struct Run {
    evaluated: Vec<Evaluated>,
    problems: Vec<Diagnostic>,
    tally: Tally,
}

impl Watched {
    /// `inputs` are all the paths that `options` reads.
    pub(crate) fn new(options: Options, inputs: Vec<PathBuf>) -> Self {
        Self { options, inputs, memory: Memory::default(), renderings: Renderings::default(), latest: None }
    }

    /// The plain files, then the targets. A pipe is passed over, since it cannot be read on each run.
    fn gather(&mut self) -> Result<(Vec<Cluster>, Guard), Vec<Diagnostic>> {
        let (options, guard) = (&self.options, self.options.guard()?);
        let (targets, mut plain) =
            options.targets.discover(&options.resources, &options.loader, Loader::discover_resources);
        guard.drop_earlier_output(&mut plain.files);
        plain.files.retain(|file| file.path().is_some());
        let renderers = options.targets.renderers(&options.loader);
        let rendered = self.renderings.update(&targets, &renderers, options.output.as_deref());
        let guard = guard.rendering(rendered.iter().flat_map(|cluster| &cluster.inputs), options.outputs())?;
        Ok((Cluster::with_plain(rendered, plain, &options.resources, &targets), guard))
    }

    fn evaluate(&mut self) -> Run {
        let (clusters, guard) = match self.gather() {
            Ok(gathered) => gathered,
            Err(problems) => return Run { problems, ..Run::default() },
        };
        let (options, threads) = (&self.options, self.options.loader.threads);
        let parsed: Vec<_> = clusters.iter().map(|it| self.memory.manifests(it.resources.files(), threads)).collect();
        let Prepared { plans, settings, given, mut existing, mut problems, .. } =
            prepare(options, &clusters, Some(&self.memory));
        problems.extend(clusters.iter().flat_map(|cluster| cluster.problems.iter().cloned()));
        let resources = parsed.iter().flatten().flatten().flat_map(|parsed| parsed.resources.iter().cloned());
        problems.extend(options.unused_values(&given, &plans, resources));
        let mut state = options.loader.discover(&options.cluster_state);
        problems.extend(state.problems);
        state.files.retain(|file| file.path().is_some());
        for parsed in self.memory.manifests(&state.files, threads) {
            match parsed {
                Ok(parsed) => {
                    existing.extend(parsed.resources);
                    problems.extend(parsed.problems);
                }
                Err(problem) => problems.push(problem),
            }
        }
        let is_ready = !options.has_policies() || plans.policies().next().is_some();
        let output = options.output.as_deref().filter(|_| is_ready).map(|path| Output::create(path, &guard));
        let mut output = output.and_then(|created| created.map_err(|problem| problems.push(problem)).ok());
        let takes_inputs = options.output_takes_inputs(&plans);

        let baseline = options.baseline.as_ref().map(|file| super::Baseline::open(file, &clusters));
        let baseline = baseline.and_then(|opened| opened.map_err(|own| problems.extend(own)).ok());
        let mut run = Run { problems, ..Run::default() };
        for ((cluster, plan), documents) in clusters.iter().zip(plans.each()).zip(&parsed) {
            let search = |needle: &str| -> Vec<Resource> {
                let candidates = documents.iter().flatten().filter(|parsed| parsed.document.text.contains(needle));
                candidates.flat_map(|parsed| parsed.resources.iter().cloned()).collect()
            };
            let snapshot = settings.snapshot(existing.iter().cloned(), &search);
            let engine = Engine::new(plan, &settings, &snapshot).explaining(options.explain.as_ref());
            let checker = Checker {
                baseline: baseline.as_ref(),
                options,
                cluster,
                plan,
                conditions: Some(engine.conditions()),
                engine,
                renderer: &*options.format.renderer_of_changes(Palette::new(false)),
                reporters: &[],
                keeps_inputs: output.is_some() && takes_inputs,
                keeps_generated: output.is_some(),
            };
            let mut ledger = Ledger::default();
            let mut deliver = |mut found: DocumentResults| {
                for manifest in &found.manifests {
                    if let Some(output) = &mut output
                        && ledger.admit(manifest, &mut found.problems)
                        && (takes_inputs || matches!(manifest.role, Role::Generated(_)))
                    {
                        output.push(manifest);
                    }
                }
                run.evaluated.extend(found.evaluated);
                run.problems.extend(found.problems);
                run.tally += found.tally;
            };
            let check = |document: &Result<Parsed, Diagnostic>| match document {
                Ok(parsed) => checker.check_parsed(parsed),
                Err(problem) => DocumentResults::of_problem(problem.clone()),
            };
            threads.in_order(documents.iter(), check, &mut deliver);
            if cluster.target.is_none() {
                threads.in_order(options.payloads.iter(), |path| checker.check_payload(path), &mut deliver);
                let triggers = checker.existing_triggers(&|needle| search_all(&clusters, needle));
                threads.in_order(triggers.into_iter(), |it| checker.check_existing(it), &mut deliver);
            }
        }
        run.problems.extend(output.and_then(|output| output.finish().err()));
        if run.tally.total() == 0 && !run.problems.iter().any(Diagnostic::is_error) {
            run.problems.extend(options.silence(!run.evaluated.is_empty()));
        }
        run
    }
}

impl Run {
    fn in_full(&self, format: &Format, palette: Palette) -> String {
        let (renderer, mut pieces) = (format.renderer(palette, jiff::Timestamp::now()), String::new());
        self.evaluated.iter().for_each(|evaluated| renderer.render(&evaluated.checked(), &mut pieces));
        let mut assembler = renderer.assembler();
        assembler.push(&pieces).into_owned() + &assembler.finish(self.tally)
    }
}

impl Job for Watched {
    fn inputs(&self) -> Vec<PathBuf> {
        // A write to a file that is linked into a folder makes no event in that folder.
        let folders: Vec<_> = self.inputs.iter().filter(|path| path.is_dir()).cloned().collect();
        let files = self.options.loader.discover(&folders).files;
        let links = files.iter().filter_map(Source::path).filter(|path| path.is_symlink()).map(Path::to_owned);
        self.inputs.iter().cloned().chain(links).collect()
    }

    fn rendered(&self) -> Vec<PathBuf> {
        self.renderings.inputs().collect()
    }

    fn output(&self) -> Option<&Path> {
        self.options.output.as_deref()
    }

    fn run(&mut self, console: &Console) -> Round {
        let run = self.evaluate();
        self.memory.sweep();
        let mut changes = match &self.latest {
            Some(before) => {
                let renderer = self.options.format.renderer_of_changes(console.out_palette);
                changes::describe(&before.evaluated, &run.evaluated, &*renderer)
            }
            None => run.in_full(&self.options.format, console.out_palette),
        };
        let before = self.latest.as_ref().map_or(&[][..], |before| &before.problems);
        let problems = new_problems(before, &run.problems, &mut changes);
        let summary = format!("{}{}", error_count(&run.problems), run.tally);
        self.latest = Some(run);
        Round { problems, changes, summary }
    }

    fn forget(&mut self) {
        self.memory = Memory::default();
        self.renderings.expire();
    }
}
