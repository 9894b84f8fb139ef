//! PolicyExceptions: where they come from, which are refused, and generating them.

use std::collections::BTreeSet;

use serde_yaml::Value;

use crate::sandbox::{Sandbox, documents, pod, policy};

const EXCEPTION: &str = "---
apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: legacy, namespace: platform}
spec:
  exceptions: [{policyName: need-app, ruleNames: [app]}]
  match: {any: [{resources: {names: [bad]}}]}
";

fn with_exception() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write("waivers/e.yaml", EXCEPTION);
    sandbox
}

#[test]
fn language() {
    crate::language::check_file("exceptions");
}

#[test]
fn each_flag_loads_them() {
    let sandbox = with_exception();
    for line in [
        "need-app.yaml -r bad.yaml -e waivers/e.yaml",
        "need-app.yaml -r bad.yaml --exceptions waivers",
        "need-app.yaml -r bad.yaml,waivers --exceptions-with-resources",
        "need-app.yaml -r bad.yaml,waivers --exceptions-within-resources",
        "need-app.yaml waivers -r bad.yaml --exceptions-within-policies",
        "need-app.yaml waivers -r bad.yaml,waivers -e waivers",
    ] {
        let run = sandbox.apply(&format!("{line} --strict -p"));
        assert!(run.code == 0 && run.stdout.contains("exceptions: legacy\n"), "{line}: {run:#?}");
    }
}

#[test]
fn one_at_the_end_of_stdin_covers_the_resources_before_it() {
    let args = ["apply", "need-app.yaml", "-r", "-", "--exceptions-within-resources"];
    let run = with_exception().run_with_stdin(&args, pod("bad", "") + EXCEPTION);
    assert!(run.code == 0 && run.stdout.contains("skip: 1"), "{run:#?}");
}

#[test]
fn one_without_its_flag_is_a_notice() {
    for (line, flag) in [
        ("need-app.yaml waivers -r bad.yaml", "`--exceptions-within-policies`"),
        ("need-app.yaml -r bad.yaml,waivers", "`--exceptions-within-resources`"),
    ] {
        let run = with_exception().apply(line);
        assert!(run.stderr.contains("notice[unused-exception]") && run.stderr.contains(flag), "{run:#?}");
        assert!(run.stdout.contains("fail: 1"), "{run:#?}");
    }
}

#[test]
fn a_refused_one_waives_nothing() {
    let sandbox = Sandbox::with_examples();
    for (from, to, expected) in [
        ("ruleNames", "rulenames", "unknown field `rulenames`"),
        ("policyName: need-app", "policyName: ''", "has no `policyName`"),
        ("{any:", "{all: [{resources: {kinds: [Pod]}}], any:", "has both `all` and `any`"),
        ("{resources:", "{clusterRoles: [admin], resources:", "spec.background: false"),
        ("spec:", "spec:\n  podSecurity: [{controlName: Capabilities}]", "needs `images`"),
        ("spec:", "spec:\n  exclude: {anny: []}", "unknown field `anny` in `exclude`"),
        ("/v2", "/v1", "use `kyverno.io/v2`"),
        ("kyverno.io/v2", "policies.kyverno.io/v1", "has no `policyRefs`"),
        ("kind: PolicyException", "kind: Pod", "not a kind of exception"),
    ] {
        let run = sandbox.write("e.yaml", EXCEPTION.replace(from, to)).apply("need-app.yaml -r bad.yaml -e e.yaml");
        assert!(run.stderr.contains(expected) && run.stderr.contains("--> e.yaml:"), "{to}: {run:#?}");
        assert!(run.stdout.contains("fail: 1"), "{to}: {run:#?}");
    }
}

const WORKLOADS: &str = "
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {hostPID: true,
  containers: [{name: a, image: nginx}, {name: b, image: 'redis:7', securityContext: {privileged: true}}]}}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {jobTemplate: {spec: {template: {spec: {
  securityContext: {runAsUser: 0, runAsNonRoot: false}, containers: [{name: a, image: nginx}]}}}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop, labels: {app: a}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: web}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, labels: {app: a}}}
---
{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: web}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: 'system:Web'}}
";

#[test]
fn generated_ones_waive_exactly_the_violations() {
    let labelled = "validate: {pattern: {metadata: {labels: {app: '?*'}}}}";
    let policies = policy("labels", "app", "ConfigMap, Secret, Service, Namespace, ClusterRole", labelled)
        + &policy("pods", "app", "Pod", labelled)
        + &policy("pss", "pss", "Pod", "validate: {podSecurity: {level: restricted, version: latest}}");
    let sandbox = Sandbox::new();
    sandbox.write("p.yaml", policies).write("r.yaml", [WORKLOADS, &pod("web-1", "app: a")].concat());
    let before = sandbox.report(&["p.yaml", "-r", "r.yaml"]).rows();
    let expected: Vec<_> = before.iter().map(|row| row.result.replace("fail", "skip")).collect();

    for syntax in ["json", "yaml"] {
        let line = format!("p.yaml -r r.yaml --generate-exceptions --exception-namespace ops --output-format {syntax}");
        let generated = sandbox.apply(&line).stdout;
        assert_eq!(generated, sandbox.apply(&format!("{line} --threads 1")).stdout);
        let exceptions = documents::<Value>(&generated);
        let names: BTreeSet<_> = exceptions.iter().map(|one| one["metadata"]["name"].as_str().unwrap()).collect();
        assert_eq!((exceptions.len(), names.len()), (10, 10), "{generated}");
        assert!(
            names.iter().flat_map(|name| name.bytes()).all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        );
        assert_eq!(exceptions.iter().filter(|one| one["spec"]["podSecurity"].is_sequence()).count(), 3);

        sandbox.write("e.yaml", generated);
        let after =
            sandbox.report(&["p.yaml", "-r", "r.yaml", "-e", "e.yaml", "--exception-namespace=ops", "--strict"]);
        assert_eq!(after.rows().into_iter().map(|row| row.result).collect::<Vec<_>>(), expected);
        assert_eq!(after.code, 0, "{after:#?}");
    }

    sandbox.write("r.yaml", WORKLOADS.replacen("nginx}", "nginx, securityContext: {privileged: true}}", 1));
    let worse = sandbox.apply("p.yaml -r r.yaml -e e.yaml");
    assert!(worse.stdout.contains("level: Privileged Containers\n") && worse.stdout.contains("fail: 1,"), "{worse:#?}");
}

#[test]
fn the_ttl_is_a_label() {
    let run = |flag| Sandbox::with_examples().apply(&format!("need-app.yaml -r bad.yaml --generate-exceptions {flag}"));
    for (flag, expected) in [
        ("", Some("720h0m0s")),
        ("--generated-exception-ttl 90m", Some("1h30m0s")),
        ("--generated-exception-ttl 0", None),
    ] {
        assert_eq!(
            documents::<Value>(&run(flag).stdout)[0]["metadata"]["labels"]["cleanup.kyverno.io/ttl"].as_str(),
            expected
        );
    }
    assert!(run("--generated-exception-ttl 3d").stderr.contains("expected a duration"));
}

/// For each Pod, the exceptions that its result names.
fn waivers(sandbox: &Sandbox, policy: &str) -> Vec<String> {
    let rows = sandbox.report(&[policy, "-r", "pods.yaml", "-e", "e.yaml"]).rows();
    let names = |message: &str| message.split_once("exception").map(|(_, names)| names.to_owned()).unwrap_or_default();
    rows.iter().map(|row| names(&row.message).trim_start_matches(['s', ':', ' ']).to_owned()).collect()
}

fn numbered(exceptions: impl IntoIterator<Item = String>, api_version: &str) -> String {
    let document = |(spec, name)| {
        format!(
            "---\n{{apiVersion: {api_version}, kind: PolicyException, metadata: {{name: e{name}}}, spec: {{{spec}}}}}\n"
        )
    };
    exceptions.into_iter().zip('a'..).map(document).collect()
}

/// With more than a few, they are looked up in an index.
#[test]
fn each_of_many_waives_what_it_would_waive_alone() {
    let filter = |filter: &str| format!("match: {{any: [{{resources: {{{filter}}}}}]}}");
    let condition = |rest: &str| {
        let key = "'{{ request.object.metadata.labels.tier }}'";
        format!("{}, conditions: {{all: [{{key: {key}, {rest}}}]}}", filter("kinds: [Pod]"))
    };
    let specs = [
        filter("selector: {matchLabels: {tier: web}}"),
        filter("selector: {matchLabels: {tier: 'w*', zone: east}}"),
        filter("selector: {matchExpressions: [{key: tier, operator: In, values: [db, cache]}]}"),
        filter("selector: {matchExpressions: [{key: zone, operator: DoesNotExist}]}"),
        filter("names: ['*-2'], kinds: ['P?d']"),
        filter("annotations: {'*/owner': 'sh*'}"),
        filter("namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}"),
        condition("operator: Equals, value: 'ca*'"),
        condition("operator: Equals, value: 1024Mi"),
        condition("operator: AnyIn, value: [db, web]"),
    ];
    let specs = specs.map(|spec| format!("exceptions: [{{policyName: need-app, ruleNames: [app]}}], {spec}"));
    let pods = [
        pod("p-0", "tier: web, zone: east"),
        pod("p-1", "tier: web, zone: west"),
        pod("p-2", "tier: cache"),
        pod("p-3", "tier: 1Gi, zone: east"),
        pod("p-4", "tier: 'd*', zone: east"),
        pod("p-5", "tier: x, zone: x")
            .replace("  labels", "  namespace: shop\n  annotations: {a/owner: shop}\n  labels"),
        pod("p-6", "tier: x, zone: x"),
    ];
    let sandbox = Sandbox::with_examples();
    sandbox.write("pods.yaml", pods.concat()).write("e.yaml", numbered(specs, "kyverno.io/v2"));
    assert_eq!(
        waivers(&sandbox, "need-app.yaml"),
        ["ea, eb, ej", "ea, ej", "ec, ed, ee, eh", "ei", "ej", "ef, eg", ""]
    );

    let run = sandbox.write("pods.yaml", pod("p", "zone: x")).apply("need-app.yaml -r pods.yaml -e e.yaml");
    assert_eq!(run.stderr.matches("warning[exception-condition]").count(), 3, "{run:#?}");
}

#[test]
fn each_of_many_for_a_cel_policy_waives_what_it_would_waive_alone() {
    let policy = "{apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: p}, spec: {matchConstraints: \
                  {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}, \
                  validations: [{expression: 'false', message: refused}]}}";
    let specs = [
        "L.tier == 'web'",
        "has(L.zone) && 'east' == L.zone && L.tier.startsWith('w')",
        "L.tier in ['db', 'cache']",
        "L.tier.endsWith('che') || L.tier == 'w*'",
        "L.tier == 'db' || object.metadata.name == 'p-1'",
        "L.tier != 'web' && size(L) == 1",
    ];
    let specs = specs.map(|text| {
        let text = text.replace('L', "object.metadata.labels");
        format!(
            "policyRefs: [{{name: p, kind: ValidatingPolicy}}], matchConditions: [{{name: m, expression: \"{text}\"}}]"
        )
    });
    let labels = ["tier: web, zone: east", "tier: web", "tier: cache", "tier: x, zone: east", "zone: west, a: b"];
    let pods: String = labels.iter().enumerate().map(|(index, labels)| pod(&format!("p-{index}"), labels)).collect();
    let sandbox = Sandbox::new();
    sandbox.write("p.yaml", policy).write("pods.yaml", pods).write("e.yaml", numbered(specs, "policies.kyverno.io/v1"));
    // The last Pod has no `tier`, which is an error in the first exception.
    assert_eq!(waivers(&sandbox, "p.yaml"), ["ea, eb", "ea, ee", "ec, ed, ef", "", "ea)"]);
}
