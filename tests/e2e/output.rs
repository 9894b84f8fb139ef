//! What `apply` prints and writes.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, documents, pod, policy};

const ALL: &str = "need-app.yaml add-team.yaml add-quota.yaml -r namespace.yaml,bad.yaml";

fn names(stream: &str) -> Vec<String> {
    documents::<Value>(stream).iter().map(|object| object["metadata"]["name"].as_str().unwrap().to_owned()).collect()
}

fn file_names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "wanted:\n{wanted}\nin:\n{text}");
}

#[test]
fn a_missing_field_is_shown_at_its_parent_with_the_rule_and_the_helm_template() {
    let sandbox = Sandbox::with_examples();
    let rendered =
        pod("good", "app: a") + &pod("bad", "tier: web").replace("---", "---\n# Source: web/templates/pod.yaml");
    let run = sandbox.write("chart.yaml", rendered).apply("need-app.yaml -r chart.yaml");
    let wanted = "\
fail[need-app/app]: an app is required
  --> chart.yaml:17:3
   |
17 |   labels: {tier: web}
   |   ^^^^^^ no `app` here
   = resource: default/Pod/bad
   = template: web/templates/pod.yaml
   = rule: need-app.yaml:11:";
    assert_has(&run.stdout, wanted);
    assert!(run.stdout.ends_with("\n\npass: 1, fail: 1, warn: 0, error: 0, skip: 0\n"));
    assert_eq!(run.stderr, "");
}

#[test]
fn a_violation_is_traced_back_through_mutations() {
    let sandbox = Sandbox::with_examples();
    let prepend = |image| {
        let patch = format!("[{{op: add, path: /spec/containers/0, value: {{name: side, image: '{image}'}}}}]");
        policy("add-side", "side", "Pod", &format!("mutate: {{patchesJson6902: \"{patch}\"}}"))
    };
    let validate = policy("tag", "tag", "Pod", "validate: {pattern: {spec: {containers: [{image: '!*:latest'}]}}}");
    let run = sandbox.write("p.yaml", prepend("side:1") + &validate).apply("p.yaml -r good.yaml");
    assert_has(&run.stdout, "10 |     image: nginx:latest\n   |            ^^^^^^^^^^^^");
    let run = sandbox.write("p.yaml", prepend("side:latest") + &validate).apply("p.yaml -r good.yaml");
    assert_has(&run.stdout, "8 |   containers:\n  |   ^^^^^^^^^^ `[0].image` is set by `add-side/side`");
}

#[test]
fn a_mutation_is_a_diff_that_names_its_rule() {
    let wanted = "\
mutate: default/Pod/good
 --> good.yaml:2:1
  = rule: add-team/team at add-team.yaml:9:5
--- default/Pod/good
+++ default/Pod/good (mutated)
@@ -4,6 +4,7 @@
   name: good
   labels:
     app: web
+    team: \"yes\"
 spec:
";
    assert_has(&Sandbox::with_examples().apply("add-team.yaml -r good.yaml").stdout, wanted);
}

#[test]
fn a_generated_resource_is_shown_with_its_trigger() {
    let run = Sandbox::with_examples().apply("add-quota.yaml -r namespace.yaml");
    let heading =
        "generate[add-quota/quota]: shop/ResourceQuota/quota\n --> namespace.yaml:1:1\n  = trigger: Namespace/shop\n";
    assert_has(&run.stdout, heading);
    assert_has(&run.stdout, "\nkind: ResourceQuota\n");
}

#[test]
fn colour_obeys_the_environment_and_the_flag() {
    let sandbox = Sandbox::with_examples();
    let stdout = |flags: &[&str], variables: &[&str]| {
        let mut command = sandbox.command(&[&["apply", "add-team.yaml", "-r", "good.yaml"], flags].concat());
        String::from_utf8(command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap().stdout).unwrap()
    };
    assert_has(&stdout(&[], &["CLICOLOR_FORCE"]), "\x1b[32m+    team:");
    for plain in [
        stdout(&[], &[]),
        stdout(&["--remove-color"], &["CLICOLOR_FORCE"]),
        stdout(&[], &["CLICOLOR_FORCE", "NO_COLOR"]),
    ] {
        assert!(!plain.contains('\x1b'), "{plain}");
    }
}

#[test]
fn control_characters_from_the_input_never_come_out_raw() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("odd.yaml", pod(r#""a\e[2J\x9b\r""#, ""));
    for flags in ["", "-t --detailed-results", "-p", "-p --output-format json", "--stdin", "--annotate"] {
        let run = sandbox.apply(&format!("need-app.yaml add-team.yaml -r odd.yaml {flags}"));
        assert_has(&run.stdout, "[2J");
        assert!(!(run.stdout + &run.stderr).contains(['\x1b', '\u{9b}', '\r']), "{flags}");
    }
}

#[test]
fn stdin_mode_prints_every_input_and_then_the_generated_resources() {
    let run = Sandbox::with_examples().apply(&format!("{ALL} --stdin"));
    assert_eq!(names(&run.stdout), ["shop", "bad", "quota"]);
    assert_has(&run.stdout, "team: \"yes\"");
    assert_has(&run.stdout, "pods: \"0644\"");
    assert_has(&run.stderr, "fail[need-app/app]");
    assert_has(&run.stderr, "pass: 2, fail: 1,");
    assert_eq!(run.code, 1);
}

#[test]
fn a_policy_report_is_all_of_stdout_in_either_syntax() {
    let sandbox = Sandbox::with_examples();
    let mut from_json: Value =
        serde_json::from_str(&sandbox.apply(&format!("{ALL} -p --output-format json")).stdout).unwrap();
    let mut from_yaml: Value = serde_yaml::from_str(&sandbox.apply(&format!("{ALL} -p")).stdout).unwrap();
    for result in
        [&mut from_json, &mut from_yaml].into_iter().flat_map(|report| report["results"].as_array_mut().unwrap())
    {
        assert!(result.as_object_mut().unwrap().remove("timestamp").unwrap()["seconds"].is_i64());
    }
    assert_eq!(from_json, from_yaml);
    assert_eq!(from_json["summary"], json!({"pass": 2, "fail": 1, "warn": 0, "error": 0, "skip": 0}));
    let failure = json!({
        "source": "kyverno", "policy": "need-app", "rule": "app", "result": "fail", "scored": true,
        "resources": [{"apiVersion": "v1", "kind": "Pod", "namespace": "default", "name": "bad"}],
        "message": "validation error: an app is required. rule app failed at path /metadata/labels/app/",
        "properties": {"process": "admission review"},
    });
    assert_eq!(from_json["results"][2], failure);

    assert_eq!(sandbox.report(&["need-app.yaml", "-r", "namespace.yaml"]).rows(), []);
    assert_eq!(
        documents::<Value>(&sandbox.apply("need-app.yaml -r namespace.yaml -p").stdout)[0]["results"],
        json!([])
    );
}

#[test]
fn a_table_has_a_row_for_each_result() {
    let sandbox = Sandbox::with_examples();
    let wanted = "\
│ ID │ POLICY   │ RULE │ RESOURCE         │ RESULT │
│────│──────────│──────│──────────────────│────────│
│ 1  │ need-app │ app  │ default/Pod/good │ Pass   │
│ 2  │ need-app │ app  │ default/Pod/bad  │ Fail   │
";
    assert_has(&sandbox.apply("need-app.yaml -r good.yaml,bad.yaml -t").stdout, wanted);
    assert_has(
        &sandbox.apply("need-app.yaml -r bad.yaml -t --detailed-results").stdout,
        "│ Fail   │ validation error: an app",
    );
}

#[test]
fn an_output_file_is_replaced_by_the_stream() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("out/all.yaml", "stale").apply(&format!("{ALL} -o out/all.yaml"));
    assert_eq!(names(&sandbox.read("out/all.yaml")), ["shop", "bad", "quota"]);
    assert_eq!(file_names(&sandbox, "out"), ["all.yaml"]);
    sandbox.apply("add-quota.yaml -r namespace.yaml -o new/generated.yml");
    assert_eq!(names(&sandbox.read("new/generated.yml")), ["quota"]);
}

#[test]
fn an_output_folder_holds_one_file_for_each_resource_and_nothing_leaves_it() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("more.yaml", pod("bad", "") + &pod("../up", "")).apply(&format!("{ALL},more.yaml -o out"));
    let wanted = ["_._up-mutated", "add-quota-generated", "bad-mutated-2", "bad-mutated", "shop-mutated"];
    assert_eq!(file_names(&sandbox, "out"), wanted.map(|stem| format!("{stem}.yaml")));
    assert_eq!(documents::<Value>(&sandbox.read("out/bad-mutated.yaml"))[0]["metadata"]["labels"]["team"], "yes");

    let run = sandbox.write("taken", "").apply("add-team.yaml -r good.yaml -o taken");
    assert!(run.code == 1 && run.stderr.contains("cannot write to `taken`"), "{run:#?}");
}

#[cfg(unix)]
#[test]
fn a_link_in_the_output_folder_is_not_followed() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("precious", "kept").write("out/other", "");
    std::os::unix::fs::symlink("../precious", sandbox.path("out/good-mutated.yaml")).unwrap();
    sandbox.apply("add-team.yaml -r good.yaml -o out");
    assert_eq!(sandbox.read("precious"), "kept");
    assert_eq!(names(&sandbox.read("out/good-mutated.yaml")), ["good"]);
}

#[test]
fn annotation_patches_are_printed_and_applied_to_the_output() {
    let sandbox = Sandbox::with_examples();
    let run = sandbox.apply("need-app.yaml -r bad.yaml --annotate -o once.yaml");
    assert_has(&run.stdout, "annotate: default/Pod/bad\n --> bad.yaml:2:1\n[{\"op\":\"add\"");
    assert_has(&sandbox.read("once.yaml"), "policies.kyverno.io/need-app");
    assert!(!sandbox.apply("need-app.yaml -r once.yaml --annotate").stdout.contains("annotate:"));

    let run = sandbox.apply("-r once.yaml --remove-annotation need-app --stdin");
    assert_has(&run.stderr, r#"[{"op":"remove","path":"/metadata/annotations/policies.kyverno.io~1need-app"}]"#);
    assert!(run.code == 0 && names(&run.stdout) == ["bad"] && !run.stdout.contains("need-app"), "{run:#?}");
}

fn many_pods() -> impl Iterator<Item = String> {
    (0..400).map(|index| pod(&format!("pod-{index}"), if index % 3 == 0 { "" } else { "app: a" }))
}

#[test]
fn one_thread_and_many_give_the_same_bytes() {
    let sandbox = Sandbox::with_examples();
    let stream: String = many_pods().collect();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": documents::<Value>(&stream)});
    sandbox.write("many.yaml", stream + "---\na: [\n").write("list.json", list.to_string());
    for flags in ["", "-t", "--stdin --annotate"] {
        let [one, many] =
            [1, 7].map(|count| sandbox.apply(&format!("{ALL},many.yaml,list.json {flags} --threads {count}")));
        assert!(one == many, "{flags}");
        assert_has(&(one.stdout + &one.stderr), "pass: 1334, fail: 269,");
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("many.yaml", many_pods().collect::<String>());
    for (policy, code) in [("add-team.yaml", 0), ("need-app.yaml", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox
            .command(&["apply", policy, "-r", "many.yaml"])
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(code), Vec::new()));
    }
}
