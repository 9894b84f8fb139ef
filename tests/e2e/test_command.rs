//! The `test` command: the forms of a test file, how rows are judged, and the flags.

use crate::sandbox::{Run, Sandbox, pod, policy};

const HEAD: &str = "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: {name: check}\n";
const NEED_APP: &str = "policies: [need-app.yaml]\nresources: [good.yaml, bad.yaml, namespace.yaml]\n";

/// Writes a test whose entries are the insides of flow maps, and runs it.
fn run(sandbox: &Sandbox, inputs: &str, entries: &[&str], flags: &[&str]) -> Run {
    let entries: String = entries.iter().map(|entry| format!("- {{{entry}}}\n")).collect();
    sandbox.write("kyverno-test.yaml", format!("{HEAD}{inputs}results:\n{entries}"));
    sandbox.run(&[&["test", "."], flags].concat())
}

#[track_caller]
fn assert_shows(run: &Run, code: i32, parts: &[&str]) {
    let text = format!("{}{}", run.stdout, run.stderr);
    assert_eq!(run.code, code, "{text}");
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[track_caller]
fn assert_passes(run: &Run, rows: usize) {
    assert_shows(run, 0, &[&format!("Test Summary: {rows} tests passed and 0 tests failed")]);
    assert!(!run.stdout.contains("Excluded"), "{}", run.stdout);
}

fn deny_unless(context: &str, key: &str, value: &str) -> String {
    let condition = format!("{{key: '{{{{ {key} }}}}', operator: NotEquals, value: {value}}}");
    policy(
        "p",
        "r",
        "Pod",
        &format!("context: [{context}]\n    validate: {{deny: {{conditions: {{all: [{condition}]}}}}}}"),
    )
}

fn cel_policy(spec: &str) -> String {
    format!("{{apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {{name: p}}, spec: {{{spec}}}}}")
}

#[test]
fn rows_are_judged() {
    let sandbox = Sandbox::with_examples();
    let cases: [(&str, i32, &[&str]); 10] = [
        ("policy: need-app, rule: app, resources: [good], result: pass", 0, &["Ok (pass)"]),
        ("policy: need-app, resources: [default/bad], result: fail", 0, &["Ok (fail)"]),
        ("policy: need-app, resourceSpecs: [{version: v1, kind: Pod, name: bad}], result: fail", 0, &["Ok (fail)"]),
        ("policy: need-app, rule: app, resources: [good], result: fail", 1, &["want fail, got pass"]),
        ("policy: need-app, resources: [bad], result: pass", 1, &["kyverno-test.yaml:7:34", "an app is required"]),
        ("policy: need-app, rule: app, resources: [shop], result: skip", 0, &["Excluded"]),
        ("policy: need-app, rule: app, resources: [shop], result: fail", 1, &["want fail, got no result"]),
        ("policy: need-ap, rule: app, resources: [good], result: pass", 1, &["did you mean `need-app`?"]),
        ("policy: need-app, rule: ap, resources: [good], result: pass", 1, &["did you mean `app`?"]),
        ("policy: need-app, rule: app, resources: [god], result: pass", 1, &["did you mean `good`?"]),
    ];
    for (entry, code, parts) in cases {
        let run = run(&sandbox, NEED_APP, &[&format!("{entry}, kind: Pod")], &[]);
        assert_shows(&run, code, parts);
        assert_shows(&run, code, &[&format!("{} tests passed and {code} tests failed", 1 - code)]);
    }
}

#[test]
fn unusable_input_fails_with_its_cause() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("p.yaml", policy("p", "r", "Pod", "validate: {patern: {}}"));
    let cases = [
        ("policies: [p.yaml]\nresources: [good.yaml]\n", "pass", "`p` is invalid: unknown field `patern`"),
        ("policies: [p.yaml]\nresource: [good.yaml]\n", "pass", "did you mean `resources`?"),
        ("policies: [need-app.yaml]\nresources: [gone.yaml]\n", "pass", "gone.yaml"),
        ("policies: [need-app.yaml]\nhttpPayloads: [a.json]\n", "pass", "`httpPayloads` is not supported"),
        (NEED_APP, "passed", "cannot be `passed`"),
    ];
    for (inputs, result, cause) in cases {
        assert_shows(&run(&sandbox, inputs, &[&format!("policy: p, kind: Pod, result: {result}")], &[]), 1, &[cause]);
    }
}

#[test]
fn patched_resources_are_compared() {
    let sandbox = Sandbox::with_examples();
    let cases: [(String, i32, &[&str]); 3] = [
        (pod("good", "team: 'yes', app: web") + "status: {}\n", 0, &["Ok (pass)"]),
        (pod("good", "team: blue, app: web"), 1, &["Resource diff", "-    team: blue\n+    team: \"yes\""]),
        (pod("other", ""), 1, &["`want.yaml` has no Pod/good"]),
    ];
    for (expected, code, parts) in cases {
        sandbox.write("want.yaml", expected);
        let entry = "policy: add-team, kind: Pod, resources: [good], result: pass, patchedResources: want.yaml";
        assert_shows(&run(&sandbox, "policies: [add-team.yaml]\nresources: [good.yaml]\n", &[entry], &[]), code, parts);
    }
}

fn config_map(namespace: &str, data: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: cm, namespace: {namespace}}}, data: {{{data}}}}}")
}

#[test]
fn clones_and_targets_are_compared() {
    let sandbox = Sandbox::with_examples();
    let clone =
        "generate: {apiVersion: v1, kind: ConfigMap, name: cm, namespace: shop, clone: {namespace: base, name: cm}}";
    let mutate = "mutate: {targets: [{apiVersion: v1, kind: ConfigMap, name: cm, namespace: shop}], \
                  patchStrategicMerge: {data: {a: b}}}";
    sandbox.write("source.yaml", config_map("base", "a: b")).write("target.yaml", config_map("shop", ""));
    let cases = [
        (clone, "", "resources: [shop], cloneSourceResource: source.yaml, generatedResource: want.yaml"),
        (clone, "", "cloneSourceResource: source.yaml, generatedResources: [good.yaml, want.yaml]"),
        (mutate, "targetResources: [target.yaml]\n", "resources: [shop/cm], patchedResources: want.yaml"),
    ];
    for (body, inputs, entry) in cases {
        sandbox.write("p.yaml", policy("p", "r", "Namespace", body).replace("background: false", "background: true"));
        let inputs = format!("policies: [p.yaml]\nresources: [namespace.yaml]\n{inputs}");
        let entry = format!("policy: p, rule: r, kind: Namespace, result: pass, {entry}");
        assert_passes(&run(sandbox.write("want.yaml", config_map("shop", "a: b")), &inputs, &[&entry], &[]), 1);
        let differing = run(sandbox.write("want.yaml", config_map("shop", "a: c")), &inputs, &[&entry], &[]);
        assert_shows(&differing, 1, &["-  a: c\n+  a: b"]);
    }
}

#[test]
fn each_input_reaches_the_policy() {
    let sandbox = Sandbox::with_examples();
    let cm = config_map("default", "a: b");
    sandbox
        .write("cm.yaml", &cm)
        .write("values.yaml", "Policies: [{name: p, rules: [{name: r, Values: {x.data.a: b}}]}]")
        .write("user.yaml", "userinfo: {userName: b}")
        .write("context.yaml", format!("spec: {{resources: [{cm}]}}"))
        .write("cluster.yaml", format!("spec: {{resources: [{cm}]}}"));
    let lookup = "{name: x, configMap: {name: cm, namespace: default}}";
    let cases = [
        (lookup, "x.data.a", "variables: values.yaml"),
        (lookup, "x.data.a", "values: {globalValues: {x.data.a: b}}"),
        (lookup, "x.data.a", "context: context.yaml"),
        (lookup, "x.data.a", "clusterResources: [cluster.yaml]"),
        ("", "request.userInfo.username", "userInfo: user.yaml"),
        ("{name: x, apiCall: {urlPath: /a}}", "x.a", "apiCallResponses: [{urlPath: /a, response: {body: {a: b}}}]"),
        (
            "{name: x, globalReference: {name: g}}",
            "x[0].data.a",
            "globalContextEntries: [{name: g, resourceFiles: [cm.yaml]}]",
        ),
    ];
    for (context, key, input) in cases {
        sandbox.write("p.yaml", deny_unless(context, key, "b"));
        let inputs = format!("policies: [p.yaml]\nresources: [good.yaml]\n{input}\n");
        assert_passes(&run(&sandbox, &inputs, &["policy: p, rule: r, kind: Pod, result: pass"], &[]), 1);
    }
}

#[test]
fn an_operation_holds_for_its_entry_alone() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("p.yaml", deny_unless("", "request.operation", "CREATE"));
    let entries = ["policy: p, kind: Pod, operation: DELETE, result: fail", "policy: p, kind: Pod, result: pass"];
    assert_passes(&run(&sandbox, "policies: [p.yaml]\nresources: [good.yaml]\n", &entries, &[]), 2);
}

#[test]
fn payloads_meet_exceptions_and_a_policy_without_rules_ignores_the_rule() {
    let sandbox = Sandbox::new();
    let exception = "{apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: e}, spec: {\
                     policyRefs: [{name: p, kind: ValidatingPolicy}], \
                     matchConditions: [{name: c, expression: \"object.metadata.name == 'b'\"}]}}";
    sandbox
        .write("p.yaml", cel_policy("evaluation: {mode: JSON}, validations: [{expression: 'has(object.spec)'}]"))
        .write("e.yaml", exception)
        .write("in/a.json", r#"{"metadata": {"name": "a"}}"#)
        .write("in/b.json", r#"{"metadata": {"name": "b"}}"#);
    let inputs = "policies: [p.yaml]\nexceptions: [e.yaml]\njsonPayloads: [./in/a.json, in/b.json]\n";
    let entries = [
        "policy: p, rule: any, kind: '', isVAlidatingPolicy: true, resources: [in/a.json], result: fail",
        "policy: p, kind: '', resources: [in/b.json], result: skip",
    ];
    assert_passes(&run(&sandbox, inputs, &entries, &[]), 2);
}

#[test]
fn an_empty_test_file_beside_a_good_one_is_noticed() {
    let sandbox = Sandbox::with_examples();
    let entry = "policy: need-app, rule: app, kind: Pod, resources: [good], result: pass";
    for text in ["", "# To do\n", "---\n"] {
        sandbox.write("other/kyverno-test.yaml", text);
        assert_shows(&run(&sandbox, NEED_APP, &[entry], &[]), 0, &["holds no test", "1 tests passed"]);
        assert_shows(&run(&sandbox, NEED_APP, &[entry], &["--strict"]), 1, &["holds no test"]);
    }
}

#[test]
fn flags_select_and_shape_the_rows() {
    let sandbox = Sandbox::with_examples();
    let entry = "policy: need-app, rule: app, kind: Pod, resources: [good, bad], result: pass";
    let cases: [(&[&str], i32, &[&str]); 9] = [
        (&["--fail-only"], 1, &["Test Summary: 1 out of 2 tests failed"]),
        (&["--detailed-results"], 1, &["Ok (pass) validation rule 'app' passed."]),
        (&["-t", "policy=need-*, resource=go*"], 0, &["1 tests passed and 0 tests failed"]),
        (&["-t", "rule=other", "--require-tests"], 1, &["no tests found"]),
        (&["-t", "kind=Pod"], 1, &["`kind=Pod` is not"]),
        (&["-f", "other.yaml"], 0, &["no tests found"]),
        (&["-f", "other.yaml", "--require-tests"], 1, &["no tests found"]),
        (&["-o", "markdown"], 1, &["| 2 | need-app | app | v1/Pod/default/bad | Fail | Want pass, got fail |"]),
        (&["-o", "junit"], 1, &[r#"<testsuites tests="2" failures="1">"#, "--&gt; kyverno-test.yaml", "</failure>"]),
    ];
    for (flags, code, parts) in cases {
        assert_shows(&run(&sandbox, NEED_APP, &[entry], flags), code, parts);
    }
    assert!(!run(&sandbox, NEED_APP, &[entry], &["--fail-only"]).stdout.contains("Pod/good"));
    for format in ["json", "yaml"] {
        let run = run(&sandbox, NEED_APP, &[entry], &["-o", format]);
        let rows: serde_json::Value = serde_yaml::from_str(&run.stdout).unwrap();
        assert_eq!([&rows[0]["RESULT"], &rows[1]["REASON"]], ["Pass", "Want pass, got fail"]);
        assert_eq!(run.stderr, "Test Summary: 1 tests passed and 1 tests failed\n");
    }
}

#[test]
fn folders_give_the_same_output_on_any_number_of_threads() {
    let sandbox = Sandbox::with_examples();
    let test = format!(
        "{HEAD}policies: [../../need-app.yaml]\nresources: [../../good.yaml, ../../bad.yaml]\n\
         results: [{{policy: need-app, kind: Pod, result: pass}}]\n"
    );
    for folder in 0..20 {
        sandbox.write(&format!("{folder}/.kyverno-test/kyverno-test.yaml"), format!("{test}---\n{test}"));
    }
    sandbox.write("0/kyverno-test.yaml", "results: [");
    let [one, many] = ["1", "8"].map(|threads| sandbox.run(&["test", ".", "--threads", threads]));
    assert_shows(&one, 1, &["40 tests passed and 40 tests failed", "0/kyverno-test.yaml"]);
    assert_eq!(one, many);
}

#[test]
fn namesakes_are_found_by_namespace_among_resources_and_expected_objects() {
    let placed = |namespace: &str, labels| {
        pod("web", labels).replace("  labels", &format!("  namespace: {namespace}\n  labels"))
    };
    let sandbox = Sandbox::with_examples();
    sandbox.write("pods.yaml", placed("a", "app: a") + &placed("b", "tier: b"));
    // Of two expected objects with one identity, the first counts.
    let wanted = [placed("b", "tier: b, team: 'yes'"), placed("a", "app: a, team: 'yes'"), placed("a", "app: other")];
    sandbox.write("want.yaml", wanted.concat());
    let inputs = "policies: [need-app.yaml, add-team.yaml]\nresources: [pods.yaml]\n";
    let entries = [
        "policy: need-app, resources: [a/web], result: pass",
        "policy: need-app, resourceSpecs: [{namespace: b, name: web}], result: fail",
        "policy: add-team, resources: [web], patchedResources: want.yaml, result: pass",
    ];
    assert_passes(&run(&sandbox, inputs, &entries, &[]), 4);
    let elsewhere = run(&sandbox, inputs, &["policy: need-app, resources: [c/web], result: pass"], &[]);
    assert_shows(&elsewhere, 1, &["did you mean `a/web`?"]);
}
