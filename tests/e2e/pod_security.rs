//! `validate.podSecurity`.

use crate::sandbox::Sandbox;

const RESOURCES: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: agent}
spec:
  template:
    spec:
      containers:
      - name: agent
        image: agent:2
        securityContext:
          privileged: true
---
apiVersion: v1
kind: Pod
metadata: {name: plain}
spec:
  containers: [{name: web, image: 'web:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: tuned}
spec:
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
    sysctls: [{name: net.ipv4.tcp_fin_timeout, value: '5'}]
  containers:
  - name: web
    image: web:1
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
";

fn sandbox(pod_security: &str, resources: &str) -> Sandbox {
    let policy = format!(
        "\
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {{name: standard}}
spec:
  rules:
  - name: pods
    match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}
    validate:
      podSecurity: {pod_security}
"
    );
    let sandbox = Sandbox::new();
    sandbox.write("policy.yaml", policy).write("pods.yaml", resources);
    sandbox
}

#[test]
fn verdicts_follow_level_version_and_exclusions() {
    for (pod_security, expected) in [
        ("{level: baseline}", ["fail", "pass", "pass"]),
        ("{level: baseline, version: v1.28}", ["fail", "pass", "fail"]),
        ("{level: restricted, version: latest}", ["fail", "fail", "pass"]),
        ("{level: baseline, exclude: [{controlName: Privileged Containers, images: ['agent:*']}]}", ["pass"; 3]),
        ("{level: baseline, exclude: [{controlName: Privileged Containers, images: [x]}]}", ["fail", "pass", "pass"]),
    ] {
        let rows = sandbox(pod_security, RESOURCES).report(&["policy.yaml", "-r", "pods.yaml"]).rows();
        assert_eq!(rows.iter().map(|row| row.result.as_str()).collect::<Vec<_>>(), expected, "{pod_security}");
    }
}

#[test]
fn a_violation_points_at_its_field_and_reports_in_upstreams_words() {
    let sandbox = sandbox("{level: baseline, version: latest}", RESOURCES);
    let run = sandbox.run(&["apply", "policy.yaml", "-r", "pods.yaml"]);
    assert_eq!(run.code, 1);
    for expected in ["`baseline` Pod Security level: Privileged Containers", "pods.yaml:11:", "must be `false`"] {
        assert!(run.stdout.contains(expected), "{expected}: {run:#?}");
    }

    let report = sandbox.report(&["policy.yaml", "-r", "pods.yaml"]);
    assert_eq!(
        report.rows()[0].message,
        "Validation rule 'autogen-pods' failed. It violates PodSecurity \"baseline:latest\": (Forbidden reason: \
         privileged, field error list: [spec.template.spec.containers[0].securityContext.privileged is forbidden, \
         forbidden values found: true])"
    );
    let report: serde_json::Value = serde_json::from_str(&report.stdout).unwrap();
    assert_eq!(report["results"][0]["properties"]["controls"], "privileged");
}

#[test]
fn a_wrongly_typed_field_is_an_error_and_not_a_pass() {
    let resources = RESOURCES.replace("privileged: true", "privileged: 'true'");
    let rows = sandbox("{level: baseline}", &resources).report(&["policy.yaml", "-r", "pods.yaml"]).rows();
    assert_eq!(rows[0].result, "error");
    assert!(rows[0].message.ends_with("securityContext.privileged of type bool"), "{rows:#?}");
}

#[test]
fn a_rule_that_a_cluster_refuses_is_refused_at_its_line() {
    for pod_security in ["{level: strict}", "{level: baseline, exclude: [{controlName: Host Ports}]}"] {
        let run = sandbox(pod_security, RESOURCES).run(&["apply", "policy.yaml", "-r", "pods.yaml"]);
        assert!(run.code == 1 && run.stderr.contains("policy.yaml:9:"), "{run:#?}");
    }
}
