//! `test --update`, `--coverage` and `--fail-under`.

use crate::sandbox::{Sandbox, pod, policy};

const NEEDS_TEAM: &str = "validate: {message: no team, pattern: {metadata: {labels: {team: '?*'}}}}";
const ADDS_TIER: &str = "mutate: {patchStrategicMerge: {metadata: {labels: {+(tier): gold}}}}";

const CEL: &str = "\
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: cel}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations:
  - expression: object.metadata.name != 'other'
  - expression: has(object.metadata.labels.team)
";

/// The policies `team`, `tier` and `cel`, and the pods `good` and `bad`.
pub(crate) fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("team.yaml", policy("team", "check", "Pod", NEEDS_TEAM));
    sandbox.write("tier.yaml", policy("tier", "add", "Pod", ADDS_TIER)).write("cel.yaml", CEL);
    sandbox.write("pods.yaml", [pod("good", "team: a, tier: tin"), pod("bad", "app: b")].join("---\n"));
    sandbox
}

fn test(policy: &str, results: &str) -> String {
    format!(
        "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: {{name: t}}\npolicies: [{policy}.yaml]\n\
         resources: [pods.yaml]\nresults:\n{results}"
    )
}

fn entry(policy: &str, resources: &str, result: &str) -> String {
    format!("- {{policy: {policy}, kind: Pod, resources: [{resources}], result: {result}}}\n")
}

#[test]
fn update_splits_an_entry_and_keeps_comments() {
    let sandbox = project();
    let kept = "# both\n- policy: team # ours\n  rule: check\n  resources:\n  - good\n";
    sandbox.write("kyverno-test.yaml", test("team", &format!("{kept}  - bad\n  result: pass\n")));
    let run = sandbox.run(&["test", ".", "--update"]);
    assert_eq!(run.code, 0, "{run:#?}");
    assert!(run.stderr.contains("Updated kyverno-test.yaml:8: team/check on ") && run.stderr.contains("pass -> fail"));
    let added = "- policy: team\n  rule: check\n  resources:\n  - bad\n  result: fail\n";
    let expected = test("team", &format!("{kept}  result: pass\n{added}"));
    assert_eq!(sandbox.read("kyverno-test.yaml"), expected);
    assert!(sandbox.run(&["test", ".", "--update"]).stderr.contains("Nothing was updated"));
    assert_eq!(sandbox.read("kyverno-test.yaml"), expected);
}

#[test]
fn update_names_the_resources_of_an_entry_that_lists_none() {
    let sandbox = project();
    sandbox.write("kyverno-test.yaml", test("team", "- {policy: team, kind: Pod, result: pass}\n"));
    assert_eq!(sandbox.run(&["test", ".", "--update"]).code, 0);
    assert!(sandbox.run(&["test", "."]).stdout.contains("2 tests passed and 0"));
}

#[test]
fn update_leaves_an_unknown_name_failing() {
    let sandbox = project();
    let text = test("team", &(entry("taem", "good", "fail") + &entry("team", "gone", "fail")));
    assert_eq!(sandbox.write("kyverno-test.yaml", &text).run(&["test", ".", "--update"]).code, 1);
    assert_eq!(sandbox.read("kyverno-test.yaml"), text);
}

#[test]
fn update_rewrites_an_expected_file_but_never_an_input() {
    let sandbox = project();
    let run = |file: &str| {
        let results = entry("tier", "bad", &format!("skip, patchedResources: {file}"));
        sandbox.write("kyverno-test.yaml", test("tier", &results)).run(&["test", ".", "--update"])
    };
    sandbox.write("want.yaml", format!("# why\n{}", pod("bad", "app: b, tier: old")));
    assert_eq!(run("want.yaml").code, 0);
    assert_eq!(sandbox.read("want.yaml"), format!("# why\n{}", pod("bad", "app: b, tier: gold")));
    assert_eq!(run("new.yaml").code, 0);
    assert!(sandbox.read("new.yaml").contains("tier: gold"));
    let refused = run("pods.yaml");
    assert!(refused.code == 1 && refused.stderr.contains("also an input"), "{refused:#?}");
    assert!(!sandbox.read("pods.yaml").contains("gold"));
}

#[test]
fn coverage_counts_asserted_outcomes_across_tests() {
    let sandbox = project();
    sandbox.write("kyverno-test.yaml", test("team", &entry("team", "good", "pass")));
    let run = sandbox.run(&["test", ".", "--coverage"]);
    assert!(
        run.code == 0 && run.stdout.contains("team/check: no test makes it fail\nCoverage: 0% (0 of 1"),
        "{run:#?}"
    );
    sandbox.write("more.yaml", test("team", &entry("team", "bad", "fail")));
    let run = sandbox.run(&["test", ".", "more.yaml", "--fail-under", "100"]);
    assert!(run.code == 0 && run.stdout.contains("Coverage: 100% (1 of 1"), "{run:#?}");
    sandbox.write("more.yaml", test("tier", &entry("tier", "bad", "pass")));
    assert!(sandbox.run(&["test", "more.yaml", "--coverage"]).stdout.contains("tier/add: no test makes it skip\n"));
}

#[test]
fn validations_count_singly_and_the_gate_keeps_stdout_pure() {
    let sandbox = project();
    sandbox.write("kyverno-test.yaml", test("cel", &(entry("cel", "good", "pass") + &entry("cel", "bad", "fail"))));
    let run = sandbox.run(&["test", ".", "--fail-under", "51", "-o", "json"]);
    assert_eq!(run.code, 1);
    assert!(run.stderr.contains("cel.yaml:8: cel, validation 1: no test makes it fail\nCoverage: 50%"), "{run:#?}");
    assert!(serde_json::from_str::<serde_json::Value>(&run.stdout).is_ok());
    assert_eq!(sandbox.run(&["test", ".", "--fail-under", "50"]).code, 0);
}
