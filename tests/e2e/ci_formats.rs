//! SARIF, JUnit and GitLab Code Quality. `.ci/check_formats.py` gives them to independent readers.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, pod};

fn report(sandbox: &Sandbox, line: &str, format: &str) -> Value {
    let run = sandbox.apply(&format!("{line} --output-format {format}"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|cause| panic!("{cause}: {run:#?}"))
}

#[test]
fn sarif_has_exact_regions_and_the_policys_annotations() {
    let sandbox = Sandbox::with_examples();
    let annotations = "metadata:\n  annotations: {policies.kyverno.io/title: '[x](1) {0}', \
                       policies.kyverno.io/severity: medium}\n";
    sandbox.write("need-app.yaml", sandbox.read("need-app.yaml").replacen("metadata:\n", annotations, 1));
    sandbox.write("a#é.yaml", pod("bad", "😀: x, app: ''"));
    let run = &report(&sandbox, "need-app.yaml -r a#é.yaml", "sarif")["runs"][0];
    let region = json!({"startLine": 6, "startColumn": 23, "endLine": 6, "endColumn": 25});
    let wanted = json!({"artifactLocation": {"uri": "a%23%C3%A9.yaml"}, "region": region});
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], wanted);
    assert_eq!(run["results"][0]["level"], "warning");
    let rule = &run["tool"]["driver"]["rules"][0];
    assert_eq!(rule["shortDescription"]["text"], "[x] (1) {{0}}");
    assert_eq!(rule["properties"]["security-severity"], "5.5");
}

#[test]
fn fingerprints_are_unique_and_survive_moved_lines() {
    let sandbox = Sandbox::with_examples();
    let prints = |lead: &str| {
        sandbox.write("pods.yaml", [lead, &pod("bad", "a: b"), &pod("bad", "a: b")].concat());
        let [sarif, gitlab] = ["sarif", "gitlab"].map(|name| report(&sandbox, "need-app.yaml -r pods.yaml", name));
        [0, 1].map(|at| {
            (sarif["runs"][0]["results"][at]["partialFingerprints"].clone(), gitlab[at]["fingerprint"].clone())
        })
    };
    let [first, second] = prints("");
    assert!(first.0 != second.0 && first.1 != second.1);
    assert_eq!(prints(&pod("good", "app: web")), [first, second]);
}

#[test]
fn a_sarif_fix_gives_the_mutated_resource() {
    let sandbox = Sandbox::with_examples();
    let last = "---\napiVersion: v1\nkind: Pod # é\nmetadata:\n  name: é";
    let list = "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: a\n";
    for text in [pod("a", "x: z") + last, pod("a", "x: z").replace('\n', "\r\n"), list.into()] {
        sandbox.write("pods.yaml", &text);
        let log = report(&sandbox, "add-team.yaml -r pods.yaml", "sarif");
        let offset = |line: &Value, column: &Value| {
            let [line, column] = [line, column].map(|number| number.as_u64().unwrap() as usize - 1);
            text.split_inclusive('\n').take(line).map(|line| line.chars().count()).sum::<usize>() + column
        };
        let mut fixed: Vec<char> = text.chars().collect();
        for result in log["runs"][0]["results"].as_array().unwrap().iter().rev() {
            for change in result["fixes"][0]["artifactChanges"][0]["replacements"].as_array().unwrap().iter().rev() {
                let at = &change["deletedRegion"];
                let range = offset(&at["startLine"], &at["startColumn"])..offset(&at["endLine"], &at["endColumn"]);
                fixed.splice(range, change["insertedContent"]["text"].as_str().unwrap().chars());
            }
        }
        sandbox.apply("add-team.yaml -r pods.yaml --write");
        assert_ne!(sandbox.read("pods.yaml"), text);
        assert_eq!(String::from_iter(fixed), sandbox.read("pods.yaml"));
    }
}

#[test]
fn each_format_holds_results_and_input_errors() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("broken.yaml", "kind: [Pod\n").write("bad.yaml", pod(r#""<b>\e""#, "a: b"));
    let line = "need-app.yaml -r good.yaml -r bad.yaml -r broken.yaml";
    let run = &report(&sandbox, line, "sarif")["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 2);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    let issues = report(&sandbox, line, "gitlab");
    let issue = |path: &str| issues.as_array().unwrap().iter().find(|issue| issue["location"]["path"] == path).unwrap();
    assert_eq!([&issue("bad.yaml")["severity"], &issue("broken.yaml")["severity"]], ["major", "blocker"]);
    assert_eq!(report(&sandbox, "need-app.yaml -r good.yaml", "gitlab"), json!([]));
    let junit = sandbox.apply(&format!("{line} --output-format junit")).stdout;
    let counts = ["<testcase ", "<failure ", "<error ", "<b>", "\x1b"].map(|text| junit.matches(text).count());
    assert_eq!(counts, [3, 1, 1, 0, 0], "{junit}");
}
