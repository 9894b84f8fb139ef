//! The configuration file, ignored files, `--files`, `--shard`, `completion` and `version`.

use crate::sandbox::{Run, Sandbox};

const POLICY: &str = "
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: prod}
spec:
  rules:
    - name: owner
      match: {any: [{resources: {kinds: [ConfigMap], namespaceSelector: {matchLabels: {env: prod}}}}]}
      validate: {pattern: {data: {owner: '?*'}}}
";

fn bare(name: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: shop}}}}\n")
}

fn repository(more_config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write(".git/HEAD", "")
        .write("policies/p.yaml", POLICY)
        .write("deploy/a.yaml", bare("a"))
        .write("deploy/sub/b.yaml", bare("b"));
    sandbox.write("deploy/shop.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}}}");
    sandbox.write(".kyverno-rs.yaml", format!("policies: policies\nresources: [deploy]\n{more_config}"));
    sandbox
}

fn results(run: &Run) -> Vec<String> {
    run.rows().iter().map(|row| format!("{} {}", row.resource, row.result)).collect()
}

#[test]
fn a_bare_command_works_from_any_folder_of_the_repository() {
    let sandbox = repository("flags: {apply: {audit-warn: true}}");
    let output = sandbox.command(&["apply"]).current_dir(sandbox.path("deploy/sub")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).ends_with("warn: 2, error: 0, skip: 0\n"), "{output:?}");
    assert_eq!(sandbox.run(&["lint"]).code, 0);
    sandbox.write("inner/.git/HEAD", "");
    let output = sandbox.command(&["apply"]).current_dir(sandbox.path("inner")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("no policy to apply"), "{output:?}");
}

#[test]
fn flags_win_over_the_file() {
    let sandbox = repository("flags: {apply: {audit-warn: true, values-file: absent.yaml}}");
    let run = sandbox.report(&["--audit-warn=false", "-s", "a=b", "-r", "deploy/a.yaml,deploy/shop.yaml"]);
    assert_eq!(results(&run), ["a fail"]);
    assert!(sandbox.run(&["apply", "--no-config"]).stderr.contains("no policy to apply"));
    sandbox.write("ci/other.yaml", "policies: [../policies]\nresources: [../deploy/sub, ../deploy/shop.yaml]");
    assert_eq!(results(&sandbox.report(&["--config", "ci/other.yaml"])), ["b fail"]);
}

#[test]
fn a_fault_in_the_file_is_an_error_at_its_line() {
    for (more, expected) in [
        ("ignored: [x]", "did you mean `ignore`?"),
        ("version: 2", "only `version: 1`"),
        ("exceptions: {a: b}", "must be a string"),
        ("flags: {apply: {audit-wran: true}}", "did you mean `audit-warn`?"),
        ("flags: {apply: {warn-exit-code: many}}", "many"),
        ("flags: {audit-warn: true}", "by command"),
    ] {
        let run = repository(more).run(&["apply"]);
        assert!(
            run.code == 1 && run.stderr.contains(".kyverno-rs.yaml:3:") && run.stderr.contains(expected),
            "{run:?}"
        );
    }
}

#[test]
fn folder_walks_obey_gitignore_and_the_configured_globs() {
    let sandbox = repository("ignore: [deploy/a.yaml]");
    sandbox.write(".gitignore", "sub/\n*.tmp.yaml\n").write("deploy/.gitignore", "!keep.tmp.yaml\n");
    sandbox.write("deploy/x.tmp.yaml", bare("x")).write("deploy/keep.tmp.yaml", bare("keep"));
    let run = sandbox.report(&[]);
    assert_eq!(results(&run), ["keep fail"]);
    assert!(run.stderr.contains("ignored 3 paths"), "{run:?}");
    assert_eq!(results(&sandbox.report(&["-r", "deploy/sub,deploy/shop.yaml"])), ["b fail"]);
    assert_eq!(results(&sandbox.report(&["--no-gitignore"])).len(), 3);
}

#[test]
fn a_hook_checks_the_staged_manifests_or_all_for_a_staged_policy() {
    let sandbox = repository("");
    sandbox
        .write("deploy/chart/Chart.yaml", "name: c\nversion: 1")
        .write("deploy/chart/templates/t.yaml", "a: {{ .Values.a }}");
    sandbox.write("README.md", "").write("other/c.yaml", bare("c"));
    let staged =
        |names: &[&str]| sandbox.run(&[&["apply", "-p", "--output-format", "json", "--files"], names].concat());
    let run = staged(&[
        "deploy/a.yaml",
        "README.md",
        "deploy/chart/templates/t.yaml",
        "deploy/chart/Chart.yaml",
        "other/c.yaml",
    ]);
    assert_eq!(results(&run), ["a fail"]);
    assert!(
        run.stderr.contains("skipped 3 files")
            && run.stderr.contains("skipped 1 document")
            && !run.stderr.contains("error["),
        "{run:?}"
    );
    for name in ["policies/p.yaml", ".kyverno-rs.yaml"] {
        let run = staged(&[name]);
        assert!(results(&run) == ["a fail", "b fail"] && !run.stderr.contains("error["), "{run:?}");
    }
    assert_eq!(sandbox.run(&["apply", "--strict", "--files", "README.md"]).code, 0);
}

#[test]
fn shards_add_up_to_the_whole_run() {
    let sandbox = repository("");
    sandbox.write("deploy/many.yaml", (0..30).map(|index| bare(&format!("m{index}"))).collect::<String>());
    let shards = ["1/3", "2/3", "3/3"].map(|shard| results(&sandbox.report(&["--shard", shard])));
    assert!(shards.iter().all(|shard| !shard.is_empty()));
    let (mut joined, mut whole) = (shards.concat(), results(&sandbox.report(&[])));
    joined.sort();
    whole.sort();
    assert_eq!((joined.len(), joined), (32, whole));
    assert_eq!(sandbox.run(&["apply", "--shard", "0/3"]).code, 1);
}

#[test]
fn completion_and_version_print_to_stdout() {
    assert_eq!(Sandbox::new().run(&["completion", "fish"]).stdout, include_str!("../../completions/kyverno-rs.fish"));
    assert!(Sandbox::new().run(&["version"]).stdout.starts_with(concat!("Version: ", env!("CARGO_PKG_VERSION"))));
}
