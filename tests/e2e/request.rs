//! The request that a cluster sends, and what its API server and controllers make of the verdicts.

use crate::language::check_file;
use crate::sandbox::Sandbox;

#[test]
fn fields_and_namespaces() {
    check_file("request");
}

#[test]
fn equivalent_versions() {
    check_file("equivalent_versions");
}

#[test]
fn errors_in_admission_policies() {
    check_file("admission_errors");
}

#[test]
fn ownership_of_generated_objects() {
    check_file("generate_ownership");
}

#[test]
fn a_test_sends_a_connect_to_a_subresource() {
    let policy = "{apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: p}, spec: {\
        matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods/attach], operations: [CONNECT]}]}, \
        validations: [{expression: request.name != 'vault'}]}}";
    let test = "{policies: [policy.yaml], resources: [attach.yaml], values: {globalValues: {request.operation: CONNECT}, \
        subresources: [{subresource: {name: pods/attach, kind: PodAttachOptions, version: v1}, \
        parentResource: {name: pods, kind: Pod, version: v1}}]}, \
        results: [{policy: p, kind: PodAttachOptions, resources: [vault], result: fail}]}";
    let sandbox = Sandbox::new();
    sandbox.write("policy.yaml", policy).write("kyverno-test.yaml", test);
    sandbox.write("attach.yaml", "{apiVersion: v1, kind: PodAttachOptions, metadata: {name: vault}}");
    let run = sandbox.run(&["test", "."]);
    assert!(run.code == 0 && run.stdout.contains("1 tests passed"), "{run:#?}");
}
