//! Past each limit, the refusal names the file and the limit, in 512 MB of address space.
#![cfg(target_os = "linux")]

use crate::sandbox::{Sandbox, pod, policy};

const CAP: &str = "ulimit -v 524288";

/// Applies a rule to a Pod whose `list` has 1,000 items and which ends in `rest`.
fn assert_refused(rule: &str, rest: &str, file: &str, limit: &str) {
    let sandbox = Sandbox::new();
    let list: Vec<_> = (0..1000).collect();
    sandbox.write("policy.yaml", policy("p", "r", "Pod", rule));
    sandbox.write("pod.yaml", format!("{}list: {list:?}\n{rest}", pod("a", "")));
    let run = sandbox.shell(&format!("{CAP}; $0 apply policy.yaml -r pod.yaml --cascade"));
    let said = run.stdout + &run.stderr;
    assert!(run.code == 1 && said.contains(file) && said.contains(limit), "{limit}: {} {said:.2000}", run.code);
}

#[test]
fn a_document_without_end_is_refused_from_a_file_and_from_a_pipe() {
    let sandbox = Sandbox::with_examples();
    std::fs::File::create(sandbox.path("huge.yaml")).unwrap().set_len(1 << 30).unwrap();
    for (input, name) in [("huge.yaml", "huge.yaml"), ("- </dev/zero", "<stdin>")] {
        let run = sandbox.shell(&format!("{CAP}; $0 apply need-app.yaml -r good.yaml -r {input}"));
        assert!(run.stderr.contains("over the limit of 100 MiB") && run.stderr.contains(name), "{run:#?}");
        assert!(run.code == 1 && run.stdout.contains("pass: 1,"), "{run:#?}");
    }
}

#[test]
fn nesting_and_aliases_are_bounded() {
    let doubled =
        |levels: usize| (1..levels).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect::<String>();
    for (rest, limit) in [
        (format!("deep: {}", "[".repeat(100_000)), "200 levels"),
        (format!("deep:\n{}a", "- ".repeat(100_000)), "200 levels"),
        (format!("a0: &a0 x\n{}", doubled(60)), "2000000 values"),
        (format!("a0: &a0 {}\n{}", "x".repeat(100_000), doubled(14)), "2000000 values"),
    ] {
        assert_refused("validate: {deny: {}}", &rest, "pod.yaml", limit);
    }
}

#[test]
fn the_values_of_a_document_are_bounded() {
    assert_refused(
        "validate: {deny: {}}",
        &format!("many: [{}1]", "1,".repeat(2_000_000)),
        "pod.yaml",
        "2000000 values",
    );
}

#[test]
fn references_are_bounded() {
    let rule = format!("validate: {{pattern: {{=(a): {}, kind: '{}'}}}}", "x".repeat(300_000), "$(./../a) ".repeat(4));
    assert_refused(&rule, "", "policy.yaml", "1 MiB");
    let many = vec!["$(./../../a)"; 300].join(", ");
    let rule = format!("validate: {{pattern: {{=(a): {}, b: [{many}]}}}}", "x".repeat(300_000));
    assert_refused(&rule, "", "policy.yaml", "64 MiB");
}

#[test]
fn what_one_trigger_generates_is_bounded() {
    let each = "{list: request.object.list, apiVersion: v1, kind: ConfigMap, namespace: default, \
                name: 'c{{element}}', data: {data: {a: '{{request.object.text}}'}}}";
    let rule = |loops: usize| format!("generate: {{foreach: [{}]}}", vec![each; loops].join(", "));
    assert_refused(&rule(21), "text: a", "pod.yaml", "20000 objects");
    assert_refused(&rule(1), &format!("text: {}", "x".repeat(100_000)), "pod.yaml", "64 MiB");

    let sandbox = Sandbox::new();
    let expression = r#"object.list.all(n, generator.Apply("a", [{"items": object.list}]))"#;
    let pods = "{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}";
    let head = "apiVersion: policies.kyverno.io/v1, kind: GeneratingPolicy, metadata: {name: p}";
    let spec = format!("{{matchConstraints: {{resourceRules: [{pods}]}}, generate: [{{expression: '{expression}'}}]}}");
    sandbox.write("policy.yaml", format!("{{{head}, spec: {spec}}}"));
    sandbox.write("pod.yaml", format!("{}list: {:?}", pod("a", ""), [1; 150]));
    let run = sandbox.run(&["apply", "policy.yaml", "-r", "pod.yaml"]);
    assert!(run.code == 1 && run.stdout.contains("limit of 20000 objects"), "{run:#?}");
}

#[test]
fn expressions_are_bounded_in_depth_and_cost() {
    let cel = |expression: &str| format!("validate: {{cel: {{expressions: [{{expression: '{expression}'}}]}}}}");
    let bracketed = |inner: &str| format!("{}{inner}{}", "(".repeat(5000), ")".repeat(5000));
    for (rule, file, limit) in [
        (denying(&bracketed("request")), "policy.yaml", "200 levels"),
        (denying(&format!("to_string(request.object{})", " | [@, @]".repeat(60))), "pod.yaml", "128 MiB"),
        (cel(&bracketed("true")), "policy.yaml", "250 deep"),
        (cel(&format!("true{}", " ".repeat(100_000))), "policy.yaml", "100000 characters"),
        (cel("object.list.map(a, object.list.map(b, {a: [b]})).size() > 0"), "pod.yaml", "cost limit"),
    ] {
        assert_refused(&rule, "", file, limit);
    }
}

/// A rule in which each context entry holds the one before it twice. `NAME` in `twice` stands for that one.
fn doubling(twice: &str) -> String {
    let entry = |n| format!("{{name: v{}, variable: {{{}}}}}", n + 1, twice.replace("NAME", &format!("v{n}")));
    let entries = Vec::from_iter((0..60).map(entry)).join(", ");
    format!("context: [{{name: v0, variable: {{value: [1]}}}}, {entries}]\n    {}", denying("v60"))
}

fn denying(query: &str) -> String {
    format!("validate: {{deny: {{conditions: {{all: [{{key: '{{{{ {query} }}}}', operator: Equals, value: 1}}]}}}}}}")
}

#[test]
fn context_entries_that_double_are_bounded() {
    assert_refused(&doubling("value: ['{{NAME}}', '{{NAME}}']"), "", "pod.yaml", "128 MiB");
}

#[test]
fn migrate_refuses_a_value_that_doubles() {
    let aliases: String = (0..16).map(|n| format!(", a{0}: &a{0} {{p: *a{n}, q: *a{n}}}", n + 1)).collect();
    for rule in [
        denying(&format!("`1`{}", " | [@, @]".repeat(60))),
        denying(&format!("`1`{} | length(@)", " | {a: @, b: @}".repeat(60))),
        doubling("jmesPath: '[NAME, NAME]'"),
        doubling("jmesPath: '{a: NAME, b: NAME}'").replace("value: [1]", "jmesPath: request.object.kind"),
        format!("validate: {{pattern: {{a0: &a0 {{x: y}}{aliases}}}}}"),
        doubling("value: {a: '{{NAME}}', b: '{{NAME}}'}"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("policy.yaml", policy("p", "r", "Pod", &rule));
        let run = sandbox.shell(&format!("{CAP}; $0 migrate policy.yaml -o out"));
        let is_refused = run.stderr.contains("error[not-converted]") && run.stderr.contains("policy.yaml:");
        assert!(run.code == 1 && is_refused, "{run:#?}");
    }
}

#[test]
fn each_command_refuses_a_document_past_a_limit() {
    let doubled: String = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for (text, limit) in [(format!("a0: &a0 x\n{doubled}"), "2000000 values"), ("- ".repeat(1000), "200 levels")] {
        let sandbox = Sandbox::with_examples();
        sandbox.write("past.yaml", text);
        for command in [
            "lint past.yaml",
            "fix policy past.yaml",
            "migrate past.yaml -o out",
            "compare need-app.yaml past.yaml -r good.yaml",
            "admit -r past.yaml",
            "create test need-app.yaml -r past.yaml",
        ] {
            let run = sandbox.shell(&format!("{CAP}; $0 {command}"));
            let said = run.stdout + &run.stderr;
            assert!(run.code == 1 && said.contains("past.yaml:") && said.contains(limit), "{command}: {said}");
        }
    }
}

#[test]
fn loops_and_patches_are_bounded() {
    let nested = "validate: {foreach: [{list: request.object.list, foreach: [{list: request.object.list, \
                  elementScope: false, pattern: {kind: Pod}}]}]}";
    assert_refused(nested, "", "pod.yaml", "500000 elements");
    let copies: Vec<_> = (0..40).map(|n| format!("{{op: copy, from: /spec, path: /spec/k{n}}}")).collect();
    assert_refused(&format!("mutate: {{patchesJson6902: '[{}]'}}", copies.join(", ")), "", "pod.yaml", "16 MiB");
}

#[test]
fn a_cascade_is_bounded_in_length_and_weight() {
    let target = "apiVersion: v1, kind: Pod, namespace: default";
    let chain = format!("generate: {{{target}, name: '{{{{request.object.metadata.name}}}}x', data: {{spec: {{}}}}}}");
    assert_refused(&chain, "", "default/Pod/a", "32 generations");
    let tree = format!(
        "generate: {{foreach: [{{list: 'request.object.list[:8]', {target}, \
         name: '{{{{request.object.metadata.name}}}}{{{{element}}}}', \
         data: {{list: '{{{{request.object.list}}}}', text: '{{{{request.object.text}}}}'}}}}]}}"
    );
    assert_refused(&tree, &format!("text: {}", "x".repeat(200_000)), "default/Pod/a", "32 MiB");
}

#[test]
fn many_threads_leave_address_space_for_the_data() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("pods.yaml", (0..2000).map(|n| pod(&format!("p{n}"), "app: a")).collect::<String>());
    let run = sandbox.shell(&format!("{CAP}; $0 apply need-app.yaml -r pods.yaml --threads 64"));
    assert!(run.code == 0 && run.stdout.contains("pass: 2000,"), "{run:#?}");
}
