//! Runs one test file. It returns data and prints nothing.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::Expected;
use super::fixture::{Fixture, FixtureReader};
use super::index::{Evaluations, Rules, Targets};
use super::judge::{Judge, wanted_status};
use super::policies::PolicyCache;
use super::selector::Selector;
use crate::cluster::Snapshot;
use crate::engine::{Engine, FORMING_KINDS, Operation, Status, decode_file};
use crate::kube::{Identity, Resource};
use crate::report::test::{Evaluation, FileRun, Reason, TestRun};
use crate::run::load::{self, Loader, Source};
use crate::run::schedule::contain;
use crate::source::{Diagnostic, Origin};
use crate::value::Value;
use crate::{value, yaml};

/// What the test files of a run share.
pub(super) struct Runner<'a> {
    pub(super) selector: &'a Selector,
    pub(super) policies: &'a PolicyCache,
    /// Tests run in parallel, so the work within one does not.
    pub(super) loader: Loader,
    /// Runs each test as if it had `clusterResources`.
    pub(super) assumes_cluster: bool,
    pub(super) as_cluster: bool,
}

impl Runner<'_> {
    /// The names in `source` are relative to `path`.
    pub(super) fn run_file(&self, path: &Path, source: &Source) -> FileRun {
        let mut run = FileRun { read: vec![path.to_owned()], problems: Vec::new(), tests: Vec::new() };
        let mut is_empty = true;
        for document in source.documents() {
            let done = document.map_err(|problem| vec![problem]).and_then(|document| {
                let parse_and_run = || {
                    let (value, repeats) = yaml::parse_noting_repeats(&document).map_err(|problem| vec![problem])?;
                    run.problems.extend(repeats.notice(&document, usize::MAX));
                    is_empty &= value.is_null();
                    run_document(path, &value, Origin::of(document.clone()), self, &mut run)
                };
                contain(parse_and_run).unwrap_or_else(|cause| Err(vec![load::internal_error(&document, &cause)]))
            });
            run.problems.extend(done.err().unwrap_or_default());
        }
        let mut seen = FxHashSet::default();
        run.read.retain(|path| seen.insert(path.clone()));
        if is_empty && run.problems.is_empty() {
            let name = path.display().to_string();
            run.problems.push(Diagnostic::notice("no-tests", format!("`{name}` holds no test")).in_file(name));
        }
        run
    }
}

fn run_document(
    path: &Path,
    written: &Value,
    origin: Origin,
    Runner { selector, policies, loader, assumes_cluster, as_cluster }: &Runner<'_>,
    run: &mut FileRun,
) -> Result<(), Vec<Diagnostic>> {
    let document = decode_file(written, &origin, "Test")?;
    check_entries(&document, &origin)?;
    if !written.is_null() && document.field("results").items().is_empty() {
        let notice = Diagnostic::notice("no-tests", "this test has no entry in `results`, so it checks nothing");
        run.problems.push(notice.at(load::place_of(&origin, &["results"])));
    }
    let entries = document.field("results").items().iter().enumerate();
    let entries: Vec<_> = entries.filter(|(_, entry)| selector.takes_entry(entry)).collect();
    if entries.is_empty() {
        return Ok(());
    }
    let Some(mut fixture) = (FixtureReader { path, document: &document, origin: &origin, loader, run }).load(policies)
    else {
        return Ok(());
    };
    fixture.settings.as_cluster = *as_cluster;

    // As upstream, lookups see the test's resources only in a test with a cluster, or with targets to mutate.
    let has_cluster = *assumes_cluster
        || !document.field("clusterResources").items().is_empty()
        || fixture.plan.rules().any(|rule| rule.has_targets());
    let is_visible = |resource: &&Resource| {
        has_cluster || (*as_cluster && FORMING_KINDS.contains(&resource.value.field("kind").text()))
    };
    let visible: Vec<_> = fixture.resources.iter().filter(is_visible).cloned().collect();
    let search = |_: &str| visible.clone();
    let snapshot = fixture.settings.snapshot(fixture.existing.iter().cloned(), &search);
    drop_repeats(&mut fixture.resources, &snapshot, &mut run.problems);

    let (mut evaluations, mut spans) = (Vec::new(), Vec::new());
    // The run without an operation comes first, since the others overwrite that of the values.
    for operation in [""].into_iter().chain(Operation::ALL.map(Operation::name)) {
        if entries.iter().any(|(_, entry)| entry.field("operation").text() == operation) {
            if !operation.is_empty() {
                fixture.settings.values.set_operation(operation);
            }
            let start = evaluations.len();
            evaluations.extend(evaluate(&fixture, &snapshot));
            spans.push((operation, start..evaluations.len()));
        }
    }
    run.problems.extend(evaluations.iter().flat_map(|evaluation| &evaluation.outcome.notices).cloned());

    let (rules, expected) = (&Rules::new(&fixture.plan), &Expected::new(&fixture, &snapshot));
    let targets = &Targets::new(&fixture.targets, &snapshot);
    let indexed = |span| Evaluations::new(evaluations.get(span).unwrap_or_default(), &snapshot);
    let by_operation: FxHashMap<_, _> = spans.into_iter().map(|(name, span)| (name, indexed(span))).collect();
    let mut rows = Vec::new();
    for (index, entry) in entries {
        let Some(evaluations) = by_operation.get(entry.field("operation").text()) else { continue };
        let (fixture, snapshot) = (&fixture, &snapshot);
        let judge = Judge { path, fixture, snapshot, rules, expected, evaluations, targets, selector };
        rows.extend(judge.rows(index, entry));
    }
    if rows.iter().all(|row| row.reason == Reason::Excluded) && rows.iter().any(|row| row.wanted != Status::Skip) {
        let notice = Diagnostic::notice("no-result", "every row of this test is excluded, so it checks nothing");
        let help = "add a resource that the rules match, or expect `skip` if none should";
        run.problems.push(notice.at(load::place_of(&origin, &["results"])).with_help(help));
    }
    let rules = fixture.plan.rules().cloned().collect();
    run.tests.push(TestRun { path: path.to_owned(), origin, document, rules, evaluations, rows });
    Ok(())
}

/// What the schema leaves open.
fn check_entries(document: &Value, origin: &Origin) -> Result<(), Vec<Diagnostic>> {
    let mut problems = Vec::new();
    for (index, entry) in document.field("results").items().iter().enumerate() {
        let mut refuse = |key: &str, help: &str| {
            let place = yaml::locate(origin, &value::Path::of_keys(&["results"]).child(index).child(key)).value;
            let message = match entry.field(key).text() {
                "" => format!("this entry has no `{key}`"),
                text => format!("`{key}` cannot be `{text}`"),
            };
            problems.push(Diagnostic::error("invalid-value", message).at(place).with_help(help));
        };
        if wanted_status(entry).is_none() {
            refuse("result", "use one of `pass`, `fail`, `warn`, `error`, `skip`");
        }
        let (operation, known) = (entry.field("operation").text(), Operation::ALL.map(Operation::name));
        if !operation.is_empty() && !known.contains(&operation) {
            refuse("operation", &format!("use one of `{}`", known.join("`, `")));
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}

/// As upstream, the first of two resources with one identity is the one that is tested.
fn drop_repeats(resources: &mut Vec<Resource>, snapshot: &Snapshot<'_>, problems: &mut Vec<Diagnostic>) {
    let mut seen: FxHashSet<Identity> = FxHashSet::default();
    resources.retain(|resource| {
        let identity = snapshot.identity_of(&resource.value);
        let Some(identity) = seen.replace(identity) else { return true };
        problems.push(
            Diagnostic::notice("repeated-resource", format!("{identity} is given twice; only the first is tested"))
                .at(load::place_of(&resource.origin, &["metadata", "name"])),
        );
        false
    });
}

fn evaluate(fixture: &Fixture, snapshot: &Snapshot<'_>) -> Vec<Evaluation> {
    let engine = Engine::new(&fixture.plan, &fixture.settings, snapshot);
    let resources = fixture.resources.iter().map(|resource| (resource, engine.evaluate(resource, &engine.client())));
    let payloads = fixture.payloads.iter().map(|(name, payload)| {
        let mut outcome = engine.evaluate_payload(payload);
        outcome.identity.name = name.clone();
        (payload, outcome)
    });
    let all = resources.chain(payloads);
    all.map(|(resource, outcome)| Evaluation { resource: resource.clone(), outcome }).collect()
}
