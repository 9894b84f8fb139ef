//! The `test` command: find the test files, run them in parallel, and print their rows.

mod compare;
mod coverage;
pub(super) mod discover;
mod execute;
mod fixture;
mod index;
mod judge;
pub(super) mod naming;
mod policies;
mod print;
mod selector;
pub(super) mod update;
mod watched;

use std::path::{Path, PathBuf};

use self::execute::Runner;
use self::policies::PolicyCache;
use self::print::{Printer, Shown};
pub(crate) use self::selector::Selector;
pub(crate) use self::watched::Watched;
use super::load::Source;
use super::{Console, IgnoreRules, Loader};
use crate::report::test::{FileRun, TestFormat, TestTally, View};
use crate::source::Diagnostic;

pub(crate) struct Options {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) file_name: String,
    pub(crate) selector: Selector,
    /// `None` for text.
    pub(crate) format: Option<TestFormat>,
    pub(crate) view: View,
    pub(crate) require_tests: bool,
    pub(crate) as_cluster: bool,
    pub(crate) update: bool,
    pub(crate) coverage: bool,
    pub(crate) fail_under: Option<f64>,
    pub(crate) loader: Loader,
}

impl Options {
    fn has_coverage(&self) -> bool {
        self.coverage || self.fail_under.is_some()
    }
}

/// Prints the rows and returns their counts. Problems with the input are told to the console.
pub(crate) fn test(options: &Options, console: &mut Console) -> TestTally {
    let (files, problems) = discover::test_files(&options.paths, &options.file_name, &options.loader.ignore);
    console.diagnose_all(&problems);
    let policies = PolicyCache::default();
    let (mut printer, palette) = (Printer::default(), console.out_palette);
    if options.update {
        for run in update::all(|| run_files(&files, options, &policies), console) {
            printer.push(Shown::of(run, options, palette), console);
        }
    } else {
        let runner = runner(options, &policies);
        let work = |path: &PathBuf| Shown::of(runner.run_file(path, &Source::file(path)), options, palette);
        options.loader.threads.in_order(files.iter(), work, |shown| printer.push(shown, console));
    }
    printer.finish(options, console);
    let Printer { tally, runs, .. } = printer;
    if options.has_coverage() {
        coverage::report(&runs, options, console);
    }
    let mut told = problems.iter().chain(runs.iter().flat_map(|run| &run.problems));
    let is_explained = told.any(|problem| problem.is_error() || problem.code == "no-tests");
    if tally.total() == 0 && (options.require_tests || !is_explained) {
        console.diagnose(&nothing_ran(&files, options));
    }
    // The process ends next, and freeing every result would only delay that.
    std::mem::forget((runs, policies));
    tally
}

/// Runs all of `source` as the test file `path`, and prints nothing.
pub(super) fn run_alone(path: &Path, source: &Source, ignore: &IgnoreRules, assumes_cluster: bool) -> FileRun {
    let (selector, policies) = (&Selector::default(), &PolicyCache::default());
    Runner { selector, policies, loader: Loader::on_one_thread(ignore), assumes_cluster, as_cluster: false }
        .run_file(path, source)
}

/// As `run_alone`, for an editor: the files that it names are read by `loader`.
pub(super) fn run_edited(path: &Path, source: &Source, loader: &Loader, as_cluster: bool) -> FileRun {
    let (selector, policies) = (&Selector::default(), &PolicyCache::default());
    Runner { selector, policies, loader: loader.clone(), assumes_cluster: false, as_cluster }.run_file(path, source)
}

fn runner<'a>(options: &'a Options, policies: &'a PolicyCache) -> Runner<'a> {
    let loader = Loader::on_one_thread(&options.loader.ignore);
    Runner { selector: &options.selector, policies, loader, assumes_cluster: false, as_cluster: options.as_cluster }
}

/// One run for each of `files`, in their order.
fn run_files(files: &[PathBuf], options: &Options, policies: &PolicyCache) -> Vec<FileRun> {
    let (runner, mut runs) = (runner(options, policies), Vec::with_capacity(files.len()));
    let work = |path: &PathBuf| runner.run_file(path, &Source::file(path));
    options.loader.threads.in_order(files.iter(), work, |run| runs.push(run));
    runs
}

fn nothing_ran(files: &[PathBuf], options: &Options) -> Diagnostic {
    let (message, help) = if files.is_empty() {
        (format!("no tests found: there is no `{}`", options.file_name), "give another file name with `--file-name`")
    } else {
        ("no tests found: no entry of `results` was run".to_owned(), "check `results` and `--test-case-selector`")
    };
    let report = if options.require_tests { Diagnostic::error } else { Diagnostic::notice };
    report("no-tests", message).with_help(help)
}
