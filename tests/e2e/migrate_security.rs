//! `migrate` on `podSecurity` and `verifyImages`.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, documents};

const DIGESTLESS: &str = "mutateDigest: false, verifyDigest: false";

fn migrate(kind: &str, body: &str) -> (Sandbox, Run) {
    let sandbox = Sandbox::new();
    let rule = format!("{{name: r, match: {{any: [{{resources: {{kinds: [{kind}]}}}}]}}, {body}}}");
    sandbox.write(
        "p.yaml",
        format!("apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: p}}\nspec: {{rules: [{rule}]}}\n"),
    );
    let run = sandbox.run(&["migrate", "p.yaml", "-o", "out"]);
    (sandbox, run)
}

/// The `spec` of the new policy, which passes `lint`.
fn converted(kind: &str, body: &str) -> (Sandbox, Value) {
    let (sandbox, run) = migrate(kind, body);
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    let lint = sandbox.run(&["lint", "--strict", "out"]);
    assert_eq!(lint.code, 0, "{}", lint.stdout);
    let file = std::fs::read_dir(sandbox.path("out")).unwrap().next().unwrap().unwrap().path();
    let policy: Value = documents(&std::fs::read_to_string(file).unwrap()).remove(0);
    (sandbox, policy["spec"].clone())
}

fn fails(sandbox: &Sandbox, policy: &str, object: &Value) -> bool {
    let run = sandbox.write("r.json", object.to_string()).run(&["apply", policy, "-r", "r.json"]);
    assert!(run.stdout.contains("error: 0"), "{}{}", run.stdout, run.stderr);
    !run.stdout.contains("fail: 0")
}

fn pod(container: &Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [container]}})
}

#[test]
fn an_exclusion_forgives_only_its_image_field_and_values() {
    let exclusion = "{controlName: Capabilities, images: ['db*'], values: ['NET_*'], \
                     restrictedField: 'spec.containers[*].securityContext.capabilities.add'}";
    let (sandbox, spec) =
        converted("Pod", &format!("validate: {{podSecurity: {{level: baseline, exclude: [{exclusion}]}}}}"));
    assert!(
        spec["validations"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["message"] == "Host Ports: hostPort must be 0 or unset.")
    );
    for (image, added, expected) in
        [("db", "NET_RAW", false), ("web", "NET_RAW", true), ("db", "SYS_ADMIN", true), ("web", "KILL", false)]
    {
        let pod = pod(&json!({"name": "c", "image": image, "securityContext": {"capabilities": {"add": [added]}}}));
        let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "a"}, "spec": {"template": {"spec": pod["spec"]}}});
        for object in [&pod, &job] {
            assert_eq!(["p.yaml", "out"].map(|policy| fails(&sandbox, policy, object)), [expected; 2], "{object}");
        }
    }
}

#[test]
fn a_reference_still_sees_the_default_registry_and_tag() {
    let references = "['docker.io/web:*', 'ghcr.io/a/db:latest', 'quay.io/*']";
    let (sandbox, _) = converted(
        "Pod",
        &format!("verifyImages: [{{imageReferences: {references}, mutateDigest: false, required: false}}]"),
    );
    for (image, expected) in [
        ("web", true),
        ("web:1", true),
        ("webs", false),
        ("ghcr.io/a/db", true),
        ("ghcr.io/a/db:1", false),
        ("quay.io/xy", true),
    ] {
        let pod = pod(&json!({"name": "c", "image": image}));
        assert_eq!(["p.yaml", "out"].map(|policy| fails(&sandbox, policy, &pod)), [expected; 2], "{image}");
    }
}

#[test]
fn attestors_are_named_and_counted() {
    let entries = "[{keys: {secret: {name: s, namespace: n1}}}, {keys: {kms: 'gcpkms://k', rekor: {url: u, ignoreTlog: true}}}, \
                   {keyless: {subject: 'a.b/*', issuer: i, rekor: {url: u}}}]";
    let attestation = "{type: t, attestors: [{entries: [{keys: {secret: {name: s, namespace: n1}}}]}], \
                       conditions: [{all: [{key: '{{ scanner.uri }}', operator: Equals, value: x}]}]}";
    let entry = format!("{DIGESTLESS}, attestors: [{{count: 2, entries: {entries}}}], attestations: [{attestation}]");
    let (_, spec) = converted("Pod", &format!("verifyImages: [{{imageReferences: ['ghcr.io/*'], {entry}}}]"));
    assert_eq!(spec["matchImageReferences"], json!([{"glob": "ghcr.io/*"}]));
    let cosign = |index: usize| &spec["attestors"][index]["cosign"];
    assert_eq!(
        (&cosign(0)["key"], &cosign(1)["ctlog"]),
        (&json!({"kms": "k8s://n1/s"}), &json!({"url": "u", "insecureIgnoreTlog": true}))
    );
    assert_eq!(cosign(2)["keyless"], json!({"identities": [{"subjectRegExp": r"^a\.b/.*$", "issuer": "i"}]}));
    let expression = |index: usize| spec["validations"][index]["expression"].as_str().unwrap().replace([' ', '\n'], "");
    assert!(
        expression(0).contains("verifyImageSignatures(ref,[attestors.cosign,attestors.cosign2,attestors.cosign3])>=2")
    );
    assert!(expression(1).contains("verifyAttestationSignatures(ref,attestations.attestation,[attestors.cosign])>0"));
    assert!(expression(2).contains("extractPayload(ref,attestations.attestation).predicate"), "{}", expression(2));
}

#[test]
fn an_extractor_follows_lists_and_maps() {
    let body = "imageExtractors: {Task: [{path: /spec/steps/*/image}]}, \
                verifyImages: [{imageReferences: ['*'], mutateDigest: false, required: false}]";
    let (sandbox, _) = converted("tekton.dev/v1/Task", body);
    for (steps, expected) in
        [(json!([{"image": "a"}]), true), (json!({"x": {"image": "a"}}), true), (json!([{}]), false)]
    {
        let task =
            json!({"apiVersion": "tekton.dev/v1", "kind": "Task", "metadata": {"name": "a"}, "spec": {"steps": steps}});
        assert_eq!(["p.yaml", "out"].map(|policy| fails(&sandbox, policy, &task)), [expected; 2], "{task}");
    }
}

#[test]
fn what_has_no_faithful_form_is_refused() {
    let images = |rest: &str| format!("verifyImages: [{{imageReferences: ['*'], {DIGESTLESS}, {rest}}}]");
    let order = "[{controlName: Running as Non-root}, {controlName: Running as Non-root, images: [a]}]";
    for (body, reason) in [
        (images("attestors: [{entries: [{keyless: {roots: r, additionalExtensions: {a: b}}}]}]"), "does not check"),
        (images("attestors: [{entries: [{keys: {kms: '{{ request.name }}'}}]}]"), "takes no variable"),
        (images("attestations: [{type: t}]"), "needs a type and attestors"),
        (format!("validate: {{podSecurity: {{level: restricted, exclude: {order}}}}}"), "depends on their order"),
    ] {
        let (_, run) = migrate("Pod", &body);
        assert!(run.code == 1 && (run.stdout.clone() + &run.stderr).contains(reason), "{}", run.stderr);
    }
}
