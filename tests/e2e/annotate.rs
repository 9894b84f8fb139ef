//! Status annotations: `--annotate` and `--remove-annotation`.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

const POLICY: &str = "
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: house}
spec:
  rules:
  - name: add-team
    match: {any: [{resources: {kinds: [Namespace]}}]}
    mutate: {patchStrategicMerge: {metadata: {labels: {+(team): web}}}}
  - name: need-app
    match: {any: [{resources: {kinds: [Namespace]}}]}
    validate: {message: name the app, pattern: {metadata: {labels: {app: '?*'}}}}
  - name: never
    match: {any: [{resources: {kinds: [Namespace]}}]}
    preconditions: {all: [{key: a, operator: Equals, value: b}]}
    validate: {deny: {}}
  - name: settings
    match: {any: [{resources: {kinds: [Namespace]}}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: settings, namespace: shop, data: {data: {a: b}}}
";

const KEY: &str = "policies.kyverno.io/house";
const POINTER: &str = "/metadata/annotations/policies.kyverno.io~1house";

fn namespace() -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"tier": "1"}}})
}

fn run(resource: &Value, args: &[&str]) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("policy.yaml", POLICY).write("resource.json", resource.to_string());
    sandbox.run(&[&["apply", "-r", "resource.json"], args].concat())
}

/// The annotation patch that a run printed, if any.
fn printed_patch(run: &Run) -> Option<Value> {
    let (_, block) = run.stdout.split_once("annotate")?;
    let list = block.split_at(block.find("\n[").unwrap()).1;
    serde_json::Deserializer::from_str(list).into_iter().next().map(Result::unwrap)
}

fn first_document(stream: &str) -> Value {
    serde::Deserialize::deserialize(serde_yaml::Deserializer::from_str(stream).next().unwrap()).unwrap()
}

fn annotated(resource: &Value) -> Value {
    first_document(&run(resource, &["policy.yaml", "--annotate", "--stdin"]).stdout)
}

fn record(resource: &Value) -> Value {
    serde_json::from_str(resource["metadata"]["annotations"][KEY].as_str().unwrap()).unwrap()
}

#[test]
fn the_printed_patch_records_every_rule_on_the_resource() {
    let mut resource = namespace();
    let patch = printed_patch(&run(&resource, &["policy.yaml", "--annotate"])).unwrap();
    assert_eq!(patch[0], json!({"op": "add", "path": "/metadata/annotations", "value": {}}));
    assert_eq!((&patch[1]["op"], &patch[1]["path"]), (&json!("add"), &json!(POINTER)));

    json_patch::patch(&mut resource, &serde_json::from_value::<json_patch::Patch>(patch).unwrap()).unwrap();
    let changes = r#"[{"op":"add","path":"/metadata/labels/team","value":"web"}]"#;
    let message = "validation error: name the app. rule need-app failed at path /metadata/labels/app/";
    let expected = json!({
        "status": "Failure",
        "mutationrules": {"add-team": {"status": "Success", "changes": changes}},
        "validationrules": {"need-app": {"status": "Failure", "message": message}},
        "generationrules": {"settings": {"status": "Success"}},
    });
    assert_eq!(record(&resource), expected);
}

#[test]
fn a_second_run_prints_no_patch_until_the_outcome_changes() {
    let mut resource = annotated(&namespace());
    assert_eq!(resource["metadata"]["labels"]["team"], "web");
    assert_eq!(printed_patch(&run(&resource, &["policy.yaml", "--annotate"])), None);

    resource["metadata"]["labels"]["app"] = json!("shop");
    let patch = printed_patch(&run(&resource, &["policy.yaml", "--annotate"])).unwrap();
    assert_eq!((patch.as_array().unwrap().len(), &patch[0]["op"]), (1, &json!("replace")));
    let updated = record(&annotated(&resource));
    assert_eq!(updated["status"], "Success");
    assert_eq!(updated["mutationrules"], record(&resource)["mutationrules"]);
}

#[test]
fn output_files_carry_the_annotation_of_a_failing_resource() {
    let sandbox = Sandbox::new();
    sandbox.write("policy.yaml", POLICY).write("resource.json", namespace().to_string());
    let run = sandbox.run(&["apply", "policy.yaml", "-r", "resource.json", "--annotate", "-o", "out.yaml"]);
    assert_eq!(run.code, 1);
    assert_eq!(record(&first_document(&sandbox.read("out.yaml")))["status"], "Failure");
}

#[test]
fn an_unreadable_value_is_replaced_with_a_notice() {
    let mut resource = namespace();
    resource["metadata"]["annotations"] = json!({KEY: "not json"});
    let run = run(&resource, &["policy.yaml", "--annotate"]);
    assert_eq!(printed_patch(&run).unwrap()[0]["op"], "replace");
    assert!(run.stderr.contains("unreadable status") && run.stderr.contains("resource.json:1:"), "{run:#?}");
}

#[test]
fn removal_prints_a_patch_only_when_the_key_is_there() {
    let args = ["--remove-annotation", "house"];
    let resource = annotated(&namespace());
    assert_eq!(printed_patch(&run(&resource, &args)), Some(json!([{"op": "remove", "path": POINTER}])));
    assert_eq!(printed_patch(&run(&namespace(), &args)), None);
    let written = first_document(&run(&resource, &["--remove-annotation", "house", "--stdin"]).stdout);
    assert_eq!(written["metadata"]["annotations"], json!({}));
}
