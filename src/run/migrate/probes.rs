//! Saves the probes of a policy as a test of what it has become.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::entries::{API_VERSION, context, entry, joined};
use super::{Case, TEST_FILE, Writer};
use crate::engine::{Status, TargetAction};
use crate::kube::Identity;
use crate::migrate::{PROBE_NAME, Probe};
use crate::policy::Phase;
use crate::report::test::TestRun;
use crate::run::output::destination::{real, relative_path};
use crate::run::test::naming::Namesakes;
use crate::value::{Value, object};

/// Each way to send a probe needs a `Test` document and files of its own.
const MAX_REQUESTS: usize = 8;

/// The objects of each request, with names that tell them apart. One whose name the rule asks for keeps it.
fn by_request(probes: &[Probe]) -> Vec<(&Probe, Vec<Value>)> {
    let mut requests: Vec<(&Probe, Vec<Value>)> = Vec::new();
    for (number, probe) in probes.iter().enumerate() {
        let mut object = probe.object.clone();
        let name = Identity::of(&object).name;
        if name.ends_with(PROBE_NAME) {
            object.set(&["metadata", "name"], format!("{name}-{number}").into());
        }
        let is_alike = |other: &Probe| {
            (other.operation, &other.user, &other.cluster, &other.values)
                == (probe.operation, &probe.user, &probe.cluster, &probe.values)
        };
        match requests.iter_mut().find(|(first, _)| is_alike(first)) {
            Some((_, objects)) if objects.iter().any(|other| Identity::of(other) == Identity::of(&object)) => {}
            Some((_, objects)) => objects.push(object),
            None => requests.push((probe, vec![object])),
        }
    }
    requests.truncate(MAX_REQUESTS);
    requests
}

impl Writer<'_> {
    pub(super) fn probes(&mut self, case: &Case, root: &Path) {
        let folder = self.folder.claim(root, self.relative(Path::new(&*case.old.origin.document.file)), "");
        let path = folder.join(TEST_FILE);
        let policies = self.written.get(&case.file).map(|file| relative_path(&real(&folder), &real(file)));
        let requests = if policies.is_some() { by_request(&case.proof.probes) } else { Vec::new() };
        let mut tests = Vec::new();
        for ((request, objects), number) in requests.into_iter().zip(1..) {
            let name = format!("{}-{number}", request.operation.name().to_lowercase());
            let mut save = |what: &str, documents: &[Value]| {
                let file = format!("{name}-{what}.yaml");
                self.put(&folder.join(&file), documents);
                Value::from(file)
            };
            let user = object! { "apiVersion" => API_VERSION, "kind" => "UserInfo", "userInfo" => request.user.field("userInfo").clone() };
            let mut test = object! {
                "apiVersion" => API_VERSION,
                "kind" => "Test",
                "metadata" => object! { "name" => format!("{}-{name}", case.old.name) },
                "policies" => policies.iter().map(|file| Value::from(file.as_str())).collect::<Value>(),
                "resources" => vec![save("resources", &objects)],
                "userinfo" => save("user", &[user]),
                "context" => save("context", &[context(request.cluster.clone())]),
            };
            if !request.values.is_null() {
                test.set(&["values"], request.values.clone());
            }
            let operation = request.operation.name();
            let any = object! { "policy" => "any", "operation" => operation, "result" => "pass" };
            let entries = self.rehearse(&path, &test, &[any]).and_then(|run| {
                let mut entries = self.observed(case, &run, &folder.join(&name));
                entries.iter_mut().for_each(|entry| entry.set(&["operation"], operation.into()));
                // What depends on chance or on the clock cannot be expected.
                let again = self.rehearse(&path, &test, &entries)?;
                let holds = |index: usize| !again.rows_of(index).iter().any(|row| row.is_failure());
                Ok(entries
                    .into_iter()
                    .enumerate()
                    .filter(|(index, _)| holds(*index))
                    .map(|it| it.1)
                    .collect::<Vec<_>>())
            });
            match entries {
                Ok(entries) if !entries.is_empty() => {
                    test.set(&["results"], joined(&entries));
                    tests.push(test);
                }
                Err(Some(problem)) => self.console.diagnose(&problem),
                _ => {}
            }
        }
        self.put(&path, &tests);
    }

    /// An entry for each result of `run`. What was patched or generated goes to files whose names start with `stem`.
    fn observed(&mut self, case: &Case, run: &TestRun, stem: &Path) -> Vec<Value> {
        let (namesakes, mut entries) = (Namesakes::of(run), Vec::new());
        for (policy, number) in case.proof.migration.policies.iter().map(|new| &new.document).zip(1..) {
            let (own, mut expected, mut seen) = (Identity::of(policy), Vec::new(), FxHashSet::default());
            let file = PathBuf::from(format!("{}-expected-{number}.yaml", stem.display()));
            for outcome in run.evaluations.iter().map(|it| &it.outcome) {
                let mut results = outcome.results.iter();
                let result = results.find(|it| (&it.rule.policy.kind, &it.rule.policy.name) == (&own.kind, &own.name));
                let Some(result) = result.filter(|result| result.status != Status::Error) else { continue };
                let mut entry = entry(policy, &outcome.identity, result.status, &namesakes);
                let targets =
                    result.detail.iter().flat_map(|it| &it.targets).filter(|it| it.action != TargetAction::Delete);
                let made = targets.map(|target| &target.after).chain(result.change().map(|change| &change.after));
                for object in made {
                    let key =
                        if result.rule.phase == Phase::Generate { "generatedResource" } else { "patchedResources" };
                    entry.set(&[key], file.file_name().unwrap_or_default().to_string_lossy().into_owned().into());
                    expected.extend(seen.insert(object.to_key()).then(|| object.clone()));
                }
                entries.push(entry);
            }
            self.put(&file, &expected);
        }
        entries
    }
}
