//! MutatingPolicy and MutatingAdmissionPolicy.

use crate::sandbox::Sandbox;

#[test]
fn language() {
    crate::language::check_file("cel_mutate");
}

#[test]
fn what_a_cluster_refuses_is_refused_at_load() {
    let applying = |expression: &str| {
        format!("mutations: [{{patchType: ApplyConfiguration, applyConfiguration: {{expression: '{expression}'}}}}]")
    };
    for (spec, cause) in [
        ("mutations: [{patchType: JSONPatch}]".to_owned(), "needs `jsonPatch.expression`"),
        (applying("object.spec"), "must give an `Object{}`"),
        (applying("Object{a: nope}"), "nope"),
        ("evaluation: {admission: {enabled: false}}".to_owned(), "never runs"),
        ("evaluation: {mode: JSON}".to_owned(), "JSON mode"),
        (
            "autogen: {mutatingAdmissionPolicy: {enabled: true}}\n  variables: [{name: a, expression: 'true'}]\n  \
             matchConditions: [{name: a, expression: variables.a}]"
                .to_owned(),
            "variable",
        ),
    ] {
        let policy = format!(
            "apiVersion: policies.kyverno.io/v1\nkind: MutatingPolicy\nmetadata: {{name: p}}\nspec:\n  matchConstraints: \
             {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]}}\n  {spec}\n"
        );
        let sandbox = Sandbox::new();
        sandbox.write("policy.yaml", policy).write("pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: a}}");
        let stderr = sandbox.run(&["apply", "policy.yaml", "-r", "pod.yaml"]).stderr;
        let is_headline = |line: &str| line.starts_with("error") && line.contains(cause);
        assert!(stderr.lines().any(is_headline) && stderr.contains("policy.yaml:"), "{spec}: {stderr}");
    }
}
