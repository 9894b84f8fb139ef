//! `migrate` as a command: its proof, its output folder, and the tests that it converts and saves.

use crate::sandbox::{Run, Sandbox, pod, policy};

const NEED_APP: &str = "validate: {pattern: {metadata: {labels: {app: '?*'}}}}";
const SIGNED: &str = "validate: {manifests: {attestors: [{entries: [{keys: {publicKeys: key}}]}]}}";

fn run(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}

fn passes(sandbox: &Sandbox, line: &str) -> String {
    let done = run(sandbox, line);
    assert_eq!((done.code, done.stderr.as_str()), (0, ""), "{line}: {}", done.stdout);
    done.stdout
}

#[test]
fn probes_pass_and_fail_and_are_saved_as_a_test() {
    let sandbox = Sandbox::with_examples();
    let line = "migrate need-app.yaml add-team.yaml add-quota.yaml -r bad.yaml -o new --probes probes";
    let summary = passes(&sandbox, line);
    assert!(summary.contains("policies converted: 3 of 3, rules refused: 0, rules unproven: 0"), "{summary}");
    let test = sandbox.read("probes/need-app/kyverno-test.yaml");
    assert!(["result: pass", "result: fail", "kind: CronJob"].iter().all(|part| test.contains(part)), "{test}");
    assert!(sandbox.read("probes/add-team/kyverno-test.yaml").contains("patchedResources"));
    assert!(sandbox.read("probes/add-quota/kyverno-test.yaml").contains("generatedResource"));
    assert!(passes(&sandbox, "test probes").contains(" and 0 tests failed"));
    assert_eq!((passes(&sandbox, line), sandbox.read("probes/need-app/kyverno-test.yaml")), (summary, test));
}

#[test]
fn a_rule_that_nothing_sets_off_gets_a_notice() {
    let sandbox = Sandbox::new();
    sandbox.write("p.yaml", policy("p", "r", "Pod", "validate: {cel: {expressions: [{expression: '1 < 2'}]}}"));
    let done = run(&sandbox, "migrate p.yaml -o new");
    assert!(done.code == 0 && done.stderr.contains("notice[unproven]: `p/r`"), "{done:?}");
}

#[test]
fn a_refusal_has_its_line_and_leaves_no_stale_file() {
    let sandbox = Sandbox::new();
    sandbox.write("p.yaml", policy("p", "r", "Pod", NEED_APP));
    passes(&sandbox, "migrate p.yaml -o new");
    sandbox.write("p.yaml", policy("p", "r", "Pod", SIGNED));
    let done = run(&sandbox, "migrate p.yaml -o new");
    assert!(done.stderr.contains("`p/r` is not converted") && done.stderr.contains("p.yaml:9:"), "{done:?}");
    assert!(done.code == 1 && !sandbox.path("new/p.yaml").exists());
}

#[test]
fn neither_an_input_nor_an_edited_file_is_replaced() {
    let (sandbox, old) = (Sandbox::new(), policy("p", "r", "Pod", NEED_APP));
    sandbox.write("a/p.yaml", &old).write("b/p.yaml", policy("q", "r", "Pod", NEED_APP));
    assert!(run(&sandbox, "migrate a -o a").stderr.contains("error[would-overwrite]"));
    assert_eq!(sandbox.read("a/p.yaml"), old);
    passes(&sandbox, "migrate a b -o new");
    assert!(sandbox.read("new/p-2.yaml").contains("migrated-from: q/r"));
    assert!(passes(&sandbox, "migrate new -o newer").contains("passed over 2 policies that are in CEL already"));
    let edited = sandbox.read("new/p.yaml").replace("name: p", "name: mine");
    sandbox.write("new/p.yaml", &edited);
    assert_eq!((run(&sandbox, "migrate a -o new").code, sandbox.read("new/p.yaml")), (1, edited));
}

#[test]
fn upstreams_flag_is_refused() {
    let done = run(&Sandbox::new(), "migrate --resource policyexceptions.kyverno.io");
    assert!(done.code != 0 && done.stderr.contains("stored versions"), "{done:?}");
}

#[test]
fn a_test_moves_with_its_policy_and_its_exception() {
    let sandbox = Sandbox::new();
    let rule = |name: &str, body: &str| {
        format!("  - {{name: {name}, match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}, {body}}}\n")
    };
    let rules = policy("p", "app", "Pod", NEED_APP) + &rule("team", &NEED_APP.replace("app", "team"));
    sandbox.write("old/p.yaml", rules + &rule("signed", SIGNED));
    sandbox.write(
        "old/.kyverno-test/pods.yaml",
        pod("both", "app: a, team: t") + &pod("half", "app: a") + &pod("free", ""),
    );
    sandbox.write(
        "old/.kyverno-test/exception.yaml",
        "{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e, namespace: default}, spec: {
          exceptions: [{policyName: p, ruleNames: [app, team]}], match: {any: [{resources: {kinds: [Pod], names: [free]}}]}}}",
    );
    sandbox.write(
        "old/.kyverno-test/kyverno-test.yaml",
        "{apiVersion: cli.kyverno.io/v1alpha1, kind: Test, metadata: {name: t}, policies: [../p.yaml],
          resources: [pods.yaml], exceptions: [exception.yaml], results: [
          {policy: p, rule: app, kind: Pod, resources: [both, half], result: pass},
          {policy: p, rule: team, kind: Pod, resources: [half], result: fail},
          {policy: p, rule: team, kind: Pod, resources: [free], result: skip},
          {policy: p, rule: signed, kind: Pod, resources: [both], result: skip}]}",
    );
    let done = run(&sandbox, "migrate old -o new");
    assert!(done.stderr.contains("the new test leaves out `both`"), "{done:?}");
    std::fs::remove_dir_all(sandbox.path("old")).unwrap();
    assert!(passes(&sandbox, "test new").contains("3 tests passed and 0 tests failed"));
    assert!(sandbox.read("new/.kyverno-test/kyverno-test.yaml").contains("  - half\n  result: fail\n"));
}
