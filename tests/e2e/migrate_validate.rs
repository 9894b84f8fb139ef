//! Migrating conditions, patterns and messages.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, documents, policy};

fn migrate(kind: &str, validate: &Value) -> (Sandbox, Run) {
    let sandbox = Sandbox::new();
    sandbox.write("old.yaml", policy("old", "rule", kind, &format!("validate: {validate}")));
    let run = sandbox.run(&["migrate", "old.yaml", "-o", "new"]);
    (sandbox, run)
}

fn expression(kind: &str, validate: &Value) -> String {
    let (sandbox, run) = migrate(kind, validate);
    assert_eq!(run.code, 0, "{validate}: {run:#?}");
    let new: Vec<Value> = documents(&sandbox.read("new/old.yaml"));
    new[0]["spec"]["validations"][0]["expression"].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn deny(key: &Value, operator: &str, value: &Value) -> Value {
    json!({"deny": {"conditions": {"all": [{"key": key, "operator": operator, "value": value}]}}})
}

#[test]
fn common_patterns_are_short() {
    for (spec, expected) in [
        (json!({"type": "ClusterIP | NodePort"}), "object.spec.?type.orValue('') in ['ClusterIP', 'NodePort']"),
        (json!({"=(type)": "ClusterIP"}), "object.spec.?type.orValue('ClusterIP') == 'ClusterIP'"),
        (json!({"externalName": "*.shop"}), "object.spec.?externalName.orValue('').endsWith('.shop')"),
        (json!({"externalName": "?*"}), "object.spec.?externalName.orValue('') != ''"),
        (json!({"X(externalIPs)": null}), "!has(object.spec.externalIPs)"),
        (json!({"=(ports)": [{"port": ">1023"}]}), "object.spec.?ports.orValue([]).all(port, port.port > 1023)"),
        (
            json!({"(type)": "NodePort", "clusterIP": "*"}),
            "object.spec.?type.orValue('') != 'NodePort' || has(object.spec.clusterIP)",
        ),
        (json!({"externalName": "a') == ('b"}), r"object.spec.?externalName.orValue('') == 'a\') == (\'b'"),
    ] {
        let found = expression("Service", &json!({"pattern": {"spec": spec}}));
        assert_eq!(found.replace("\"a') == ('b\"", r"'a\') == (\'b'"), expected);
    }
}

#[test]
fn two_names_are_compared_as_text() {
    let mounts = json!({"spec": {"containers": [{"=(volumeMounts)": [{"name": "{{ element.name }}"}]}]}});
    let each = json!({"list": "request.object.spec.volumes", "elementScope": false, "pattern": mounts});
    let found = expression("Pod", &json!({"foreach": [each]}));
    assert!(found.contains("volumeMount.name == volume.name") && !found.contains("quantity"), "{found}");
    // A label may well hold an amount.
    let labels = json!({"metadata": {"labels": {"size": "{{ request.object.metadata.name }}"}}});
    assert!(expression("Service", &json!({"pattern": labels})).contains("quantity"));
}

#[test]
fn a_message_shows_a_list_without_the_json_library() {
    let message = "100% of {{ request.object.spec.externalIPs }} and {{ request.object.spec.selector }}";
    let (sandbox, run) = migrate("Service", &json!({"message": message, "deny": {}}));
    assert_eq!(run.code, 0, "{run:#?}");
    assert!(!sandbox.read("new/old.yaml").contains("json."));
    let spec = json!({"externalIPs": ["a", "b"], "selector": {"c": "d"}});
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "s"}, "spec": spec});
    let run = sandbox.write("service.json", service.to_string()).run(&["apply", "new", "-r", "service.json"]);
    assert!(run.stdout.contains(r#"100% of ["a", "b"] and {"c":"d"}"#), "{run:#?}");
}

#[test]
fn common_conditions_are_short() {
    let (kind, ports) = (json!("{{ request.object.spec.type }}"), json!("{{ length(request.object.spec.ports) }}"));
    for (validate, expected) in [
        (deny(&kind, "Equals", &json!("NodePort")), "object.spec.type != 'NodePort'"),
        (deny(&kind, "NotEquals", &json!("Cluster*")), "object.spec.type.startsWith('Cluster')"),
        (deny(&kind, "AnyNotIn", &json!(["A", "B"])), "object.spec.type in ['A', 'B']"),
        (deny(&ports, "GreaterThan", &json!(2)), "size(object.spec.ports) <= 2"),
    ] {
        assert_eq!(expression("Service", &validate), expected);
    }
}

/// Checks that old and new fail the same of the custom resources with these `spec`s, and some but not all.
fn assert_same_failures(checks: &[Value], specs: &[Value]) {
    let sandbox = Sandbox::new();
    let old = checks
        .iter()
        .enumerate()
        .map(|(at, own)| policy(&format!("p{at}"), "r", "Widget", &format!("validate: {own}")));
    let widget = |(at, spec)| {
        let metadata = json!({"name": format!("w{at}")});
        format!(
            "---\n{}\n",
            json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": spec})
        )
    };
    sandbox.write("old.yaml", old.collect::<String>());
    sandbox.write("widgets.yaml", specs.iter().enumerate().map(widget).collect::<String>());
    let run = sandbox.run(&["migrate", "old.yaml", "-o", "new"]);
    assert_eq!(run.code, 0, "{run:#?}");
    let [old, new] = ["old.yaml", "new"].map(|policies| {
        let rows = sandbox.report(&[policies, "-r", "widgets.yaml"]).rows().into_iter();
        let failed = rows.filter(|row| row.result != "pass" && row.result != "skip");
        let mut failed: Vec<_> = failed.map(|row| (row.policy, row.resource, row.result)).collect();
        failed.sort();
        failed
    });
    assert_eq!(old, new);
    assert!(!old.is_empty() && old.len() < checks.len() * specs.len());
}

fn values() -> Vec<Value> {
    let values = json!(["", "a", "ab", "a*", "0", "5", "5.0", "1Gi", "1024Mi", "60m", "1h", "1.10.0", 0, 5, 3600, 1.5, true,
        [], ["a"], ["ab", "5"], [1, 5], {"k": "a"}]);
    values.as_array().unwrap().iter().map(|value| json!({"a": value})).collect()
}

#[test]
fn leaves_coerce_as_the_classic_engine_does() {
    let leaves = json!(["a*", "?*", "!a & !ab", "a | 5", ">1", "<=1Gi", "1-10", "1!-10", ">30m", "true", 5, 1.5, null]);
    let checks: Vec<_> =
        leaves.as_array().unwrap().iter().map(|leaf| json!({"pattern": {"spec": {"a": leaf}}})).collect();
    assert_same_failures(&checks, &[values(), vec![json!({})]].concat());
}

#[test]
fn operators_coerce_as_the_classic_engine_does() {
    let cases = json!([
        ["Equals", "1Gi"],
        ["Equals", "*"],
        ["Equals", 3600],
        ["NotEquals", "5.0"],
        ["In", ["a", "5"]],
        ["NotIn", "[\"a\"]"],
        ["AnyIn", ["ab", "x*"]],
        ["AllIn", "1-10"],
        ["AnyNotIn", "2-10"],
        ["AllNotIn", [5]],
        ["GreaterThan", 1],
        ["LessThan", "2h"],
        ["GreaterThanOrEquals", "1.9.0"],
        ["DurationLessThan", "1h"]
    ]);
    let key = json!("{{ request.object.spec.a }}");
    let checks: Vec<_> =
        cases.as_array().unwrap().iter().map(|case| deny(&key, case[0].as_str().unwrap(), &case[1])).collect();
    assert_same_failures(&checks, &values());
}

#[test]
fn a_skip_is_kept_apart_from_a_pass_and_a_failure() {
    let (when_a, global) = (json!([{"(x)": "a", "y": "a"}]), json!([{"<(x)": "a"}]));
    let checks = [
        json!({"pattern": {"spec": {"items": when_a, "z": "a"}}}),
        json!({"pattern": {"spec": {"=(items)": global, "z": "a"}}}),
        json!({"pattern": {"spec": {"^(items)": [{"x": "a"}]}}}),
        json!({"anyPattern": [{"spec": {"items": when_a}}, {"spec": {"z": "a"}}]}),
        // An element whose precondition reads a missing key is passed over.
        json!({"foreach": [{"list": "request.object.spec.items", "pattern": {"x": "a"},
            "preconditions": {"all": [{"key": "{{ element.y }}", "operator": "NotEquals", "value": "a"}]}}]}),
    ];
    let lists =
        json!([[], [{"x": "b"}], [{"x": "b", "y": "b"}], [{"x": "a", "y": "b"}], [{"x": "b"}, {"x": "a", "y": "a"}]]);
    let specs = lists.as_array().unwrap().iter().flat_map(|items| ["a", "b"].map(|z| json!({"items": items, "z": z})));
    assert_same_failures(&checks, &specs.collect::<Vec<_>>());
}

#[test]
fn a_message_names_the_first_offender_and_survives_a_missing_key() {
    let message = "port {{ element.port }} at {{ elementIndex }} [{{ element.name }}]";
    let condition = json!({"key": "{{ element.port }}", "operator": "LessThan", "value": 1024, "message": message});
    let each = json!({"list": "request.object.spec.ports", "deny": {"conditions": {"any": [condition]}}});
    let (sandbox, run) = migrate("Service", &json!({"message": "it's low", "foreach": [each]}));
    assert_eq!(run.code, 0, "{run:#?}");
    let ports = "[{port: 8080}, {port: 80}, {port: 81}]";
    sandbox.write(
        "web.yaml",
        format!("{{apiVersion: v1, kind: Service, metadata: {{name: web}}, spec: {{ports: {ports}}}}}"),
    );
    assert_eq!(sandbox.report(&["new", "-r", "web.yaml"]).rows()[0].message, "it's low; port 80 at 1 []");
}

#[test]
fn a_role_may_have_null_for_its_rules() {
    let key = json!("{{ request.object.rules[].verbs[] || `[]` }}");
    let (sandbox, _) = migrate("Role", &deny(&key, "AnyIn", &json!(["bind"])));
    sandbox
        .write("role.yaml", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: null}");
    assert_eq!(sandbox.report(&["new", "-r", "role.yaml"]).rows()[0].result, "pass");
}

#[test]
fn a_variable_that_may_bring_operators_into_a_pattern_is_refused() {
    let pattern = json!({"spec": {"externalName": "{{ request.object.metadata.annotations.allowed }}"}});
    let (_, run) = migrate("Service", &json!({"pattern": pattern}));
    assert_eq!(run.code, 1);
    assert!(run.stderr.contains("may bring operators into the pattern"), "{run:#?}");
}
