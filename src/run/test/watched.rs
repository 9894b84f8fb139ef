//! `test` as a job for `--watch`: a test file runs again only if something that it read has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::{self, beside};
use super::fixture::names;
use super::policies::PolicyCache;
use super::{Options, nothing_ran, run_files};
use crate::cluster::Digest;
use crate::report::test::{FileRun, Row, TestRun, TestTally, render_test};
use crate::report::{Palette, rule_label};
use crate::run::Console;
use crate::run::load::{self, Loader, Wanted};
use crate::run::watch::{Job, Round, error_count, new_problems, pair_up};
use crate::source::Diagnostic;
use crate::value::ordered;

pub(crate) struct Watched {
    options: Options,
    /// `None` before the first run.
    runs: Option<BTreeMap<PathBuf, FileRun>>,
    problems: Vec<Diagnostic>,
    /// Of each file or folder that a test reads, taken before the latest run so that no save slips through.
    versions: FxHashMap<PathBuf, u64>,
    policies: PolicyCache,
    /// The paths that `policies` may hold.
    policy_paths: FxHashSet<PathBuf>,
}

impl Watched {
    pub(crate) fn new(options: Options) -> Self {
        let (versions, policy_paths) = Default::default();
        Self { options, runs: None, problems: Vec::new(), versions, policies: PolicyCache::default(), policy_paths }
    }

    fn paths_read(&self) -> Vec<&PathBuf> {
        ordered(self.runs.iter().flatten().flat_map(|(_, run)| &run.read))
    }

    /// Those of `files` that have to run. Drops the compiled policies if one of them has changed.
    fn stale(&mut self, files: &[PathBuf]) -> Vec<PathBuf> {
        let mut versions = FxHashMap::default();
        let (paths, loader) = (self.paths_read().into_iter(), &self.options.loader);
        loader.threads.in_order(paths, |path| Some((path.clone(), version(path, loader)?)), |it| versions.extend(it));
        let before = std::mem::replace(&mut self.versions, versions);
        let is_same = |path: &PathBuf| before.get(path).is_some_and(|old| self.versions.get(path) == Some(old));
        if !self.policy_paths.iter().all(is_same) {
            (self.policies, self.policy_paths) = Default::default();
        }
        let holds = |file: &PathBuf| Some(self.runs.as_ref()?.get(file)?.read.iter().all(is_same));
        files.iter().filter(|file| holds(file) != Some(true)).cloned().collect()
    }

    fn note_policies(&mut self, run: &FileRun) {
        if !run.problems.is_empty() {
            // A test that was given up does not say which of its files are policies.
            self.policy_paths.extend(run.read.iter().cloned());
        }
        for test in &run.tests {
            self.policy_paths.extend(names(test.document.field("policies")).iter().map(|it| beside(&test.path, it)));
        }
    }

    /// The rows that are new or have changed, and a line for each change.
    fn describe(&self, before: &[TestRun], after: &[TestRun], palette: Palette, out: &mut String) {
        for (old, new) in pair_up(before, after, |test| test.document.field("metadata").field("name").text()) {
            let Some(test) = new.or(old) else { continue };
            let [old_rows, new_rows] = [old, new].map(|side| side.map_or(&[][..], |test| &test.rows));
            let (mut rows, mut lines) = (Vec::new(), String::new());
            for (old, new) in pair_up(old_rows, new_rows, |row| (&row.policy, &row.rule, &row.resource)) {
                let verdict = |row: &Row| if row.is_failure() { "failed" } else { "passed" };
                let (change, row) = match (old, new) {
                    (Some(old), Some(new)) if is_same_row(old, new) => continue,
                    (Some(old), Some(new)) => (format!("changed: {} -> {}", verdict(old), verdict(new)), new),
                    (None, Some(new)) => (format!("new: {}", verdict(new)), new),
                    (Some(old), None) => (format!("gone: {}", verdict(old)), old),
                    (None, None) => continue,
                };
                let rule = rule_label(&row.policy, &row.rule);
                let line = format!("[{rule}] {} in {}", row.resource.name, test.path.display());
                lines.push_str(&format!("{change} {}\n", line.escape_debug()));
                rows.extend(new.filter(|row| row.is_failure()).cloned());
            }
            if !rows.is_empty() {
                let (path, origin, document) = (test.path.clone(), test.origin.clone(), test.document.clone());
                let failed = TestRun { path, origin, document, rules: Vec::new(), evaluations: Vec::new(), rows };
                render_test(&failed, self.options.view, palette, out);
            }
            out.push_str(&lines);
        }
    }
}

fn is_same_row(old: &Row, new: &Row) -> bool {
    let [old, new] = [old, new].map(|row| {
        let actual = row.actual.as_ref().map(|result| (result.status, &result.message));
        (row.wanted, &row.reason, actual, row.comparison.as_ref().map(|comparison| &comparison.difference))
    });
    old == new
}

/// `None` if a run of it cannot be kept: it may read the clock, draw at random or expire.
fn version(path: &Path, loader: &Loader) -> Option<u64> {
    let (discovered, mut digest) = (loader.discover(&[path.to_owned()]), Digest::default());
    digest.add(discovered.problems.iter().map(|problem| &problem.message).collect::<Vec<_>>());
    for input in load::inputs(&discovered.files) {
        let document = input.document.ok()?;
        if ["random", "expiresAt"].iter().any(|word| document.text.contains(word)) {
            return None;
        }
        digest.add((&document.file, document.first_line));
        digest.add_value(&document.text.as_str().into());
    }
    digest.version()
}

impl Job for Watched {
    fn inputs(&self) -> Vec<PathBuf> {
        self.options.paths.iter().chain(self.paths_read()).cloned().collect()
    }

    fn wanted(&self) -> Wanted {
        Wanted::ManifestsAndTests
    }

    fn run(&mut self, console: &Console) -> Round {
        let (files, mut problems) =
            discover::test_files(&self.options.paths, &self.options.file_name, &self.options.loader.ignore);
        let stale = self.stale(&files);
        let fresh = run_files(&stale, &self.options, &self.policies);
        let is_first = self.runs.is_none();
        let (mut runs, mut changes) = (self.runs.take().unwrap_or_default(), String::new());
        for (file, run) in stale.into_iter().zip(fresh) {
            self.note_policies(&run);
            if is_first {
                run.tests
                    .iter()
                    .for_each(|test| render_test(test, self.options.view, console.out_palette, &mut changes));
            } else {
                let before = runs.get(&file).map_or(&[][..], |run| &run.tests);
                self.describe(before, &run.tests, console.out_palette, &mut changes);
            }
            runs.insert(file, run);
        }
        let present: FxHashSet<_> = files.iter().collect();
        for (_, gone) in runs.extract_if(.., |file, _| !present.contains(file)) {
            self.describe(&gone.tests, &[], console.out_palette, &mut changes);
        }

        let mut tally = TestTally::default();
        runs.values().flat_map(|run| &run.tests).for_each(|test| tally.add(test));
        problems.extend(runs.values().flat_map(|run| &run.problems).cloned());
        if tally.total() == 0 && problems.is_empty() {
            problems.push(nothing_ran(&files, &self.options));
        }
        let news = new_problems(&self.problems, &problems, &mut changes);
        let summary = error_count(&problems) + tally.summary(self.options.view).trim_end();
        (self.runs, self.problems) = (Some(runs), problems);
        Round { problems: news, changes, summary }
    }

    fn forget(&mut self) {
        (self.versions, self.policies, self.policy_paths) = Default::default();
    }
}
