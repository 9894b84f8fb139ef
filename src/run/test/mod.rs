//! The `test` command: find the test files, run them in parallel, and print their rows.

mod compare;
mod coverage;
pub(super) mod discover;
mod execute;
mod fixture;
mod judge;
mod policies;
mod selector;
pub(super) mod update;
mod watched;

use std::path::{Path, PathBuf};

use self::execute::Runner;
use self::policies::PolicyCache;
pub(crate) use self::selector::Selector;
pub(crate) use self::watched::Watched;
use super::load::Source;
use super::{Console, IgnoreRules, Loader};
use crate::report::test::{FileRun, TestFormat, TestTally, View, render_rows, render_test};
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

/// Prints the rows and returns their counts. Problems with the input are told to the console.
pub(crate) fn test(options: &Options, console: &mut Console) -> TestTally {
    let (files, problems) = discover::test_files(&options.paths, &options.file_name, &options.loader.ignore);
    console.diagnose_all(&problems);
    let policies = PolicyCache::default();
    let run = || run_files(&files, options, &policies);
    let runs = if options.update { update::all(run, console) } else { run() };
    let tally = print(&runs, options, console);
    if options.coverage || options.fail_under.is_some() {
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

/// One run for each of `files`, in their order.
fn run_files(files: &[PathBuf], options: &Options, policies: &PolicyCache) -> Vec<FileRun> {
    let mut runs = Vec::with_capacity(files.len());
    let runner = Runner {
        selector: &options.selector,
        policies,
        loader: Loader::on_one_thread(&options.loader.ignore),
        assumes_cluster: false,
        as_cluster: options.as_cluster,
    };
    options.loader.threads.in_order(
        files.iter(),
        |path| runner.run_file(path, &Source::file(path)),
        |run| runs.push(run),
    );
    runs
}

fn print(runs: &[FileRun], options: &Options, console: &mut Console) -> TestTally {
    let mut tally = TestTally::default();
    let mut told: Vec<&Diagnostic> = Vec::new();
    for run in runs {
        // Tests that share a policy share its problems.
        for problem in &run.problems {
            if !told.contains(&problem) {
                console.diagnose(problem);
                told.push(problem);
            }
        }
        for test in &run.tests {
            tally.add(test);
            if options.format.is_none() {
                let mut text = String::new();
                render_test(test, options.view, console.out_palette, &mut text);
                console.out(&text);
            }
        }
    }
    if let Some(format) = options.format {
        let tests: Vec<_> = runs.iter().flat_map(|run| &run.tests).collect();
        console.out_verbatim(&render_rows(&tests, format, options.view));
    }
    match options.format {
        None | Some(TestFormat::Markdown) => console.out(&tally.summary(options.view)),
        Some(_) => console.err(&tally.summary(options.view)),
    }
    tally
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
