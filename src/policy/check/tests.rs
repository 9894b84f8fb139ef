//! Policies that are refused, each with its code, and near misses that are accepted.

use std::sync::Arc;

use crate::policy::model::Model;
use crate::source::{Diagnostic, Document, Origin};
use crate::yaml;

fn check(text: &str) -> Vec<Diagnostic> {
    let document = Document::whole("policy.yaml", text);
    let (model, mut faults) = Model::decode(&yaml::parse(&document).unwrap());
    super::check(&model, &mut faults);
    super::cluster::check(&model, &mut faults);
    faults.placed(&Origin::of(Arc::new(document)))
}

/// Each line of `cases.txt` is a code or `ok`, and a policy in shorthand.
fn expand(shorthand: &str) -> String {
    let (scope, body) = shorthand.split_once(' ').unwrap();
    let head = |kind, metadata| format!("apiVersion: kyverno.io/v1, kind: {kind}, metadata: {{{metadata}}}");
    let (cluster, namespaced) = (head("ClusterPolicy", "name: p"), head("Policy", "name: p, namespace: team"));
    let policy = match scope {
        "metadata" => format!("{}, spec: {{RULES}}", head("ClusterPolicy", body)),
        "spec" => format!("{cluster}, spec: {{{body}}}"),
        "rule" => format!("{cluster}, spec: {{rules: [{{name: r, {body}}}]}}"),
        "live-rule" => format!("{cluster}, spec: {{background: false, rules: [{{name: r, {body}}}]}}"),
        "team-rule" => format!("{namespaced}, spec: {{rules: [{{name: r, {body}}}]}}"),
        "cleanup" | "team-cleanup" => {
            let kind = if scope == "cleanup" { "ClusterCleanupPolicy" } else { "CleanupPolicy" };
            format!(
                "apiVersion: kyverno.io/v2, kind: {kind}, metadata: {{name: p}}, spec: {{schedule: '@daily', {body}}}"
            )
        }
        kind if kind.ends_with("Policy") => format!(
            "apiVersion: policies.kyverno.io/v1, kind: {kind}, metadata: {{name: p}}, spec: {{{body}, matchConstraints: \
             {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]}}}}"
        ),
        _ => panic!("unknown scope `{scope}`"),
    };
    format!("{{{policy}}}")
        .replace("RULES", "rules: [{name: r, PODS, DENY}]")
        .replace("PODS", "match: {any: [{resources: {kinds: [Pod]}}]}")
        .replace("DENY", "validate: {deny: {}}")
        .replace("SECRET", "apiVersion: v1, kind: Secret, name: s")
}

#[test]
fn each_case_gets_exactly_its_code() {
    let mut wrong = Vec::new();
    for line in include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (expected, shorthand) = line.split_once(' ').unwrap();
        let found = check(&expand(shorthand));
        let codes: Vec<&str> = found.iter().map(|finding| finding.code).collect();
        if codes != [expected] && !(expected == "ok" && codes.is_empty()) {
            wrong.push(format!("{line}\n  {:?}", found.iter().map(|finding| &finding.message).collect::<Vec<_>>()));
        }
        assert!(found.iter().all(|finding| finding.place.is_some() && finding.help.is_some()), "{line}");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_finding_points_at_its_own_text() {
    let found = check(
        "\
apiVersion: kyverno.io/v2beta1
kind: ClusterPolicy
metadata:
  name: p
  lables: {}
spec:
  validationFailureAction: Enforced
  rules:
    - name: r
      match:
        any:
          - resources: {kinds: [Pod]}
            names: [web]
      mutate:
        patchesJson6902: |
          - op: add
            path: /spec/by
            value: 'user {{ request.userInfo.username }}'
          - op: delete
            path: /spec/old
",
    );
    let shown = |finding: &Diagnostic| {
        let place = finding.place.as_ref().unwrap();
        let marked: String = place.line_text.chars().skip(place.column - 1).take(place.width).collect();
        format!("{}: {marked}: {}", place.line, finding.help.as_ref().unwrap())
    };
    let expected = [
        "5: lables: did you mean `labels`?",
        "7: Enforced: did you mean `Enforce`?",
        "13: names: `names` is a field of `resources`; check the indentation",
        "18: {{ request.userInfo.username }}: set `spec.background: false`",
        "19: delete: use one of `add`, `remove`, `replace`, `move`, `copy`, `test`",
    ];
    assert_eq!(found.iter().map(shown).collect::<Vec<_>>(), expected);
}
