//! `apply` as a job for `--watch`: each run gives data, which is compared with that of the run before.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use super::changes::{self, Evaluated};
use super::check::{Checker, DocumentResults};
use super::memory::{Memory, Parsed};
use super::{Options, Prepared, prepare};
use crate::engine::Engine;
use crate::kube::Resource;
use crate::report::{Format, Palette, Tally};
use crate::run::Console;
use crate::run::load::{Discovered, Source};
use crate::run::output::manifests::{Ledger, Output, Role};
use crate::run::watch::{Job, Round, error_count, new_problems};
use crate::source::Diagnostic;

pub(crate) struct Watched {
    options: Options,
    inputs: Vec<PathBuf>,
    memory: Memory,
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
        Self { options, inputs, memory: Memory::default(), latest: None }
    }

    /// The documents of the files. A pipe is passed over, since it cannot be read on each run.
    fn documents(&self, mut discovered: Discovered, problems: &mut Vec<Diagnostic>) -> Vec<Result<Parsed, Diagnostic>> {
        problems.extend(discovered.problems);
        discovered.files.retain(|file| file.path().is_some());
        self.memory.manifests(&discovered.files, self.options.loader.threads)
    }

    fn evaluate(&self) -> Run {
        let (options, mut input_problems) = (&self.options, Vec::new());
        let guard = match options.guard() {
            Ok(guard) => guard,
            Err(problems) => return Run { problems, ..Run::default() },
        };
        let documents = self.documents(options.find_resources(&guard).0, &mut input_problems);
        let search = |needle: &str| -> Vec<Resource> {
            let candidates = documents.iter().flatten().filter(|parsed| parsed.document.text.contains(needle));
            candidates.flat_map(|parsed| parsed.resources.iter().cloned()).collect()
        };
        let Prepared { plan, settings, given, mut existing, mut problems, .. } =
            prepare(options, &search, Some(&self.memory));
        problems.extend(input_problems);
        let resources = documents.iter().flatten().flat_map(|parsed| parsed.resources.iter().cloned());
        problems.extend(options.unused_values(&given, &plan, resources));
        for parsed in self.documents(options.loader.discover(&options.cluster_state), &mut problems) {
            match parsed {
                Ok(parsed) => {
                    existing.extend(parsed.resources);
                    problems.extend(parsed.problems);
                }
                Err(problem) => problems.push(problem),
            }
        }
        let is_ready = options.policies.is_empty() || plan.policies().next().is_some();
        let output = options.output.as_deref().filter(|_| is_ready).map(|path| Output::create(path, &guard));
        let mut output = output.and_then(|created| created.map_err(|problem| problems.push(problem)).ok());
        let takes_inputs = options.output_takes_inputs(&plan);

        let snapshot = settings.snapshot(existing, &search);
        let engine = Engine::new(&plan, &settings, &snapshot).explaining(options.explain.as_ref());
        let baseline = options.baseline.as_ref().map(super::Baseline::open);
        let baseline = baseline.and_then(|opened| opened.map_err(|own| problems.extend(own)).ok());
        let checker = Checker {
            baseline: baseline.as_ref(),
            options,
            plan: &plan,
            conditions: Some(engine.conditions()),
            engine,
            renderer: &*Format::Text.renderer(Palette::new(false), settings.now),
            reporters: &[],
            keeps_inputs: output.is_some() && takes_inputs,
            keeps_generated: output.is_some(),
        };
        let (mut run, mut ledger) = (Run { problems, ..Run::default() }, Ledger::default());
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
        let threads = options.loader.threads;
        threads.in_order(documents.iter(), check, &mut deliver);
        threads.in_order(options.payloads.iter(), |path| checker.check_payload(path), &mut deliver);
        threads.in_order(checker.existing_triggers(&search).into_iter(), |it| checker.check_existing(it), &mut deliver);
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

    fn output(&self) -> Option<&Path> {
        self.options.output.as_deref()
    }

    fn run(&mut self, console: &Console) -> Round {
        let run = self.evaluate();
        self.memory.sweep();
        let mut changes = match &self.latest {
            Some(before) => {
                let renderer = Format::Text.renderer(console.out_palette, jiff::Timestamp::now());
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
    }
}
