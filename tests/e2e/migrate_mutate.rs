//! `migrate` on mutate and generate rules.

use serde_json::Value;

use crate::sandbox::{Sandbox, documents, policy};

const PODS: &str = "\
{apiVersion: v1, kind: Pod, metadata: {name: bare, namespace: shop}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: full, namespace: shop, labels: {tier: web, old: x}, finalizers: [a/b]}
spec:
  containers:
  - {name: a, image: a, ports: [{containerPort: 80, protocol: TCP}], resources: {limits: {cpu: '2'}}}
  - {name: b, image: 'b:latest', env: [{name: Q, value: q}, {name: B, value: b}, {name: Q, value: z}]}
  volumes: [{name: v, hostPath: {path: /v}}, {name: w, hostPath: {path: /w}}, {name: x, emptyDir: {}}]
";
const STATE: &str = "\
{apiVersion: v1, kind: ConfigMap, metadata: {name: full, namespace: shop, labels: {copy: 'yes'}}, data: {seen: x}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: base, labels: {copy: 'yes'}}, data: {seen: q}}
";

fn sandbox(kind: &str, body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old.yaml", policy("p", "r", kind, body)).write("pods.yaml", PODS).write("state.yaml", STATE);
    sandbox
}

/// The patches and the generated objects, without the labels that Kyverno manages.
fn effects(sandbox: &Sandbox, policies: &str) -> Vec<Value> {
    let flags = ["-r", "pods.yaml", "--cluster-state", "state.yaml", "--output-format", "json"];
    let run = sandbox.run(&[&["apply", policies], &flags[..]].concat());
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    let (report, mut found): (Value, _) = (serde_json::from_str(&run.stdout).unwrap(), Vec::new());
    for resource in report["resources"].as_array().unwrap() {
        let mut patch = resource["patch"].as_array().cloned().unwrap_or_default();
        patch.sort_by_key(Value::to_string);
        found.extend(patch);
        for made in resource["generated"].as_array().into_iter().flatten().filter(|made| made["action"] != "skip") {
            let mut object = made["object"].clone();
            object["metadata"].as_object_mut().unwrap().remove("labels");
            found.push(object);
        }
    }
    found
}

fn assert_same_effects(body: &str) {
    let sandbox = sandbox("Pod", body);
    let run = sandbox.run(&["migrate", "old.yaml", "-o", "new", "--keep-foreign"]);
    assert_eq!(run.code, 0, "{body}\n{}", run.stderr);
    let old = effects(&sandbox, "old.yaml");
    assert!(!old.is_empty(), "{body}");
    assert_eq!(effects(&sandbox, "new"), old, "{body}");
}

#[test]
fn a_strategic_merge_keeps_its_effect() {
    for overlay in [
        "{metadata: {labels: {+(tier): db, a/b: \"'] + ['\"}, finalizers: [c/d, a/b]}, spec: {volumes: null}}",
        "{metadata: {labels: {(tier): 'w*', was: '{{ request.object.metadata.name }}'}}}",
        "{metadata: {annotations: {host: 'yes'}}, spec: {volumes: [{hostPath: {<(path): /w}}]}}",
        "{spec: {containers: [{(image): '*:latest', imagePullPolicy: Always}]}}",
        "{spec: {containers: [{(name): '*', env: [{name: A, value: a}, {name: B, value: c}]}]}}",
        "{spec: {containers: [{(name): '*', resources: {limits: {+(cpu): '1'}}}]}}",
        "{spec: {containers: [{name: a, ports: [{containerPort: 80, name: web}, {containerPort: 81}]}]}}",
        "{spec: {volumes: [{name: w, $patch: delete}, {name: z, configMap: {name: z}}]}}",
    ] {
        assert_same_effects(&format!("mutate: {{patchStrategicMerge: {overlay}}}"));
    }
}

#[test]
fn a_json_patch_creates_parents_and_forgives_a_missing_path() {
    for patch in [
        "[{op: add, path: /spec/tolerations/-, value: {key: a}}, {op: add, path: /spec/tolerations/-, value: {key: b}}]",
        "[{op: remove, path: /metadata/labels/old}, {op: add, path: /spec/containers/-1/args/0, value: x}]",
        "[{op: add, path: /metadata/annotations, value: {}}, {op: add, path: /metadata/annotations/a~1b, value: x}]",
    ] {
        assert_same_effects(&format!("mutate: {{patchesJson6902: '{patch}'}}"));
    }
}

#[test]
fn loops_keep_their_order() {
    let (containers, volumes) = ("list: request.object.spec.containers", "list: 'request.object.spec.volumes || `[]`'");
    let is_host =
        "preconditions: {all: [{key: \"{{ element.hostPath.path || '' }}\", operator: NotEquals, value: ''}]}";
    let removal = "patchesJson6902: '[{op: remove, path: \"/spec/volumes/{{ elementIndex }}\"}]'";
    let retag =
        "patchStrategicMerge: {spec: {containers: [{name: '{{ element.name }}', image: 'r/{{ element.image }}'}]}}";
    for entry in [
        format!("{{{containers}, {retag}}}"),
        format!("{{{containers}, order: Ascending, {retag}}}, {{{containers}, {retag}}}"),
        format!(
            "{{{containers}, patchStrategicMerge: {{metadata: {{annotations: {{'a/{{{{ element.name }}}}': x}}}}}}}}"
        ),
        format!("{{{volumes}, {is_host}, order: Descending, {removal}}}"),
        format!("{{{volumes}, {is_host}, {removal}}}"),
    ] {
        assert_same_effects(&format!("mutate: {{foreach: [{entry}]}}"));
    }
}

#[test]
fn a_target_is_patched_with_what_its_trigger_holds() {
    assert_same_effects(
        "mutate: {targets: [{apiVersion: v1, kind: ConfigMap, name: 'f*', namespace: '{{ request.namespace }}'}], \
         patchStrategicMerge: {data: {seen: '{{ @ }},{{ request.object.metadata.name }}'}}}",
    );
}

#[test]
fn generated_objects_are_the_same() {
    let named = "apiVersion: v1, kind: ConfigMap, namespace: shop, name: 'for-{{ request.object.metadata.name }}";
    for block in [
        format!("{named}', synchronize: true, data: {{data: {{a: '{{{{ request.namespace }}}}'}}, immutable: true}}"),
        format!("{named}', clone: {{namespace: base, name: other}}"),
        format!(
            "foreach: [{{list: request.object.spec.containers, {named}-{{{{ element.name }}}}', data: {{data: {{a: b}}}}}}]"
        ),
        "namespace: 'of-{{ request.object.metadata.name }}', \
         cloneList: {namespace: base, kinds: [v1/ConfigMap], selector: {matchLabels: {copy: 'yes'}}}"
            .to_owned(),
    ] {
        assert_same_effects(&format!("generate: {{{block}}}"));
    }
}

#[test]
fn a_rule_that_takes_objects_over_needs_consent() {
    let body =
        "generate: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: a, synchronize: true, data: {data: {}}}";
    let run = sandbox("Namespace", body).run(&["migrate", "old.yaml", "-o", "new"]);
    assert!(run.code == 1 && run.stderr.contains("pass `--keep-foreign`"), "{run:?}");
}

#[test]
fn server_side_apply_is_a_field_of_the_new_spec() {
    let sandbox = Sandbox::new();
    let rule = |name| {
        format!(
            "{{name: {name}, match: {{any: [{{resources: {{kinds: [Namespace]}}}}]}}, \
             generate: {{apiVersion: v1, kind: ConfigMap, namespace: shop, name: {name}, data: {{data: {{a: b}}}}}}}}"
        )
    };
    let head = "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: p}";
    sandbox.write(
        "old.yaml",
        format!("{head}\nspec: {{useServerSideApply: true, rules: [{}, {}]}}", rule("a"), rule("b")),
    );
    let run = sandbox.run(&["migrate", "old.yaml", "-o", "new"]);
    assert_eq!(run.code, 0, "{run:?}");
    let new: Vec<Value> = documents(&sandbox.read("new/old.yaml"));
    assert!(!new.is_empty() && new.iter().all(|own| own["spec"]["useServerSideApply"] == true), "{new:?}");
}

#[test]
fn plain_fields_become_an_apply_configuration() {
    let sandbox = sandbox("Namespace", "mutate: {patchStrategicMerge: {metadata: {labels: {+(tier): web}}}}");
    assert_eq!(sandbox.run(&["migrate", "old.yaml", "-o", "new"]).code, 0);
    let written = sandbox.shell("cat new/*").stdout.split_whitespace().collect::<String>();
    let wanted = "Object{metadata:Object.metadata{labels:{'tier':object.metadata.?labels.?tier.orValue('web')}}}";
    assert!(written.replace("''", "'").contains(wanted), "{written}");
}

#[test]
fn a_merge_that_loses_items_is_refused() {
    for (spec, reason) in [
        ("containers: [{(name): a, image: x}, {(name): b, image: q}]", "two items with anchors"),
        ("tolerations: [{(key): a, value: b}]", "not merged by `name`"),
        ("containers: [{image: x}]", "lacks its merge key `name`"),
    ] {
        let sandbox = sandbox("Pod", &format!("mutate: {{patchStrategicMerge: {{spec: {{{spec}}}}}}}"));
        let run = sandbox.run(&["migrate", "old.yaml", "-o", "new"]);
        assert!(run.code == 1 && run.stderr.contains(reason), "{spec}: {}", run.stderr);
    }
}
