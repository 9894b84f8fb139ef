//! Fixing files in place: `--write` and `--check`.

use std::fs;
use std::process::Command;

use crate::sandbox::{Sandbox, pod, policy};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n";
const LABEL: &str = "  labels:\n    team: \"yes\"\n";

/// Each file, with `«»` around what `add-team.yaml` adds to it.
const FILES: [(&str, &str); 7] = [
    (
        "in/many documents.yaml",
        "# head\nkind:   Secret\napiVersion: v1\nmetadata: {name: 's'}\n--- # pod\napiVersion: v1\nkind: Pod\nmetadata:\n    \
         name: 'a'\t# why\n    labels:\n        app: web\n«        team: \"yes\"\n»\n# tail\n...\n---\n\
         {apiVersion: v1, kind: Pod, metadata: {name: b«, labels: {team: \"yes\"}»}}\n",
    ),
    (
        "in/windows.yaml",
        "\u{feff}apiVersion: v1\r\nkind: Pod\r\nmetadata:\r\n  name: c«\r\n  labels:\r\n    team: \"yes\"»",
    ),
    (
        "in/list.yaml",
        "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Secret, metadata: {name: s}} # first\n\
         - apiVersion: v1\n  kind: PodList\n  items:\n  - metadata: {name: d«, labels: {team: \"yes\"}»}\n  \
         - metadata: {name: e«, labels: {team: \"yes\"}»}\n",
    ),
    (
        "in/pod.json",
        "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"Pod\",\n\t\"metadata\": {\n\t\t\"name\": \"f\"«,\n\t\t\"labels\": \
         {\n\t\t\t\"team\": \"yes\"\n\t\t}»\n\t}\n}\n",
    ),
    (
        "in/command.yaml",
        "apiVersion: v1\nkind: Pod\nnote: |\n  ::error::x\nmetadata:\n  name: g\n«  labels:\n    team: \"yes\"\n»",
    ),
    ("in/done.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: h, labels: {team: 'yes'}}\n"),
    ("in/other.yaml", "no: manifest\n"),
];

fn before(marked: &str) -> String {
    marked.split(['«', '»']).step_by(2).collect()
}

fn after(marked: &str) -> String {
    marked.replace(['«', '»'], "")
}

fn with_files() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    for (name, marked) in FILES {
        sandbox.write(name, before(marked));
    }
    sandbox
}

fn assert_files(sandbox: &Sandbox, expected: fn(&str) -> String) {
    for (name, marked) in FILES {
        assert_eq!(sandbox.read(name), expected(marked), "{name}");
    }
}

#[test]
fn write_adds_only_what_changed_and_exits_1_once() {
    let sandbox = with_files();
    let run = sandbox.apply("add-team.yaml -r in --write");
    assert_files(&sandbox, after);
    assert!(run.code == 1 && run.stderr.ends_with("changed 5 files\n"), "{run:#?}");
    assert!(run.stderr.contains("wrote in/pod.json\n"), "{run:#?}");
    for flag in ["--write", "--check"] {
        assert_eq!(sandbox.apply(&format!("add-team.yaml -r in {flag}")).code, 0);
    }
    assert_files(&sandbox, after);
}

#[test]
fn check_prints_a_patch_that_git_applies() {
    let sandbox = with_files();
    let run = sandbox.apply("add-team.yaml -r ./in --check");
    assert_files(&sandbox, before);
    assert!(run.code == 1 && run.stdout.starts_with("--- a/in/command.yaml\n"), "{run:#?}");
    assert!(!run.stdout.lines().any(|line| line.trim_start().starts_with("::")), "{run:#?}");
    sandbox.write("fix.patch", &run.stdout);
    let git = Command::new("git").args(["apply", "fix.patch"]).current_dir(sandbox.path("")).output().unwrap();
    assert!(git.status.success(), "{git:?}");
    assert_files(&sandbox, after);
}

#[test]
fn a_report_keeps_stdout_under_check() {
    let run = Sandbox::with_examples().apply("add-team.yaml -r good.yaml --check -p --output-format json");
    assert_eq!((run.rows().len(), run.code), (1, 1));
    assert!(run.stderr.contains("--- a/good.yaml\n"), "{run:#?}");
}

#[test]
fn utf_16_stays_utf_16() {
    let encode = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let sandbox = Sandbox::with_examples();
    sandbox.write("a.yaml", encode(format!("\u{feff}{POD}"))).apply("add-team.yaml -r a.yaml --write");
    assert_eq!(fs::read(sandbox.path("a.yaml")).unwrap(), encode(format!("\u{feff}{POD}{LABEL}")));
}

#[test]
fn one_inexact_edit_leaves_its_whole_file_alone() {
    let shared = format!("{POD}---\n{POD}  labels: &all\n    app: web\nspec:\n  nodeSelector: *all\n");
    let sandbox = Sandbox::with_examples();
    sandbox.write("shared.yaml", &shared).write("a.yaml", POD);
    let run = sandbox.apply("add-team.yaml -r shared.yaml,a.yaml --write");
    assert!(run.code == 1 && run.stderr.contains("shared through an anchor"), "{run:#?}");
    assert_eq!([sandbox.read("shared.yaml"), sandbox.read("a.yaml")], [shared, format!("{POD}{LABEL}")]);
}

#[test]
fn annotations_are_written_and_removed() {
    let original = format!("{POD}  annotations:\n    own: x # stays\n");
    let sandbox = Sandbox::with_examples();
    sandbox.write("a.yaml", &original).apply("need-app.yaml -r a.yaml --annotate --write");
    let annotated = sandbox.read("a.yaml");
    assert!(annotated.starts_with(&format!("{original}    policies.kyverno.io/need-app: ")), "{annotated}");
    sandbox.apply("need-app.yaml -r a.yaml --annotate --write");
    assert_eq!(sandbox.read("a.yaml"), annotated);
    assert_eq!(sandbox.apply("--remove-annotation need-app -r a.yaml --write").code, 1);
    assert_eq!(sandbox.read("a.yaml"), original);
}

#[test]
fn lookups_see_the_files_as_they_were() {
    let bump = "mutate: {patchStrategicMerge: {data: {team: new}}}";
    let copy = "context: [{name: found, configMap: {name: teams, namespace: default}}]\n    \
                mutate: {patchStrategicMerge: {metadata: {labels: {team: '{{found.data.team}}'}}}}";
    let sandbox = Sandbox::new();
    sandbox
        .write("policies.yaml", policy("bump", "r", "ConfigMap", bump) + &policy("copy", "r", "Pod", copy))
        .write("a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: teams}\ndata: {team: old}\n")
        .write("b.yaml", pod("b", "team: none"))
        .apply("policies.yaml -r a.yaml,b.yaml --write --threads 1");
    assert!(sandbox.read("a.yaml").ends_with("{team: new}\n"));
    assert_eq!(sandbox.read("b.yaml"), pod("b", "team: old"));
}

#[test]
fn what_cannot_work_is_a_usage_error() {
    let sandbox = Sandbox::with_examples();
    for (flags, reason) in [
        ("-r - --write", "`--write` needs files"),
        ("-r - --check", "`--check` needs files"),
        ("--write --watch", "is for a single run"),
        ("--write --check", "cannot be used with"),
        ("--check --stdin", "cannot be used with"),
    ] {
        let run = sandbox.apply(&format!("add-team.yaml -r good.yaml {flags}"));
        assert!(run.code == 1 && run.stderr.contains(reason), "{flags}: {run:#?}");
    }
    assert_eq!(sandbox.read("good.yaml"), pod("good", "app: web"));
}
