//! The `migrate` command: converts and proves each policy, and then writes it with its exceptions and tests.

mod entries;
mod probes;
mod summary;
mod tests_of_policies;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lint::TEST_FILE;
use super::load::settings::DEFAULT_NAMESPACE;
use super::load::{Source, cluster_state, compile, internal_error, place_of};
use super::output::destination::real;
use super::output::folder::Folder;
use super::output::guard::{Guard, Reading};
use super::schedule::contain;
use super::{Console, Loader, test};
use crate::cluster::Snapshot;
use crate::kube::Resource;
use crate::migrate::{self, Bench, Proof};
use crate::plan::CompiledPolicy;
use crate::policy::PolicyInfo;
use crate::policy::model::Spec;
use crate::report::test::FileRun;
use crate::source::Diagnostic;
use crate::value::Value;
use crate::yaml;

const HEADING: &str = "# From `kyverno-rs migrate`.\n";

pub(crate) struct Options {
    pub(crate) policies: Vec<PathBuf>,
    pub(crate) output: PathBuf,
    pub(crate) resources: Vec<PathBuf>,
    pub(crate) cluster_state: Vec<PathBuf>,
    pub(crate) probes: Option<PathBuf>,
    pub(crate) keeps_foreign: bool,
    pub(crate) loader: Loader,
}

/// An old policy, and what has become of it.
struct Case {
    old: Arc<PolicyInfo>,
    /// The real path of its file.
    file: PathBuf,
    proof: Proof,
}

/// What the steps that write share.
struct Writer<'a> {
    options: &'a Options,
    folder: Folder<'a>,
    console: &'a mut Console,
    /// The new file for each old one of policies or exceptions, by its real path.
    written: FxHashMap<PathBuf, PathBuf>,
}

fn is_classic(policy: &PolicyInfo) -> bool {
    matches!(policy.model.spec, Spec::Classic(_) | Spec::Cleanup(_))
}

fn file_of(policy: &PolicyInfo) -> PathBuf {
    real(Path::new(&*policy.origin.document.file))
}

fn stream(documents: &[Value]) -> String {
    let mut text = String::new();
    for document in documents {
        text.push_str(if text.is_empty() { "" } else { "---\n" });
        yaml::emit(document, &mut text);
    }
    text
}

pub(crate) fn run(options: &Options, console: &mut Console) {
    let loader = &options.loader;
    let is_test = |path: &PathBuf| path.is_file() && path.file_stem() == Path::new(TEST_FILE).file_stem();
    let (mut test_paths, paths): (Vec<_>, Vec<_>) = options.policies.iter().cloned().partition(is_test);
    let policies = compile::policies(if paths.is_empty() { &test_paths } else { &paths }, loader);
    console.diagnose_all(&policies.problems);
    let (resources, mut problems) = cluster_state::load(&options.resources, loader);
    let (existing, more) = cluster_state::index(Vec::new(), &options.cluster_state, loader);
    problems.extend(more);
    console.diagnose_all(&problems);
    // A proof on a part of what was asked for would promise too much.
    if problems.iter().any(Diagnostic::is_error) {
        return;
    }
    test_paths.extend(paths.iter().filter(|path| path.is_dir()).cloned());
    let tests = run_tests(&test_paths, loader);
    let search = |_: &str| resources.clone();
    let cluster = Snapshot::new(existing, &search, DEFAULT_NAMESPACE.into());
    let waivers: Vec<_> = policies.exceptions.iter().map(|exception| PolicyInfo::decode(exception).0).collect();
    let bench = Bench {
        resources: &resources,
        examples: &[],
        cluster: &cluster,
        exceptions: &waivers,
        keeps_foreign: options.keeps_foreign,
        now: jiff::Timestamp::now(),
    };
    let cases = prove_all(&policies.compiled, &tests, &bench, options, console);
    cases.iter().for_each(|case| summary::report(case, console));
    console.diagnose_all(&summary::shared_names(&cases));

    let read_by_tests = tests.iter().flat_map(|run| &run.read);
    let inputs = options.policies.iter().chain(&options.resources).chain(&options.cluster_state).chain(read_by_tests);
    let guard = Guard::new(loader).reading(Reading::Everything, inputs.cloned().collect::<Vec<_>>());
    let mut writer = Writer { options, folder: Folder::new(&guard, HEADING), console, written: FxHashMap::default() };
    let exceptions = writer.policies(&cases, &policies);
    let converted_tests = tests.iter().filter(|run| writer.test(run, &cases)).count();
    if let Some(root) = &options.probes {
        cases.iter().for_each(|case| writer.probes(case, root));
    }
    let passed_over = policies.compiled.iter().filter(|policy| !is_classic(&policy.info)).count();
    console.out(&summary::totals(&cases, passed_over, exceptions, converted_tests));
}

/// Runs the tests as they are, but for those that an earlier run has written.
fn run_tests(paths: &[PathBuf], loader: &Loader) -> Vec<FileRun> {
    let (files, _) = test::discover::test_files(paths, TEST_FILE, &loader.ignore);
    let is_new = |path: &&PathBuf| std::fs::read(path).is_ok_and(|text| text.starts_with(HEADING.as_bytes()));
    let mut runs = Vec::new();
    let run = |path: &PathBuf| test::run_alone(path, &Source::file(path), &loader.ignore, false);
    loader.threads.in_order(files.iter().filter(|path| !is_new(path)), run, |run| runs.push(run));
    runs
}

fn prove_all(
    policies: &[CompiledPolicy],
    tests: &[FileRun],
    bench: &Bench<'_>,
    options: &Options,
    console: &mut Console,
) -> Vec<Case> {
    let mut examples: FxHashMap<PathBuf, Vec<Resource>> = FxHashMap::default();
    for run in tests {
        let resources = run.tests.iter().flat_map(|test| &test.evaluations).map(|it| &it.resource);
        run.read.iter().for_each(|path| examples.entry(real(path)).or_default().extend(resources.clone().cloned()));
    }
    let prove = |policy: &CompiledPolicy| {
        let file = file_of(&policy.info);
        let bench = Bench { examples: examples.get(&file).map_or(&[], Vec::as_slice), ..*bench };
        let proof = contain(|| migrate::prove(policy, &bench));
        let mut proof = proof.map_err(|cause| internal_error(&policy.info.origin.document, &cause))?;
        proof.probes.truncate(if options.probes.is_some() { usize::MAX } else { 0 });
        Ok(Case { old: policy.info.clone(), file, proof })
    };
    let (mut cases, mut problems) = (Vec::new(), Vec::new());
    options.loader.threads.in_order(
        policies.iter().filter(|policy| is_classic(&policy.info)),
        prove,
        |done| match done {
            Ok(case) => cases.push(case),
            Err(problem) => problems.push(problem),
        },
    );
    console.diagnose_all(&problems);
    cases
}

impl Writer<'_> {
    /// The path of an input below the folder that the user named, or else its name.
    fn relative<'p>(&self, input: &'p Path) -> &'p Path {
        let folders = self.options.policies.iter().filter(|path| path.is_dir()).map(|path| real(path));
        let depth =
            folders.filter_map(|folder| Some(real(input).strip_prefix(folder).ok()?.components().count())).next();
        let above = input.ancestors().nth(depth.unwrap_or(1));
        above.and_then(|above| input.strip_prefix(above).ok()).unwrap_or(input)
    }

    /// Writes `documents`, or removes an earlier run's file if there are none. Returns whether it is written.
    fn put(&mut self, path: &Path, documents: &[Value]) -> bool {
        let done =
            if documents.is_empty() { self.folder.clear(path) } else { self.folder.write(path, &stream(documents)) };
        done.map_err(|problem| self.console.diagnose(&problem)).is_ok() && !documents.is_empty()
    }

    /// One file for each that holds old policies or exceptions. Returns how many exceptions are converted.
    fn policies(&mut self, cases: &[Case], loaded: &compile::Policies) -> usize {
        let mut files: Vec<(Arc<str>, Vec<Value>)> = Vec::new();
        let mut add = |name: &Arc<str>, documents: Vec<Value>| match files.iter_mut().find(|file| file.0 == *name) {
            Some(file) => file.1.extend(documents),
            None => files.push((name.clone(), documents)),
        };
        for Case { old, proof, .. } in cases {
            add(&old.origin.document.file, proof.migration.policies.iter().map(|new| new.document.clone()).collect());
        }
        let mut exceptions = 0;
        for exception in &loaded.exceptions {
            let Some(documents) = self.exception(exception, &cases.iter().collect::<Vec<_>>()) else { continue };
            exceptions += usize::from(!documents.is_empty());
            add(&exception.origin.document.file, documents);
        }
        let faults = loaded.problems.iter().filter(|problem| problem.is_error());
        faults.filter_map(|fault| fault.file.as_ref()).for_each(|file| add(file, Vec::new()));
        for (name, documents) in files {
            let input = Path::new(&*name);
            let path = self.folder.claim(&self.options.output, self.relative(input), ".yaml");
            if self.put(&path, &documents) {
                self.written.insert(real(input), path);
            }
        }
        exceptions
    }

    /// `None` if it is for the CEL kinds already, and empty if it is refused.
    fn exception(&mut self, exception: &Resource, cases: &[&Case]) -> Option<Vec<Value>> {
        let (info, faults) = PolicyInfo::decode(exception);
        let Spec::Exception(_) = info.model.spec else { return None };
        if let Err(problems) = faults.unless_refused((), &exception.origin) {
            self.console.diagnose_all(&problems);
            return Some(Vec::new());
        }
        let migrations: Vec<_> = cases.iter().map(|case| (&*case.old, &case.proof.migration)).collect();
        let converted = migrate::convert_exception(&info, &migrations);
        if converted.as_ref().is_ok_and(Vec::is_empty) {
            let message = format!("exception `{}` is not converted, since it names no converted rule", info.name);
            self.console
                .diagnose(&Diagnostic::warning("unused-exception", message).at(place_of(&info.origin, &["kind"])));
        }
        Some(converted.unwrap_or_else(|refusal| {
            let message = format!("exception `{}` is not converted: {}", info.name, refusal.reason);
            let place = refusal
                .path
                .map_or_else(|| place_of(&info.origin, &["kind"]), |path| yaml::locate(&info.origin, &path).key);
            self.console.diagnose(&Diagnostic::error("not-converted", message).at(place));
            Vec::new()
        }))
    }
}
