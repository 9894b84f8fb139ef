//! What a person reads is plain, while a report keeps upstream's wording.

use crate::sandbox::{Sandbox, policy};

fn deny(query: &str) -> String {
    format!("validate: {{deny: {{conditions: {{all: [{{key: '{{{{ {query} }}}}', operator: Equals, value: a}}]}}}}}}")
}

#[test]
fn an_error_gives_its_cause_without_the_steps_that_wrap_it() {
    let sandbox = Sandbox::with_examples();
    let context = |source: &str, query: &str| format!("context: [{{name: v, {source}}}]\n    {}", deny(query));
    let each = "mutate: {foreach: [{list: request.object.spec.containers, patchStrategicMerge: {a: '{{element.x}}'}}]}";
    for (body, title, note) in [
        (deny("request.object.x"), "cannot evaluate `request.object.x`: there is no field `x`", "in: `deny`"),
        (each.into(), "cannot evaluate `element.x`: there is no field `x`", "default with `||`"),
        (
            context("variable: {jmesPath: to_upper(request.object)}", "v"),
            "cannot evaluate `to_upper(request.object)`: a function needs the type string, but got another",
            "in: `deny`, then the context entry `v`",
        ),
        (
            context("configMap: {name: a, namespace: b}", "v.data.x"),
            "cannot evaluate `v.data.x`: the ConfigMap `b/a` is not known",
            "help: add it with `--cluster-state`",
        ),
        (
            deny("length(element.name)"),
            "cannot evaluate `length(element.name)`: a function needs the type string or array or object, but got null",
            "only inside a `foreach`",
        ),
        (
            "mutate: {patchesJson6902: '[{op: replace, path: /x/y, value: 1}]'}".into(),
            "the resource has nothing at `/x/y`",
            "in: the patch",
        ),
    ] {
        let run = sandbox.write("p.yaml", policy("p", "r", "Pod", &body)).apply("p.yaml -r good.yaml");
        assert!(run.stdout.starts_with(&format!("error[p/r]: {title}\n")) && run.stdout.contains(note), "{run:#?}");
        assert!(sandbox.report(&["p.yaml", "-r", "good.yaml"]).rows()[0].message.contains("failed to "));
    }
}

#[test]
fn a_cel_error_says_error_once() {
    let sandbox = Sandbox::with_examples();
    sandbox.write(
        "p.yaml",
        "apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy\nmetadata: {name: p}\nspec:\n  matchConstraints:\n    \
         resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]\n  \
         validations: [{expression: object.x == 1}]\n",
    );
    let run = sandbox.apply("p.yaml -r good.yaml --explain");
    for line in ["error[p]: there is no field `x`\n", "result: error: there is no field `x`\n"] {
        assert!(run.stdout.contains(line), "{run:#?}");
    }
    let test = "policies: [p.yaml]\nresources: [good.yaml]\nresults: [{policy: p, kind: Pod, resources: [good], result: pass}]\n";
    sandbox.write("kyverno-test.yaml", test);
    for args in [&["test", "."][..], &["compare", "need-app.yaml", "p.yaml", "-r", "good.yaml"]] {
        let run = sandbox.run(args);
        assert!(run.stdout.contains(": there is no field `x`\n"), "{run:#?}");
    }
    assert_eq!(sandbox.report(&["p.yaml", "-r", "good.yaml"]).rows()[0].message, "error: no such key: x");
}

#[test]
fn a_failure_keeps_its_authors_words_and_is_plain_without_any() {
    let sandbox = Sandbox::with_examples();
    for (body, title) in [
        ("validate: {message: 'error: no such key: a; add it', deny: {}}", "error: no such key: a; add it"),
        ("validate: {deny: {}}", "the rule denies the resource"),
        ("validate: {pattern: {kind: Job}}", "the pattern does not match"),
        ("validate: {anyPattern: [{kind: Job}, {kind: Node}]}", "none of the patterns matches"),
    ] {
        let run = sandbox.write("p.yaml", policy("p", "r", "Pod", body)).apply("p.yaml -r good.yaml");
        assert!(run.stdout.starts_with(&format!("fail[p/r]: {title}\n")), "{run:#?}");
    }
}

#[test]
fn element_outside_a_loop_is_called_that_once() {
    let sandbox = Sandbox::new();
    for body in [
        deny("element.name"),
        deny("\"element\".name"),
        deny("to_upper(element.name)"),
        deny("request.name || elementIndex"),
        format!("context: [{{name: v, variable: {{jmesPath: element.name}}}}]\n    {}", deny("v")),
        "validate: {foreach: [{list: element.ports, deny: {}}]}".into(),
        "validate: {foreach: [{list: request.object.spec.containers, pattern: {name: '{{ element1.name }}'}}]}".into(),
    ] {
        let run = sandbox.write("p.yaml", policy("p", "r", "Pod", &body)).run(&["lint", "p.yaml"]);
        assert!(run.stdout.matches("is used outside").count() == 1 && !run.stdout.contains("declare"), "{run:#?}");
    }
    let lookup = format!("context: [{{name: v, apiCall: {{urlPath: /a, jmesPath: element}}}}]\n    {}", deny("v"));
    assert_eq!(sandbox.write("p.yaml", policy("p", "r", "Pod", &lookup)).run(&["lint", "--strict", "p.yaml"]).code, 0);
}
