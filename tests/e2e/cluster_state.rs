//! Cluster state, mutate targets and statistics.

use crate::language::check_file;
use crate::sandbox::{Sandbox, policy};

const POLICY: &str = "
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: prod}
spec:
  rules:
    - name: owner
      match: {any: [{resources: {kinds: [ConfigMap], namespaceSelector: {matchLabels: {env: prod}}}}]}
      validate: {pattern: {data: {owner: '?*'}}}
    - name: account
      match: {any: [{resources: {kinds: [Namespace]}}]}
      generate: {apiVersion: v1, kind: ServiceAccount, name: deploy, namespace: shop, data: {secrets: []}}
";
const RESOURCES: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: bare, namespace: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}}}
";

#[test]
fn state_answers_selectors_old_objects_and_scope() {
    check_file("cluster_state");
}

#[test]
fn mutate_existing() {
    check_file("mutate_existing");
}

#[test]
fn lookups_see_what_comes_later_on_stdin() {
    let run = Sandbox::new().write("p.yaml", POLICY).run_with_stdin(&["apply", "p.yaml", "-r", "-"], RESOURCES);
    assert!(run.stdout.ends_with("pass: 1, fail: 1, warn: 0, error: 0, skip: 0\n"), "{run:?}");
}

#[test]
fn state_gives_the_same_results_as_documents_and_as_a_list() {
    let objects = (0..150).map(|n| {
        let metadata = format!(r#"{{"name": "c{n}", "namespace": "shop"}}"#);
        format!(r#"{{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {metadata}, "data": {{"n": "{n}"}}}}"#)
    });
    let objects: Vec<_> = objects.collect();
    let rule = "context: [{name: all, apiCall: {urlPath: /api/v1/configmaps, jmesPath: 'length(items)'}}, \
                {name: one, configMap: {name: c7, namespace: shop}}]
    validate: {message: 'saw {{all}} {{one.data.n}} {{request.oldObject.data.n}}', deny: {}}";
    let list = |items: String| format!("apiVersion: v1\nkind: List\nitems:\n- {items}\n");
    for state in [
        objects.join("\n---\n"),
        list(objects.join("\n- ")),
        list(format!("&first {}\n- *first", objects.join("\n- "))),
        format!(r#"{{"apiVersion": "v1", "items": [{}], "kind": "List"}}"#, objects.join(",")),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("p.yaml", policy("p", "r", "ConfigMap", rule)).write("s.yaml", state);
        sandbox.write("r.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: c9, namespace: shop}}");
        let run = sandbox.apply("p.yaml -r r.yaml --cluster-state s.yaml -s request.operation=UPDATE");
        assert!(run.stdout.contains("saw 150 7 9"), "{run:?}");
    }
}

#[test]
fn a_broken_item_of_a_list_is_reported_though_nothing_looks_it_up() {
    let sandbox = Sandbox::new();
    let item = "- {apiVersion: v1, kind: Secret, metadata: {name: a}}\n";
    sandbox.write("s.yaml", format!("apiVersion: v1\nkind: List\nitems:\n{item}{}", item.replace(": a}", ": 1}")));
    let run =
        sandbox.write("p.yaml", POLICY).write("r.yaml", RESOURCES).apply("p.yaml -r r.yaml --cluster-state s.yaml");
    assert!(run.code == 1 && run.stderr.contains("s.yaml:5:"), "{run:?}");
}

#[test]
fn a_broken_state_file_fails_the_run_at_its_line() {
    let sandbox = Sandbox::new();
    sandbox
        .write("p.yaml", POLICY)
        .write("r.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: a}}")
        .write("s.yaml", "a: 1\nb: [");
    let run = sandbox.run(&["apply", "p.yaml", "-r", "r.yaml", "--cluster-state", "s.yaml"]);
    assert!(run.code == 1 && run.stderr.contains("s.yaml:2"), "{run:?}");
}

#[test]
fn statistics_count_by_policy_and_rule_and_leave_stdout_alone() {
    let sandbox = Sandbox::new();
    let args = ["apply", "p.yaml", "-r", "r.yaml", "--stats"];
    let run = sandbox.write("p.yaml", POLICY).write("r.yaml", RESOURCES).run(&args);
    let counts = |name: &str| {
        let row = run.stderr.lines().find(|line| line.starts_with(name)).unwrap();
        row.split_whitespace().skip(1).take(7).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        [counts("prod"), counts("  owner"), counts("  account")],
        ["1 1 0 0 0 2 1", "0 1 0 0 0 1 0", "1 0 0 0 0 1 1"]
    );
    assert_eq!(run.stdout, sandbox.run(&args[..4]).stdout);
}
