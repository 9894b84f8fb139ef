//! A policy that a cluster would refuse fails the run, with file, line and cause.

use crate::sandbox::{Run, Sandbox};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, labels: {team: a}}\n";

const POLICY: &str = "\
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: need-team
spec:
  rules:
    - name: team
      match:
        any:
          - resources: {kinds: [Pod]}
      validate:
        message: set a team
        pattern:
          metadata:
            labels: {team: '?*'}
";

fn apply(policy: &str, flags: &[&str]) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("policy.yaml", policy).write("pod.yaml", POD);
    sandbox.run(&[&["apply", "policy.yaml", "-r", "pod.yaml"], flags].concat())
}

fn assert_refused(run: &Run, expected: &[&str]) {
    assert_eq!(run.code, 1, "{run:#?}");
    for text in expected {
        assert!(run.stderr.contains(text), "no `{text}` in {run:#?}");
    }
}

#[test]
fn each_mistake_is_shown_with_its_place_and_its_fix() {
    assert_eq!(apply(POLICY, &[]).code, 0);
    let cases = [
        ("pattern:", "patern:", ["policy.yaml:13:9", "unknown field `patern`", "did you mean `pattern`?"]),
        ("[Pod]", "Pod", ["policy.yaml:10:32", "`kinds` must be a list", "start each item with"]),
        ("[Pod]", "['*']", ["policy.yaml:10:33", "the kind `*`", "spec.background: false"]),
        ("a team", "{{ reqest.name }}", ["policy.yaml:12:22", "is not declared", "did you mean `request`?"]),
        ("labels:", "+(labels):", ["policy.yaml:15:13", "`+(labels)` cannot validate", "use `=( )`"]),
    ];
    for (right, wrong, expected) in cases {
        assert_refused(&apply(&POLICY.replace(right, wrong), &[]), &expected);
    }
}

#[test]
fn all_mistakes_are_reported_at_once() {
    let policy = POLICY.replace("need-team", "Need_Team").replace("message:", "mesage:").replace("'?*'", "1");
    assert_refused(&apply(&policy, &[]), &["policy.yaml:4:9", "policy.yaml:12:9", "policy.yaml:15:28"]);
}

#[test]
fn a_value_from_the_command_line_does_not_declare_a_variable() {
    let run = apply(&POLICY.replace("a team", "{{ owner }}"), &["--set", "owner=ops"]);
    assert_refused(&run, &["policy.yaml:12:22", "`owner` is not declared"]);
}

#[test]
fn the_other_policies_of_the_file_still_run() {
    let broken = POLICY.replace("need-team", "broken").replace("pattern:", "patern:");
    let run = apply(&format!("{POLICY}---\n{broken}"), &[]);
    assert_refused(&run, &["policy.yaml:29:9"]);
    assert!(run.stdout.contains("pass: 1, fail: 0"), "{run:#?}");
}
