//! `--update`: brings the entries of `results`, and then the expected files, in line with today's results.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::beside;
use super::fixture::names;
use super::naming::{Draft, Namesakes};
use crate::engine::Status;
use crate::kube::{Identity, with_item};
use crate::report::rule_label;
use crate::report::test::{Comparison, FileRun, Reason, Row, TestRun};
use crate::run::output::destination::real;
use crate::run::output::guard::{Content, Guard, Reading};
use crate::run::output::rewrite::{append, rewrite};
use crate::run::{Console, IgnoreRules, Loader};
use crate::source::{Diagnostic, Document};
use crate::value::{Arrange, Str, Value};
use crate::{value, yaml};

const PICKS: [&str; 2] = ["resources", "resourceSpecs"];

/// Lists what it changes, and returns the runs of the files as they are left.
pub(super) fn all(run: impl Fn() -> Vec<FileRun>, console: &mut Console) -> Vec<FileRun> {
    let mut runs = run();
    let mut is_changed = false;
    // A row shows whether its document differs only once its result is right.
    for step in [entries, documents] {
        let changes = step(&runs, console);
        changes.iter().for_each(|change| console.err(&format!("Updated {change}\n")));
        if !changes.is_empty() {
            (runs, is_changed) = (run(), true);
        }
    }
    if !is_changed {
        console.err("Nothing was updated\n");
    }
    runs
}

/// Results that come from broken input are not worth recording.
fn sound(runs: &[FileRun]) -> impl Iterator<Item = &FileRun> {
    runs.iter().filter(|run| !run.problems.iter().any(Diagnostic::is_error))
}

/// Rewrites each `result` that differs. Returns a line for each change.
fn entries(runs: &[FileRun], console: &mut Console) -> Vec<String> {
    let mut told = Vec::new();
    for run in sound(runs) {
        let (mut changes, mut lines) = (Vec::new(), Vec::new());
        for test in run.tests.iter().filter(|test| test.rows.iter().any(|row| row.reason == Reason::WrongResult)) {
            match updated_test(test) {
                Ok((text, own)) => {
                    changes.push((&*test.origin.document, text));
                    lines.extend(own);
                }
                Err(refusal) => console.diagnose(&refusal),
            }
        }
        if let Some(test) = run.tests.first().filter(|_| !lines.is_empty()) {
            match rewrite(&test.path, &changes) {
                Ok(()) => told.extend(lines),
                Err(problem) => console.diagnose(&problem),
            }
        }
    }
    told
}

/// A test's keys may be in any letter case.
fn spelt<'a>(map: &'a Value, key: &'a str) -> &'a str {
    map.entries().iter().find(|(written, _)| written.eq_ignore_ascii_case(key)).map_or(key, |(written, _)| written)
}

fn updated_test(test: &TestRun) -> Result<(String, Vec<String>), Diagnostic> {
    let before = yaml::parse(&test.origin.document)?;
    let key = spelt(&before, "results");
    let (mut results, mut lines) = (Vec::new(), Vec::new());
    let namesakes = Namesakes::of(test);
    for (index, entry) in before.field(key).items().iter().enumerate() {
        let rows: Vec<_> = test.rows_of(index).iter().collect();
        let wrong: Vec<_> = rows.iter().filter(|row| row.reason == Reason::WrongResult).collect();
        let Some(split) = wrong.first().and_then(|row| split(&namesakes, entry, row.wanted, &rows)) else {
            results.push(entry.clone());
            continue;
        };
        results.extend(split);
        let place = yaml::locate(&test.origin, &value::Path::of_keys(&[key]).child(index)).key;
        lines.extend(wrong.iter().map(|row| {
            let rule = rule_label(&row.policy, &row.rule);
            let now = row.actual.as_ref().map_or("skip, as the rule does not match", |result| result.status.name());
            let (file, line, was) = (&place.file, place.line, row.wanted.name());
            format!("{file}:{line}: {rule} on {}: {was} -> {now}", row.resource)
        }));
    }
    let mut after = before.clone();
    after.set(&[key], results.into_iter().collect());
    Ok((yaml::edit(&test.origin.document, &after)?, lines))
}

/// The one status that satisfies all of `rows`, if there is one.
fn agreed(rows: &[&Row], wanted: Status) -> Option<Status> {
    let mut statuses = rows.iter().filter_map(|row| Some(row.actual.as_ref()?.status));
    match statuses.next() {
        Some(first) => statuses.all(|status| status == first).then_some(first),
        None if rows.iter().any(|row| row.reason == Reason::WrongResult) => Some(Status::Skip),
        None => Some(wanted),
    }
}

/// The entries that replace one: a copy for each status. `None` if one rule gives one object several.
fn split(namesakes: &Namesakes<'_>, entry: &Value, wanted: Status, rows: &[&Row]) -> Option<Vec<Value>> {
    let with_status = |mut entry: Value, status: Status| {
        let key = Str::from(spelt(&entry, "result"));
        entry.set(&[&key], status.name().into());
        entry
    };
    let is_known = rows.iter().all(|row| !matches!(row.reason, Reason::Unknown { .. }));
    if let Some(status) = agreed(rows, wanted).filter(|_| is_known && rows.iter().all(|row| row.actual.is_some())) {
        return Some(vec![with_status(entry.clone(), status)]);
    }
    let mut groups: Vec<(Status, Option<&Str>, Draft)> = Vec::new();
    let mut add = |status, rule, (field, item): (&str, Value)| {
        if !groups.iter().any(|group| (group.0, group.1) == (status, rule)) {
            let mut copy = with_status(entry.clone(), status);
            for field in PICKS.map(|field| spelt(entry, field)).into_iter().filter(|field| entry.get(field).is_some()) {
                copy.set(&[field], Value::from_iter([]));
            }
            groups.push((status, rule, Draft::new(copy)));
        }
        for (.., copy) in groups.iter_mut().filter(|group| (group.0, group.1) == (status, rule)) {
            copy.push(spelt(entry, field), item.clone());
        }
    };
    for picked in rows.chunk_by(|left, right| left.item == right.item) {
        let written = picked.first()?.item.as_ref().and_then(|item| match item.steps() {
            [value::Step::Key(field), value::Step::Index(index)] => {
                Some((field.as_str(), entry.field(spelt(entry, field)).items().get(*index)?.clone()))
            }
            _ => None,
        });
        if let Some((status, written)) = agreed(picked, wanted).zip(written) {
            add(status, None, written);
            continue;
        }
        // The item stands for several objects or rules, which must be named one by one.
        for object in picked.chunk_by(|left, right| left.resource == right.resource) {
            let pick = namesakes.pick(&object.first()?.resource);
            if let Some(status) = agreed(object, wanted) {
                add(status, None, pick);
                continue;
            }
            for row in object {
                let same_rule: Vec<_> = object.iter().copied().filter(|other| other.rule == row.rule).collect();
                add(agreed(&same_rule, wanted)?, Some(&row.rule), pick.clone());
            }
        }
    }
    groups.arrange_by_key(|(status, ..)| *status != wanted);
    let entries = groups.into_iter().map(|(_, rule, Draft { entry: mut copy, .. })| {
        if let Some(rule) = rule {
            copy.set(&[spelt(entry, "rule")], rule.as_str().into());
        }
        for field in PICKS.map(|field| spelt(entry, field)) {
            if copy.field(field).items().is_empty() {
                copy.as_map_mut().map(|map| map.remove(field));
            }
        }
        copy
    });
    Some(entries.collect())
}

/// Protects what any of the tests reads, but for its expected files.
fn guard(runs: &[FileRun]) -> Guard {
    let mut guard = Guard::new(&Loader::on_one_thread(&IgnoreRules::default()));
    for test in runs.iter().flat_map(|run| &run.tests) {
        let field = |key| test.document.field(key);
        let within = |list, key| field(list).items().iter().map(move |entry| entry.field(key));
        let objects = ["resources", "targetResources", "paramResources", "jsonPayload", "jsonPayloads"].map(field);
        let objects = (objects.into_iter())
            .chain(within("results", "cloneSourceResource"))
            .chain(within("globalContextEntries", "resourceFiles"));
        let path = |name| beside(&test.path, name);
        guard = guard
            .reading(Reading::Policies, ["policies", "exceptions"].map(field).into_iter().flat_map(names).map(path))
            .reading(Reading::Everything, objects.flat_map(names).map(path));
    }
    guard
}

/// Rewrites or adds each expected object that differs or is missing. Returns a line for each change.
pub(in crate::run) fn documents(runs: &[FileRun], console: &mut Console) -> Vec<String> {
    let guard = guard(runs);
    let mut files: BTreeMap<PathBuf, Vec<(&Row, &Comparison)>> = BTreeMap::new();
    for test in sound(runs).flat_map(|run| &run.tests) {
        for (row, comparison) in test.rows.iter().filter_map(|row| Some((row, row.comparison.as_ref()?))) {
            files.entry(real(&comparison.file)).or_default().push((row, comparison));
        }
    }
    let mut told = Vec::new();
    for (file, claims) in &files {
        let stale = stale(claims, &guard, console);
        match update_file(file, &stale, &guard) {
            Ok(()) => told.extend(stale.iter().map(|Comparison { file, expected, actual, .. }| {
                let change = if expected.is_some() { "rewrote" } else { "added" };
                format!("{}: {change} {}", file.display(), Identity::of(actual))
            })),
            Err(problem) => console.diagnose(&problem),
        }
    }
    told
}

/// One comparison for each object of a file that can be brought up to date.
fn stale<'a>(claims: &[(&Row, &'a Comparison)], guard: &Guard, console: &mut Console) -> Vec<&'a Comparison> {
    let is_stale = |row: &Row| matches!(row.reason, Reason::WrongDocument | Reason::MissingDocument);
    let identity = |one: &Comparison| Identity::of(one.expected.as_ref().map_or(&one.actual, |object| &object.value));
    let mut by_object: FxHashMap<Identity, Vec<&Comparison>> = FxHashMap::default();
    for (_, comparison) in claims.iter().filter(|(row, other)| other.expected.is_some() || is_stale(row)) {
        by_object.entry(identity(comparison)).or_default().push(comparison);
    }
    let (mut seen, mut stale) = (FxHashSet::default(), Vec::new());
    for (_, comparison) in claims.iter().filter(|(row, _)| is_stale(row)) {
        let object = identity(comparison);
        if !seen.insert(object.clone()) {
            continue;
        }
        let mut rivals = by_object.get(&object).into_iter().flatten();
        let file = comparison.expected.as_ref().map_or(&*comparison.file, |it| Path::new(&*it.origin.document.file));
        let reason = if guard.admit(file, Content::Manifests).is_err() {
            "the file is also an input of a test"
        } else if rivals.any(|other| recorded(other) != recorded(comparison)) {
            "several entries need it to be different"
        } else {
            stale.push(*comparison);
            continue;
        };
        let refusal = Diagnostic::warning("not-updated", format!("cannot update {object}: {reason}"));
        console.diagnose(
            &refusal.in_file(comparison.file.to_string_lossy()).with_help("give the entry an expected file of its own"),
        );
    }
    stale
}

/// The actual object, without those labels about its trigger that the expected one does not have.
fn recorded(comparison: &Comparison) -> Value {
    let labels = |object: &Value| object.field("metadata").field("labels").clone();
    let written = comparison.expected.as_ref().map(|object| labels(&object.value)).unwrap_or_default();
    let mut object = comparison.actual.clone();
    let all = labels(&object);
    let kept =
        all.entries().iter().filter(|(key, _)| !key.starts_with("generate.kyverno.io/") || written.get(key).is_some());
    if !all.entries().is_empty() {
        object.set(&["metadata", "labels"], Value::Map(kept.cloned().collect()));
    }
    object
}

fn update_file(file: &Path, stale: &[&Comparison], guard: &Guard) -> Result<(), Diagnostic> {
    // An expected "file" may be a folder, so each object goes back to the file that it came from.
    let mut edited: BTreeMap<&str, BTreeMap<usize, (&Document, Value)>> = BTreeMap::new();
    let mut added = Vec::new();
    for comparison in stale {
        let Some(origin) = comparison.expected.as_ref().map(|object| &object.origin) else {
            added.push(recorded(comparison));
            continue;
        };
        let document = &*origin.document;
        let of_file = edited.entry(&document.file).or_default();
        let whole =
            of_file.remove(&document.first_line).map_or_else(|| yaml::parse(document), |(_, value)| Ok(value))?;
        of_file.insert(document.first_line, (document, with_item(whole, &origin.items, recorded(comparison))));
    }
    for (name, documents) in edited {
        let changes = documents.values().map(|(document, after)| Ok((*document, yaml::edit(document, after)?)));
        rewrite(Path::new(name), &changes.collect::<Result<Vec<_>, Diagnostic>>()?)?;
    }
    if added.is_empty() { Ok(()) } else { append(&guard.admit(file, Content::Manifests)?, &added) }
}
