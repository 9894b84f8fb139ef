//! How `migrate` puts policies together: match, autogen, actions, names, written CEL, cleanup and exceptions.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, documents};

const PODS: &str = "match: {any: [{resources: {kinds: [Pod]}}]}";
const NO_HOST_PID: &str = "validate: {message: no, pattern: {spec: {=(hostPID): false}}}";
const NAMED: &str = "validate: {message: named, pattern: {metadata: {labels: {team: '?*'}}}}";

/// `metadata` and `settings` go on inside flow maps, and so start with a comma.
fn policy(metadata: &str, settings: &str, rules: &[(&str, &str, &str)]) -> String {
    let rules = rules.iter().map(|(name, matched, body)| format!("{{name: '{name}', {matched}, {body}}}"));
    format!(
        "---\napiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: old{metadata}}}\n\
         spec: {{rules: [{}]{settings}}}\n",
        Vec::from_iter(rules).join(", ").replace("message: no", "message: 'no'")
    )
}

fn migrate(input: &str) -> (Run, Vec<Value>) {
    let sandbox = Sandbox::new();
    let run = sandbox.write("old.yaml", input).run(&["migrate", "old.yaml", "-o", "new"]);
    let all = sandbox.shell("for file in $(find new -name '*.yaml' | sort); do echo ---; cat $file; done").stdout;
    (run, documents::<Value>(&all).into_iter().filter(Value::is_object).collect())
}

fn converted(input: &str) -> Vec<Value> {
    let (run, new) = migrate(input);
    assert_eq!(run.code, 0, "{run:#?}");
    new
}

fn names(documents: &[Value]) -> Vec<&str> {
    documents.iter().map(|own| own["metadata"]["name"].as_str().unwrap()).collect()
}

fn expressions(list: &Value) -> Vec<String> {
    let flat = |own: &Value| Vec::from_iter(own["expression"].as_str().unwrap().split_whitespace()).join(" ");
    list.as_array().into_iter().flatten().map(flat).collect()
}

#[test]
fn rules_with_one_match_share_the_old_name_and_kyvernos_autogen() {
    let new = converted(&policy("", "", &[("pid", PODS, NO_HOST_PID), ("team", PODS, NAMED)]));
    assert_eq!(names(&new), ["old"]);
    assert_eq!(new[0]["metadata"]["annotations"], json!({"kyverno-rs/migrated-from": "old/pid,team"}));
    assert_eq!(new[0]["spec"]["autogen"], Value::Null);
    assert_eq!(expressions(&new[0]["spec"]["variables"]), ["has(object.metadata) ? object.metadata : {}"]);
}

#[test]
fn covers_just_the_controllers_that_the_annotation_names() {
    let with = |list: &str| {
        let annotations = format!(", annotations: {{pod-policies.kyverno.io/autogen-controllers: '{list}'}}");
        converted(&policy(&annotations, "", &[("pid", PODS, NO_HOST_PID)]))
    };
    let controllers = |new: &[Value]| new[0]["spec"]["autogen"]["podControllers"]["controllers"].clone();
    assert_eq!(controllers(&with("Job,Deployment")), json!(["jobs", "deployments"]));
    assert_eq!(controllers(&with("none")), json!(["none"]));
    let custom = with("Rollout");
    assert_eq!(names(&custom), ["old", "old-controllers"]);
    assert_eq!(custom[1]["spec"]["matchConstraints"]["resourceRules"][0]["resources"], json!(["rollouts"]));
}

#[test]
fn what_constraints_cannot_say_becomes_conditions() {
    let matched = "match: {any: [{resources: {kinds: [Secret], names: ['tls-*']}}, {resources: {kinds: [ConfigMap]}}]}, \
                   exclude: {any: [{resources: {namespaces: [a, b]}}, {subjects: [{kind: User, name: \"o'x\"}]}]}";
    let new = converted(&policy("", ", background: false", &[("team", matched, NAMED)]));
    assert_eq!(
        expressions(&new[0]["spec"]["matchConditions"]),
        [
            "(request.kind.kind == 'Secret' && object.metadata.name.startsWith('tls-')) || request.kind.kind == 'ConfigMap'",
            "!(request.namespace in ['a', 'b']) && request.userInfo.?username.orValue('') != \"o'x\"",
        ]
    );
}

#[test]
fn a_precondition_on_the_operation_narrows_the_constraints() {
    let gate = "preconditions: {all: [{key: '{{ request.operation }}', operator: NotEquals, value: UPDATE}]}";
    let new = converted(&policy("", "", &[("pid", &format!("{PODS}, {gate}"), NO_HOST_PID)]));
    assert_eq!(new[0]["spec"]["matchConstraints"]["resourceRules"][0]["operations"], json!(["CREATE"]));
    assert_eq!(new[0]["spec"]["matchConditions"], Value::Null);
}

#[test]
fn overrides_split_a_rule_by_its_action() {
    let settings = ", emitWarning: true, validationFailureActionOverrides: [{action: Enforce, namespaces: [prod]}]";
    let new = converted(&policy("", settings, &[("pid", PODS, NO_HOST_PID)]));
    assert_eq!(names(&new), ["old-enforce", "old-audit"]);
    for (own, actions, operator) in [(&new[0], json!(["Deny"]), "=="), (&new[1], json!(["Audit", "Warn"]), "!=")] {
        assert_eq!(own["spec"]["validationActions"], actions);
        assert_eq!(expressions(&own["spec"]["matchConditions"]), [format!("request.namespace {operator} 'prod'")]);
    }
}

#[test]
fn names_are_valid_unique_and_short() {
    let (long, secrets) = ("x".repeat(62), "match: {any: [{resources: {kinds: [Secret]}}]}");
    let rules = [
        (format!("{long}1"), PODS),
        (format!("{long}2"), secrets),
        ("Two Words".into(), &secrets.replace("Secret", "Node")),
    ];
    let new = converted(&policy("", "", &rules.each_ref().map(|(name, matched)| (name.as_str(), *matched, NAMED))));
    let [first, second, third] = names(&new)[..] else { panic!("{new:#?}") };
    assert_eq!((first.len(), second.len(), third), (63, 63, "old-two-words"));
    assert_ne!(first, second);
}

#[test]
fn written_cel_still_fails_on_a_missing_key() {
    let body = "validate: {message: small, cel: {expressions: [{expression: 'object.spec.size < 3'}]}}";
    let new = converted(&policy("", "", &[("size", "match: {any: [{resources: {kinds: [Widget]}}]}", body)]));
    let expression = "has(object.spec) && has(object.spec.size) && object.spec.size < 3";
    assert_eq!(new[0]["spec"]["validations"], json!([{"expression": expression, "message": "small"}]));
}

#[test]
fn an_object_that_the_request_lacks_is_not_compared_with_null() {
    let matched = "match: {any: [{resources: {kinds: [ConfigMap], operations: [CREATE, UPDATE, DELETE]}}]}";
    let validation = |body: &str| {
        let new = converted(&policy("", ", background: false", &[("kept", matched, body)]));
        expressions(&new[0]["spec"]["validations"]).concat()
    };
    for (written, expected) in [
        ("oldObject == null", "!has(oldObject.kind)"),
        ("null != object && request.oldObject == null", "has(object.kind) && request.oldObject == null"),
        ("oldObject.kind == 'ConfigMap'", "has(oldObject.kind) && oldObject.kind == 'ConfigMap'"),
    ] {
        let body = format!("validate: {{cel: {{expressions: [{{expression: \"{written}\"}}]}}}}");
        assert_eq!(validation(&body), expected);
    }
    let by_name = matched.replace("kinds:", "names: ['web*'], kinds:");
    let new = converted(&policy("", "", &[("kept", &by_name, "validate: {deny: {}}")]));
    let condition = expressions(&new[0]["spec"]["matchConditions"]).concat();
    assert!(condition.contains("(has(object.kind) ? object : oldObject).metadata"), "{condition}");
}

#[test]
fn refuses_roles_and_rules_that_wait_for_their_turn() {
    let by_role = format!("{PODS}, exclude: {{any: [{{clusterRoles: [admin]}}]}}");
    for (settings, second, reason) in [
        (", background: false", by_role.as_str(), "are not told a user's roles"),
        (", applyRules: One", PODS, "only if no earlier rule applied"),
    ] {
        let (run, new) = migrate(&policy("", settings, &[("pid", PODS, NO_HOST_PID), ("team", second, NAMED)]));
        assert!(run.code == 1 && run.stderr.contains(reason), "{run:#?}");
        assert_eq!(new[0]["metadata"]["annotations"]["kyverno-rs/migrated-from"], "old/pid");
    }
}

#[test]
fn a_cleanup_policy_becomes_a_deleting_policy() {
    let new = converted(
        "apiVersion: kyverno.io/v2\nkind: CleanupPolicy\nmetadata: {name: sweep, namespace: shop}\nspec:\n  \
         schedule: '0 * * * *'\n  deletionPropagationPolicy: Orphan\n  \
         match: {any: [{resources: {kinds: [Pod], selector: {matchLabels: {stale: 'yes'}}}}]}\n",
    );
    assert_eq!([&new[0]["kind"], &new[0]["metadata"]["namespace"]], ["NamespacedDeletingPolicy", "shop"]);
    assert_eq!(new[0]["spec"]["deletionPropagationPolicy"], "Orphan");
    assert_eq!(expressions(&new[0]["spec"]["conditions"]), ["object.metadata.?labels.?stale.orValue('') == 'yes'"]);
}

#[test]
fn an_exception_waives_only_the_rules_and_copies_that_it_names() {
    let exception = "---\napiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {name: ex, namespace: a}\nspec:\n  \
                     exceptions: [{policyName: old, ruleNames: [team]}]\n  match: {any: [{resources: {namespaces: [a]}}]}\n";
    let new = converted(&(policy("", "", &[("pid", PODS, NO_HOST_PID), ("team", PODS, NAMED)]) + exception));
    let spec = &new.iter().find(|own| own["kind"] == "PolicyException").unwrap()["spec"];
    assert_eq!(spec["policyRefs"], json!([{"name": "old-team", "kind": "ValidatingPolicy"}]));
    assert_eq!(
        expressions(&spec["matchConditions"]),
        ["request.?namespace.orValue('') == 'a'", "request.kind.kind == 'Pod'"]
    );
}
