//! The work of `lint`: reads the files, gathers every finding, and prints them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Console;
use super::load::compile::not_a_policy;
use super::load::{self, Loader, Sought, Source, Wanted, inputs, internal_error};
use super::output::console::counted;
use super::output::guard::{Guard, Reading};
use super::output::reports::{Report, Reports};
use super::schedule::contain;
use crate::kube::{Identity, Resource};
use crate::lint::{Linted, Silences, TestFolder};
use crate::report::{Tally, render_diagnostic};
use crate::schema::typed::Definitions;
use crate::source::{Diagnostic, Document, Origin};
use crate::value::Value;
use crate::{lint, policy, yaml};

const CLI_GROUP: &str = "cli.kyverno.io";
pub(super) const TEST_FILE: &str = "kyverno-test.yaml";

/// All that `lint` found, ready to be printed.
pub(crate) struct LintReport {
    /// By file, then position.
    diagnostics: Vec<Diagnostic>,
    checked: usize,
    /// How many documents in folders were of no kind that is checked.
    skipped: usize,
    silenced: usize,
}

#[derive(Default)]
pub(super) struct Read {
    pub(super) objects: Vec<Linted>,
    pub(super) silences: Silences,
    definitions: Definitions,
    pub(super) problems: Vec<Diagnostic>,
    skipped: usize,
}

/// Refuses each report that would replace one of the `inputs`, or another report.
pub(crate) fn guard<'a>(
    inputs: impl Iterator<Item = &'a PathBuf>,
    reports: &[Report],
    loader: &Loader,
) -> Result<Guard, Vec<Diagnostic>> {
    Guard::new(loader).reading(Reading::Everything, inputs).writing(reports.iter().filter_map(Report::output))
}

pub(crate) fn check(paths: &[PathBuf], silences: Silences, loader: &Loader) -> LintReport {
    let mut discovered = loader.discover_all(Wanted::ManifestsAndTests, paths);
    discovered.note_unread(Sought::Policy, loader);
    discovered.ignored.by_name.clear();
    discovered.note_unread(Sought::Test(TEST_FILE), loader);
    let mut all = Read { problems: discovered.problems, silences, ..Read::default() };
    let documents = discovered.files.iter().flat_map(|file| {
        let inputs = load::inputs_noting_empty(std::slice::from_ref(file));
        inputs.map(move |input| (file, input.document))
    });
    let work = |(file, document): (&Source, Result<Arc<Document>, Diagnostic>)| read_document(file, document, loader);
    loader.threads.in_order(documents, work, |some| {
        all.objects.extend(some.objects);
        all.silences.extend_with(&some.silences);
        all.definitions.append(some.definitions);
        all.problems.extend(some.problems);
        all.skipped += some.skipped;
    });
    if all.objects.is_empty() && !all.problems.iter().any(Diagnostic::is_error) {
        let problem = Diagnostic::error("no-policy", "no policy, exception or test found");
        all.problems.push(problem.with_help("folders are searched for `.yaml`, `.yml` and `.json` files"));
    }
    let checked = all.objects.len();
    let mut diagnostics = lint::conclude(all.objects, &all.definitions, all.problems);
    let found = diagnostics.len();
    diagnostics.retain(|finding| !all.silences.hide(finding));
    LintReport { checked, skipped: all.skipped, silenced: found - diagnostics.len(), diagnostics }
}

pub(super) fn read_document(file: &Source, document: Result<Arc<Document>, Diagnostic>, loader: &Loader) -> Read {
    let read = document.and_then(|document| {
        let mut read =
            contain(|| read(file, &document, loader)).unwrap_or_else(|cause| Err(internal_error(&document, &cause)))?;
        read.problems.extend(read.silences.read(&document));
        Ok(read)
    });
    read.unwrap_or_else(|problem| Read { problems: vec![problem], ..Read::default() })
}

fn is_test(written: &Value, path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem == "kyverno-test") || written.get("results").is_some()
}

/// A document of the Kyverno CLI, with the `apiVersion` and `kind` that older tests lack.
pub(super) fn as_cli_file(written: &Value, path: &Path) -> Option<Value> {
    let mut file = written.clone();
    if is_test(written, path) && written.get("policies").is_some() {
        for (key, implied) in [("apiVersion", "cli.kyverno.io/v1alpha1"), ("kind", "Test")] {
            if file.get(key).is_none() {
                file.set(&[key], implied.into());
            }
        }
    }
    (Identity::of(&file).group() == CLI_GROUP).then_some(file)
}

fn read(file: &Source, document: &Arc<Document>, loader: &Loader) -> Result<Read, Diagnostic> {
    let (value, repeats) = yaml::parse_noting_repeats(document)?;
    let whole = Resource { value, origin: Origin::of(document.clone()) };
    let path = file.path().unwrap_or(Path::new(""));
    if let Some(value) = as_cli_file(&whole.value, path) {
        let is_test = is_test(&value, path);
        let folder = Folder(path.parent().unwrap_or(path), loader);
        let mut problems = Vec::from_iter(repeats.notice(document, usize::MAX));
        if !file.named && is_test && !path.ends_with(TEST_FILE) && load::is_called_like(path, TEST_FILE) {
            let message = format!("`test` does not find this file, since it is not called `{TEST_FILE}`");
            problems.push(Diagnostic::notice("unread-file", message).in_file(file.name.clone()).with_help("rename it"));
        }
        let linted = lint::cli_file(&Resource { value, origin: whole.origin }, &whole.value, &folder);
        return Ok(Read { objects: vec![linted], problems, ..Read::default() });
    }
    let mut objects = load::objects(document, file.named);
    // A fault in a test's resource is not the policy author's concern here.
    if !file.named && !objects.problems.is_empty() && !may_hold_policies(&whole) {
        // What a forgotten `---` has lost may be a policy.
        objects.problems.retain(|problem| problem.code == "repeated-key");
        objects.skipped += usize::from(objects.resources.is_empty() && objects.skipped == 0);
    }
    let mut read = Read { problems: objects.problems, skipped: objects.skipped, ..Read::default() };
    for object in &objects.resources {
        if let Some(linted) = lint::object(object) {
            read.objects.push(linted);
        } else if read.definitions.add(&object.value) {
            read.skipped += 1;
        } else if let Some(problem) = not_a_policy(object, false) {
            read.problems.push(problem);
        } else if let Some(problem) = not_a_policy(object, file.named) {
            read.problems.push(problem.with_help("name policies, exceptions and tests, or the folder that holds them"));
        } else {
            read.skipped += 1;
        }
    }
    Ok(read)
}

fn may_hold_policies(whole: &Resource) -> bool {
    let items = whole.value.items().iter().chain(whole.value.field("items").items());
    let is_policy = |value: &Value| policy::is_policy(value);
    is_policy(&whole.value) || not_a_policy(whole, false).is_some() || items.into_iter().any(is_policy)
}

struct Folder<'a>(&'a Path, &'a Loader);

impl TestFolder for Folder<'_> {
    fn has(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    fn objects(&self, name: &str) -> Option<Vec<Resource>> {
        // Joining to `.` keeps a file named `-` from standing for stdin.
        let path = Path::new(".").join(self.0).join(name);
        let discovered = (path.is_file() || path.is_dir()).then(|| self.1.discover(&[path]))?;
        let mut found = Vec::new();
        for input in inputs(&discovered.files) {
            let objects = load::objects(&input.document.ok()?, false);
            found.extend((!objects.problems.iter().any(Diagnostic::is_error)).then_some(objects.resources)?);
        }
        discovered.problems.is_empty().then_some(found)
    }
}

impl LintReport {
    /// Prints on stdout. The console gives the exit code.
    pub(crate) fn print(&self, wanted: &[Report], guard: &Guard, console: &mut Console) {
        let (_, mut reports) = Reports::open(wanted, guard, console);
        console.out_verbatim(&reports.push(&self.diagnostics, &[]));
        reports.finish(Tally::default(), Console::out_verbatim, console);
        let is_replaced = wanted.iter().any(Report::is_on_stdout);
        let mut text = String::new();
        for diagnostic in &self.diagnostics {
            if !is_replaced {
                render_diagnostic(diagnostic, console.out_palette, &mut text);
            }
            console.count(diagnostic.severity);
        }
        let errors = self.diagnostics.iter().filter(|finding| finding.is_error()).count();
        let (errors, warnings) =
            (counted(errors, "error", "errors"), counted(self.diagnostics.len() - errors, "warning", "warnings"));
        text += &format!("{errors}, {warnings} in {}", counted(self.checked, "document", "documents"));
        if self.skipped > 0 {
            text += &format!("; {} skipped", counted(self.skipped, "other document", "other documents"));
        }
        if self.silenced > 0 {
            text += &format!("; {} silenced", counted(self.silenced, "warning", "warnings"));
        }
        text.push('\n');
        if is_replaced { console.err(&text) } else { console.out(&text) }
    }
}
