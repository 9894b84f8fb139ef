//! What is refused before kustomize starts, and how it is started. A script stands in for it.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{Run, Sandbox, pod};

/// With a `tool` in `bin` that notes its arguments in the file `ran`, and prints one Pod.
pub(crate) fn with_stand_in(sandbox: Sandbox, tool: &str) -> Sandbox {
    let script =
        format!("#!/bin/sh\necho \"$@\" >> '{}'\necho '{}'\n", sandbox.path("ran").display(), pod("web", "app: a"));
    sandbox.write(&format!("bin/{tool}"), script);
    fs::set_permissions(sandbox.path(&format!("bin/{tool}")), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

pub(crate) fn run(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.shell(&format!("PATH=$PWD/bin \"$0\" {line}"))
}

fn build(files: &[(&str, &str)], flags: &str) -> (Run, bool) {
    let sandbox = with_stand_in(Sandbox::with_examples(), "kustomize");
    files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
    (run(&sandbox, &format!("apply need-app.yaml --kustomize k {flags}")), sandbox.path("ran").exists())
}

#[track_caller]
fn assert_refused(files: &[(&str, &str)], flags: &str, words: &str) {
    let (run, has_started) = build(files, flags);
    assert!(run.code == 1 && run.stderr.contains(words) && !has_started, "{files:?}: {run:#?}");
}

const TOP: &str = "k/kustomization.yaml";

#[test]
fn a_url_is_refused_in_every_field_and_at_any_depth() {
    for field in [
        "resources: [URL]",
        "BASES: [URL]",
        "components: [URL]",
        "crds: [URL]",
        "configurations: [URL]",
        "openapi: {path: URL}",
        "patches: [{Path: URL}]",
        "patchesJson6902: [{path: URL}]",
        "patchesStrategicMerge: [URL]",
        "replacements: [{path: URL}]",
        "configMapGenerator: [{files: [key=URL]}]",
        "configMapGenerator: [{env: URL}]",
        "secretGenerator: [{envs: [URL]}]",
        "generators: [URL]",
        "validators: [URL]",
        "transformers: ['{apiVersion: builtin, kind: PatchTransformer, path: URL}']",
    ] {
        let text = field.replace("URL", "HTTPS://example.invalid/x");
        let files = [(TOP, "resources: [../base]"), ("base/Kustomization", &text)];
        assert_refused(&files, "", "--allow-remote");
        assert!(build(&files, "--allow-remote").1, "{field}");
    }
}

#[test]
fn a_url_is_refused_in_the_configuration_of_a_plugin() {
    for field in ["path: URL", "paths: [URL]", "files: [URL]", "replacements: [{path: URL}]", "targetFilePath: URL"] {
        let plugin = format!("{{apiVersion: builtin, kind: Any, {}}}", field.replace("URL", "http://example.invalid"));
        let listed = format!("{{kind: List, items: [{plugin}]}}");
        assert_refused(&[(TOP, "transformers: [t.yaml]"), ("k/t.yaml", &listed)], "", "--allow-remote");
        let in_folder =
            [(TOP, "generators: [../t]"), ("t/Kustomization", "resources: [t.yaml]"), ("t/t.yaml", &plugin)];
        assert_refused(&in_folder, "", "--allow-remote");
    }
    let patched = [(TOP, "transformers: [../t]"), ("t/Kustomization", "patches: [{patch: text}]")];
    assert_refused(&patched, "", "--allow-remote");
}

#[test]
fn a_repository_is_refused_even_if_a_folder_has_its_name() {
    for name in ["git@example.invalid:a/b", "me@example.invalid/a/b", "git::example.invalid/a", "GitHub.com/.invalid/b"]
    {
        let (own, decoy) = (format!("resources: ['{name}']"), format!("k/{name}/kustomization.yaml"));
        assert_refused(&[(TOP, &own), (&decoy, "resources: []")], "", "--allow-remote");
    }
    assert_refused(&[(TOP, "resources: [example.invalid/a/b]")], "", "--allow-remote");
    let local = [(TOP, "resources: [me@home.yaml, 'system:a.yaml']"), ("k/me@home.yaml", ""), ("k/system:a.yaml", "")];
    assert_eq!(build(&local, "").0.code, 0);
}

#[test]
fn what_kustomize_could_read_otherwise_is_refused() {
    for text in [
        "resources: []\nResources: []",
        "resources: []\nresources: []",
        "re\u{17f}ources: []",
        "resources: []\n# note\u{2028}bases: []",
        "resources: []\n# note\rbases: []",
        "resources: [!!binary YQ==]",
        "resources: []\n<<: {bases: []}",
        "resources: []\n---\nbases: []",
        "transformers: [\"kind:\\tA\\rapiVersion:\\tbuiltin\"]",
    ] {
        assert_refused(&[(TOP, text)], "--allow-remote", "it is not certain what kustomize would read");
    }
    assert_refused(&[(TOP, "resources: [")], "", "k/kustomization.yaml:");
    assert_refused(&[(TOP, "resource: []")], "", "has no field `resource`");
    assert_refused(&[(TOP, "resources: [1]")], "", "must be a string");
    assert_refused(&[(TOP, "resources: []"), ("k/Kustomization", "")], "", "more than one");
    assert_refused(&[(TOP, "resources: [../b]"), ("b/Kustomization", "resources: [../k]")], "", "includes itself");
    assert_refused(&[(TOP, "transformers: [../good.yaml]")], "", "lies outside");
    let anchors = "images:\n- &a {name: a, newTag: b}\n- <<: *a\n  name: c # !important\n";
    assert_eq!(build(&[(TOP, anchors)], "").0.code, 0);
}

#[test]
fn no_plugin_runs() {
    let function = "apiVersion: example.invalid/v1\nkind: Runner\nmetadata: {name: a}";
    assert_refused(&[(TOP, "generators: [f.yaml]"), ("k/f.yaml", function)], "--allow-remote", "is not rendered");
    assert_refused(&[(TOP, "helmCharts: [{name: a}]")], "--allow-remote", "is not rendered");
}

#[test]
fn kubectl_stands_in_and_is_given_a_path_that_is_no_flag() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("--enable-helm/kustomization.yaml", "resources: []");
    let line = "apply need-app.yaml --kustomize=--enable-helm";
    assert!(run(&sandbox, line).stderr.contains("neither `kustomize` nor `kubectl` is on the PATH"));
    let sandbox = with_stand_in(sandbox, "kubectl");
    assert!(run(&sandbox, line).stdout.contains("pass: 1, fail: 0"));
    let folder = fs::canonicalize(sandbox.path("--enable-helm")).unwrap();
    assert_eq!(sandbox.read("ran"), format!("kustomize {}\n", folder.display()));
}

#[test]
fn a_search_builds_each_root_once() {
    let sandbox = with_stand_in(Sandbox::with_examples(), "kustomize");
    sandbox
        .write("r/base/kustomization.yaml", "resources: [pod.yaml]")
        .write("r/base/pod.yaml", pod("used", ""))
        .write("r/base/spare.yaml", pod("spare", "app: a"))
        .write("r/part/kustomization.yaml", "kind: Component\npatches: [{path: patch.yaml}]")
        .write("r/part/patch.yaml", pod("patch", ""))
        .write("r/prod/Kustomization", "resources: [../linked]")
        .write("r/library/Chart.yaml", "type: library")
        .write("r/library/templates/a.yaml", "{{ a }}")
        .write("r/library/charts/sub/Chart.yaml", "name: sub");
    symlink("base", sandbox.path("r/linked")).unwrap();
    let run = run(&sandbox, "apply need-app.yaml -r r --render");
    assert!(run.code == 0 && run.stdout.contains("pass: 2, fail: 0"), "{run:#?}");
    assert!(matches!(sandbox.read("ran").lines().collect::<Vec<_>>()[..], [only] if only.ends_with("r/prod")));
}

#[test]
fn a_resource_or_patch_past_a_limit_is_refused_in_its_own_file() {
    let doubled: String = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for (text, words) in [
        (format!("a0: &a0 x\n{doubled}"), "2000000 values\n  --> k/a.yaml:19:"),
        (format!("a: {}", "[".repeat(1000)), "200 levels deep\n --> k/a.yaml:1:"),
        (format!("a: [{}1]", "1,".repeat(2_000_000)), "2000000 values\n --> k/a.yaml\n"),
    ] {
        for field in ["resources: [a.yaml]", "patches: [{path: a.yaml}]"] {
            assert_refused(&[(TOP, field), ("k/a.yaml", &text)], "", words);
        }
    }
}
