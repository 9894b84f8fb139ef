//! What Helm is given and what it is spared, with a stand-in that notes its arguments and prints the file `output`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{Run, Sandbox};

const HELM: &str = r#"#!/bin/sh
here=$(dirname "$0")
{ echo "$@"; env | grep -E '^(HELM_|KUBECONFIG)'; tar -tzf chart.tgz; } > "$here/ran"
if [ -e "$here/error" ]; then cat "$here/error" >&2; exit 1; fi
cat "$here/output"
"#;
const CHART: &str = "apiVersion: v2\nname: shop\nversion: 1.0.0\n";
const TEMPLATE: &str =
    "{{- /* A note. */ -}}\napiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n  labels: {tier: web}\n";
const OUTPUT: &str = "---\n# Source: shop/templates/pod.yaml\napiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  labels: {tier: web}\n";

fn repository() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write(".git/config", "").write("bin/helm", HELM).write("bin/output", OUTPUT);
    fs::set_permissions(sandbox.path("bin/helm"), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.write("c/Chart.yaml", CHART).write("c/templates/pod.yaml", TEMPLATE);
    sandbox
}

fn apply(sandbox: &Sandbox, line: &str) -> Run {
    let path = format!("{}:/usr/bin:/bin", sandbox.path("bin").display());
    sandbox
        .shell(&format!("PATH='{path}' HELM_KUBEAPISERVER=https://cluster.invalid \"$0\" apply need-app.yaml {line}"))
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "wanted:\n{wanted}\nin:\n{text}");
}

#[track_caller]
fn assert_not_started(sandbox: &Sandbox, line: &str, reason: &str) {
    assert_has(&apply(sandbox, line).stderr, reason);
    assert!(!sandbox.path("bin/ran").exists());
}

#[test]
fn helm_gets_copies_and_no_cluster() {
    let sandbox = repository();
    sandbox.write("--a,b.yaml", "a: 1").write("c/.helmignore", "*.md\nnotes/\n");
    sandbox.write("c/README.md", "").write("c/notes/a.txt", "").write("c/files/notes", "");
    let run = apply(&sandbox, "--helm c --helm-values=--a,b.yaml");
    assert_has(&run.stdout, "--> c/templates/pod.yaml:6:3");
    assert_has(&run.stdout, "c (--a,b.yaml)");
    let ran = sandbox.read("bin/ran");
    assert_has(
        &ran,
        "template --namespace=default --include-crds --values=given-values-0.yaml -- release-name ./chart.tgz\n",
    );
    assert_has(&ran, "HELM_NO_PLUGINS=1");
    assert_has(&ran, "chart/files/notes\n");
    assert!(!["cluster.invalid", "README", "a.txt"].iter().any(|word| ran.contains(word)), "{ran}");
}

#[test]
fn a_name_that_could_be_a_flag_is_refused() {
    for (setting, reason) in
        [("releaseName: --debug", "not a valid release name"), ("namespace: -a", "not a valid namespace")]
    {
        let sandbox = repository();
        let source = format!("{{repoURL: 'https://git.invalid/deploy.git', path: c, helm: {{{setting}}}}}");
        let spec = format!("{{source: {source}, destination: {{name: in-cluster}}}}");
        let head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}";
        sandbox.write("apps/shop.yaml", format!("{head}\nspec: {spec}\n"));
        assert_not_started(&sandbox, "--argocd apps", reason);
    }
    assert_not_started(&repository(), "--helm c --helm-values https://values.invalid/a.yaml", "values.invalid/a.yaml`");
}

#[test]
fn a_schema_reaches_nothing_outside_it() {
    for (schema, reason) in [
        (
            r#"{"items": [{"\u0024ref": "https://schema.invalid/a#b"}]}"#,
            "would make Helm fetch `https://schema.invalid/a`",
        ),
        (r#"{"$schema": "http://schema.invalid/draft-07/schema#"}"#, "--allow-remote"),
        (r#"{"$id": "https://schema.invalid/a", "$ref": "b"}"#, "refers to `b`, which is outside it"),
        (r#"{"$ref": "https://schema.invalid/a"} and more"#, "is not JSON"),
    ] {
        let sandbox = repository();
        sandbox.write("sub/Chart.yaml", CHART).write("sub/values.schema.json", schema);
        sandbox.shell("mkdir c/charts && tar -czf c/charts/sub.tgz sub");
        assert_not_started(&sandbox, "--helm c", reason);
    }
    let sandbox = repository();
    sandbox.write("c/values.schema.json", r##"{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/a"}"##);
    apply(&sandbox, "--helm c");
    assert_has(&sandbox.read("bin/ran"), "chart/values.schema.json");
}

#[test]
fn a_link_stays_in_the_repository() {
    let elsewhere = Sandbox::with_examples();
    for (target, reason) in [
        (elsewhere.path("good.yaml"), "`c/link` leads outside the repository"),
        ("../.git/config".into(), "`c/link` leads outside the repository"),
        (".".into(), "nested more than"),
    ] {
        let sandbox = repository();
        symlink(target, sandbox.path("c/link")).unwrap();
        assert_not_started(&sandbox, "--helm c", reason);
    }
}

#[test]
fn a_dependency_comes_from_a_folder_or_from_the_archives() {
    let sandbox = repository();
    let needs = |entry: &str| _ = sandbox.write("c/Chart.yaml", format!("{CHART}dependencies:\n  - {entry}\n"));
    sandbox.write("lib/Chart.yaml", CHART.replace("shop", "lib"));
    needs("{name: ../lib, version: 1.x, repository: 'https://charts.invalid'}");
    assert_not_started(&sandbox, "--helm c", "`../lib` is not a valid chart name");
    needs("{name: lib, version: 1.x, repository: 's3://charts.invalid'}");
    assert_not_started(&sandbox, "--helm c --allow-remote", "pulls only from");
    assert_not_started(&sandbox, "--helm c", "`lib` 1.x is not at hand\n --> c/Chart.yaml:5:");
    sandbox.shell("mkdir pulled && tar -czf pulled/lib-1.0.0.tgz lib");
    apply(&sandbox, "--helm c --charts pulled");
    assert_has(&sandbox.read("bin/ran"), "chart/charts/0/Chart.yaml");
    needs("{name: lib, version: 1.x, repository: 'file://../lib'}");
    sandbox.write(".kyverno-rs.yaml", "render: [{helm: c}]");
    assert_has(&apply(&sandbox, "--files lib/Chart.yaml").stdout, "fail: 1");
    assert!(!sandbox.path("c/charts").exists());
}

#[test]
fn an_error_of_the_chart_is_placed_at_its_line() {
    let sandbox = repository();
    sandbox
        .write("bin/error", "Error: execution error at (shop/templates/pod.yaml:5:11): no name\n\nUse --debug flag\n");
    assert_has(&apply(&sandbox, "--helm c").stderr, "no name\n --> c/templates/pod.yaml:5:3");
}

#[test]
fn output_that_is_piped_or_saved_is_placed_by_its_source() {
    let sandbox = repository();
    let piped = |text: &str| sandbox.run_with_stdin(&["apply", "need-app.yaml", "-r", "-"], text).stdout;
    assert_has(&piped(OUTPUT), "--> c/templates/pod.yaml:6:3");
    assert_has(&piped(&OUTPUT.replace("shop/", "other/")), "--> other/templates/pod.yaml:1:1");
    assert_has(
        &sandbox.write("saved.yaml", OUTPUT).apply("need-app.yaml -r saved.yaml").stdout,
        "--> c/templates/pod.yaml:6:3",
    );
    sandbox.apply("add-team.yaml -r saved.yaml --write");
    assert_has(&sandbox.read("saved.yaml"), "team:");
    assert_has(&sandbox.apply("need-app.yaml -r saved.yaml").stdout, "--> saved.yaml:7:3");
}
