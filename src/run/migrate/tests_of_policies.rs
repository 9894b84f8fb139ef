//! Carries a `kyverno-test.yaml` over to the new policies, with copies of the files that it names.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::{context, entry, joined};
use super::{Case, Writer, file_of, is_classic};
use crate::engine::{DEFAULT_NAMESPACE, RuleResult, Status};
use crate::kube::Identity;
use crate::migrate::Migrated;
use crate::policy::{Phase, RuleInfo};
use crate::report::test::{FileRun, Reason, Row, TestRun};
use crate::run::load::{self, Source, cluster_state};
use crate::run::output::destination::{real, relative_path};
use crate::run::test::discover::beside;
use crate::run::test::naming::Namesakes;
use crate::source::Diagnostic;
use crate::value::{self, Value};
use crate::yaml;

/// The fields of a test, and then of its entries, that name files which stay as they are.
const DATA_FILES: [&str; 7] =
    ["resources", "targetResources", "paramResources", "userinfo", "context", "jsonPayload", "jsonPayloads"];
const ENTRY_FILES: [&str; 4] = ["patchedResources", "generatedResource", "generatedResources", "cloneSourceResource"];

/// One test on its way.
struct Move<'a, 'w> {
    writer: &'a mut Writer<'w>,
    old: &'a TestRun,
    cases: Vec<&'a Case>,
    /// The folder of the new test.
    folder: PathBuf,
    /// The new name of each file that is copied.
    copies: Vec<(PathBuf, Value)>,
    /// Whether its values stand in for a rule's context, which no values file can do for a CEL policy.
    has_rule_values: bool,
}

/// An entry for one object and one new policy.
struct Candidate<'a> {
    row: &'a Row,
    entry: Value,
    /// Whether the old rules of that policy fail the object. They now give one verdict.
    is_failed: bool,
}

/// The failures of a test, by object and by the key of the policy.
type Failures<'a> = FxHashMap<(&'a Identity, &'a str), Vec<&'a RuleResult>>;

fn fails(status: Status) -> bool {
    matches!(status, Status::Fail | Status::Warn)
}

/// Replaces each name in a field that holds one or a list.
fn renamed(field: &Value, rename: &mut dyn FnMut(&str) -> Vec<Value>) -> Value {
    match field {
        Value::List(names) => names.iter().flat_map(|name| rename(name.text())).collect(),
        Value::String(name) if !name.is_empty() => rename(name).pop().unwrap_or_default(),
        _ => Value::Null,
    }
}

impl Writer<'_> {
    /// Returns whether a test is written.
    pub(super) fn test(&mut self, run: &FileRun, cases: &[Case]) -> bool {
        let Some(input) = run.read.first() else { return false };
        if let Some(problem) = run.problems.iter().find(|problem| problem.is_error()) {
            let message = format!("this test is not converted, since it does not run: {}", problem.message);
            self.console.diagnose(&Diagnostic::warning("test-not-converted", message).in_file(input.to_string_lossy()));
        } else if !run.tests.iter().flat_map(|test| &test.rules).any(|rule| is_classic(&rule.policy)) {
            return false;
        }
        // `test` finds a file by its name, so a second one needs another folder.
        let (root, wanted) = (&self.options.output, self.relative(input));
        let mut path = self.folder.claim(root, wanted, ".yaml");
        if path.file_stem() != wanted.file_stem() {
            path = path.with_extension("").join(super::TEST_FILE);
        }
        let mut documents = Vec::new();
        for old in run.tests.iter().filter(|_| !run.problems.iter().any(Diagnostic::is_error)) {
            let files: Vec<_> = old.rules.iter().map(|rule| file_of(&rule.policy)).collect();
            let cases = cases.iter().filter(|case| files.contains(&case.file)).collect();
            let folder = path.parent().unwrap_or(&path).to_owned();
            documents.extend(
                Move { writer: self, old, cases, folder, copies: Vec::new(), has_rule_values: false }.convert(&path),
            );
        }
        self.put(&path, &documents)
    }
}

impl<'a> Move<'a, '_> {
    fn name_of(&self, file: &Path) -> Value {
        relative_path(&real(&self.folder), &real(file)).into()
    }

    /// Writes `documents` in place of the file `input`, or else its own text. A folder stays where it is.
    fn copy(&mut self, input: &Path, documents: Option<&[Value]>) -> Value {
        if let Some((_, name)) = self.copies.iter().find(|(known, _)| known == input) {
            return name.clone();
        }
        let text = documents.map(super::stream).or_else(|| Some(Source::file(input).whole().ok()?.text));
        let Some(text) = text else { return self.name_of(input) };
        let path = self.writer.folder.claim(&self.folder, Path::new(input.file_name().unwrap_or_default()), ".yaml");
        if let Err(problem) = self.writer.folder.write(&path, &text) {
            self.writer.console.diagnose(&problem);
        }
        self.copies.push((input.to_owned(), self.name_of(&path)));
        self.name_of(&path)
    }

    fn copy_files(&mut self, from: &Value, keys: &[&str], to: &mut Value) {
        for key in keys {
            let names = renamed(from.field(key), &mut |name| vec![self.copy(&beside(&self.old.path, name), None)]);
            if !names.is_null() {
                to.set(&[key], names);
            }
        }
    }

    fn policy_files(&mut self) -> Value {
        let mut names = Vec::new();
        for policy in self.old.rules.iter().map(|rule| &rule.policy) {
            let name = match self.writer.written.get(&file_of(policy)) {
                Some(path) => self.name_of(path),
                None if is_classic(policy) => continue,
                None => self.copy(&file_of(policy), None),
            };
            names.extend((!names.contains(&name)).then_some(name));
        }
        names.into()
    }

    fn exception_files(&mut self, name: &str) -> Vec<Value> {
        let input = beside(&self.old.path, name);
        if let Some(path) = self.writer.written.get(&real(&input)) {
            return vec![self.name_of(path)];
        }
        let (objects, _) = cluster_state::load(std::slice::from_ref(&input), &self.writer.options.loader);
        let mut documents = Vec::new();
        for object in objects.iter().filter(|object| crate::policy::is_exception(&object.value)) {
            documents.extend(self.writer.exception(object, &self.cases).unwrap_or_else(|| vec![object.value.clone()]));
        }
        if documents.is_empty() { Vec::new() } else { vec![self.copy(&input, Some(&documents))] }
    }

    /// Gives each new policy the values of its old one.
    fn values(&mut self, values: &Value) -> Value {
        let mut policies = Vec::new();
        for own in values.field("policies").items() {
            let Some(case) = self.cases.iter().find(|case| case.old.name == own.field("name").text()) else {
                policies.push(own.clone());
                continue;
            };
            self.has_rule_values |= !own.field("rules").is_null();
            for new in case.proof.migration.policies.iter().filter(|_| !own.field("resources").is_null()) {
                let name = Identity::of(&new.document).name;
                policies.push(value::object! { "name" => name, "resources" => own.field("resources").clone() });
            }
        }
        let mut values = values.clone();
        values.as_map_mut().map(|map| map.remove("policies"));
        if !policies.is_empty() {
            values.set(&["policies"], policies.into());
        }
        values
    }

    /// A context file with the ConfigMaps for which `values` stand in, as in `NAME.data.KEY`.
    fn config_maps(&mut self, values: &Value, test: &mut Value) {
        let policies = values.field("policies").items().iter();
        let owners = policies.flat_map(|own| own.field("rules").items().iter().chain(own.field("resources").items()));
        let all =
            owners.flat_map(|owner| owner.field("values").entries()).chain(values.field("globalValues").entries());
        let rules = self.cases.iter().flat_map(|case| case.old.model.rules());
        let mut maps = Vec::new();
        for lookup in rules.flat_map(|rule| rule.gates()).flat_map(|gate| gate.context.iter()) {
            let (prefix, map) = (format!("{}.data.", lookup.name), &lookup.config_map);
            let data = all
                .clone()
                .filter_map(|(key, value)| Some((key.strip_prefix(&prefix)?.into(), value.to_text().into())));
            let namespace = if map.namespace.is_empty() { DEFAULT_NAMESPACE } else { &map.namespace };
            let metadata = value::object! { "name" => map.name.to_str(), "namespace" => namespace };
            let data: value::Map = data.collect();
            if !data.is_empty() && !map.name.is_empty() && !metadata.to_json().contains("{{") {
                maps.push(value::object! { "apiVersion" => "v1", "kind" => "ConfigMap", "metadata" => metadata, "data" => data });
            }
        }
        if !maps.is_empty() && test.field("context").is_null() {
            test.set(&["context"], self.copy(Path::new("context.yaml"), Some(&[context(maps.into())])));
        }
    }

    /// The test without its `results`.
    fn frame(&mut self) -> Value {
        let (old, path) = (&self.old.document, &self.old.path);
        let mut new = old.clone();
        new.set(&["policies"], self.policy_files());
        self.copy_files(old, &DATA_FILES, &mut new);
        if !old.field("exceptions").is_null() {
            new.set(&["exceptions"], renamed(old.field("exceptions"), &mut |name| self.exception_files(name)));
        }
        // These name further files, so they stay where they are.
        if !old.field("clusterResources").is_null() {
            new.set(
                &["clusterResources"],
                renamed(old.field("clusterResources"), &mut |name| vec![self.name_of(&beside(path, name))]),
            );
        }
        let file = beside(path, old.field("variables").text());
        if !old.field("values").is_null() {
            self.config_maps(old.field("values"), &mut new);
            new.set(&["values"], self.values(old.field("values")));
        } else if let Ok(values) =
            load::single(&file, |value, origin| crate::engine::decode_file(value, origin, "Values"))
        {
            self.config_maps(&values, &mut new);
            let values = self.values(&values);
            new.set(&["variables"], self.copy(&file, Some(&[values])));
        }
        new
    }

    fn successors(&self, rule: &RuleInfo) -> Vec<&'a Migrated> {
        let cases =
            self.cases.iter().filter(|case| (&case.old.kind, &case.old.key) == (&rule.policy.kind, &rule.policy.key));
        let all = cases.flat_map(|case| &case.proof.migration.policies);
        all.filter(|new| new.rules.iter().any(|name| name == rule.authored_name())).collect()
    }

    fn candidates(&mut self, row: &'a Row, namesakes: &Namesakes<'_>, failures: &Failures<'a>) -> Vec<Candidate<'a>> {
        let old = self.old;
        let written = old.document.field("results").items().get(row.entry).unwrap_or(&Value::Null);
        let is_named = |rule: &RuleInfo| {
            row.policy.rsplit('/').next() == Some(&rule.policy.name)
                && [&rule.name, rule.authored_name(), ""].contains(&row.rule.as_str())
        };
        let Some(rule) =
            row.actual.as_ref().map(|it| &it.rule).or_else(|| old.rules.iter().find(|rule| is_named(rule)))
        else {
            return Vec::new();
        };
        let failures = failures.get(&(&row.resource, rule.policy.key.as_str())).into_iter().flatten();
        let mut policies: Vec<_> =
            self.successors(rule).into_iter().map(|new| (&new.document, &new.rules[..])).collect();
        policies.extend((!is_classic(&rule.policy)).then(|| (rule.policy.written(), &[][..])));
        let candidate = |(policy, rules): (&Value, &[value::Str])| {
            let mut entry = entry(policy, &row.resource, row.wanted, namesakes);
            self.copy_files(written, &ENTRY_FILES, &mut entry);
            written.get("operation").into_iter().for_each(|operation| entry.set(&["operation"], operation.clone()));
            let is_failed = failures.clone().any(|it| rules.iter().any(|name| name == it.rule.authored_name()));
            Candidate { row, entry, is_failed }
        };
        policies.into_iter().map(candidate).collect()
    }

    fn convert(&mut self, path: &Path) -> Option<Value> {
        let old = self.old;
        let (namesakes, mut failures) = (Namesakes::of(old), Failures::default());
        for outcome in old.evaluations.iter().map(|it| &it.outcome) {
            for result in outcome.results.iter().filter(|it| fails(it.status)) {
                failures.entry((&outcome.identity, result.rule.policy.key.as_str())).or_default().push(result);
            }
        }
        let passing = old.rows.iter().filter(|row| !row.is_failure());
        let candidates: Vec<_> = passing.flat_map(|row| self.candidates(row, &namesakes, &failures)).collect();
        let warn = |writer: &mut Writer<'_>, at: value::Path, message: String| {
            writer
                .console
                .diagnose(&Diagnostic::warning("test-not-converted", message).at(yaml::locate(&old.origin, &at).key));
        };
        let results = value::Path::of_keys(&["results"]);
        if candidates.is_empty() {
            warn(self.writer, results, "this test is not converted, since none of its rules is".into());
            return None;
        }
        let mut test = self.frame();
        let entries: Vec<_> = candidates.iter().map(|it| it.entry.clone()).collect();
        let run = self.writer.rehearse(path, &test, &entries).map_err(|problem| {
            let cause = problem.map(|problem| problem.message).unwrap_or_default();
            warn(self.writer, results.clone(), format!("this test is not converted, since it would not run: {cause}"));
        });
        let settled = settle(&candidates, &run.ok()?);
        let kept: FxHashSet<_> = settled.iter().map(|(row, _)| std::ptr::from_ref(*row)).collect();
        let tried: FxHashSet<_> = candidates.iter().map(|it| std::ptr::from_ref(it.row)).collect();
        let lost: Vec<_> = old.rows.iter().filter(|row| !kept.contains(&std::ptr::from_ref(*row))).collect();
        for rows in lost.chunk_by(|one, other| one.entry == other.entry) {
            let Some(first) = rows.first() else { continue };
            let cause = match tried.contains(&std::ptr::from_ref(*first)) {
                _ if first.is_failure() => "the old policy does not pass it either",
                false => "its rule is not converted",
                true if first.wanted == Status::Error => "an error is not carried over",
                true if self.has_rule_values => "the values of a rule cannot stand in for a CEL policy's lookups",
                true => "the new policy gives another result with this test's values and context",
            };
            let names: Vec<_> = rows.iter().map(|row| format!("`{}`", row.resource.name)).collect();
            warn(
                self.writer,
                results.child(first.entry),
                format!("the new test leaves out {}, since {cause}", names.join(", ")),
            );
        }
        test.set(&["results"], joined(&settled.iter().map(|(_, entry)| entry.clone()).collect::<Vec<_>>()));
        (!settled.is_empty()).then_some(test)
    }
}

/// The entries that hold in `run`, in the new policies' terms where those differ by nature.
fn settle<'a>(candidates: &[Candidate<'a>], run: &TestRun) -> Vec<(&'a Row, Value)> {
    let is_right =
        |new: &&Row| new.comparison.as_ref().is_some_and(|it| it.difference.is_none() && it.expected.is_some());
    let as_expected: FxHashSet<_> = run.rows.iter().filter(is_right).map(|new| &new.resource).collect();
    let mut settled = Vec::new();
    for (index, Candidate { row, entry, is_failed }) in candidates.iter().enumerate() {
        let rows = run.rows_of(index);
        let actual = rows.iter().find_map(|new| new.actual.as_ref());
        let (status, mut entry) = (actual.map_or(Status::Skip, |result| result.status), entry.clone());
        let is_known =
            rows.iter().all(|new| !matches!(new.reason, Reason::Unknown { .. } | Reason::InvalidPolicy { .. }));
        let is_faithful = match status {
            _ if row.wanted == Status::Error => status == Status::Error,
            Status::Error => false,
            Status::Fail | Status::Warn => *is_failed,
            _ if fails(row.wanted) => false,
            // A rule that did something must still do it.
            Status::Skip => row
                .actual
                .as_ref()
                .is_none_or(|old| old.rule.phase == Phase::Validate || !crate::migrate::has_acted(old)),
            Status::Pass => true,
        };
        let is_wrong = |new: &Row| match &new.comparison {
            Some(comparison) => comparison.difference.is_some() || comparison.expected.is_none(),
            None => status == Status::Pass && ENTRY_FILES.iter().take(3).any(|key| !entry.field(key).is_null()),
        };
        if rows.iter().any(is_wrong) {
            // Of several new policies, only the last leaves the object as the old one did.
            if row.comparison.is_some() && row.wanted == Status::Pass && !as_expected.contains(&row.resource) {
                continue;
            }
            ENTRY_FILES.iter().take(3).for_each(|key| drop(entry.as_map_mut().map(|map| map.remove(key))));
        }
        if is_known && is_faithful && rows.iter().flat_map(|new| &new.actual).all(|other| other.status == status) {
            entry.set(&["result"], status.name().into());
            settled.push((*row, entry));
        }
    }
    settled
}
