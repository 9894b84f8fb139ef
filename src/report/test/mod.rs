//! What running a test file gives, and its renderers.

mod structured;
mod text;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use structured::{TestFormat, render_rows};
pub(crate) use text::render_test;

use crate::engine::{Outcome, RuleResult, Status};
use crate::kube::{Identity, Resource};
use crate::policy::RuleInfo;
use crate::source::{Diagnostic, Origin, Place};
use crate::value::{Path, Str, Value};
use crate::yaml;

/// One test file, run.
#[derive(Default)]
pub(crate) struct FileRun {
    /// The test file first, then each file or folder that it names, whether or not that exists.
    pub(crate) read: Vec<PathBuf>,
    pub(crate) problems: Vec<Diagnostic>,
    /// One for each usable `Test` document.
    pub(crate) tests: Vec<TestRun>,
}

pub(crate) struct TestRun {
    pub(crate) path: PathBuf,
    pub(crate) origin: Origin,
    /// With its keys in the schema's letter case.
    pub(crate) document: Value,
    /// The rules of its policies, autogen copies included.
    pub(crate) rules: Vec<Arc<RuleInfo>>,
    pub(crate) evaluations: Vec<Evaluation>,
    pub(crate) rows: Vec<Row>,
}

/// One resource or payload, put through all policies of a test.
pub(crate) struct Evaluation {
    pub(crate) resource: Resource,
    pub(crate) outcome: Outcome,
}

/// One expectation about one object.
#[derive(Clone)]
pub(crate) struct Row {
    /// The index in `results`.
    pub(crate) entry: usize,
    /// The item of `resources` or `resourceSpecs` that picked the object, as a path within the entry.
    pub(crate) item: Option<Path>,
    pub(crate) policy: Str,
    pub(crate) rule: Str,
    /// Only a name, if there is no such object.
    pub(crate) resource: Identity,
    pub(crate) wanted: Status,
    /// `None` if the rule gave no result.
    pub(crate) actual: Option<RuleResult>,
    pub(crate) reason: Reason,
    pub(crate) comparison: Option<Comparison>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reason {
    Ok,
    /// The rule has no result for the resource, which is acceptable.
    Excluded,
    /// Another status than the wanted one, or none where a failure is wanted.
    WrongResult,
    WrongDocument,
    /// The expected file lacks the object.
    MissingDocument,
    /// The entry names an expected file, but the rule generated nothing.
    NothingGenerated,
    /// `field` is `policy`, `rule` or `resource`.
    Unknown {
        field: &'static str,
        help: String,
    },
    InvalidPolicy {
        cause: String,
    },
}

/// An object that a rule patched or generated, against the file that the entry names for it.
#[derive(Clone)]
pub(crate) struct Comparison {
    /// The entry's key that names the file, such as `patchedResources`.
    pub(crate) key: &'static str,
    pub(crate) file: PathBuf,
    /// The file's object of the same identity, as written.
    pub(crate) expected: Option<Resource>,
    pub(crate) actual: Value,
    /// The expected and the actual object without what the comparison ignores, if they then differ.
    pub(crate) difference: Option<(Value, Value)>,
}

impl Row {
    pub(crate) fn is_failure(&self) -> bool {
        !matches!(self.reason, Reason::Ok | Reason::Excluded)
    }

    fn result_title(&self) -> &'static str {
        if self.is_failure() { "Fail" } else { "Pass" }
    }

    /// In upstream's words, where it has some.
    fn reason_title(&self) -> String {
        match &self.reason {
            Reason::Ok => "Ok".into(),
            Reason::Excluded => "Excluded".into(),
            Reason::WrongResult => format!("Want {}, got {}", self.wanted.name(), self.actual_name()),
            Reason::WrongDocument => "Resource diff".into(),
            Reason::MissingDocument | Reason::NothingGenerated => "Resource error".into(),
            Reason::Unknown { .. } => "Not found".into(),
            Reason::InvalidPolicy { .. } => "Invalid Policy".into(),
        }
    }

    fn actual_name(&self) -> &'static str {
        self.actual.as_ref().map_or("no result", |result| result.status.name())
    }

    fn resource_name(&self) -> String {
        if self.resource.kind.is_empty() { self.resource.name.to_string() } else { self.resource.to_string() }
    }

    /// Why the row ended as it did.
    fn message(&self) -> String {
        let file = self.comparison.as_ref().map(|comparison| comparison.file.display().to_string()).unwrap_or_default();
        let object = self.comparison.as_ref().map(|comparison| Identity::of(&comparison.actual)).unwrap_or_default();
        match (&self.reason, &self.actual) {
            (Reason::WrongDocument, _) => format!("{object} differs from the one in `{file}`"),
            (Reason::MissingDocument, _) => format!("`{file}` has no {object} of `{}`", object.api_version),
            (Reason::NothingGenerated, _) => "the rule generated nothing to compare with the expected file".into(),
            (Reason::Unknown { field: "policy", .. }, _) => format!("the test has no policy `{}`", self.policy),
            (Reason::Unknown { field: "rule", .. }, _) => format!("`{}` has no rule `{}`", self.policy, self.rule),
            (Reason::Unknown { .. }, _) => format!("the test has no resource `{}`", self.resource_name()),
            (Reason::InvalidPolicy { cause }, _) => format!("`{}` is invalid: {cause}", self.policy),
            (_, Some(result)) => result.message.to_string(),
            (_, None) => "the rule does not match the resource, or has nothing to check in it".into(),
        }
    }
}

impl TestRun {
    /// The rows of the entry at this index of `results`.
    pub(crate) fn rows_of(&self, entry: usize) -> &[Row] {
        let [start, end] = [entry, entry + 1].map(|bound| self.rows.partition_point(|row| row.entry < bound));
        self.rows.get(start..end).unwrap_or_default()
    }

    fn name(&self) -> &str {
        let name = self.document.field("metadata").field("name").text();
        if name.is_empty() { self.document.field("name").text() } else { name }
    }

    /// Each failed row at its place, with the place of the rule that decided.
    pub(crate) fn failures(&self) -> Vec<(Diagnostic, Option<Place>)> {
        let failure = |row: &Row| {
            let mut message = row.message();
            if row.reason == Reason::WrongResult {
                let why = row.actual.as_ref().map_or(message, super::plain::brief);
                message = format!("{}: want {}, got {}", row.resource_name(), row.wanted.name(), row.actual_name());
                message.extend((!why.is_empty()).then(|| format!("\n{why}")));
            }
            let help = if let Reason::Unknown { help, .. } = &row.reason { Some(help.clone()) } else { None };
            let rule = row.actual.as_ref().map(|it| yaml::locate(&it.rule.policy.origin, it.policy_path()).key);
            (Diagnostic { help, ..Diagnostic::error("failed-test", message).at(self.place_of(row)) }, rule)
        };
        self.rows.iter().filter(|row| row.is_failure()).map(failure).collect()
    }

    /// The part of the test file that a failed row is about.
    fn place_of(&self, row: &Row) -> Place {
        let within = match (&row.reason, &row.comparison) {
            (Reason::Unknown { field: "rule", .. }, _) => Path::of_keys(&["rule"]),
            (Reason::Unknown { field: "policy", .. } | Reason::InvalidPolicy { .. }, _) => Path::of_keys(&["policy"]),
            (Reason::WrongDocument | Reason::MissingDocument, Some(comparison)) => Path::of_keys(&[comparison.key]),
            _ => row.item.clone().unwrap_or_else(|| Path::of_keys(&["result"])),
        };
        yaml::locate(&self.origin, &Path::of_keys(&["results"]).child(row.entry).join(&within)).value
    }
}

/// What is shown of the rows.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub(crate) fail_only: bool,
    pub(crate) detailed: bool,
}

impl View {
    fn rows(self, test: &TestRun) -> impl Iterator<Item = &Row> + Clone {
        test.rows.iter().filter(move |row| !self.fail_only || row.is_failure())
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct TestTally {
    pub(crate) passed: usize,
    pub(crate) failed: usize,
}

impl TestTally {
    pub(crate) fn add(&mut self, test: &TestRun) {
        let failed = test.rows.iter().filter(|row| row.is_failure()).count();
        self.failed += failed;
        self.passed += test.rows.len() - failed;
    }

    pub(crate) fn total(self) -> usize {
        self.passed + self.failed
    }

    /// In upstream's words, since scripts read it.
    pub(crate) fn summary(self, view: View) -> String {
        if view.fail_only {
            format!("Test Summary: {} out of {} tests failed\n", self.failed, self.total())
        } else {
            format!("Test Summary: {} tests passed and {} tests failed\n", self.passed, self.failed)
        }
    }
}
