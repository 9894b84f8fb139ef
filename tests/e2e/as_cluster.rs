//! `--as-cluster`: policies see the API server's form, and no output does.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, documents, pod, policy};
use crate::watch::Watch;

const CACHED: &str = "validate: {pattern: {spec: {containers: [{'=(imagePullPolicy)': IfNotPresent}]}}}";
const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: one, b: two}}";
const DEPLOYMENT: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, namespace: default}, \
                          spec: {template: {spec: {containers: [{name: a, image: 'a:1'}]}}}}";
const CONFIG_MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {k: v}}";

fn with(policies: &str, resources: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.yaml", policies).write("r.yaml", resources);
    sandbox
}

fn apply(policies: &str, resources: &str, flags: &str) -> Run {
    with(policies, resources).apply(&format!("p.yaml -r r.yaml --as-cluster {flags}"))
}

fn output(run: &Run) -> Value {
    assert_eq!(run.code, 0, "{run:#?}");
    documents(&run.stdout).remove(0)
}

fn patching(kind: &str, operations: &str) -> String {
    policy("patch", "patch", kind, &format!("mutate: {{patchesJson6902: \"[{operations}]\"}}"))
}

fn pod_of(spec: &str) -> String {
    format!("{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{{spec}}}}}")
}

fn yaml(text: &str) -> Value {
    documents(text).remove(0)
}

#[test]
fn a_finding_on_a_default_names_the_server_and_the_nearest_line() {
    let sandbox = with(&policy("pull", "cached", "Pod", CACHED), &pod("web", ""));
    assert_eq!(sandbox.apply("p.yaml -r r.yaml").code, 0);
    let run = sandbox.apply("p.yaml -r r.yaml --as-cluster");
    assert!(run.code == 1 && run.stdout.contains("r.yaml:9:"), "{run:#?}");
    assert!(run.stdout.contains("`imagePullPolicy` is set by the API server"), "{run:#?}");

    let limit = "validate: {pattern: {spec: {containers: [{resources: {limits: {cpu: '>1'}}}]}}}";
    let small = pod_of("containers: [{name: a, image: a, resources: {limits: {cpu: 0.5}}}]");
    let run = apply(&policy("cpu", "cpu", "Pod", limit), &small, "");
    assert!(run.stdout.contains("set to `500m` by the API server"), "{run:#?}");
}

#[test]
fn a_dropped_field_is_a_notice_and_a_wrong_type_an_error() {
    let any = policy("any", "any", "Pod", "validate: {pattern: {kind: Pod}}");
    let misspelt = pod_of("containers: [{name: a, image: a, securityContext: {privilegd: true}}]");
    let run = apply(&any, &misspelt, "");
    assert!(run.code == 0 && run.stderr.contains("privilegd") && run.stderr.contains("`privileged`"), "{run:#?}");
    assert_eq!(apply(&any, &misspelt, "--strict").code, 1);
    let run = apply(&any, &pod_of("hostPID: 'no'"), "");
    assert!(run.code == 1 && run.stderr.contains("hostPID") && run.stderr.contains("r.yaml:1:"), "{run:#?}");

    let run = apply(&patching("Pod", "{op: add, path: /spec/hostPid, value: true}"), &pod("a", ""), "");
    assert!(run.code == 0 && run.stderr.contains("`patch` sets `spec.hostPid`"), "{run:#?}");
    let run = apply(&patching("Pod", "{op: add, path: /spec/hostPID, value: maybe}"), &pod("a", ""), "");
    assert!(run.code == 1 && run.stderr.contains("`patch` gives `spec.hostPID`"), "{run:#?}");
}

#[test]
fn a_mutation_writes_no_default() {
    let written = "typo: 1, containers: [{name: a, image: a, ports: [{containerPort: 80}], env: [], \
                   resources: {limits: {cpu: 0.5}}}]";
    let container = "/spec/containers/0";
    for (operations, pointer, wanted) in [
        ("{op: replace, path: @/imagePullPolicy, value: Never}", "@/imagePullPolicy", "Never"),
        ("{op: add, path: /spec/securityContext/runAsUser, value: 1}", "/spec/securityContext", "{runAsUser: 1}"),
        (
            "{op: add, path: @/resources/limits/memory, value: 1024Mi}",
            "@/resources/limits",
            "{cpu: 0.5, memory: 1024Mi}",
        ),
        (
            "{op: add, path: @/ports/0, value: {containerPort: 1}}",
            "@/ports",
            "[{containerPort: 1}, {containerPort: 80}]",
        ),
        ("{op: add, path: @/ports/0/name, value: web}", "@/ports", "[{containerPort: 80, name: web}]"),
        ("{op: replace, path: @/name, value: b}", "@/name", "b"),
        ("{op: add, path: /spec/volumes/-, value: {name: v}}", "/spec/volumes", "[{name: v}]"),
        ("{op: add, path: @/volumeMounts/0, value: {name: v}}", "@/volumeMounts", "[{name: v}]"),
        ("{op: replace, path: @/volumeMounts/0/readOnly, value: false}", "@/name", "a"),
        ("{op: remove, path: /spec/volumes/0}, {op: remove, path: /spec/dnsPolicy}", "@/name", "a"),
    ] {
        let (operations, pointer) = (operations.replace('@', container), pointer.replace('@', container));
        let mut expected = yaml(&pod_of(written));
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        expected.pointer_mut(parent).unwrap()[key] = yaml(wanted);
        assert_eq!(
            output(&apply(&patching("Pod", &operations), &pod_of(written), "--stdin")),
            expected,
            "{operations}"
        );
    }
}

#[test]
fn a_changed_entry_of_a_secret_leaves_its_text() {
    let secret = output(&apply(&patching("Secret", "{op: replace, path: /data/a, value: eA==}"), SECRET, "--stdin"));
    assert_eq!((&secret["data"], &secret["stringData"]), (&json!({"a": "eA=="}), &json!({"b": "two"})));
    let secret = output(&apply(&patching("Secret", "{op: add, path: /stringData/c, value: x}"), SECRET, "--stdin"));
    assert_eq!((&secret["data"], &secret["stringData"]), (&Value::Null, &json!({"a": "one", "b": "two", "c": "x"})));
}

#[test]
fn validation_sees_the_defaults_of_an_added_container_and_no_output_does() {
    let sidecar = patching("Pod", "{op: add, path: /spec/containers/0, value: {name: side, image: side}}");
    let volume = policy("volume", "volume", "Pod", "mutate: {patchStrategicMerge: {spec: {volumes: [{name: v}]}}}");
    let check =
        "validate: {pattern: {spec: {containers: [{imagePullPolicy: Always, volumeMounts: [{name: 'kube-*'}]}]}}}";
    let sandbox = with(&[sidecar, volume, policy("check", "check", "Pod", check)].concat(), &pod("web", ""));
    for flags in ["", "--stdin", "--annotate", "--output-format json", "--check", "-o out.yaml", "--write"] {
        let run = sandbox.apply(&format!("p.yaml -r r.yaml --as-cluster {flags}"));
        let file = if flags == "-o out.yaml" { "out.yaml" } else { "r.yaml" };
        let all = [run.stdout, run.stderr, sandbox.read(file)].concat();
        assert!(all.contains("pass: 3, fail: 0") && all.contains("side"), "{flags}: {all}");
        assert!(!["Always", "kube-api", "dnsPolicy", "emptyDir"].iter().any(|it| all.contains(it)), "{flags}: {all}");
    }
}

#[test]
fn defaults_wait_until_kyvernos_webhook_returns() {
    let sidecar = patching("Pod", "{op: add, path: /spec/containers/0, value: {name: side, image: side, typo: 1}}");
    let fill = "mutate: {patchStrategicMerge: {spec: {containers: [{(name): side, +(imagePullPolicy): Never}]}}}";
    let policies = sidecar + &policy("pull", "pull", "Pod", fill);
    let run = apply(&policies, &pod("web", ""), "--stdin");
    assert_eq!(output(&run)["spec"]["containers"][0]["imagePullPolicy"], "Never");
    assert_eq!(run.stderr.matches("dropped-field").count(), 1, "{run:#?}");

    let text = patching("Secret", "{op: add, path: /stringData/c, value: x}");
    let data = policy("then", "then", "Secret", "mutate: {patchStrategicMerge: {data: {a: eA==}}}");
    let secret = output(&apply(&(text + &data), SECRET, "--stdin"));
    assert_eq!((&secret["data"], &secret["stringData"]), (&json!({"a": "eA=="}), &json!({"b": "two", "c": "x"})));
}

#[test]
fn lookups_old_objects_and_targets_have_the_form_too() {
    let unless = |key: &str| {
        format!("validate: {{deny: {{conditions: [{{key: '{{{{{key}}}}}', operator: NotEquals, value: 1}}]}}}}")
    };
    let lookup = |path: &str, query: &str| {
        format!(
            "context: [{{name: found, apiCall: {{urlPath: '/apis/apps/v1/{path}', jmesPath: '{query}'}}}}]\n    {}",
            unless("found")
        )
    };
    let target = "mutate: {targets: [{apiVersion: apps/v1, kind: Deployment, name: d, namespace: default}], \
                  patchStrategicMerge: {spec: {minReadySeconds: '{{target.spec.revisionHistoryLimit}}'}}}";
    let policies = [
        policy("get", "get", "ConfigMap", &lookup("namespaces/default/deployments/d", "spec.replicas")),
        policy("list", "list", "ConfigMap", &lookup("deployments", "items[0].spec.replicas")),
        policy("field", "field", "ConfigMap", &lookup("deployments?fieldSelector=spec.replicas=1", "length(items)")),
        policy("target", "target", "ConfigMap", target),
    ];
    let sandbox = with(&policies.concat(), CONFIG_MAP);
    sandbox.write("state.yaml", DEPLOYMENT);
    let run = sandbox.apply("p.yaml -r r.yaml --as-cluster --cluster-state state.yaml -o out.yaml");
    assert!(run.stdout.contains("pass: 4, fail: 0"), "{run:#?}");
    let mut expected = yaml(DEPLOYMENT);
    expected["spec"]["minReadySeconds"] = 10.into();
    assert_eq!(documents::<Value>(&sandbox.read("out.yaml")).last(), Some(&expected));

    sandbox.write("p.yaml", policy("old", "old", "Deployment", &unless("request.oldObject.spec.replicas")));
    sandbox.write("r.yaml", DEPLOYMENT.replace("spec: {template", "spec: {replicas: 2, template"));
    let run = sandbox.apply("p.yaml -r r.yaml --as-cluster --cluster-state state.yaml --set request.operation=UPDATE");
    assert!(run.stdout.contains("pass: 1, fail: 0"), "{run:#?}");
}

#[test]
fn the_configuration_turns_it_on_for_each_command() {
    let label = policy(
        "label",
        "label",
        "Pod",
        "mutate: {patchStrategicMerge: {metadata: {labels: {dns: '{{request.object.spec.dnsPolicy}}'}}}}",
    );
    let sandbox = with(&policy("pull", "cached", "Pod", CACHED), &pod("web", ""));
    let results = "[{policy: pull, rule: cached, kind: Pod, resources: [web], result: fail}, \
                   {policy: label, rule: label, kind: Pod, resources: [web], result: pass, patchedResources: after.yaml}]";
    sandbox
        .write(".kyverno-rs.yaml", "asCluster: true")
        .write("label.yaml", label)
        .write("after.yaml", pod("web", "dns: ClusterFirst"))
        .write("lax.yaml", policy("pull", "cached", "Pod", "validate: {pattern: {kind: Pod}}"))
        .write(
            "kyverno-test.yaml",
            format!("{{name: t, policies: [p.yaml, label.yaml], resources: [r.yaml], results: {results}}}"),
        );
    for (line, code) in [("apply p.yaml -r r.yaml", 1), ("compare lax.yaml p.yaml -r r.yaml", 1), ("test .", 0)] {
        let code_with = |more: &str| sandbox.run(&format!("{line}{more}").split(' ').collect::<Vec<_>>()).code;
        assert_eq!([code_with(""), code_with(" --as-cluster=false")], [code, 1 - code], "{line}");
    }
    sandbox.write(".kyverno-rs.yaml", "asCluster: always");
    assert!(sandbox.apply("p.yaml -r r.yaml").stderr.contains("`asCluster` is a switch"));
}

#[test]
fn a_baseline_knows_each_container_with_a_default() {
    let containers = |names: &str| {
        let all: Vec<_> = names.chars().map(|name| format!("{{name: {name}, image: i}}")).collect();
        pod_of(&format!("containers: [{}]", all.join(", ")))
    };
    let sandbox = with(&policy("pull", "cached", "Pod", CACHED), &containers("ab"));
    sandbox.apply("p.yaml -r r.yaml --as-cluster --write-baseline known.yaml");
    assert!(sandbox.read("known.yaml").contains("spec.containers[name=b].imagePullPolicy"));
    for (names, code) in [("ba", 0), ("abc", 1)] {
        sandbox.write("r.yaml", containers(names));
        assert_eq!(sandbox.apply("p.yaml -r r.yaml --as-cluster --baseline known.yaml").code, code, "{names}");
    }
}

fn hats(properties: &str) -> String {
    format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: hats.a.io}}, spec: {{\
         group: a.io, scope: Namespaced, names: {{kind: Hat, plural: hats}}, versions: [{{name: v1, served: true, \
         schema: {{openAPIV3Schema: {{type: object, properties: {{{properties}}}}}}}}}]}}}}"
    )
}

#[test]
fn a_watch_follows_the_default_of_a_definition() {
    let definition = |size: &str| hats(&format!("size: {{type: string, default: {size}}}"));
    let small = policy("small", "small", "Hat", "validate: {pattern: {size: small}}");
    let sandbox = with(&small, "{apiVersion: a.io/v1, kind: Hat, metadata: {name: h}}");
    sandbox.write("crd.yaml", definition("small"));
    let words = ["apply", "p.yaml", "-r", "r.yaml", "--crd-paths", "crd.yaml", "--as-cluster", "--watch"];
    let watch = Watch::of(sandbox.command(&words));
    watch.until("pass: 1, fail: 0");
    sandbox.write("crd.yaml", definition("large"));
    assert!(watch.until("pass: 0, fail: 1").contains("`size` is set by the API server"));
}

/// A MutatingAdmissionPolicy with one JSON patch for each of `patches`.
fn native(name: &str, spec: &str, patches: &[&str]) -> String {
    let mutation = |patch: &&str| json!({"patchType": "JSONPatch", "jsonPatch": {"expression": format!("[JSONPatch{{{patch}}}]")}});
    let rule = json!({"apiGroups": ["", "a.io"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods", "configmaps", "hats"]});
    let mut spec = yaml(&format!("{{{spec}}}"));
    spec["matchConstraints"]["resourceRules"] = json!([rule]);
    spec["mutations"] = patches.iter().map(mutation).collect();
    let api_version = "admissionregistration.k8s.io/v1beta1";
    let policy =
        json!({"apiVersion": api_version, "kind": "MutatingAdmissionPolicy", "metadata": {"name": name}, "spec": spec});
    format!("---\n{policy}\n")
}

const APPEND: &str = "op: 'add', path: '/data/k', value: object.data.k + '+'";

#[test]
fn mutating_admission_policies_do_what_the_server_does() {
    let label = native("label", "", &["op: 'add', path: '/metadata/labels', value: {'late': 'here'}"]);
    let selecting = native("p", "matchConstraints: {objectSelector: {matchLabels: {late: here}}}", &[APPEND]);
    for (policies, wanted) in [
        (native("p", "reinvocationPolicy: IfNeeded", &[APPEND]), "{k: v++}"),
        (native("p", "failurePolicy: Ignore", &[APPEND, "op: 'remove', path: '/no/such'", APPEND]), "{k: v++}"),
        (native("p", "", &["op: 'copy', from: '/data/absent', path: '/data/c'"]), "{k: v, c: ''}"),
        (label + &selecting, "{k: v}"),
    ] {
        let run = with(&policies, CONFIG_MAP).apply("p.yaml -r r.yaml --stdin");
        assert_eq!(output(&run)["data"], yaml(wanted), "{policies}");
    }
    for (patch, cause) in [("path: '/extra', value: 1", "unknown field"), ("path: '/data/k', value: 1", "wrong type")] {
        let ignoring = native("p", "failurePolicy: Ignore", &[&format!("op: 'add', {patch}")]);
        let run = with(&ignoring, CONFIG_MAP).apply("p.yaml -r r.yaml");
        assert!(run.code == 1 && run.stdout.contains(cause), "{run:#?}");
    }
}

#[test]
fn an_apply_configuration_of_the_server_refuses_a_repeated_key() {
    let mut policy = yaml(&native("p", "", &[]));
    let expression = "Object{spec: Object.spec{hostname: 'a'}}";
    policy["spec"]["mutations"] =
        json!([{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}]);
    let run = apply(&policy.to_string(), &pod_of("containers: [{name: a, image: a, env: [{name: A}, {name: A}]}]"), "");
    assert!(run.code == 1 && run.stdout.contains("duplicate entries for key [name=\"A\"]"), "{run:#?}");
}

#[test]
fn the_servers_policies_run_first_and_see_defaults_between_their_mutations() {
    let add = "op: 'add', path: '/spec/containers/-', value: {'name': 'side', 'image': 'side'}";
    let read = "op: 'add', path: '/spec/hostname', value: object.spec.containers[1].imagePullPolicy";
    let policies =
        patching("Pod", "{op: copy, from: /spec/hostname, path: /spec/subdomain}") + &native("p", "", &[add, read]);
    let spec = output(&apply(&policies, &pod_of("containers: [{name: a, image: a}]"), "--stdin"))["spec"].take();
    let wanted = "{containers: [{name: a, image: a}, {name: side, image: side}], hostname: Always, subdomain: Always}";
    assert_eq!(spec, yaml(wanted));
}

#[test]
fn an_apply_configuration_finds_an_item_by_the_default_of_its_key() {
    let item =
        "{type: object, properties: {id: {type: string}, zone: {type: string, default: z}, size: {type: integer}}}";
    let list =
        format!("{{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id, zone], items: {item}}}");
    let mut policy = yaml(&native("p", "", &[]));
    let expression = "Object{pins: [Object.pins{id: 'a', size: 2}]}";
    policy["spec"]["mutations"] =
        json!([{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}]);
    let sandbox = with(&policy.to_string(), "{apiVersion: a.io/v1, kind: Hat, metadata: {name: h}, pins: [{id: a}]}");
    sandbox.write("crd.yaml", hats(&format!("pins: {list}")));
    let run = sandbox.apply("p.yaml -r r.yaml --as-cluster --crd-paths crd.yaml --stdin");
    assert_eq!(output(&run)["pins"], json!([{"id": "a", "size": 2}]));
}
