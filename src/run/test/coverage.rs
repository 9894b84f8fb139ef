//! `--coverage`: which outcomes of each rule and CEL validation a passing row asserts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::Options;
use crate::engine::{RuleResult, Status};
use crate::policy::model::Sited;
use crate::policy::{Phase, RuleInfo};
use crate::report::coverage::{Subject, percent, render};
use crate::report::test::{FileRun, Reason, Row};
use crate::run::Console;
use crate::run::output::destination::real;
use crate::source::Diagnostic;
use crate::value::Path;
use crate::yaml;

/// A subject is known by where it is written, so autogen copies, and tests that share a policy, count together.
type Key = (PathBuf, usize, Vec<usize>, Path);

/// Prints the gaps, on stderr if stdout is for a machine, and applies `--fail-under`.
pub(super) fn report(runs: &[FileRun], options: &Options, console: &mut Console) {
    let subjects = measure(runs);
    let text = render(&subjects);
    if options.format.is_none() {
        console.out(&text)
    } else {
        console.err(&text)
    }
    if let Some(floor) = options.fail_under.filter(|floor| percent(&subjects) < *floor) {
        let problem = Diagnostic::error("low-coverage", format!("coverage is under {floor}%"));
        console.diagnose(&problem.with_help("add a resource and an entry of `results` for each gap listed"));
    }
}

fn measure(runs: &[FileRun]) -> Vec<Subject> {
    let mut subjects: BTreeMap<Key, Subject> = BTreeMap::new();
    let mut files = FxHashMap::default();
    let mut key = |rule: &RuleInfo, path: &Path| {
        let origin = &rule.policy.origin;
        let file =
            files.entry(origin.document.file.clone()).or_insert_with(|| real((*origin.document.file).as_ref())).clone();
        (file, origin.document.first_line, origin.items.clone(), path.clone())
    };
    for test in runs.iter().flat_map(|run| &run.tests) {
        for rule in &test.rules {
            for (index, path) in parts(rule).iter().enumerate() {
                subjects.entry(key(rule, path)).or_insert_with(|| subject(rule, index, path));
            }
        }
        let mut by_policy: FxHashMap<&str, Vec<&RuleInfo>> = FxHashMap::default();
        test.rules.iter().for_each(|rule| by_policy.entry(&rule.policy.name).or_default().push(rule));
        for row in &test.rows {
            let mut mark = |rule: &RuleInfo, path: &Path, outcome: &str| {
                if let Some(subject) = subjects.get_mut(&key(rule, path)) {
                    subject.missing.retain(|missing| *missing != outcome);
                }
            };
            match (&row.reason, &row.actual) {
                (Reason::Ok, Some(result)) => {
                    shown(result).iter().for_each(|(path, outcome)| mark(&result.rule, path, outcome));
                }
                // Such a row would fail if the rule began to apply, so it asserts the skip.
                (Reason::Excluded, _) if row.wanted == Status::Skip => {
                    let own = by_policy.get(row.policy.rsplit('/').next().unwrap_or_default()).into_iter().flatten();
                    own.filter(|rule| names(row, rule)).for_each(|rule| mark(rule, &rule.path, "skip"));
                }
                _ => {}
            }
        }
    }
    subjects.into_values().collect()
}

fn names(row: &Row, rule: &RuleInfo) -> bool {
    row.rule.is_empty() || rule.name.is_empty() || row.rule == rule.name
}

fn changes_objects(rule: &RuleInfo) -> bool {
    matches!(rule.phase, Phase::Mutate | Phase::Generate)
}

/// The paths of a rule's CEL validations, or its own if it has none.
fn parts(rule: &RuleInfo) -> Vec<Path> {
    let of_policy = rule.policy.cel().map(|policy| &policy.spec.validations);
    let list = of_policy.or(rule.authored().map(|rule| &rule.validate.cel.validations));
    let validations: Vec<_> = list.iter().flat_map(|list| list.iter()).map(Sited::path).collect();
    if validations.is_empty() { vec![rule.path.clone()] } else { validations }
}

fn subject(rule: &RuleInfo, index: usize, path: &Path) -> Subject {
    let mut name = rule.policy.key.to_string();
    if let Some(written) = rule.authored().map(|rule| &rule.name) {
        name = format!("{name}/{written}");
    }
    if *path != rule.path {
        name = format!("{name}, validation {}", index + 1);
    }
    let missing = if changes_objects(rule) { vec!["apply", "skip"] } else { vec!["pass", "fail"] };
    Subject { name, place: yaml::locate(&rule.policy.origin, path).key, missing }
}

/// The outcome that a result shows for each part of its rule.
fn shown(result: &RuleResult) -> Vec<(Path, &'static str)> {
    let (rule, detail) = (&result.rule, result.detail.as_deref());
    let parts = parts(rule);
    let each = |count, outcome| parts.iter().take(count).map(move |path| (path.clone(), outcome));
    let is_excepted = detail.is_some_and(|detail| !detail.exceptions.is_empty());
    match result.status {
        Status::Skip => each(parts.len(), "skip").collect(),
        Status::Pass if is_excepted => each(parts.len(), "skip").collect(),
        Status::Pass => each(parts.len(), if changes_objects(rule) { "apply" } else { "pass" }).collect(),
        Status::Error => Vec::new(),
        Status::Fail | Status::Warn => {
            // Validations run in order and stop at the first that fails.
            let blamed = detail.and_then(|detail| detail.policy_path.as_ref());
            let is_blamed = |path: &Path| blamed.is_some_and(|blamed| blamed.steps().starts_with(path.steps()));
            let Some((index, path)) = parts.iter().enumerate().find(|(_, path)| parts.len() == 1 || is_blamed(path))
            else {
                return Vec::new();
            };
            each(index, "pass").chain([(path.clone(), "fail")]).collect()
        }
    }
}
