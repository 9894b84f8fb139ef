//! The types of CEL expressions, in `lint`, `apply` and `cel type`.

use crate::sandbox::{Sandbox, pod};

fn admission_policy(group: &str, plural: &str, body: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {{name: p}}\nspec:\n  \
         matchConstraints:\n    resourceRules:\n    \
         - {{apiGroups: ['{group}'], apiVersions: [v1], operations: [CREATE], resources: [{plural}]}}\n{body}"
    )
}

#[test]
fn lint_and_apply_refuse_every_fault_at_its_column() {
    let sandbox = Sandbox::new();
    let body = "  validations:\n  - expression: size(1) > 0 && params.on\n    messageExpression: object.kind\n";
    sandbox.write("policy.yaml", admission_policy("", "pods", body)).write("pod.yaml", pod("web", ""));
    let (lint, apply) =
        (sandbox.run(&["lint", "policy.yaml"]), sandbox.run(&["apply", "policy.yaml", "-r", "pod.yaml"]));
    assert!(lint.code == 1 && apply.code != 0, "{lint:?} {apply:?}");
    for output in [lint.stdout, apply.stderr] {
        for part in
            ["policy.yaml:9:17", "policy.yaml:9:32", "add `paramKind`", "must give a string, but its type is `dyn`"]
        {
            assert!(output.contains(part), "{part}: {output}");
        }
    }
}

#[test]
fn a_definition_among_the_inputs_types_the_object_and_the_parameters() {
    let sandbox = Sandbox::new();
    let body = "  paramKind: {apiVersion: example.com/v1, kind: Gauge}\n  validations:\n  \
                - expression: object.spec.limt > 0 && params.spec.limit == 'high'\n";
    let definition = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
        metadata: {name: gauges.example.com}\nspec:\n  group: example.com\n  names: {kind: Gauge, plural: gauges}\n  \
        versions:\n  - name: v1\n    schema:\n      openAPIV3Schema:\n        type: object\n        properties:\n          \
        spec: {type: object, properties: {limit: {type: integer}}}\n";
    sandbox.write("policy.yaml", admission_policy("example.com", "gauges", body)).write("crd.yaml", definition);
    assert!(sandbox.run(&["lint", "policy.yaml"]).stdout.starts_with("0 errors, 0 warnings"));
    let run = sandbox.run(&["lint", "policy.yaml", "crd.yaml"]);
    for part in ["did you mean `limit`?", "[type-mismatch]: `==` does not take `(int, string)`", "0 errors, 2 warnings"]
    {
        assert!(run.stdout.contains(part), "{part}: {run:?}");
    }
}

#[test]
fn cel_type_describes_a_value_or_gives_the_faults() {
    let run = |args: &[&str]| Sandbox::new().run(&[&["cel", "type"], args].concat());
    assert_eq!(run(&["request.kind."]).stdout, "GroupVersionKind\n  .group\n  .kind\n  .version\n");
    assert_eq!(run(&["--kind", "Deployment", "--at", "14", "object.spec.replicas > 1"]).stdout, "int\n");
    let faulty = run(&["1 + '' == -true"]);
    assert_eq!((faulty.code, faulty.stderr.matches("error[").count()), (1, 2), "{faulty:?}");
    assert!(run(&["--kind", "Podd", "object"]).stderr.contains("did you mean `Pod`?"));
}

#[test]
fn only_a_mutation_of_an_admission_policy_can_build_an_object() {
    let sandbox = Sandbox::new();
    let body = "  variables: [{name: patch, expression: 'Object{}'}]\n  reinvocationPolicy: Never\n  mutations:\n  \
                - {patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{}'}}\n";
    let policy = admission_policy("", "pods", body).replace("v1\nkind: Validating", "v1beta1\nkind: Mutating");
    let run = sandbox.write("policy.yaml", policy).run(&["lint", "policy.yaml"]);
    assert!(run.stdout.contains("a variable cannot hold `Object{}`") && run.stdout.contains("1 error"), "{run:?}");
}
