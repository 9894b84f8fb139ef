//! `lint` gives every finding in one run, at its line, with an id that the docs list.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

use crate::sandbox::{Run, Sandbox};

const POLICY: &str = include_str!("../../testdata/lint/suite/policy.yaml");

fn in_project(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// The name and text of each file under `folder` that ends in `ending`.
fn files(folder: &str, ending: &str) -> Vec<(String, String)> {
    let paths =
        WalkDir::new(in_project(folder)).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let read =
        |path: PathBuf| (path.file_name().unwrap().to_string_lossy().into(), std::fs::read_to_string(path).unwrap());
    paths.filter(|path| path.to_string_lossy().ends_with(ending)).map(read).collect()
}

fn lint_fixtures() -> Run {
    Sandbox::new().run(&["lint", in_project("testdata/lint").to_str().unwrap()])
}

#[test]
fn each_marked_line_gets_its_finding_in_order_and_no_other_line_does() {
    let mark = Regex::new("# ((error|warning): [a-z-]+)$").unwrap();
    let mut expected = Vec::new();
    for (name, text) in files("testdata/lint", ".yaml") {
        for (index, line) in text.lines().enumerate() {
            expected.extend(mark.captures(line).map(|found| format!("{name}:{} {}", index + 1, &found[1])));
        }
    }
    let run = lint_fixtures();
    let finding = Regex::new(r"(?m)^(\w+)\[([a-z-]+)\].*\n.*[/\\](.+:\d+):\d+$").unwrap();
    let found: Vec<_> =
        finding.captures_iter(&run.stdout).map(|found| format!("{} {}: {}", &found[3], &found[1], &found[2])).collect();
    assert_eq!(found, expected, "{}", run.stdout);
    assert_eq!(run.stdout.matches("= help: ").count(), expected.len());
    assert_eq!((run.code, run.stderr.as_str()), (1, ""));
}

#[test]
fn the_fix_names_what_was_meant() {
    let stdout = lint_fixtures().stdout;
    for meant in ["Pod", "apps/v1/Deployment", "pods", "hostNetwork", "template.spec.containers", "length", "team"] {
        assert!(stdout.contains(&format!("did you mean `{meant}`?")), "{meant}\n{stdout}");
    }
    assert!(stdout.contains("help: add `autogen-label`\n"), "{stdout}");
}

#[test]
fn warnings_fail_only_under_strict() {
    let sandbox = Sandbox::new();
    sandbox.write("sound.yaml", POLICY).write("doubtful.yaml", POLICY.replace("[Pod]", "[Pods]"));
    for (arguments, code, count) in [
        (&["lint", "--strict", "sound.yaml"][..], 0, "0 errors, 0 warnings in 1 document\n"),
        (&["lint", "doubtful.yaml"], 0, "0 errors, 1 warning in 1 document\n"),
        (&["lint", "--strict", "doubtful.yaml"], 1, "0 errors, 1 warning in 1 document\n"),
        (&["lint", "absent.yaml"], 1, "1 error, 0 warnings in 0 documents\n"),
    ] {
        let run = sandbox.run(arguments);
        assert!(run.code == code && run.stdout.ends_with(count), "{arguments:?}: {}", run.stdout);
    }
}

#[test]
fn other_documents_are_skipped_in_a_folder_and_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("all/policy.yaml", POLICY).write("all/pod.yaml", crate::sandbox::pod("web", ""));
    sandbox.write("all/nameless.yaml", "apiVersion: v1\nkind: Pod\n");
    assert_eq!(sandbox.run(&["lint", "all"]).stdout, "0 errors, 0 warnings in 1 document; 2 other documents skipped\n");
    assert_eq!(sandbox.run(&["lint", "all/pod.yaml"]).code, 1);
}

#[test]
fn tests_are_found_in_their_dot_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("all/.kyverno-test/kyverno-test.yaml", "policies: [../absent.yaml]\n").write("all/.git/a.yaml", "[");
    let stdout = sandbox.run(&["lint", "all"]).stdout;
    assert!(
        stdout.starts_with("error[missing-path]") && stdout.ends_with("1 error, 0 warnings in 1 document\n"),
        "{stdout}"
    );
}

#[test]
fn the_docs_list_every_id_and_no_other() {
    let ids = |pattern: &str, text: &str| -> BTreeSet<String> {
        Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
    };
    let loaders = ["compile", "discover", "documents", "hidden", "objects", "source", "suspect", "walk"]
        .map(|it| format!("run/load/{it}.rs"));
    let places = ["cel/check", "cel/program.rs", "lint", "plan", "policy", "yaml", "run/lint.rs"]
        .into_iter()
        .chain(loaders.iter().map(String::as_str));
    let sources = places.flat_map(|place| files(&format!("src/{place}"), ".rs"));
    let code: String = sources
        .filter(|(name, _)| name != "tests.rs")
        .map(|(_, text)| text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())
        .collect();
    let mut raised = ids(
        r#"(?:(?:Diagnostic::\w+|refuse|error|warn|warning)\([^";]*|code: )"([a-z]+(?:-[a-z0-9]+)+|unsupported)","#,
        &code,
    );
    // Only other commands raise these.
    raised.retain(|id| {
        !["extra-documents", "inexact-edit", "no-rule", "not-one-document", "shared-name"].contains(&id.as_str())
    });
    let docs = std::fs::read_to_string(in_project("docs/reference/lint.md")).unwrap();
    assert_eq!(ids(r"(?m)^\| `([a-z0-9-]+)` \|", &docs), raised);
    let (errors, warnings) = docs.split_once("## Warnings").unwrap();
    let silenced = Vec::from_iter(ids(r"(?m)^\| `([a-z0-9-]+)` \|", warnings)).join(", ");
    let run = Sandbox::new()
        .write(".kyverno-rs.yaml", format!("silence: [{silenced}]"))
        .write("p.yaml", POLICY)
        .run(&["lint", "p.yaml"]);
    assert_eq!((run.code, run.stderr.as_str()), (0, ""), "each warning can be silenced");
    let stdout = lint_fixtures().stdout;
    for (severity, table) in [("error", errors), ("warning", warnings)] {
        for id in ids(&format!(r"(?m)^{severity}\[([a-z-]+)\]"), &stdout) {
            assert!(table.contains(&format!("| `{id}` |")), "{severity} {id}");
        }
    }
}
