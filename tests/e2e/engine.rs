//! What the engine decides by the type of an error, and what it keeps apart between rules.

use crate::sandbox::{Sandbox, pod, policy};

/// Each result as `policy result`.
fn results(policies: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("policies.yaml", policies).write("pod.yaml", pod("web", "app: web"));
    let run = sandbox.report(&["policies.yaml", "-r", "pod.yaml"]);
    let mut results: Vec<_> = run.rows().iter().map(|row| format!("{} {}", row.policy, row.result)).collect();
    results.sort();
    results
}

#[test]
fn a_foreach_passes_over_a_missing_key_and_over_no_other_error() {
    let each = |list: &str| format!("{{list: \"{list}\", deny: {{}}}}");
    let rule = |name: &str, lists: &[&str]| {
        let loops = lists.iter().map(|list| each(list)).collect::<Vec<_>>().join(", ");
        let context = "context: [{name: volumes, variable: {jmesPath: request.object.spec.volumes}}]";
        policy(name, "each", "Pod", &format!("{context}\n    validate: {{foreach: [{loops}]}}"))
    };
    let policies = [
        rule("direct", &["request.object.spec.volumes"]),
        // The second loop meets the entry when it has failed already.
        rule("through-an-entry", &["volumes", "volumes"]),
        rule("alike-in-words", &["regex_match('(Unknown key', 'a')"]),
    ];
    assert_eq!(results(&policies.concat()), ["alike-in-words error"]);
}

#[test]
fn an_image_that_one_policy_misses_skips_no_other() {
    let body = "validate: {cel: {expressions: [{expression: \"image.GetMetadata('nginx') != null || true\"}]}}";
    let other = "---\napiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy\nmetadata: {name: other}\nspec:\n  \
        matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}\n  \
        validations: [{expression: 'false'}]\n";
    assert_eq!(results(&(policy("asks", "image", "Pod", body) + other)), ["asks skip", "other fail"]);
}
