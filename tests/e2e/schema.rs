//! `schema`, held against a real validator.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, documents};

const CLASSIC: &str = include_str!("../../testdata/example/policies/require-limits.yaml");
const CEL: &str = "\
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: a, creationTimestamp: null}
spec:
  validationActions: [Deny]
  validations: [{expression: 'true'}]
";
const EXCEPTION: &str = "\
apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: a}
spec:
  exceptions: [{policyName: a, ruleNames: [b]}]
  match: {any: [{resources: {kinds: [Pod]}}]}
";
const CEL_EXCEPTION: &str = "\
apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata: {name: a}
spec: {policyRefs: [{name: a, kind: ValidatingPolicy}]}
";
const BINDING: &str = "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: a}
spec: {policyName: a, validationActions: [Deny]}
";
const TEST: &str = "\
apiVersion: cli.kyverno.io/v1alpha1
kind: Test
policies: [a.yaml]
userInfo: user.yaml
results: [{policy: a, rule: 7, resources: [web], result: pass}]
";

fn printed(args: &[&str]) -> Value {
    let run = Sandbox::new().run(&[&["schema"], args].concat());
    assert_eq!(run.code, 0, "{}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

/// Says whether the schema accepts every document of a text.
fn validator(args: &[&str]) -> impl Fn(&str) -> bool + use<> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:s", printed(args)).unwrap();
    let index = compiler.compile("urn:s", &mut schemas).unwrap();
    move |text| documents::<Value>(text).iter().all(|document| schemas.validate(document, index).is_ok())
}

#[test]
fn sound_documents_pass_and_each_slip_is_refused() {
    let long = format!("name: {}", "m".repeat(64));
    let cases: [(_, _, &[_]); 6] = [
        (
            "ClusterPolicy",
            CLASSIC,
            &[
                ("failureAction", "failureActoin"),
                ("failureAction", "FailureAction"),
                ("Enforce", "Block"),
                ("[Pod]", "Pod"),
                ("name: memory", "name: null"),
                ("name: memory", &long),
                ("kyverno.io/v1", "kyverno.io/v9"),
            ],
        ),
        ("validatingpolicy", CEL, &[("validations", "validation"), ("expression", "message"), ("'true'", "true")]),
        ("PolicyException", EXCEPTION, &[("ruleNames", "rules"), ("kyverno.io/v2", "policies.kyverno.io/v1")]),
        ("PolicyException", CEL_EXCEPTION, &[("policyRefs", "policyRef")]),
        ("ValidatingAdmissionPolicyBinding", BINDING, &[("policyName", "policy")]),
        ("test", TEST, &[("result:", "reslt:"), ("[a.yaml]", "a.yaml")]),
    ];
    let by_kind = validator(&[]);
    for (kind, sound, slips) in cases {
        let alone = validator(&[kind]);
        assert!(by_kind(sound) && alone(sound), "{sound}");
        for (right, wrong) in slips {
            let text = sound.replace(right, wrong);
            assert!(!by_kind(&text) && !alone(&text), "{text}");
        }
    }
}

#[test]
fn other_objects_pass_unless_one_kind_is_asked_for() {
    let (by_kind, alone) = (validator(&[]), validator(&["Policy"]));
    for other in ["{apiVersion: v1, kind: Pod, spec: {a: 1}}", "{apiVersion: example.com/v1, kind: Policy}", "a: 1"] {
        assert!(by_kind(other) && !alone(other), "{other}");
    }
}

#[test]
fn a_test_need_not_name_its_kind() {
    assert!(validator(&["test"])("name: old\npolicies: [a.yaml]"));
}

#[test]
fn the_configuration_has_a_schema() {
    let accepts = validator(&["config"]);
    assert!(accepts("policies: [p]\nrender: [{helm: chart}]"));
    assert!(!accepts("polices: [p]"));
}

#[test]
fn shared_structs_are_defined_once_and_fields_are_described() {
    let schema = printed(&["ClusterPolicy"]);
    let all: Vec<_> = schema["$defs"].as_object().unwrap().values().map(|node| &node["properties"]).collect();
    let rule = all.iter().find(|fields| fields["match"].is_object()).unwrap();
    assert_eq!(rule["match"]["$ref"], rule["exclude"]["$ref"]);
    assert_eq!((&rule["match"]["type"], &rule["exclude"]["type"]), (&json!(["object"]), &json!(["object", "null"])));
    assert!(rule["match"]["description"].as_str().is_some_and(|text| !text.is_empty()), "{rule}");
}

#[test]
fn an_unknown_kind_is_an_error_that_names_the_nearest() {
    let run = Sandbox::new().run(&["schema", "ClusterPolcy"]);
    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.contains("'ClusterPolicy'"), "{}", run.stderr);
}
