//! A watched run gives the results of a fresh one, and evaluates only what an edit bears on.

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;
use tempfile::TempDir;

use super::*;
use crate::run::load::exceptions;
use crate::run::load::settings::{Sources, Variables};
use crate::run::{IgnoreRules, Loader, Threads};

fn watched(root: &Path) -> Watched {
    let options = Options {
        policies: vec![root.join("policies")],
        resources: vec![root.join("resources")],
        policies_within_resources: false,
        targets: crate::run::load::Targets::default(),
        payloads: Vec::new(),
        cluster_state: vec![root.join("state")],
        exceptions: exceptions::Sources {
            paths: vec![root.join("exceptions")],
            within_resources: false,
            within_policies: false,
            only_namespace: None,
        },
        settings: Sources {
            variables: Variables::File(root.join("values.yaml")),
            context_file: None,
            user_file: None,
            namespace: "default".into(),
            audit_warn: false,
            as_cluster: false,
            filter: Default::default(),
            kyverno_config: None,
        },
        cascade: true,
        annotate: false,
        remove_annotations: Vec::new(),
        format: Format::Text(Default::default()),
        reports: Vec::new(),
        pipe_resources: false,
        output: None,
        fix: None,
        statistics: false,
        files: None,
        shard: None,
        config: None,
        baseline: None,
        explain: None,
        loader: Loader::new(IgnoreRules::default(), Threads(None)),
    };
    Watched::new(options, Vec::new())
}

fn policy(name: &str, selector: &str, body: &str) -> String {
    format!(
        "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: {name}}}\nspec:\n  background: false\n  \
         rules:\n  - name: rule\n    match: {{any: [{{resources: {{kinds: [Pod], {selector}}}}}]}}\n    {body}\n"
    )
}

fn deny(key: &str, value: &str) -> String {
    format!(
        "validate: {{message: 'saw {{{{ {key} }}}}', deny: {{conditions: {{any: \
         [{{key: '{{{{ {key} }}}}', operator: NotEquals, value: {value}}}]}}}}}}"
    )
}

const FILES: [&str; 18] = [
    "policies/label",
    "policies/mutate",
    "policies/lookup",
    "policies/list",
    "policies/value",
    "policies/selector",
    "policies/selector2",
    "policies/generate",
    "policies/admission",
    "policies/binding",
    "resources/one",
    "resources/two",
    "resources/settings",
    "state/limits",
    "state/default",
    "exceptions/label",
    "exceptions/value",
    "values",
];

/// One version of a file. `word` is `a` or `b`.
fn content(file: &str, word: &str) -> String {
    let (folder, name) = file.split_once('/').unwrap_or(("", file));
    let object = |kind: &str, rest: &str| format!("apiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{rest}\n");
    let context = |entry: &str| format!("context: [{{name: it, {entry}}}]\n    ");
    let admission = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy";
    match (folder, name) {
        ("policies", "label") => policy(name, "", &deny("request.object.metadata.labels.app", word)),
        ("policies", "mutate") => {
            let patch = format!("mutate: {{patchStrategicMerge: {{metadata: {{labels: {{app: {word}}}}}}}}}");
            policy(name, "names: [two]", &patch)
        }
        ("policies", "lookup") => {
            policy(name, "", &(context("configMap: {name: limits, namespace: default}") + &deny("it.data.key", word)))
        }
        ("policies", "list") => {
            let call = "apiCall: {urlPath: /api/v1/namespaces/default/configmaps, jmesPath: 'items[-1].data.key'}";
            policy(name, "", &(context(call) + &deny("it", word)))
        }
        ("policies", "value") => policy(name, "", &(context("variable: {value: {}}") + &deny("it.tier", word))),
        ("policies", "selector" | "selector2") => {
            let selector = format!("namespaceSelector: {{matchLabels: {{app: {word}}}}}");
            policy(name, &selector, &deny("request.object.metadata.name", "one"))
        }
        ("policies", "generate") => {
            let data = format!("namespace: default, data: {{data: {{key: {word}}}}}");
            policy(
                name,
                "",
                &format!("generate: {{apiVersion: v1, kind: ConfigMap, name: limits, synchronize: true, {data}}}"),
            )
        }
        ("policies", "admission") => format!(
            "{admission}\nmetadata: {{name: admission}}\nspec:\n  paramKind: {{apiVersion: v1, kind: ConfigMap}}\n  \
             matchConstraints: {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], \
             resources: [pods]}}]}}\n  validations: [{{expression: \"params.data.key == '{word}'\"}}]\n"
        ),
        ("policies", _) => format!(
            "{admission}Binding\nmetadata: {{name: binding}}\nspec:\n  policyName: admission\n  validationActions: \
             [Deny]\n  paramRef: {{name: {}, namespace: default, parameterNotFoundAction: Deny}}\n",
            if word == "a" { "limits" } else { "settings" }
        ),
        (_, "one" | "two") => object("Pod", &format!("  labels: {{app: {word}}}")),
        (_, "settings" | "limits") => object("ConfigMap", &format!("data: {{key: {word}}}")),
        (_, "default") => object("Namespace", &format!("  labels: {{app: {word}}}")),
        ("exceptions", _) => format!(
            "apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {{name: {name}}}\nspec:\n  background: false\n  \
             exceptions: [{{policyName: {name}, ruleNames: [rule]}}]\n  \
             match: {{any: [{{resources: {{kinds: [Pod], names: [{}]}}}}]}}\n",
            if word == "a" { "one" } else { "other" }
        ),
        _ => format!("policies: [{{name: value, resources: [{{name: two, values: {{it.tier: {word}}}}}]}}]\n"),
    }
}

fn write(root: &Path, file: &str, text: &str) {
    let path = root.join(file).with_extension("yaml");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    FILES.iter().for_each(|file| write(folder.path(), file, &content(file, "a")));
    folder
}

/// All that a run has found, with the places.
fn transcript(run: &Run) -> String {
    let results = run.evaluated.iter().flat_map(|it| &it.outcome.results);
    let results: Vec<_> = results.map(|it| (&it.rule.policy.key, it.status, &it.message, &it.detail)).collect();
    format!(
        "{}{results:#?}{:#?}{}",
        run.in_full(&Format::Text(Default::default()), Palette::new(false)),
        run.problems,
        run.tally
    )
}

#[test]
fn after_any_edits_the_results_are_those_of_a_fresh_run() {
    for seed in 0..3 {
        let (folder, mut random) = (project(), Rng::with_seed(seed));
        let (root, mut tallies) = (folder.path(), BTreeSet::new());
        let mut kept = watched(root);
        assert_eq!(kept.evaluate().problems, []);
        for step in 0..60 {
            for _ in 0..random.usize(1..3) {
                let file = random.choice(FILES).unwrap();
                let text = content(file, random.choice(["a", "b"]).unwrap());
                match random.usize(..12) {
                    0 => drop(fs::remove_file(root.join(file).with_extension("yaml"))),
                    1 => write(root, file, text.get(..random.usize(..text.len())).unwrap()),
                    2 => write(root, file, &format!("# moved\n---\n# down\n---\n{text}")),
                    _ => write(root, file, &text),
                }
            }
            let run = kept.evaluate();
            kept.memory.sweep();
            assert_eq!(transcript(&run), transcript(&watched(root).evaluate()), "seed {seed}, step {step}");
            tallies.insert(run.tally.to_string());
        }
        assert!(tallies.len() > 10, "{tallies:?}");
    }
}

/// Runs, and names the pairs that were evaluated. A generate rule always is, and is left out.
fn evaluated_pairs(watched: &mut Watched) -> String {
    assert_eq!(watched.evaluate().problems, []);
    watched.memory.sweep();
    let mut pairs = BTreeSet::new();
    let files = watched.options.loader.discover(&watched.options.resources).files;
    for parsed in watched.memory.manifests(&files, Threads(None)).into_iter().flatten() {
        let name = parsed.resources[0].value.field("metadata").field("name").text();
        let record = parsed.records[0].lock().unwrap();
        let policies = record.evaluated.iter().map(|rule| &rule.policy.name).filter(|policy| *policy != "generate");
        pairs.extend(policies.map(|policy| format!("{policy}:{name}")));
    }
    Vec::from_iter(pairs).join(" ")
}

#[test]
fn an_edit_evaluates_only_what_depends_on_it() {
    let all_of =
        |pod: &str, policies: &str| Vec::from_iter(policies.split(' ').map(|it| format!("{it}:{pod}"))).join(" ");
    let validating = "admission label list lookup selector2 selector value";
    for (file, expected) in [
        ("policies/label", "label:one label:two".to_owned()),
        ("policies/binding", "admission:one admission:two".to_owned()),
        ("policies/generate", String::new()),
        (
            "policies/mutate",
            format!(
                "{} mutate:one mutate:two {}",
                all_of("two", "admission label list lookup"),
                all_of("two", "selector2 selector value")
            ),
        ),
        ("resources/one", all_of("one", &validating.replace("lookup", "lookup mutate"))),
        ("resources/settings", "list:one list:two".to_owned()),
        ("state/limits", "admission:one admission:two list:one list:two lookup:one lookup:two".to_owned()),
        ("state/default", "selector2:one selector2:two selector:one selector:two".to_owned()),
        ("exceptions/label", "label:one".to_owned()),
        ("values", "value:two".to_owned()),
    ] {
        let folder = project();
        let mut watched = watched(folder.path());
        evaluated_pairs(&mut watched);
        assert_eq!(evaluated_pairs(&mut watched), "");
        write(folder.path(), file, &content(file, "b"));
        assert_eq!(evaluated_pairs(&mut watched), expected, "{file}");
    }
}

#[test]
fn a_result_of_the_clock_or_of_chance_is_never_kept_and_a_rebuild_keeps_none() {
    let folder = project();
    write(folder.path(), "policies/clock", &policy("clock", "", &deny("time_now_utc()", "a")));
    write(folder.path(), "policies/dice", &policy("dice", "names: [one]", &deny("random(''[a-z]{9}'')", "a")));
    let mut watched = watched(folder.path());
    let all = evaluated_pairs(&mut watched);
    assert_eq!(evaluated_pairs(&mut watched), "clock:one clock:two dice:one");
    watched.forget();
    assert_eq!(evaluated_pairs(&mut watched), all);
}

#[test]
fn a_deleted_policy_leaves_its_exception_without_a_rule() {
    let folder = project();
    let mut watched = watched(folder.path());
    watched.evaluate();
    fs::remove_file(folder.path().join("policies/label.yaml")).unwrap();
    assert_eq!(Vec::from_iter(watched.evaluate().problems.iter().map(|problem| problem.code)), ["unknown-rule"]);
}
