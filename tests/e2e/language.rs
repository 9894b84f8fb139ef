//! Runs the cases in `testdata/language/`. Each file is a list of small policies with the results that they must give.

use std::fs;

use serde_yaml::Value;

use crate::sandbox::{Sandbox, documents};

fn yaml_stream(documents: &Value) -> String {
    let documents = documents.as_sequence().map_or(std::slice::from_ref(documents), Vec::as_slice);
    documents.iter().map(|document| format!("---\n{}", serde_yaml::to_string(document).unwrap())).collect()
}

/// `rules` and `spec` are short for a ClusterPolicy named `p`.
fn policies(case: &Value) -> Value {
    if let Some(policies) = case.get("policies") {
        return policies.clone();
    }
    let mut policy: Value =
        serde_yaml::from_str("{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}").unwrap();
    policy["spec"] = case["spec"].clone();
    policy["spec"]["rules"] = case["rules"].clone();
    policy["metadata"]["annotations"] = case["annotations"].clone();
    policy
}

fn contains(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Mapping(_), Value::Mapping(expected)) => {
            expected.iter().all(|(key, value)| contains(&actual[key], value))
        }
        (Value::Sequence(actual), Value::Sequence(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(actual, expected)| contains(actual, expected))
        }
        _ => actual == expected,
    }
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_sequence().into_iter().flatten().map(|item| item.as_str().unwrap()).collect()
}

/// Why a case would pass even if the policy did nothing, or if a part of the case were wrong.
fn weakness(case: &Value) -> Option<String> {
    const INPUTS: [&str; 8] = ["name", "policies", "rules", "spec", "annotations", "resources", "files", "args"];
    const EXPECTATIONS: [&str; 4] = ["results", "output", "prints", "explains"];
    let mut keys = case.as_mapping().unwrap().keys().map(|key| key.as_str().unwrap());
    let (results, texts) = (strings(&case["results"]), [strings(&case["prints"]), strings(&case["explains"])].concat());
    let is_status = |word: &str| ["pass", "fail", "warn", "error", "skip"].contains(&word.trim_end_matches(':'));
    if let Some(key) = keys.find(|key| !INPUTS.contains(key) && !EXPECTATIONS.contains(key)) {
        Some(format!("nothing reads `{key}`"))
    } else if let Some(result) = results.iter().find(|result| !result.split(' ').any(is_status)) {
        Some(format!("`{result}` names no status"))
    } else if texts.iter().any(|text| text.trim().is_empty()) {
        Some("any output holds an empty text".into())
    } else if results.is_empty() && texts.is_empty() {
        Some("a policy that never ran gives no result either; add a rule or resource that gives one".into())
    } else {
        None
    }
}

#[test]
fn a_case_that_cannot_fail_is_refused() {
    let is_refused = |case: &str| weakness(&serde_yaml::from_str(case).unwrap()).is_some();
    for case in ["{name: a}", "results: []", "results: [r pod]", "prints: ['']", "{results: [r pod pass], print: [a]}"]
    {
        assert!(is_refused(case), "{case}");
    }
    assert!(!is_refused("results: ['r pod fail: no']") && !is_refused("{results: [], prints: [no target]}"));
}

fn check(case: &Value) {
    let name = case["name"].as_str().unwrap();
    assert_eq!(weakness(case), None, "{name}");
    let sandbox = Sandbox::new();
    sandbox.write("policy.yaml", yaml_stream(&policies(case))).write("resources.yaml", yaml_stream(&case["resources"]));
    for (file, content) in case["files"].as_mapping().into_iter().flatten() {
        sandbox.write(file.as_str().unwrap(), yaml_stream(content));
    }
    let args = [vec!["policy.yaml", "-r", "resources.yaml"], strings(&case["args"])].concat();
    let report = sandbox.report(&args);
    let (rows, expected) = (report.rows(), strings(&case["results"]));
    let lines: Vec<String> =
        rows.iter().map(|row| format!("{} {} {}: {}", row.rule, row.resource, row.result, row.message)).collect();
    let agrees = |(line, expected): (&String, &&str)| line.trim_start().starts_with(expected);
    assert!(
        lines.len() == expected.len() && lines.iter().zip(&expected).all(agrees),
        "{name}: {lines:#?}\n{}",
        report.stderr
    );
    if let Some(expected) = case.get("output") {
        let stream = sandbox.run(&[&["apply", "--stdin"], args.as_slice()].concat()).stdout;
        assert!(contains(&Value::Sequence(documents(&stream)), expected), "{name}:\n{stream}");
    }
    for (key, command) in [("prints", &["apply"][..]), ("explains", &["apply", "--explain"])] {
        let Some(expected) = case.get(key) else { continue };
        let run = sandbox.run(&[command, args.as_slice()].concat());
        let text = run.stdout + &run.stderr;
        strings(expected)
            .into_iter()
            .for_each(|piece| assert!(text.contains(piece), "{name}: no `{piece}` in\n{text}"));
    }
}

pub(crate) fn check_file(name: &str) {
    let text = fs::read_to_string(format!("{}/testdata/language/{name}.yaml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut cases: Value = serde_yaml::from_str(&text).unwrap();
    // One pass leaves the `<<` of a map that was itself merged in.
    let mut before = Value::Null;
    while cases != before {
        before = cases.clone();
        cases.apply_merge().unwrap();
    }
    cases.as_sequence().unwrap().iter().for_each(check);
}

macro_rules! case_files {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check_file(stringify!($name));
        }
    )*};
}

case_files!(matching, autogen, variables, validate, mutate, generate);
