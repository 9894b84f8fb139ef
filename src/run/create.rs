//! The `create` command: writes a document, or records today's results as a test.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::load::Source;
use super::output::destination::{real, relative_path};
use super::output::guard::{Content, Guard, Permit, Reading};
use super::output::rewrite::{remove, write_atomically};
use super::test::naming::{Drafts, Namesakes};
use super::test::{run_alone, update};
use super::{Console, IgnoreRules, Loader};
use crate::engine::{RuleResult, Status, TargetAction};
use crate::kube::Identity;
use crate::policy::Phase;
use crate::report::test::{Evaluation, FileRun, TestRun};
use crate::source::Diagnostic;
use crate::value::{Arrange, Value, object};
use crate::yaml;

/// The file that lets the lookups of a recorded test see its resources.
const CLUSTER_FILE: &str = "cluster-resources.yaml";

fn text_of(document: &Value) -> String {
    let mut text = String::new();
    yaml::emit(document, &mut text);
    text
}

/// Writes to the file, or else to stdout. As upstream, a file that exists is replaced.
pub(crate) fn write(document: &Value, path: Option<&Path>, console: &mut Console) {
    let Some(path) = path else { return console.out_verbatim(&text_of(document)) };
    // A test's paths start from its folder, but may have been typed from here.
    let named = ["policies", "resources"].iter().flat_map(|key| document.field(key).items());
    let named = named.chain(document.get("variables")).filter_map(Value::as_str);
    let inputs = named.flat_map(|name| [name.into(), path.with_file_name(name)]);
    let guard = Guard::new(&Loader::on_one_thread(&IgnoreRules::default())).reading(Reading::Everything, inputs);
    let existed = path.is_file();
    match guard.admit(path, Content::Created).and_then(|permit| write_atomically(&permit, text_of(document).as_bytes()))
    {
        Ok(()) if existed => console.err(&format!("Replaced {}\n", path.display())),
        Ok(()) => {}
        Err(problem) => console.diagnose(&problem),
    }
}

/// A test without its results.
pub(crate) fn test(name: &str, policies: &[String], resources: &[String], values: Option<&str>) -> Value {
    let list = |paths: &[String]| paths.iter().map(|path| Value::from(path.as_str())).collect::<Value>();
    let mut test = object! {
        "apiVersion" => "cli.kyverno.io/v1alpha1",
        "kind" => "Test",
        "metadata" => object! { "name" => name },
        "policies" => list(policies),
        "resources" => list(resources),
    };
    if let Some(values) = values {
        test.set(&["variables"], values.into());
    }
    test
}

/// A test to be made from what the policies do today.
pub(crate) struct Recording {
    pub(crate) policies: Vec<String>,
    pub(crate) resources: Vec<String>,
    pub(crate) values: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) path: PathBuf,
    pub(crate) force: bool,
    pub(crate) ignore: IgnoreRules,
}

impl Recording {
    pub(crate) fn run(self, console: &mut Console) -> u8 {
        self.record(console).map_err(|problem| console.diagnose(&problem)).map_or(1, |()| 0)
    }

    fn record(&self, console: &mut Console) -> Result<(), Diagnostic> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let from_folder = |paths: &[String]| paths.iter().map(|path| relative(folder, path)).collect::<Vec<_>>();
        let values = self.values.as_ref().map(|path| relative(folder, path));
        let mut document = test("", &from_folder(&self.policies), &from_folder(&self.resources), values.as_deref());
        // Any entry makes a test evaluate all of its resources.
        document.set(&["results"], Value::from_iter([object! { "policy" => "*", "result" => "pass" }]));
        let run = |source| run_alone(&self.path, &source, &self.ignore, false);
        // In `apply`, lookups see the resources. In a test, they do only if it has a cluster.
        let draft = Source::in_memory(&self.path.to_string_lossy(), text_of(&document));
        let probe = run_alone(&self.path, &draft, &self.ignore, true);
        let cluster = (!has_same_outcomes(&probe, &run(draft))).then(|| folder.join(CLUSTER_FILE));
        if cluster.is_some() {
            document.set(&["clusterResources"], Value::from_iter([CLUSTER_FILE.into()]));
        }
        console.diagnose_all(&probe.problems);
        let is_sound = !probe.problems.iter().any(Diagnostic::is_error);
        let Some(probe) = probe.tests.first().filter(|_| is_sound) else {
            return Err(Diagnostic::error("no-test", "no test was written, since the input has errors"));
        };
        let (entries, expected) = entries(probe, console);
        let Some(first) = entries.first() else {
            return Err(Diagnostic::error("no-test", "no test was written, since no rule matches any resource")
                .with_help("add a resource of a kind that the policies match"));
        };
        let name = self.name.as_deref().or(first.field("policy").text().rsplit('/').next()).unwrap_or_default();
        document.set(&["metadata", "name"], name.into());
        document.set(&["results"], entries.iter().cloned().collect());

        let expected: Vec<_> = expected.iter().map(|name| folder.join(name)).collect();
        let files = || [&self.path].into_iter().chain(&cluster).chain(&expected);
        let guard = Guard::new(&Loader::on_one_thread(&self.ignore))
            .reading(Reading::Policies, &self.policies)
            .reading(Reading::Everything, self.resources.iter().chain(&self.values));
        let test_file = self.permit(&self.path, Content::Created, &guard)?;
        let cluster_file = cluster.as_ref().map(|path| self.permit(path, Content::Created, &guard)).transpose()?;
        let expected_files = expected.iter().map(|path| self.permit(path, Content::Manifests, &guard));
        let expected_files = expected_files.collect::<Result<Vec<_>, _>>()?;
        cluster_file.iter().try_for_each(|file| write_atomically(file, text_of(&empty_cluster()).as_bytes()))?;
        write_atomically(&test_file, text_of(&document).as_bytes())?;
        expected_files.iter().filter(|file| file.path().exists()).try_for_each(remove)?;
        update::documents(&[run(Source::file(&self.path))], console);
        for path in files().filter(|path| path.exists()) {
            console.out(&format!("Wrote {}\n", path.display()));
        }
        let check = run(Source::file(&self.path));
        if check.tests.is_empty() || check.tests.iter().flat_map(|test| &test.rows).any(|row| row.is_failure()) {
            return Err(Diagnostic::error("unstable-test", "the recorded test does not pass")
                .with_help("run `kyverno-rs test` on it to see why; a policy may use the time or a random value"));
        }
        Ok(())
    }

    fn permit(&self, path: &Path, content: Content, guard: &Guard) -> Result<Permit, Diagnostic> {
        let permit = guard.admit(path, content)?;
        if path.exists() && !self.force {
            let help = "pass `--force` to replace it, or refresh a test with `kyverno-rs test --update`";
            return Err(
                Diagnostic::error("file-exists", format!("`{}` exists already", path.display())).with_help(help)
            );
        }
        Ok(permit)
    }
}

fn empty_cluster() -> Value {
    object! {
        "apiVersion" => "cli.kyverno.io/v1alpha1",
        "kind" => "ClusterResource",
        "metadata" => object! { "name" => "cluster" },
        "spec" => object! { "resources" => Value::from_iter([]) },
    }
}

fn has_same_outcomes(left: &FileRun, right: &FileRun) -> bool {
    let [left, right] = [left, right].map(|run| {
        run.tests.iter().flat_map(|test| &test.evaluations).map(|Evaluation { outcome, .. }| {
            let results: Vec<_> = outcome.results.iter().map(|result| (result.status, &result.message)).collect();
            let targets: Vec<_> = outcome.targets().map(|(_, target)| &target.after).collect();
            (results, targets, &outcome.patched, &outcome.notices)
        })
    });
    left.eq(right)
}

/// The entries that assert every result, and the expected files that they name.
fn entries(probe: &TestRun, console: &mut Console) -> (Vec<Value>, Vec<String>) {
    let (namesakes, mut drafts, mut files) = (Namesakes::of(probe), Drafts::default(), Vec::new());
    for outcome in probe.evaluations.iter().map(|evaluation| &evaluation.outcome) {
        let mut statuses = FxHashMap::default();
        for result in &outcome.results {
            let shared = statuses.entry(Arc::as_ptr(&result.rule)).or_insert(Some(result.status));
            shared.take_if(|status| *status != result.status);
        }
        let (field, item) = namesakes.pick(&outcome.identity);
        for result in &outcome.results {
            let (rule, policy) = (&result.rule, &result.rule.policy);
            if statuses.get(&Arc::as_ptr(rule)) == Some(&None) {
                let message =
                    format!("`{}` gives {} differing results, which no entry can assert", policy.key, outcome.identity);
                console.diagnose(&Diagnostic::notice("not-recorded", message));
                continue;
            }
            let mut head = object! { "policy" => policy.key.as_str() };
            if rule.name.is_empty() {
                // Upstream needs to be told the family of a policy that has no rules.
                head.set(&[&format!("is{}", policy.kind.trim_start_matches("Namespaced"))], true.into());
            } else {
                head.set(&["rule"], rule.name.as_str().into());
            }
            head.set(&["kind"], outcome.identity.kind.as_str().into());
            head.set(&["result"], result.status.name().into());
            if let Some((key, file)) = expected_file(result, &outcome.identity) {
                head.set(&[key], file.as_str().into());
                files.push(file);
            }
            drafts.push(head, field, item.clone());
        }
    }
    files.arrange();
    files.dedup();
    (drafts.into_entries(), files)
}

/// The entry's key and the file for what a rule made. Two triggers may give one target two forms, so each has a file.
fn expected_file(result: &RuleResult, trigger: &Identity) -> Option<(&'static str, String)> {
    let detail =
        result.detail.as_ref().filter(|detail| result.status == Status::Pass && detail.exceptions.is_empty())?;
    let rule = &result.rule;
    let mut parts = vec![rule.policy.key.as_str()];
    if detail.targets.iter().any(|target| target.action != TargetAction::Delete) {
        parts.extend([&rule.name, &trigger.kind, &trigger.namespace, &trigger.name].map(|part| part.as_str()));
    } else if detail.change.is_none() {
        return None;
    }
    parts.retain(|part| !part.is_empty());
    let stem = parts.join("-").to_lowercase().replace(|letter: char| !letter.is_alphanumeric() && letter != '.', "-");
    Some(match rule.phase {
        Phase::Generate => ("generatedResource", format!("generated/{stem}.yaml")),
        _ => ("patchedResources", format!("patched/{stem}.yaml")),
    })
}

/// `path` as a test in `folder` must name it.
fn relative(folder: &Path, path: &str) -> String {
    relative_path(&real(folder), &real(path.as_ref()))
}
