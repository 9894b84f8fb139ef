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

/// What `apply --as-cluster` prints for one mutation of a Pod, and whether it succeeds.
fn mutate(kind: &str, failure_policy: &str, expression: &str) -> (bool, String) {
    let version =
        if kind == "MutatingPolicy" { "policies.kyverno.io/v1" } else { "admissionregistration.k8s.io/v1beta1" };
    let patch = if expression.starts_with("[JSONPatch") {
        "JSONPatch, jsonPatch"
    } else {
        "ApplyConfiguration, applyConfiguration"
    };
    let policy = format!(
        "apiVersion: {version}\nkind: {kind}\nmetadata: {{name: p}}\nspec:\n  failurePolicy: {failure_policy}\n  \
         reinvocationPolicy: Never\n  matchConstraints: {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], \
         operations: [CREATE], resources: [pods]}}]}}\n  mutations: [{{patchType: {patch}: {{expression: \"{expression}\"}}}}]\n"
    );
    let pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {containers: [{name: a, image: i}]}}";
    let sandbox = Sandbox::new();
    sandbox.write("policy.yaml", policy).write("pod.yaml", pod);
    let run = sandbox.run(&["apply", "policy.yaml", "-r", "pod.yaml", "--as-cluster"]);
    (run.stdout.contains("pass: 1, fail: 0, warn: 0, error: 0"), run.stdout + &run.stderr)
}

fn assert_outcome(kind: &str, failure_policy: &str, expression: &str, cause: Option<&str>) {
    let (passes, text) = mutate(kind, failure_policy, expression);
    assert!(cause.map_or(passes, |cause| !passes && text.contains(cause)), "{kind}: {expression}: {text}");
}

#[test]
fn an_object_holds_only_what_kubernetes_converts() {
    let spec = |fields: &str| format!("Object{{spec: Object.spec{{{fields}}}}}");
    let add = |value: &str| format!("[JSONPatch{{op: 'add', path: '/spec/containers/-', value: {value}}}]");
    for (expression, cause) in [
        (spec("containers: [{'name': 'b'}]"), Some("write `Object.spec.containers{}`")),
        (spec("securityContext: {'supplementalGroups': [1]}"), Some("a list cannot be inside")),
        (spec("hostname: b'a'"), Some(".spec.hostname: bytes")),
        (spec("hostname: null"), Some("null_type")),
        (spec("priority: 1u"), Some("uint")),
        (spec("overhead: {'cpu': quantity('1')}"), Some("Quantity")),
        (spec("securityContext: {'runAsUser': 1}"), None),
        (spec("containers: [object.spec.containers[0]]"), None),
        ("[Object.status{}].map(s, Object{spec: s})[0]".into(), Some("unexpected type name")),
        (add("Object.spec.containers{name: 'b', env: [{'name': 'c'}]}"), Some("a map cannot be inside")),
        (add("{'name': dyn('b'), 'env': dyn([{'name': 'c'}])}"), None),
    ] {
        for kind in ["MutatingPolicy", "MutatingAdmissionPolicy"] {
            assert_outcome(kind, "Fail", &expression, cause);
        }
    }
}

#[test]
fn an_admission_policy_cannot_change_the_type_or_the_namespace() {
    for (operation, cause) in [
        ("op: 'add', path: '/metadata/namespace', value: 'other'", Some("does not match the namespace")),
        ("op: 'add', path: '/kind', value: 'Secret'", Some("cannot change `kind`")),
        ("op: 'add', path: '/apiVersion', value: 'v2'", Some("cannot change `apiVersion`")),
        ("op: 'add', path: '/metadata/name', value: 'other'", None),
        ("op: 'remove', path: '/metadata/namespace'", None),
        ("op: 'remove', path: '/kind'", None),
    ] {
        assert_outcome("MutatingAdmissionPolicy", "Ignore", &format!("[JSONPatch{{{operation}}}]"), cause);
    }
}
