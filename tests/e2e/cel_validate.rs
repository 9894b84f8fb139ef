//! The CEL kinds that validate.

use crate::language::check_file;
use crate::sandbox::Sandbox;

const PODS: &str =
    "{apiVersion: v1, kind: Pod, metadata: {name: a}}\n---\n{apiVersion: v1, kind: Pod, metadata: {name: b}}";

fn policy(rest: &str) -> String {
    let head = "apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy\nmetadata: {name: p}\nspec:\n";
    let rule = "{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}";
    format!("{head}  matchConstraints: {{resourceRules: [{rule}]}}\n{rest}")
}

#[test]
fn verdicts() {
    check_file("cel_validate");
}

#[test]
fn a_bad_policy_is_refused_at_its_line_and_column() {
    let expression = |text: &str| format!("  validations:\n    - expression: >-\n        true &&\n        {text}\n");
    for (rest, expected) in [
        (expression("objct.kind == 'Pod'"), "p.yaml:9:9"),
        (expression("1 < 2 && variables.nothing"), "p.yaml:9:"),
        (expression("object.kind.beginsWith('P')"), "beginsWith"),
        (expression("1 +* 2"), "p.yaml:9:12"),
        ("  evaluation: {mode: Envoy}\n".to_owned(), "`Envoy`"),
        ("  validation: []\n".to_owned(), "p.yaml:6:3"),
    ] {
        let run = Sandbox::new()
            .write("p.yaml", policy(&rest))
            .write("r.yaml", PODS)
            .run(&["apply", "p.yaml", "-r", "r.yaml"]);
        assert!(run.code == 1 && run.stderr.contains(expected), "{expected}: {run:?}");
    }
}

#[test]
fn audit_annotations_become_properties_of_the_result() {
    let rest = "  validations: [{expression: 'true'}]\n  auditAnnotations: [{key: who, valueExpression: string(object.metadata.name)}]\n";
    let run = Sandbox::new().write("p.yaml", policy(rest)).write("r.yaml", PODS).report(&["p.yaml", "-r", "r.yaml"]);
    assert!(run.stdout.contains(r#""who":"b""#), "{run:?}");
}

#[test]
fn generated_exceptions_waive_exactly_the_failures() {
    let sandbox = Sandbox::new();
    sandbox
        .write("p.yaml", policy("  validations: [{expression: \"object.metadata.name == 'a'\"}]\n"))
        .write("r.yaml", PODS);
    sandbox.write("e.yaml", sandbox.run(&["apply", "p.yaml", "-r", "r.yaml", "--generate-exceptions"]).stdout);
    let rows = sandbox.report(&["p.yaml", "-r", "r.yaml", "-e", "e.yaml"]).rows();
    assert_eq!(rows.iter().map(|row| row.result.as_str()).collect::<Vec<_>>(), ["pass", "skip"]);
}
