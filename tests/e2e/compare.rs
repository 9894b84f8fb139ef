//! `compare`.

use crate::sandbox::{Run, Sandbox, policy};

fn compare(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&["compare"].into_iter().chain(line.split_whitespace()).collect::<Vec<_>>())
}

fn cel(kind: &str, resource: &str, body: &str) -> String {
    format!(
        "apiVersion: policies.kyverno.io/v1\nkind: {kind}\nmetadata: {{name: moved}}\nspec:\n  matchConstraints:\n    \
         resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [{resource}]}}]\n  {body}\n"
    )
}

#[test]
fn each_kind_of_difference_is_shown() {
    let sandbox = Sandbox::with_examples();
    for (old, from, to, shown) in [
        ("need-app.yaml", "{app:", "{tier:", "newly failing[need-app/app]: default/Pod/good"),
        ("need-app.yaml", "{app:", "{tier:", "newly passing[need-app/app]: default/Pod/bad"),
        ("need-app.yaml", "[Pod]", "[Service]", "fail -> no result"),
        ("add-team.yaml", "'yes'", "blue", "+    team: blue"),
        ("add-quota.yaml", "'0644'", "'5'", "changed generated resource: shop/ResourceQuota/quota"),
        ("add-quota.yaml", "name: quota, ", "name: cap, ", "only with the new policies: shop/ResourceQuota/cap"),
    ] {
        sandbox.write("new.yaml", sandbox.read(old).replace(from, to));
        let run = compare(&sandbox, &format!("{old} new.yaml -r good.yaml,bad.yaml,namespace.yaml"));
        assert!(run.code == 1 && run.stdout.contains(shown), "{shown}: {run:#?}");
        assert_eq!(compare(&sandbox, &format!("{old} {old} -r good.yaml,bad.yaml,namespace.yaml")).code, 0);
    }
}

#[test]
fn a_faithful_move_to_cel_is_no_difference() {
    let sandbox = Sandbox::with_examples();
    let validate = r#"validations: [{expression: "'app' in object.metadata.labels"}]"#;
    let mutate = r#"mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/metadata/labels/team', value: 'yes'}]"}}]"#;
    let generate = r#"generate: [{expression: "generator.Apply(object.metadata.name, [{'apiVersion': dyn('v1'), 'kind': dyn('ResourceQuota'), 'metadata': dyn({'name': 'quota'}), 'spec': dyn({'hard': {'pods': '0644'}})}])"}]"#;
    for (old, new, from, to) in [
        ("need-app.yaml", cel("ValidatingPolicy", "pods", validate), "'app'", "'tier'"),
        ("add-team.yaml", cel("MutatingPolicy", "pods", mutate), "'yes'", "'no'"),
        ("add-quota.yaml", cel("GeneratingPolicy", "namespaces", generate), "0644", "5"),
    ] {
        for (text, code) in [(new.replace(from, to), 1), (new, 0)] {
            let run = compare(
                sandbox.write("new.yaml", text),
                &format!("{old} new.yaml -r good.yaml,bad.yaml,namespace.yaml"),
            );
            assert!(run.code == code && run.stdout.contains("resources: 3,"), "{old}: {run:#?}");
        }
    }
}

#[test]
fn an_added_policy_shows_on_a_resource_that_already_fails() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("new.yaml", sandbox.read("need-app.yaml") + &policy("never", "deny", "Pod", "validate: {deny: {}}"));
    let run = compare(&sandbox, "need-app.yaml new.yaml -r bad.yaml");
    assert!(run.stdout.contains("newly failing[overall]") && run.stdout.contains("never/deny"), "{run:#?}");
}

#[test]
fn unusable_input_exits_1() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("broken.yaml", "a: [");
    for rest in ["broken.yaml -r bad.yaml", "need-app.yaml -r broken.yaml", "need-app.yaml", "- -r -"] {
        let run = compare(&sandbox, &format!("need-app.yaml {rest}"));
        assert!(run.code == 1 && run.stderr.contains("error[") && !run.stdout.contains("newly passing["), "{run:#?}");
    }
}
