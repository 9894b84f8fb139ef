//! A script written for the Kyverno CLI runs, and what it uploads is accepted.

use serde_json::Value;

use crate::sandbox::{Sandbox, pod, policy};

#[test]
fn an_empty_value_is_none_in_both_spellings() {
    let sandbox = Sandbox::with_examples();
    let same = |start: &str, flags: &str| {
        let start: Vec<_> = start.split(' ').collect();
        let wanted = sandbox.run(&start);
        assert_eq!(wanted.code, 0, "{wanted:#?}");
        let flags = flags.split(' ').flat_map(|flag| [format!("{flag}="), flag.to_owned(), String::new()]);
        let flags: Vec<_> = flags.collect();
        assert_eq!(sandbox.run(&start.into_iter().chain(flags.iter().map(String::as_str)).collect::<Vec<_>>()), wanted);
    };
    same(
        "apply need-app.yaml -r good.yaml",
        "-f -u -e -o -n -s -b --resources --context-file --json --target-resources --parameter-resource --crd-path \
         --output-format --http-payload --username --kubeconfig --log_file",
    );
    same("create test need-app.yaml -r good.yaml --force", "--values --name --output --pass --policy");
    same("test .", "--git-branch --output-format --test-case-selector --file-name");
    same("jp query -i good.yaml kind", "--query");
    same("create values", "--global --ns-selector --rule --output");
    same("create user-info -u ada", "--group --role");
    same("create exception e --policy-rules p,r --any kind=Pod", "--namespace --all");
    assert_eq!(sandbox.apply("need-app.yaml -r good.yaml --warn-exit-code=").code, 1);
}

#[test]
fn a_cleared_flag_beats_the_configuration() {
    let sandbox = Sandbox::with_examples();
    sandbox.write(".kyverno-rs.yaml", "flags: {apply: {table: true, values-file: absent.yaml}}\n");
    let wanted = sandbox.apply("need-app.yaml -r bad.yaml --no-config");
    assert_eq!(sandbox.run(&["apply", "need-app.yaml", "-r", "bad.yaml", "-t=false", "-f", ""]), wanted);
    assert!(
        sandbox.run(&["create", "exception", "e", "--policy-rules=p,r", "-b=0"]).stdout.contains("background: false")
    );
}

#[test]
fn a_command_that_we_lack_says_what_to_do_and_is_in_the_docs() {
    for command in ["create cluster-role", "create metrics-config", "docs", "json", "oci"] {
        let run = Sandbox::new()
            .run(&["-v", "2"].into_iter().chain(command.split(' ')).chain(["x", "--save"]).collect::<Vec<_>>());
        let is_said = run.stderr.contains(&format!("`{command}` is a command of the Kyverno CLI"));
        assert!(run.code == 1 && is_said && run.stderr.contains("help: "), "{run:#?}");
        assert!(include_str!("../../docs/differences.md").contains(&format!("| `{command}")), "{command}");
    }
    assert!(Sandbox::new().run(&["jp", "docs"]).stderr.contains("unrecognized subcommand"));
}

#[test]
fn a_policy_report_names_the_source_of_each_kind() {
    let sandbox = Sandbox::with_examples();
    let (kyverno, kubernetes) = ("policies.kyverno.io/v1", "admissionregistration.k8s.io/v1");
    let validations = "validations: [{expression: 'true'}]";
    let mutations = "mutations: [{patchType: JSONPatch, jsonPatch: {expression: \"[JSONPatch{op: 'remove', path: '/metadata/labels'}]\"}}]";
    let images = format!("{validations}, matchImageReferences: [{{glob: other}}], attestors: []");
    let generate = "generate: [{expression: \"generator.Apply('a', [dyn({'apiVersion': dyn('v1'), 'kind': dyn('Secret'), 'metadata': dyn({'name': 's'})})])\"}]";
    let live = format!("{validations}, evaluation: {{background: {{enabled: false}}}}");
    for (version, kind, body, source, process) in [
        (kyverno, "ValidatingPolicy", validations, "KyvernoValidatingPolicy", "background scan"),
        (kyverno, "NamespacedValidatingPolicy", &live, "KyvernoValidatingPolicy", "admission review"),
        (kyverno, "MutatingPolicy", mutations, "KyvernoMutatingPolicy", "background scan"),
        (kyverno, "GeneratingPolicy", generate, "KyvernoGeneratingPolicy", "admission review"),
        (kyverno, "ImageValidatingPolicy", &images, "KyvernoImageValidatingPolicy", "background scan"),
        (kyverno, "DeletingPolicy", "schedule: '@daily'", "kyverno", "background scan"),
        (kubernetes, "ValidatingAdmissionPolicy", validations, "ValidatingAdmissionPolicy", "background scan"),
        (kubernetes, "MutatingAdmissionPolicy", mutations, "MutatingAdmissionPolicy", "background scan"),
    ] {
        let rules = "resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]";
        let spec = format!("spec: {{matchConstraints: {{{rules}}}, {body}}}");
        sandbox.write("p.yaml", format!("apiVersion: {version}\nkind: {kind}\nmetadata: {{name: p}}\n{spec}\n"));
        let run = sandbox.report(&["p.yaml", "-r", "good.yaml"]);
        let result = &serde_json::from_str::<Value>(&run.stdout).unwrap_or_default()["results"][0];
        assert!(result["source"] == source && result["properties"]["process"] == process, "{kind}: {run:#?}");
    }
}

#[test]
fn sarif_stays_within_the_limits_of_a_result_and_a_rule() {
    let sandbox = Sandbox::new();
    let categories: Vec<_> = (0..30).map(|number| format!("c{number}")).collect();
    let annotations = format!(
        "  annotations:\n    policies.kyverno.io/category: {}\n    policies.kyverno.io/severity: high\n    \
         policies.kyverno.io/description: {}\nspec:",
        categories.join(","),
        "é".repeat(2000)
    );
    let rule = policy("p", "r", "Pod", "validate: {podSecurity: {level: restricted, version: latest}}");
    let containers: String = (0..400).map(|number| format!("  - {{name: c{number}, image: a}}\n")).collect();
    sandbox.write("p.yaml", rule.replace("spec:", &annotations)).write("pod.yaml", pod("web", "") + &containers);
    let run = sandbox.apply("p.yaml -r pod.yaml --output-format sarif");
    let log = &serde_json::from_str::<Value>(&run.stdout).unwrap()["runs"][0];
    let (result, rule) = (&log["results"][0], &log["tool"]["driver"]["rules"][0]);
    assert_eq!(result["relatedLocations"].as_array().unwrap().len(), 999);
    let tags = rule["properties"]["tags"].as_array().unwrap();
    assert!(tags.len() == 20 && tags[0] == "security");
    assert_eq!(rule["fullDescription"]["text"].as_str().unwrap().chars().count(), 1024);
    let prints = &result["partialFingerprints"];
    assert!(
        prints["primaryLocationLineHash"].is_string()
            && prints["primaryLocationLineHash"] == prints["kyvernoFinding/v1"]
    );
    assert!(run.stderr.contains("notice[report-cut]"), "{}", run.stderr);
    assert_eq!(log["invocations"][0]["toolExecutionNotifications"][0]["descriptor"]["id"], "report-cut");
}

#[test]
fn a_full_sarif_log_keeps_a_late_severe_result() {
    let sandbox = Sandbox::new();
    let with_severity = |name: &str, kind: &str, severity: &str| {
        let annotations = format!("  annotations: {{policies.kyverno.io/severity: {severity}}}\nspec:");
        policy(name, "r", kind, "validate: {deny: {}}").replace("spec:", &annotations)
    };
    let high: String = (0..50).map(|number| with_severity(&format!("p{number}"), "Secret", "high")).collect();
    let secrets: String =
        (0..500).map(|number| format!("---\napiVersion: v1\nkind: Secret\nmetadata: {{name: s{number}}}\n")).collect();
    sandbox
        .write("p.yaml", high + &with_severity("last", "Pod", "critical"))
        .write("r.yaml", secrets + &pod("web", ""));
    let run = sandbox.apply("p.yaml -r r.yaml --output-format sarif");
    let log: Value = serde_json::from_str(&run.stdout).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert!(results.len() == 25_000 && results[24_999]["ruleId"] == "last/r");
    assert!(run.stderr.contains("25000 most severe of its 25001"), "{}", run.stderr);
}

#[test]
fn lint_alone_refuses_what_the_kyverno_cli_runs() {
    let sandbox = Sandbox::with_examples();
    sandbox.write(
        "p.yaml",
        policy("p", "r", "Pod, Pod/exec, Pod/exce", "validate: {pattern: {kind: Pod}}").replace("false", "true"),
    );
    let run = sandbox.run(&["lint", "p.yaml"]);
    assert!(run.code == 1 && run.stdout.contains("`Pod/exec` is a subresource"), "{run:#?}");
    assert!(run.stdout.contains("`Pod` has no subresource `exce`"), "{run:#?}");
    assert_eq!(sandbox.apply("p.yaml -r good.yaml").code, 0);
}
