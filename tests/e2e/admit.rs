//! The `admit` command.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n    - name: web\n";
const BOX: &str = "apiVersion: a.example/v1\nkind: Box\nmetadata: {name: a, namespace: b}\n";
const DEFINITION: &str = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boxes.a.example}
spec:
  group: a.example
  scope: Cluster
  names: {kind: Box, plural: boxes}
  versions:
    - {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, default: 2}}}}}
";

fn admit(input: &str, flags: &[&str]) -> (Run, Vec<Value>) {
    let sandbox = Sandbox::new();
    sandbox.write("definition.yaml", DEFINITION);
    let run = sandbox.run_with_stdin(&[&["admit", "-r", "-"], flags].concat(), input);
    let objects = serde_json::from_str(&run.stdout).unwrap_or_else(|cause| panic!("no array ({cause}): {run:#?}"));
    (run, objects)
}

#[test]
fn a_dropped_field_is_a_notice_with_the_nearest_name() {
    let input = format!("{POD}      securityContext: {{privilegd: true}}\n");
    let (run, objects) = admit(&input, &[]);
    assert_eq!((run.code, &objects[0]["spec"]["containers"][0]["securityContext"]), (0, &json!({})));
    for part in ["dropped-field", ":7:25", "did you mean `privileged`?"] {
        assert!(run.stderr.contains(part), "{run:#?}");
    }
    assert_eq!(admit(&input, &["--strict"]).0.code, 1);
}

#[test]
fn an_object_with_a_wrong_type_is_left_out_and_fails_the_run() {
    let (run, objects) = admit(&format!("{POD}      image: 1.2\n---\n{POD}"), &[]);
    assert_eq!((run.code, objects.len()), (1, 1));
    assert!(run.stderr.contains("`spec.containers[0].image` must be a string, but is `1.2`"), "{run:#?}");
}

#[test]
fn a_definition_counts_from_the_cluster_state_or_the_input() {
    let expected = json!({"apiVersion": "a.example/v1", "kind": "Box", "metadata": {"name": "a"}, "size": 2});
    assert_eq!(admit(BOX, &["--cluster-state", "definition.yaml"]).1[0], expected);
    assert_eq!(admit(&format!("{BOX}---\n{DEFINITION}"), &[]).1[0], expected);
    let (run, objects) = admit(BOX, &[]);
    assert!(run.code == 0 && run.stderr.contains("no-schema") && objects[0].get("size").is_none(), "{run:#?}");
}

#[test]
fn an_account_counts_only_in_its_namespace() {
    for (namespace, has_token) in [("default", false), ("other", true)] {
        let account = format!(
            "apiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: default, namespace: {namespace}}}\n\
             automountServiceAccountToken: false\n"
        );
        let (_, objects) = admit(&format!("{POD}---\n{account}"), &[]);
        assert_eq!(objects[0]["spec"].get("volumes").is_some(), has_token);
    }
}
