//! The kinds of policy that generate, delete and verify images.

use crate::language::check_file;
use crate::sandbox::Sandbox;

#[test]
fn generating_policies() {
    check_file("cel_generate");
}

#[test]
fn deleting_and_cleanup_policies() {
    check_file("cel_delete");
}

#[test]
fn image_validating_policies() {
    check_file("cel_images");
}

#[test]
fn faults_are_reported_at_load_with_their_line() {
    let template = |text: &str| {
        format!("generate:\n  - template:\n      interpolate: cel\n      value: |\n        kind: X\n        {text}")
    };
    let cases = [
        ("GeneratingPolicy", "generate: [{}]".to_owned(), "exactly one of `expression` and `template`", "6:"),
        ("GeneratingPolicy", template("data: (( nope ))"), "nope", "11:18"),
        ("GeneratingPolicy", template("data: (( object"), "not closed", "9:"),
        ("GeneratingPolicy", template("(( object.kind )): x"), "has a placeholder", "9:"),
        ("GeneratingPolicy", template("data: [a"), "not valid YAML", "9:"),
        ("DeletingPolicy", "schedule: 61 * * * *".to_owned(), "`61` is no minute", "6:13"),
        ("ImageValidatingPolicy", "matchImageReferences: [{glob: 'a{b'}]".to_owned(), "not a valid glob", "6:"),
        ("ImageValidatingPolicy", "matchImageReferences: [{expression: object == 1}]".to_owned(), "object", "6:39"),
        (
            "ImageValidatingPolicy",
            "attestors: [{name: a, cosign: {key: {expression: nope}}}]".to_owned(),
            "nope",
            "6:52",
        ),
        ("ClusterCleanupPolicy", "schedule: daily".to_owned(), "expected 5 fields", "6:13"),
        ("CleanupPolicy", "schedule: '@daily'\n  exclude: {any: [{roles: ['a:b']}]}".to_owned(), "names users", "7:3"),
    ];
    for (kind, body, message, place) in cases {
        let (version, selection) = if kind.contains("Cleanup") {
            ("kyverno.io/v2", "match: {any: [{resources: {kinds: [Pod]}}]}")
        } else {
            let pods = "matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}";
            ("policies.kyverno.io/v1", pods)
        };
        let required = [("validations", "[{expression: 'true'}]"), ("attestors", "[]")].into_iter();
        let missing = required.filter(|(key, _)| kind == "ImageValidatingPolicy" && !body.contains(key));
        let rest: String = missing.flat_map(|(key, value)| ["  ", key, ": ", value, "\n"]).collect();
        let policy = format!(
            "apiVersion: {version}\nkind: {kind}\nmetadata: {{name: p}}\nspec:\n  {selection}\n  {body}\n{rest}"
        );
        let sandbox = Sandbox::new();
        sandbox.write("policy.yaml", policy).write("pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: a}}");
        let run = sandbox.run(&["apply", "policy.yaml", "-r", "pod.yaml"]);
        let is_reported = run.stderr.contains(message) && run.stderr.contains(&format!("policy.yaml:{place}"));
        assert!(run.code == 1 && is_reported, "{body}\n{}", run.stderr);
    }
}

#[test]
fn a_deleting_policy_takes_a_json_payload() {
    let policy = "{apiVersion: policies.kyverno.io/v1, kind: DeletingPolicy, metadata: {name: p}, \
                  spec: {schedule: '@daily', conditions: [{name: old, expression: object.old == true}]}}";
    for (payload, expected) in [(r#"{"old": true}"#, "json matched"), (r#"{"old": false}"#, "json did not match")] {
        let sandbox = Sandbox::new();
        sandbox.write("policy.yaml", policy).write("payload.json", payload);
        let report = sandbox.report(&["policy.yaml", "--json", "payload.json"]);
        let messages: Vec<_> = report.rows().iter().map(|row| row.message.clone()).collect();
        assert_eq!(messages, [expected], "{}", report.stderr);
    }
}
