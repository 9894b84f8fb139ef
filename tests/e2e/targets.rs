//! The commands on targets, with a stand-in for kustomize that joins the `all.yaml` of a folder and of its base.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::sandbox::{Run, Sandbox, documents, pod, policy};
use crate::watch::Watch;

const KUSTOMIZE: &str = r#"#!/bin/sh
for folder; do :; done
basename "$folder" >> "$(dirname "$0")/built"
if grep -q base "$folder/kustomization.yaml"; then cat "$folder/../base/all.yaml"; fi
cat "$folder/all.yaml"
"#;
const BOTH: &str = "--kustomize k/dev --kustomize k/prod";
const CONFIGURED: &str = "policies: need-app.yaml\nrender: [{kustomize: k/dev}, {kustomize: k/prod}]\n";

/// The base has a good Pod, `dev` adds a bad one, and `prod` a good one.
fn repository() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write(".git/HEAD", "").write("bin/kustomize", KUSTOMIZE);
    fs::set_permissions(sandbox.path("bin/kustomize"), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
        .write("k/base/kustomization.yaml", "resources: [all.yaml]")
        .write("k/base/all.yaml", pod("shared", "app: a"));
    for (name, labels) in [("dev", ""), ("prod", "app: web")] {
        sandbox.write(&format!("k/{name}/kustomization.yaml"), "resources: [../base, all.yaml]");
        sandbox.write(&format!("k/{name}/all.yaml"), pod("web", labels));
    }
    sandbox
}

fn search_path(sandbox: &Sandbox) -> String {
    format!("{}:/usr/bin:/bin", sandbox.path("bin").display())
}

fn run_in(sandbox: &Sandbox, folder: &str, line: &str) -> Run {
    sandbox.shell(&format!("cd {folder} && PATH='{}' \"$0\" {line}", search_path(sandbox)))
}

#[track_caller]
fn counts(sandbox: &Sandbox, line: &str, wanted: &str) -> Run {
    let run = run_in(sandbox, ".", line);
    assert!(run.stdout.contains(wanted) || run.stderr.contains(wanted), "{line}: no `{wanted}` in {run:#?}");
    run
}

#[track_caller]
fn refuses(sandbox: &Sandbox, line: &str, wanted: &str) {
    assert_eq!(counts(sandbox, line, wanted).code, 1, "{line}");
}

/// The folders that were built since the last call.
fn built(sandbox: &Sandbox) -> String {
    let log = fs::read_to_string(sandbox.path("bin/built")).unwrap_or_default();
    sandbox.write("bin/built", "");
    log.lines().collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
}

fn add(sandbox: &Sandbox, name: &str, text: &str) {
    sandbox.write(name, format!("{}---\n{}\n", sandbox.read(name), text.trim_start_matches("---\n")));
}

#[test]
fn targets_keep_their_order_on_any_number_of_threads_and_a_broken_one_hides_none() {
    let sandbox = repository();
    let line =
        "apply need-app.yaml --kustomize k/prod --kustomize k/gone --kustomize ./k/dev/ --kustomize k/dev -r bad.yaml";
    let one = counts(&sandbox, &format!("{line} --stdin --threads 1"), "pass: 3, fail: 2");
    assert!(one.stderr.contains("k/gone") && one.code == 1, "{one:#?}");
    let given = documents::<serde_yaml::Value>(&one.stdout);
    let names: Vec<_> = given.iter().map(|object| object["metadata"]["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["bad", "shared", "web", "shared", "web"]);
    assert_eq!(run_in(&sandbox, ".", &format!("{line} --stdin --threads 4")), one);
}

#[test]
fn a_lookup_sees_its_own_target_and_the_cluster_state() {
    let sandbox = repository();
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: open}}";
    let body = "context: [{name: maps, apiCall: {urlPath: /api/v1/configmaps, jmesPath: 'length(items)'}}]\n    \
                validate: {deny: {conditions: {all: [{key: '{{ maps }}', operator: Equals, value: 0}]}}}";
    sandbox.write("maps.yaml", policy("maps", "some", "Pod", body)).write("map.yaml", map);
    add(&sandbox, "k/dev/all.yaml", map);
    counts(&sandbox, &format!("apply maps.yaml {BOTH} -r good.yaml"), "pass: 2, fail: 3");
    counts(&sandbox, "apply maps.yaml --kustomize k/prod -r map.yaml", "pass: 0, fail: 2");
    counts(&sandbox, &format!("apply maps.yaml {BOTH} --cluster-state map.yaml"), "pass: 4, fail: 0");
    counts(&sandbox, &format!("compare add-quota.yaml maps.yaml {BOTH}"), "resources: 5, newly failing: 2");
}

const EXCEPTION: &str = "{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: web}, spec: \
    {exceptions: [{policyName: need-app, ruleNames: [app]}], match: {any: [{resources: {names: [web]}}]}}}";

#[test]
fn a_rendered_exception_excuses_only_its_own_target() {
    let sandbox = repository();
    add(&sandbox, "k/prod/all.yaml", EXCEPTION);
    let line = format!("apply need-app.yaml {BOTH} --exceptions-within-resources");
    counts(&sandbox, &line, "fail: 1");
    add(&sandbox, "k/dev/all.yaml", EXCEPTION);
    counts(&sandbox, &line, "fail: 0");
}

#[test]
fn a_rendered_policy_judges_only_its_own_target_and_replaces_no_given_one() {
    let sandbox = repository();
    refuses(&sandbox, &format!("apply {BOTH} --policies-within-resources"), "no policy found among the resources");
    // Kustomize gives every kind that it does not know a namespace.
    let rendered = sandbox.read("need-app.yaml").replace("  name: need-app", "  name: need-app\n  namespace: dev");
    add(&sandbox, "k/dev/all.yaml", &rendered);
    let run = counts(&sandbox, &format!("apply {BOTH} --policies-within-resources"), "pass: 1, fail: 1");
    assert!(run.stderr.contains("there is no policy in `k/prod`"), "{run:#?}");
    counts(&sandbox, &format!("apply need-app.yaml {BOTH} --policies-within-resources"), "pass: 3, fail: 1");
    sandbox.write("excuse.yaml", EXCEPTION);
    let line = "apply --kustomize k/dev --policies-within-resources -e excuse.yaml --strict";
    assert_eq!(counts(&sandbox, line, "skip: 1").code, 0);

    sandbox.write("k/dev/all.yaml", pod("web", "") + &rendered.replace("[Pod]", "[Secret]"));
    let run = counts(&sandbox, "apply need-app.yaml --kustomize k/dev --policies-within-resources", "fail: 1");
    assert!(run.stderr.contains("both run"), "{run:#?}");
    counts(&sandbox, "apply -r need-app.yaml -r bad.yaml --policies-within-resources", "pass: 0, fail: 1");
}

#[test]
fn a_baseline_entry_waives_one_target_from_any_folder() {
    let sandbox = repository();
    sandbox.write(".kyverno-rs.yaml", CONFIGURED);
    counts(&sandbox, "apply --write-baseline known.yaml", "1 known violation recorded");
    let known = sandbox.read("known.yaml");
    assert!(known.contains("target: k/dev\n") && !known.contains("file:"), "{known}");
    assert_eq!(run_in(&sandbox, "k/prod", "apply --baseline ../../known.yaml").code, 0);
    assert_eq!(run_in(&sandbox, "k/dev", "apply --kustomize . --baseline ../../known.yaml").code, 0);
    sandbox.write("k/prod/all.yaml", pod("web", ""));
    refuses(&sandbox, "apply --baseline known.yaml", "fail: 1, warn: 0, error: 0, skip: 1");

    sandbox.write("k/dev/kustomization.yaml", "resources: [all.yaml]").write("k/dev/all.yaml", "");
    refuses(&sandbox, "apply --write-baseline known.yaml", "`k/dev` holds no resource");
    assert_eq!(sandbox.read("known.yaml"), known);
}

#[test]
fn a_hook_renders_only_the_targets_that_its_files_feed() {
    let sandbox = repository();
    sandbox.write("m/a.yaml", pod("a", "app: a")).write("README.md", "");
    let searched = "policies: need-app.yaml\nresources: [k, m]\nflags: {apply: {render: true}}";
    for configuration in [&format!("{CONFIGURED}resources: m"), searched] {
        sandbox.write(".kyverno-rs.yaml", configuration);
        for (files, tally, folders) in [
            ("k/prod/all.yaml", "pass: 2, fail: 0", "prod"),
            ("k/base/all.yaml", "pass: 3, fail: 1", "dev prod"),
            ("m/a.yaml README.md bad.yaml", "pass: 1, fail: 0", ""),
            ("need-app.yaml", "pass: 4, fail: 1", "dev prod"),
            ("", "pass: 0, fail: 0", ""),
        ] {
            let run = counts(&sandbox, &format!("apply --strict --files {files}"), tally);
            assert_eq!((built(&sandbox).as_str(), run.code), (folders, i32::from(tally.ends_with('1'))), "{run:#?}");
        }
    }
    fs::remove_file(sandbox.path("k/prod/all.yaml")).unwrap();
    refuses(&sandbox, "apply --files k/prod/all.yaml", "k/prod");
    assert!(!built(&sandbox).contains("dev"));
}

#[test]
fn shards_render_each_target_once_and_add_up() {
    let sandbox = repository();
    let (mut folders, mut rows) = (Vec::new(), 0);
    for index in 1..=3 {
        let line = format!("apply need-app.yaml {BOTH} -r good.yaml -p --output-format json --shard {index}/3");
        let run = run_in(&sandbox, ".", &line);
        assert!(!run.stderr.contains("nothing was checked"), "{run:#?}");
        rows += run.rows().len();
        folders.extend(built(&sandbox).split_whitespace().map(str::to_owned));
    }
    folders.sort();
    assert_eq!((folders.join(" ").as_str(), rows), ("dev prod", 5));
}

#[test]
fn a_watch_renders_again_only_what_an_edit_feeds() {
    let sandbox = repository();
    let line = format!("apply need-app.yaml {BOTH} --watch");
    let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
    command.env("PATH", search_path(&sandbox));
    let watch = Watch::of(command);
    watch.until("pass: 3, fail: 1");
    assert_eq!(built(&sandbox), "dev prod");
    sandbox.write("k/dev/all.yaml", pod("web", "app: web"));
    watch.until("pass: 4, fail: 0");
    assert_eq!(built(&sandbox), "dev");
    sandbox.write("k/base/all.yaml", pod("shared", ""));
    watch.until("pass: 2, fail: 2");
}

#[test]
fn no_source_of_a_target_is_written() {
    let sandbox = repository();
    let before = sandbox.read("k/dev/all.yaml");
    for flag in ["--check", "--write"] {
        let run = counts(&sandbox, &format!("apply add-team.yaml --kustomize k/dev -r good.yaml {flag}"), "1 file");
        assert!(run.stderr.contains("2 resources of `k/dev` would change, but rendered text is never"), "{run:#?}");
    }
    assert!(sandbox.read("good.yaml").contains("team"));
    for output in ["-o k/dev/all.yaml", "--report json=k/base/kustomization.yaml", "--write-baseline k/base/all.yaml"] {
        refuses(&sandbox, &format!("apply add-team.yaml --kustomize k/dev {output}"), "would overwrite the input");
    }
    assert_eq!(sandbox.read("k/dev/all.yaml"), before);

    sandbox.write("c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}").write("c/templates/_a.tpl", "");
    refuses(&sandbox, "apply add-team.yaml --helm c --report junit=c/templates/_a.tpl", "would overwrite");
    refuses(&sandbox, "apply add-team.yaml --helm c -o c/templates/new.yaml", "would overwrite");
}

#[test]
fn a_chart_that_is_not_rendered_is_one_error() {
    let sandbox = repository();
    for chart in ["m/c", "m/c/charts/sub"] {
        sandbox.write(&format!("{chart}/Chart.yaml"), "{apiVersion: v2, name: c, version: 1.0.0}");
        sandbox.write(&format!("{chart}/templates/a.yaml"), "{{- if .Values.a }}\nkind: Pod\n{{- end }}\n");
    }
    sandbox.write("m/good.yaml", pod("good", "app: web"));
    for (folder, tally) in [("m", "pass: 1"), ("m/c/templates", "pass: 0")] {
        let run = counts(&sandbox, &format!("apply need-app.yaml -r {folder}"), tally);
        assert!(run.stderr.contains("`m/c` is a Helm chart") && run.stderr.contains("--render"), "{run:#?}");
        assert_eq!((run.stderr.matches("error").count(), run.code), (1, 1), "{run:#?}");
    }
    refuses(&sandbox, "apply need-app.yaml --helm-values v.yaml --helm m/c", "has no `--helm` before it");
}

#[test]
fn the_command_line_replaces_both_the_configured_targets_and_resources() {
    let sandbox = repository();
    sandbox.write(".kyverno-rs.yaml", format!("{CONFIGURED}resources: bad.yaml"));
    counts(&sandbox, "apply", "pass: 3, fail: 2");
    counts(&sandbox, "apply -r good.yaml", "pass: 1, fail: 0");
    counts(&sandbox, "apply --kustomize k/prod", "pass: 2, fail: 0");
    counts(&sandbox, "compare add-quota.yaml need-app.yaml", "resources: 5, newly failing: 2");
}

#[test]
fn a_configuration_cannot_leave_the_repository() {
    let (sandbox, elsewhere) = (repository(), repository());
    symlink(elsewhere.path("k"), sandbox.path("link")).unwrap();
    let outside = elsewhere.path("k/dev");
    let above = Path::new("..").join(elsewhere.path("").file_name().unwrap()).join("k/dev");
    for path in [&outside, &above, Path::new("link/dev")] {
        for text in [
            "render: [{kustomize: PATH}]",
            "render: [{helm: c, values: [PATH/all.yaml]}]",
            "render: [{kustomize: k/dev}]\ncharts: PATH/new",
            "resources: PATH\nflags: {apply: {render: true}}",
            "flags: {apply: {render: true, resource: PATH}}",
            "render: [{kustomize: k/dev}]\nflags: {apply: {report: junit=PATH/new.xml}}",
            "render: [{kustomize: k/dev}]\nflags: {apply: {output: PATH/new}}",
        ] {
            sandbox.write(".kyverno-rs.yaml", text.replace("PATH", path.to_str().unwrap()));
            refuses(&sandbox, "apply add-team.yaml", "leads out of the repository");
        }
    }
    assert_eq!((built(&sandbox).as_str(), fs::read_dir(outside).unwrap().count()), ("", 2));
}

#[test]
fn the_schema_and_the_command_agree_on_a_configuration() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:c", serde_json::from_str(include_str!("../../schema/config-v1.json")).unwrap()).unwrap();
    let index = compiler.compile("urn:c", &mut schemas).unwrap();
    let sandbox = repository();
    let page = include_str!("../../docs/reference/config.md");
    let manual = page.split_once("save=.kyverno-rs.yaml").unwrap().1.split("```").next().unwrap();
    for (text, fault) in [
        (manual, ""),
        ("{render: [{flux: a}, {argocd: b}, {helm: c, values: d}], charts: e}", ""),
        ("{render: null, charts: null, policies: null}", ""),
        ("render: {kustomize: a}", "must be a list"),
        ("render: [a]", "a target has one of"),
        ("render: [{kustomize: a, helm: b}]", "a target has one of"),
        ("render: [{kustomise: a}]", "unknown key `kustomise`"),
        ("render: [{kustomize: a, values: [b]}]", "goes only with `helm`"),
        ("render: [{helm: [a]}]", "expected a path"),
        ("render: [{helm: a, release: --post-renderer=b}]", "must be a Kubernetes name"),
        ("render: [{helm: a, namespace: 'a b'}]", "must be a Kubernetes name"),
        ("allow-remote: true", "unknown key"),
        ("render: [{helm: a, allow-remote: true}]", "unknown key"),
        ("flags: {apply: {allow-remote: true}}", "cannot allow the network"),
        ("flags: {compare: {allow-remote: true}}", "cannot allow the network"),
        ("flags: {apply: {charts: a}}", "top-level key `charts`"),
        ("flags: {apply: {helm: a}}", "top-level key `render`"),
    ] {
        assert_eq!(schemas.validate(&serde_yaml::from_str(text).unwrap(), index).is_ok(), fault.is_empty(), "{text}");
        let run = sandbox.write(".kyverno-rs.yaml", text).apply("need-app.yaml -r good.yaml");
        assert_eq!(run.stderr.contains(".kyverno-rs.yaml:"), !fault.is_empty(), "{text}: {run:#?}");
        assert!(run.stderr.contains(fault), "{text}: {run:#?}");
    }
}
