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

fn check(case: &Value) {
    let name = case["name"].as_str().unwrap();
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
    cases.apply_merge().unwrap();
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
